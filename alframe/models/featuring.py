"""A recipe's features plugins, run as one."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from attrs import define

import alframe
from alframe.arrays import Floats, Ints, pack_strings
from alframe.disk import named_files
from alframe.errors import AlframeError, blame
from alframe.features.matrix import Block, FeatureMatrix
from alframe.framework.interfaces import Features, Stored
from alframe.framework.registry import Registry, Spec
from alframe.models.model_file import VERSION, read_model, write_model
from alframe.text.corpus import Corpus
from alframe.text.plain import PlainForm

KEPT_SUFFIX, MOST_KEPT = ".features", 12


@define
class Tally:
    words: int = 0  # that were tagged
    words_read: int = 0  # by slow features


_tally: ContextVar[Tally] = ContextVar("tally")


@contextmanager
def in_passing() -> Iterator[Tally]:
    """Slow features keep nothing of the text that they read in this block. Nested blocks share their tally."""
    token = _tally.set(_tally.get(Tally()))
    try:
        yield _tally.get()
    finally:
        _tally.reset(token)


class FeatureSet:
    def __init__(self, registry: Registry, specs: Sequence[Spec]) -> None:
        self.parts: list[tuple[Spec, Features]] = [(spec, registry.create("features", spec)) for spec in specs]
        self.plain_form: PlainForm | None = None  # a model of release 0.1.0 reads text as it is written
        # A learning curve tags the same test corpus after every round.
        self._matrices: WeakKeyDictionary[Corpus, FeatureMatrix] = WeakKeyDictionary()
        self._latest: WeakKeyDictionary[Corpus, tuple[Ints, Block | None]] = WeakKeyDictionary()

    def __getstate__(self) -> dict[str, Any]:
        return {"parts": self.parts, "plain_form": self.plain_form}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _matrices=WeakKeyDictionary(), _latest=WeakKeyDictionary())

    def fit(self, pool: Corpus, cache: str | os.PathLike[str] | None = None, whole: Corpus | None = None) -> None:
        """Learn from the pool, or take from the `cache` folder what an earlier fit learned from the same.

        If the pool is a part of a `whole` text, all but the slow parts learn from that.
        """
        self.plain_form = PlainForm.of(pool if whole is None else whole)
        sample = self.plain_form(pool)
        whole = sample if whole is None else self.plain_form(whole)
        for spec, part in self.parts:
            text = sample if _is_slow(part) else whole
            with blame("features", spec.name):
                if cache is None or not isinstance(part, Stored):
                    part.fit(text)
                else:
                    _fit_once(part, text, Path(cache) / f"{_fingerprint(spec, text)}{KEPT_SUFFIX}")

    def transform(self, corpus: Corpus) -> FeatureMatrix:
        if corpus not in self._matrices:
            plain = self.plain_form(corpus) if self.plain_form else corpus
            blocks = [block for spec, part in self.parts for block in _blocks(spec, part, plain)]
            self._matrices[corpus] = FeatureMatrix(blocks, corpus.sentence_offsets)
        return self._matrices[corpus]

    def read(self, corpus: Corpus, tokens: Ints) -> tuple[Corpus, FeatureMatrix]:
        """The tokens at these rising positions as a text of their own, and its features."""
        piece = corpus if len(tokens) == len(corpus.words) else corpus.only_tokens(tokens)
        matrix = self.transform(piece)
        self._latest[corpus] = tokens, matrix.vectors
        return piece, matrix

    def vectors(self, corpus: Corpus, tokens: Ints) -> Block | None:
        """A block for the corpus that has these tokens' vectors. Those that were `read` last are not read again."""
        parts = [self._latest[corpus]] if corpus in self._latest else []
        if len(unread := np.setdiff1d(tokens, parts[0][0]) if parts else tokens):
            parts.append((unread, self.transform(corpus.only_tokens(unread)).vectors))
        index, tables = np.full(len(corpus.words), -1), list[Floats]()
        for positions, block in parts:
            if block is None:
                return None
            index[positions] = np.where(block.index < 0, -1, block.index + sum(map(len, tables)))
            tables.append(block.table)
        return Block(np.vstack(tables) if len(tables) > 1 else tables[0], index)

    def excerpt(self, corpus: Corpus, tokens: Ints) -> FeatureMatrix:
        """Those of `corpus.only_tokens(tokens)`. Slow parts read just that, in passing, and the others all the text."""
        plain = self.plain_form(corpus) if self.plain_form else corpus
        blocks, excerpt = [], plain.only_tokens(tokens)
        with in_passing():
            for spec, part in self.parts:
                if _is_slow(part):
                    blocks += _blocks(spec, part, excerpt)
                else:
                    blocks += [block.select(tokens) for block in _blocks(spec, part, plain)]
        return FeatureMatrix(blocks, excerpt.sentence_offsets)

    @property
    def is_slow(self) -> bool:
        """Whether it has an encoder, or the like."""
        return any(_is_slow(part) for _, part in self.parts)


def _is_slow(part: Features) -> bool:
    return hasattr(part, "glance")


def _blocks(spec: Spec, part: Any, text: Corpus) -> list[Block]:
    with blame("features", spec.name):
        if (tally := _tally.get(None)) is None or not _is_slow(part):
            return list(part.transform(text))
        tally.words_read += len(text.words)
        return list(part.glance(text))


def _fingerprint(spec: Spec, pool: Corpus) -> str:
    """A hash of all that a fit depends on. An option that names a file stands for that file as it is now."""
    files = named_files(spec.options.values())
    about = (alframe.__version__, VERSION, spec, [path.stat().st_mtime_ns for path in files], pool.columns)
    digest = hashlib.sha256(ascii(about).encode())
    for array in (pack_strings(pool.vocabulary), pool.words, pool.sentence_offsets, pool.document_offsets):
        digest.update(array.tobytes())
    return digest.hexdigest()[:32]


def _fit_once(part: Any, pool: Corpus, path: Path) -> None:
    with suppress(AlframeError, KeyError, TypeError, ValueError):  # missing, damaged or out of date
        part.restore(read_model(path, str(path))[1].get("part", {}))
        return
    part.fit(pool)
    with suppress(OSError):  # a full disk must not stop the work
        path.parent.mkdir(parents=True, exist_ok=True)
        write_model(path, {}, {"part": part.save()})
        for old in sorted(path.parent.glob(f"*{KEPT_SUFFIX}"), key=os.path.getmtime)[:-MOST_KEPT]:
            old.unlink()
