"""Raw text."""

from collections.abc import Iterator

from alframe import Document, InputFile
from alframe_plugins.formats.parts import PART_CHARACTERS

# Files that are not raw text, however little they look like anything else.
OTHER_SUFFIXES = (
    ".json",
    ".jsonl",
    ".ndjson",
    ".xml",
    ".csv",
    ".tsv",
    ".ann",
    ".pdf",
    ".rtf",
    ".html",
    ".htm",
    ".spacy",
)


class Text:
    """Plain text: a file is a document."""

    suffixes = (".txt", ".text", ".md")

    def claims(self, file: InputFile) -> float:
        return 0.5 * (file.suffix not in OTHER_SUFFIXES and file.is_text)

    def read(self, file: InputFile) -> Iterator[Document]:
        text, offset, part = "", 0, 1
        for block in file.blocks():
            if len(text) >= PART_CHARACTERS:
                end = _last_break(text)
                yield Document(text[:end], meta={"id": file.name, "part": part, "offset": offset})
                text, offset, part = text[end:], offset + end, part + 1
            text += block
        if offset:
            yield Document(text, meta={"id": file.name, "part": part, "offset": offset})
        elif text.strip():
            yield Document(text, meta={"id": file.name})


class Lines:
    """Plain text: each line is a document."""

    suffixes = Text.suffixes

    def claims(self, file: InputFile) -> int:
        return 0

    def read(self, file: InputFile) -> Iterator[Document]:
        for number, line in enumerate(file.lines(), 1):
            if line.strip():
                yield Document(line, meta={"id": f"{file.name}-{number}"})


def _last_break(text: str) -> int:
    """After the last blank line of the second half, or else the end of the text, which is the end of a line."""
    found = [at + len(gap) for gap in ("\n\n", "\n\r\n") if (at := text.rfind(gap, len(text) // 2)) >= 0]
    return max(found, default=len(text))
