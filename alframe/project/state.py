"""A project's database, and what it adds up to in memory."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from alframe.arrays import Ints
from alframe.framework.interfaces import Task
from alframe.framework.recipes import load_recipe
from alframe.framework.registry import Registry
from alframe.framework.splitters import load_splitter
from alframe.project.layout import Layout
from alframe.project.log.entries import Entry, Log
from alframe.project.log.finishers import Finishers
from alframe.project.log.labels import LabelSet
from alframe.project.log.migration import bring_up_to_date
from alframe.project.log.rows import to_entries, to_rows
from alframe.project.log.store import Store, digest_of
from alframe.project.resolver.standing import Standing
from alframe.project.views.audit import Audit
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.guesses import Guesses
from alframe.text.splitting import DEFAULT, Splitter

DATABASE = "project.db"


class Texts:
    """The documents as they were split, with no labels. Those that were `removed` are empty."""

    def __init__(
        self,
        documents: list[Document],
        removed: frozenset[int],
        settings: dict[str, Any],
        lots: Ints,
        registry: Registry,
    ) -> None:
        self.documents, self.removed, self.layout = documents, removed, Layout(documents)
        self.numbers: Ints = np.delete(np.arange(len(documents)), list(removed))  # of the others
        self._seed, self._lots = settings["seed"], lots
        self._splitter, self._registry = settings["splitter"], registry

    @cached_property
    def splitter(self) -> Splitter | None:
        """The one that the project names. The default has no need of it, and imitates the words as they are."""
        return None if self._splitter == DEFAULT else load_splitter(self._splitter, self._registry)

    @cached_property
    def pool(self) -> Corpus:
        return Corpus.from_documents(self.documents, self.splitter)

    @cached_property
    def audit(self) -> Audit:
        return Audit(self.pool, self._seed, self._lots)


class State:
    """Several processes may have one project open. `refresh` reads what the others wrote."""

    texts: Texts
    labels: LabelSet
    task: Task

    def __init__(self, store: Store, registry: Registry) -> None:
        self.folder, self.registry, self.store = store.path.parent, registry, store
        self.settings: dict[str, Any] = {}
        self.log = Log()
        self._finishers = Finishers()
        self._meaning: list[Any] = []
        self._standing: Standing | None = None
        try:
            bring_up_to_date(store, registry)
            self.refresh()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def pool(self) -> Corpus:
        """All the texts, with no labels."""
        return self.texts.pool

    @property
    def layout(self) -> Layout:
        return self.texts.layout

    @property
    def audit(self) -> Audit:
        return self.texts.audit

    @property
    def standing(self) -> Standing:
        if self._standing is None:
            self._standing = Standing(self.layout, self.log, self.labels.names, self.task)
        return self._standing

    @property
    def task_name(self) -> str:
        return str(self.settings["task"])

    @property
    def recipe_name(self) -> str:
        return self.settings["recipe"] if isinstance(self.settings["recipe"], str) else "custom"

    @property
    def stand_in(self) -> str | None:
        """The quick recipe that stands in while a slow one prepares the pool, if the project's is slow."""
        return load_recipe(self.registry, self.settings["recipe"], self.task_name).student

    @property
    def cache(self) -> Path:
        """The folder of derived files, which may be deleted at any time."""
        return self.folder / "cache"

    @property
    def basis(self) -> list[Any]:
        """While this stays the same, a model's labels and positions keep their meaning, whatever texts are added."""
        return [*self._meaning, self.settings["recipe"], self.settings["strategy"]]

    @property
    def version(self) -> tuple[int, int, int]:
        """It changes whenever the settings, the labels, the texts or the log do."""
        return self.settings["revision"], len(self.texts.documents), self.log.last

    def refresh(self, texts: bool = True) -> None:
        """Read what has changed. Without `texts`, those that were added wait for a later call."""
        with self.store.transaction(write=False):
            if (settings := self.store.settings()) != self.settings:
                self._settle(settings)
            new = to_entries(self.store.rows(after=self.log.last), self.labels, self.task.spans)
            changed = self.log.extend(new)
            if self._standing:
                self._standing.follow(new, changed)
            if texts and self.unread_texts:
                documents = self.texts.documents + self.store.documents(len(self.texts.documents))
                self.texts = Texts(documents, self.texts.removed, settings, self.store.lots(), self.registry)
                if self._standing:
                    self._standing.grow(self.layout)

    @property
    def unread_texts(self) -> int:
        return self.store.count_documents() - len(self.texts.documents)

    def take_over(self, other: "State") -> None:
        """Go on from what another opening of this project has read, such as one in a background thread."""
        vars(self).update(vars(other), store=self.store)

    def split_as(self, documents: list[Document]) -> Self:
        """The same log over another split of the texts, to read only."""
        other = copy(self)
        other.texts = Texts(documents, self.texts.removed, self.settings, np.empty(0, np.int64), self.registry)
        other._standing = None
        return other

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Entries that are kept together or not at all, with nobody else's between them."""
        before = None
        try:
            with self.store.transaction():
                self.refresh(texts=False)
                before = self.version
                yield
        except BaseException:
            if before not in (None, self.version):  # what was read since is no longer there
                self.settings, self._meaning = {}, []
            self._finishers = Finishers()
            raise
        finally:
            self.refresh(texts=False)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Changes that are kept together or not at all."""
        with self.writing():
            yield
            self.count_change("revision")

    def count_change(self, counter: str) -> None:
        self.store.set(**{counter: self.store.settings()[counter] + 1})

    def append(self, entries: Iterable[Entry]) -> None:
        """Only while `writing`."""
        self.store.append(to_rows(entries, self.labels))

    def present(self) -> Iterator[tuple[int, Document]]:
        """Each document that has not been removed, with its number."""
        return ((number, self.texts.documents[number]) for number in self.texts.numbers.tolist())

    def number_of(self, text: str) -> int | None:
        """The number of the document with this text."""
        return next(iter(self.store.numbers_of([digest_of(text)]).values()), None)

    def document_name(self, number: int) -> str:
        meta = self.texts.documents[number].meta
        return str(next((meta[key] for key in ("title", "id") if meta.get(key) not in (None, "")), ""))[:200]

    def shown_name(self, number: int) -> str:
        return self.document_name(number) or f"Document {number + 1}"

    def guesses(self) -> dict[str, Guesses]:
        """What each source in the log guesses about the pool."""
        if not self.log.last_guess:
            return {}
        by_document = (self.standing.guessed(number).values() for number in range(len(self.texts.documents)))
        statements = [[said for own in sources for said in own] for sources in by_document]
        return Guesses.by_source(self.pool, statements)

    def rules(self) -> dict[str, Any]:
        """The `words` and `patterns` of a Loop."""
        lists = {"words": self.labels.words, "patterns": self.labels.patterns}
        return {kind: {name: own for name in self.labels.names if (own := of(name))} for kind, of in lists.items()}

    def _settle(self, settings: dict[str, Any]) -> None:
        self.labels = LabelSet(self.store.labels(), settings["former_names"])
        self.task = self.registry.create("task", settings["task"])
        meaning = [settings["id"], settings["splits"], settings["task"], self.labels.meaning]
        if meaning[:2] != self._meaning[:2]:
            self.texts = Texts(self.store.documents(), self.store.removed(), settings, self.store.lots(), self.registry)
        if meaning != self._meaning:
            self.log, self._standing = Log(self.texts.removed), None
        self.settings, self._meaning = settings, meaning
