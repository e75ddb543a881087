"""Reads any file or folder, through the format plugin that claims it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, get_args

from attrs import Factory, define, evolve

from alframe.errors import AlframeError, blame, choices
from alframe.files.cleaning import cleaned
from alframe.files.finding import Paths, distinct_names, files_at, formats_that, listed, located, recognised
from alframe.files.label_sets import LabelSets
from alframe.files.streams import Empty, InputFile
from alframe.framework.interfaces import Task
from alframe.framework.registry import Registry
from alframe.limits import MAX_LABELS
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.notes import Notes, logger
from alframe.text.spool import Spool

ALL_SKIPPED = "None of the files could be read. Mend them, or give others."
GUESSES = "texts with guesses, which are not answers (to overrule: --checked)"


def read(
    paths: Paths, task: str | Task = "ner", format: str | None = None, encoding: str = "utf-8", **options: Any
) -> Corpus:
    """Files or folders as one corpus, with the labels that they hold. It takes the options of `read_documents`."""
    paths, registry = listed(paths), options.pop("registry", None) or Registry()
    notes, place, task = Notes(), ", ".join(map(str, paths[:3])), as_task(task, registry)
    documents = list(read_documents(paths, task, format, encoding, registry=registry, **options))
    try:
        corpus = Corpus.from_documents(documents, notes=notes, nested=task.nested)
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
    id_column: str | None = None,
    tag_names: Sequence[str] = (),
    empty: Empty | None = None,
    checked: bool = False,
    skip_bad: bool = False,
    own_labels: bool = False,
    expect_guesses: bool = False,
    on_file: Callable[[InputFile], object] = id,
    registry: Registry | None = None,
) -> Iterator[Document]:
    """The documents of files, folders or zips, one at a time, with all their spans. What is left out is logged.

    `task` says which labels to read from a file that has several kinds, and `format` is needed only for a file that
    is not recognised. The columns are names, or numbers from 1. `tag_names` names numbered tags. `empty` says whether
    a text with no spans has "no-entities" or is "unlabelled". With `checked`, guesses are taken as answers. With
    `skip_bad`, a file that cannot be read is logged and passed over. With `own_labels`, all the files are read
    first, and those that share no label, such as one of diseases and one of drugs, each tell only of their own.
    That some labels are guesses is logged too, unless you `expect_guesses`. `on_file` hears of each file in turn.
    """
    registry = registry or Registry()
    if empty not in (None, *get_args(Empty)):
        raise AlframeError(f"`empty` cannot be {empty!r}. {choices(str(empty), get_args(Empty))}")
    settings = InputFile(
        Path(),
        "",
        as_task(task, registry),
        encoding,
        [text_columns] if isinstance(text_columns, str) else list(map(str, text_columns)),
        None if label_column is None else str(label_column),
        tuple(tag_names),
        id_column=None if id_column is None else str(id_column),
        empty=empty,
        skip_bad=skip_bad,
    )
    formats = formats_that("read", registry, format)
    reading = _Reading(formats, settings, format, checked, expect_guesses, on_file)
    # Every path is looked at now, so that a slip in the last name does not show only after the first file is done.
    return reading.documents([located(path) for path in listed(paths)], own_labels)


def as_task(task: str | Task, registry: Registry) -> Task:
    return task if isinstance(task, Task) else registry.create("task", task)


class _Found(NamedTuple):
    given: Path  # the path that led to it
    file: InputFile
    format: str


@define
class _Reading:
    formats: dict[str, Any]
    settings: InputFile
    forced: str | None
    checked: bool
    expect_guesses: bool
    on_file: Callable[[InputFile], object]
    _count: int = 0  # the documents of the files that were read to their end
    _companions: set[Path] = Factory(set)
    _sets: LabelSets = Factory(LabelSets)
    _excused: set[Path] = Factory(set)  # paths that may give nothing: read with another, or skipped

    def documents(self, paths: list[Path], own_labels: bool) -> Iterator[Document]:
        if own_labels:
            with Spool(self._with_their_files(paths), _characters) as found:
                yield from self._sets.narrowed(found)
        else:
            yield from map(itemgetter(1), self._with_their_files(paths))
            self._sets.report_other_jobs()

    def _with_their_files(self, paths: list[Path]) -> Iterator[tuple[str, Document]]:
        notes = {path: Notes() for path in paths}
        with ExitStack() as archives:
            found = [one for path in paths for one in self._find(path, notes[path], len(paths) > 1, archives)]
            by_path: dict[Path, list[_Found]] = {path: [] for path in paths}
            for one in self._prepared(found):
                by_path[one.given].append(one)
            for path, files in by_path.items():
                before = self._count
                for one in files:
                    with self._excusing(path, len(found) > 1), ExitStack() as held:
                        documents = self._read(evolve(one.file), one.format)
                        # No half of a bad file gets in.
                        yield from (
                            held.enter_context(Spool(documents, _characters)) if self.settings.skip_bad else documents
                        )
                notes[path].report(path)
                is_merged = self._count and any(hasattr(self.formats[one.format], "prepare") for one in files)
                if self._count == before and not is_merged and path not in self._excused:
                    with self._excusing(path, len(paths) > 1):
                        raise _nothing_in(path)
        if paths and not self._count:
            raise AlframeError(ALL_SKIPPED) if self._excused and self.settings.skip_bad else _nothing_in(paths[0])
        self._sets.report_spellings()

    def _find(self, path: Path, notes: Notes, several: bool, archives: ExitStack) -> list[_Found]:
        suffixes = {suffix for format in self.formats.values() for suffix in getattr(format, "suffixes", ())}
        files: list[InputFile] = []
        with self._excusing(path, several):
            files = files_at(path, evolve(self.settings, notes=notes), archives)
        found, others = [], []
        for file in files:
            is_known = file.suffix in suffixes or (self.forced and not file.suffix)
            if Path(str(file.path)) in self._companions:
                self._excused.add(path)
            elif file.path == path or (is_known and file.path.is_file()):
                with self._excusing(path, several or len(files) > 1):
                    found.append(_Found(path, file, self._format_of(evolve(file))))  # the copy takes the cached head
            else:
                others.append(file)
        for file in others:
            is_skipped = Path(str(file.path)) not in self._companions
            notes.add(f"files skipped for their suffix ({file.suffix or 'none'})", is_skipped)
        return found

    def _format_of(self, file: InputFile) -> str:
        file.check_packing()
        name = self.forced or recognised(file, self.formats)
        with blame("format", name):
            companions = getattr(self.formats[name], "companions", lambda _: ())(file)
        self._companions.update(Path(str(other.path)) for other in companions)
        return name

    def _prepared(self, found: list[_Found]) -> list[_Found]:
        names = distinct_names([(one.given, one.file) for one in found])
        found = [one._replace(file=evolve(one.file, name=name)) for one, name in zip(found, names, strict=True)]
        for name in {one.format for one in found if hasattr(self.formats[one.format], "prepare")}:
            with blame("format", name):
                self.formats[name].prepare([one.file for one in found if one.format == name])
        return found

    def _read(self, file: InputFile, format: str) -> Iterator[tuple[str, Document]]:
        is_part = getattr(self.formats[format], "folder_is_one_file", False)
        name, count = str(file.path.parent if is_part else file.path), 0
        self.on_file(file)
        with blame("format", format):
            for document in self.formats[format].read(file):
                document, count = cleaned(document, file, self.checked), count + 1
                if document.statements and not self.expect_guesses:
                    file.notes.add(GUESSES, _shows_guesses(document))
                self._sets.add(name, document)
                if len(self._sets.labels) > MAX_LABELS:
                    raise file.error(None, f"it is over the limit of {MAX_LABELS:,} labels. Merge or drop some.")
                yield name, document
        self._count += count

    @contextmanager
    def _excusing(self, given: Path, several: bool) -> Iterator[None]:
        """Passes over a bad file if the user asked for that, or else tells them that they can."""
        try:
            yield
        except AlframeError as error:
            if not self.settings.skip_bad:
                error.args = (f"{error} To go on without this file, add --skip-bad.",) if several else error.args
                raise
            logger.warning("Skipped %s", error)
            self._excused.add(given)


def _characters(item: tuple[str, Document]) -> int:
    return len(item[1].text)


def _shows_guesses(document: Document) -> bool:
    return all(said.source.is_guess for said in document.statements) or bool(document.guessed)


def _nothing_in(path: Path) -> AlframeError:
    return AlframeError(f"{path} is empty, or has nothing that alframe can read. Give a file with some text.")
