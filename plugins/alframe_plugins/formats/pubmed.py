"""PubTator's titles and abstracts, with their mentions."""

import re
from collections.abc import Iterator

from alframe import Document, InputFile
from alframe_plugins.formats import facts
from alframe_plugins.formats.offsets import Quoted, located

PASSAGE = re.compile(r"([^|\t]{1,100})\|([ta])\|(.*)", re.IGNORECASE)
MENTION = re.compile(r"([^\t]+)\t *(\d{1,15}) *\t *(\d{1,15}) *\t([^\t]*)\t *([^\t ][^\t]*)(\t.*)?")
RELATION = re.compile(r"([^\t]+)\t([^\t\d][^\t]*)\t([^\t]+)\t([^\t]+)(?:\t.*)?")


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
