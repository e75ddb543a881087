"""PDF. `pdf_words` finds the words of each page, and `furniture`, `layout` and `flow` make prose of them."""

from collections.abc import Iterator

from alframe import Document, InputFile
from alframe_plugins.documents.flow import flowed
from alframe_plugins.documents.furniture import without_furniture, without_line_numbers
from alframe_plugins.documents.layout import in_reading_order, pieces_of
from alframe_plugins.formats.budget import LOCKED, Budgeted

SCANNED = "Run OCR on it first (as with `ocrmypdf --force-ocr`)."


class Pdf(Budgeted):
    """PDF: a file is a document, read column by column, without its running heads and page numbers."""

    suffixes, kind = (".pdf",), "a PDF"

    def claims(self, file: InputFile) -> int:
        return 5 if file.magic.startswith(b"%PDF-") else 3 * (file.suffix == ".pdf")

    def parse(self, file: InputFile) -> Iterator[Document]:
        from pypdfium2 import PdfDocument, PdfiumError, raw

        from alframe_plugins.documents.pdf_words import words_of

        try:
            with PdfDocument(file.data()) as document:
                document.init_forms()
                file.notes.add("XFA forms, whose answers may be left out", document.get_formtype() > 1)
                pages = [pieces_of(words_of(page, file.notes)) for page in document]
        except PdfiumError as error:
            is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            raise file.error(None, LOCKED) if is_locked else error from None
        if not any(pages):
            raise file.error(None, f"it has no text that can be read, so it is likely a scan. {SCANNED}")
        file.notes.add("pages with no text, which need OCR if they are scans", pages.count([]))
        bare = list(map(without_line_numbers, pages))
        kept = without_furniture(bare)
        file.notes.add("line numbers left out", sum(map(len, pages)) - sum(map(len, bare)))
        file.notes.add("running heads and page numbers left out", sum(map(len, bare)) - sum(map(len, kept)))
        text, starts = flowed([in_reading_order(page) for page in kept])
        yield Document(text, meta={"id": file.name, "page_starts": starts})
