"""brat's standoff format: a text in NAME.txt, and its annotations in NAME.ann."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise, product
from pathlib import Path

from alframe import AlframeError, Document, Fact, InputFile, Mention, OutputFile, RangeIndex, Span, Topic
from alframe.disk import replacing
from alframe_plugins.formats import facts, marks
from alframe_plugins.formats.checks import as_confidence
from alframe_plugins.formats.folders import FilePerDocument
from alframe_plugins.formats.offsets import Quoted, located

SPAN = re.compile(r"([Tt]\S*)\s+(\S[^\t]{0,200}?)\s(\d{1,15}\s\d{1,15}(?:;\d{1,15}\s\d{1,15})*+)(?:\s(.*))?")
OTHER = re.compile(r"(?:[REAMN]\d\S*|[#*]\S*)(?:\s|$)", re.IGNORECASE)
# What alframe knows about a span is a note on it, which brat shows when the mouse is over it.
ALFRAME_NOTE = re.compile(r"#\S*\s+AnnotatorNotes (T\S*)\s+((?:guess|confidence|identifier):.*)")
REFERENCE = re.compile(r"N\d+\s+Reference (T\S*) (\S+)")
RELATION = re.compile(r"R\S*\s+(\S+) [^\s:]+:(\S+) [^\s:]+:(\S+)\s*")
ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+) (T\S*)(?: (\S+))?\s*")  # one with no value is a flag
FRAGMENT = re.compile(r"\S(?:[^\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")  # brat takes no tab or line break in one
SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")


class Brat(FilePerDocument):
    """brat: NAME.txt with NAME.ann. Written to a new folder or a zip, or to NAME.ann if there is one document."""

    suffixes = (".ann", ".txt")
    writes = (".zip", ".ann", "")
    holds = facts.BOTH

    def __init__(self) -> None:
        super().__init__()
        self._has_relations, self._flags = False, set[tuple[str, str]]()

    def prepare(self, files: Sequence[InputFile]) -> None:
        """To lack a relation or a flag says something only if some file has one: for a flag, on the same label."""
        for file in filter(None, (file if file.suffix == ".ann" else _other_half(file) for file in files)):
            with suppress(AlframeError):  # reading the file will report it
                lines = [line.strip() for line in file.lines()]
                self._has_relations |= any(map(RELATION.fullmatch, lines))
                if flags := [found for found in map(ATTRIBUTE.fullmatch, lines) if found and not found[3]]:
                    labels = {span[1]: span[2] for span in map(SPAN.fullmatch, lines) if span}
                    self._flags.update((flag[1], labels[flag[2]]) for flag in flags if flag[2] in labels)
        super().prepare(files)

    def companions(self, file: InputFile) -> list[InputFile]:
        if not (other := _other_half(file)):
            return []
        return [other, *super().companions(file if file.suffix == ".ann" else other), *file.in_folder(*SETTINGS)]

    def claims(self, file: InputFile) -> int:
        return 4 * (file.suffix == ".ann" or bool(_other_half(file)))

    def documents(self, file: InputFile) -> Iterator[Document]:
        if not (other := _other_half(file)):
            raise file.error(None, "brat needs both NAME.txt and NAME.ann. Put the two in one folder.")
        annotations, source = (file, other) if file.suffix == ".ann" else (other, file)
        text = source.text()
        quoted, notes, names = _annotations_of(annotations, text)
        text, found = located([text], quoted, file.notes, annotations)
        gaps = (any(text[a[1] : b[0]].strip() for a, b in pairwise(sorted(span.pieces))) for span in quoted)
        file.notes.add("discontinuous spans read from their first word to their last", sum(gaps))
        spans = [
            Mention(*span, as_confidence(note.get("confidence")), identifier=note.get("identifier"))
            for span, note in zip(found, notes, strict=True)
        ]
        said = list(self._facts(annotations, dict(zip(names, spans, strict=True))))
        document = Document(text, spans, [(0, len(text))], {"id": file.name}, facts=said)
        if guessers := [note["guess"] for note in notes if "guess" in note]:
            answers = [span for span, note in zip(spans, notes, strict=True) if "guess" not in note]
            document = marks.guessed_but_for(document, answers, guessers[0] or file.name)
        yield self.marked(document, annotations)

    def _facts(self, file: InputFile, spans: Mapping[str, Span]) -> Iterator[Fact]:
        flagged = set()
        for line in map(str.strip, file.lines()):
            if link := RELATION.fullmatch(line):
                yield from facts.relation(link[1], spans.get(link[2]), spans.get(link[3]), file.notes)
            elif (said := ATTRIBUTE.fullmatch(line)) and said[2] in spans:
                flagged.add((said[1], spans[said[2]]))
                yield from facts.attribute(said[1], spans[said[2]], said[3] or True, file.notes)
        for (name, label), span in product(sorted(self._flags), spans.values()):
            if span[2] == label and (name, span) not in flagged:
                yield from facts.attribute(name, span, False, file.notes)
        if self._has_relations:
            yield facts.none_else(spans.values())

    def files(self, document: Document, file: OutputFile) -> dict[str, bytes]:
        return {".ann": _encoded("".join(_lines(document, file))), ".txt": _encoded(document.text)}

    def settings(self, labels: list[str], topics: list[Topic], file: OutputFile) -> dict[str, bytes]:
        names = "".join(f"{name}\n" for name in dict.fromkeys(map(_without_spaces, labels)))
        overlaps = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
        relations, attributes = [overlaps], []
        for topic in topics:
            name, values = _without_spaces(topic.name), "|".join(map(_without_spaces, topic.values))
            groups = [list(map(_without_spaces, group)) for group in topic.labels]
            if topic.is_relation:
                relations += [f"{name}\tArg1:{head}, Arg2:{tail}" for head, tail in groups]
            else:
                attributes.append(f"{name}\tArg:{'|'.join(label for (label,) in groups)}, Value:{values}")
        lines = "\n".join(["[relations]", *relations, "", "[events]", "", "[attributes]", *attributes])
        return {SETTINGS[0]: _encoded(f"[entities]\n{names}\n{lines}\n")}

    def write_one(self, document: Document, file: OutputFile) -> None:
        if file.path.suffix.lower() != ".ann":
            raise AlframeError(f"{file.path}: brat's files go in a folder. Name a new or empty one, or a .zip.")
        text_path: Path = file.path.with_suffix(".txt")
        contents, exists = self.files(document, file), text_path.exists()
        if exists and text_path.read_bytes().removeprefix(b"\xef\xbb\xbf") != contents[".txt"]:
            raise AlframeError(f"{text_path} holds another text, which would be lost. Give the output another name.")
        with file.binary() as out:
            out.write(contents[".ann"] or b"\n")
            if not exists:
                with replacing(text_path) as draft:
                    draft.write_bytes(contents[".txt"])


def _other_half(file: InputFile) -> InputFile | None:
    other = {".ann": ".txt", ".txt": ".ann"}.get(file.suffix)
    return file.beside(other) if other else None


def _annotations_of(file: InputFile, text: str) -> tuple[list[Quoted], list[dict[str, str]], list[str]]:
    """The spans, what is noted on each, and their names."""
    spans, names, notes = [], [], dict[str, dict[str, str]]()
    runs_on = False  # whether the last quote may go on over the next lines
    for number, line in enumerate(file.lines(), 1):
        if span := SPAN.fullmatch(line.strip()):
            numbers = list(map(int, span[3].replace(";", " ").split()))
            pieces = list(zip(numbers[::2], numbers[1::2], strict=True))
            runs_on = "\n" in text[slice(*pieces[-1])]
            spans.append(Quoted(number, pieces, span[2], span[4] or ""))
            names.append(span[1])
        elif note := ALFRAME_NOTE.match(line):
            items = (item.partition(":") for item in re.split(r"; (?=confidence:|identifier:)", note[2]))
            notes.setdefault(note[1], {}).update((key, value.strip()) for key, _, value in items)
        elif reference := REFERENCE.match(line):
            notes.setdefault(reference[1], {})["identifier"] = reference[2]
        elif OTHER.match(line):
            is_fact = RELATION.fullmatch(line.strip()) or ATTRIBUTE.fullmatch(line.strip())
            file.notes.add("events, their attributes, equivalences and comments left out", not is_fact)
        elif line.strip() and not runs_on:
            raise file.error(number, "this is not a brat annotation. A span is written as T1<tab>LOC 0 5<tab>Tartu.")
    return spans, [notes.get(name, {}) for name in names], names


def _lines(document: Document, file: OutputFile) -> Iterator[str]:
    guessed, notes = RangeIndex(marks.guessed_ranges(document)), []
    for number, span in enumerate(document.spans, 1):
        start, end, label = span
        file.notes.add("spans whose label has _ in place of a space", _without_spaces(label) != label)
        if pieces := list(FRAGMENT.finditer(document.text, start, end)):
            offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
            yield f"T{number}\t{_without_spaces(label)} {offsets}\t{' '.join(piece[0] for piece in pieces)}\n"
            known = ({"guess": marks.guesser(document)} if guessed.touching(start, end) else {}) | marks.details(span)
            if note := " ".join("; ".join(f"{key}: {value}" for key, value in known.items()).split()):
                notes.append(f"#{number}\tAnnotatorNotes T{number}\t{note}\n")
    for number, (head, tail, fact) in enumerate(facts.numbered(document), 1):
        yield f"R{number}\t{_without_spaces(fact.name)} Arg1:T{head + 1} Arg2:T{tail + 1}\t\n"
    places = facts.places(document)
    chosen = ((places[span] + 1, *item) for span, named in facts.values(document).items() for item in named.items())
    for number, (place, name, value) in enumerate(sorted(chosen), 1):
        yield f"A{number}\t{_without_spaces(name)} T{place} {_without_spaces(value)}\n"
    yield from notes


def _without_spaces(label: str) -> str:
    return "_".join(label.split())


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace")
