"""Raw text."""

import re
from collections.abc import Iterator

from alframe import Document, InputFile
from alframe_plugins.formats.parts import PART_CHARACTERS

OTHER_SUFFIXES = (".csv", ".tsv", ".mrg")  # never raw text, however little they look like anything else
MARKS = (
    r"</[A-Za-z][\w:.-]*>|<END>",
    r"\]\([A-Za-z_-]+\)|\]\{\"entity",  # [Tartu](city)
    r"\[[a-z_]+ : |#[\w-]+\*\]",  # [city : Tartu] and [@Tartu#city*]
    r"\S[/|_][BI]-[A-Za-z]",
    r"\b[BI]-[A-Za-z][\w.-]*[ \x02](?:O\b|[BI]-)",  # a line of tags
    r"\d,\d+ \w#\w|\t_\t",  # 0,2 G#DNA; and CoNLL's empty cells
    r"\([A-Z$]+ [^\s()]+\)\)",  # the end of a phrase in a treebank
    r"\d --> \d",  # subtitles
    r"""['"]\s?:\s?[\[{]""",
)
MARK = re.compile("|".join(MARKS))
CHARACTERS_A_MARK = 300  # a text with more marks than this is markup


class Text:
    """Plain text: a file is a document."""

    suffixes = (".txt", ".text", ".md")

    def claims(self, file: InputFile) -> float:
        return 0.5 * (file.is_text and not (file.suffix in OTHER_SUFFIXES or file.other_kind or _is_markup(file)))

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


def _is_markup(file: InputFile) -> bool:
    """Markdown is prose, whatever tags it has in it."""
    start = file.head[:20_000]
    count = 0 if file.suffix == ".md" else len(MARK.findall(start))
    return count * CHARACTERS_A_MARK > len(start)


def _last_break(text: str) -> int:
    """After the last blank line of the second half, or else the end of the text, which is the end of a line."""
    found = [at + len(gap) for gap in ("\n\n", "\n\r\n") if (at := text.rfind(gap, len(text) // 2)) >= 0]
    return max(found, default=len(text))
