"""What the JSON formats share: records from JSON Lines or from one array, and the documents made of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any
from weakref import WeakKeyDictionary

from attrs import field, frozen

from alframe import AlframeError, Document, InputFile
from alframe.limits import MAX_NESTING
from alframe_plugins.formats.checks import BadRecord, Record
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


def documents(file: InputFile, convert: Callable[[Line, Any], Document], given: Any = None) -> Iterator[Document]:
    """What `convert` makes of each line's number and record, or of each such pair that is `given`."""
    for line, record in given or records(file):
        try:  # `at_line` would take as long as reading a short record
            document = convert(line, record)
        except BadRecord as bad:
            raise file.error(line, str(bad)) from None
        if document.meta and is_too_deep(document.meta):
            raise too_deep(file, line)
        yield document


def grouped(file: InputFile, key: Callable[[Record], object]) -> Iterator[tuple[Line, list[Record]]]:
    """Each set of records that share a key, wherever they stand, after the last one's line. None is no key."""
    # Counting first means that only the records whose key comes again are held in memory.
    counts = Counter(hash(found) for _, record in records(file) if (found := key(record)) is not None)
    waiting = defaultdict(list)
    for line, record in records(file):
        waiting[code := None if (found := key(record)) is None else hash(found)].append(record)
        if code is None or len(waiting[code]) == counts[code]:
            yield line, waiting.pop(code)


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
