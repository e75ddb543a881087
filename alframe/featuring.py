"""A recipe's features plugins, run as one."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from alframe.corpus import Corpus
from alframe.errors import blame
from alframe.interfaces import Features
from alframe.matrix import FeatureMatrix
from alframe.registry import Registry, Spec


class FeatureSet:
    def __init__(self, registry: Registry, specs: Sequence[Spec]) -> None:
        self.parts: list[tuple[Spec, Features]] = [(spec, registry.create("features", spec)) for spec in specs]
        # A learning curve tags the same test corpus after every round.
        self._matrices: WeakKeyDictionary[Corpus, FeatureMatrix] = WeakKeyDictionary()

    def __getstate__(self) -> dict[str, Any]:
        return {"parts": self.parts}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.parts, self._matrices = state["parts"], WeakKeyDictionary()

    def fit(self, pool: Corpus) -> None:
        for spec, part in self.parts:
            with blame("features", spec.name):
                part.fit(pool)

    def transform(self, corpus: Corpus) -> FeatureMatrix:
        if corpus not in self._matrices:
            blocks = []
            for spec, part in self.parts:
                with blame("features", spec.name):
                    blocks += list(part.transform(corpus))
            self._matrices[corpus] = FeatureMatrix(blocks, corpus.sentence_offsets)
        return self._matrices[corpus]
