"""Text whose case says nothing, because it is in lower case, in capitals or in Title Case."""

from collections.abc import Callable, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from alframe._native.case import LOWER, MIXED, UPPER, describe_sentences, describe_words, forms_nearby
from alframe._native.keys import KeyIndex
from alframe.arrays import Bools, Ints, offsets_of, owners, ranges
from alframe.text.corpus import Corpus

LONG_RUN = 200  # words; so many without case are no headline, even within a document that has case
NEARLY_ALL = 0.95
LONGEST_ACRONYM = 3  # a longer new word in a headline is more likely a name
LONGEST_SMALL_WORD = 4  # titles keep "of" and "with" in lower case


class Survey(NamedTuple):
    keys: Ints  # for each word of the vocabulary, a hash that ignores case
    odd: list[int]  # the words that may not be plain
    cases: Ints  # for each sentence
    counts: Ints  # of each sentence's words that have case
    may_be_titles: Bools  # the sentences in which most words start with a capital


_surveys: WeakKeyDictionary[Corpus, Survey] = WeakKeyDictionary()


def survey(corpus: Corpus) -> Survey:
    if corpus not in _surveys:
        cases, keys, odd = describe_words(corpus.vocabulary)
        sentences = describe_sentences(cases, corpus.words, corpus.sentence_offsets)
        _surveys[corpus] = Survey(keys, np.flatnonzero(odd).tolist(), *sentences)
    return _surveys[corpus]


def caseless_sentences(corpus: Corpus) -> Bools:
    """Those of whole documents, and of long stretches, in which no sentence has both cases."""
    has_case, documents = survey(corpus).cases >= MIXED, owners(corpus.document_offsets)
    runs = np.cumsum(has_case | (np.diff(documents, prepend=-1) > 0))
    sizes = np.bincount(runs, survey(corpus).counts * ~has_case)[runs]
    is_whole = (np.diff(offsets_of(has_case)[corpus.document_offsets]) == 0)[documents]
    return ~has_case & (sizes >= np.where(is_whole, 1, LONG_RUN))


def lacks_case(corpus: Corpus) -> bool:
    """Whether nearly all of it is in lower case or in capitals."""
    counts = survey(corpus).counts
    return bool(counts[caseless_sentences(corpus)].sum() > NEARLY_ALL * counts.sum())


def relies_on_case(corpus: Corpus) -> bool:
    """Whether a model of this text would lean on capitals, unlike one of Chinese or of text in lower case."""
    cases, counts = survey(corpus).cases, survey(corpus).counts
    return not lacks_case(corpus) and bool(counts[cases == MIXED].sum() > len(corpus.words) / 8)


def usual_forms(corpus: Corpus) -> list[str]:
    """Each word as it is most often written, where its case was the writer's choice."""
    mixed = np.flatnonzero(survey(corpus).cases == MIXED)
    tokens = ranges(corpus.sentence_offsets[mixed] + 1, corpus.sentence_offsets[mixed + 1])
    counts = np.bincount(corpus.words[tokens], minlength=len(corpus.vocabulary))
    rising = (corpus.vocabulary[word] for word in counts.argsort(kind="stable")[(counts == 0).sum() :].tolist())
    return list({form.lower(): form for form in rising if form.lower() != form.upper()}.values())


def restore_case(corpus: Corpus, usual: Mapping[str, str]) -> Corpus:
    """Headlines and other sentences in one case, with each word as its document writes it, or else as is `usual`."""
    keys, cases, offsets = survey(corpus).keys, survey(corpus).cases, corpus.sentence_offsets
    if len(titles := _titles(corpus, usual)):
        cases = cases.copy()
        cases[titles] = UPPER
    if not len(sentences := np.flatnonzero((cases == UPPER) | (cases == LOWER))):
        return corpus
    tokens, words, vocabulary = corpus.positions(sentences), corpus.words.copy(), list(corpus.vocabulary)

    def rewrite(places: Ints, change: Callable[[str], str]) -> None:
        distinct = KeyIndex()
        numbers = distinct.add(words[places])
        now = distinct.keys().tolist()
        for i, word in enumerate(now):
            if (form := change(vocabulary[word])) != vocabulary[word]:
                now[i] = len(vocabulary)
                vocabulary.append(form)
        words[places] = np.array(now, np.int32)[numbers]

    def as_usual(word: str) -> str:
        return usual.get(word.lower()) or (word.title() if word.isupper() and len(word) > LONGEST_ACRONYM else word)

    nearby = forms_nearby(KeyIndex().add(keys), corpus.words, cases, offsets, corpus.document_offsets)
    words[tokens[nearby >= 0]] = nearby[nearby >= 0]
    rewrite(tokens[nearby < 0], as_usual)
    if len(titles):  # there, a word such as US or iPhone has the case that its writer chose
        places = corpus.positions(titles)
        chosen = places[~_for_each(corpus, places, str.istitle)]
        words[chosen] = corpus.words[chosen]
    rewrite(offsets[sentences], lambda word: word[:1].upper() + word[1:])
    return corpus.respelled(vocabulary, words)


def _titles(corpus: Corpus, usual: Mapping[str, str]) -> Ints:
    """The sentences in Title Case. Unlike a list of names, they give capitals to words that usually have none."""
    if not len(sentences := np.flatnonzero(survey(corpus).may_be_titles)):
        return sentences
    starts, ends = corpus.sentence_offsets[sentences] + 1, corpus.sentence_offsets[sentences + 1]
    later, edges = ranges(starts, ends), offsets_of(ends - starts)

    def count(holds: Callable[[str], bool]) -> Ints:
        return np.diff(offsets_of(_for_each(corpus, later, holds))[edges])

    raised = count(lambda word: word.istitle() and usual.get(word.lower(), "").islower())
    small = count(lambda word: len(word) > LONGEST_SMALL_WORD and word.islower())
    return sentences[(raised >= 2) & (4 * raised >= survey(corpus).counts[sentences]) & (small == 0)]


def _for_each(corpus: Corpus, places: Ints, holds: Callable[[str], bool]) -> Bools:
    """For each of these tokens, whether it holds. Each distinct word is asked about once."""
    distinct = KeyIndex()
    numbers = distinct.add(corpus.words[places])
    return np.array([holds(corpus.vocabulary[word]) for word in distinct.keys().tolist()], bool)[numbers]
