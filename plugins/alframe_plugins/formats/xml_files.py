"""XML, read in pieces and within limits. Entities are never expanded or fetched."""

import re
from collections.abc import Collection, Iterator
from itertools import chain
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from alframe import InputFile
from alframe.limits import MAX_DOCUMENT_CHARACTERS, MAX_NESTING

LONGEST_TAG = MAX_DOCUMENT_CHARACTERS // 10
ELEMENT_COST = 50  # what an element counts towards the size of a document
VERSION_1_1 = re.compile(r"""\s*<\?xml\s+version=["']1\.1""")
CONTROL = re.compile(r"&#(?:[1-8]|1[124-9]|2\d|3[01]|x0?[1-8bcef]|x1[\da-f]);", re.IGNORECASE)


def parse(file: InputFile, parser: expat.XMLParserType) -> Iterator[None]:
    """Runs the parser's handlers over the file, and stops after each piece for the caller to take what they made."""

    def refuse_entity(name: str, *_: object) -> NoReturn:
        cause = f"it uses the XML entity {name[:40]!r}, and entities are never expanded or fetched"
        raise file.error(parser.CurrentLineNumber, f"{cause}. Write out its text instead.")

    parser.buffer_text = True
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    fed = 0
    chunks = _without_controls(file.chunks()) if VERSION_1_1.match(file.head) else file.chunks()
    for chunk in chain(chunks, [""]):
        try:
            parser.Parse(chunk if fed else chunk.lstrip(), not chunk)
        except expat.ExpatError as error:
            cause = f"this is not valid XML ({expat.ErrorString(error.code)})"
            raise file.error(error.lineno, f"{cause}. Correct it.") from None
        fed += len(chunk.encode())
        if fed - parser.CurrentByteIndex > LONGEST_TAG:
            raise file.error(parser.CurrentLineNumber, f"the tag is over the limit of {LONGEST_TAG:,} bytes. Close it.")
        yield


def _without_controls(chunks: Iterator[str]) -> Iterator[str]:
    """XML 1.1 allows control characters, such as a page break, and expat does not. A space keeps the offsets."""
    held = ""
    for chunk in chunks:
        text = held + chunk
        end = at if (at := text.find("&", max(len(text) - 8, 0))) >= 0 else len(text)  # a reference may be cut
        if done := CONTROL.sub(" ", text[:end]):
            yield done
        held = text[end:]
    if held:
        yield held


def elements(file: InputFile, names: Collection[str]) -> Iterator[tuple[int, Element]]:
    """Each outermost element that has one of these names, after its line. Names lose their prefixes."""
    parser, done = expat.ParserCreate(), list[tuple[int, Element]]()
    builder: TreeBuilder | None = None
    depth = top = line = size = 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal builder, depth, top, line, size
        name, depth = name.rpartition(":")[2], depth + 1
        check_depth(file, parser, depth)
        if builder is None and name in names:
            builder, top, line, size = TreeBuilder(), depth, parser.CurrentLineNumber, 0
        if builder:
            builder.start(name, attributes)
            grow(ELEMENT_COST + sum(map(len, attributes.values())))

    def end(name: str) -> None:
        nonlocal builder, depth
        if builder:
            element = builder.end(name.rpartition(":")[2])
            if depth == top:
                done.append((line, element))
                builder = None
        depth -= 1

    def characters(data: str) -> None:
        if builder:
            builder.data(data)
            grow(len(data))

    def grow(more: int) -> None:
        nonlocal size
        size += more
        if size > MAX_DOCUMENT_CHARACTERS:
            raise file.over_limit(line, "the element", MAX_DOCUMENT_CHARACTERS, "characters")

    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, characters
    for _ in parse(file, parser):
        yield from done
        done.clear()


def check_depth(file: InputFile, parser: expat.XMLParserType, depth: int) -> None:
    if depth > MAX_NESTING:
        cause = f"this element opens over {MAX_NESTING} levels of nesting, which is the limit"
        raise file.error(parser.CurrentLineNumber, f"{cause}. Check that each tag is closed.")
