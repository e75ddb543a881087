"""From a JSON value to its records, however it wraps them."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from alframe_plugins.formats.checks import Record
from alframe_plugins.formats.fields import text_fields
from alframe_plugins.formats.shapes import TOKEN_KEYS, holds_spans, is_like_span
from alframe_plugins.formats.tags import are_span_tags

HOLDERS = (*TOKEN_KEYS, "data", "passages", "paragraphs")  # the keys that have a record's text in another form


def is_plain_record(value: Any) -> bool:
    """Whether it has a text or tokens under the usual name, and so wraps no other records."""
    if not isinstance(value, dict):
        return False
    tokens = value.get("tokens")
    return isinstance(value.get("text"), str) or (isinstance(tokens, list) and bool(tokens) and type(tokens[0]) is str)


def records_in(value: Any, columns: Sequence[str]) -> list[Record | None]:
    """None stands for what is no record. `columns` are the text's fields, if the user named them."""
    return [_as_record(item) for item in _unwrapped(value, columns) or [value]]


def has_text(record: Record, columns: Sequence[str]) -> bool:
    return bool(text_fields(record, columns)) or any(key in record for key in HOLDERS)


def _as_record(value: Any) -> Record | None:
    match value:
        case dict():
            return value
        case str():
            return {"text": value}
        case [str(text), dict(fields)]:  # as in spaCy 2
            return fields | {"text": text}
        case [str(text), list(spans)]:
            return {"text": text, "entities": spans}
        case [list(words), list(tags)] if are_span_tags(tags):
            return {"tokens": words, "tags": tags}
        case [_, *_] if all(isinstance(row, list) and len(row) > 1 and isinstance(row[-1], str) for row in value):
            return {"tokens": [row[0] for row in value], "tags": [row[-1] for row in value]}
    return None


def _unwrapped(value: Any, columns: Sequence[str], depth: int = 3) -> list[Any]:
    """The records of a value that is none itself, but holds some."""
    if isinstance(value, list):
        return value if all(isinstance(item, str) for item in value) else []
    if not isinstance(value, dict) or not depth:
        return []
    if keyed := _keyed(value, columns) or _by_columns(value):
        return keyed
    if value.keys() & {*HOLDERS} - {"data", "sentences"}:
        return []
    texts = [key for key in text_fields(value, columns) if key != "description"]
    if any(isinstance(value[key], str) for key in texts):
        return []
    lists = []
    for key, inner in value.items():
        if isinstance(inner, dict) and key != "data":
            lists.append(_unwrapped(inner, columns, depth - 1))
        elif isinstance(inner, list) and not holds_spans(key, inner):
            lists.append(_listed_records(key, list(filter(None, inner)), columns))
    # Settings beside the texts, such as a list of the labels, have descriptions too.
    surest = [some for some in lists if some and not _has_only_description(some[0])]
    return list(chain.from_iterable(surest or lists))


def _listed_records(key: str, items: list[Any], columns: Sequence[str]) -> list[Any]:
    """The items, if the first is a record with a text, or a text with its spans."""
    match items[:1]:
        case [dict(first)] if has_text(first, columns) and not is_like_span(first):
            return items
        case [[str(), dict() | list()]] if key not in TOKEN_KEYS:
            return items
    return []


def _has_only_description(item: Any) -> bool:
    return isinstance(item, dict) and text_fields(item) == ["description"]


def _keyed(value: Record, columns: Sequence[str]) -> list[Record]:
    """Records under their ids, or a table by its columns, as pandas saves one."""
    if not value or "data" in value or not all(isinstance(inner, dict) for inner in value.values()):
        return []
    if all(has_text(inner, columns) for inner in value.values()):
        return [{"id": key} | inner for key, inner in value.items()]
    rows = next(iter(value.values())).keys()
    if has_text(value, columns) and all(inner.keys() == rows for inner in value.values()):
        return [{name: cells[row] for name, cells in value.items()} for row in rows]
    return []


def _by_columns(value: Record) -> list[Record]:
    """A table as a list for each column. Its texts have spaces, or its tokens are lists: a record's tokens do not."""
    texts, tokens = value.get("text"), value.get("tokens")
    has_texts = isinstance(texts, list) and sum(" " in str(text) for text in texts) > len(texts) / 2
    has_sentences = isinstance(tokens, list) and bool(tokens) and isinstance(tokens[0], list)
    if not (has_texts or has_sentences) or len({len(v) if isinstance(v, list) else -1 for v in value.values()}) > 1:
        return []
    return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
