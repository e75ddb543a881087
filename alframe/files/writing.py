"""Writes documents, through the format plugin that is named or that suits the file's name."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from attrs import frozen

from alframe.errors import AlframeError, choices
from alframe.files.finding import Paths, formats_that, listed
from alframe.files.reading import as_task
from alframe.files.streams import STDOUT, InputFile, OutputFile, plain_name
from alframe.framework.interfaces import Task
from alframe.framework.registry import Registry
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.facts import IDENTIFIER

MODEL = "model"
MODEL_SUFFIXES = (".alf", ".alframe")


def write(
    documents: Iterable[Document] | Corpus,
    path: str | os.PathLike[str],
    format: str | None = None,
    task: str | Task = "ner",
    *,
    inputs: Paths = (),
    registry: Registry | None = None,
) -> None:
    """Write all of the file or none of it. What the format cannot hold is logged.

    It is an error if the file would be empty, or would replace one of `inputs` or a file of another kind.
    """
    registry, path = registry or Registry(), Path(path)
    name = suited_format(path, format, registry)
    check_output(path, inputs, registry, name)
    file = OutputFile(path, as_task(task, registry))
    writer = registry.create("format", name)
    writer.write(_some(_documents(documents), file, writer), file)
    file.notes.report(path)


@frozen
class Preview:
    """What writing some documents in a format would leave out."""

    spans: int  # all that the documents show
    spans_left_out: int
    notes: dict[str, int]  # all that `write` would log, as in {"documents whose fields were left out": 3}
    error: str | None  # why `write` would refuse, as when nothing would be kept


def preview(
    documents: Iterable[Document] | Corpus, format: str, task: str | Task = "ner", *, registry: Registry | None = None
) -> Preview:
    """Tries the format out, in a file that is thrown away."""
    registry, held = registry or Registry(), list(_documents(documents))
    writer, error = formats_that("write", registry, format)[format], None
    with tempfile.TemporaryDirectory() as folder:
        file = OutputFile(Path(folder, "preview" + usual_suffix(format, registry)), as_task(task, registry))
        try:
            writer.write(_some(held, file, writer), file)
        except AlframeError as refusal:
            error = str(refusal).replace(str(file.path), "The file")
    spans, notes = sum(len(document.spans) for document in held), dict(file.notes.counts)
    lost = sum(count for what, count in notes.items() if what.startswith("spans left out"))
    return Preview(spans, spans if error else lost, notes, error)


def usual_suffix(format: str, registry: Registry) -> str:
    """The suffix for one file that holds any number of documents in this format."""
    writer = registry.create("format", format)
    return getattr(writer, "usual_suffix", None) or [*getattr(writer, "writes", ()), *writer.suffixes, ".txt"][0]


def check_output(path: str | os.PathLike[str], inputs: Paths, registry: Registry, kind: str | None = None) -> None:
    """Refuse, before any work is done, an output that cannot be made or that would take an input's place.

    With a `kind`, which is "model" or the name of a format, the output may replace only a file of that kind.
    """
    path = Path(path)
    if not path.parent.is_dir():
        raise AlframeError(f"{path}: there is no folder {path.parent}. Make it first.")
    if not path.exists() or str(path) == STDOUT:
        return
    pairing = formats_that("companions", registry).values()
    for source in filter(Path.exists, listed(inputs)):
        same = [source, *(other.path for format in pairing for other in format.companions(InputFile(source, "")))]
        if any(other.exists() and path.samefile(other) for other in same) or source.resolve() in path.resolve().parents:
            raise AlframeError(f"{path} is part of the input, and would be lost. Give the output another name.")
    if kind and path.is_file() and (held := _other_kind(InputFile(path, ""), kind, registry)):
        raise AlframeError(f"{path} is {held}, and would be lost. Give the output another name, or delete it first.")


def _other_kind(file: InputFile, kind: str, registry: Registry) -> str | None:
    """What the file is, unless an output of this kind may replace it."""
    if not file.magic:
        return None
    if file.magic.startswith(b"SQLite format 3"):
        return "a database, such as a project's"
    if _holds_model(file):
        return None if kind == MODEL else "a model"
    if kind == MODEL:
        return None if file.suffix in MODEL_SUFFIXES else "not a model"
    replaces = getattr(registry.create("format", kind), "replaces", lambda _: True)
    return None if replaces(file) else f"not a file of the kind that the format {kind!r} writes"


def _documents(documents: Iterable[Document] | Corpus) -> Iterable[Document]:
    if isinstance(documents, Corpus):
        return documents.source or documents.to_documents(documents.spans, documents.labelled)
    return documents


def _some(documents: Iterable[Document], file: OutputFile, writer: object) -> Iterator[Document]:
    """Counts the facts that the format does not list in its `holds`."""
    document, holds = None, getattr(writer, "holds", ())
    for document in documents:
        if document.facts:
            named = (name for some in document.attributes.values() for name in some if name != IDENTIFIER)
            for kind, count in (("attributes", len(list(named))), ("relations", len(document.relations))):
                file.notes.add(f"{kind} left out, since this format has no place for them", count * (kind not in holds))
        yield document
    if document is None:
        raise AlframeError(f"{file.path} would be empty, so it was not written: there are no texts. Give some.")


def suited_format(path: str | os.PathLike[str], format: str | None, registry: Registry) -> str:
    """The format that `write` would use: the one that is named, or else the one that suits the file's name."""
    formats, path = formats_that("write", registry, format), Path(path)
    if format:
        return format
    suffix = ".jsonl" if str(path) == STDOUT else plain_name(path.name).suffix.lower()
    suited = [name for name, format in formats.items() if suffix in getattr(format, "writes", format.suffixes)]
    if len(suited) != 1:
        raise AlframeError(
            f"{path}: its name does not tell the format. Name one with --to. {choices('', suited or formats)}"
        )
    return suited[0]


def is_model(path: Path) -> bool:
    """Whether this names a model, by its suffix or its first bytes."""
    file = InputFile(path, "")
    return file.suffix in MODEL_SUFFIXES or (path.is_file() and _holds_model(file))


def _holds_model(file: InputFile) -> bool:
    return file.magic.startswith(b"PK") and file.magic[30:40] == b"model.json"  # the name of a zip's first member
