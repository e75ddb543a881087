"""What every check is given, and what checks have in common."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

from alframe import Block, Corpus, FeatureMatrix, Labels, Registry, Spec
from alframe.arrays import Arrays


@frozen
class Subject:
    """The plugin under test."""

    kind: str
    spec: Spec
    learner: Callable[..., Any] | None
    registry: Registry

    def make(self) -> Any:
        return self.registry.create(self.kind, self.spec)

    def spelling(self, corpus: Corpus) -> FeatureMatrix:
        """Plain features, both flags and vectors, for the plugins that need some."""
        vectors = np.array([[len(word) / 10, word.istitle()] for word in corpus.vocabulary], np.float32)
        flags = self.registry.create("features", "spelling").transform(corpus)
        return FeatureMatrix([*flags, Block(vectors, corpus.words, {0: 1.0, 1: 0.5})], corpus.sentence_offsets)


def expect(holds: object, fault: str) -> None:
    """`assert`, even under `python -O`."""
    if not holds:
        raise AssertionError(fault)


def close(values: ArrayLike, others: ArrayLike, tolerance: float = 1e-3) -> bool:
    return np.shape(values) == np.shape(others) and np.allclose(values, others, rtol=tolerance, atol=tolerance)


def saved(plugin: Any) -> Arrays:
    """A copy of what a plugin saves, if a model file can hold it."""
    arrays = plugin.save()
    expect(isinstance(arrays, dict), "`save` did not return a dict")
    for name, array in arrays.items():
        numeric = isinstance(name, str) and isinstance(array, np.ndarray) and array.dtype.kind in "biuf"
        expect(numeric, f"it saved {name!r}, which is not a named array of numbers")
    return {name: array.copy() for name, array in arrays.items()}


def arrays_of(features: FeatureMatrix, labels: Labels) -> dict[str, NDArray[Any]]:
    blocks = {
        f"features.blocks[{number}].{part}": getattr(block, part)
        for number, block in enumerate(features.blocks)
        for part in ("table", "index")
    }
    return blocks | {f"labels.{part}": getattr(labels, part) for part in ("codes", "sets", "continues")}


@contextmanager
def left_alone(arrays: Mapping[str, NDArray[Any]]) -> Iterator[None]:
    before = {name: array.copy() for name, array in arrays.items()}
    yield
    for name, array in arrays.items():
        expect(np.array_equal(array, before[name]), f"it changed {name}, which is not its to change")
