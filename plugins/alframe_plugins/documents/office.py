"""PowerPoint, OpenDocument, RTF and EPUB, by the library anydoc. Only its parser is called, which sends nothing."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from alframe import Document, InputFile, Notes
from alframe_plugins.documents.packages import SYMBOLS, Package, shown, sureness
from alframe_plugins.documents.prose import MARGINS, PICTURES, prose, raised
from alframe_plugins.documents.word import numeral
from alframe_plugins.formats.budget import LOCKED, Budgeted
from alframe_plugins.formats.xml_files import name_of

RTF = b"{\\rtf"
MARKS = (b"ppt/presentation", b"opendocument.text", b"opendocument.presentation", b"epub+zip")
TEXT_PARTS = re.compile(r"content\.xml|ppt/(?:slides|notesSlides)/[^/]+\.xml")
RAISED = re.compile(rb"((?:<sup\b|<a [^<>]*noteref)[^<>]*>(?:<[^/<>][^<>]*>)*)(-?\d+)")  # in HTML
READING_AID = re.compile(rb"<(r[tp])\b[^<>]*>[^<>]*</\1>")  # over an East Asian word
RTF_SYMBOL_FONT = re.compile(rb"(\\f\d+)(?:\\[a-z]+\d* ?|\{[^{}]*\})* ?Symbol[;{]")
RTF_SYMBOL_FIELD = re.compile(rb'\{\\field\s*\{\\\*\\fldinst[^"]{0,200}?SYMBOL (\d+) [^"]{0,20}"Symbol"')
RTF_TOKEN = re.compile(rb"\\u(-?\d+) ?(?:\\'..|[^\\{}])?|\\'(..)|(\\[a-z]+-?\d*) ?|([^\\{}\r\n]+)|\\.|.", re.DOTALL)
# The control words that turn a look on or off.
RTF_ON = {b"\\super": "raised", b"\\v": "hidden", b"\\deleted": "hidden"}
RTF_OFF = {b"\\nosupersub": {"raised"}, b"\\plain": {"raised", "hidden", "symbol"}}
RTF_OFF |= {word + b"0": {look} for word, look in RTF_ON.items()}


class Office(Budgeted):
    """PowerPoint, OpenDocument, RTF and EPUB: a file is a document."""

    kind, readable = "a document of this kind", (".pptx", ".pptm", ".ppsx", ".odt", ".odp", ".rtf", ".epub")
    suffixes = (*readable, ".doc", ".ppt", ".msg")  # so that these get advice, and are not passed over in a folder

    def claims(self, file: InputFile) -> float:
        return 6 if file.magic.startswith(RTF) else sureness(file, self.readable, *MARKS)

    def parse(self, file: InputFile) -> Iterator[Document]:
        import anydoc

        try:
            document = anydoc.to_document(_rtf(file) if file.magic.startswith(RTF) else _repacked(file))
        except anydoc.EncryptedError:
            raise file.error(None, LOCKED) from None
        blocks = [*document.blocks, *(block for note in document.notes for block in note.blocks)]
        yield prose(file, _paragraphs(blocks, file.notes))


def _paragraphs(blocks: Iterable[Any], notes: Notes) -> Iterator[str]:
    for block in blocks:
        for number, item in enumerate(block.list.items, block.list.start) if block.list else ():
            first, *others = [*_paragraphs(item.blocks, notes), ""]
            mark = item.marker_label or f"{numeral(number, block.list.marker)}."
            is_bare = block.list.marker == "bullet" or mark.strip() == "?" or any(one.list for one in item.blocks[:1])
            yield from (first if is_bare else f"{mark} {first}", *others)
        cells = (slot.cell for row in block.table.grid for slot in row if slot.cell) if block.table else ()
        yield from _paragraphs([*(block.blocks or ()), *(inner for cell in cells for inner in cell.blocks)], notes)
        if text := block.text or _text(block.content or (), notes):
            yield text


def _text(inlines: Any, notes: Notes) -> str:
    notes.add(PICTURES, sum(one.kind == "image" for one in inlines))
    return "".join("\n" if one.kind == "line_break" else one.text or _text(one.content or (), notes) for one in inlines)


def _repacked(file: InputFile) -> bytes:
    """anydoc knows no looks, and passes over damage. So each part is checked, and gets the text that it shows."""
    from lxml import etree

    package, styles = Package(file), dict[str, set[str]]()
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as copy:
        for name in sorted(package.namelist(), key=lambda name: name != "styles.xml"):
            content = package.read(name)
            file.notes.add("slides whose comments were left out", bool(re.match(r"ppt/comments/.*\.xml", name)))
            if TEXT_PARTS.fullmatch(name) or name == "styles.xml":
                content = etree.tostring(_as_shown(package.xml(name), styles, file.notes))
            elif name.endswith(("html", ".htm")):
                content = RAISED.sub(lambda sup: sup[1] + raised(sup[2].decode()).encode(), content)
                content = READING_AID.sub(b"", content)
            elif name.endswith(".opf"):
                for chapter in package.xml(name).iterfind(".//{*}item[@media-type='application/xhtml+xml']"):
                    package.getinfo(posixpath.normpath(posixpath.join(name, "..", unquote(chapter.get("href")))))
            elif name == "META-INF/encryption.xml" and b"htm" in content:  # it may list fonts alone
                raise file.error(None, "it is locked against copying. Get a copy without DRM.")
            copy.writestr(name, content)
    return stream.getvalue()


def _as_shown(root: Any, styles: dict[str, set[str]], notes: Notes) -> Any:
    """`styles` gathers the looks of OpenDocument's styles, which its text names."""
    from lxml import etree

    notes.add("comments left out", sum(1 for _ in root.iter("{*}annotation")))
    etree.strip_elements(root, "{*}annotation", with_tail=False)
    notes.add("hidden slides, which are read like the others", root.get("show") == "0")
    notes.add(MARGINS, sum(bool("".join(one.itertext()).strip()) for one in root.iter("{*}header", "{*}footer")))
    for element in root.iter("{*}style", "{*}span", "{*}section", "{*}rPr"):
        parts = [] if name_of(element) in ("span", "section") else list(element)
        told = {key.rpartition("}")[2]: value for one in (element, *parts) for key, value in one.items()}
        fonts = {name_of(one): one.get("typeface") for one in parts}
        looks = styles.get(told.get("style-name") or told.get("parent-style-name", ""), set()) | {
            "symbol" * (told.get("font-name", "").rstrip("0123456789") == "Symbol" or fonts.get("latin") == "Symbol"),
            "private" * (fonts.get("sym") == "Symbol"),
            "raised" * bool(re.match("super|[1-9]", told.get("text-position") or told.get("baseline", ""))),
            "hidden" * (told.get("display") == "none"),
        }
        if name_of(element) == "style":
            styles[told.get("name", "")] = looks
        for text in element.itersiblings("{*}t") if name_of(element) == "rpr" else element.iter():
            text.text = text.text and shown(text.text, looks, notes)
            text.tail = text.tail if text is element else text.tail and shown(text.tail, looks, notes)
    return root


def _rtf(file: InputFile) -> bytes:
    """The same RTF, with the text that it shows."""
    if not (content := file.data()).rstrip(b"\0 \r\n").endswith(b"}"):
        raise ValueError("it is cut off")
    file.notes.add(MARGINS, len(re.findall(rb"\{\\(?:head|foot)er[lrf]?\b", content)))
    fonts, groups = set(RTF_SYMBOL_FONT.findall(content)), [set[str]()]

    def escaped(text: str) -> bytes:
        return b"{\\uc0%b}" % b"".join(b"\\u%d " % ord(letter) for letter in text)

    def changed(token: re.Match[bytes]) -> bytes:
        code, byte, word, letters = token.groups()
        if word:
            groups[-1] = groups[-1] - RTF_OFF.get(word, {"symbol"} if re.match(rb"\\f\d", word) else set())
            groups[-1] |= {"symbol" if word in fonts else RTF_ON.get(word, "")} - {""}
        elif token[0] in b"{}":
            groups[:] = [*groups, groups[-1]] if token[0] == b"{" else groups[:-1] or groups
        elif groups[-1] and (code or byte or letters):
            text = letters.decode("latin-1") if letters else chr(int(code) % 2**16 if code else int(byte, 16))
            return token[0] if (seen := shown(text, groups[-1], file.notes)) == text else escaped(seen)
        return token[0]

    content = RTF_SYMBOL_FIELD.sub(lambda field: escaped(chr(int(field[1])).translate(SYMBOLS)) + field[0], content)
    return RTF_TOKEN.sub(changed, content)
