"""The checks of a splitter and of a guesser, which must both take any text."""

from alframe import Corpus, Splitter
from alframe.framework.guessers import guesses_of
from alframe.testing.samples import sample
from alframe.testing.subject import Subject, left_alone

TEXTS = ("", " \n", "one", "  Mira left.\r\n\r\nIt cost 1,200.50 \t(or so)! ", "大阪に行く。🚲")


def splits_any_text(subject: Subject) -> None:
    splitter = Splitter(name=subject.spec.name, plugin=subject.make())  # it holds each result to the contract
    for text in TEXTS:
        splitter.split(text)


def guesses_about_any_corpus(subject: Subject) -> None:
    guesser = subject.make()
    for corpus in (sample(8).unlabelled(), Corpus.from_tokens([["🚲"]])):
        with left_alone({"corpus.words": corpus.words, "corpus.sentence_offsets": corpus.sentence_offsets}):
            guesses_of(guesser, subject.spec.name, corpus)
