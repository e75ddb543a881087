"""PDF. `pdf_words` finds the words of each page, and `furniture`, `layout` and `flow` make prose of them."""

import json
import subprocess
import sys
import weakref
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from alframe import Document, InputFile
from alframe.limits import (
    MAX_PAGE_CHARACTERS,
    MAX_PAGES,
    MAX_PDF_MEMORY_BYTES,
    MAX_PDF_MEMORY_RATIO,
    MAX_PDF_SECONDS,
    MAX_PDF_SECONDS_PER_MEGABYTE,
)
from alframe_plugins.documents.damage import damaged, locked
from alframe_plugins.documents.flow import flowed
from alframe_plugins.documents.furniture import without_furniture
from alframe_plugins.documents.layout import Piece, in_reading_order, pieces_of
from alframe_plugins.documents.prose import check_length

SCANNED = "Run OCR on it first, as with `ocrmypdf --force-ocr`."


class Pdf:
    """PDF: a file is a document, read column by column, without its running heads and page numbers."""

    suffixes = (".pdf",)

    def __init__(self) -> None:
        self._idle: _Program | None = None  # kept for the next file

    def claims(self, file: InputFile) -> int:
        return 5 if file.magic.startswith(b"%PDF-") else 3 * (file.suffix == ".pdf")

    def read(self, file: InputFile) -> Iterator[Document]:
        program, self._idle = self._idle or _Program(), None
        try:
            pages = program.pages(file)
        except BaseException:
            program.close()
            raise
        self._idle = program
        if not any(pages):
            raise file.error(None, f"it has no text that can be read, so it is likely a scan. {SCANNED}")
        file.notes.add("pages with no text, which need OCR if they are scans", pages.count([]))
        kept = without_furniture(pages)
        file.notes.add("running heads and page numbers left out", sum(map(len, pages)) - sum(map(len, kept)))
        text, starts = flowed([in_reading_order(page) for page in kept])
        yield Document(text, meta={"id": file.name, "page_starts": starts})


class _Program:
    """`pdf_words`, running."""

    def __init__(self) -> None:
        command = [sys.executable, "-P", str(Path(__file__).with_name("pdf_words.py"))]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self.close = weakref.finalize(self, _end, self._process)

    def pages(self, file: InputFile) -> list[list[Piece]]:
        content, given, heard = file.data(), self._process.stdin, self._process.stdout
        assert given and heard
        seconds = MAX_PDF_SECONDS + MAX_PDF_SECONDS_PER_MEGABYTE * len(content) / 1e6
        memory = MAX_PDF_MEMORY_BYTES + MAX_PDF_MEMORY_RATIO * len(content)
        limits = {"seconds": seconds, "memory": memory, "pages": MAX_PAGES, "characters": MAX_PAGE_CHARACTERS}
        with suppress(OSError):  # it has ended, which shows below
            given.writelines([json.dumps(limits | {"size": len(content)}).encode(), b"\n", content])
            given.flush()
        pages: list[list[Piece]] = []
        size = 0
        while (line := heard.readline()).endswith(b"\n"):
            match json.loads(line):
                case "read":
                    return pages
                case "locked":
                    raise locked(file)
                case "damaged":
                    raise damaged(file, "a PDF", "its structure cannot be read")
                case "pages":
                    raise file.over_limit(None, "it", MAX_PAGES, "pages")
                case "characters":
                    cause = f"page {len(pages) + 1} is over the limit of {MAX_PAGE_CHARACTERS:,} characters"
                    raise file.error(None, f"{cause}. Leave that page out.")
                case words:
                    pages.append(pieces_of(map(Piece._make, words)))
                    check_length(file, size := size + sum(len(piece.text) for piece in pages[-1]))
        limit = f"the limit for its size, {seconds:.0f} seconds and {memory / 1e6:,.0f} MB, at page {len(pages) + 1}"
        raise file.error(None, f"it is damaged, or needs more than {limit}. Print it to a new PDF.")


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    with suppress(OSError), process:  # closes the pipes, and waits
        pass
