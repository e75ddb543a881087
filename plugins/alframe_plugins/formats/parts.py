"""A very long running text is read as several documents, so that memory does not grow with the file."""

from typing import Any

from alframe import Document

PART_CHARACTERS = 1_000_000
PART_WORDS = 250_000


def part_meta(meta: dict[str, Any], following: bool = False) -> dict[str, Any]:
    """The fields of a part, numbered from 1, or of the part that follows it."""
    return meta | {"part": meta.get("part", 1) + following}


def is_continuation(document: Document) -> bool:
    return isinstance(part := document.meta.get("part"), int) and part > 1
