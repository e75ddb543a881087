"""Word documents."""

import io
from collections.abc import Iterator
from typing import Any

from alframe import Document, InputFile
from alframe_plugins.documents.damage import damaged, parsing
from alframe_plugins.documents.office import COMPOUND, ZIP, check_package, check_unlocked
from alframe_plugins.documents.prose import SUPERSCRIPTS, prose

KIND = "a Word document"
OTHER_SUFFIXES = (".doc", ".rtf", ".odt")  # known, so that they get advice and are not passed over in a folder
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
CHARACTERS = {
    f"{W}tab": "\t",
    f"{W}ptab": "\t",
    f"{W}br": "\n",
    f"{W}cr": "\n",
    f"{W}noBreakHyphen": "-",
    f"{W}softHyphen": "\u00ad",
}
# Tracked deletions, the reading aids over East Asian words, and a paragraph's settings, which list tab stops.
UNSEEN = {f"{W}del", f"{W}moveFrom", f"{W}rt", f"{W}pPr"}
RAISED = f"{W}rPr/{W}vertAlign[@{W}val='superscript']"
HIDDEN = f"{W}rPr/{W}vanish"


class Word:
    """Word (.docx): a file is a document, with its tables, text boxes and notes."""

    suffixes = (".docx", ".docm", *OTHER_SUFFIXES)

    def claims(self, file: InputFile) -> int:
        return 5 * (file.suffix in self.suffixes or file.magic.startswith(b"{\\rtf"))

    def read(self, file: InputFile) -> Iterator[Document]:
        content = file.data()
        with parsing(file, KIND):
            check_unlocked(file, content)
            if content.startswith((COMPOUND, b"{\\rtf")) or file.suffix == ".odt":
                raise file.error(None, "alframe reads only Word's .docx format. Open it, and save it as .docx.")
            if not content.startswith(ZIP):
                raise damaged(file, KIND, "it does not start like one")
            check_package(file, content)
            paragraphs = [paragraph for story in _stories(file, content) for paragraph in _paragraphs(story)]
        if not any(map(str.strip, paragraphs)):
            raise file.error(None, "it has no text. If its pages are pictures, run OCR on them first.")
        yield prose(file, paragraphs)


def _stories(file: InputFile, content: bytes) -> Iterator[Any]:
    """The body, then the footnotes and endnotes. Headers and footers only repeat, and comments are not the text."""
    from docx.opc.constants import RELATIONSHIP_TYPE as RELATION
    from docx.oxml import parse_xml
    from docx.package import Package

    main = Package.open(io.BytesIO(content)).main_document_part
    body = parse_xml(main.blob)
    if body.tag != f"{W}document":
        raise damaged(file, KIND, "it holds another kind of Office file")
    yield body
    parts = {relation.reltype: relation.target_part for relation in main.rels.values() if not relation.is_external}
    yield from (parse_xml(parts[kind].blob) for kind in (RELATION.FOOTNOTES, RELATION.ENDNOTES) if kind in parts)
    if RELATION.COMMENTS in parts:
        file.notes.add("comments left out", len(parse_xml(parts[RELATION.COMMENTS].blob)))
    file.notes.add("embedded documents left out", len(body.findall(f".//{W}altChunk")))


def _paragraphs(story: Any) -> Iterator[str]:
    """A text box lies within a paragraph, and comes out after it."""
    paragraphs: list[list[str]] = [[]]

    def visit(element: Any, pieces: list[str]) -> None:  # the parser bounds the depth
        tag = element.tag
        if tag in (f"{W}t", MATH_TEXT):
            is_raised = element.getparent().find(RAISED) is not None
            pieces.append((element.text or "").translate(SUPERSCRIPTS) if is_raised else element.text or "")
        elif tag in CHARACTERS:
            pieces.append(CHARACTERS[tag])
        elif tag not in UNSEEN and not (tag == f"{W}r" and _is_hidden(element)):
            if tag == f"{W}p":
                paragraphs.append(pieces := [])
            for child in element[:1] if tag == ALTERNATIVES else element:  # alternatives repeat the same text
                visit(child, pieces)

    visit(story, paragraphs[0])
    return map("".join, paragraphs)


def _is_hidden(run: Any) -> bool:
    mark = run.find(HIDDEN)
    return mark is not None and mark.get(f"{W}val") not in ("0", "false", "off")
