"""A labelled pool, and the test set that its runs are scored on."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from attrs import evolve, frozen

from alframe import PUBLIC_CORPORA, AlframeError, Corpus, Registry, Task, choices, read
from alframe.arrays import Ints, hash_runs
from alframe.simulation.runs import CorpusFacts

Source = Corpus | str | os.PathLike[str]


@frozen(eq=False)
class Dataset:
    """Made by `load_dataset`. Both corpora are wholly labelled."""

    pool: Corpus
    test: Corpus
    facts: CorpusFacts


def load_dataset(
    pool: Source,
    test: Source | None = None,
    labels: Sequence[str] | None = None,
    task: str = "ner",
    *,
    pool_words: int | None = None,
    name: str | None = None,
    credit: str = "",
    registry: Registry | None = None,
    **reading: Any,
) -> Dataset:
    """`pool` is a corpus, a file, or the name of a public corpus, which brings its own test set.

    Types that are not in `labels` count as outside. `pool_words` keeps the first sentences that fit in so many words.
    Any other option goes to `alframe.read`.
    """
    registry = registry or Registry()
    meaning: Task = registry.create("task", task)
    if public := _public_name(pool):
        name, credit = name or public, credit or PUBLIC_CORPORA[public].credit
        pool, test = (f"{public}:train" if pool == public else pool), (f"{public}:test" if test is None else test)
    if test is None:
        raise AlframeError(
            f"{_described(pool, 'The pool')} has no test set. Give a labelled file with --test, "
            f"or name a public corpus: {', '.join(PUBLIC_CORPORA)}."
        )
    name = name or _name_of(pool)
    whole_pool, whole_test = (
        source if isinstance(source, Corpus) else read(source, task, registry=registry, **reading)
        for source in (pool, test)
    )
    pool_name, test_name = _described(pool, "The pool"), _described(test, "The test set")
    pool_sentences, test_sentences = _answerable(whole_pool, pool_name), _answerable(whole_test, test_name)
    unlabelled = len(whole_pool) - len(pool_sentences) + len(whole_test) - len(test_sentences)
    if pool_words is not None:
        pool_sentences = pool_sentences[np.diff(whole_pool.sentence_offsets)[pool_sentences].cumsum() <= pool_words]
        if not len(pool_sentences):
            raise AlframeError(f"The pool's first sentence has over {pool_words:,} words. Raise --pool-words.")
    pool, test = _part(whole_pool, pool_sentences, meaning), _part(whole_test, test_sentences, meaning)

    chosen = _checked_labels(labels, pool, pool_name, meaning)
    pool = evolve(pool, spans=pool.spans.only(chosen))
    if labels is not None and meaning.spans:
        test = evolve(test, spans=test.spans.only(chosen))
    if not len(test.spans.only(chosen)):
        raise AlframeError(f"{test_name} has none of the labels {', '.join(chosen)}. Give a test set that has them.")
    facts = CorpusFacts(
        name=name,
        task=task,
        metric=meaning.metric,
        labels=chosen,
        pool_words=len(pool.words),
        pool_sentences=len(pool),
        test_words=len(test.words),
        test_sentences=len(test),
        shared_sentences=_shared_sentences(pool, test),
        unlabelled_sentences=unlabelled,
        pool_hash=_digest(pool),
        test_hash=_digest(test),
        credit=credit,
    )
    return Dataset(pool, test, facts)


def _public_name(pool: Source) -> str | None:
    """Of "jnlpba" or "jnlpba:dev". A file or folder of that name comes first."""
    if isinstance(pool, str) and (name := pool.partition(":")[0]) in PUBLIC_CORPORA and not Path(pool).exists():
        return name
    return None


def _name_of(pool: Source) -> str:
    """The file's name, or its folder's where the file is only called "train"."""
    if isinstance(pool, Corpus):
        return "corpus"
    path = Path(pool).resolve()
    stem = path.name.partition(".")[0] or path.name
    return path.parent.name or stem if stem.lower() in ("train", "dev", "pool") else stem


def _described(source: Source, role: str) -> str:
    return role if isinstance(source, Corpus) else os.fspath(source)


def _answerable(corpus: Corpus, name: str) -> Ints:
    """The sentences in which every word is labelled: in others, the oracle would have to guess."""
    unknown = np.bincount(corpus.sentence_of[~corpus.labelled], minlength=len(corpus))
    sentences = np.flatnonzero((unknown == 0) & (np.diff(corpus.sentence_offsets) > 0))
    if not len(sentences):
        raise AlframeError(f"{name} has no wholly labelled sentence. Give a labelled corpus, and check --task.")
    return sentences


def _part(corpus: Corpus, sentences: Ints, task: Task) -> Corpus:
    """These sentences, with no trace of the others' words, and no column that gives the answers away."""
    part = corpus.select(sentences)
    used, words = np.unique(part.words, return_inverse=True)
    return evolve(
        part,
        vocabulary=[part.vocabulary[word] for word in used.tolist()],
        words=words.astype(part.words.dtype),
        columns={name: values for name, values in part.columns.items() if task.spans and name != task.column},
    )


def _checked_labels(labels: Sequence[str] | None, pool: Corpus, name: str, task: Task) -> list[str]:
    present = sorted(pool.spans.names[number] for number in np.unique(pool.spans.types).tolist())
    if not present:
        raise AlframeError(f"{name} has no labelled span. Give a labelled corpus, and check --task.")
    if labels is None:
        return present
    chosen = list(dict.fromkeys([labels] if isinstance(labels, str) else labels))
    for label in chosen:
        if label not in present:
            raise AlframeError(f"{name} has no label {label!r}. {choices(label, present)}")
    if not task.spans and len(chosen) < len(present):
        raise AlframeError("In this task every word has a label, so none can be left out. Drop --labels.")
    return chosen


def _shared_sentences(pool: Corpus, test: Corpus) -> int:
    numbers = {word: number for number, word in enumerate(pool.vocabulary)}
    in_pool = np.array([numbers.get(word, len(numbers)) for word in test.vocabulary])[test.words]
    return int(np.isin(hash_runs(in_pool, test.sentence_offsets), hash_runs(pool.words, pool.sentence_offsets)).sum())


def _digest(corpus: Corpus) -> str:
    """A hash of all that a run can depend on, whatever file or format it came from."""
    spans = corpus.spans
    columns = {name: list(values) for name, values in corpus.columns.items()}
    digest = hashlib.sha256(json.dumps([corpus.vocabulary, columns, spans.names], sort_keys=True).encode())
    for array in (
        corpus.words,
        corpus.sentence_offsets,
        corpus.document_offsets,
        spans.starts,
        spans.ends,
        spans.types,
    ):
        digest.update(np.append(array, -1).astype("<i8").tobytes())
    return digest.hexdigest()
