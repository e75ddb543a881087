"""brat's standoff format: a text in NAME.txt, and its annotations in NAME.ann."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path

from alframe import AlframeError, Document, InputFile, OutputFile
from alframe.disk import replacing
from alframe_plugins.formats.offsets import Quoted, located
from alframe_plugins.formats.partial import labelled_parts

SPAN = re.compile(r"T\S*\s+(\S[^\t]{0,200}?)\s(\d{1,15}\s\d{1,15}(?:;\d{1,15}\s\d{1,15})*+)(?:\s(.*))?", re.IGNORECASE)
OTHER = re.compile(r"(?:[REAMN]\d\S*|[#*]\S*)(?:\s|$)", re.IGNORECASE)
ONE_LINE = re.compile(r"\S(?:[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")
UNSAFE_IN_NAMES = re.compile(r"[^\w.-]+|^\.+|\.+$")
DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)  # Windows cannot have such files


class Brat:
    """brat: NAME.txt with NAME.ann. Written to a new folder, or to NAME.ann if there is one document."""

    suffixes = (".ann", ".txt")
    writes = (".ann", "")

    def companions(self, file: InputFile) -> list[InputFile]:
        other = {".ann": ".txt", ".txt": ".ann"}.get(file.suffix)
        return [found] if other and (found := file.beside(other)) else []

    def claims(self, file: InputFile) -> int:
        return 4 * (file.suffix == ".ann" or bool(self.companions(file)))

    def read(self, file: InputFile) -> Iterator[Document]:
        if not (others := self.companions(file)):
            raise file.error(None, "brat needs both NAME.txt and NAME.ann. Put the two in one folder.")
        annotations, source = (file, others[0]) if file.suffix == ".ann" else (others[0], file)
        text = source.text()
        quoted = list(_spans(annotations, text))
        text, spans = located(annotations, [text], quoted)
        gaps = (any(text[a[1] : b[0]].strip() for a, b in pairwise(sorted(span.pieces))) for span in quoted)
        file.notes.add("discontinuous spans read from their first word to their last", sum(gaps))
        file.notes.add("texts with no spans, read as having no entities", not spans)
        yield Document(text, spans, [(0, len(text))], {"id": file.name})

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        parts = labelled_parts(documents, file)
        if file.path.suffix.lower() == ".ann":
            _write_pair(list(islice(parts, 2)), file)
            return
        if (
            file.path.suffix.lower() == ".gz"
            or str(file.path) == "-"
            or file.path.is_file()
            or any(file.path.glob("*"))
        ):
            raise AlframeError(f"{file.path}: brat's files go in a folder. Name a new or empty one.")
        names: set[str] = set()
        with replacing(file.path) as folder:
            folder.mkdir()
            for number, document in enumerate(parts, 1):
                name = UNSAFE_IN_NAMES.sub("_", str(document.meta.get("id", ""))[:50]) or f"{number:06}"
                name = "_" * bool(DEVICES.match(name)) + name
                while name.casefold() in names:
                    name = f"{name}-{number}"
                names.add(name.casefold())
                (folder / f"{name}.txt").write_bytes(_encoded(document.text))
                (folder / f"{name}.ann").write_bytes(_encoded(_annotations(document, file)))


def _spans(file: InputFile, text: str) -> Iterator[Quoted]:
    runs_on = False  # whether the last quote may go on over the next lines
    for number, line in enumerate(file.lines(), 1):
        if span := SPAN.fullmatch(line.strip()):
            numbers = list(map(int, span[2].replace(";", " ").split()))
            pieces = list(zip(numbers[::2], numbers[1::2], strict=True))
            runs_on = "\n" in text[slice(*pieces[-1])]
            yield Quoted(number, pieces, span[1], span[3] or "")
        elif OTHER.match(line):
            file.notes.add("relations, events, attributes and comments left out")
        elif line.strip() and not runs_on:
            raise file.error(number, "this is not a brat annotation. A span is written as T1<tab>LOC 0 5<tab>Tartu.")


def _annotations(document: Document, file: OutputFile) -> str:
    file.notes.add("documents whose fields were left out", bool(document.meta.keys() - {"id"}))
    lines = []
    for number, (start, end, label) in enumerate(document.spans, 1):
        pieces = list(ONE_LINE.finditer(document.text, start, end))  # brat needs a fragment for each line
        name = "_".join(label.split())
        file.notes.add("spans whose label has _ in place of a space", name != label)
        if pieces:
            offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
            quote = " ".join(piece[0] for piece in pieces).replace("\t", " ")
            lines.append(f"T{number}\t{name} {offsets}\t{quote}\n")
    return "".join(lines)


def _write_pair(documents: list[Document], file: OutputFile) -> None:
    if len(documents) != 1:
        raise AlframeError(f"{file.path} can hold exactly one labelled document. Name a new folder instead.")
    text_path: Path = file.path.with_suffix(".txt")
    text = _encoded(documents[0].text)
    exists = text_path.exists()
    if exists and text_path.read_bytes().removeprefix(b"\xef\xbb\xbf") != text:
        raise AlframeError(f"{text_path} holds another text, which would be lost. Give the output another name.")
    with file.text() as out:
        out.write(_annotations(documents[0], file))
        if not exists:
            with replacing(text_path) as draft:
                draft.write_bytes(text)


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace")
