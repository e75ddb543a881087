"""PDF: the words of each page and where they stand. `layout` makes prose of them."""

import math
import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from alframe import Document, InputFile
from alframe.limits import MAX_PAGE_CHARACTERS, MAX_PAGES, MAX_PDF_STREAM_BYTES, MAX_UNPACKED_RATIO
from alframe_plugins.documents.damage import damaged, locked, parsing
from alframe_plugins.documents.flow import flowed
from alframe_plugins.documents.furniture import without_furniture
from alframe_plugins.documents.layout import Piece, in_reading_order, pieces_of
from alframe_plugins.documents.prose import check_length

KIND = "a PDF"
STREAM = re.compile(rb">>\s*stream\r?\n")
LINE_END_HYPHEN = "\x02"  # as PDFium marks one
WORD = re.compile(rf"[^\s\0{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?|{LINE_END_HYPHEN}")
LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", LINE_END_HYPHEN: "-"})
NO_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\ufffd-\uffff]")
SCANNED = "Run OCR on it first, as with `ocrmypdf --force-ocr`."
_PDFIUM = threading.Lock()  # it crashes if two threads use it at once


class Pdf:
    """PDF: a file is a document, read column by column, without its running heads and page numbers."""

    suffixes = (".pdf",)

    def claims(self, file: InputFile) -> int:
        return 5 if file.magic.startswith(b"%PDF-") else 3 * (file.suffix == ".pdf")

    def read(self, file: InputFile) -> Iterator[Document]:
        content = file.data()
        _check_streams(file, content)
        with _PDFIUM, parsing(file, KIND):
            pages = list(_pages(file, content))
        if not any(pages):
            raise file.error(None, f"it has no text that can be read, so it is likely a scan. {SCANNED}")
        file.notes.add("pages with no text, which need OCR if they are scans", pages.count([]))
        kept = without_furniture(pages)
        file.notes.add("running heads and page numbers left out", sum(map(len, pages)) - sum(map(len, kept)))
        text, starts = flowed([in_reading_order(page) for page in kept])
        yield Document(text, meta={"id": file.name, "page_starts": starts})


def _check_streams(file: InputFile, content: bytes) -> None:
    """PDFium unpacks whatever it meets. Pictures do not count, since it never opens them for their text."""
    total, view = 0, memoryview(content)
    for found in STREAM.finditer(content):
        if b"/Image" in content[max(found.start() - 500, 0) : found.start()].rpartition(b" obj")[2]:
            continue
        packed, unpacked = view[found.end() :], 0
        with suppress(zlib.error):  # not every stream is packed
            unpacker, used = zlib.decompressobj(), 0
            while not unpacker.eof and used < len(packed):
                unpacked += len(unpacker.decompress(packed[used : used + 4096]))
                used += 4096
                if unpacked > max(MAX_PDF_STREAM_BYTES, MAX_UNPACKED_RATIO * used):
                    cause = f"{MAX_PDF_STREAM_BYTES:,} bytes and {MAX_UNPACKED_RATIO} times its size"
                    raise file.error(None, f"a part of it unpacks to over {cause}, which is the limit. Print it anew.")
                file.check_unpacked(total + unpacked)
        total += unpacked


def _pages(file: InputFile, content: bytes) -> Iterator[list[Piece]]:
    import pypdfium2 as pdfium

    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise locked(file) from None
        raise damaged(file, KIND, "its structure cannot be read") from None
    with closing(document):
        if len(document) > MAX_PAGES:
            raise file.error(None, f"it is over the limit of {MAX_PAGES:,} pages. Split it.")
        characters = 0
        for number in range(len(document)):
            with closing(document[number]) as page, closing(page.get_textpage()) as text:
                if (count := text.count_chars()) > MAX_PAGE_CHARACTERS:
                    raise file.error(
                        None, f"page {number + 1} is over the limit of {MAX_PAGE_CHARACTERS:,} characters."
                    )
                check_length(file, characters := characters + count)
                yield pieces_of(_words(text.raw, count, page.get_bbox()))


def _words(page: Any, count: int, frame: tuple[float, float, float, float]) -> Iterator[Piece]:
    """In the order in which they are drawn. There are none if the fonts do not say which letters they draw."""
    from pypdfium2 import raw

    text = "".join([chr(min(raw.FPDFText_GetUnicode(page, i), 0x10FFFF)) for i in range(count)])
    if len(NO_CHARACTER.findall("".join(text.split()))) > count / 3:
        return
    first, last = raw.FS_RECTF(), raw.FS_RECTF()
    frames = [_turned(*frame, turn) for turn in range(4)]
    for word in WORD.finditer(text):
        raw.FPDFText_GetLooseCharBox(page, word.start(), first)
        raw.FPDFText_GetLooseCharBox(page, word.end() - 1, last)
        turn = round(raw.FPDFText_GetCharAngle(page, word.start()) / (math.pi / 2)) % 4
        left, top, right, bottom = _turned(first.left, first.bottom, first.right, first.top, turn)
        other_left, _, other_right, _ = _turned(last.left, last.bottom, last.right, last.top, turn)
        letters = word[0].translate(LIGATURES).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if letters := NO_CHARACTER.sub("", letters):
            _, head, _, foot = frames[turn]
            left, right, height = min(left, other_left), max(right, other_right), max(foot - head, 1)
            yield Piece(letters, left, top - head, right, max(bottom, top + 1) - head, turn, height)


def _turned(left: float, bottom: float, right: float, top: float, turn: int) -> tuple[float, float, float, float]:
    """A box's left, top, right and bottom for a reader of text that is turned clockwise by so many quarters."""
    box = left, -top, right, -bottom
    for _ in range(turn):
        box = box[1], -box[2], box[3], -box[0]
    return box
