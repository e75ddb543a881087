"""A labelled pool, and the test set that its runs are scored on."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from attrs import Factory, evolve, frozen

from alframe import (
    AlframeError,
    Corpus,
    Guesses,
    Registry,
    Task,
    choices,
    read_documents,
)
from alframe.arrays import Ints, hash_runs
from alframe.files.guess_files import guesses_for
from alframe.files.public import PUBLIC_CORPORA
from alframe.jobs.training import flattened, suited_task
from alframe.simulation.facts import Truth
from alframe.simulation.hints import Hints
from alframe.simulation.runs import CorpusFacts, fingerprint
from alframe.simulation.splitting import split_at_random

CorpusOrPath = Corpus | str | os.PathLike[str]
TEST_SHARE = 0.2


@frozen(eq=False)
class Dataset:
    """Made by `load_dataset`. Both corpora are wholly labelled."""

    pool: Corpus
    test: Corpus
    facts: CorpusFacts
    hints: Hints = Factory(Hints)
    truth: Truth | None = None  # if the runs ask about an attribute or the relations


def load_dataset(
    pool: CorpusOrPath,
    test: CorpusOrPath | None = None,
    labels: Sequence[str] | None = None,
    task: str | None = None,
    *,
    split: str | None = None,
    test_share: float | None = None,
    guesses: Sequence[str | os.PathLike[str]] | Mapping[str, Any] = (),
    mapping: Mapping[str, str] | None = None,
    words: Mapping[str, Iterable[str]] | None = None,
    patterns: Mapping[str, str | Iterable[str]] | None = None,
    pool_words: int | None = None,
    ask: str | None = None,
    name: str | None = None,
    credit: str = "",
    registry: Registry | None = None,
    **reading: Any,
) -> Dataset:
    """`pool` is a corpus, a file, or the name of a public corpus, which brings its own test set.

    With no test set, the share `test_share` (0.2) of the pool is held out: whole "documents", or with `split`, single
    "sentences". Types that are not in `labels` count as outside. `pool_words` keeps the first sentences that fit in so
    many words. The task is "ner", or "nested" if the pool's spans lie inside each other, unless it is given.

    `guesses` are files of predictions, whose labels `mapping` renames, or a dictionary as for `Loop`. `words` and
    `patterns` are as for `Loop`. With `ask`, which is "relations" or an attribute's name, the spans are given and
    the runs ask about that. Any other option goes to `alframe.read`.
    """
    registry, splitting = registry or Registry(), split is not None or test_share is not None
    if splitting and test is not None:
        raise AlframeError("A test set was given, so the pool is not split. Drop --test, or --split and --test-share.")
    if public := _public_name(pool):
        name, credit = name or public, credit or PUBLIC_CORPORA[public].credit
        pool = f"{public}:train" if pool == public else pool
        test = f"{public}:test" if test is None and not splitting else test
    name, pool_name = name or _name_of(pool), _described(pool, "The pool")
    whole_pool = _read(pool, task, registry, reading)
    pool_sentences = _answerable(whole_pool, pool_name)
    unlabelled = len(whole_pool) - len(pool_sentences)
    share = 0 if test is not None else _checked_share(test_share)
    pool_sentences = _first_words(whole_pool, pool_sentences, pool_words, share)
    if test is None:
        if len(pool_sentences) < 2:
            raise AlframeError(f"{pool_name} has one sentence, and cannot be split. Give a test set with --test.")
        whole_test, test_name = whole_pool, f"The part of {_described(pool, 'the pool')} that was held out"
        pool_sentences, test_sentences, split = split_at_random(whole_pool, pool_sentences, split or "documents", share)
    else:
        whole_test, test_name = _read(test, task, registry, reading), _described(test, "The test set")
        test_sentences = _answerable(whole_test, test_name)
        unlabelled += len(whole_test) - len(test_sentences)

    meaning: Task = registry.create("task", task or "ner")
    pool, test = _part(whole_pool, pool_sentences, meaning), _part(whole_test, test_sentences, meaning)
    chosen = _checked_labels(labels, pool, pool_name, meaning)
    pool = evolve(pool, spans=pool.spans.only(chosen))
    test = _checked_test(test, test_name, chosen, keep_others=labels is None or not meaning.spans)
    task = task or suited_task(pool.spans)
    if not registry.create("task", task).nested:
        pool = evolve(pool, spans=flattened(pool.spans, pool_name))
        test = evolve(test, spans=flattened(test.spans, test_name))

    if isinstance(guesses, Mapping):
        found = {source: Guesses.from_tokens(whole_pool, spans) for source, spans in guesses.items()}
    else:
        options = {"encoding": reading.get("encoding", "utf-8"), "registry": registry}
        found = guesses_for(guesses, whole_pool, task, chosen, mapping, **options) if guesses else {}
    found = {source: guesses.select(whole_pool, pool_sentences) for source, guesses in found.items()}
    hints = Hints(found, _by_label(words, chosen), _by_label(patterns, chosen))
    truth = Truth.of(ask, chosen, (whole_pool, pool_sentences), (whole_test, test_sentences)) if ask else None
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
        split=split,
        asked=ask,
        truth_hash=fingerprint(truth.pool, truth.test) if truth else None,
    )
    return Dataset(pool, test, facts, hints, truth)


def _first_words(corpus: Corpus, sentences: Ints, words: int | None, test_share: float) -> Ints:
    """The first of these sentences, which leave so many words once the test set is taken out."""
    if words is None:
        return sentences
    kept = sentences[np.diff(corpus.sentence_offsets)[sentences].cumsum() <= words / (1 - test_share)]
    if not len(kept):
        raise AlframeError(f"The pool's first sentence has over {words:,} words. Raise --pool-words.")
    return kept


def _checked_test(test: Corpus, name: str, labels: list[str], keep_others: bool) -> Corpus:
    """A span with another label, if it is kept, counts as a miss."""
    if not len(wanted := test.spans.only(labels)):
        raise AlframeError(f"{name} has none of the labels {', '.join(labels)}. Give a test set that has them.")
    return test if keep_others else evolve(test, spans=wanted)


def _checked_share(share: float | None) -> float:
    if share is not None and not 0 < share < 1:
        raise AlframeError(f"The test set's share cannot be {share!r}. Give a number between 0 and 1, such as 0.2.")
    return share or TEST_SHARE


def _read(source: CorpusOrPath, task: str | None, registry: Registry, reading: Mapping[str, Any]) -> Corpus:
    """With all its spans, since those of other labels must not hide any."""
    if isinstance(source, Corpus):
        return source
    return Corpus.from_documents(read_documents(source, task or "ner", registry=registry, **reading), nested=True)


def _by_label(given: Mapping[str, str | Iterable[str]] | None, labels: Sequence[str]) -> dict[str, list[str]]:
    for label in given or ():
        if label not in labels:
            raise AlframeError(
                f"There is a word list or pattern for {label!r}, which is no label. {choices(label, labels)}"
            )
    return {label: [some] if isinstance(some, str) else list(some) for label, some in (given or {}).items()}


def _public_name(pool: CorpusOrPath) -> str | None:
    """Of "jnlpba" or "jnlpba:dev". A file or folder of that name comes first."""
    if isinstance(pool, str) and (name := pool.partition(":")[0]) in PUBLIC_CORPORA and not Path(pool).exists():
        return name
    return None


def _name_of(pool: CorpusOrPath) -> str:
    """The file's name, or its folder's where the file is only called "train"."""
    if isinstance(pool, Corpus):
        return "corpus"
    path = Path(pool).resolve()
    stem = path.name.partition(".")[0] or path.name
    return path.parent.name or stem if stem.lower() in ("train", "dev", "pool") else stem


def _described(source: CorpusOrPath, role: str) -> str:
    return role if isinstance(source, Corpus) else os.fspath(source)


def _answerable(corpus: Corpus, name: str) -> Ints:
    """The sentences in which every word is labelled: in others, the oracle would have to guess."""
    unknown = np.bincount(corpus.sentence_of[~corpus.labelled | corpus.guessed], minlength=len(corpus))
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
    layout = corpus.words, corpus.sentence_offsets, corpus.document_offsets
    for array in (*layout, spans.starts, spans.ends, spans.types):
        digest.update(np.append(array, [-1]).astype("<i8").tobytes())
    return digest.hexdigest()
