"""A project's database, and what it adds up to in memory."""

import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from alframe.arrays import Bools, Floats, Ints
from alframe.facts.topics import Topic
from alframe.framework.interfaces import Task
from alframe.framework.recipes import load_recipe
from alframe.framework.registry import Registry, Spec
from alframe.framework.splitters import load_splitter
from alframe.project.layout import Layout
from alframe.project.log.entries import NOWHERE, Entry, LabelChange, Log, TextChange
from alframe.project.log.labels import LabelSet
from alframe.project.log.places import Places, Size
from alframe.project.log.released.migration import bring_up_to_date
from alframe.project.log.rows import to_entries, to_rows
from alframe.project.log.store import Store, digest_of
from alframe.project.resolver.facts import StandingFacts
from alframe.project.resolver.sight import Sight, draws
from alframe.project.resolver.standing import Standing
from alframe.project.views.audit import BATCH, Audit
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.guesses import Guesses
from alframe.text.splitting import DEFAULT, Splitter
from alframe.text.statements import Source, Statement

DATABASE = "project.db"
FLAG = "flag"  # a kind of note
TEAM = ("overlap", "readers", "whole_documents")
MOST_SIGHTS = 30  # that are kept up to date. Any other is worked out afresh.
EMPTY = Document("", tokens=np.empty((0, 2), np.int64), sentences=np.zeros(1, np.int64))


class Texts:
    """The documents as they were split, with no labels. Those that were `removed`, or are in the reserve, are empty."""

    def __init__(
        self,
        layout: Layout,
        weights: Floats,
        removed: frozenset[int],
        settings: dict[str, Any],
        lots: Ints,
        batches: dict[str, list[int]],
        registry: Registry,
    ) -> None:
        self.documents, self.removed, self.layout = layout.documents, removed, layout
        self.weights = weights  # of the pool's documents: see `Places`
        self.numbers: Ints = np.delete(np.arange(len(self.documents)), list(removed))  # of all but the removed
        self.reserve: Ints = self.numbers[np.isin(self.numbers, layout.numbers, invert=True)]
        self._settings, self._lots, self._batches = settings, lots, batches
        self._splitter, self._registry = settings["splitter"], registry

    @cached_property
    def splitter(self) -> Splitter | None:
        """The one that the project names. The default has no need of it, and imitates the words as they are."""
        return None if self._splitter == DEFAULT else load_splitter(self._splitter, self._registry)

    @cached_property
    def pool(self) -> Corpus:
        return Corpus.from_documents([self.documents[number] for number in self.layout.numbers], self.splitter)

    @cached_property
    def sentence_draws(self) -> Floats:
        return draws(self._settings, self.audit.lots)

    @cached_property
    def audit(self) -> Audit:
        return Audit(self.pool, self._settings["seed"], self._lots, self._batches, self.layout.numbers, self.weights)


class State:
    """Several processes may have one project open. `refresh` reads what the others wrote.

    With a `viewer`, `standing` and `log` have only what that person may see, and so has all that is made of them.
    """

    texts: Texts
    labels: LabelSet
    task: Task
    topics: list[Topic]  # the attributes and relations

    def __init__(self, store: Store, registry: Registry) -> None:
        self.folder, self.registry, self.store = store.path.parent, registry, store
        self.settings: dict[str, Any] = {}
        self.viewer: str | None = None
        self._log = Log()
        self._sights: dict[str, Sight] = {}
        self._blind: tuple[object, Bools] = None, np.zeros(0, bool)
        self._lists: tuple[object, Any] = None, None
        self._size: tuple[object, Size] = None, Size(0, 0, 0)
        self._facts: WeakKeyDictionary[Standing, StandingFacts] = WeakKeyDictionary()
        self._action: tuple[str, str] | None = None  # the person and the key of the one under way
        self._meaning: list[Any] = []
        self._hidden: Collection[int] = ()  # the ids of labels that count as deleted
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
        """The texts that are held in memory, with no labels. A large project has a reserve of others."""
        return self.texts.pool

    @property
    def places(self) -> Places:
        return Places(self.store)

    @property
    def size(self) -> Size:
        """Of the pool and the reserve together."""
        if self._size[0] != (version := (self.settings["splits"], len(self.texts.documents))):
            self._size = version, self.places.size()
        return self._size[1]

    @property
    def layout(self) -> Layout:
        return self.texts.layout

    @property
    def audit(self) -> Audit:
        return self.texts.audit

    @property
    def log(self) -> Log:
        return sight.log if (sight := self._sight()) else self._log

    @property
    def standing(self) -> Standing:
        return self._sight() or self._whole()

    @property
    def facts(self) -> StandingFacts:
        """What stands of the attributes, relations and identifiers, by document."""
        standing, lists = self.standing, self.lists_with_identifiers()
        if (found := self._facts.get(standing)) is None or found.topics != self.topics or found.lists is not lists:
            found = self._facts[standing] = StandingFacts(self.topics, lists)
        found.catch_up(self.layout, self.log, standing)
        return found

    @property
    def blind(self) -> Bools:
        """For each sentence, whether it is shared and still lacks a reader."""
        settings = self.settings
        if self._blind[0] != (version := (settings, self.texts, settings["overlap"] and self._log.last)):
            if not settings["overlap"]:
                blind = np.zeros(self.layout.size[0], bool)
            elif settings["whole_documents"]:
                blind = np.repeat(self.blind_documents()[self.layout.numbers], np.diff(self.pool.document_offsets))
            else:
                is_shared = self.texts.sentence_draws < settings["overlap"]
                blind = is_shared & (self._whole().reader_counts < settings["readers"])
            self._blind = version, blind
        return self._blind[1]

    def blind_documents(self) -> Bools:
        """Where whole documents are dealt: the shared ones that all their readers have not yet finished."""
        is_shared = draws(self.settings, np.arange(len(self.texts.documents))) < self.settings["overlap"]
        return is_shared & (self._by_document(self._log.most_finishers) < self.settings["readers"])

    def have_words(self) -> Bools:
        """For each document, whether it may have something to label."""
        found: Bools = self.layout.by_number(np.diff(self.pool.document_offsets) > 0)
        found[self.texts.reserve] = True
        return found

    def finisher_counts(self) -> Ints:
        """For each document, how many people have marked it as done."""
        return self._by_document({number: len(people) for number, people in self._log.finishers.items()})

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
        return [*self._meaning, *(self.settings[name] for name in ("recipe", "strategy", *TEAM))]

    @property
    def version(self) -> tuple[int, int, int]:
        """It changes whenever the settings, the labels, the texts or the log do."""
        return self.settings["revision"], len(self.texts.documents), self._log.last

    def refresh(self, texts: bool = True) -> None:
        """Read what has changed. Without `texts`, those that were added or brought in wait for a later call."""
        with self.store.transaction(write=False):
            if (settings := self.store.settings()) != self.settings:
                self._settle(settings)
            new = to_entries(self.store.rows(after=self._log.last), self.labels, self.task.spans)
            changed = self._log.extend(new)
            if self._standing:
                self._standing.follow(new, changed)
            if texts and self.unread_texts:
                self.texts = self._texts(self.layout, self.texts.removed, settings)
                self._sights = {}
                if self._standing:
                    self._standing.grow(self.layout)

    @property
    def unread_texts(self) -> bool:
        counts = self.store.count_documents(), self.places.count()
        return counts != (len(self.layout.documents), len(self.layout.numbers))

    def bring_in(self, numbers: Iterable[int]) -> None:
        """Have these documents in the pool, but for any that are removed or do not exist."""
        count, removed = self.store.count_documents(), self.texts.removed
        if missing := [
            number for number in numbers if 0 <= number < count and number not in self.layout and number not in removed
        ]:
            self.places.bring_in(missing)
            self.refresh()

    def take_over(self, other: "State") -> None:
        """Go on from what another opening of this project has read, such as one in a background thread."""
        vars(self).update(vars(other), store=self.store, viewer=self.viewer)

    def split_as(self, documents: list[Document], lots: Ints) -> Self:
        """The same log over another split of the pool's texts, which go by their numbers. It is to read only."""
        other, layout, texts = copy(self), Layout(documents, self.layout.numbers), self.texts
        other.texts = Texts(layout, texts.weights, texts.removed, self.settings, lots, {}, self.registry)
        other._standing, other._sights = None, {}
        return other

    def without_labels(self, names: Collection[str]) -> Self:
        """The project as if these labels were deleted. It is to read only."""
        other = copy(self)
        other._hidden, other.settings = {self.labels.named(name).id for name in names}, {}
        other.refresh()
        return other

    @contextmanager
    def seen_by(self, viewer: str) -> Iterator[None]:
        outer, self.viewer = self.viewer, viewer
        try:
            yield
        finally:
            self.viewer = outer

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Entries that are kept together or not at all, with nobody else's between them."""
        before = None
        try:
            with self.store.transaction():
                self.refresh(texts=False)
                before = self.version, len(self.layout.numbers)
                yield
        except BaseException:
            if before not in (None, (self.version, len(self.layout.numbers))):  # what was read since is no longer there
                self.settings, self._meaning = {}, []
            raise
        finally:
            self.refresh(texts=False)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Changes that are kept together or not at all."""
        with self.writing():
            yield
            self.count_change("revision")

    @contextmanager
    def acting(self, person: str = "", key: str | None = None) -> Iterator[None]:
        """All that is logged within is one action, or part of an outer one. Its first entry gets the key."""
        outer = self._action
        self._action = outer or (person, key or uuid.uuid4().hex)
        try:
            with self.writing():
                yield
        finally:
            self._action = outer

    @property
    def actor(self) -> str:
        """Who is `acting`. A command has no name."""
        return self._action[0] if self._action else ""

    def count_change(self, counter: str) -> None:
        self.store.set(**{counter: self.store.settings()[counter] + 1})

    def append(self, entries: Iterable[Entry]) -> None:
        """Only while `writing`."""
        action = self._action and self._action[1]
        rows = to_rows(entries, self.labels, action)
        if rows and action and not self._log.with_key(action):
            rows[0] = rows[0]._replace(key=action)
        self.store.append(rows)
        self.refresh(texts=False)

    def log_change(self, kind: TextChange | LabelChange, **details: object) -> None:
        """Only while `writing`."""
        said = Statement(Source(self.actor, "person"), ())
        self.append([Entry(kind, NOWHERE, said, uuid.uuid4().hex, details=details)])

    def present(self) -> Iterator[tuple[int, Document]]:
        """Each document that has not been removed, with its number."""
        return ((number, self.document(number)) for number in map(int, self.texts.numbers))

    def pooled(self) -> list[int]:
        """The numbers of the pool's documents that have not been removed, in its order."""
        return [number for number in self.layout.numbers.tolist() if number not in self.texts.removed]

    def document(self, number: int) -> Document:
        """From the pool or from the reserve."""
        return self.texts.documents[number] if number in self.layout else next(self.store.documents([number]))

    def spoken_of(self) -> Iterator[int]:
        """The numbers of the pool's documents that the log may have something about."""
        return filter(self._log.of_document, self.pooled())

    def number_of(self, text: str) -> int | None:
        """The number of the document with this text."""
        return next(iter(self.store.numbers_of([digest_of(text)]).values()), None)

    def document_name(self, number: int) -> str:
        return name_in(self.document(number).meta)

    def shown_name(self, number: int) -> str:
        return shown_name(number, self.document(number).meta)

    def flags(self) -> list[dict[str, Any]]:
        """The questions that people have left about places, but for other people's in blind text."""

        def is_shown(flag: dict[str, Any]) -> bool:
            if flag["document"] in self.texts.removed or flag["document"] not in self.layout:
                return False
            sentences = self.layout.touching(flag["document"], flag["start"], flag["end"])
            return self.viewer in (None, flag["person"]) or not self.blind[sentences].any()

        return list(filter(is_shown, self.store.notes(FLAG).values()))

    def guesses(self) -> dict[str, Guesses]:
        """What each source in the log guesses about the pool."""
        if not self.log.last_guess:
            return {}
        by_document = (self.standing.guessed(number).values() for number in self.layout.numbers.tolist())
        statements = [[said for guessed in sources for said in guessed] for sources in by_document]
        return Guesses.by_source(self.pool, statements)

    def rules(self) -> dict[str, Any]:
        """The `words` and `patterns` of a Loop."""
        lists = {"words": self.labels.words, "patterns": self.labels.patterns}
        return {
            kind: {name: entries for name in self.labels.names if (entries := of(name))} for kind, of in lists.items()
        }

    def lists_with_identifiers(self) -> Any:
        """A guesser of the word lists' entries that have identifiers, if there are any."""
        if self._lists[0] != (version := (self.settings["lists"], self._meaning)):
            lists = {name: [word for word in self.labels.words(name) if "\t" in word] for name in self.labels.names}
            spec = Spec("words", {"entries": lists})
            self._lists = version, self.registry.create("guesser", spec) if any(lists.values()) else None
        return self._lists[1]

    def _by_document(self, counts: Mapping[int, int]) -> Ints:
        found = np.zeros(self.store.count_documents(), np.int64)
        found[list(counts)] = list(counts.values())
        return found[: len(self.texts.documents)]

    def _whole(self) -> Standing:
        if self._standing is None:
            self._standing = Standing(self.layout, self._log, self.labels.names, self.task)
        return self._standing

    def _sight(self) -> Sight | None:
        if self.viewer is None or not self.settings["overlap"]:
            return None
        if not (sight := self._sights.get(self.viewer)):
            sight = Sight(self._whole(), self.viewer, not self.settings["whole_documents"])
            self._sights = dict([*self._sights.items(), (self.viewer, sight)][-MOST_SIGHTS:])
        sight.catch_up(self.blind)
        return sight

    def _texts(self, earlier: Layout, removed: frozenset[int], settings: dict[str, Any]) -> Texts:
        store, (numbers, weights) = self.store, self.places.pool()
        documents = [*earlier.documents, *[EMPTY] * (store.count_documents() - len(earlier.documents))]
        new = numbers[len(earlier.numbers) :].tolist()
        for number, document in zip(new, store.documents(new), strict=True):
            documents[number] = document
        layout = Layout(documents, numbers)
        return Texts(layout, weights, removed, settings, store.lots(), store.notes(BATCH), self.registry)

    def _settle(self, settings: dict[str, Any]) -> None:
        rows = [row._replace(deleted=True) if row.id in self._hidden else row for row in self.store.labels()]
        self.labels = LabelSet(rows, settings["former_names"])
        self.task = self.registry.create("task", settings["task"])
        topics = (Topic.from_json(row).relabelled(self.labels.name_of) for row in settings["topics"])
        self.topics = list(filter(None, topics))
        meaning = [settings["id"], settings["splits"], settings["task"], self.labels.meaning]
        if meaning[:2] != self._meaning[:2]:
            self.texts = self._texts(Layout([]), self.store.removed(), settings)
        if meaning != self._meaning:
            self._log, self._standing = Log(self.texts.removed), None
        self.settings, self._meaning, self._sights = settings, meaning, {}


def name_in(meta: Mapping[str, Any]) -> str:
    return str(next((meta[key] for key in ("title", "id") if meta.get(key) not in (None, "")), ""))[:200]


def shown_name(number: int, meta: Mapping[str, Any]) -> str:
    return name_in(meta) or f"Document {number + 1}"
