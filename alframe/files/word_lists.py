"""Reads a dictionary: a list of names, a table, an ontology in OBO, or spaCy's patterns."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from alframe.errors import AlframeError
from alframe.files.finding import formats_that
from alframe.files.streams import InputFile
from alframe.framework.registry import Registry
from alframe.limits import MAX_ENTRY_CHARACTERS, MAX_LISTED_WORDS
from alframe.notes import Notes
from alframe.text.guesses import label_names
from alframe.text.names import name_key

NAME_HEADER = re.compile(r"(.*[ _.-])?(name|term|word|entry|entity|text|phrase|pattern)s?|entries|pref\w*.?label", re.I)
SYNONYM_HEADER = re.compile(r"(.*[ _.-])?(synonym|alias|variant|abbreviation|alt\w*.?(?:label|name))(e?s)?", re.I)
ID_HEADER = re.compile(r"(.*[ _.-])?(id|identifier|code|cui|uri)s?", re.I)
LABEL_HEADER = re.compile(r"(entity[ _.-]?)?(label|type|category|class|tag)", re.I)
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
    spelled = {"": label, name_key(label): label}
    for line, name, identifier, own in _entries(file, label):
        if (name := " ".join(name.split())) and not name.startswith("```"):  # the fence that a chat puts around a list
            listed = lists[spelled.setdefault(name_key(own), own.strip())]
            listed.append(f"{name}\t{identifier}" if identifier else name)
            if len(listed[-1]) > MAX_ENTRY_CHARACTERS:
                raise file.over_limit(line, "the entry", MAX_ENTRY_CHARACTERS, "characters")
            if len(listed) > MAX_LISTED_WORDS:
                raise file.over_limit(None, "it", MAX_LISTED_WORDS, "entries")
    file.notes.report(path)
    if not (first := next(iter(lists.values()), [])[:SAMPLE_ROWS]):
        raise file.error(None, "it has no entries. Give a name on each line.")
    if 2 * sum(bool(SENTENCE.fullmatch(entry)) for entry in first) > len(first):
        raise file.error(None, "it holds sentences, and is no list of names. Give it as a text, without --words.")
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
        for own, entries in found.items():
            if own in names:
                lists.setdefault(names[own], []).extend(entries)
            notes.add(f"entries left out for their label {own!r}", len(entries) * (own not in names))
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
            return chain.from_iterable(_table(sheet, rows(), label, len(tables) == 1) for sheet, rows in tables)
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
            file.notes.add("obsolete terms left out", fields.get("is_obsolete") == "true")
            yield from (_Entry(*name, fields.get("id", "")) for name in names if is_current)
            names, fields = [], {"stanza": line}
        elif found := OBO_LINE.match(line):
            fields[found[1]] = re.sub(r"\\(.)", r"\1", found[2] or found[4] or "").strip()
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
    top = next((at for at in tops if _columns(head[at][1], label)), -1)
    if not head or (top < 0 and not is_alone):
        file.notes.add("sheets left out because no column is headed 'name'", bool(head))
        return
    header = head[top][1] if top >= 0 else [""] * max(len(cells) for _, cells in head)
    names = _columns(header, label)
    identifier = next((at for at, cell in enumerate(header) if ID_HEADER.fullmatch(cell)), -1)
    if top < 0:
        names, identifier = _unnamed_columns(file, head)
    body = [*head[top + 1 :], *rows]
    for line, cells in body:
        if any(cells[len(header) :]):
            raise file.error(line, "the row has more cells than the first. Put quotes around a name with a comma.")
        cells += [""] * (len(header) + 1 - len(cells))  # so that column -1 is empty
    typed = (at for at, cell in enumerate(header) if LABEL_HEADER.fullmatch(cell) and at not in names)
    labels = next((at for at in typed if _holds_labels(header[at], {cells[at] for _, cells in body}, label)), -1)
    marks = {at: _between(header[at], [cells[at] for _, cells in body]) for at in names}
    for line, cells in body:
        for at, mark in marks.items():
            listed = re.split(mark, PRINTED_LIST.sub(r"\1", cells[at])) if mark else [cells[at]]
            yield from (_Entry(line, name, cells[identifier], cells[labels]) for name in listed)


def _columns(header: list[str], label: str) -> list[int]:
    """Those that this row heads as names. A lone cell such as "Microsoft Word" is an entry, unlike "Drug name"."""
    cells, own = [cell.strip().casefold() for cell in header], label.casefold()
    is_alone = sum(map(bool, cells)) == 1
    names = [
        at
        for at, cell in enumerate(cells)
        if (own and cell in (own, f"{own}s"))
        or ((found := NAME_HEADER.fullmatch(cell)) and not (is_alone and found[1] and found[1][:-1] != own))
    ]
    names = names or [at for at, cell in enumerate(cells) if cell == "label"]  # as ontologies call a name
    return sorted({*names, *(at for at, cell in enumerate(cells) if SYNONYM_HEADER.fullmatch(cell))})


def _holds_labels(heading: str, values: set[str], label: str) -> bool:
    """A column such as "type" may mean something else, unless it has the label that was asked for."""
    return heading.casefold() == "label" or not label or label.casefold() in map(str.casefold, values)


def _between(heading: str, cells: list[str]) -> str:
    """What parts the names in this column's cells. A comma may belong to a name, so it is the last resort."""
    if not (found := SYNONYM_HEADER.fullmatch(heading)) and not heading.lower().endswith("names"):
        return r"\|" * bool(heading)
    marks = r"""[|;\n]|['"], ?['"]"""
    return marks if (found and not found[3]) or any(re.search(marks, cell) for cell in cells) else r",(?![\d'])"


def _unnamed_columns(file: InputFile, head: list[Row]) -> tuple[list[int], int]:
    columns = defaultdict(list)
    for column, cell in (one for _, cells in head for one in enumerate(cells) if one[1]):
        columns[column].append(cell)
    identifiers = [column for column in sorted(columns) if all(map(IDENTIFIER.fullmatch, columns[column]))]
    if len(columns) == 1:
        return [*columns], -1
    if len(columns) == 2 and (identifiers or not (file.suffix == ".csv" or file.sheet)):
        identifier = identifiers[-1] if identifiers else max(columns)
        return [*columns.keys() - {identifier}], identifier
    raise file.error(
        next((line for line, cells in head if sum(map(bool, cells)) > 1), None),
        "there are several columns, and none is headed 'name'. Head the entries with 'name' and any identifiers with "
        "'id', or save the list as .txt with an entry on each line.",
    )
