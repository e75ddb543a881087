"""The kinds of file that are neither prose nor a list of names, so that they can be refused by name."""

import re

OLE = rb"\xd0\xcf\x11\xe0"  # Microsoft's older files
XML = rb"\s*(?:<[?!][^>]*>\s*)*"
EXPORT = "Export its texts, or its names, as CSV"
# What it is, how it starts, its suffixes, and what to do. The first that fits counts.
BINARY_KINDS = (
    ("an Outlook message", None, "msg oft pst ost", "Save it as .eml, or export the folder as mbox"),
    ("an old Word, PowerPoint or Excel file", OLE, "", "Open it, and save it as .docx, .pptx or .xlsx"),
    ("an Apple iWork file", None, "pages key numbers", "Export it as .docx, .pptx or .xlsx"),
    ("a zip, or an Office file", rb"PK\x03\x04", "", "Give it its usual suffix, such as .zip or .docx"),
    ("an archive", rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar *\0", "", "Unpack it first"),
    ("a picture", rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*", "heic webp bmp svg", "Run OCR on it first"),
    ("a database", rb"SQLite format 3\0|.{4}Standard (?:Jet|ACE) DB", "", EXPORT),
    ("a PDF", rb"%PDF-", "pdf", "Save its text as .txt"),
)
TEXT_KINDS = (
    ("an RTF document", rb"\{\\rtf", "rtf", "Save it as .txt"),
    ("a web page", XML + rb"<html|\s*<!doctype html", "html htm mht mhtml", EXPORT),
    ("an OWL or RDF ontology", XML + rb"<(?:rdf:RDF|Ontology)|\s*(?:@prefix |Prefix ?[(:])", "owl rdf ttl nt", EXPORT),
    ("an OBO ontology", rb"\s*(?:format-version:|\[Term\]\s+id:)", "obo", "Give it as a word list (with --words)"),
    ("a flat OpenDocument file", None, "fodt fodp fods", "Save it as .odt, .odp or .ods"),
    ("XML in a format that is not known", rb"\s*<(?:\?xml|!doctype)", "xml nxml xmi tei tcf naf", EXPORT),
    ("JSON", rb'\s*(?:\[\s*)?\{\s*"', "json jsonl ndjson ipynb", EXPORT),
    ("LaTeX or BibTeX", rb"(?:\s*+%[^\n]*)*+\s*(?:\\documentclass|@\w+\{[^\s,]+,)", "tex bib", "Convert it to .docx"),
    ("a file of subtitles", rb"WEBVTT", "srt vtt", "Save its words as .txt"),
    ("a calendar or an address book", rb"BEGIN:V(?:CALENDAR|CARD)", "ics vcf", EXPORT),
    ("a program or its settings", None, "py js yml yaml toml sql", EXPORT),
)


def other_kind(start: bytes, suffix: str, is_text: bool) -> str | None:
    """What a file is and what to do with it, by its first bytes or its suffix; None if it may be plain text."""
    start = start[:4096].removeprefix(b"\xef\xbb\xbf")
    for name, opening, suffixes, remedy in BINARY_KINDS + TEXT_KINDS * is_text:
        if suffix[1:] in suffixes.split() or (opening and re.match(opening, start, re.DOTALL | re.IGNORECASE)):
            return f"{name}. {remedy}."
    return None
