"""What Office's files share: a zip of XML parts, and Greek letters that are stored as Latin ones."""

import posixpath
import zipfile
from collections.abc import Collection, Iterator
from typing import Any

from alframe import InputFile, Notes
from alframe.limits import MAX_OFFICE_BYTES
from alframe_plugins.documents.prose import raised
from alframe_plugins.formats.xml_files import ENTITY, SAFELY, defines_entities

STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"  # Strict Open XML's name for the next
USUAL = b"http://schemas.openxmlformats.org/wordprocessingml/2006/main"
PIECE = 2**19
# What the font Symbol draws for each code from 32, also where Office has moved it to the private codes from F020.
_LOW = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
_HIGH = "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"
PRIVATE_SYMBOLS = dict(enumerate(_LOW, 0xF020)) | dict(enumerate(_HIGH, 0xF0A1)) | {0xF0F1: "〉", 0xF0F2: "∫"}
SYMBOLS = PRIVATE_SYMBOLS | {code - 0xF000: letter for code, letter in PRIVATE_SYMBOLS.items()}


def shown(text: str, looks: Collection[str], notes: Notes) -> str:
    """What is seen of text that is "hidden", "raised" or in the font "symbol", perhaps for "private" codes alone."""
    if "hidden" in looks:
        notes.add("hidden passages left out")
        return ""
    text = text.translate(SYMBOLS if "symbol" in looks else PRIVATE_SYMBOLS if "private" in looks else {})
    return raised(text) if "raised" in looks else text


def sureness(file: InputFile, suffixes: Collection[str], *marks: bytes) -> float:
    """For `claims`. A zip that has one of these marks, such as its main part's name, may have any suffix."""
    is_marked = file.magic.startswith(b"PK") and any(mark in file.magic for mark in marks)
    return 5 + (file.suffix in suffixes) if is_marked else 3.6 * (file.suffix in suffixes)


class Package(zipfile.ZipFile):
    def __init__(self, file: InputFile) -> None:
        super().__init__(file.binary())
        file.check_unpacked(sum(part.file_size for part in self.infolist()), MAX_OFFICE_BYTES)

    def xml(self, name: str) -> Any:
        return next(self.pieces(name, "none"))

    def pieces(self, name: str, holder: str) -> Iterator[Any]:
        """A part's root. Before it, so that memory does not grow, come the children of a `holder`, a few at a time."""
        from lxml import etree

        content, parser = self.read(name).replace(STRICT, USUAL), etree.XMLPullParser(["start"], tag=holder, **SAFELY)
        holders: list[Any] = []
        for start in range(0, len(content), PIECE):
            for held in holders:
                (piece := held.makeelement(holder, nsmap=held.nsmap)).extend(held[:-1])
                yield piece
            parser.feed(content[start : start + PIECE])
            holders += [element for _, element in parser.read_events()]
        if defines_entities(root := parser.close()):
            raise ValueError(ENTITY)
        yield root

    def related(self, name: str) -> dict[str, tuple[str, str]]:
        """The kind and name of each part that this one refers to, by its id. The package itself is called ""."""
        folder, base = posixpath.split(name)
        listed = posixpath.join(folder, "_rels", f"{base}.rels")
        return {
            one.get("Id"): (posixpath.basename(one.get("Type")), target.lstrip("/"))
            for one in (self.xml(listed) if listed in self.NameToInfo else ())
            for target in [posixpath.normpath(posixpath.join(folder, one.get("Target")))]
        }

    def main(self) -> str:
        return dict(self.related("").values())["officeDocument"]
