"""PubMed's MEDLINE export, and PubTator."""

import re
from collections.abc import Iterator
from typing import Any

from alframe import Document, InputFile
from alframe.limits import MAX_DOCUMENT_CHARACTERS
from alframe_plugins.formats import facts
from alframe_plugins.formats.fields import JOINER
from alframe_plugins.formats.offsets import Quoted, located

FIELD = re.compile(r"([A-Z][A-Z0-9]{1,3}) {0,3}-(?: (.*))?", re.IGNORECASE)
FIRST_FIELD = re.compile(r"\s*PMID ?- ", re.IGNORECASE)
PASSAGE = re.compile(r"([^|\t]{1,100})\|([ta])\|(.*)", re.IGNORECASE)
MENTION = re.compile(r"([^\t]+)\t *(\d{1,15}) *\t *(\d{1,15}) *\t([^\t]*)\t *([^\t ][^\t]*)(\t.*)?")
RELATION = re.compile(r"([^\t]+)\t([^\t\d][^\t]*)\t([^\t]+)\t([^\t]+)(?:\t.*)?")


class Medline:
    """PubMed's export (MEDLINE or .nbib): the title and abstract are the text, and the other fields travel with it."""

    suffixes = (".nbib", ".medline", ".txt")

    def claims(self, file: InputFile) -> int:
        return 4 * bool(FIRST_FIELD.match(file.head))

    def read(self, file: InputFile) -> Iterator[Document]:
        fields: list[tuple[str, list[str]]] = []
        size = 0
        for number, line in enumerate(file.lines(), 1):
            size += len(line) + 50
            if size > MAX_DOCUMENT_CHARACTERS:
                raise file.over_limit(number, "the record", MAX_DOCUMENT_CHARACTERS, "characters")
            if field := FIELD.fullmatch(line.rstrip()):
                if field[1].upper() == "PMID" and fields:
                    yield _citation(fields)
                    fields, size = [], 0
                fields.append((field[1].upper(), [(field[2] or "").strip()]))
            elif line[:1] in (" ", "\t") and line.strip() and fields:
                fields[-1][1].append(line.strip())
            elif line.strip():
                raise file.error(
                    number,
                    "this is not a MEDLINE field. One looks like 'TI  - A title', and runs on in indented lines.",
                )
        if fields:
            yield _citation(fields)


def _citation(fields: list[tuple[str, list[str]]]) -> Document:
    values: dict[str, list[str]] = {}
    for name, lines in fields:
        values.setdefault("id" if name == "PMID" else name, []).append(" ".join(lines).strip())
    text = JOINER.join([*(values.pop("TI", None) or values.pop("BTI", [])), *values.pop("AB", [])])
    meta: dict[str, Any] = {name: found[0] if len(found) == 1 else found for name, found in values.items()}
    return Document(text, meta=meta)


class PubTator:
    """PubTator: a title, an abstract and their mentions."""

    suffixes = (".pubtator", ".txt")

    def claims(self, file: InputFile) -> int:
        return 4 * bool(PASSAGE.match(file.head.lstrip()[:200]) or file.suffix == ".pubtator")

    def read(self, file: InputFile) -> Iterator[Document]:
        annotated = any(map(MENTION.fullmatch, file.head_lines))  # the same layout also carries text to be tagged
        name, earlier = "", 0
        passages: dict[str, str] = {}
        spans: list[Quoted] = []
        relations: list[dict[str, str]] = []
        for number, line in enumerate(file.lines(), 1):
            if passage := PASSAGE.fullmatch(line):
                if passages and (passage[1] != name or passage[2].lower() in passages):
                    yield _abstract(file, name, passages, spans, relations, annotated, earlier)
                    passages, spans, relations, earlier = {}, [], [], earlier + len(spans)
                name, passages[passage[2].lower()] = passage[1], passage[3]
            elif row := MENTION.fullmatch(line) or RELATION.fullmatch(line):
                if row[1].strip() != name.strip():
                    raise file.error(number, f"this line is about {row[1][:20]!r}, but follows another text. Move it.")
                if row.re is RELATION:
                    relations.append(facts.of_document(*row.groups()[1:]))
                    continue
                concept = (row[6] or "").strip().partition("\t")[0]
                identifier = None if concept in ("", "-", "-1") else concept
                spans.append(Quoted(number, [(int(row[2]), int(row[3]))], row[5].strip(), row[4], identifier))
            elif line.strip():
                raise file.error(
                    number,
                    "this is not a PubTator line. A mention has an id, start, end, text and type, with tabs between.",
                )
        if passages:
            yield _abstract(file, name, passages, spans, relations, annotated, earlier)


def _abstract(
    file: InputFile,
    name: str,
    passages: dict[str, str],
    spans: list[Quoted],
    relations: list[dict[str, str]],
    annotated: bool,
    earlier: int,
) -> Document:
    title, abstract = passages.get("t", ""), passages.get("a", "").rstrip(" \t")
    # Blanks after the title are either an editor's, or the text's own and counted in the offsets.
    texts = [f"{form} {abstract}" if abstract else form for form in (title.rstrip(" \t"), title)]
    text, mentions = located(texts, spans, file.notes, file, earlier)
    meta = {"id": name.strip()} | facts.document_fields(relations, file.notes)
    return Document(text, mentions, [(0, len(text))] if annotated or spans else (), meta)
