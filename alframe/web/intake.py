"""The first steps with an upload: reading it, to show what it holds, and saying what goes into a project with it."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field

from alframe.disk import replacing
from alframe.errors import AlframeError
from alframe.facts.topics import Topic
from alframe.files.finding import formats_that
from alframe.files.streams import Empty, InputFile
from alframe.files.word_lists import lists_by_label, read_word_lists
from alframe.framework.registry import Registry
from alframe.limits import MAX_COLUMNS, MAX_LABELS
from alframe.progress import reporting
from alframe.project.filling import Filling, read_texts
from alframe.project.state import shown_name
from alframe.text.documents import Document, batches
from alframe.text.notes import logger
from alframe.web.routing import Json, Key, Person, Phrase
from alframe.web.uploads import Upload, Uploads

READ = "read.pickle"  # beside the person's files, so never one of them
SHOWN_TEXTS, SHOWN_CHARACTERS = 50, 2_000
SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_CELL = 5, 40, 80
SHOWN_ENTRIES = 5
TITLE_ROWS = 20


class Choices(BaseModel):
    """Named as the options of `read_texts`."""

    format: Phrase | None = None
    encoding: Phrase = "utf-8"
    text_columns: Annotated[list[str], Field(max_length=MAX_COLUMNS)] = []
    label_column: str | None = None
    id_column: str | None = None
    tag_names: list[Phrase] = []
    empty: Empty | None = None
    checked: bool = False
    complete: bool = False


class OfLabel(BaseModel):
    label: Phrase = ""
    encoding: Phrase = "utf-8"


class Dictionary(OfLabel):
    upload: Key


class NewLabel(BaseModel):
    name: Phrase
    definition: str = ""
    words: list[str] = []


class Contents(BaseModel):
    labels: Annotated[list[NewLabel], Field(max_length=MAX_LABELS)] = []
    dictionaries: list[Dictionary] = []
    topics: list[Topic] = []
    by: Person | None = None  # who gave the files' labels


def read(task: str, upload: Upload, given: Choices) -> Callable[[], Json]:
    upload.done.clear()
    return partial(_read, upload.paths, upload.folder, task, given, upload.registry)


def read_dictionary(upload: Upload, given: OfLabel) -> Callable[[], Json]:
    return partial(_read_dictionary, _dictionary_files(upload), given)


def chosen(upload: Upload) -> Choices:
    """How its files were last read."""
    return Choices(**upload.done.get("read", {}).get("choices", {}))


def texts_read(upload: Upload) -> Callable[[], Iterator[Document]]:
    """For a later step's job."""
    if not (upload.done.get("read", {}).get("texts") and (upload.folder / READ).is_file()):
        raise AlframeError("No text has been read from these files. Drop some documents first.")
    return partial(_texts, upload.folder / READ, upload.done["read"]["texts"])


def filling_of(uploads: Uploads, upload: Upload, given: Contents) -> Callable[[list[str]], Filling]:
    """For a job, which gives it the labels that the project has. The dictionaries go once the job has ended well."""
    files = [(each, path) for each in given.dictionaries for path in _dictionary_files(uploads[each.upload])]
    others = {each.upload for each in given.dictionaries} - {upload.id}
    upload.on_end = lambda job: job.result and [*map(uploads.discard, others)]
    return partial(_filling, given, files, chosen(upload).complete)


def _filling(given: Contents, files: list[tuple[Dictionary, Path]], complete: bool, known: list[str]) -> Filling:
    labels, words = [label.name.strip() for label in given.labels], dict[str, list[str]]()
    for each, path in files:
        for label, entries in lists_by_label([(each.label.strip(), path)], each.encoding, [*known, *labels]).items():
            words.setdefault(label, []).extend(entries)
    for new in given.labels:
        if new.words:
            words.setdefault(new.name.strip(), []).extend(new.words)
    definitions = [(label.name.strip(), label.definition) for label in given.labels if label.definition.strip()]
    return Filling(
        labels=labels, definitions=definitions, topics=given.topics, words=words, person=given.by, complete=complete
    )


def _dictionary_files(upload: Upload) -> list[Path]:
    return [file for path in upload.paths for file in _files(path)]


def _files(path: Path) -> list[Path]:
    return sorted(filter(Path.is_file, [path, *path.rglob("*")]))


def _read(paths: list[Path], folder: Path, task: str, choices: Choices, registry: Registry) -> Json:
    files, begun, shown = [file for path in paths for file in _files(path)], count(), list[Json]()
    texts, words, spans, guesses = 0, 0, Counter[str](), Counter[str]()
    with (
        reporting("Reading the files", len(files), "files") as report,
        replacing(folder / READ) as draft,
        draft.open("wb") as kept,
    ):
        options: dict[str, Any] = {"skip_bad": True, "on_file": lambda _: report(min(next(begun), len(files)))}
        try:
            for batch in batches(read_texts(paths, task, registry, **choices.model_dump(), **options)):
                pickle.dump(batch, kept)
                for document in batch:
                    if len(shown) < SHOWN_TEXTS:
                        opening = document.text[:SHOWN_CHARACTERS] + "…" * (len(document.text) > SHOWN_CHARACTERS)
                        shown.append({"name": shown_name(texts, document.meta), "text": opening})
                    texts, words = texts + 1, words + len(document.text.split())
                    for said in document.said():
                        (guesses if said.source.is_guess else spans).update(span[2] for span in said.spans)
        except AlframeError as error:
            if texts:
                raise
            logger.warning("%s", error)  # the choices may mend it
    found = {"texts": texts, "words": words, "spans": spans, "guesses": guesses, "shown": shown}
    about = {"choices": choices.model_dump(), "formats": sorted(formats_that("read", registry))}
    return found | about | {"table": _first_table(files, choices.encoding, registry)}


def _first_table(files: list[Path], encoding: str, registry: Registry) -> Json | None:
    """Its first rows, from the widest, for choosing its columns."""
    readers = {suffix: format for format in formats_that("tables", registry).values() for suffix in format.suffixes}
    for file in (InputFile(path, path.name, encoding=encoding) for path in files):
        with suppress(AlframeError, LookupError):
            for _, rows in readers[file.suffix].tables(file, bool):
                if top := [cells[:SHOWN_COLUMNS] for _, cells in islice(rows(), TITLE_ROWS) if any(cells)]:
                    first = top.index(max(top, key=lambda cells: sum(map(bool, cells))))
                    body = [[cell[:SHOWN_CELL] for cell in cells] for cells in top[first + 1 : first + SHOWN_ROWS]]
                    return {"name": file.name, "columns": [cell.strip() for cell in top[first]], "rows": body}
    return None


def _texts(path: Path, total: int) -> Iterator[Document]:
    with path.open("rb") as kept, reporting("Going through the texts", total, "texts") as report:
        done = 0
        while kept.peek(1):
            yield from (batch := pickle.load(kept))
            report(done := done + len(batch))


def _read_dictionary(files: list[Path], given: OfLabel) -> Json:
    sizes, first, identified = Counter[str](), list[str](), 0
    for path in files:
        for label, entries in read_word_lists(path, given.encoding, given.label.strip()).items():
            sizes[label] += len(entries)
            identified += sum("\t" in entry for entry in entries)
            first += [entry.partition("\t")[0] for entry in entries[:SHOWN_ENTRIES]]
    brought = {label: size for label, size in sizes.items() if label != given.label.strip()}
    found = {"entries": sizes.total(), "identified": identified, "first": first[:SHOWN_ENTRIES], "labels": brought}
    return found | dict(given) | {"names": [path.name for path in files]}
