"""What reference managers and PubMed export: the title and abstract are the text, and other fields travel with it."""

import re
from collections.abc import Container, Iterator
from typing import Any

from alframe import Document, InputFile
from alframe_plugins.formats.budget import Budgeted
from alframe_plugins.formats.fields import JOINER
from alframe_plugins.formats.xml_files import elements, is_xml

RIS_START = re.compile(r"^[ \t]*TY\s{1,2}-", re.MULTILINE)
RIS_FIELD = re.compile(r"\s*([A-Z][A-Z0-9])(?:\s\s[-–]\s?|\s[-–](?:\s|$))(.*)")
RIS_IDS = ("ID", "AN", "DO")
MEDLINE_START = re.compile(r"\s*PMID ?- ", re.IGNORECASE)
MEDLINE_FIELD = re.compile(r"([A-Z][A-Z0-9]{1,3}) {0,3}-(?: (.*))?", re.IGNORECASE)
PUBMED_START = re.compile(r"<Pubmed(?:ArticleSet|Article|BookArticle)[\s>/]")
PUBMED_FIELDS = {
    "journal": ".//Journal/Title",
    "year": ".//PubDate/Year",
    "doi": "./*/ArticleIdList/ArticleId[@IdType='doi']",
}
Fields = dict[str, list[str]]  # each tag's values


class Ris(Budgeted):
    """RIS, from Zotero, EndNote, Scopus and others: each record's title and abstract."""

    suffixes, kind = (".ris", ".txt"), "RIS"

    def claims(self, file: InputFile) -> int:
        return 4 * (file.suffix == ".ris" or bool(RIS_START.search(file.head[:500]) and "\nER " in file.head))

    def parse(self, file: InputFile) -> Iterator[Document]:
        from rispy import LIST_TYPE_TAGS, TAG_KEY_MAPPING

        for number, fields in enumerate(_records(file, RIS_FIELD, "TY"), 1):
            file.notes.add("records with no end (ER), which may have been cut off", fields.pop("ER", None) is None)
            passages = [*_taken(fields, "TI", "T1"), *_taken(fields, "AB", "N2")]
            name = next((fields[tag][0] for tag in RIS_IDS if any(fields.get(tag, ()))), f"{file.name}-{number}")
            named = {TAG_KEY_MAPPING.get(tag, tag): value for tag, value in _flat(fields, LIST_TYPE_TAGS).items()}
            yield from _citation(file, passages, named | {"id": name})


class Medline(Budgeted):
    """PubMed's export (MEDLINE or .nbib): the title and abstract are the text, and the other fields travel with it."""

    suffixes, kind = (".nbib", ".medline", ".txt"), "MEDLINE"

    def claims(self, file: InputFile) -> int:
        return 4 * bool(MEDLINE_START.match(file.head))

    def parse(self, file: InputFile) -> Iterator[Document]:
        for fields in _records(file, MEDLINE_FIELD, "PMID"):
            passages, name = [*_taken(fields, "TI", "BTI"), *_taken(fields, "AB")], fields.pop("PMID")[0]
            yield from _citation(file, passages, {"id": name} | _flat(fields))


def _records(file: InputFile, pattern: re.Pattern[str], first: str) -> Iterator[Fields]:
    """A record starts with the tag `first`, and a value may run on over several lines."""
    fields, tag = Fields(), ""
    for number, line in enumerate(file.lines(), 1):
        if field := pattern.fullmatch(line.removeprefix("\ufeff").rstrip()):
            if (tag := field[1].upper()) == first:
                yield from [fields] * bool(fields)
                fields = Fields()
            elif not fields or "ER" in fields:
                raise file.error(number, f"this field is outside any record. A record starts with the field {first}.")
            fields.setdefault(tag, []).append((field[2] or "").strip())
        elif fields and line.strip():
            if first == "PMID" and not line[0].isspace():
                raise file.error(number, "this is not a MEDLINE field, such as 'TI  - A title'. Indent what runs on.")
            fields[tag][-1] = f"{fields[tag][-1]} {line.strip()}".lstrip()
    yield from [fields] * bool(fields)


def _taken(fields: Fields, *tags: str) -> list[str]:
    """The values of the first of these tags that has any."""
    return next((fields.pop(tag) for tag in tags if any(fields.get(tag, ()))), [])


def _flat(fields: Fields, lists: Container[str] = ()) -> dict[str, Any]:
    return {tag: values if len(values) > 1 or tag in lists else values[0] for tag, values in fields.items()}


class PubMedXml(Budgeted):
    """PubMed's XML: each article's title and abstract."""

    suffixes, kind = (".xml",), "PubMed's XML"

    def claims(self, file: InputFile) -> int:
        return 5 * (is_xml(file) and bool(PUBMED_START.search(file.head[:2000])))

    def parse(self, file: InputFile) -> Iterator[Document]:
        for article in elements(file, "PubmedArticle", "PubmedBookArticle"):
            titles = (_text(article.find(f".//{name}")) for name in ("ArticleTitle", "VernacularTitle", "BookTitle"))
            sections = [(part.get("Label"), _text(part)) for part in article.iterfind(".//Abstract/AbstractText")]
            abstract = " ".join(f"{label}: {text}" if label else text for label, text in sections if text)
            fields = {"id": "./*/PMID"} | PUBMED_FIELDS
            meta = {name: value for name, path in fields.items() if (value := _text(article.find(path)))}
            yield from _citation(file, [next(filter(None, titles), ""), abstract], meta)


def _text(element: Any) -> str:
    return "" if element is None else re.sub(r"\s*\n\s*", " ", "".join(element.itertext())).strip()


def _citation(file: InputFile, passages: list[str], meta: dict[str, Any]) -> Iterator[Document]:
    if any(passages):
        yield Document(JOINER.join(filter(None, passages)), meta=meta)
    else:
        file.notes.add("records left out because they have no title or abstract")
