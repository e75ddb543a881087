"""What the JSON formats share: records from JSON Lines or from one array, and checks on their fields."""

import json
import re
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import Any, Self
from weakref import WeakKeyDictionary

from attrs import field, frozen

from alframe import AlframeError, Document, InputFile, Mention, OutputFile
from alframe.limits import MAX_NESTING
from alframe_plugins.formats.json_values import opens_with_records, too_deep, values
from alframe_plugins.formats.literals import whole_number
from alframe_plugins.formats.survey import Surveyed
from alframe_plugins.formats.wrappers import has_text, is_plain_record, records_in

Record = dict[str, Any]
Line = int | None
JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
SAMPLE_RECORDS = 300
HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_samples: WeakKeyDictionary[InputFile, list[Record]] = WeakKeyDictionary()


class BadRecord(Exception):
    """What is wrong with a record, and the remedy. The reader adds the file and the line."""


class JsonFormat(Surveyed):
    suffixes = JSON_SUFFIXES
    writes: tuple[str, ...] = ()

    def replaces(self, file: InputFile) -> bool:
        """Records with texts, but no other JSON."""
        return is_json(file) and all(has_text(record, file.text_columns) for record in sample(file)[:1])


@frozen(eq=False, slots=False)
class RecordFile(InputFile):
    """A file whose records do not come from JSON text, such as a table."""

    records: Callable[[], Iterable[tuple[int, Record]]] = field(kw_only=True)


def is_json(file: InputFile) -> bool:
    return isinstance(file, RecordFile) or file.suffix in JSON_SUFFIXES or opens_with_records(file)


def sample(file: InputFile) -> list[Record]:
    """The first records, for telling the formats apart; none if the file is not JSON."""
    if file not in _samples:
        found = _samples[file] = []
        with suppress(AlframeError):  # reading the file will report it
            found.extend(record for _, record in islice(records(file) if is_json(file) else (), SAMPLE_RECORDS))
    return _samples[file]


def records(file: InputFile) -> Iterator[tuple[Line, Record]]:
    """Each record with its line."""
    if isinstance(file, RecordFile):
        yield from file.records()
        return
    for line, value in values(file):
        if is_plain_record(value):
            yield line, value
            continue
        for record in records_in(value, file.text_columns):
            if record is None:
                raise file.error(line, 'a record must be an object, as in {"text": "..."}.')
            yield line, record


@contextmanager
def at_line(file: InputFile, line: int | None) -> Iterator[None]:
    """Says where a BadRecord was."""
    try:
        yield
    except BadRecord as bad:
        raise file.error(line, str(bad)) from None


def documents(file: InputFile, convert: Callable[[Line, Record], Document]) -> Iterator[Document]:
    """What `convert` makes of each line's number and record."""
    for line, record in records(file):
        try:  # `at_line` would take as long as reading a short record
            document = convert(line, record)
        except BadRecord as bad:
            raise file.error(line, str(bad)) from None
        yield _shallow(document, file, line)


def merged(
    file: InputFile, key: Callable[[Record], object], convert: Callable[[list[Record]], Document]
) -> Iterator[Document]:
    """What `convert` makes of each set of records that share a key, wherever they stand. None is no key."""
    # Counting first means that only the records whose key comes again are held in memory.
    left = Counter(hash(found) for _, record in records(file) if (found := key(record)) is not None)
    waiting: dict[int, list[Record]] = {}
    for line, record in records(file):
        some = [record]
        if (found := key(record)) is not None:
            waiting.setdefault(code := hash(found), []).append(record)
            left[code] -= 1
            if left[code]:
                continue
            some = waiting.pop(code)
        with at_line(file, line):
            document = convert(some)
        yield _shallow(document, file, line)


def _shallow(document: Document, file: InputFile, line: Line) -> Document:
    if document.meta and is_too_deep(document.meta):
        raise too_deep(file, line)
    return document


def is_too_deep(fields: Record) -> bool:
    level: Iterable[Any] = fields.values()
    for _ in range(MAX_NESTING):
        if not (holders := [value for value in level if isinstance(value, (dict, list))]):
            return False
        level = chain.from_iterable(item.values() if isinstance(item, dict) else item for item in holders)
    return True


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


def typed(record: Any, key: str, kind: Any, default: Any = ...) -> Any:
    """A field, which must be of this type. If there is a default, it may be absent or null."""
    if not isinstance(record, dict):
        raise BadRecord(f"{json.dumps(record)[:40]} should be an object with the field {key!r}. Correct it.")
    value = whole_number(record.get(key)) if kind is int else record.get(key)
    if value is None and default is not ...:
        return default
    if not isinstance(value, kind):
        cause = "is missing" if value is None else f"cannot be {json.dumps(value)[:40]}"
        raise BadRecord(f"the field {key!r} {cause}. Correct it, or name the format with --from.")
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
    with suppress(TypeError, ValueError, OverflowError):
        return float(score) if 0 <= float(score) <= 1 else None
    return None


def mention(start: Any, end: Any, label: Any, length: int) -> Mention:
    name = str(label).strip() if type(label) in (str, int) else ""
    name = name if name.isascii() else "" if HALF_CHARACTER.search(name) else unicodedata.normalize("NFC", name)
    if not name:
        raise BadRecord(f"the span {start!r:.20}-{end!r:.20} has no usable label. Give it one.")
    return Mention(*checked_range(start, end, length), name)


def other_fields(record: Record, used: Iterable[str]) -> dict[str, Any]:
    """The fields that travel with a document: those at the top that the format does not use, and those in `meta`."""
    fields = record.copy()
    for key in used:
        if key in fields:
            del fields[key]
    if isinstance(fields.get("meta"), dict):
        fields.update(fields.pop("meta"))
    return fields


def beside(record: Record, meta: Mapping[str, Any], reserved: Iterable[str]) -> Record:
    """The record with a document's fields at its top, but under `meta` where the format has its own use for a name."""
    taken = {*record, *reserved, "meta"}
    inner = {key: value for key, value in meta.items() if key in taken}
    return {key: value for key, value in meta.items() if key not in taken} | record | ({"meta": inner} if inner else {})


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
