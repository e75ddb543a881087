"""What Office's files share: a zip of XML parts, and Greek letters that are stored as Latin ones."""

import posixpath
import zipfile
from collections.abc import Iterator
from typing import Any

from alframe import InputFile

STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"  # Strict Open XML's name for the next
USUAL = b"http://schemas.openxmlformats.org/wordprocessingml/2006/main"
# What the font Symbol draws for each code from 32, also where Office has moved it to the private codes from F020.
_LOW = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
_HIGH = "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"
PRIVATE_SYMBOLS = dict(enumerate(_LOW, 0xF020)) | dict(enumerate(_HIGH, 0xF0A1)) | {0xF0F1: "〉", 0xF0F2: "∫"}
SYMBOLS = PRIVATE_SYMBOLS | {code - 0xF000: letter for code, letter in PRIVATE_SYMBOLS.items()}


def parsed(content: bytes) -> Any:
    """The root of some XML."""
    from lxml import etree

    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))
    if (declared := root.getroottree().docinfo.internalDTD) is not None and declared.entities():
        raise ValueError("it defines XML entities, which are never expanded or fetched")
    return root


class Package(zipfile.ZipFile):
    def __init__(self, file: InputFile) -> None:
        super().__init__(file.binary())
        file.check_unpacked(sum(part.file_size for part in self.infolist()))

    def xml(self, name: str) -> Any:
        return parsed(self.read(name).replace(STRICT, USUAL))

    def elements(self, name: str, tag: str) -> Iterator[Any]:
        """Those of a part that is too large to hold."""
        from lxml import etree

        for _, element in etree.iterparse(self.open(name), tag=tag, resolve_entities=False):
            yield element
            element.clear()

    def related(self, name: str) -> dict[str, tuple[str, str]]:
        """The kind and name of each part that this one refers to, by its id. The package itself is called ""."""
        folder, own = posixpath.split(name)
        listed = posixpath.join(folder, "_rels", f"{own}.rels")
        return {
            one.get("Id"): (posixpath.basename(one.get("Type")), target.lstrip("/"))
            for one in (self.xml(listed) if listed in self.NameToInfo else ())
            for target in [posixpath.normpath(posixpath.join(folder, one.get("Target")))]
        }

    def main(self) -> str:
        return dict(self.related("").values())["officeDocument"]
