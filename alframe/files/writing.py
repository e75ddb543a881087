"""Writes documents, through the format plugin that is named or that suits the file's name."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from alframe.errors import AlframeError, choices
from alframe.files.reading import Paths, as_task, formats_that, listed
from alframe.files.streams import STDOUT, InputFile, OutputFile, plain_name
from alframe.framework.interfaces import Task
from alframe.framework.registry import Registry
from alframe.text.corpus import Corpus
from alframe.text.documents import Document


def write(
    documents: Iterable[Document] | Corpus,
    path: str | os.PathLike[str],
    format: str | None = None,
    task: str | Task = "ner",
    *,
    inputs: Paths = (),
    registry: Registry | None = None,
) -> None:
    """Write all of the file or none of it, and never over one of `inputs`. What the format cannot hold is logged."""
    registry, path = registry or Registry(), Path(path)
    formats = formats_that("write", registry, format)
    name = format or _suited(path, formats)
    check_output(path, inputs, registry)
    if isinstance(documents, Corpus):
        documents = documents.source or documents.to_documents(documents.spans, documents.labelled)
    file = OutputFile(path, as_task(task, registry))
    formats[name].write(documents, file)
    file.notes.report(path)


def check_output(path: str | os.PathLike[str], inputs: Paths, registry: Registry) -> None:
    """Refuse, before any work is done, an output that cannot be made or that would take an input's place."""
    path = Path(path)
    if not path.parent.is_dir():
        raise AlframeError(f"{path}: there is no folder {path.parent}. Make it first.")
    if not path.exists():
        return
    pairing = formats_that("companions", registry).values()
    for source in filter(Path.exists, listed(inputs)):
        same = [source, *(other.path for format in pairing for other in format.companions(InputFile(source, "")))]
        if any(map(path.samefile, same)) or source.resolve() in path.resolve().parents:
            raise AlframeError(f"{path} is part of the input, and would be lost. Give the output another name.")


def _suited(path: Path, formats: dict[str, Any]) -> str:
    suffix = ".jsonl" if str(path) == STDOUT else plain_name(path.name).suffix.lower()
    suited = [name for name, format in formats.items() if suffix in getattr(format, "writes", format.suffixes)]
    if len(suited) != 1:
        raise AlframeError(
            f"{path}: its name does not tell the format. Name one with --to. {choices('', suited or formats)}"
        )
    return suited[0]
