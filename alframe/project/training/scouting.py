"""The quick model looks through the texts that the loop lacks, and brings in what is doubtful, new or rare."""

from functools import partial
from typing import Any

import numpy as np

from alframe.arrays import Floats, Ints, mix
from alframe.models.tagger import Tagger
from alframe.project.state import State
from alframe.project.training.following import ProjectLoop
from alframe.project.training.sample import working_sample
from alframe.tags.decoding import decode
from alframe.tags.labels import Labels
from alframe.tags.schemes import Scheme
from alframe.text.corpus import Corpus
from alframe.text.documents import batches
from alframe.text.spans import Spans

GROWTH, FEWEST_ANSWERS, MOST_ANSWERS = 0.2, 15, 100  # between two looks
SENTENCES_AN_ANSWER = 3  # that the slow recipe is given to choose from
SCANNED_WORDS, BROUGHT_WORDS = 3_000_000, 20_000  # of the reserve, at each look
OPENING_WORDS = 50  # count with each document's, so that a heading alone is no bargain
LEAST_WORTH = 0.02


class Scout:
    """Its finds last as long as it does. Those that get an answer are part of the working sample from then on."""

    def __init__(self) -> None:
        self.sentences: Ints = np.empty(0, np.int64)  # of the pool, for a slow recipe to read
        self.predicted: Spans | None = None  # by the quick model, in all of the pool
        self._about: object = None
        self._answers = 0
        self._turn: int | None = None  # the lot of the last document that it scanned
        self._room = 0  # the words that it may bring in. A long document uses up those of several looks.

    def is_due(self, project: State, reads: bool) -> bool:
        has_grown = project.log.answers >= self._answers + _between(self._answers)
        has_news = has_grown or self._about != _about(project, reads)
        return has_news and bool(reads or len(project.texts.reserve))

    def look(self, project: State, held_out: bool, reads: bool) -> None:
        """Brings documents from the reserve into the pool and, if a slow recipe `reads`, sentences from the pool."""
        self._about, self._answers = _about(project, reads), project.log.answers
        quick = quick_loop(project, held_out)
        self._room = min(self._room, 0) + BROUGHT_WORDS
        if quick.can_predict and len(project.texts.reserve) and self._room > 0:
            project.bring_in(self._worthiest(project, quick.loop.quick_tagger()))
        if reads:
            quick = quick if quick.is_current(project) else quick_loop(project, held_out)
            unread = np.setdiff1d(quick.sentences, np.union1d(working_sample(project, is_slow=True), self.sentences))
            asked = quick.ask(SENTENCES_AN_ANSWER * _between(self._answers), unread) if len(unread) else []
            self.sentences = np.union1d(self.sentences, np.array([question.sentence for question in asked], np.int64))
            self.predicted = quick.predict() if quick.can_predict else None

    def _worthiest(self, project: State, tagger: Tagger) -> list[int]:
        """Of the next documents in turn, those with most to teach for their length. Each word counts only once."""
        lots = mix(project.settings["seed"], project.texts.reserve)
        order = np.argsort(lots)
        if self._turn is None:  # each sitting starts elsewhere
            self._turn = mix(project.settings["seed"], project.log.answers)[0]
        order = np.roll(order, -int(lots[order].searchsorted(self._turn, "right")))
        numbers, pool = project.texts.reserve[order], project.pool
        uses = dict(zip(pool.vocabulary, np.bincount(pool.words).tolist(), strict=True))
        rarities = np.array([(1 + project.standing.counts[label]) ** -0.5 for label in tagger.labels])
        best, sizes, scanned = dict[str, list[Any]](), list[int](), 0
        for batch in batches(project.store.documents(numbers)):
            corpus = Corpus.from_documents(batch)
            offsets = corpus.sentence_offsets[corpus.document_offsets]
            found = tagger.find(corpus, partial(_telling, rarities))
            places = (len(sizes) + offsets.searchsorted(found.starts, "right") - 1).tolist()
            words = (corpus.vocabulary[word] for word in corpus.words[found.starts].tolist())
            for word, *find in zip(words, () if found.confidences is None else found.confidences, places, strict=True):
                best[word] = max(best.get(word, find), find)
            sizes += np.diff(offsets).tolist()
            if (scanned := scanned + len(corpus.words)) >= SCANNED_WORDS:
                break
        self._turn, worths = lots[order[len(sizes) - 1]], np.zeros(len(sizes))
        for word, (worth, place) in best.items():
            worths[place] += worth**2 / (1 + uses.get(word, 0)) ** 0.5
        ranked = np.argsort(-worths / (np.array(sizes) + OPENING_WORDS), kind="stable")
        lengths = np.array(sizes)[ranked]
        fits = np.cumsum(lengths) - lengths < self._room
        self._room -= int(lengths[fits].sum())
        chosen: list[int] = numbers[ranked[fits]].tolist()
        return chosen


def _telling(rarities: Floats, scores: list[Floats], text: Corpus, scheme: Scheme) -> Spans:
    """The words that are in doubt or open a span of a rare label, each with its worth in place of a confidence."""
    best = decode(scores[0], text.sentence_offsets, Labels.unknown(scheme, len(text.words)))
    worths = np.exp(-2 * np.minimum(best.margins, 20))
    worths[best.spans.starts] += rarities[best.spans.types]
    words = np.flatnonzero(worths > LEAST_WORTH)
    return Spans(words, words + 1, np.zeros(len(words), np.int64), scheme.labels, worths[words])


def quick_loop(project: State, held_out: bool) -> ProjectLoop:
    """That of the stand-in, or of a recipe that needs none, on all of the pool."""
    audit = project.audit.held_out if held_out else None
    model = ProjectLoop(project, project.stand_in, audit, np.arange(len(project.pool)))
    model.catch_up(project)
    return model


def _between(answers: int) -> int:
    return min(max(round(GROWTH * answers), FEWEST_ANSWERS), MOST_ANSWERS)


def _about(project: State, reads: bool) -> object:
    """A change in this is a reason to look again, whatever the answers. The first answer is one."""
    sources = project.settings["lists"], project.log.last_guess, len(project.log.changes)
    return sources, reads, bool(project.log.answers)
