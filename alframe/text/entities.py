"""Which mentions are of one thing. The workbook and the screen both count by this."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from alframe.text.abbreviations import long_forms
from alframe.text.documents import Document
from alframe.text.names import name_letters
from alframe.text.spans import Span


class Entity(NamedTuple):
    """It has one label, and is known by its identifier or else by its spelling, with short forms written out."""

    label: str
    identifier: str
    name: str

    @classmethod
    def of_spans(cls, document: Document) -> dict[Span, "Entity"]:
        """As far as one document tells."""
        meant = long_forms(document.text, document.spans)
        return {
            span: cls(span[2], getattr(span, "identifier", None) or "", name_letters(meant[span])) for span in meant
        }

    @classmethod
    def joined(cls, entities: Collection["Entity"]) -> dict["Entity", "Entity"]:
        """What each is in a whole collection. One with no identifier takes that of its name, if that has just one."""
        identifiers = defaultdict[tuple[str, str], list[str]](list)
        for label, identifier, name in entities:
            identifiers[label, name] += [identifier] * bool(identifier)

        def whole(label: str, identifier: str, name: str) -> Entity:
            known = [identifier] if identifier else identifiers[label, name]
            return cls(label, known[0], "") if len(known) == 1 else cls(label, "", name)

        return {entity: whole(*entity) for entity in entities}
