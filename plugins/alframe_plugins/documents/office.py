"""PowerPoint, OpenDocument, RTF and EPUB, by the library anydoc. Only its parser is called, which sends nothing."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

from alframe import Document, InputFile, Notes
from alframe_plugins.documents.budget import LOCKED, Budgeted, prose
from alframe_plugins.documents.packages import PRIVATE_SYMBOLS, SYMBOLS, Package
from alframe_plugins.documents.word import PICTURES, numeral

RTF = b"{\\rtf"
TEXT_PARTS = re.compile(r"content\.xml|ppt/(?:slides|notesSlides)/[^/]+\.xml")
RTF_SYMBOL_FONT = re.compile(rb"(\\f\d+)(?:\\[a-z]+\d* ?|\{[^{}]*\})* ?Symbol[;{]")
RTF_SYMBOL_FIELD = re.compile(rb'\{\\field\s*\{\\\*\\fldinst[^"]{0,200}?SYMBOL (\d+) [^"]{0,20}"Symbol"')
RTF_TOKEN = re.compile(rb"(\\u-?\d+ ?(?:\\'..|[^\\{}])?|\\[a-z]+-?\d* ?)|\\'(..)|\\.|.", re.DOTALL)


class Office(Budgeted):
    """PowerPoint, OpenDocument, RTF and EPUB: a file is a document."""

    kind, readable = "the document that its name says", (".pptx", ".pptm", ".ppsx", ".odt", ".odp", ".rtf", ".epub")
    suffixes = (*readable, ".doc", ".ppt", ".msg")  # so that these get advice, and are not passed over in a folder

    def claims(self, file: InputFile) -> int:
        return 6 if file.magic.startswith(RTF) else 5 * (file.suffix in self.readable)

    def parse(self, file: InputFile) -> Iterator[Document]:
        import anydoc

        try:
            document = anydoc.to_document(_rtf(file.data()) if file.magic.startswith(RTF) else _repacked(file))
        except anydoc.EncryptedError:
            raise file.error(None, LOCKED) from None
        blocks = [*document.blocks, *(block for note in document.notes for block in note.blocks)]
        yield prose(file, _paragraphs(blocks, file.notes), "If its pages are pictures, run OCR on them first.")


def _paragraphs(blocks: Iterable[Any], notes: Notes) -> Iterator[str]:
    for block in blocks:
        for number, item in enumerate(block.list.items, block.list.start) if block.list else ():
            first, *others = [*_paragraphs(item.blocks, notes), ""]
            mark = item.marker_label or f"{numeral(number, block.list.marker)}."
            yield from (first if block.list.marker == "bullet" else f"{mark} {first}", *others)
        cells = (slot.cell for row in block.table.grid for slot in row if slot.cell) if block.table else ()
        yield from _paragraphs([*(block.blocks or ()), *(inner for cell in cells for inner in cell.blocks)], notes)
        if text := block.text or _text(block.content or (), notes):
            yield text


def _text(inlines: Any, notes: Notes) -> str:
    notes.add(PICTURES, sum(one.kind == "image" for one in inlines))
    return "".join("\n" if one.kind == "line_break" else one.text or _text(one.content or (), notes) for one in inlines)


def _repacked(file: InputFile) -> bytes:
    """anydoc knows no fonts, and passes over damage. So text in Symbol is made Greek, and each part is checked."""
    from lxml import etree

    package = Package(file)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as copy:
        for name in package.namelist():
            file.notes.add("parts with comments left out", name.startswith("ppt/comments/") and name.endswith(".xml"))
            if not TEXT_PARTS.fullmatch(name):
                copy.writestr(name, package.read(name))
                continue
            root = package.xml(name)
            file.notes.add("comments left out", sum(1 for _ in root.iter("{*}annotation")))
            fonts = root.xpath("//*[@*[local-name() = 'font-name' or name() = 'typeface'] = 'Symbol']")
            styles = {value for font in fonts for key, value in font.getparent().items() if key.endswith("}name")}
            for span in (span for span in root.iter("{*}span") if styles.intersection(span.values())):
                span.text = (span.text or "").translate(SYMBOLS)
            for font in fonts:  # PowerPoint's `sym` is the font of private codes alone
                for text in font.getparent().itersiblings("{*}t"):
                    text.text = (text.text or "").translate(SYMBOLS if font.tag.endswith("}latin") else PRIVATE_SYMBOLS)
            copy.writestr(name, etree.tostring(root))
    return stream.getvalue()


def _rtf(content: bytes) -> bytes:
    """The same RTF, with Greek letters for those in the font Symbol."""
    if not content.rstrip(b"\0 \r\n").endswith(b"}"):
        raise ValueError("it is cut off")
    fonts, is_symbol = set(RTF_SYMBOL_FONT.findall(content)), [False]

    def greek(code: int) -> bytes:
        return b"{\\uc0\\u%d }" % ord(SYMBOLS.get(code, "\ufffd"))

    def changed(token: re.Match[bytes]) -> bytes:
        if word := (token[1] or b"").rstrip():
            is_symbol[-1] = word in fonts if re.fullmatch(rb"\\f\d+|\\plain", word) else is_symbol[-1]
            code = re.match(rb"\\u(-?\d+)", word) if is_symbol[-1] else None
            return greek(int(code[1]) % 2**16) if code and int(code[1]) % 2**16 in SYMBOLS else token[0]
        if token[0] in b"{}":
            is_symbol[-1:] = is_symbol[-1:] * 2 if token[0] == b"{" else is_symbol[-1:] * (len(is_symbol) == 1)
        elif is_symbol[-1] and (token[2] or token[0].isalpha()):
            return greek(int(token[2], 16) if token[2] else token[0][0])
        return token[0]

    content = RTF_SYMBOL_FIELD.sub(lambda field: greek(int(field[1])) + field[0], content)
    return RTF_TOKEN.sub(changed, content) if fonts else content
