"""MUC's SGML: <ENAMEX TYPE="..">, TIMEX and NUMEX, and the <b_enamex>..<e_enamex> pairs of later evaluations."""

import re
from collections.abc import Iterator

from attrs import define, field

from alframe import Document, InputFile, Mention
from alframe.limits import MAX_DOCUMENT_CHARACTERS, MAX_NESTING
from alframe_plugins.formats.parts import PART_CHARACTERS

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
        has_documents, annotated = bool(DOC_TAG.search(file.head)), bool(SPAN_TAG.search(file.head))
        text = _Text(file)
        meta: dict[str, str] = {}

        def finished() -> Iterator[Document]:
            if text.open:
                raise text.unclosed()
            content, spans = text.take()
            if content:
                labelled = [(0, len(content))] if annotated or spans else []
                yield Document(content, spans, labelled, dict(meta) if has_documents else {"id": file.name})
            meta.clear()

        for number, content in _lines(file):
            at = 0
            for tag in TAG.finditer(content):
                name, closes = tag[2].lower(), bool(tag[1]) or tag[2].lower().startswith("e_")
                is_span = name.removeprefix("b_").removeprefix("e_") in NAMES
                if not (is_span or has_documents or name in ("p", "s")):
                    continue  # outside SGML documents, it is just text
                between, at = _unescaped(content[at : tag.start()]), tag.end()
                if closes and name in FIELDS and not text.open:
                    meta[FIELDS[name]] = between.strip()
                    continue
                text.add(between, number)
                if is_span:
                    text.mark(name.rpartition("_")[2], closes, tag[3], number)
                elif name == "doc":
                    yield from finished()
                elif text.pieces and not text.open and name not in FIELDS:
                    text.add("\n", number)
            text.add(_unescaped(content[at:]) + "\n", number)
            if not has_documents and not text.open and text.length > PART_CHARACTERS:
                yield from finished()
        yield from finished()


@define
class _Text:
    """It grows as its markup is read."""

    file: InputFile
    pieces: list[str] = field(factory=list)
    length: int = 0
    spans: list[Mention] = field(factory=list)
    open: list[tuple[str, str, int, int]] = field(factory=list)  # each open element's name, label, offset and line

    def add(self, text: str, line: int) -> None:
        self.pieces += [text] * bool(text)
        self.length += len(text)
        if self.length > MAX_DOCUMENT_CHARACTERS:
            raise self.file.over_limit(line, "the text", MAX_DOCUMENT_CHARACTERS, "characters")

    def mark(self, name: str, closes: bool, attributes: str, line: int) -> None:
        if not closes:
            label = next(filter(None, found.groups())) if (found := TYPE.search(attributes)) else ""
            self.open.append((name, label.strip() or name.upper(), self.length, line))
            if len(self.open) > MAX_NESTING:
                raise self.file.error(self.open[0][3], f"this opens over the limit of {MAX_NESTING} tags. Close each.")
        elif not self.open:
            raise self.file.error(line, f"this </{name.upper()}> closes nothing. Add its opening tag, or remove it.")
        elif self.open[-1][0] != name:
            raise self.unclosed()
        else:
            _, label, start, _ = self.open.pop()
            self.spans.append(Mention(start, self.length, label))

    def unclosed(self) -> Exception:
        tag, line = self.open[-1][0].upper(), self.open[-1][3]
        return self.file.error(line, f"an unclosed tag: this <{tag}> is never closed. Add </{tag}> after its words.")

    def take(self) -> tuple[str, list[Mention]]:
        """The text so far without the blanks around it, and its spans, outer ones first. It then starts afresh."""
        self.spans.reverse()  # of two with the same range, the outer one closed last
        whole, spans = "".join(self.pieces), sorted(self.spans, key=lambda span: (span.start, -span.end))
        blank, text = len(whole) - len(whole.lstrip()), whole.strip()
        self.pieces, self.length, self.spans = [], 0, []
        return text, [span.moved(*(min(max(at - blank, 0), len(text)) for at in span[:2])) for span in spans]


def _lines(file: InputFile) -> Iterator[tuple[int, str]]:
    """A tag that is broken over two lines is put back together."""
    held = ""
    for number, line in enumerate(file.lines(), 1):
        line = line.rstrip(" \t")
        if not held and SPAN_TAG.search(f"{line[line.rfind('>') + 1 :]} "):
            held = line + " "
            continue
        yield number - bool(held), held + line
        held = ""
    if held:
        raise file.error(number, "the file ends inside a tag. Close it.")


def _unescaped(text: str) -> str:
    return ESCAPE.sub(lambda found: ESCAPED[found[1].lower()], text) if "&" in text else text
