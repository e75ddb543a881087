"""What a run knows before its first answer."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from attrs import Factory, frozen

from alframe import Guesses


@frozen(eq=False)
class Hints:
    """Other tools' guesses about the pool, word lists and patterns, as `Loop` takes them."""

    guesses: Mapping[str, Guesses] = Factory(dict)
    words: Mapping[str, Sequence[str]] = Factory(dict)
    patterns: Mapping[str, Sequence[str]] = Factory(dict)

    @property
    def sources(self) -> list[str]:
        rules = {"words": self.words, "patterns": self.patterns}
        return [*self.guesses, *(kind for kind, given in rules.items() if given)]

    @property
    def keywords(self) -> dict[str, Any]:
        return {"guesses": self.guesses, "words": self.words, "patterns": self.patterns}

    def digest(self) -> str:
        digest = hashlib.sha256(json.dumps([self.words, self.patterns], sort_keys=True).encode())
        for source in self.guesses.values():
            digest.update(json.dumps([source.spans.triples(), np.packbits(source.seen).tolist()]).encode())
        return digest.hexdigest()
