"""The plugins that a step can leave in a tagger. A model file holds them by name."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from alframe.arrays import Arrays, Bools, Floats
from alframe.models.examples import Examples
from alframe.text.corpus import Corpus

if TYPE_CHECKING:
    from alframe.models.tagger import Tagger


class Stage(Protocol):
    """Changes a tagger's scores. It is made with no options, so `save` must give all that it needs."""

    def scores(self, examples: Examples, before: Sequence[Floats]) -> Sequence[Floats]:
        """For each layer of spans, a score for each token and tag. A lead of 1 is about 90 times as likely."""

    def save(self) -> Arrays:
        """Arrays of numbers."""

    def restore(self, arrays: Arrays) -> None:
        """Take up what `save` gave."""


class Route(Protocol):
    """Hands some of a text to another tagger, or to none. The first tagger reads the rest as if that were all."""

    def takes(self, text: Corpus, tagger: "Tagger | None") -> Bools:
        """For each token, whether it goes to `tagger`. A document's answer may not depend on the others."""
