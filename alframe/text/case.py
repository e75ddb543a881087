"""Text whose case says nothing, because it is all in lower case or all in capitals."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

import numpy as np

from alframe._native.words import number_words
from alframe.arrays import Bools, Ints, offsets_of, owners
from alframe.text.corpus import Corpus

NO_LETTER, LOWER, UPPER, MIXED, NO_CASE = range(5)  # the case of a word, and of a sentence
LONG_RUN = 200  # words; so many without case are no headline, even within a document that has case
NEARLY_ALL = 0.95

_cases: WeakKeyDictionary[Corpus, tuple[Ints, Ints]] = WeakKeyDictionary()


def sentence_cases(corpus: Corpus) -> tuple[Ints, Ints]:
    """The case of each sentence, and how many of its words have one. NO_CASE is for scripts such as Chinese."""
    if corpus not in _cases:
        kinds = np.fromiter(map(_case_of, corpus.vocabulary), np.int8, len(corpus.vocabulary))
        counts = np.bincount(corpus.sentence_of * 5 + kinds[corpus.words], minlength=5 * len(corpus)).reshape(-1, 5).T
        cased = counts[LOWER] + counts[UPPER] + counts[MIXED]
        choices = {NO_CASE: counts[NO_CASE] > cased, NO_LETTER: cased == 0}
        choices |= {case: counts[case] == cased for case in (LOWER, UPPER)}
        _cases[corpus] = np.select(list(choices.values()), list(choices), MIXED), cased
    return _cases[corpus]


def _case_of(word: str) -> int:
    if word.islower():
        return LOWER
    return UPPER if word.isupper() else MIXED if word != word.lower() else NO_CASE if word.isalpha() else NO_LETTER


def caseless_sentences(corpus: Corpus) -> Bools:
    """Those of whole documents, and of long stretches, in which no sentence has both cases."""
    cases, words = sentence_cases(corpus)
    has_case, documents = cases >= MIXED, owners(corpus.document_offsets)
    runs = np.cumsum(has_case | (np.diff(documents, prepend=-1) > 0))
    sizes = np.bincount(runs, words * ~has_case)[runs]
    is_whole = (np.diff(offsets_of(has_case)[corpus.document_offsets]) == 0)[documents]
    return ~has_case & (sizes >= np.where(is_whole, 1, LONG_RUN))


def lacks_case(corpus: Corpus) -> bool:
    """Whether nearly all of it is in lower case or in capitals."""
    words = sentence_cases(corpus)[1]
    return bool(words[caseless_sentences(corpus)].sum() > NEARLY_ALL * words.sum())


def relies_on_case(corpus: Corpus) -> bool:
    """Whether a model of this text would lean on capitals, unlike one of Chinese or of text in lower case."""
    cases, words = sentence_cases(corpus)
    return not lacks_case(corpus) and bool(words[cases == MIXED].sum() > len(corpus.words) / 8)


def _telling(corpus: Corpus) -> Bools:
    """The tokens whose case was the writer's choice."""
    telling = (sentence_cases(corpus)[0] == MIXED)[corpus.sentence_of]
    telling[corpus.sentence_offsets[:-1][np.diff(corpus.sentence_offsets) > 0]] = False
    return telling


def usual_forms(corpus: Corpus) -> list[str]:
    """Each word as it is most often written."""
    counts = np.bincount(corpus.words[_telling(corpus)], minlength=len(corpus.vocabulary))
    rising = (corpus.vocabulary[word] for word in counts.argsort(kind="stable")[(counts == 0).sum() :].tolist())
    return list({form.lower(): form for form in rising if form.lower() != form.upper()}.values())


def restore_case(corpus: Corpus, usual: Mapping[str, str]) -> Corpus:
    """Sentences in one case, with each word as the rest of its document writes it, or else as is `usual`."""
    cases = sentence_cases(corpus)[0]
    tokens = corpus.positions(np.flatnonzero((cases == UPPER) | (cases == LOWER)))
    if not len(tokens):
        return corpus
    _, folded, _ = number_words([list(map(str.lower, corpus.vocabulary))])
    places = owners(corpus.document_offsets)[corpus.sentence_of] * np.int64(len(folded)) + folded[corpus.words]
    wanted = np.zeros(len(folded), bool)
    wanted[folded[corpus.words[tokens]]] = True
    telling = _telling(corpus) & wanted[folded][corpus.words]
    nearby = dict(zip(places[telling].tolist(), corpus.words[telling].tolist(), strict=True))
    firsts = np.isin(tokens, corpus.sentence_offsets)
    forms = []
    for word, place, first in zip(corpus.words[tokens].tolist(), places[tokens].tolist(), firsts.tolist(), strict=True):
        written = corpus.vocabulary[word]
        if place in nearby:
            form = corpus.vocabulary[nearby[place]]
        else:  # a new word in capitals is likely a name, or else a short acronym
            form = usual.get(written.lower()) or (written.title() if written.isupper() and written[3:] else written)
        forms.append(form[:1].upper() + form[1:] if first else form)
    vocabulary, numbers, _ = number_words([corpus.vocabulary, forms])
    words = numbers[corpus.words]
    words[tokens] = numbers[len(corpus.vocabulary) :]
    return corpus.respelled(vocabulary, words)
