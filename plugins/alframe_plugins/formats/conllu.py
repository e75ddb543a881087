"""CoNLL-U. Parts of speech are in UPOS; entities and chunks are IOB2 tags in MISC, as in NER=B-PER."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Any

import numpy as np
from attrs import define, evolve, field

from alframe import Document, InputFile, Mention, OutputFile, Task, bridge_spaces
from alframe.arrays import offsets_of
from alframe.limits import MAX_SENTENCE_WORDS
from alframe_plugins.formats import marks
from alframe_plugins.formats.checks import as_confidence
from alframe_plugins.formats.json_output import dumps
from alframe_plugins.formats.layout import DOCUMENT_MARK
from alframe_plugins.formats.parts import PART_WORDS, is_continuation, part_meta
from alframe_plugins.formats.records import is_too_deep
from alframe_plugins.formats.tagging import Sentence, tagged
from alframe_plugins.formats.tags import PLAIN_TAG, BadTag, TagReader, note_no_tags

FORM, UPOS, XPOS, MISC, WIDTH = 1, 3, 4, 9, 10
NAMES = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
KEYS = {"entity": "NER", "chunk": "Chunk"}
TAGS = {
    "entity": re.compile(r"(?:^|\|)(?:(?:NER|NE|name|ner)=|(?=O$|[BIES]-[^|=]+$))([^|]+)"),
    "chunk": re.compile(r"(?:^|\|)[Cc]hunk=([^|]+)"),
}
# What is known of a tag, as in NERGuess=Yes|NERConfidence=0.93. The last two are on a span's first word.
ABOUT = {key: re.compile(rf"(?:^|\|){key}(Guess|Confidence|Id)=([^|]*)") for key in (*KEYS.values(), "UPOS")}
DETAILS = {"confidence": "Confidence", "identifier": "Id"}
SPACING = re.compile(r"(?:^|\|)(?:SpaceAfter=No|SpacesAfter=([^|]*))")
LEADING = re.compile(r"(?:^|\|)SpacesBefore=([^|]*)")
ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}
UNESCAPES = {escape: character for character, escape in ESCAPES.items()}
ESCAPED = re.compile(r"\\u[0-9a-fA-F]{4}|\\.")
FIRST_WORD = re.compile(r"^1(?:-[2-9])?(?:\t[^\t\n]*){9}[ \t]*$|^1(?: +\S+){9}[ \t]*$", re.MULTILINE)
NOT_A_WORD = re.compile(r"(\d{1,9})(?:-(\d{1,9})|\.\d+)")
META = "# meta = "


class ConllU:
    """CoNLL-U: parts of speech in UPOS, and entities or chunks in MISC."""

    suffixes = (".conllu", ".conllup")
    writes = (".conllu",)

    def claims(self, file: InputFile) -> int:
        first = next((line for line in file.head_lines if line.strip() and line[0] != "#"), "")
        is_named = file.suffix == ".conllu" or (file.suffix == ".conllup" and first.count("\t") >= WIDTH - 1)
        return 4 * (is_named or bool(FIRST_WORD.match(first[:2_000]) and "_" in first))

    def read(self, file: InputFile) -> Iterator[Document]:
        return _Reader(file).documents()

    def replaces(self, file: InputFile) -> bool:
        return bool(self.claims(file))

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        count = 0
        with file.text() as out:
            for document, sentences in tagged(documents, file):
                file.notes.add("documents left out because they have no words", not sentences)
                if sentences:
                    out.write(_document_lines(document) + "".join(_sentences(document, sentences, file, count)))
                    count += len(sentences)


@define
class _Reader:
    """Keeps each word's line, with the lines after it that are no words, so that writing loses no other annotation."""

    file: InputFile
    _rows: list[list[str]] = field(factory=list)
    _lines: list[str] = field(factory=list)
    _numbers: list[int] = field(factory=list)
    _openings: dict[int, str] = field(factory=dict)  # for each sentence's first word, the lines before it
    _joined: list[tuple[int, int, list[str]]] = field(factory=list)  # multiword tokens: first word, size and cells
    _meta: dict[str, Any] = field(factory=dict)
    _has_tags: bool = False

    def documents(self) -> Iterator[Document]:
        rows, lines, numbers = self._rows, self._lines, self._numbers
        miscs = (line.rpartition("\t")[2] for line in self.file.head_lines if "\t" in line)
        self._has_tags = any(map(_tag_pattern(self.file.task).search, miscs))
        opening, size = "", 0
        for number, line in enumerate(self.file.lines(), 1):
            line = line.rstrip(" \t")
            if not line:
                size = 0
                if len(rows) >= PART_WORDS:
                    self._meta = part_meta(self._meta)
                    yield from self._flush()
                    self._meta = part_meta(self._meta, following=True)
            elif line[0] == "#":
                if mark := DOCUMENT_MARK.match(line):
                    yield from self._flush()
                    size, self._meta = 0, {"id": mark["id"]} if mark["id"] else {}
                elif line.startswith(META + "{"):
                    self._meta |= _fields(line)
                elif not size and not line.startswith("# global.columns"):
                    opening += line + "\n"
            else:
                if len(row := line.split("\t")) != WIDTH:
                    line = "\t".join(row := self._loosely(line, number))
                if row[0].isdecimal():
                    if not size or row[0] == "1":
                        self._openings[len(rows)], opening, size = opening, "", 0
                    if (size := size + 1) > MAX_SENTENCE_WORDS:
                        raise self.file.over_limit(number, "the sentence", MAX_SENTENCE_WORDS, "words")
                    rows.append(row)
                    lines.append(line)
                    numbers.append(number)
                    continue
                if not (other := NOT_A_WORD.fullmatch(row[0])):
                    raise self.file.error(number, f"{row[0][:20]!r} is not a word's number. Write 3, 3-4 or 3.1.")
                if other[2]:
                    self._joined.append((len(rows), int(other[2]) - int(other[1]) + 1, row))
                if size:
                    lines[-1] += "\n" + line
                else:
                    opening += line + "\n"
        yield from self._flush()

    def _loosely(self, line: str, number: int) -> list[str]:
        if len(cells := line.split("\t")) > WIDTH:
            return self._narrowed(cells)
        if len(row := line.split()) != WIDTH:
            cause = f"CoNLL-U has {WIDTH} columns, but this line has {len(cells)}"
            raise self.file.error(number, f"{cause}. Separate them with tabs.")
        return row

    def _narrowed(self, row: list[str]) -> list[str]:
        """CoNLL-U Plus adds columns. The first that has a span tag gives the entity."""
        extra = [cell for cell in row[WIDTH:] if cell not in ("", "_", "*")]
        if tag := next(filter(PLAIN_TAG.fullmatch, extra), None):
            row[MISC] = f"NER={_escaped(tag)}|{row[MISC]}".removesuffix("|_")
        left_out = sum(cell != "O" for cell in extra) - (tag not in (None, "O"))
        self.file.notes.add("cells after the tenth column left out (see --from columns)", left_out)
        return row[:WIDTH]

    def _flush(self) -> Iterator[Document]:
        rows, task = self._rows, self.file.task
        if not rows:
            return
        words, firsts = [row[FORM] for row in rows], [*self._openings, len(rows)]
        before = _unescaped(found[1]) if (found := LEADING.search(rows[0][MISC])) else ""
        pieces = list(chain.from_iterable(zip([before, *self._gaps(words, firsts)], [*words, ""], strict=True)))
        tokens = offsets_of(list(map(len, pieces)))[1:-2].reshape(-1, 2)
        upos = [row[UPOS] for row in rows]
        columns = {"_conllu": self._lines.copy(), "_opening": [self._openings.get(i, "") for i in range(len(rows))]}
        if task.spans and upos.count("_") < len(upos) and not self.file.label_column:
            columns["pos"] = upos
        document = Document("".join(pieces), (), (), self._meta, tokens, np.array(firsts), columns)
        try:
            if tags := self._tags(upos):
                document = _with_guesses(TagReader(task.spans).label(document, tags), rows, self.file)
        except BadTag as bad:
            raise self.file.error(self._numbers[bad.args[0]], bad.args[1]) from None
        yield document
        for done in (rows, self._lines, self._numbers, self._openings, self._joined):
            done.clear()

    def _gaps(self, words: list[str], firsts: list[int]) -> list[str]:
        """What follows each word: by default a space, a line break after a sentence, and nothing at the end."""
        gaps = [" "] * len(words)
        for first in firsts[1:]:
            gaps[first - 1] = "\n" if first < len(words) else ""
        spaced = [(at, row[MISC]) for at, row in enumerate(self._rows) if "Space" in row[MISC]]
        for first, size, row in self._joined:
            if 0 < size <= len(words) - first:
                spaced.append((first + size - 1, row[MISC]))
                if "".join(words[first : first + size]) == row[FORM]:
                    gaps[first : first + size - 1] = [""] * (size - 1)
        for at, misc in spaced:
            if found := SPACING.search(misc):
                gaps[at] = _unescaped(found[1]) if found[1] else ""
        return gaps

    def _tags(self, upos: list[str]) -> list[str] | None:
        file, rows = self.file, self._rows
        if choice := file.label_column:
            numbered = {key: i for i, name in enumerate(NAMES) for key in (name, str(i + 1))}
            if choice.lower() not in numbered:
                raise file.error(None, f"CoNLL-U has no column {choice!r}. Choose from: {', '.join(NAMES)}.")
            return [row[numbered[choice.lower()]] for row in rows]
        if not file.task.spans:
            return upos
        pattern = _tag_pattern(file.task)
        found = [pattern.search(row[MISC]) if row[MISC] != "_" else None for row in rows]
        self._has_tags |= any(found)
        if self._has_tags:
            return [_unescaped(tag[1]) if tag else "O" for tag in found]
        note_no_tags(file, "words", len(rows))
        return None


def _key(task: Task) -> str:
    return KEYS.get(task.column, KEYS["entity"]) if task.spans else "UPOS"


def _tag_pattern(task: Task) -> re.Pattern[str]:
    return TAGS.get(task.column, TAGS["entity"])


def _with_guesses(document: Document, rows: list[list[str]], file: InputFile) -> Document:
    assert document.tokens is not None
    pattern = ABOUT[_key(file.task)]
    if file.label_column or not pattern.search("|".join(row[MISC] for row in rows)):
        return document
    places = document.tokens.tolist()
    about = {start: dict(pattern.findall(row[MISC])) for (start, _), row in zip(places, rows, strict=True)}
    spans = [
        Mention(*span, as_confidence(known.get("Confidence")), identifier=_unescaped(known.get("Id", "")) or None)
        for span in document.spans
        for known in [about[span.start]]
    ]
    guessed = bridge_spaces([place for place in places if "Guess" in about[place[0]]], document.text)
    return marks.with_guesses(evolve(document, spans=spans), guessed, file.name)


def _fields(line: str) -> dict[str, Any]:
    try:
        fields = json.loads(line.removeprefix(META))
    except (ValueError, RecursionError):
        return {}  # someone else's comment
    return {} if is_too_deep(fields) else fields


def _escaped(text: str) -> str:
    return "".join(ESCAPES.get(c) or (f"\\u{ord(c):04x}" if c.isspace() else c) for c in text)


def _unescaped(text: str) -> str:
    return ESCAPED.sub(
        lambda found: chr(int(found[0][2:], 16)) if len(found[0]) == 6 else UNESCAPES.get(found[0], found[0]), text
    )


def _document_lines(document: Document) -> str:
    if is_continuation(document) and "_conllu" in document.columns:
        return ""
    meta = dict(document.meta)
    name = " ".join(str(meta.get("id", "")).split())
    if name == meta.get("id") and name:
        del meta["id"]
    return f"# newdoc{f' id = {name}' if name else ''}\n" + (f"{META}{dumps(meta)}\n" if meta else "")


def _sentences(document: Document, sentences: list[Sentence], file: OutputFile, count: int) -> Iterator[str]:
    assert document.tokens is not None and document.sentences is not None
    text, (starts, ends), columns = document.text, document.tokens.T.tolist(), document.columns
    gaps = [text[end:start] for end, start in zip(ends, [*starts[1:], len(text)], strict=True)]
    details = {(span[0], span[2]): known for span in document.spans if (known := marks.details(span))}
    for number, (first, last) in enumerate(pairwise(document.sentences.tolist())):
        if "_conllu" in columns:
            yield columns["_opening"][first]
        else:
            one_line = " ".join(text[starts[first] : ends[last - 1]].split())
            yield f"# sent_id = {count + number + 1}\n# text = {one_line}\n"
        for at, word, tag, is_guess in zip(range(first, last), *sentences[number], strict=True):
            if "_conllu" in columns:
                line, newline, rest = columns["_conllu"][at].partition("\n")
                row = line.split("\t")
            else:
                usual = " " if at < last - 1 else "\n" if last < len(ends) else ""
                spacing = [f"SpacesBefore={_escaped(text[: starts[0]])}"] if at == 0 and starts[0] else []
                if gaps[at] != usual:
                    spacing.append(f"SpacesAfter={_escaped(gaps[at])}" if gaps[at] else "SpaceAfter=No")
                pos = columns["pos"][at] if "pos" in columns else "_"
                row = [str(at - first + 1), " ".join(word.split()) or "_", "_", pos, *"_____", "|".join(spacing) or "_"]
                newline = rest = ""
            known = details.get((starts[at], tag[2:] if file.task.spans else tag), {})
            about = ({"Guess": "Yes"} if is_guess else {}) | {DETAILS[name]: value for name, value in known.items()}
            yield "\t".join(_with_tag(row, tag, about, file.task)) + newline + rest + "\n"
        yield "\n"


def _with_tag(row: list[str], tag: str, about: dict[str, Any], task: Task) -> list[str]:
    """An unknown span tag is written too, as "_": readers take a missing one for "outside"."""
    key = _key(task)
    others = ABOUT[key].sub("", row[MISC])
    misc = [f"{key}{name}={_escaped(str(value))}" for name, value in about.items()]
    if task.spans:
        others = _tag_pattern(task).sub("", others)
        misc.insert(0, f"{key}={tag if tag == 'O' else _escaped(tag)}")
    misc += [others.strip("|")] * (others.strip("|") not in ("", "_"))
    return [*row[:UPOS], row[UPOS] if task.spans else tag, *row[UPOS + 1 : MISC], "|".join(misc) or "_"]
