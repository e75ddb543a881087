"""What a request says, with its types checked."""

from typing import Any, TypeVar

from flask import request

from alframe import AlframeError
from alframe.project.answers import Answer
from alframe.project.labelset import checked_name

T = TypeVar("T")
LARGEST_NUMBER = 2**31


def optional(name: str, kind: type[T]) -> T | None:
    try:
        body = request.get_json()
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        raise AlframeError("The request is not a JSON object. See docs/labelling.md for its form.")
    return None if body.get(name) is None else _checked(name, body[name], kind)


def field(name: str, kind: type[T]) -> T:
    return _checked(name, optional(name, kind), kind)


def items(name: str, kind: type[T]) -> list[T] | None:
    values = optional(name, list)
    return None if values is None else [_checked(name, value, kind) for value in values]


def number(name: str) -> int | None:
    """A whole number in the query string."""
    value = request.args.get(name, type=int)
    return _checked(name, value, int) if request.args.get(name) else None


def person() -> str:
    return checked_name(field("person", str), "a person")


def key() -> str:
    return checked_name(field("key", str), "a request")


def answer() -> Answer:
    start, end = field("start", int), field("end", int)
    focus_start, focus_end = _numbers("focus", optional("focus", list) or [start, end], 2)
    spans = [_numbers("spans", span, 3) for span in items("spans", list) or ()]
    return Answer(
        key=key(),
        person=person(),
        kind=optional("kind", str) or "label",
        source=field("source", str),
        sentence=field("sentence", int),
        start=start,
        end=end,
        focus_start=focus_start,
        focus_end=focus_end,
        newest_label=field("newest_label", int),
        seen=field("seen", int),
        replaces=optional("replaces", int),
        seconds=optional("seconds", float) or 0,
        spans=sorted((first, last, label) for first, last, label in spans),
    )


def _numbers(name: str, values: list[Any], count: int) -> list[int]:
    if len(values) != count:
        raise AlframeError(f"`{name}` has {len(values)} numbers where {count} belong. See docs/labelling.md.")
    return [_checked(name, value, int) for value in values]


def _checked(name: str, value: Any, kind: type[T]) -> T:
    fits = type(value) is kind or (kind is float and type(value) is int)
    if fits and kind in (int, float):
        fits = 0 <= value < LARGEST_NUMBER
    if fits and kind is str:
        fits = value == value.encode(errors="replace").decode()
    if not fits:
        raise AlframeError(f"`{name}` is missing, or not a valid {kind.__name__}. See docs/labelling.md.")
    return value
