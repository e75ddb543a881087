"""Word documents."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from alframe import Document, InputFile, Notes
from alframe_plugins.documents.packages import SYMBOLS, USUAL, Package, shown, sureness
from alframe_plugins.documents.prose import MARGINS, PICTURES, prose, raised
from alframe_plugins.formats.budget import Budgeted

W = f"{{{USUAL.decode()}}}"
VALUE, TEXT, OFF = f"{W}val", "{*}t", ("0", "false", "off")
MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "softHyphen": "\u00ad"}
# Tracked deletions, the reading aids over East Asian words, tab stops, and a second form of the same text.
UNSEEN = (f"{W}del", f"{W}moveFrom", f"{W}pPrChange", f"{W}rPrChange", f"{W}rt", f"{W}tabs", "{*}Fallback")
EMBEDDED = ("{*}pic", "{*}imagedata", "{*}chart", "{*}relIds", f"{W}altChunk")
FONTS = {"Symbol": SYMBOLS, "Wingdings": dict(enumerate("✗✓☒☑", 0xF0FB)) | {0xF06F: "☐", 0xF0A8: "☐"}}
ROMAN = dict(m=1000, cm=900, d=500, cd=400, c=100, xc=90, l=50, xl=40, x=10, ix=9, v=5, iv=4, i=1)  # noqa: C408


class Word(Budgeted):
    """Word (.docx): a file is a document, with its tables, text boxes and notes."""

    suffixes, kind = (".docx", ".docm", ".dotx"), "a Word document"

    def claims(self, file: InputFile) -> float:
        return sureness(file, self.suffixes, b"word/document")

    def parse(self, file: InputFile) -> Iterator[Document]:
        package = Package(file)
        related = list(package.related(main := package.main()).values())

        def parts(*kinds: str) -> list[Any]:
            return [package.xml(name) for kind in kinds for one, name in related if one == kind]

        styles = {style.get(f"{W}styleId"): style for part in parts("styles") for style in part.iter(f"{W}style")}
        numbering = _Numbering(parts("numbering"), styles)
        file.notes.add("comments left out", sum(map(len, parts("comments"))))
        margins = ("".join(part.itertext(TEXT)).strip() for part in parts("header", "footer"))
        file.notes.add(MARGINS, sum(map(bool, margins)))
        pieces = chain(package.pieces(main, f"{W}body"), parts("footnotes", "endnotes"))
        stories = (_as_shown(piece, styles, file.notes) for piece in pieces)
        paragraphs = (paragraph for story in stories for paragraph in story.iter(f"{W}p"))
        yield prose(file, _texts(paragraphs, numbering))


def _texts(paragraphs: Iterable[Any], numbering: "_Numbering") -> Iterator[str]:
    """A paragraph whose end was deleted runs on into the next."""
    held = ""
    for paragraph in paragraphs:
        held += "".join(paragraph.itertext(TEXT, with_tail=False))
        if not paragraph.get("runs-on"):
            yield numbering.of(paragraph) + held
            held = ""
    yield held


def _as_shown(story: Any, styles: dict[str, Any], notes: Notes) -> Any:
    """The same XML, with all that Word shows, and no more, as the text of its paragraphs."""
    from lxml import etree

    for mark in story.iter(f"{W}del", f"{W}moveFrom"):
        if (holder := mark.getparent().getparent()).tag == f"{W}pPr":
            holder.getparent().set("runs-on", "yes")
    etree.strip_elements(story, *UNSEEN)
    notes.add(PICTURES, sum(1 for _ in story.iter(*EMBEDDED)))
    for setting in story.iter(f"{W}rStyle", f"{W}rFonts", f"{W}vertAlign", f"{W}vanish"):
        style = styles.get(setting.get(VALUE)) if setting.tag == f"{W}rStyle" else None
        for one in [setting] if style is None else style.iterfind(f"{W}rPr/*"):
            look = "hidden" * (one.tag == f"{W}vanish" and one.get(VALUE) not in OFF)
            look += "raised" * (one.get(VALUE) == "superscript") + "symbol" * (one.get(f"{W}ascii") == "Symbol")
            for text in setting.getparent().itersiblings(TEXT) if look else ():
                text.text = shown(text.text or "", [look], notes)
    for mark in list(story.iter(f"{W}sym", f"{W}ddList", f"{W}checkBox", *(W + name for name in MARKS))):
        mark.text, mark.tag = _text_of(mark), f"{W}t"
    notes.add("equations, which may have lost some of their signs", sum(1 for _ in story.iter("{*}oMath")))
    for part in story.iter("{*}sup", "{*}den"):
        for number, text in enumerate(part.iter(TEXT)):
            text.text = raised(text.text or "") if part.tag.endswith("sup") else "/" * (not number) + (text.text or "")
    for box in reversed(list(story.iter(f"{W}txbxContent"))):  # it lies within a paragraph, and comes out after it
        next(box.iterancestors(f"{W}p"), box.getparent()).addnext(box)
    return story


def _text_of(mark: Any) -> str:
    """What Word shows for an element that holds no text."""
    match mark.tag.removeprefix(W):
        case "sym":
            return chr(int(mark.get(f"{W}char"), 16)).translate(FONTS.get(mark.get(f"{W}font"), {}))
        case "ddList":
            entries = [entry.get(VALUE) for entry in mark.iter(f"{W}listEntry")]
            return "".join(entries[int(_value(mark, "result") or _value(mark, "default") or 0) :][:1])
        case "checkBox":
            states = [*mark.iter(f"{W}checked"), *mark.iter(f"{W}default")]
            return "☑" if states and states[0].get(VALUE) not in OFF else "☐"
    return MARKS[mark.tag.removeprefix(W)]


class _Numbering:
    """The numbers of clauses and headings, which Word works out as it goes."""

    def __init__(self, parts: list[Any], styles: dict[str, Any]) -> None:
        self._styles, self._counts = styles, dict[str, dict[int, int]]()
        self._schemes = {one.get(f"{W}abstractNumId"): one for part in parts for one in part.iter(f"{W}abstractNum")}
        self._lists = {one.get(f"{W}numId"): one for part in parts for one in part.iter(f"{W}num")}

    def of(self, paragraph: Any) -> str:
        """The next paragraph's number and a space, if it has one."""
        settings = paragraph[0] if len(paragraph) and paragraph[0].tag == f"{W}pPr" else None
        listed = None if settings is None else self._lists.get(self._set(settings, "numId"))
        if listed is None:
            return ""
        name, depth = _value(listed, "abstractNumId"), int(self._set(settings, "ilvl") or 0)
        holders = self._schemes.get(name, listed), listed
        levels = {int(level.get(f"{W}ilvl")): level for holder in holders for level in holder.iter(f"{W}lvl")}
        counts = self._counts.setdefault(name, {})
        for restart in listed.findall(f"{W}lvlOverride/{W}startOverride"):  # only when the list is first used
            counts[int(restart.getparent().get(f"{W}ilvl"))] = int(restart.get(VALUE)) - 1
            restart.getparent().remove(restart)
        if depth not in levels:
            return ""
        for at in range(depth + 1):
            counts.setdefault(at, int(_value(levels.get(at, listed), "start") or 0) - (at == depth))
        self._counts[name] = counts = {at: count + (at == depth) for at, count in counts.items() if at <= depth}

        def written(found: re.Match[str]) -> str:
            at, is_legal = int(found[1]) - 1, levels[depth].find(f"{W}isLgl") is not None
            return numeral(counts.get(at, 1), "" if is_legal else _value(levels.get(at, listed), "numFmt"))

        is_bullet = _value(levels[depth], "numFmt") == "bullet"
        return "" if is_bullet else re.sub(r"%(\d)", written, _value(levels[depth], "lvlText")) + " "

    def _set(self, settings: Any, name: str) -> str:
        """A setting of the paragraph, or else of its style, or of one that this is based on."""
        value, style = _value(settings, f"numPr/{W}{name}"), self._styles.get(_value(settings, "pStyle"))
        for _ in self._styles:
            if value or style is None:
                break
            value, style = _value(style, f"pPr/{W}numPr/{W}{name}"), self._styles.get(_value(style, "basedOn"))
        return value


def _value(element: Any, path: str) -> str:
    return "" if (found := element.find(W + path)) is None else found.get(VALUE, "")


def numeral(number: int, style: str) -> str:
    """A number in a list, in a style such as lowerLetter or upperRoman."""
    written, style = "", style.lower()
    if style.endswith(("letter", "alpha")):
        written = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    for letters, worth in ROMAN.items() if style.endswith("roman") else ():
        written, number = written + letters * (number // worth), number % worth
    written = written or {"none": "", "decimalzero": f"{number:02}"}.get(style, str(number))
    return written.upper() if style.startswith("upper") else written
