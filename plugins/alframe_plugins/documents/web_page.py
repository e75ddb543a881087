"""Saved web pages."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from attrs import evolve

from alframe import Document, InputFile, Notes
from alframe_plugins.documents.prose import prose, raised
from alframe_plugins.formats.budget import Budgeted

START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+)?html[\s>]", re.IGNORECASE)
BLANKS = re.compile(r"[ \t\r\n\f]+")
BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer "  # noqa: SIM905
    "form h1 h2 h3 h4 h5 h6 header hr legend li main ol p pre section summary table td textarea th tr ul".split()
)
NOT_TEXT = frozenset(
    "audio button canvas datalist dialog head iframe noscript object rp rt script select style svg template "  # noqa: SIM905
    "title video".split()
)
ROLES = frozenset({"banner", "complementary", "contentinfo", "dialog", "menu", "menubar", "navigation", "search"})
AROUND = ("header", "footer", "aside")  # the site's own, unless they lie within the content
CONTENT = ("article", "main", "section")
# What pages without such landmarks call the same things, in an element's id or class.
FURNITURE = re.compile(
    r"(?<![a-z])(?:nav(?:bar|box|igation)?|menu|sidebar|footer|masthead|breadcrumbs?|cookies?|pagination|toc"
    r"|table-of-contents|skip-?(?:link|to\w*)|sr-only|visually-?hidden)(?![a-z])",
    re.IGNORECASE,
)
INVISIBLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)


class WebPage(Budgeted):
    """HTML: a page is a document, without its navigation."""

    suffixes, kind = (".html", ".htm", ".xhtml"), "a web page"

    def claims(self, file: InputFile) -> float:
        # SGML with entity tags is also saved as .html, and is for its own reader.
        return 3.5 if START.match(file.magic) else 2.8 * (file.suffix in self.suffixes)

    def parse(self, file: InputFile) -> Iterator[Document]:
        from w3lib.encoding import html_body_declared_encoding

        # Saving a page often changes its encoding and not what it declares, so the declaration comes second.
        declared = None if file.is_text else html_body_declared_encoding(file.magic)
        title, texts = html_paragraphs(evolve(file, encoding=declared or file.encoding).text(), file.notes, _content)
        yield prose(file, texts, "If scripts fill the page, save it from a browser once it shows.", title=title)


def html_paragraphs(text: str, notes: Notes, part: Callable[[Any], Any] = lambda page: page) -> tuple[str, list[str]]:
    """The title, and the paragraphs of all that the page shows, or of a `part` of that."""
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    if (page := etree.fromstring(text.encode(errors="replace"), parser)) is None:
        return "", []
    if stopped := parser.error_log.filter_from_fatals():  # such as by too deep a nesting
        raise ValueError(stopped[0].message.partition(",")[0])
    title = " ".join(page.findtext("head/title", "").split())
    _empty(page, lambda element: element.tag in NOT_TEXT)
    for box in page.xpath("//input[@value][not(@type) or @type='text']"):
        box.text = f" {box.get('value')} "
    before = _letters(page)
    _empty(page, lambda element: element.tag in ("nav", "del") or _is_hidden(element))
    content = part(page)
    notes.add("characters of menus, footers and hidden text left out", before - _letters(content))
    return title, list(paragraphs(content))


def _letters(element: Any) -> int:
    return len("".join(element.xpath("string()").split()))


def _content(page: Any) -> Any:
    """The page's main part, emptied of what is not its text."""
    mains = page.xpath("(//main | //*[@role='main'])[normalize-space()]")
    content = mains[0] if len(mains) == 1 else page
    prose_lengths = _prose_lengths(content)

    def is_furniture(element: Any) -> bool:
        if element.tag in AROUND and next(element.iterancestors(*CONTENT), None) is None:
            return not (element.tag == "header" and any(prose_lengths[heading] for heading in element.iter("h1")))
        is_minor = prose_lengths[element] < prose_lengths[content] / 2  # the text's wrapper may be "with-sidebar"
        is_named = element.tag != "body" and FURNITURE.search(f"{element.get('id', '')} {element.get('class', '')}")
        return element.get("role") in ROLES or bool(is_minor and is_named)

    _empty(content, is_furniture)
    return content


def _empty(root: Any, is_unwanted: Callable[[Any], bool]) -> None:
    for element in list(filter(is_unwanted, root.iterdescendants())):
        element.clear(keep_tail=True)


def _is_hidden(element: Any) -> bool:
    return element.get("hidden") not in (None, "until-found") or bool(INVISIBLE.search(element.get("style", "")))


def _prose_lengths(root: Any) -> dict[Any, int]:
    """How many characters each element holds outside links."""
    lengths: dict[Any, int] = {}
    for element in reversed(list(root.iter())):
        direct = sum(len(text.strip()) for text in (element.text, *(child.tail for child in element)) if text)
        lengths[element] = 0 if element.tag == "a" else direct + sum(lengths[child] for child in element)
    return lengths


def paragraphs(content: Any) -> Iterator[str]:
    """The text of each block of some HTML."""
    from lxml import etree

    pieces: list[str] = []
    verbatim = 0
    walk = etree.iterwalk(content, ("start", "end"))
    for event, element in walk:
        if element.tag in BLOCKS or element is content:
            text = "".join(pieces)
            yield text if verbatim else re.sub(" *\n *", "\n", re.sub("  +", " ", text))
            pieces.clear()
        if event == "start":
            verbatim += element.tag == "pre"
            if element.tag == "br":
                pieces.append("\n")
            elif element.tag == "sup" and element.find("a") is not None:
                walk.skip_subtree()  # the link to a note, whose number would stick to the word before it
                continue
        else:
            verbatim -= element.tag == "pre"
        if text := (element.text if event == "start" else None if element is content else element.tail) or "":
            text = raised(text) if (event, element.tag) == ("start", "sup") else text
            pieces.append(text if verbatim else BLANKS.sub(" ", text))
