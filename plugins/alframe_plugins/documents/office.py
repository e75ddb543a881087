"""What Word and Excel files share: a zip of XML parts or, if old or locked, Microsoft's compound file."""

import io
import zipfile
from typing import IO

from alframe import InputFile
from alframe.limits import MAX_ELEMENTS_PER_BYTE, MAX_PACKED_ELEMENTS, MAX_XML_ELEMENTS
from alframe_plugins.documents.damage import locked

ZIP, COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
ENCRYPTED = "EncryptedPackage".encode("utf-16-le")  # the stream that holds a locked file's zip
BLOCK = 2**20


def check_unlocked(file: InputFile, content: bytes) -> None:
    if content.startswith(COMPOUND) and ENCRYPTED in content:
        raise locked(file)


def check_package(file: InputFile, content: bytes, streamed: str | None = None) -> None:
    """Refuse a bomb before any parser sees it. Parts whose names start with `streamed` are never held whole."""
    left = max(MAX_PACKED_ELEMENTS, MAX_ELEMENTS_PER_BYTE * len(content))
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        file.check_unpacked(sum(part.file_size for part in package.infolist()))
        for part in package.infolist():
            most = left if streamed and part.filename.startswith(streamed) else min(left, MAX_XML_ELEMENTS)
            with package.open(part) as stream:
                count = _elements(file, stream, most) if not part.filename.endswith(".svg") else 0
            if count > most:
                limit = f"{MAX_XML_ELEMENTS:,} in a part" if most < left else f"{MAX_ELEMENTS_PER_BYTE} for each byte"
                raise file.error(None, f"its XML elements are over the limit of {limit}. Split it.")
            left -= count


def _elements(file: InputFile, stream: IO[bytes], most: int) -> int:
    """How many a part has, counted no further than just past `most`. One that is not XML has none."""
    block, count = stream.read(BLOCK), 0
    start = block.replace(b"\0", b"")  # it may be in UTF-16
    if not start.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"<"):
        return 0
    if b"<!ENTITY" in start:
        raise file.error(None, "it defines XML entities, which Office never does. Save it again in Office.")
    while block and count <= most:
        count += block.count(b"<") - block.count(b"</")
        block = stream.read(BLOCK)
    return count
