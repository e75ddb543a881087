"""A token a line, with a blank line after each sentence."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any

from attrs import define, evolve, field

from alframe import Document, InputFile, OutputFile, join_tokens
from alframe.limits import MAX_COLUMNS, MAX_SENTENCE_WORDS
from alframe_plugins.formats.layout import DOCUMENT_MARK, Layout, find_layout
from alframe_plugins.formats.parts import PART_WORDS, is_continuation, part_meta
from alframe_plugins.formats.tags import OUTSIDE, SPAN_TAG, BadTag, TagReader, tagged

COLUMN_SUFFIXES = (".conll", ".iob", ".iob2", ".bio", ".iob1", ".bioes", ".iobes", ".bilou", ".biluo", ".bmes", ".tsv")
NEVER_COLUMNS = (".conllu", ".json", ".jsonl", ".xml", ".ann")  # spares them the search for a layout
SETTING = re.compile(r"#\s*[\w.-]+(?: id)?\s=\s")  # a comment such as "# sent_id = 7"
BREAKS = re.compile(r"[\t\r\n]")


class Columns:
    """A token a line, with its tag in any column and any scheme; written as the token, a tab and an IOB2 tag."""

    scheme = "iob2"
    suffixes = (*COLUMN_SUFFIXES, ".txt", ".csv")
    writes = (".conll", ".iob", ".iob2", ".bio", ".tsv", ".txt")

    def claims(self, file: InputFile) -> int:
        if file.suffix in NEVER_COLUMNS:
            return 0
        return max(find_layout(file).sureness, file.suffix in COLUMN_SUFFIXES)

    def read(self, file: InputFile) -> Iterator[Document]:
        layout = find_layout(file)
        if layout.width > MAX_COLUMNS:
            raise file.error(None, f"it is over the limit of {MAX_COLUMNS:,} columns. Check its separator.")
        if -1 in (layout.token, layout.tag):
            raise file.error(None, f"the column that was named is not in it. Give a number from 1 to {layout.width}.")
        for document in _Reader(file, layout).documents():
            if layout.tag is None:
                file.notes.add(
                    f"words read as unlabelled, since no column has {file.task.column} tags (see --task)",
                    len(document.words()),
                )
            yield document

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        with file.text() as out:
            count, held = 0, ""  # the first document waits, since it needs its mark only if another follows
            for document, words, tags in tagged(documents, file, self.scheme):
                known = [sentence for sentence in zip(words, tags, strict=True) if "_" not in sentence[1]]
                file.notes.add("sentences left out as not fully labelled (see --fill)", len(words) - len(known))
                if not known:
                    continue
                file.notes.add(
                    "documents whose fields were left out", bool(document.meta) and "part" not in document.meta
                )
                text = "".join(_sentence(*sentence) for sentence in known)
                if count and is_continuation(document):
                    held, text = "", held + text
                elif count:
                    held, text = "", "".join(f"-DOCSTART-\tO\n\n{part}" for part in (held, text) if part)
                else:
                    held, text = text, ""
                out.write(text)
                count += 1
            out.write(held)


def in_scheme(scheme: str, writes: tuple[str, ...], help: str) -> type:
    """The same format, written in another scheme. It claims no file, since `Columns` reads them all."""
    members = {"scheme": scheme, "writes": writes, "claims": lambda self, file: 0, "__doc__": help}
    return type(scheme, (Columns,), members)


def _sentence(words: list[str], tags: list[str]) -> str:
    if not all(map(str.strip, words)) or BREAKS.search("".join(words)):
        words = [BREAKS.sub(" ", word) if word.strip() else "_" for word in words]
    return "\n".join(map("\t".join, zip(words, tags, strict=True))) + "\n\n"


@define
class _Reader:
    file: InputFile
    layout: Layout
    _tags: TagReader = field(init=False)
    # The document so far: each token's cells laid end to end, and where each sentence starts in tokens and in lines.
    _cells: list[str] = field(factory=list)
    _firsts: list[int] = field(factory=list)
    _lines: list[int] = field(factory=list)
    _meta: dict[str, Any] = field(factory=dict)

    def documents(self) -> Iterator[Document]:
        layout, cells = self.layout, self._cells
        self._tags = TagReader(self.file.task.spans, layout.bare)
        separator, width, token = layout.separator, layout.width, layout.token
        quick = not layout.quoted and layout.sentence is None
        room, sentence_id = 0, ""  # the line up to which the open sentence may run; 0 if none is open
        for number, line in islice(enumerate(self.file.lines(), 1), layout.header_line, None):
            row = line.split(separator)
            if number < room and quick and len(row) == width and row[token].strip() and line[0] not in "-# ":
                cells += row
                continue
            if mark := DOCUMENT_MARK.match(line):
                yield from self._flush()
                room, self._meta = 0, {"id": mark["id"].strip()} if mark["id"] else {}
                continue
            row = layout.cells(line) if line else []
            if not row or (not room and self._is_comment(line, row)):
                room = 0
                continue
            if len(row) != width:
                cause = f"there should be {width} columns, as on other lines, but there are {len(row)}"
                raise self.file.error(number, f"{cause}. Give each token all its columns, and no more.")
            if layout.sentence is not None and row[layout.sentence] not in ("", sentence_id):
                room, sentence_id = 0, row[layout.sentence]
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
        if len(row) != layout.width:
            return line[1:2] in ("", " ", "#") or layout.token > 0
        tag = row[layout.tag] if layout.tag is not None and self.file.task.spans and not layout.bare else "O"
        return line[1:2] == " " and (layout.separator != " " or not (tag in OUTSIDE or SPAN_TAG.fullmatch(tag)))

    def _flush(self) -> Iterator[Document]:
        layout, cells = self.layout, self._cells
        if not cells:
            return
        words = cells[layout.token :: layout.width]
        if layout.separator != " " and " " in "".join(words):
            words = [word.strip(" ") for word in words]
        document = join_tokens([words[start:end] for start, end in pairwise([*self._firsts, len(words)])])
        columns = {} if layout.pos is None else {"pos": cells[layout.pos :: layout.width]}
        document = evolve(document, meta=self._meta, columns=columns)
        try:
            yield document if layout.tag is None else self._tags.label(document, cells[layout.tag :: layout.width])
        except BadTag as bad:
            at, cause = bad.args
            sentence = bisect_right(self._firsts, at) - 1
            raise self.file.error(self._lines[sentence] + at - self._firsts[sentence], cause) from None
        for done in (cells, self._firsts, self._lines):
            done.clear()
