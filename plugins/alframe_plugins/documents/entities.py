"""Counts of what is mentioned, with the spellings of one thing taken together."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

import regex
from attrs import Factory, define

from alframe import Document

HEADER = ("entity", "type", "identifier", "mentions", "documents", "spellings")
# What spellings of one name differ by. A sign that belongs to a number, or ends a name as in "CD4-", is not among it.
IGNORED = regex.compile(r"\p{Cf}|(?<=\p{L})\.|(?<=\p{L}\.?)[\s\p{Pd}]+(?=[\p{L}\d])|(?<=\d)[\s\p{Pd}]+(?=\p{L})")


@define
class _Entity:
    spellings: Counter[str] = Factory(Counter)
    documents: set[int] = Factory(set)


class Entities:
    """An entity has one label, and is known by a word list's identifier or else by its spelling."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str, str], _Entity] = defaultdict(_Entity)  # by label, identifier and name

    def add(self, document: Document, number: int) -> None:
        for span in document.spans:
            written = spelling(document, span)
            entity = self._found[span[2], getattr(span, "identifier", None) or "", _name(written)]
            entity.spellings[written] += 1
            entity.documents.add(number)

    def rows(self) -> Iterator[list[object]]:
        """The most mentioned first, each under its commonest spelling."""
        grouped = sorted(self._grouped().items(), key=lambda item: (-item[1].spellings.total(), item[0]))
        for (label, identifier, _), entity in grouped:
            counts = entity.spellings.most_common()
            spellings = "; ".join(f"{written} ({count})" for written, count in counts)
            yield [counts[0][0], label, identifier, entity.spellings.total(), len(entity.documents), spellings]

    def _grouped(self) -> dict[tuple[str, str, str], _Entity]:
        """A mention with no identifier takes that of its other spellings, if they have just one."""
        identifiers: dict[tuple[str, str], list[str]] = defaultdict(list)
        for label, identifier, name in self._found:
            identifiers[label, name] += [identifier] * bool(identifier)
        grouped: dict[tuple[str, str, str], _Entity] = defaultdict(_Entity)
        for (label, identifier, name), entity in self._found.items():
            known = [identifier] if identifier else identifiers[label, name]
            whole = grouped[(label, known[0], "") if len(known) == 1 else (label, "", name)]
            whole.spellings += entity.spellings
            whole.documents |= entity.documents
        return grouped


def spelling(document: Document, span: tuple[int, int, str]) -> str:
    """A span's text on one line."""
    return " ".join(document.text[span[0] : span[1]].split())


@lru_cache(2**16)
def _name(written: str) -> str:
    return IGNORED.sub("", unicodedata.normalize("NFKC", written).casefold().replace("’", "'"))
