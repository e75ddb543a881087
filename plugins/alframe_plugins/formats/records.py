"""What the JSON formats share: records from JSON Lines or from one array, and checks on their fields."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

from alframe import AlframeError, Document, InputFile, Mention, OutputFile
from alframe.limits import MAX_LINE_CHARACTERS, MAX_NESTING

Record = dict[str, Any]
JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
BETWEEN = re.compile(r"[\s,\ufeff]*")
OPENING = re.compile(r'\s*\[?\s*\{\s*"')
HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_samples: WeakKeyDictionary[InputFile, list[Record]] = WeakKeyDictionary()


class BadRecord(Exception):
    """What is wrong with a record, and the remedy. The reader adds the file and the line."""


def is_json(file: InputFile) -> bool:
    return file.suffix in JSON_SUFFIXES or bool(OPENING.match(file.head))


def sample(file: InputFile) -> list[Record]:
    """The first records, for telling the formats apart; none if the file is not JSON."""
    if file not in _samples:
        found = _samples[file] = []
        with suppress(AlframeError):  # reading the file will report it
            found.extend(record for _, record in islice(records(file) if is_json(file) else (), 300))
    return _samples[file]


def records(file: InputFile) -> Iterator[tuple[int, Record]]:
    """Each object with its line, without holding the whole file."""
    chunks, decoder = file.chunks(), json.JSONDecoder()
    text, at, line, counted = "", 0, 1, 0
    in_array: bool | None = None

    def extend() -> bool:
        """Doubles what is unread, so that a long record is parsed only a few times."""
        nonlocal text, at, counted
        parts, size = [text[at:]], 0
        while size <= len(parts[0]) and (chunk := next(chunks, None)) is not None:
            parts.append(chunk)
            size += len(chunk)
        if size:
            text, at, counted = "".join(parts), 0, 0
        return size > 0

    while True:
        at = BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        if at == len(text):
            if extend():
                continue
            if in_array:
                raise file.error(line, "the file ends inside its list of records. Export it again.")
            return
        if text[at] == ("]" if in_array else "[") and in_array is not False:
            at, in_array = at + 1, not in_array
            continue
        in_array = bool(in_array)
        try:
            record, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            if error.pos > len(text) - 20 or error.msg.startswith("Unterminated"):
                if len(text) - at > MAX_LINE_CHARACTERS:
                    raise file.error(
                        line, f"the record is over the limit of {MAX_LINE_CHARACTERS:,} characters. Split it."
                    ) from None
                if extend():
                    continue
            # In JSON Lines, a record that was left open fails only on the next line.
            line += text.count("\n", at, error.pos) * in_array
            raise file.error(line, f"this is not valid JSON ({error.msg.removesuffix(' at')}). Correct it.") from None
        except RecursionError:
            raise _too_deep(file, line) from None
        except ValueError:
            raise file.error(line, "a number has too many digits. Put it in quotes.") from None
        if not isinstance(record, dict):
            raise file.error(line, 'a record must be an object, as in {"text": "..."}.')
        at = end
        yield line, record


def documents(file: InputFile, convert: Callable[[Record], Document | None]) -> Iterator[Document]:
    """What `convert` makes of each record, unless that is None."""
    for line, record in records(file):
        try:
            document = convert(record)
        except BadRecord as bad:
            raise file.error(line, str(bad)) from None
        if document is not None:
            if is_too_deep(document.meta):
                raise _too_deep(file, line)
            yield document


def is_too_deep(fields: Record) -> bool:
    level: list[Any] = [fields]
    for _ in range(MAX_NESTING):
        values = (value for item in level for value in (item.values() if isinstance(item, dict) else item))
        if not (level := [value for value in values if isinstance(value, dict | list)]):
            return False
    return True


def write_records(file: OutputFile, written: Iterable[Record]) -> None:
    with file.text() as out:
        for record in written:
            out.write(dumps(record) + "\n")


def dumps(value: object) -> str:
    """One line, even for a reader that takes Unicode's separators for line ends."""
    text = json.dumps(value, ensure_ascii=False, default=_plain)
    return text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")


def typed(record: Any, key: str, kind: Any, default: Any = ...) -> Any:
    """A field, which must be of this type. If there is a default, it may be absent or null."""
    if not isinstance(record, dict):
        raise BadRecord(f"{json.dumps(record)[:40]} should be an object with the field {key!r}. Correct it.")
    value = record.get(key)
    if value is None and default is not ...:
        return default
    if not isinstance(value, kind):
        cause = "is missing" if value is None else f"cannot be {json.dumps(value)[:40]}"
        raise BadRecord(f"the field {key!r} {cause}. Correct it, or name the format with --from.")
    return value


def checked_range(start: Any, end: Any, length: int) -> tuple[int, int]:
    start, end = (int(n) if isinstance(n, float) and n.is_integer() else n for n in (start, end))
    if type(start) is not int or type(end) is not int:
        raise BadRecord(f"the offsets {start!r:.20} and {end!r:.20} are not whole numbers. Correct them.")
    if not 0 <= start <= end <= length:
        raise BadRecord(f"the range {start}-{end} is not within the text, whose length is {length}. Correct it.")
    return start, end


def mention(start: Any, end: Any, label: Any, length: int) -> Mention:
    if type(label) not in (str, int) or not str(label).strip() or HALF_CHARACTER.search(str(label)):
        raise BadRecord(f"the span {start!r:.20}-{end!r:.20} has no usable label. Give it one.")
    return Mention(*checked_range(start, end, length), str(label).strip())


def other_fields(record: Mapping[str, Any], used: Iterable[str]) -> dict[str, Any]:
    """The fields that travel with a document: those at the top that the format does not use, and those in `meta`."""
    skipped = set(used)
    fields = {key: value for key, value in record.items() if key not in skipped}
    inner = fields.pop("meta") if isinstance(fields.get("meta"), dict) else {}
    return fields | inner


def beside(record: Record, meta: Mapping[str, Any], reserved: Iterable[str]) -> Record:
    """The record with a document's fields at its top, but under `meta` where the format has its own use for a name."""
    taken = {*record, *reserved, "meta"}
    inner = {key: value for key, value in meta.items() if key in taken}
    return {key: value for key, value in meta.items() if key not in taken} | record | ({"meta": inner} if inner else {})


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _too_deep(file: InputFile, line: int) -> AlframeError:
    return file.error(line, f"the record is over the limit of {MAX_NESTING} levels of nesting. Flatten it.")
