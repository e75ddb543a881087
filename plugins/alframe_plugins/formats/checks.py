"""Checks on the values that a file gives for its texts and spans."""

import json
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from alframe import InputFile, Mention
from alframe_plugins.formats.literals import whole_number

Record = dict[str, Any]


class BadRecord(Exception):
    """What is wrong with a record, and the remedy. The reader adds the file and the line."""


@contextmanager
def at_line(file: InputFile, line: int | None) -> Iterator[None]:
    """Says where a BadRecord was."""
    try:
        yield
    except BadRecord as bad:
        raise file.error(line, str(bad)) from None


def typed(record: Any, key: str, kind: Any, default: Any = ...) -> Any:
    """A field, which must be of this type. If there is a default, it may be absent or null."""
    if not isinstance(record, dict):
        raise BadRecord(f"{json.dumps(record)[:40]} should be an object with the field {key!r}. Correct it.")
    value = whole_number(record.get(key)) if kind is int else record.get(key)
    if value is None and default is not ...:
        return default
    if not isinstance(value, kind):
        cause = "is missing" if value is None else f"cannot be {json.dumps(value)[:40]}"
        raise BadRecord(f"the field {key!r} {cause}. Correct it (or name the format with --from).")
    return value


def checked_range(start: Any, end: Any, length: int) -> tuple[int, int]:
    if type(start) is not int or type(end) is not int:
        start, end = whole_number(start), whole_number(end)
        if type(start) is not int or type(end) is not int:
            raise BadRecord(f"the offsets {start!r:.20} and {end!r:.20} are not whole numbers. Correct them.")
    if not 0 <= start <= end <= length:
        raise BadRecord(f"the range {start}-{end} is not within the text, whose length is {length}. Correct it.")
    return start, end


def checked_ranges(listed: list[Any], length: int, clip: bool = False) -> list[tuple[int, int]]:
    """With `clip`, a range may run past the end of the text, which some formats trim."""
    ranges = []
    for pair in listed:
        is_pair = isinstance(pair, list | tuple) and len(pair) == 2
        start, end = pair if is_pair else (typed(pair, "start", object), typed(pair, "end", object))
        start, end = checked_range(start, end, end if clip and type(end) is int else length)
        ranges.append((min(start, length), min(end, length)))
    return ranges


def as_confidence(score: Any) -> float | None:
    """The score, if it is a number from 0 to 1."""
    try:
        return float(score) if score is not None and 0 <= float(score) <= 1 else None
    except (TypeError, ValueError, OverflowError):
        return None


def name_of(value: Any) -> str:
    """A label's or a value's name, in one spelling; empty if it is no text or number."""
    name = str(value).strip() if type(value) in (str, int, float) else ""
    return name if name.isascii() else unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def mention(start: Any, end: Any, label: Any, length: int) -> Mention:
    name = name_of(label) if type(label) in (str, int) else ""
    if not name:
        raise BadRecord(f"the span {start!r:.20}-{end!r:.20} has no usable label. Give it one.")
    return Mention(*checked_range(start, end, length), name)
