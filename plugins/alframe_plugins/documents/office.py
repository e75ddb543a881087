"""What Word and Excel files share: a zip of XML parts or, if old or locked, Microsoft's compound file."""

import io
import zipfile

from alframe import InputFile
from alframe.limits import MAX_XML_ELEMENTS
from alframe_plugins.documents.damage import locked

ZIP, COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
ENCRYPTED = "EncryptedPackage".encode("utf-16-le")  # the stream that holds a locked file's zip
BLOCK = 2**20


def check_unlocked(file: InputFile, content: bytes) -> None:
    if content.startswith(COMPOUND) and ENCRYPTED in content:
        raise locked(file)


def check_package(file: InputFile, content: bytes, streamed: str | None = None) -> None:
    """Refuse a bomb before any parser sees it. Parts whose names start with `streamed` are never held whole."""
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        file.check_unpacked(sum(part.file_size for part in package.infolist()))
        for part in package.infolist():
            with package.open(part) as stream:
                block = stream.read(BLOCK)
                start = block.replace(b"\0", b"")  # it may be in UTF-16
                if not start.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"<"):
                    continue
                if b"<!ENTITY" in start and not part.filename.endswith(".svg"):
                    raise file.error(None, "it defines XML entities, which Office never does. Save it again in Office.")
                elements = 0
                while block and not (streamed and part.filename.startswith(streamed)):
                    elements += block.count(b"<") - block.count(b"</")
                    if elements > MAX_XML_ELEMENTS:
                        raise file.error(None, f"it is over the limit of {MAX_XML_ELEMENTS:,} XML elements. Split it.")
                    block = stream.read(BLOCK)
