"""Writes JSON records."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from alframe import OutputFile
from alframe_plugins.formats.checks import Record


def write_records(file: OutputFile, written: Iterable[Record]) -> None:
    with file.text() as out:
        for record in written:
            out.write(dumps(record) + "\n")


class Spool:
    """Keeps records on the disk until all their keys are known."""

    def __init__(self) -> None:
        self.keys: dict[str, None] = {}
        self._file = tempfile.TemporaryFile("w+", encoding="ascii")  # noqa: SIM115

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, record: Record) -> None:
        self.keys.update(dict.fromkeys(map(str, record)))
        self._file.write(json.dumps(record, default=_plain) + "\n")

    def __iter__(self) -> Iterator[Record]:
        self._file.seek(0)
        return map(json.loads, self._file)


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
