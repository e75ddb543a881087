"""A token a line, with a blank line after each sentence."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise, zip_longest
from operator import itemgetter
from typing import Any

import numpy as np
from attrs import define, evolve, field

from alframe import Document, InputFile, OutputFile, Spool, intersect_ranges, join_tokens
from alframe.arrays import offsets_of
from alframe.limits import MAX_COLUMNS, MAX_NESTING, MAX_SENTENCE_WORDS
from alframe_plugins.formats.layout import DOCUMENT_ID, DOCUMENT_MARK, FENCE, Layout
from alframe_plugins.formats.literals import whole_number
from alframe_plugins.formats.mark_files import GuessedWords, mark_file, with_guessed_words
from alframe_plugins.formats.partial import NO_FIELDS
from alframe_plugins.formats.parts import PART_WORDS, is_continuation, part_meta
from alframe_plugins.formats.tagging import Sentence, tagged
from alframe_plugins.formats.tags import OUTSIDE, SPAN_TAG, BadTag, TagReader, are_span_tags, note_no_tags

COLUMN_SUFFIXES = (".conll", ".iob", ".iob2", ".bio", ".iob1", ".bioes", ".iobes", ".bilou", ".biluo", ".bmes", ".tsv")
NEVER_COLUMNS = (".conllu", ".json", ".jsonl", ".xml", ".ann")  # spares them the search for a layout
SETTING = re.compile(r"#\s*[\w.-]+(?: id)?\s=\s")  # a comment such as "# sent_id = 7"
BREAKS = re.compile(r"\t|\s*[\r\n]\s*")


class Columns:
    """A token a line, with its tag in any column and any scheme; written as the token, a tab and an IOB2 tag."""

    scheme, is_layered = "iob2", False
    suffixes = (*COLUMN_SUFFIXES, ".txt", ".csv", ".conllup")
    writes: tuple[str, ...] = (".conll", ".iob", ".iob2", ".bio", ".tsv", ".txt")

    def claims(self, file: InputFile) -> int:
        if file.suffix in NEVER_COLUMNS:
            return 0
        return max(Layout(file).sureness, file.suffix in COLUMN_SUFFIXES)

    def companions(self, file: InputFile) -> list[InputFile]:
        return mark_file(file)

    def read(self, file: InputFile) -> Iterator[Document]:
        layout = Layout(file, self.is_layered)
        if self.scheme == "io" and not layout.tags and layout.width > 1:
            layout = Layout(evolve(file, label_column=str(layout.width)))
        if layout.width > MAX_COLUMNS:
            raise file.error(None, f"it is over the limit of {MAX_COLUMNS:,} columns. Check its separator.")
        if -1 in (layout.token, *layout.tags):
            raise file.error(None, f"the column that was named is not in it. Give a number from 1 to {layout.width}.")
        if layout.passed_over:
            why = f"for column {layout.tags[0] + 1} (see --label-column)"
            file.notes.add(f"columns of tags left out {why}", len(layout.passed_over))
        if len(layout.tags) > 1 and not file.label_column:
            file.notes.add("columns of tags read as layers of spans (see --label-column)", len(layout.tags))
        tags = TagReader.like(layout.sample, file.task.spans, bare=self.scheme == "io")
        if tags.bare and self.scheme != "io" and not any(map(tags.is_outside, set(layout.sample))):
            file.notes.add("files in which every word has a label (if one of those means no entity, write it as O)")
        for document in with_guessed_words(_Reader(file, layout, tags).documents(), file):
            if not layout.tags:
                note_no_tags(file, "words", len(document.words()))
            yield document

    def replaces(self, file: InputFile) -> bool:
        lines = [line for line in file.head_lines[:100] if line.strip()]
        has_tabs = all("\t" in line and " " not in line.partition("\t")[0] for line in lines)
        return file.is_text and (has_tabs or Layout(file).sureness > 0 or file.suffix in COLUMN_SUFFIXES[:-1])

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        is_layered = self.is_layered or (file.task.nested and self.scheme not in ("io", "untyped"))
        guessed = GuessedWords()
        parts = _parts(tagged(documents, file, self.scheme, whole=True, layers=is_layered, space="_"), file, guessed)
        with file.text() as out:
            out.writelines(_padded(parts) if is_layered else parts)
        guessed.save(file)


class Layers(Columns):
    """Columns, with a column of IOB2 tags for each layer of nested spans."""

    is_layered, writes = True, ()

    def claims(self, file: InputFile) -> int:
        return 0


def _parts(
    documents: Iterable[tuple[Document, list[Sentence]]], file: OutputFile, guessed: GuessedWords
) -> Iterator[str]:
    held: str | None = None  # the first document waits, since it needs its mark only if another follows
    for document, sentences in filter(itemgetter(1), documents):
        file.notes.add(NO_FIELDS, bool(document.meta) and "part" not in document.meta)
        guessed.add(document, list(chain.from_iterable(sentence.guessed for sentence in sentences)))
        text = "".join(_sentence(words, tags) for words, tags, _ in sentences)
        if held is not None:
            mark = "" if is_continuation(document) else "-DOCSTART-\tO\n\n"
            yield from (mark + part for part in (held, text) if part)
        held = text if held is None else ""
    yield held or ""


def _padded(parts: Iterable[str]) -> Iterator[str]:
    """Each line with as many layers as the deepest, which is known only at the end."""
    with Spool(parts, len) as spool:
        depth = max(line.count("\t") for part in spool for line in part.split("\n"))
        for line in (line for part in spool for line in part.split("\n")[:-1]):
            yield line + "\tO" * (depth - line.count("\t")) * bool(line) + "\n"


def in_scheme(scheme: str, writes: tuple[str, ...], help: str) -> type:
    """The same format, written in another scheme. It claims no file, since `Columns` reads them all."""
    members = {"scheme": scheme, "writes": writes, "claims": lambda self, file: 0, "__doc__": help}
    return type(scheme, (Columns,), members)


def _sentence(words: list[str], tags: list[str]) -> str:
    if not all(map(str.strip, words)) or not "".join(words).isprintable():
        words = [BREAKS.sub(lambda found: " " * (found[0] == "\t"), word) if word.strip() else "_" for word in words]
    return "\n".join(map("\t".join, zip(words, tags, strict=True))) + "\n\n"


@define
class _Reader:
    file: InputFile
    layout: Layout
    _tags: TagReader
    # The document so far: each token's cells laid end to end, and where each sentence starts in tokens and in lines.
    _cells: list[str] = field(factory=list)
    _firsts: list[int] = field(factory=list)
    _lines: list[int] = field(factory=list)
    _meta: dict[str, Any] = field(factory=dict)

    def documents(self) -> Iterator[Document]:
        layout, cells = self.layout, self._cells
        separator, width, token = layout.separator, layout.width, layout.token
        quick = not layout.quoted and layout.sentence is None
        room, sentence_id = 0, ""  # the line up to which the open sentence may run; 0 if none is open
        for number, line in islice(enumerate(self.file.lines(), 1), layout.header_line, None):
            row = line.split(separator)
            if number < room and quick and len(row) == width and row[token].strip() and line[0] not in "-# ":
                cells += row
                continue
            if mark := DOCUMENT_MARK.match(line) or DOCUMENT_ID.match(line):
                if mark.re is DOCUMENT_ID and mark["id"].strip() == self._meta.get("id"):
                    continue  # some files repeat it before each sentence
                yield from self._flush()
                room, self._meta = 0, {"id": mark["id"].strip()} if mark["id"] else {}
                continue
            row = layout.cells(line) if line and not FENCE.fullmatch(line) else []
            if not row or (not room and self._is_comment(line, row)):
                room = 0 if layout.blank_lines_part else room
                continue
            if len(row) != width:
                cause = f"there should be {width} columns, as on other lines, but there are {len(row)}"
                raise self.file.error(number, f"{cause}. Give each token all its columns, and no more.")
            if layout.sentence is not None and (row_id := whole_number(row[layout.sentence])) not in ("", sentence_id):
                room, sentence_id = 0, row_id
            if not room:
                if len(cells) >= PART_WORDS * width:
                    self._meta = part_meta(self._meta)
                    yield from self._flush()
                    self._meta = part_meta(self._meta, following=True)
                room = number + MAX_SENTENCE_WORDS
                self._firsts.append(len(cells) // width)
                self._lines.append(number)
            elif number >= room:
                cause = f"the sentence is over the limit of {MAX_SENTENCE_WORDS:,} words"
                raise self.file.error(number, f"{cause}. Put a blank line after each sentence.")
            cells += row
        yield from self._flush()

    def _is_comment(self, line: str, row: list[str]) -> bool:
        """A line that starts with "#" is a token if it has the cells of one."""
        layout = self.layout
        if not line.startswith("#") or SETTING.match(line):
            return line.startswith("#") and not (len(row) == layout.width == 3 and row[2] in OUTSIDE)
        if len(row) != layout.width or (line.startswith("## ") and layout.separator != " "):
            return line[1:2] in ("", " ", "#") or layout.token > 0
        tag = row[layout.tags[0]] if layout.tags and self.file.task.spans and not self._tags.bare else "O"
        return line[1:2] == " " and (layout.separator != " " or not (tag in OUTSIDE or SPAN_TAG.fullmatch(tag)))

    def _flush(self) -> Iterator[Document]:
        layout, cells = self.layout, self._cells
        if not cells:
            return
        words = self._words()
        sentences = [words[start:end] for start, end in pairwise([*self._firsts, len(words)])]
        if layout.pos is None and _are_characters(words) and not mark_file(self.file):
            yield evolve(self._labelled(_spelled_out(sentences)), meta=self._meta, tokens=None, sentences=None)
        else:
            columns = {} if layout.pos is None else {"pos": cells[layout.pos :: layout.width]}
            yield evolve(self._labelled(join_tokens(sentences)), meta=self._meta, columns=columns)
        for done in (cells, self._firsts, self._lines):
            done.clear()

    def _words(self) -> list[str]:
        layout = self.layout
        words = self._cells[layout.token :: layout.width]
        if layout.separator != " " and " " in "".join(words):
            words = [word.strip(" ") for word in words]
        if layout.prefix:
            self.file.notes.add(f"words read without the {layout.prefix!r} before each", len(words))
            words = [word.removeprefix(layout.prefix) for word in words]
        return words

    def _labelled(self, document: Document) -> Document:
        tags = (self._cells[at :: self.layout.width] for at in self.layout.tags)
        try:
            layers = [self._tags.label(document, layer) for column in tags for layer in _unstacked(column, self._tags)]
        except BadTag as bad:
            at, cause = bad.args
            sentence = bisect_right(self._firsts, at) - 1
            raise self.file.error(self._lines[sentence] + at - self._firsts[sentence], cause) from None
        return _stacked(layers) if len(layers) > 1 else layers[0] if layers else document


def _are_characters(words: list[str]) -> bool:
    """Whether there is a line for each character, and for each space."""
    return "" in words and all(len(unicodedata.normalize("NFC", word)) < 2 for word in set(words))


def _spelled_out(sentences: list[list[str]]) -> Document:
    """Running text, with a token for each of its characters and spaces."""
    sentences = [[character or " " for character in sentence] for sentence in sentences]
    sizes = list(map(len, sentences))
    edges = offsets_of([len(character) for sentence in sentences for character in sentence])
    tokens = np.column_stack([edges[:-1], edges[1:]]) + np.repeat(np.arange(len(sizes)), sizes)[:, None]
    return Document("\n".join(map("".join, sentences)), tokens=tokens, sentences=offsets_of(sizes))


def _unstacked(column: list[str], reader: TagReader) -> list[list[str]]:
    """The layers of a column whose cells stack tags, as in I-ORG|U-LOC."""
    if not reader.spans or reader.bare:
        return [column]
    stacks = {
        tag: parts for tag in set(column) if len(parts := tag.split("|", MAX_NESTING)) > 1 and are_span_tags(parts)
    }
    if not stacks:
        return [column]
    return [list(layer) for layer in zip_longest(*(stacks.get(tag, [tag]) for tag in column), fillvalue="O")]


def _stacked(layers: list[Document]) -> Document:
    spans = sorted(dict.fromkeys(span for layer in layers for span in layer.spans), key=lambda s: (s.start, -s.end))
    labelled = layers[0].labelled
    for layer in layers[1:]:
        labelled = intersect_ranges(labelled, layer.labelled)
    return evolve(layers[0], spans=spans, labelled=labelled)
