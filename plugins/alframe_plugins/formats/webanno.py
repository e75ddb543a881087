"""WebAnno TSV 3, as WebAnno and INCEpTION export it."""

import re
from collections.abc import Iterator

import numpy as np
from attrs import define, field

from alframe import Document, InputFile, Mention, OutputFile, RangeIndex, choices
from alframe.limits import MAX_DOCUMENT_CHARACTERS
from alframe_plugins.formats import marks
from alframe_plugins.formats.cas import built_in
from alframe_plugins.formats.folders import InceptionFiles
from alframe_plugins.formats.tags import note_no_tags
from alframe_plugins.formats.tokens import by_sentence, split
from alframe_plugins.formats.units import code_points, unit_edges

POSITION = re.compile(r"(\d+)-\d+(\.\d+)?\t(\d{1,15})-(\d{1,15})\t")
STACKED = re.compile(r"(?:\\.|[^|\\])+")
NUMBERED = re.compile(r"(.*[^\\])\[(\d+)\]")
ESCAPE = re.compile(r"\\([\\\[\]|_;*tnr]|->)")
IN_VALUES = re.compile(r"[\\\[\]|_;*\t\n]|->")  # what is escaped in a label, and in a sentence's text
IN_TEXT = re.compile(r"[\\\x00-\x09\x0c-\x1f]")
LETTERS = {"\t": "t", "\n": "n", "\r": "r", "\f": "f", "\b": "b"}
LONGEST_GAP = 1_000
TOKEN_LINE = "One has its number, offsets, text and a cell for each feature, with tabs between."


class WebAnno(InceptionFiles):
    """WebAnno TSV 3. It reads the task's built-in layer, or else the first custom one (see --label-column)."""

    suffixes = (".tsv", ".tsv3")
    writes = (".tsv3",)
    marks_spans = False

    def claims(self, file: InputFile) -> int:
        return 4 * file.head.lstrip()[:30].upper().startswith("#FORMAT=WEBANNO TSV 3")

    def documents(self, file: InputFile) -> Iterator[Document]:
        column = _label_column(file)
        text, width = _Text(), 0
        for number, line in enumerate(file.lines(), 1):
            if line.startswith("#") or not line.strip():
                continue
            cells = line.rstrip(" \t").split("\t")
            width = width or len(cells)
            position = POSITION.match(line)
            if not position or len(cells) != width or width <= (column or 2):
                raise file.error(number, f"this is not a WebAnno token. {TOKEN_LINE}")
            start, end = int(position[3]), int(position[4])
            place: tuple[int, int] | None
            if not position[2]:
                place = text.add(position[1], start, end, _word(cells[2], end - start))
            elif not (place := text.part(start, end)):
                raise file.error(number, "this part of a token is not within the token before it. Correct its offsets.")
            if text.length > MAX_DOCUMENT_CHARACTERS:
                raise file.over_limit(number, "the text", MAX_DOCUMENT_CHARACTERS, "characters")
            if column and cells[column].strip() != "_":
                for value in STACKED.findall(cells[column].strip()):
                    text.mark(value, *place)
        if text.tokens:
            joined, spans = "".join(text.pieces), list(text.spans.values())
            labelled = () if not column else [(0, len(joined))] if file.task.spans else [span[:2] for span in spans]
            sentences = np.array([*text.firsts, len(text.tokens)])
            document = Document(joined, spans, labelled, {}, np.array(text.tokens), sentences)
            yield from self.attributed(self.marked(marks.with_blanks_unknown(document, file.notes), file), file)

    def files(self, document: Document, file: OutputFile) -> dict[str, bytes]:
        return {".tsv": "".join(_lines(document, file)).encode("utf-8", "replace")}


@define
class _Text:
    """Rebuilt from the tokens, with a space for each character between them."""

    pieces: list[str] = field(factory=list)
    length: int = 0
    tokens: list[tuple[int, int]] = field(factory=list)
    firsts: list[int] = field(factory=list)
    spans: dict[object, Mention] = field(factory=dict)
    _sentence: str = ""
    _last: tuple[int, int] = (0, 0)  # the last token's offsets in the file, which counts UTF-16 units

    def add(self, sentence: str, start: int, end: int, word: str) -> tuple[int, int]:
        gap = " " * (min(start - self._last[1], LONGEST_GAP) if start >= self._last[1] else 1)
        if sentence != self._sentence:
            self.firsts.append(len(self.tokens))
            gap = gap.replace(" ", "\n", bool(self.tokens))
        self.pieces += gap, word
        self.length += len(gap) + len(word)
        self.tokens.append((self.length - len(word), self.length))
        self._sentence, self._last = sentence, (start, end)
        return self.tokens[-1]

    def part(self, start: int, end: int) -> tuple[int, int] | None:
        if not self.tokens:
            return None
        edges, origin = unit_edges(self.pieces[-1], "UTF-16"), self.tokens[-1][0]
        if start == end:  # a mark between characters, which holds no text
            return origin, origin
        first, last = (code_points(edges, min(max(at - self._last[0], 0), edges[-1])) for at in (start, end))
        return None if first is None or last is None or first >= last else (origin + first, origin + last)

    def mark(self, value: str, start: int, end: int) -> None:
        """A span of several tokens repeats its number on each."""
        numbered = NUMBERED.fullmatch(value)
        label, key = (numbered[1], numbered[2]) if numbered else (value, len(self.spans))
        if key in self.spans:
            start, end = min(start, self.spans[key].start), max(end, self.spans[key].end)
        self.spans[key] = Mention(start, end, "" if label == "*" else _unescaped(label))


def _label_column(file: InputFile) -> int | None:
    columns: dict[str, int] = {}  # "Layer.feature", for the span layers, which come first
    custom, at = [], 3
    for line in file.head_lines:
        if line.upper().startswith("#T_SP="):
            layer, *features = line[6:].strip().split("|")
            for feature in features or [""]:
                columns[name := f"{layer.rpartition('.')[2]}.{feature}"] = at
                if not layer.startswith("de.tudarmstadt.") and not feature.startswith(("ROLE_", "identifier")):
                    custom.append(name)
                at += 1
    if choice := file.label_column:
        for name, column in columns.items():
            if choice.lower() in (name.lower(), *name.lower().split("."), str(column + 1)):
                return column
        raise file.error(None, f"it has no layer or feature {choice!r}. {choices(choice, columns)}")
    usual = ".".join(".".join(built_in(file.task)).split(".")[-2:]).lower()
    names = [*(name for name in columns if name.lower() == usual), *custom * file.task.spans]
    if not names:
        note_no_tags(file, "texts")
    elif len(names) > 1:
        file.notes.add(f"features other than {names[0]} left out (see --label-column)", len(names) - 1)
    return columns[names[0]] if names else None


def _word(written: str, size: int) -> str:
    """INCEpTION writes a token as it is, and older versions escaped it. Its offsets tell which."""
    return written if "\\" not in written or unit_edges(written, "UTF-16")[-1] == size else _unescaped(written)


def _lines(document: Document, file: OutputFile) -> Iterator[str]:
    """No line is for a part of a token, since `split` cuts it."""
    (document,) = split([document], nested=True)
    text, edges = document.text, unit_edges(document.text, "UTF-16").tolist()
    spans = RangeIndex((*span, number) for number, span in enumerate(document.spans, 1))
    yield "#FORMAT=WebAnno TSV 3.3\n#T_SP={}|{}\n\n".format(*built_in(file.task))
    for sentence, tokens in enumerate(by_sentence(document), 1):
        yield "\n"
        for line in text[tokens[0][0] : tokens[-1][1]].split("\n"):
            yield f"#Text={IN_TEXT.sub(_escape, line)}\n"
        for number, (start, end) in enumerate(tokens, 1):
            here = spans.touching(start, end)
            is_alone = len(here) == 1 and here[0][:2] == (start, end)
            values = (IN_VALUES.sub(_escape, label) + ("" if is_alone else f"[{key}]") for _, _, label, key in here)
            word = re.sub(r"[\t\r\n]", " ", text[start:end])
            yield f"{sentence}-{number}\t{edges[start]}-{edges[end]}\t{word}\t{'|'.join(values) or '_'}\t\n"


def _escape(found: re.Match[str]) -> str:
    return "\\" + LETTERS.get(found[0], found[0])


def _unescaped(text: str) -> str:
    return ESCAPE.sub(lambda found: {"t": "\t", "n": "\n", "r": "\r"}.get(found[1], found[1]), text)
