"""A file's paragraphs as one document."""

from collections.abc import Iterable

from alframe import Document, InputFile
from alframe.limits import MAX_DOCUMENT_CHARACTERS

BREAK = "\n\n"
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")  # so that a note's number is no part of the word before it


def prose(file: InputFile, paragraphs: Iterable[str], **meta: object) -> Document:
    text = BREAK.join(filter(None, map(str.strip, paragraphs)))
    check_length(file, len(text))
    return Document(text, meta={"id": file.name, **meta})


def check_length(file: InputFile, characters: int) -> None:
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise file.over_limit(None, "it", MAX_DOCUMENT_CHARACTERS, "characters")
