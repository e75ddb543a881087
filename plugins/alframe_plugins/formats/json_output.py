"""Writes JSON records."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from alframe import OutputFile, Spool
from alframe_plugins.formats.checks import Record


def write_records(file: OutputFile, written: Iterable[Record]) -> None:
    with file.text() as out:
        for record in written:
            out.write(dumps(record) + "\n")


def spooled(written: Iterable[Record]) -> Spool[Record]:
    """For a writer that must see all the records before the first is written."""
    return Spool(written, lambda record: 20 * len(record.get("tokens") or record["text"]))


def dumps(value: object) -> str:
    """One line, even for a reader that takes Unicode's separators for line ends."""
    text = json.dumps(value, ensure_ascii=False, default=_plain)
    return text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")


def beside(record: Record, meta: Mapping[str, Any], reserved: Iterable[str]) -> Record:
    """The record with a document's fields at its top, but under `meta` where the format has its own use for a name."""
    taken = {*record, *reserved, "meta"}
    inner = {key: value for key, value in meta.items() if key in taken}
    return {key: value for key, value in meta.items() if key not in taken} | record | ({"meta": inner} if inner else {})


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
