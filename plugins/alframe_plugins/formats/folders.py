"""What the formats with a file for each document share: brat, WebAnno TSV and XMI."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from attrs import evolve

from alframe import (
    AlframeError,
    Document,
    Fact,
    InputFile,
    Mention,
    OutputFile,
    Source,
    Statement,
    Topic,
    intersect_ranges,
    merge_ranges,
    topics_of,
)
from alframe_plugins.formats import facts, marks
from alframe_plugins.formats.checks import at_line
from alframe_plugins.formats.json_output import dumps
from alframe_plugins.formats.mark_files import load_marks, mark_file, save_mark
from alframe_plugins.formats.partial import NO_FIELDS, labelled_parts
from alframe_plugins.formats.survey import Place, Surveyed, parts_of

MARKS = "alframe.marks"  # a file beside the documents, with the mark of each that is guessed or has no spans
IMPORTED = "INITIAL_CAS"  # INCEpTION's name for the version of a text that nobody has worked on
UNSAFE_IN_NAMES = re.compile(r"[^\w.-]+|^\.+|\.+$")
DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)  # Windows cannot have such files


class FilePerDocument(Surveyed):
    """Written to a new folder or a zip, or to one file if there is one document."""

    suffixes: tuple[str, ...]
    usual_suffix = ".zip"
    saves_unopened = True
    folder_is_one_file = True
    marks_spans = True  # whether a span itself can say that it is a guess

    def __init__(self) -> None:
        super().__init__()
        self._marks: dict[str, dict[str, Any]] = {}

    def files(self, document: Document, file: OutputFile) -> dict[str, bytes]:
        """The document's files, by suffix."""
        raise NotImplementedError

    def settings(self, labels: list[str], topics: list[Topic], file: OutputFile) -> dict[str, bytes]:
        """The files that a folder needs only once, by name."""
        return {}

    def workplace(self, file: InputFile) -> Place:
        return parts_of(file)[:-1]

    def companions(self, file: InputFile) -> list[InputFile]:
        return [*file.in_folder(MARKS), *mark_file(file)]

    def replaces(self, file: InputFile) -> bool:
        """A zip tells its kind by its first member."""
        if file.magic.startswith(b"PK"):
            first = file.magic[30 : 30 + int.from_bytes(file.magic[26:28], "little")]
            return first.decode("utf-8", "replace").endswith(self.suffixes[0])
        return bool(self.claims(file))  # type: ignore[attr-defined]

    def marked(self, document: Document, file: InputFile) -> Document:
        """The document as its file's marks, or its folder's, describe it. They know more than those on its spans."""
        if (folder := str(file.path.parent)) not in self._marks:
            self._marks[folder] = next(map(load_marks, file.in_folder(MARKS)), {})
        beside = mark_file(file)
        if not (mark := load_marks(beside[0]) if beside else self._marks[folder].get(_stem(file))):
            return document
        spans = [Mention(*span, span.confidence, identifier=span.identifier) for span in document.spans]
        with at_line((beside or file.in_folder(MARKS))[0], None):
            return marks.marked(evolve(document, spans=spans, statements=()), mark, file)

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        parts = labelled_parts(documents, file)
        if file.is_stdout or file.path.name.lower().removesuffix(".gz").endswith(self.suffixes):
            if len(some := list(islice(parts, 2))) > 1:
                raise AlframeError(f"{file.path} can hold exactly one labelled document. Name a new folder or a .zip.")
            file.notes.add(NO_FIELDS, bool(some[0].meta.keys() - {"id"}))
            self.write_one(some[0], file)
            save_mark(marks.mark(some[0]) if self._hides_guesses(some[0]) or not some[0].spans else None, file)
            return
        names, labels, listed, kinds = set[str](), set[str](), {}, dict[object, Fact]()
        with file.folder() as save:
            for number, document in enumerate(parts, 1):
                name = _free_name(str(document.meta.get("id", "")), number, names)
                for suffix, content in self.files(document, file).items():
                    save(name + suffix, content)
                file.notes.add(NO_FIELDS, bool(document.meta.keys() - {"id"}))
                labels.update(span[2] for span in document.spans)
                kinds |= {(f.name, f.value, f.head[2], f.tail[2]): f for f in document.facts if f.value}
                if marks.is_needed(document):
                    listed[name] = marks.mark(document)
            for name, content in self.settings(sorted(labels), topics_of(kinds.values()), file).items():
                save(name, content)
            if listed:
                save(MARKS, dumps(listed).encode("utf-8", "backslashreplace"))

    def _hides_guesses(self, document: Document) -> bool:
        """Whether its own file would not show them. One span that is marked shows that the text around it is too."""
        guessed = marks.guessed_ranges(document)
        shows = self.marks_spans and intersect_ranges(guessed, merge_ranges(document.spans))
        return bool((guessed and not shows) or facts.mark(document))

    def write_one(self, document: Document, file: OutputFile) -> None:
        with file.binary() as out:
            out.write(self.files(document, file)[self.suffixes[0]])


class InceptionFiles(FilePerDocument):
    """A project's archive has annotation/DOCUMENT/PERSON.tsv, and the settled version in curation/DOCUMENT/.

    XMI lies one level deeper, in a zip with its type system.
    """

    def workplace(self, file: InputFile) -> Place:
        parts, depth = parts_of(file), _depth_in_project(file)
        return (*parts[:-depth], parts[-1]) if depth else parts[:-1]

    def companions(self, file: InputFile) -> list[InputFile]:
        """A project's archive also has each text as it was imported, without its labels."""
        if not (depth := _depth_in_project(file)) or file.path.name.startswith(IMPORTED):
            return super().companions(file)
        folder = Path(str(file.path)).parents[depth - 2]
        return [evolve(file, path=folder.parent.parent / "source" / folder.name)]

    def attributed(self, document: Document, file: InputFile) -> Iterator[Document]:
        """The document with its id and its source."""
        person = _stem(file)
        if not (depth := _depth_in_project(file)):
            yield evolve(document, meta={"id": file.name})
        elif person != IMPORTED:
            stage, name = parts_of(file)[-depth - 1 :][:2]
            document = evolve(document, meta={"id": name})
            source, seen = (Source(stage, "person"), 0) if stage == "curation" else (Source(person, "person"), None)
            is_opened = document.spans or stage == "curation"
            said = Statement(source, document.labelled, document.spans, seen=seen)
            yield document.saying([said]) if is_opened and not document.statements else document


def _stem(file: InputFile) -> str:
    return file.path.name.removesuffix(".gz").rpartition(".")[0]


def _depth_in_project(file: InputFile) -> int:
    """How far below a project's annotation/ or curation/ the file lies; 0 if it is in neither."""
    parts = ("", "", "", *parts_of(file))
    return next((n for n in (2, 3) if parts[-n - 1] in ("annotation", "curation") and "." in parts[-n]), 0)


def _free_name(wanted: str, number: int, taken: set[str]) -> str:
    name = UNSAFE_IN_NAMES.sub("_", wanted[:50]) or f"{number:06}"
    name = "_" * bool(DEVICES.match(name)) + name
    while name.casefold() in taken:
        name = f"{name}-{number}"
    taken.add(name.casefold())
    return name
