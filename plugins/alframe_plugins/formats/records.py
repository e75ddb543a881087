"""What the JSON formats share: records from JSON Lines or from one array, and the documents made of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any
from weakref import WeakKeyDictionary

from attrs import field, frozen

from alframe import AlframeError, Document, InputFile
from alframe.limits import MAX_NESTING
from alframe_plugins.formats.checks import BadRecord, Record, at_line
from alframe_plugins.formats.json_values import opens_with_records, too_deep, values
from alframe_plugins.formats.survey import Surveyed
from alframe_plugins.formats.wrappers import has_text, is_plain_record, records_in

Line = int | None
JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
SAMPLE_RECORDS = 300
_samples: WeakKeyDictionary[InputFile, list[Record]] = WeakKeyDictionary()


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


def any_record(file: InputFile, holds: Callable[[Record], object]) -> bool:
    with suppress(AlframeError, BadRecord):  # reading the file will report it
        return any(holds(record) for _, record in records(file))
    return False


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


def other_fields(record: Record, used: Iterable[str]) -> dict[str, Any]:
    """The fields that travel with a document: those at the top that the format does not use, and those in `meta`."""
    fields = record.copy()
    for key in used:
        fields.pop(key, None)
    if isinstance(fields.get("meta"), dict):
        fields.update(fields.pop("meta"))
    return fields
