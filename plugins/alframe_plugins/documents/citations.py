"""What reference managers and PubMed export: the title and abstract are the text, and other fields travel with it."""

import re
from collections.abc import Iterator
from typing import Any

from alframe import Document, InputFile
from alframe_plugins.formats.budget import BREAK, Budgeted
from alframe_plugins.formats.xml_files import elements

RIS_START = re.compile(r"^[ \t]*TY\s{1,2}-", re.MULTILINE)
RIS_FIELD = re.compile(r"\s*([A-Z][A-Z0-9])(?:\s\s[-–]\s?|\s[-–](?:\s|$))(.*)")
RIS_TITLES = ("title", "primary_title")
RIS_ABSTRACTS = ("abstract", "notes_abstract")
RIS_IDS = ("id", "accession_number", "doi")
MEDLINE_START = re.compile(r"\s*PMID ?- ", re.IGNORECASE)
MEDLINE_FIELD = re.compile(r"([A-Z][A-Z0-9]{1,3}) {0,3}-(?: (.*))?", re.IGNORECASE)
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
        for number, fields in enumerate(_records(file, RIS_FIELD, "TY"), 1):
            file.notes.add("records with no end (ER), which may have been cut off", fields[-1][0] != "ER")
            lines = [f"{tag}  - {value}" for tag, value in fields if tag != "ER"]
            [record] = parser.parse_lines(iter([*lines, "ER  - "]))
            record |= record.pop("unknown_tag", {})
            title, abstract = _taken(record, RIS_TITLES), _taken(record, RIS_ABSTRACTS)
            name = next((record[key] for key in RIS_IDS if record.get(key)), f"{file.name}-{number}")
            yield from _citation(file, [*title, *abstract], record | {"id": name[0] if type(name) is list else name})


def _taken(record: dict[str, Any], names: tuple[str, ...]) -> list[str]:
    """The values of the first of these fields that has any."""
    value: str | list[str] = next((record.pop(name) for name in names if record.get(name)), [])
    return [value] if isinstance(value, str) else value


class Medline(Budgeted):
    """PubMed's export (MEDLINE or .nbib): the title and abstract are the text, and the other fields travel with it."""

    suffixes, kind = (".nbib", ".medline", ".txt"), "MEDLINE"

    def claims(self, file: InputFile) -> int:
        return 4 * bool(MEDLINE_START.match(file.head))

    def parse(self, file: InputFile) -> Iterator[Document]:
        for fields in _records(file, MEDLINE_FIELD, "PMID"):
            values: dict[str, list[str]] = {}
            for tag, value in fields:
                values.setdefault("id" if tag == "PMID" else tag, []).append(value)
            passages = [*_taken(values, ("TI", "BTI")), *_taken(values, ("AB",))]
            yield from _citation(file, passages, {tag: own[0] if len(own) == 1 else own for tag, own in values.items()})


def _records(file: InputFile, pattern: re.Pattern[str], first: str) -> Iterator[list[tuple[str, str]]]:
    """Each record's tags and values. It starts with the tag `first`, and a value may run on over several lines."""
    fields: list[tuple[str, str]] = []
    for number, line in enumerate(file.lines(), 1):
        if field := pattern.fullmatch(line.removeprefix("\ufeff").rstrip()):
            if field[1].upper() == first:
                yield from [fields] * bool(fields)
                fields = []
            elif not fields or fields[-1][0] == "ER":
                raise file.error(number, f"this field is outside any record. A record starts with the field {first}.")
            fields.append((field[1].upper(), (field[2] or "").strip()))
        elif fields and line.strip():
            if first == "PMID" and not line[0].isspace():
                raise file.error(number, "this is not a MEDLINE field, such as 'TI  - A title'. Indent what runs on.")
            fields[-1] = fields[-1][0], f"{fields[-1][1]} {line.strip()}".lstrip()
    yield from [fields] * bool(fields)


class PubMedXml(Budgeted):
    """PubMed's XML: each article's title and abstract."""

    suffixes, kind = (".xml",), "PubMed's XML"

    def claims(self, file: InputFile) -> int:
        return 5 * (file.head.lstrip().startswith("<") and bool(PUBMED_START.search(file.head[:2000])))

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
        yield Document(BREAK.join(filter(None, passages)), meta=meta)
    else:
        file.notes.add("records left out because they have no title or abstract")
