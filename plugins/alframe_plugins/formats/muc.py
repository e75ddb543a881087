"""MUC's SGML: <ENAMEX TYPE="..">, TIMEX and NUMEX, and the <b_enamex>..<e_enamex> pairs of later evaluations."""

import re
from collections.abc import Iterator
from itertools import pairwise

from alframe import AlframeError, Document, InputFile, Mention
from alframe.limits import MAX_NESTING
from alframe_plugins.formats.checks import Record

NAMES = ("enamex", "timex", "numex")
TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,40})((?:\s[^<>]{0,1000})?)>")
SPAN_TAG = re.compile(rf"<(?:b_)?(?:{'|'.join(NAMES)})[\s>]", re.IGNORECASE)
DOC_TAG = re.compile(r"<doc[\s>]", re.IGNORECASE)
TYPE = re.compile(r"""\btype\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s"']+))""", re.IGNORECASE)
FIELDS = {"docno": "id", "docid": "docid", "storyid": "storyid", "doctype": "doctype", "date_time": "date_time"}
ESCAPE = re.compile(r"&(amp|lt|gt|quot|apos);", re.IGNORECASE)
ESCAPED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}


class Muc:
    """MUC's SGML, with ENAMEX, TIMEX and NUMEX. Each <DOC> is a document, or else the whole file."""

    suffixes = (".sgml", ".sgm", ".muc", ".txt")

    def claims(self, file: InputFile) -> float:
        is_json = file.head.lstrip()[:1] in ("{", "[") and file.suffix.startswith(".json")
        return 3.7 * bool(SPAN_TAG.search(file.head) and not is_json) or 1 * (file.suffix in self.suffixes[:3])

    def read(self, file: InputFile) -> Iterator[Document]:
        content = "\n".join(line.rstrip(" \t") for line in re.split(r"\r\n?|\n", file.text()))
        has_documents, is_annotated = bool(DOC_TAG.search(content)), bool(SPAN_TAG.search(content))
        for start, end in pairwise([0, *(tag.start() for tag in DOC_TAG.finditer(content)), len(content)]):
            whole, spans, meta = _marked_up(content, start, end, has_documents, file)
            if text := whole.strip():
                blank = len(whole) - len(whole.lstrip())
                spans = [span.moved(*(min(max(at - blank, 0), len(text)) for at in span[:2])) for span in spans]
                yield Document(
                    text, spans, [(0, len(text))] * is_annotated, meta if has_documents else {"id": file.name}
                )


def _marked_up(content: str, at: int, end: int, is_sgml: bool, file: InputFile) -> tuple[str, list[Mention], Record]:
    """The text of this range, its spans with the outer ones first, and its fields."""
    text, spans, meta = "", list[Mention](), Record()
    opened: list[tuple[str, int, int]] = []  # each open element's name, its place in `content`, and its span's number

    def error(place: int, message: str) -> AlframeError:
        return file.error(content.count("\n", 0, place) + 1, message)

    for tag in TAG.finditer(content, at, end):
        name, closes = tag[2].lower(), bool(tag[1]) or tag[2].lower().startswith("e_")
        is_span = (name := name.removeprefix("b_").removeprefix("e_")) in NAMES
        if not (is_span or ((is_sgml or name in ("p", "s")) and "\n" not in tag[0])):
            continue  # it is just text
        between, at = _unescaped(content[at : tag.start()]), tag.end()
        if closes and name in FIELDS and not opened:
            meta[FIELDS[name]] = between.strip()
            continue
        text += between + "\n" * (not (is_span or opened or name in FIELDS))
        if is_span and not closes:
            label = next(filter(None, found.groups())).strip() if (found := TYPE.search(tag[3])) else ""
            opened.append((name, tag.start(), len(spans)))
            spans.append(Mention(len(text), len(text), label or name.upper()))
            if len(opened) > MAX_NESTING:
                raise error(opened[0][1], f"this opens over the limit of {MAX_NESTING} tags. Close each.")
        elif is_span:
            if not opened:
                raise error(tag.start(), f"this </{name.upper()}> closes nothing. Add its opening tag, or remove it.")
            if opened[-1][0] != name:
                break
            number = opened.pop()[2]
            spans[number] = spans[number].moved(spans[number].start, len(text))
    if opened:
        name = opened[-1][0].upper()
        raise error(opened[-1][1], f"an unclosed tag: this <{name}> is never closed. Add </{name}> after its words.")
    if cut := SPAN_TAG.search(content, at, end):
        raise error(cut.start(), "the file ends inside a tag. Close it.")
    return text + _unescaped(content[at:end]), spans, meta


def _unescaped(text: str) -> str:
    return ESCAPE.sub(lambda found: ESCAPED[found[1].lower()], text) if "&" in text else text
