"""The fields of a table or a record that have a meaning of their own."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import Any

from alframe import Document

TEXT_NAMES = ("text", "abstract", "body", "content", "sentence", "document", "description", "title")
OTHER_TEXT = re.compile(r"(?:full|raw|sent|source|original|tweet|note)?[ _]?text(?:_a)?|tweet|utterance")
TITLES = ("title", "article title", "document title")
JOINER = "\n\n"
PAGE_STARTS = "page_starts"  # the offset at which each page of a text begins


def text_fields(names: Iterable[str], chosen: Sequence[str] = ()) -> list[str]:
    """The `chosen` ones, in any letter case; or else the likeliest, with the title before an abstract."""
    by_name = {name.strip().lower(): name for name in reversed(list(names))}
    if chosen:
        return [by_name[name.lower()] for name in chosen] if all(name.lower() in by_name for name in chosen) else []
    found = [name for name in TEXT_NAMES if name in by_name][:1]
    if not found and len(others := [name for name in by_name if OTHER_TEXT.fullmatch(name)]) == 1:
        found = others
    if found == ["abstract"]:
        found[:0] = [name for name in TITLES if name in by_name][:1]
    return [by_name[name] for name in found]


def joined(cells: dict[str, str], meta: dict[str, Any]) -> Document:
    """The text of some columns or fields, which remembers them."""
    lengths = [(name, len(cell)) for name, cell in cells.items()]
    return Document(JOINER.join(filter(None, cells.values())), meta=meta, cells=lengths)


def page_of(document: Document, offset: int) -> int | None:
    """The page, from 1, if the text has pages."""
    starts = document.meta.get(PAGE_STARTS)
    try:
        return bisect_right(starts, offset) if isinstance(starts, list) else None
    except TypeError:  # a field of the user's that has the same name
        return None
