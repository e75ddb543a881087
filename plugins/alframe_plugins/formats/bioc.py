"""BioC, in XML and in JSON, as PubTator and the BioCreative corpora have it."""

import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any

from alframe import Document, Fact, InputFile, Mention, Notes, Span
from alframe.limits import MAX_DOCUMENT_CHARACTERS
from alframe_plugins.formats import facts, records
from alframe_plugins.formats.budget import within_budget
from alframe_plugins.formats.checks import BadRecord, Record, at_line, checked_ranges, typed
from alframe_plugins.formats.offsets import Quoted, located
from alframe_plugins.formats.survey import Surveyed
from alframe_plugins.formats.xml_files import elements, is_xml, name_of

IDENTIFIERS = ("identifier", "mesh", "cui", "concept_id", "ncbi gene", "omim")
LISTS = {name: f"{name}s" for name in ("passage", "sentence", "annotation", "location", "relation", "node")}
REMARKS = ("score", "novel", "annotator", "updated_at", "note")  # the infons of a relation that are not its ends
LONGEST_GAP = 1_000


class BioC(Surveyed):
    """BioC XML or JSON: the passages are the text, and an annotation's `type` is its label."""

    suffixes = (".xml", ".bioc", ".json")

    def claims(self, file: InputFile) -> int:
        if is_xml(file):
            return 4 * ("<passage" in file.head and "<offset" in file.head)
        return 4 * any(isinstance(record.get("passages"), list) for record in records.sample(file)[:1])

    def documents(self, file: InputFile) -> Iterator[Document]:
        earlier = 0
        for line, record in within_budget(_xml_records, file, "BioC") if is_xml(file) else records.records(file):
            with at_line(file, line):
                document = _document(record, file, line, earlier)
            earlier += len(document.spans)
            yield document


def _xml_records(file: InputFile) -> Iterator[tuple[int, Record]]:
    return ((element.sourceline, _as_json(element)) for element in elements(file, "document"))


def _as_json(element: Any) -> Record:
    record: Record = {"infons": {}, **element.attrib}
    for child in element:
        child.tag = name_of(child)
        if child.tag == "infon":
            record["infons"][child.get("key", "")] = (child.text or "").strip()
        elif child.tag in LISTS:
            record.setdefault(LISTS[child.tag], []).append(_as_json(child))
        elif child.tag in ("id", "offset", "text"):
            record[child.tag] = child.text or ""
    return record


def _from_big_bio(record: Record) -> Record:
    """The BigBIO collection has the same parts under other names, with a list of texts and of offsets in each."""

    def pieces(part: Any) -> Iterator[tuple[tuple[int, int], Any]]:
        return zip(checked_ranges(typed(part, "offsets", list), sys.maxsize), typed(part, "text", list), strict=False)

    def annotation(entity: Any) -> Record:
        concepts = [typed(concept, "db_id", str, "") for concept in typed(entity, "normalized", list, [])]
        return {
            "id": entity.get("id"),
            "infons": {"type": entity.get("type"), "identifier": "|".join(concepts)},
            "locations": [{"offset": start, "length": end - start} for (start, end), _ in pieces(entity)],
            "text": next((text for _, text in pieces(entity)), ""),
        }

    def relation(link: Any) -> Record:
        nodes = [{"refid": typed(link, key, object, None)} for key in ("arg1_id", "arg2_id")]
        return {"infons": {"type": link.get("type")}, "nodes": nodes}

    parts = chain.from_iterable(map(pieces, typed(record, "passages", list, [])))
    return {
        "id": record.get("document_id", record.get("id")),
        "passages": [{"offset": start, "text": text} for (start, _), text in parts],
        "annotations": list(map(annotation, typed(record, "entities", list))),
        "relations": list(map(relation, typed(record, "relations", list, []))),
    }


def _document(record: Record, file: InputFile, line: int | None, earlier: int) -> Document:
    """Each passage is put at its offset. Offsets may count bytes, so its annotations are placed within it alone."""
    record = _from_big_bio(record) if "entities" in record else record
    passages = typed(record, "passages", list, [])
    parts = [part for passage in passages for part in (passage, *typed(passage, "sentences", list, []))]
    texts = sorted(
        (_number(part, "offset"), typed(part, "text", str)) for part in parts if typed(part, "text", str, "")
    )
    holders = [record, *parts]
    annotations = [annotation for holder in holders for annotation in typed(holder, "annotations", list, [])]
    named = [(span, str(one.get("id"))) for one in annotations if (span := _quoted(one, line, file))]
    named.sort(key=lambda pair: min(pair[0].pieces))
    quoted = [span for span, _ in named]
    pieces, length, spans, waiting = list[str](), 0, list[Mention](), quoted[::-1]
    for number, (offset, text) in enumerate(texts, 1):
        within = []
        while waiting and (number == len(texts) or min(waiting[-1].pieces)[0] < texts[number][0]):
            span = waiting.pop()
            within.append(span._replace(pieces=[(start - offset, end - offset) for start, end in span.pieces]))
        is_joined = bool(pieces) and not pieces[-1][-1].isspace()
        gap = "\n" * min(max(offset - length, is_joined), LONGEST_GAP)
        found = located([text], within, file.notes, file, earlier + len(spans))[1] if within else []
        spans += [span.moved(span.start + length + len(gap), span.end + length + len(gap)) for span in found]
        pieces.append(gap + text)
        length += len(pieces[-1])
        if length > MAX_DOCUMENT_CHARACTERS:
            raise file.over_limit(line, "the document", MAX_DOCUMENT_CHARACTERS, "characters")
    if waiting:
        raise BadRecord("the document has annotations but no text. Export it with its text.")
    fields = {key: value for key, value in typed(record, "infons", dict, {}).items() if isinstance(value, str)}
    listed = [relation for holder in holders for relation in typed(holder, "relations", list, [])]
    said, whole = _relations(listed, {name: span for (_, name), span in zip(named, spans, strict=False)}, file.notes)
    meta = fields | {"id": str(record.get("id", file.name)).strip()} | facts.document_fields(whole, file.notes)
    return Document("".join(pieces), spans, [(0, length)], meta, facts=said)


def _relations(listed: list[Any], spans: dict[Any, Span], notes: Notes) -> tuple[list[Fact], list[dict[str, str]]]:
    """Those between annotations, and those between identifiers, which hold for the whole document."""
    found, whole = [], []
    for relation in listed:
        infons, nodes = dict(typed(relation, "infons", dict, {})), typed(relation, "nodes", list, [])
        label = infons.pop("type", None) or infons.pop("relation", None)
        # PubTator writes a role as "Gene|7157".
        roles = [str(value).split("|")[-1] for key, value in infons.items() if key.lower() not in REMARKS]
        if len(roles) == 2:
            whole.append(facts.of_document(label, *roles))
        else:
            ends = [spans.get(str(typed(node, "refid", object, None))) for node in nodes]
            head, tail = ends if len(ends) == 2 else (None, None)
            found += facts.relation(label, head, tail, notes)
    return [*found, *[facts.none_else(spans.values())] * bool(found)], whole


def _quoted(annotation: Any, line: int | None, file: InputFile) -> Quoted | None:
    infons = {key.lower(): value for key, value in typed(annotation, "infons", dict, {}).items()}
    places = [(_number(one, "offset"), _number(one, "length")) for one in typed(annotation, "locations", list, [])]
    if not places:
        file.notes.add("annotations left out because they have no location")
        return None
    key = (file.label_column or "type").lower()
    if not str(infons.get(key) or "").strip():
        raise BadRecord(f"an annotation has no infon {key!r}. Name the one with the label with --label-column.")
    file.notes.add("discontinuous spans read from their first word to their last", len(places) > 1)
    named = [str(infons[name]) for name in IDENTIFIERS if infons.get(name) not in (None, "", "-", "-1")]
    quote = typed(annotation, "text", str, "") * (len(places) == 1)
    return Quoted(line, [(start, start + size) for start, size in places], str(infons[key]).strip(), quote, *named[:1])


def _number(record: Any, key: str) -> int:
    if not 0 <= (value := typed(record, key, int)) < 10**15:
        raise BadRecord(f"the {key} cannot be {str(value)[:20]}. Correct it.")
    return value
