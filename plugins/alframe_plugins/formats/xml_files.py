"""XML, for readers that run within the budget. Entities are never expanded or fetched."""

import html
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from alframe import InputFile

VERSION_1_1 = re.compile(r"""\s*<\?xml\s+version=["']1\.1""")
CONTROL = re.compile(r"&#(?:[1-8]|1[124-9]|2\d|3[01]|x0?[1-8bcef]|x1[\da-f]);", re.IGNORECASE)
SAFELY = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}
ENTITY = "it defines or uses XML entities, which are never expanded or fetched"


def is_xml(file: InputFile) -> bool:
    return file.head.lstrip().startswith("<")


def defines_entities(element: Any) -> bool:
    return (declared := element.getroottree().docinfo.internalDTD) is not None and bool(declared.entities())


def elements(file: InputFile, *names: str) -> Iterator[Any]:
    """Each element that has one of these names, one at a time; with no names, the root."""
    from lxml import etree

    tags = [f"{{*}}{name}" for name in names]
    parser = etree.XMLPullParser(["end"] * bool(names), tag=tags or None, encoding="utf-8", **SAFELY)
    # XML 1.1 allows control characters, such as a page break, and lxml does not. A space keeps the offsets.
    chunks = (CONTROL.sub(" ", block) for block in file.blocks()) if VERSION_1_1.match(file.head) else file.chunks()
    try:
        for chunk in chain([next(chunks, "").lstrip()], chunks, [None]):
            last = parser.close() if chunk is None else parser.feed(chunk.encode())
            for element in [found for _, found in parser.read_events()] if names else [last] * (chunk is None):
                for entity in list(element.iter(etree.Entity)):  # a DTD may take some from HTML, such as &alpha;
                    entity.tail = html.unescape(entity.text) + (entity.tail or "")
                    if entity.tail.startswith(entity.text):
                        raise file.error(entity.sourceline, f"{ENTITY}. Write out their text.")
                if defines_entities(element):
                    raise file.error(None, f"{ENTITY}. Write out their text.")
                etree.strip_elements(element, etree.Entity, with_tail=False)
                yield element
                element.clear()
    except etree.XMLSyntaxError as error:
        cause = "it nests over the limit of 256 levels" if "depth" in error.msg else error.msg.split(", line")[0]
        raise file.error(error.lineno, f"this is not valid XML ({cause}). Correct it.") from None


def name_of(element: Any) -> str:
    """Without its namespace, and in lower case."""
    return element.tag.rpartition("}")[2].lower()
