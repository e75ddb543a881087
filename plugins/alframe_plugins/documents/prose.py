"""What the readers of running text share."""

import re
from collections.abc import Iterable

from alframe import Document, InputFile
from alframe_plugins.formats.fields import JOINER

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
MINUS = re.compile(r"^[-−–](?=\d)")
PICTURES = "pictures, charts and embedded files left out"
MARGINS = "headers and footers left out"
NEEDS_OCR = "If its pages are pictures, run OCR on them first."


def prose(file: InputFile, paragraphs: Iterable[str], if_empty: str = NEEDS_OCR, **meta: object) -> Document:
    """A file's paragraphs as one document. `if_empty` is the remedy for a file that has none."""
    if not (text := JOINER.join(filter(None, map(str.strip, paragraphs)))):
        raise file.error(None, f"it has no text. {if_empty}")
    return Document(text, meta={"id": file.name} | {key: value for key, value in meta.items() if value})


def raised(text: str) -> str:
    """With its numbers raised, so that a power or a note's number is no part of what stands before it."""
    return MINUS.sub("⁻", text).translate(SUPERSCRIPTS)
