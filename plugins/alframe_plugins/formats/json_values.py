"""The values of a file of JSON Lines, of one JSON list, or of a list that was typed in Python."""

import json
import re
from collections.abc import Iterator
from typing import Any

from alframe import AlframeError, InputFile
from alframe.limits import MAX_LINE_CHARACTERS, MAX_NESTING
from alframe_plugins.formats.literals import MOST_ITEMS, python_literal

BETWEEN = re.compile(r"(?:[\s,\ufeff]++|```[a-z]*)*+")  # with the fence that a chat puts around its answer
OPENING = re.compile(r'\s*(?:\[?\s*\{|\[\s*\[(?:\s*\[)?)\s*"')
OPENS_LIST = re.compile(r'\[(?!\s*")')  # of records: a pair such as ["Mira left", {...}] is itself a record
# As in TRAIN_DATA = [("Mira left", ...)], or a list that Python printed.
PYTHON_LIST = re.compile(r"""(?:\s*+#.*+)*+\s*+(?:\w+ *= *(?=\[\s*[(\[{])|(?=\[\s*(?:\(\s*['"]|[\[{]\s*')))""")


def opens_with_records(file: InputFile) -> bool:
    return bool(OPENING.match(file.head) or PYTHON_LIST.match(file.head))


def values(file: InputFile) -> Iterator[tuple[int | None, Any]]:
    """Each line's value, or each item of the file's one list, after its line."""
    if not (opening := PYTHON_LIST.match(file.head)):
        return _json_values(file)
    if not isinstance(listed := python_literal(file.text()[opening.end() :].strip()), list):
        cause = "a Python list is read only if it is all of the file, is plain data"
        raise file.error(None, f"{cause}, and is within the limit of {MOST_ITEMS:,} items. Save it with json.dump.")
    return ((None, item) for item in listed)


def too_deep(file: InputFile, line: int | None) -> AlframeError:
    return file.error(line, f"the record is over the limit of {MAX_NESTING} levels of nesting. Flatten it.")


def _json_values(file: InputFile) -> Iterator[tuple[int, Any]]:
    """It never holds the whole file."""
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
        if text[at] == "]" if in_array else in_array is None and OPENS_LIST.match(text, at):
            at, in_array = at + 1, not in_array
            continue
        in_array = bool(in_array)
        try:
            record, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            if error.pos > len(text) - 20 or error.msg.startswith("Unterminated"):
                if len(text) - at > MAX_LINE_CHARACTERS:
                    raise file.over_limit(line, "the record", MAX_LINE_CHARACTERS, "characters") from None
                if extend():
                    continue
            # In JSON Lines, a record that was left open fails only on the next line.
            line += text.count("\n", at, error.pos) * in_array
            raise file.error(line, f"this is not valid JSON ({error.msg.removesuffix(' at')}). Correct it.") from None
        except RecursionError:
            raise too_deep(file, line) from None
        except ValueError:
            raise file.error(line, "a number has too many digits. Put it in quotes.") from None
        at = end
        yield line, record
