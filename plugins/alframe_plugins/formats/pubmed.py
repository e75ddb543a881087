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
        is_annotated = any(map(MENTION.fullmatch, file.head_lines))  # the same layout also carries text to be tagged
        earlier = 0
        for name, passages, spans, relations in _abstracts(file):
            title, abstract = passages.get("t", ""), passages.get("a", "").rstrip(" \t")
            # Blanks after the title are either an editor's, or the text's own and counted in the offsets.
            texts = [f"{form} {abstract}" if abstract else form for form in (title.rstrip(" \t"), title)]
            text, mentions = located(texts, spans, file.notes, file, earlier)
            meta, earlier = {"id": name} | facts.document_fields(relations, file.notes), earlier + len(spans)
            yield Document(text, mentions, [(0, len(text))] if is_annotated or spans else (), meta)


def _abstracts(file: InputFile) -> Iterator[tuple[str, dict[str, str], list[Quoted], list[dict[str, str]]]]:
    """Each one's id, passages, mentions and relations."""
    name, passages, spans, relations = "", dict[str, str](), list[Quoted](), list[dict[str, str]]()
    for number, line in enumerate(file.lines(), 1):
        if passage := PASSAGE.fullmatch(line):
            if passages and (passage[1].strip() != name or passage[2].lower() in passages):
                yield name, passages, spans, relations
                passages, spans, relations = {}, [], []
            name, passages[passage[2].lower()] = passage[1].strip(), passage[3]
        elif not (row := MENTION.fullmatch(line) or RELATION.fullmatch(line)):
            if line.strip():
                remedy = "A mention has an id, start, end, text and type, with tabs between."
                raise file.error(number, f"this is not a PubTator line. {remedy}")
        elif row[1].strip() != name:
            raise file.error(number, f"this line is about {row[1][:20]!r}, but follows another text. Move it.")
        elif row.re is RELATION:
            relations.append(facts.of_document(*row.groups()[1:]))
        else:
            concept = (row[6] or "").strip().partition("\t")[0]
            identifier = None if concept in ("", "-", "-1") else concept
            spans.append(Quoted(number, [(int(row[2]), int(row[3]))], row[5].strip(), row[4], identifier))
    if passages:
        yield name, passages, spans, relations
