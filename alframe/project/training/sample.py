"""The working sample: the part of a project's texts that a model learns from, and the rest."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from alframe.arrays import Bools, Ints, mix, owners
from alframe.project.state import State
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.passages import passages

WHOLE_WORDS = 50_000  # a slow recipe reads all of a pool that has no more
DRAWN_WORDS = 25_000  # and of a larger one, so many at random
SALT = 3  # so that the draw is no other's


def working_sample(project: State, is_slow: bool) -> Ints:
    """The sentences with answers, and random passages. Neither depends on what has merely been looked at.

    Guesses about a few sentences would mostly be missed, so guessed text has a draw of its own.
    """
    pool, chosen = project.pool, _is_random(project)
    if is_slow and len(pool.words) > WHOLE_WORDS:
        seen = np.any(
            [np.zeros(len(pool.words), bool), *(source.seen for source in project.guesses().values())], axis=0
        )
        chosen = _drawn(project, chosen) | _drawn(project, _having(pool, seen))
    return np.flatnonzero(chosen | _having(pool, project.standing.answered))


def as_corpus(pool: Corpus, sentences: Ints) -> Corpus:
    """Each run of these sentences is a document, so the encoder's stored vectors of one outlast changes to others."""
    if len(sentences) == len(pool):
        return pool
    opens = (np.diff(sentences, prepend=-2) > 1) | np.isin(sentences, pool.document_offsets)
    edges = pairwise([*np.flatnonzero(opens).tolist(), len(sentences)])
    runs = (_stretch(pool, sentences[first], sentences[last - 1] + 1) for first, last in edges)
    return Corpus.from_documents(runs, pool.splitter)


def random_texts(project: State) -> Corpus:
    """The pool without the texts that were sought out."""
    return project.pool.only_tokens(np.flatnonzero(_is_random(project)[project.pool.sentence_of]))


def the_rest(project: State, sample: Ints) -> Iterator[Document]:
    """The texts outside the sample, in an order of which any first part is a fair sample of them."""
    pool, texts = project.pool, project.texts
    is_left, passage_of = _is_random(project), passages(pool)
    is_left[sample] = False
    numbers, firsts = np.unique(passage_of[is_left], return_index=True)
    offsets, firsts = passage_of.searchsorted(numbers, "right"), np.flatnonzero(is_left)[firsts]
    for at in np.argsort(mix(project.settings["seed"], SALT, project.audit.lots[firsts])).tolist():
        yield _stretch(pool, firsts[at], offsets[at])
    others = texts.numbers[np.isin(texts.numbers, project.layout.numbers[texts.weights > 0], invert=True)]
    yield from project.store.documents(others[np.argsort(mix(project.settings["seed"], SALT, others))])


def _is_random(project: State) -> Bools:
    """For each sentence, whether its document is in the pool by chance or for its labels, and was not sought out."""
    return (project.texts.weights > 0)[owners(project.pool.document_offsets)]


def _having(pool: Corpus, tokens: Bools) -> Bools:
    return np.bincount(pool.sentence_of, tokens, len(pool)) > 0


def _drawn(project: State, sentences: Bools) -> Bools:
    """Those of these sentences that lie in the first passages by lot."""
    pool, passage_of = project.pool, passages(project.pool)
    firsts = np.unique(passage_of, return_index=True)[1]
    order = np.argsort(mix(project.settings["seed"], SALT, project.audit.lots[firsts], SALT))
    words = np.bincount(passage_of, np.diff(pool.sentence_offsets) * sentences)[order]
    return sentences & np.isin(passage_of, order[np.cumsum(words) - words < DRAWN_WORDS])


def _stretch(pool: Corpus, first: int, last: int) -> Document:
    """Sentences of one document, as they are written there."""
    number = int(pool.document_offsets.searchsorted(first, "right")) - 1
    whole, origin = pool.documents[number], pool.sentence_offsets[pool.document_offsets[number]]
    offsets = pool.sentence_offsets[first : last + 1] - origin
    words = slice(offsets[0], offsets[-1])
    tokens, columns = np.asarray(whole.tokens)[words], {name: column[words] for name, column in whole.columns.items()}
    text = whole.text[tokens[0, 0] : tokens[-1, 1]]
    return Document(text, tokens=tokens - tokens[0, 0], sentences=offsets - offsets[0], columns=columns)
