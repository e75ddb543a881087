"""What reference managers and PubMed export: the title and abstract are the text, and other fields travel with it."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from alframe import Document, InputFile
from alframe_plugins.documents.budget import BREAK, Budgeted
from alframe_plugins.formats.xml_files import elements

RIS_START = re.compile(r"^[ \t]*TY\s{1,2}-", re.MULTILINE)
RIS_FIELD = re.compile(r"\s*([A-Z][A-Z0-9])(?:\s\s[-–]\s?|\s[-–](?:\s|$))(.*)")
RIS_TITLES = ("title", "primary_title")
RIS_ABSTRACTS = ("abstract", "notes_abstract")
RIS_IDS = ("id", "accession_number", "doi")
PUBMED_START = re.compile(r"<Pubmed(?:ArticleSet|Article|BookArticle)[\s>/]")
PUBMED_FIELDS = {
    "journal": ".//Journal/Title",
    "year": ".//PubDate/Year",
    "doi": "./*/ArticleIdList/ArticleId[@IdType='doi']",
}


class Ris(Budgeted):
    """RIS, from Zotero, EndNote, Scopus and others: each record's title and abstract."""

    suffixes, kind = (".ris", ".txt"), "RIS"

    def claims(self, file: InputFile) -> int:
        return 4 * (file.suffix == ".ris" or bool(RIS_START.search(file.head[:500]) and "\nER " in file.head))

    def parse(self, file: InputFile) -> Iterator[Document]:
        from rispy import RisParser

        parser = RisParser(enforce_list_tags=False)  # or else a second AB would be dropped
        for number, lines in enumerate(_ris_records(file), 1):
            [record] = parser.parse_lines(iter(lines))
            record |= record.pop("unknown_tag", {})
            title, abstract = _taken(record, RIS_TITLES), _taken(record, RIS_ABSTRACTS)
            name = next((record[key] for key in RIS_IDS if record.get(key)), f"{file.name}-{number}")
            yield from _citation(file, [*title, *abstract], record | {"id": name[0] if type(name) is list else name})


def _ris_records(file: InputFile) -> Iterator[list[str]]:
    """Each record, with a line for each field. One whose `ER` is missing ends where the next begins."""
    fields: list[list[str]] = []
    for number, line in enumerate(file.lines(), 1):
        field = RIS_FIELD.fullmatch(line.removeprefix("\ufeff").rstrip())
        if field and field[1] in ("TY", "ER") and fields:
            yield [*map(" ".join, fields), "ER  - "]
            fields = []
        if field and field[1] != "ER":
            if not fields and field[1] != "TY":
                raise file.error(number, "this field is outside any record. A record starts with 'TY  - JOUR' or such.")
            fields.append([f"{field[1]}  - {field[2]}"])
        elif fields and line.strip():
            fields[-1].append(line.strip())
    if fields:
        file.notes.add("records with no end (ER), which may have been cut off")
        yield [*map(" ".join, fields), "ER  - "]


def _taken(record: dict[str, Any], names: tuple[str, ...]) -> list[str]:
    """The values of the first of these fields that has any."""
    value: str | list[str] = next((record.pop(name) for name in names if record.get(name)), [])
    return [value] if isinstance(value, str) else value


class PubMedXml(Budgeted):
    """PubMed's XML: each article's title and abstract."""

    suffixes, kind = (".xml",), "PubMed's XML"

    def claims(self, file: InputFile) -> int:
        return 5 * (file.head.lstrip().startswith("<") and bool(PUBMED_START.search(file.head[:2000])))

    def parse(self, file: InputFile) -> Iterator[Document]:
        for _, article in elements(file, ("PubmedArticle", "PubmedBookArticle")):
            titles = (_text(article.find(f".//{name}")) for name in ("ArticleTitle", "VernacularTitle", "BookTitle"))
            sections = [(part.get("Label"), _text(part)) for part in article.iterfind(".//Abstract/AbstractText")]
            abstract = " ".join(f"{label}: {text}" if label else text for label, text in sections if text)
            fields = {"id": "./*/PMID"} | PUBMED_FIELDS
            meta = {name: value for name, path in fields.items() if (value := _text(article.find(path)))}
            yield from _citation(file, [next(filter(None, titles), ""), abstract], meta)


def _text(element: Element | None) -> str:
    return "" if element is None else re.sub(r"\s*\n\s*", " ", "".join(element.itertext())).strip()


def _citation(file: InputFile, passages: list[str], meta: dict[str, Any]) -> Iterator[Document]:
    if any(passages):
        yield Document(BREAK.join(filter(None, passages)), meta=meta)
    else:
        file.notes.add("records left out because they have no title or abstract")
