"""The project itself: its texts, labels and answers as they stand, and the ways to change them."""

import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from attrs import evolve

from alframe import AlframeError, Corpus, Document, Registry, Tagger, Task, check_output, load_recipe, write
from alframe.disk import replacing
from alframe.limits import MAX_DEFINITION_CHARS, MAX_LABELS, MAX_LISTED_WORDS
from alframe.project.adding import Added, add_documents
from alframe.project.answers import Answer, Ledger
from alframe.project.audit import Audit
from alframe.project.labelset import Label, LabelSet, checked_name
from alframe.project.pupil import Pupil
from alframe.project.recipes import stored_recipe
from alframe.project.store import Store

DATABASE = "project.db"
SETTINGS = {"recipe": "default", "seed": 0, "audit_every": 6, "revision": 0}
Folder = str | os.PathLike[str]


class Project:
    """Made by `create` or `open`. Several processes may have one open; `refresh` reads what the others wrote."""

    def __init__(self, database: Path, registry: Registry | None = None) -> None:
        self.folder, self.registry, self.store = database.parent, registry or Registry(), Store(database)
        self.settings: dict[str, Any] = {}
        self._documents: list[Document] = []
        self.pool = Corpus.from_documents([])
        try:
            self.refresh()
        except BaseException:
            self.close()
            raise

    @staticmethod
    def is_project(path: Folder) -> bool:
        return Path(path, DATABASE).is_file()

    @classmethod
    def open(cls, folder: Folder, registry: Registry | None = None) -> Self:
        """Plugins come from `registry` alone: a project names them, and never loads one from a path."""
        if not cls.is_project(folder):
            raise AlframeError(f"{folder} is not a project: it has no {DATABASE}. Make one with `alframe init`.")
        return cls(Path(folder, DATABASE), registry)

    @classmethod
    def create(
        cls,
        folder: Folder,
        documents: Iterable[Document],
        labels: Sequence[str],
        task: str = "ner",
        recipe: Folder = "default",
        registry: Registry | None = None,
    ) -> Self:
        with cls.creating(folder, task, registry) as project:
            project.set_recipe(recipe)
            project.add_labels(labels)
            project.add(documents)
        return cls.open(folder, project.registry)

    @classmethod
    @contextmanager
    def creating(cls, folder: Folder, task: str = "ner", registry: Registry | None = None) -> Iterator[Self]:
        """An empty project to fill. It appears in `folder` only if the block ends well."""
        if cls.is_project(folder):
            raise AlframeError(f"{folder} is a project already. Use `alframe add`, or choose another folder.")
        if Path(folder).is_file():
            raise AlframeError(f"{folder} is a file. Name a folder for the project first, then the files to read.")
        made = [path for path in (Path(folder), *Path(folder).parents) if not path.exists()]
        Path(folder).mkdir(parents=True, exist_ok=True)
        try:
            with replacing(Path(folder, DATABASE)) as draft:
                Store.create(draft, id=uuid.uuid4().hex, task=task, **SETTINGS)
                with cls(draft, registry) as project:
                    yield project
                    if not len(project.pool.words):
                        raise AlframeError("The files have no words. Give some text.")
                    if not project.labels.active:
                        raise AlframeError("The project has no labels. Name them, as in --labels PER,LOC.")
        finally:
            for path in made:
                with suppress(OSError):  # only empty folders go
                    path.rmdir()

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def task_name(self) -> str:
        return str(self.settings["task"])

    @cached_property
    def task(self) -> Task:
        return self.registry.create("task", self.task_name)

    @property
    def recipe_name(self) -> str:
        return self.settings["recipe"] if isinstance(self.settings["recipe"], str) else "custom"

    @property
    def student(self) -> str | None:
        """The quick recipe that stands in while a slow one prepares the pool, if the project's is slow."""
        return load_recipe(self.registry, self.settings["recipe"], self.task_name).student

    @property
    def cache(self) -> Path:
        """The folder of derived files, which may be deleted at any time."""
        return self.folder / "cache"

    @property
    def shape(self) -> list[Any]:
        """All that a Loop is built from. While this stays the same, a Loop can go on learning."""
        return [self.settings["id"], len(self._documents), list(self.labels.current.values()), self.settings["recipe"]]

    @cached_property
    def audit(self) -> Audit:
        return Audit(self.pool, self.settings["seed"])

    def refresh(self) -> None:
        with self.store.transaction(write=False):
            settings = self.store.settings()
            if settings != self.settings:
                self.settings, self.labels = settings, LabelSet(self.store.labels())
                if added := self.store.documents(after=len(self._documents)):
                    self._documents += added
                    self.pool = Corpus.from_documents(self._documents)
                    vars(self).pop("audit", None)
                self.ledger: Ledger = Ledger(self.pool, self.labels, self.task.spans)
            self.ledger.extend(self.store.answers(after=self.ledger.last))

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Changes that are kept together or not at all."""
        try:
            with self.store.transaction():
                self.refresh()
                yield
                self.store.set(revision=self.settings["revision"] + 1)
        except BaseException:
            self.settings, self._documents, self.pool = {}, [], Corpus.from_documents([])  # read them afresh
            raise
        finally:
            self.refresh()

    def add(self, documents: Iterable[Document]) -> Added:
        """Add the texts that are new, and take their labels as taught."""
        with self.changing():
            return add_documents(self, documents)

    def add_labels(self, names: Iterable[str]) -> None:
        """Add those that are new. Earlier answers say nothing about them."""
        with self.changing():
            names = dict.fromkeys(checked_name(name, "a label") for name in names)
            new = [name for name in names if name not in self.labels.names]
            if len(self.labels.active) + len(new) > MAX_LABELS:
                raise AlframeError(f"A project may have {MAX_LABELS:,} labels at most. Merge or drop some.")
            for number, name in enumerate(new, self.labels.newest + 1):
                self.store.save_label(Label(number, name, "", [], None))

    def edit_label(
        self, label: str, name: str | None = None, definition: str | None = None, words: Iterable[str] | None = None
    ) -> None:
        """Rename a label, or replace its definition or its word list."""
        with self.changing():
            old = self.labels.named(label)
            new = old._replace(
                name=old.name if name is None else checked_name(name, "a label"),
                definition=old.definition if definition is None else definition.strip(),
                words=old.words if words is None else list(dict.fromkeys(filter(None, map(str.strip, words)))),
            )
            if new.name != old.name and new.name in self.labels.names:
                raise AlframeError(f"There is a label {new.name!r} already. Merge the two, or choose another name.")
            if len(new.definition) > MAX_DEFINITION_CHARS:
                raise AlframeError(f"The definition is over the limit of {MAX_DEFINITION_CHARS:,} characters. Cut it.")
            if len(new.words) > MAX_LISTED_WORDS:
                raise AlframeError(f"The word list is over the limit of {MAX_LISTED_WORDS:,} entries. Cut it.")
            self.store.save_label(new)

    def merge_labels(self, label: str, into: str) -> None:
        """Make every span of `label` one of `into`."""
        with self.changing():
            source, target = self.labels.named(label), self.labels.named(into)
            if source == target:
                raise AlframeError(f"Cannot merge {label!r} into itself. Choose another label.")
            self.store.save_label(target._replace(words=list(dict.fromkeys(target.words + source.words))))
            for part in self.store.labels():
                if source.id in (part.id, part.merged_into):
                    self.store.save_label(part._replace(merged_into=target.id))

    def set_recipe(self, recipe: Folder) -> None:
        """A name, or a TOML file, whose contents are copied into the project."""
        stored = stored_recipe(self.registry, recipe, self.task_name)
        with self.changing():
            self.store.set(recipe=stored)

    def set_audit_every(self, questions: int) -> None:
        """One question in this many is an audit sentence. With 0, none is until all else is labelled."""
        if not 0 <= questions <= 1000:
            raise AlframeError(f"Cannot audit one question in {questions}. Give a number from 0 to 1000.")
        with self.changing():
            self.store.set(audit_every=questions)

    def record(self, answer: Answer) -> None:
        """Put an answer on the disk, unless its key is there already."""
        self.store.append([answer])
        self.refresh()

    def documents(self, fill: bool = False) -> list[Document]:
        """The texts with their labels. With `fill`, the model labels what nobody has."""
        if fill:
            return self.pool.to_documents(self._pupil().predict())
        documents = self.pool.to_documents(self.ledger.flat_spans(), self.ledger.settled)
        return [document if document.text.strip() else evolve(document, labelled=()) for document in documents]

    def export(self, path: Folder, format: str | None = None, fill: bool = False) -> None:
        inputs = [self.folder / f"{DATABASE}{suffix}" for suffix in ("", "-wal", "-shm")]
        check_output(path, inputs, self.registry)
        write(self.documents(fill), path, format, self.task, inputs=inputs, registry=self.registry)

    def tagger(self, recipe: Folder | None = None, fast: bool = False) -> Tagger:
        """A tagger fitted on every answer, those of the audit too."""
        return self._pupil(recipe).loop.tagger(fast)

    def _pupil(self, recipe: Folder | None = None) -> Pupil:
        if not self.ledger.looked.any():
            raise AlframeError("The project has no answers to learn from. Give some with `alframe annotate`.")
        pupil = Pupil(self, recipe or self.settings["recipe"], held_out=np.zeros(len(self.pool), bool))
        pupil.catch_up(self.ledger)
        return pupil
