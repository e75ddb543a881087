"""Reads a dictionary: a list of names, a table, an ontology in OBO, or spaCy's patterns."""

import json
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from alframe.errors import AlframeError
from alframe.files.finding import formats_that
from alframe.files.streams import InputFile
from alframe.framework.registry import Registry
from alframe.limits import MAX_ENTRY_CHARACTERS, MAX_LISTED_WORDS
from alframe.text.guesses import label_names
from alframe.text.names import name_key
from alframe.text.notes import Notes

NAME = "(?:sur|fore|nick|first|middle|last|full)?name"
NAME_HEADER = re.compile(
    rf"(.*[ _.-])?({NAME}|term|word|entry|entity|text|phrase|pattern)s?|entries|pref\w*.?label", re.I
)
SYNONYM_HEADER = re.compile(
    r"(.*[ _.-])?(synonym|alias|variant|abbreviation|alt\w*.?(?:label|name))(e?s)?[ _]?\d*", re.I
)
ID_HEADER = re.compile(r"(.*[ _.-])?(id|identifier|code|cui|uri)s?", re.I)
LABEL_HEADER = re.compile(r"(entity[ _.-]?)?(label|type|category|class|tag)", re.I)
NO_NAME = re.compile(r"[-–?]+|(?i:#?n/a)|```.*")  # an empty cell's filler, or the fence that a chat puts around a list
OBSOLETE_HEADER = re.compile(r"(is[ _])?(obsolete|deprecated)", re.I)
OBSOLETE = "obsolete terms left out"
COMMA = r",(?![\d'])"  # but not that of 2,4-D
IDENTIFIER = re.compile(r"\S*\d\S*")
SENTENCE = re.compile(r"(?:\S+ ){3,}\w{4,}[.!?]|(?:\S+ ){15}.*|[^\t]+\t(?:O|[BI]-\w+)")  # or a word and its tag
OBO_LINE = re.compile(r'(\w+):\s*(?:"((?:\\.|[^"\\])*)"\s*(\w*)|((?:\\.|[^\\])*?)(?: !.*| \{\w+=.*)?$)')
PRINTED_LIST = re.compile(r"""^\[(?:['"](.*)['"])?\]$""")
SAMPLE_ROWS, TITLE_ROWS = 200, 10
Row = tuple[int, list[str]]


class _Entry(NamedTuple):
    line: int
    name: str
    identifier: str = ""
    label: str = ""


def read_words(path: str | os.PathLike[str], encoding: str = "utf-8", label: str = "") -> list[str]:
    """The entries that `read_word_lists` finds for this label or, with none, for any."""
    lists = read_word_lists(path, encoding, label)
    return lists.get(label, []) if label else list(chain.from_iterable(lists.values()))


def read_word_lists(path: str | os.PathLike[str], encoding: str = "utf-8", label: str = "") -> dict[str, list[str]]:
    """Each label's entries, with a tab and the identifier after any that has one. What is left out is logged.

    An entry has this `label`, unless the file has several labels of its own.
    """
    if not Path(path).is_file():
        raise AlframeError(f"{path}: there is no such file. Give a word list as text, CSV, Excel or OBO.")
    file, lists = InputFile(Path(path), str(path), encoding=encoding), defaultdict[str, list[str]](list)
    spelled = {"": label, name_key(label): label, name_key(f"{label}s" * bool(label)): label}
    for line, name, identifier, given in _entries(file, label):
        if NO_NAME.fullmatch(name := " ".join(name.split())):
            file.notes.add("entries such as N/A left out")
        elif name:
            listed = lists[spelled.setdefault(name_key(given), unicodedata.normalize("NFC", given.strip()))]
            listed.append(f"{name}\t{identifier}" if identifier else name)
            if len(listed[-1]) > MAX_ENTRY_CHARACTERS:
                raise file.over_limit(line, "the entry", MAX_ENTRY_CHARACTERS, "characters")
            if len(listed) > MAX_LISTED_WORDS:
                raise file.over_limit(None, "it", MAX_LISTED_WORDS, "entries")
    file.notes.report(path)
    if not (first := next(iter(lists.values()), [])[:SAMPLE_ROWS]):
        raise file.error(None, "it has no entries. Give a name on each line.")
    if 2 * sum(bool(SENTENCE.fullmatch(entry)) for entry in first) > len(first):
        raise file.error(None, "it holds sentences, and is no list of names. Give it as a text (without --words).")
    return {label: lists.popitem()[1]} if label and len(lists) == 1 else dict(lists)


def lists_by_label(
    files: Iterable[tuple[str, Path]], encoding: str, labels: Sequence[str] | None
) -> dict[str, list[str]]:
    """Of files that each come with a label, or "". Their own labels are spelled as in `labels`, or are left out."""
    lists: dict[str, list[str]] = {}
    for label, path in files:
        found, notes = read_word_lists(path, encoding, label), Notes()
        if "" in found:
            raise AlframeError(f"{path} does not give each name a label. Write --words LABEL={path}.")
        names = label_names(found, labels or None, {}) | {label: label}
        for theirs, entries in found.items():
            if theirs in names:
                lists.setdefault(names[theirs], []).extend(entries)
            notes.add(f"entries left out for their label {theirs!r}", len(entries) * (theirs not in names))
        notes.report(path)
    return lists


def _entries(file: InputFile, label: str) -> Iterable[_Entry]:
    kind = file.other_kind or ""
    if kind.startswith("an OBO"):
        return _obo(file)
    if kind.startswith("JSON") and '"pattern"' in file.head:
        return _patterns(file)
    for format in formats_that("tables", Registry()).values():
        if file.suffix in format.suffixes and not (kind and file.is_text):
            tables = format.tables(file, lambda cells: _columns(cells, label))
            by_sheet = any(_is_named(sheet.sheet or "", label) for sheet, _ in tables)  # then each is a label's
            return (
                entry._replace(label=entry.label or (sheet.sheet or "") * by_sheet)
                for sheet, rows in tables
                for entry in _table(sheet, rows(), label, len(tables) == 1)
            )
    if kind:
        raise file.error(None, f"it is no list of names, but {kind.partition('.')[0]}. Export its names as CSV or OBO.")
    if not file.is_text:
        raise file.not_text(None)
    return _table(file, enumerate((line.split("\t") for line in file.lines()), 1), label, True)


def _obo(file: InputFile) -> Iterator[_Entry]:
    """The name of each term that is not obsolete, and its synonyms, unless they are broader or narrower."""
    names, fields = list[tuple[int, str]](), {"stanza": ""}
    for number, line in enumerate(chain(map(str.strip, file.lines()), ["[]"]), 1):
        if line.startswith("["):
            is_current = fields["stanza"] in ("[Term]", "[Instance]") and fields.get("is_obsolete") != "true"
            file.notes.add(OBSOLETE, fields.get("is_obsolete") == "true")
            yield from (_Entry(*name, fields.get("id", "")) for name in names if is_current)
            names, fields = [], {"stanza": line}
        elif found := OBO_LINE.match(line):
            fields[found[1]] = re.sub(r"\\(.)", r"\1", found[2] or found[4] or "").strip()
            if (found[4] or "").startswith('"') and found[1] == "synonym":
                raise file.error(number, "this quote is never closed. Download the file again.")
            if found[1] == "synonym" and found[3] in ("BROAD", "NARROW"):
                file.notes.add("broader and narrower synonyms left out")
            elif found[1] in ("name", "synonym", "exact_synonym"):
                names.append((number, fields[found[1]]))


def _patterns(file: InputFile) -> Iterator[_Entry]:
    """Those of spaCy's entity ruler that are plain words."""
    is_list = file.head.lstrip().startswith("[")
    for number, line in enumerate([file.text()] if is_list else file.lines(), 1):
        try:
            for record in json.loads(line if is_list else f"[{line}]"):
                words = [record["pattern"]] if isinstance(record["pattern"], str) else map(_word, record["pattern"])
                if None in (words := list(words)):
                    file.notes.add("patterns left out because they are more than words (see --pattern)")
                else:
                    yield _Entry(number, " ".join(words), str(record.get("id") or ""), record["label"].strip())
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise file.error(number, 'this is no pattern. Write one as {"label": "X", "pattern": "Mira"}.') from None


def _word(token: dict[str, Any]) -> Any:
    key, value = next(iter(token.items()), ("", None))
    return value if len(token) == 1 and key.upper() in ("LOWER", "ORTH", "TEXT") and isinstance(value, str) else None


def _table(file: InputFile, table: Iterable[Row], label: str, is_alone: bool) -> Iterator[_Entry]:
    rows = (row for line, cells in table if any((row := (line, [cell.strip() for cell in cells]))[1]))
    head = list(islice(rows, SAMPLE_ROWS))
    tops = [at for at, (_, cells) in enumerate(head[:TITLE_ROWS]) if sum(map(bool, cells)) > 1] + [0] * bool(head)
    top = next((at for at in tops if _is_header(head[at][1], head[:at] + head[at + 1 :], label)), -1)
    if not head or (top < 0 and not is_alone):
        file.notes.add("sheets left out because no column is headed 'name'", bool(head))
        return
    header = head[top][1] if top >= 0 else _assumed_header(file, head, label)
    names, body = _columns(header, label), [*head[top + 1 :], *rows]
    for line, cells in body:
        if any(cells[len(header) :]):
            raise file.error(line, "the row has more cells than the first. Put quotes around a name with a comma.")
        cells += [""] * (len(header) + 1 - len(cells))  # so that column -1 is empty

    def column(heading: re.Pattern[str], holds: Callable[[int], bool] = lambda _: True) -> int:
        headed = (at for at, cell in enumerate(header) if at not in names and heading.fullmatch(cell))
        return next(filter(holds, headed), -1)

    def holds_labels(at: int) -> bool:
        """A column such as "type" may mean something else, unless it has the label that was asked for."""
        return header[at].casefold() == "label" or not label or any(_is_named(cells[at], label) for _, cells in body)

    identifier, labels, obsolete = column(ID_HEADER), column(LABEL_HEADER, holds_labels), column(OBSOLETE_HEADER)
    if unread := [cell for at, cell in enumerate(header) if cell and at not in (*names, identifier, labels, obsolete)]:
        file.notes.add(f"columns not read ({', '.join(unread)[:200]!r}; for names, head one 'synonyms')", len(unread))
    marks = {at: _between(header[at], [cells[at] for _, cells in body]) * (top >= 0) for at in names}
    for line, cells in body:
        if cells[obsolete].lower() == "true":
            file.notes.add(OBSOLETE)
            continue
        if labels >= 0 and not cells[labels]:
            raise file.error(line, f"the row has no label under {header[labels]!r}. Give it one.")
        for at, mark in marks.items():
            listed = re.split(mark, PRINTED_LIST.sub(r"\1", cells[at])) if mark else [cells[at]]
            file.notes.add("cells cut at commas (to keep them, part names with |)", mark == COMMA and len(listed) > 1)
            yield from (_Entry(line, name, cells[identifier], cells[labels]) for name in listed)


def _is_header(cells: list[str], others: list[Row], label: str) -> bool:
    """The label's name heads no column in which it comes again."""
    repeated = (one for _, row in others for one, other in zip(cells, row, strict=False) if one == other)
    return bool(_columns(cells, "" if any(_is_named(one, label) for one in repeated) else label))


def _is_named(cell: str, label: str) -> bool:
    return bool(label) and cell.casefold() in (label.casefold(), f"{label.casefold()}s")


def _columns(header: list[str], label: str) -> list[int]:
    """Those that this row heads as names. A lone cell such as "Microsoft Word" is an entry, unlike "Drug name"."""
    cells = [cell.strip().casefold() for cell in header]
    named = (NAME_HEADER.fullmatch(cell) for cell in cells)
    is_alone = sum(map(bool, cells)) == 1
    heads = [one and not (is_alone and one[1] and not _is_named(one[1][:-1], label)) for one in named]
    names = [at for at, cell in enumerate(cells) if heads[at] or _is_named(cell, label)]
    names = names or [at for at, cell in enumerate(cells) if cell == "label"]  # as ontologies call a name
    return sorted({*names, *(at for at, cell in enumerate(cells) if SYNONYM_HEADER.fullmatch(cell))})


def _between(heading: str, cells: list[str]) -> str:
    """What parts the names in this column's cells. A comma may belong to a name, so it is the last resort."""
    if not (found := SYNONYM_HEADER.fullmatch(heading)) and not heading.lower().endswith("names"):
        return r"\|" * bool(heading)
    marks = r"""[|;\n]|['"], ?['"]"""
    return marks if (found and not found[3]) or any(re.search(marks, cell) for cell in cells) else COMMA


def _assumed_header(file: InputFile, head: list[Row], label: str) -> list[str]:
    """For a table that has none: names alone, or beside labels or identifiers."""
    columns = list(zip_longest(*(cells for _, cells in head), fillvalue=""))
    filled = [at for at, column in enumerate(columns) if any(column)]
    labels = [at for at in filled[1:] if any(_is_named(cell, label) for cell in columns[at])]
    identifiers = [at for at in filled if all(map(IDENTIFIER.fullmatch, filter(None, columns[at])))]
    if len(filled) == 1 or (len(filled) == 2 and (labels or identifiers or not (file.suffix == ".csv" or file.sheet))):
        other = {(labels or identifiers or filled)[-1]: "label" if labels else "id"} if filled[1:] else {}
        return [other.get(at, "name" * (at in filled)) for at in range(len(columns))]
    raise file.error(
        next((line for line, cells in head if sum(map(bool, cells)) > 1), None),
        "there are several columns, and none is headed 'name'. Head the entries with 'name' and any identifiers with "
        "'id', or save the list as .txt with an entry on each line.",
    )
