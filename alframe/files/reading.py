"""Reads any file or folder, through the format plugin that claims it."""

import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from attrs import evolve

from alframe.errors import AlframeError, blame, choices
from alframe.files.public import PUBLIC_CORPORA, public_corpus
from alframe.files.streams import BLOCK, DAMAGE, AnyPath, InputFile, check_unpacked, is_gzip, plain_name, unpack
from alframe.framework.interfaces import Task
from alframe.framework.registry import Registry
from alframe.limits import MAX_LABELS, MAX_NESTING, MAX_UNPACKED_BYTES
from alframe.notes import Notes
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.statements import Mention

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def read(
    paths: Paths, task: str | Task = "ner", format: str | None = None, encoding: str = "utf-8", **options: Any
) -> Corpus:
    """Files or folders as one corpus, with the labels that they hold. It takes the options of `read_documents`."""
    paths = listed(paths)
    notes, place = Notes(), ", ".join(map(str, paths[:3]))
    documents = list(read_documents(paths, task, format, encoding, **options))
    try:
        corpus = Corpus.from_documents(documents, notes=notes)
    except AlframeError as error:
        raise AlframeError(f"{place}: {error}") from None
    if not len(corpus.words):
        raise AlframeError(f"{place} is empty: it has no words. Give a file with some text.")
    notes.report(place)
    return corpus


def read_documents(
    paths: Paths,
    task: str | Task = "ner",
    format: str | None = None,
    encoding: str = "utf-8",
    *,
    text_columns: Sequence[str] = (),
    label_column: str | None = None,
    tag_names: Sequence[str] = (),
    registry: Registry | None = None,
) -> Iterator[Document]:
    """The documents of files, folders or zips, one at a time, with all their spans. What is left out is logged.

    `task` says which labels to read from a file that has several kinds, and `format` is needed only for a file that
    is not recognised. `text_columns` and `label_column` are names, or numbers from 1. `tag_names` names numbered tags.
    """
    registry = registry or Registry()
    try:
        "".encode(encoding)
    except (LookupError, UnicodeError):
        raise AlframeError(f"There is no encoding {encoding!r}. Give one such as utf-8, cp1252 or utf-16.") from None
    formats = formats_that("read", registry, format)
    columns = [text_columns] if isinstance(text_columns, str) else list(map(str, text_columns))
    label = None if label_column is None else str(label_column)
    settings = InputFile(Path(), "", as_task(task, registry), encoding, columns, label, tuple(tag_names))
    # Every path is looked at now, so that a slip in the last name does not show only after the first file is done.
    return _documents([_located(path) for path in listed(paths)], formats, settings, forced=format is not None)


def listed(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def as_task(task: str | Task, registry: Registry) -> Task:
    return task if isinstance(task, Task) else registry.create("task", task)


def formats_that(method: str, registry: Registry, name: str | None = None) -> dict[str, Any]:
    """The formats that have this method, or only the named one."""
    formats = {entry.name: entry.create({}) for entry in registry.entries("format")}
    able = {key: format for key, format in formats.items() if hasattr(format, method)}
    if name is None:
        return able
    if name not in able:
        registry.entry("format", name)
        raise AlframeError(f"alframe cannot {method} the format {name!r}. {choices(name, able)}")
    return {name: registry.create("format", name)}


def _located(path: Path) -> Path:
    name, colon, split = str(path).partition(":")
    if colon and name in PUBLIC_CORPORA and not path.exists():
        return public_corpus(name, split)
    if not path.exists():
        hint = (
            f"For the public corpus, write {name}:train, :dev or :test."
            if name in PUBLIC_CORPORA
            else "Check the path."
        )
        raise AlframeError(f"{path}: there is no such file or folder. {hint}")
    if not (path.is_file() or path.is_dir()):
        raise AlframeError(f"{path} is a device or a pipe. Save its text as a file first.")
    return path


def _documents(paths: list[Path], formats: dict[str, Any], settings: InputFile, forced: bool) -> Iterator[Document]:
    suffixes = {suffix for format in formats.values() for suffix in getattr(format, "suffixes", ())}
    companions: set[str] = set()
    labels: set[str] = set()
    for path in paths:
        found = False
        for file in _files(path, settings, suffixes, forced):
            if str(file.path) in companions:
                found = True
                continue
            _check_packing(file)
            name = next(iter(formats)) if forced else _recognised(file, formats)
            with blame("format", name):
                companions.update(str(other.path) for other in getattr(formats[name], "companions", lambda _: ())(file))
                for document in formats[name].read(file):
                    document, found = _cleaned(document, file), True
                    labels.update(span[2] for span in document.spans)
                    if len(labels) > MAX_LABELS:
                        raise file.error(None, f"it is over the limit of {MAX_LABELS:,} labels. Merge or drop some.")
                    yield document
        settings.notes.report(path)
        if not found:
            raise AlframeError(f"{path} is empty, or has nothing that alframe can read. Give a file with some text.")


def _files(path: Path, settings: InputFile, suffixes: set[str], forced: bool) -> Iterator[InputFile]:
    if path.is_dir():
        yield from _within(path, "", settings, suffixes, forced)
    elif path.suffix.lower() == ".zip":
        try:
            archive = zipfile.ZipFile(path)
        except (*DAMAGE, ValueError, OSError) as error:
            raise AlframeError(f"{path} cannot be unpacked ({error}). Copy or download it again.") from None
        with archive:
            check_unpacked(path, path.stat().st_size, sum(member.file_size for member in archive.infolist()))
            if any("//" in f"/{name}" for name in archive.namelist()):  # zipfile.Path can loop on these for ever
                raise AlframeError(f"{path} holds a file with an absolute or malformed name. Unpack it first.")
            yield from _within(zipfile.Path(archive), "", settings, suffixes, forced)
    else:
        yield evolve(settings, path=path, name=plain_name(path.name).stem)


def _within(folder: AnyPath, prefix: str, settings: InputFile, suffixes: set[str], forced: bool) -> Iterator[InputFile]:
    if prefix.count("/") > MAX_NESTING:
        raise AlframeError(f"{folder} is over the limit of {MAX_NESTING} folders deep. Move its files up.")
    children: list[AnyPath] = list(folder.iterdir())
    for path in sorted(children, key=lambda path: path.name):
        file = evolve(settings, path=path, name=prefix + plain_name(path.name).stem)
        if not path.name or path.name.startswith((".", "__MACOSX")):
            continue
        if path.is_dir() and not (isinstance(path, Path) and path.is_symlink()):
            yield from _within(path, f"{prefix}{path.name}/", settings, suffixes, forced)
        elif path.is_file() and (file.suffix in suffixes or (forced and not file.suffix)):
            yield file
        else:
            settings.notes.add(f"files skipped for their suffix ({file.suffix or 'none'})")


def _check_packing(file: InputFile) -> None:
    """Meets the limit on unpacking in the time that it takes to unpack, rather than to parse."""
    for _ in islice(unpack(file.path), MAX_UNPACKED_BYTES // BLOCK + 1):
        if not is_gzip(file.path):
            break


def _recognised(file: InputFile, formats: dict[str, Any]) -> str:
    claims = {}
    for name, format in formats.items():
        with blame("format", name):
            claims[name] = format.claims(file) if hasattr(format, "claims") else 3 * (file.suffix in format.suffixes)
    best = [name for name, claim in claims.items() if claim == max(claims.values()) > 0]
    if not best and "\0" in file.head:
        raise file.not_text(None)
    if len(best) != 1:
        cause = f"it could be {' or '.join(best)}" if best else "its format is not known"
        raise file.error(None, f"{cause}. Name the format with --from. {choices('', best or formats)}")
    return best[0]


def _cleaned(document: Document, file: InputFile) -> Document:
    """Spans lose the white space at their edges, and text loses half characters, which cannot be stored."""
    text = document.text
    if not file.task.spans and "pos" in document.columns:  # as a feature, it would give the answers away
        document = evolve(
            document, columns={name: values for name, values in document.columns.items() if name != "pos"}
        )
    if not text.isascii() and HALF_CHARACTER.search(text):
        text, count = HALF_CHARACTER.subn("\ufffd", text)
        file.notes.add("halves of characters replaced by U+FFFD", count)
        document = evolve(document, text=text)
    if all(start < end and not (text[start].isspace() or text[end - 1].isspace()) for start, end, _ in document.spans):
        return document
    spans = []
    for start, end, label in document.spans:
        if inner := text[start:end].strip():
            first = text.index(inner, start)
            spans.append(Mention(first, first + len(inner), label))
    file.notes.add("spans left out because they hold no text", len(document.spans) - len(spans))
    return evolve(document, spans=spans)
