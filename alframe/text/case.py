"""Text whose case says nothing, because it is in lower case, in capitals or in Title Case."""

from collections.abc import Callable

import numpy as np

from alframe._native.case import LOWER, MIXED, UPPER, describe_words, find_caseless, find_titles, forms_nearby
from alframe._native.keys import KeyIndex
from alframe._native.words import number_words
from alframe.arrays import Bools, Ints, ranges
from alframe.text.corpus import Corpus
from alframe.text.passages import passages
from alframe.text.survey import survey

NEARLY_ALL = 0.95
FEWEST_DOCUMENTS = 3  # that have a word, for a model file to hold it. A rarer one may be private.
LONGEST_ACRONYM = 3  # a longer new word in a headline is more likely a name


def caseless_sentences(corpus: Corpus) -> Bools:
    """Those of whole documents, and of long stretches, in which no sentence has both cases."""
    return find_caseless(survey(corpus).cases, survey(corpus).counts, corpus.document_offsets)


def lacks_case(corpus: Corpus) -> bool:
    """Whether nearly all of it is in lower case or in capitals."""
    counts = survey(corpus).counts
    return bool(counts[caseless_sentences(corpus)].sum() > NEARLY_ALL * counts.sum())


def relies_on_case(corpus: Corpus) -> bool:
    """Whether a model of this text would lean on capitals, unlike one of Chinese or of text in lower case."""
    cases, counts = survey(corpus).cases, survey(corpus).counts
    return not lacks_case(corpus) and bool(counts[cases == MIXED].sum() > len(corpus.words) / 8)


def usual_forms(corpus: Corpus) -> list[str]:
    """Each common word as it is most often written, where its case was the writer's choice. They are sorted."""
    mixed = np.flatnonzero(survey(corpus).cases == MIXED)
    tokens = ranges(corpus.sentence_offsets[mixed] + 1, corpus.sentence_offsets[mixed + 1])
    forms, numbers, _ = number_words([survey(corpus).vocabulary])
    counts = np.bincount(numbers[corpus.words[tokens]], minlength=len(forms))
    uses = np.unique(
        passages(corpus)[corpus.sentence_of[tokens]] * np.int64(len(forms)) + numbers[corpus.words[tokens]]
    )
    counts[np.bincount(uses % len(forms), minlength=len(forms)) < FEWEST_DOCUMENTS] = 0
    rising = (forms[word] for word in counts.argsort(kind="stable")[(counts == 0).sum() :].tolist())
    return sorted({form.lower(): form for form in rising if form.lower() != form.upper()}.values())


class UsualForms:
    def __init__(self, forms: list[str]) -> None:
        cases, keys, _ = describe_words(forms)
        self.lower = KeyIndex(keys[cases == LOWER])  # the keys of the words that are usually in lower case
        self._forms = {form.lower(): form for form in forms}

    def of(self, word: str) -> str:
        is_long_capitals = word.isupper() and len(word) > LONGEST_ACRONYM
        return self._forms.get(word.lower()) or (word.title() if is_long_capitals else word)


def restore_case(corpus: Corpus, usual: UsualForms) -> Corpus:
    """The plain words. A headline or other sentence in one case has each as its document does, or as is `usual`."""
    seen, offsets, words = survey(corpus), corpus.sentence_offsets, corpus.words.copy()
    cases, vocabulary, usually_lower = seen.cases.copy(), list(seen.vocabulary), usual.lower.find(seen.keys) >= 0
    titles = find_titles(vocabulary, usually_lower, words, offsets, np.flatnonzero(seen.may_be_titles), seen.counts)
    cases[titles] = UPPER
    if not len(sentences := np.flatnonzero((cases == UPPER) | (cases == LOWER))):
        return corpus if vocabulary == corpus.vocabulary else corpus.respelled(vocabulary, words)
    tokens = corpus.positions(sentences)

    def rewrite(places: Ints, change: Callable[[str], str]) -> None:
        distinct = KeyIndex()
        numbers = distinct.add(words[places])
        now = distinct.keys().tolist()
        for i, word in enumerate(now):
            if (form := change(vocabulary[word])) != vocabulary[word]:
                now[i] = len(vocabulary)
                vocabulary.append(form)
        words[places] = np.array(now, np.int32)[numbers]

    folded = KeyIndex(seen.keys[words[tokens]]).find(seen.keys) + 1
    nearby = forms_nearby(folded, words, cases, offsets, corpus.document_offsets)
    words[tokens[nearby >= 0]] = nearby[nearby >= 0]
    rewrite(tokens[nearby < 0], usual.of)
    if len(titles):  # there, a word such as US or iPhone has the case that its writer chose
        places = corpus.positions(titles)
        chosen = places[[not vocabulary[word].istitle() for word in corpus.words[places].tolist()]]
        words[chosen] = corpus.words[chosen]
    rewrite(offsets[sentences], lambda word: word[:1].upper() + word[1:])
    return corpus.respelled(vocabulary, words)
