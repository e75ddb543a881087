"""The GENIA corpus's XML: terms in <cons>, and parts of speech in <w>."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from alframe import Document, InputFile, Mention, Splitter
from alframe_plugins.formats.budget import Budgeted
from alframe_plugins.formats.tags import note_no_tags
from alframe_plugins.formats.tokens import with_tokens
from alframe_plugins.formats.xml_files import elements, name_of

TYPE = re.compile(r"G#([^\s()]+)")
UNTYPED = "parts of coordinated terms left out, since they have no type"
BLANKS = re.compile(r"[ \t\r\n]+")


class Genia(Budgeted):
    """GENIA XML, with nested terms or parts of speech. Entities are never expanded or fetched."""

    suffixes, kind = (".xml",), "GENIA XML"

    def claims(self, file: InputFile) -> float:
        head = file.head.lstrip().lower()
        has_marks = "<cons " in head or "<cons>" in head or "<w c=" in head or "<set>" in head or "<articleinfo" in head
        return 3.5 * (head.startswith("<") and "<sentence" in head and has_marks)

    def parse(self, file: InputFile) -> Iterator[Document]:
        root = next(elements(file))
        if not _within(root, "sentence"):
            raise file.error(None, "it has no <sentence>, so it is not GENIA XML. Name another format with --from.")
        has_terms = bool(_within(root, "cons"))
        for article in _within(root, "article") or [root]:
            if sentences := _within(article, "sentence"):
                name = "".join(one.text or "" for one in _within(article, "bibliomisc")).strip()
                yield _document(sentences, {"id": name} if name else {}, has_terms, file)


def _within(element: Any, name: str) -> list[Any]:
    return [inner for inner in element.iter() if name_of(inner) == name]


def _document(sentences: list[Any], meta: dict[str, str], has_terms: bool, file: InputFile) -> Document:
    text, found = "", {name: list[Mention]() for name in ("sentence", "w", "cons")}

    def visit(element: Any) -> None:
        nonlocal text
        start, listed = len(text), found.get(name_of(element), [])
        at, attributes = len(listed), {key.lower(): value.strip() for key, value in element.items()}
        for child, words in [(None, element.text), *((child, child.tail) for child in element)]:
            if child is not None:
                visit(child)
            text += BLANKS.sub(" ", words or "").lstrip(" " * (text[-1:] in " \n"))
        # A coordinated term, as in "(AND G#cell_type G#cell_type)", takes its first type. Its parts have none.
        label = attributes.get("c") or attributes.get("sem", "")
        listed.insert(at, Mention(start, len(text), kind[1] if (kind := TYPE.search(label)) else label))

    for sentence in sentences:
        text += "\n" * bool(text)
        visit(sentence)
    words, ranges = [word for word in found["w"] if word.start < word.end], [one[:2] for one in found["sentence"]]
    tokens = [word[:2] for word in words] or np.concatenate([Splitter().split(text[a:b])[0] + a for a, b in ranges])
    marked, task = found["cons"] if file.task.spans else words, file.task
    spans = [span for span in marked if span.label]
    is_whole = has_terms if task.spans else 0 < len(spans) == len(words)
    labelled = [(0, len(text))] if is_whole else [span[:2] for span in spans]
    file.notes.add(UNTYPED, (len(marked) - len(spans)) * task.spans)
    note_no_tags(file, "articles", not labelled)
    columns = {"pos": [word.label for word in words]} if words and task.spans else {}
    return with_tokens(Document(text, spans, labelled, meta, columns=columns), tokens, [start for start, _ in ranges])
