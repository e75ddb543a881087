"""Full texts in JATS, as PubMed Central gives them."""

import re
from collections.abc import Iterator

from alframe import Document, InputFile
from alframe_plugins.documents.prose import PICTURES, prose
from alframe_plugins.documents.web_page import paragraphs
from alframe_plugins.formats.budget import Budgeted
from alframe_plugins.formats.xml_files import elements

START = re.compile(rb"<article[\s>].*?<front[\s>]", re.DOTALL)
FRONT = "front//title-group/article-title | front//subtitle | front//abstract | front//trans-abstract"
FIELDS = {
    "journal": "front//journal-title",
    "year": "front//pub-date/year",
    **{name: f"front//article-id[@pub-id-type='{name}']" for name in ("pmid", "doi")},
}
# The names that HTML has for the same things.
AS_HTML = dict.fromkeys(("title", "caption", "list-item", "term", "def", "disp-formula", "fig", "table-wrap"), "p")
AS_HTML |= {"break": "br", "preformat": "pre"}


class Jats(Budgeted):
    """JATS, from PubMed Central: an article's title, abstract and body, with its captions and tables."""

    suffixes, kind = (".nxml", ".xml"), "an article in JATS"

    def claims(self, file: InputFile) -> int:
        return 4 * (file.magic.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<") and bool(START.search(file.magic[:5_000])))

    def parse(self, file: InputFile) -> Iterator[Document]:
        from lxml import etree

        articles = list(next(elements(file)).iter("article"))
        for number, article in enumerate(articles, 1):
            file.notes.add("references left out", len(article.findall(".//ref")))
            file.notes.add("reviews and replies left out", len(article.xpath("sub-article | response")))
            file.notes.add("lists of authors left out", article.find("front//contrib") is not None)
            file.notes.add(PICTURES, len(article.xpath(".//graphic | .//media")))
            etree.strip_elements(article, "ref-list", "object-id", "tex-math", "{*}annotation", with_tail=False)
            meta = {name: article.findtext(path) for name, path in FIELDS.items()}
            parts = [*article.xpath(f"{FRONT} | body | back | floats-group"), *(notes := article.xpath(".//p//fn"))]
            for note in notes:  # it would cut its sentence
                note.tag = "moved"
            etree.strip_elements(article, "moved", with_tail=False)
            for link in article.iter("xref"):
                before = link.getparent().text if link.getprevious() is None else link.getprevious().tail
                link.tag = "sup" if (before or "")[-1:].isalnum() else "a"
            for element in article.iter(*AS_HTML):
                element.tag = AS_HTML[element.tag]
            name = file.name if len(articles) == 1 else meta["pmid"] or f"{file.name}-{number}"
            yield prose(file, (text for part in parts for text in paragraphs(part)), "Check it.", id=name, **meta)
