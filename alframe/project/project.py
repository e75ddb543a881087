"""The project itself: how one is made and opened, and all that can be done with it."""

import os
import time
import uuid
from collections.abc import Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from operator import index
from pathlib import Path
from threading import Event
from typing import Any, Self

from attrs import evolve

from alframe.disk import replacing
from alframe.errors import AlframeError
from alframe.facts.topics import Topic
from alframe.files.writing import check_output, suited_format, write
from alframe.framework.registry import Registry
from alframe.learning.polishing import Polished
from alframe.models.tagger import Tagger
from alframe.project.intake import answering, facts, importing, mirroring, relabelling, removing, undoing
from alframe.project.log.entries import Entry
from alframe.project.log.store import Store
from alframe.project.recipes import stored_recipe, stored_strategy
from alframe.project.state import DATABASE, State
from alframe.project.training.card import with_card
from alframe.project.training.final import final_loop, final_tagger
from alframe.project.views import exports, splitting
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.notes import logger
from alframe.text.statements import Statement

Folder = str | os.PathLike[str]
MOST_READERS = 100
UNSOUGHT = "The documents have no %s, so they count as not labelled for it. If they were, give complete=True."


class Project(State):
    """Texts, labels and a log of who said what, in one folder. Get one from `create` or `open`.

    Positions count characters. Several processes may have a project open: exports and taggers take in what the others
    wrote, and `refresh` does so at any time.
    """

    @staticmethod
    def is_project(path: Folder) -> bool:
        """Whether the path is a project's folder."""
        return Path(path, DATABASE).is_file()

    @classmethod
    def open(cls, folder: Folder, registry: Registry | None = None) -> Self:
        """Plugins come from `registry` alone: a project names them, and never loads one from a path."""
        if Path(folder).is_file():
            raise AlframeError(f"{folder} is not a project, but a file. Name the project's folder.")
        if not cls.is_project(folder):
            cause = f"it has no {DATABASE}" if Path(folder).is_dir() else "there is no such folder"
            raise AlframeError(f"{folder} is not a project: {cause}. Make one with `alframe init`.")
        return cls(Store(Path(folder, DATABASE)), registry or Registry())

    @classmethod
    def create(
        cls,
        folder: Folder,
        documents: Iterable[Document] | Corpus,
        labels: Sequence[str],
        task: str = "ner",
        recipe: Folder = "default",
        registry: Registry | None = None,
        allow_empty: bool = False,
        complete: bool = False,
    ) -> Self:
        """Make a project in `folder`, and open it. With `allow_empty`, its texts and labels may come later."""
        with cls.creating(folder, task, registry, allow_empty) as project:
            project.set_recipe(recipe)
            project.add_labels(labels)
            project.add(documents, complete=complete)
        return cls.open(folder, project.registry)

    @classmethod
    @contextmanager
    def creating(
        cls, folder: Folder, task: str = "ner", registry: Registry | None = None, allow_empty: bool = False
    ) -> Iterator[Self]:
        """An empty project to fill. It appears in `folder` only if the block ends well."""
        if cls.is_project(folder):
            raise AlframeError(f"{folder} is a project already. Use `alframe add`, or choose another folder.")
        if Path(folder).is_file():
            raise AlframeError(f"{folder} is a file. Name a folder for the project first, then the files to read.")
        made = [path for path in (Path(folder), *Path(folder).parents) if not path.exists()]
        Path(folder).mkdir(parents=True, exist_ok=True)
        try:
            with (
                replacing(Path(folder, DATABASE)) as draft,
                Store.creating(draft, id=uuid.uuid4().hex, task=task, even_draws=True) as store,
            ):
                project = cls(store, registry or Registry())
                yield project
                if not (project.layout.size[1] or allow_empty):
                    raise AlframeError("The files have no words. Give some text.")
                if not (project.labels.active or allow_empty):
                    raise AlframeError("The project has no labels. Name them, as in --labels PER,LOC.")
        finally:
            for path in made:
                with suppress(OSError):  # only empty folders go
                    path.rmdir()

    # Texts, and what files, guesses and other tools say about them.

    def add(
        self, documents: Iterable[Document] | Corpus, person: str | None = None, complete: bool = False
    ) -> importing.Added:
        """Add the texts that are new, and what is said about each. Labels that name no source are `person`'s.

        The documents say nothing about a label that none of them uses, unless they are `complete`: checked for all.
        """
        added = importing.add_documents(self, documents, person, complete)
        if added.unsought:
            logger.warning(UNSOUGHT, ", ".join(added.unsought))
        return added

    def remove(self, documents: Iterable[int], erase: bool = False) -> int:
        """Take the documents with these numbers out, and say how many were not out already.

        To `erase` them is for good: they go from the database, the caches and an LLM's stored replies too.
        """
        return (removing.erase_documents if erase else removing.remove_documents)(self, documents)

    def restore(self, documents: Iterable[int] | None = None) -> int:
        """Bring back these removed documents, or all, with what was said about them."""
        return removing.restore_documents(self, documents)

    def add_guesses(self, by_document: Mapping[int, Sequence[Statement]], batch: str | None = None) -> None:
        """Store guesses about the documents with these numbers. A source's newer guess replaces its older one.

        Calls that name the same `batch` are one action.
        """
        importing.add_guesses(self, by_document, batch)

    def remove_guesses(self, source: str) -> int:
        """Withdraw all the statements of a source of guesses, and say how many they were."""
        return importing.remove_guesses(self, source)

    def mirror(
        self,
        answers: Mapping[str, mirroring.Outside | None],
        texts: Sequence[Document] = (),
        labels: Sequence[str] = (),
    ) -> None:
        """Follow another tool. Each answer replaces what stood under its name, and None withdraws that."""
        mirroring.mirror(self, answers, texts, labels)

    def mirrored(self, prefix: str = "") -> dict[str, Entry]:
        """The answers from other tools that stand, under their names."""
        return mirroring.mirrored(self, prefix)

    def split_again(self, splitter: str | None = None) -> None:
        """Split the texts into words and sentences afresh, as the answers suggest. No answer is lost."""
        with self.changing():
            splitting.split_again(self, splitter)

    # People's answers. Each call returns once they are on the disk, and a key that is there already adds nothing.

    def answer(self, *answers: answering.Answer) -> list[Entry]:
        """Store these answers, all or none."""
        return answering.record(self, answers)

    def answer_facts(self, answer: facts.FactAnswer) -> Entry:
        """Store what a person says of some spans: attributes, relations or an identifier."""
        return facts.record_facts(self, answer)

    def withdraw(self, person: str, number: int, key: str) -> Entry:
        """Take back anyone's action, named by one of its entries, as if it had never been done. History keeps it."""
        return undoing.take_back(self, person, number, key)

    def bring_back(self, person: str, number: int, key: str) -> None:
        """Make an action that was withdrawn count again."""
        undoing.bring_back(self, person, number, key)

    def undo(self, person: str, key: str, number: int | None = None) -> list[Entry]:
        """Take back an answer of the person's own, by default the last, and drop it from the history."""
        return undoing.undo(self, person, key, number)

    def set_finished(self, person: str, document: int, is_finished: bool = True) -> None:
        """Mark a document as done by this person, or reopen it."""
        answering.set_finished(self, person, document, is_finished)

    def finishers(self, document: int) -> set[str]:
        """The people who have marked this document as done."""
        return self.log.finishers.get(document, set())

    def finished(self) -> Mapping[int, set[str]]:
        """The documents that are done, each with the people who did it."""
        return self.log.finishers

    def notes(self, kind: str) -> dict[str, Any]:
        """Small things that no model reads, such as guidelines and flags."""
        return self.store.notes(kind)

    def note(self, kind: str, key: str) -> Any:
        """One of the `notes`, or None."""
        return self.store.note(kind, key)

    def set_note(self, kind: str, key: str, value: object) -> None:
        """Keep any value that JSON can hold. None deletes the note."""
        self.store.set_note(kind, key, value)

    # Labels and settings.

    def add_labels(self, names: Iterable[str]) -> list[str]:
        """Add those that are new, and give their names. Earlier answers say nothing about them."""
        return relabelling.add_labels(self, names)

    def edit_label(
        self,
        label: str | int,
        name: str | None = None,
        definition: str | None = None,
        words: Iterable[str] | None = None,
        patterns: Iterable[str] | None = None,
    ) -> None:
        """Rename a label, or replace its definition, its word list or its regular expressions."""
        relabelling.edit_label(self, label, name, definition, words, patterns)

    def merge_labels(self, label: str | int, into: str | int, recheck: bool = False) -> None:
        """Make every span of `label` one of `into`.

        Words that were checked for only one of the two count as checked for both. With `recheck`, they become unknown.
        """
        relabelling.merge_labels(self, label, into, recheck)

    def unmerge_label(self, name: str | int) -> None:
        """Bring back a label that was merged, with the spans that it had."""
        with self.writing():
            undoing.undo_label_change(self, "merge", self.labels.named(name, self.labels.merged, "merged label"))

    def delete_label(self, name: str | int) -> None:
        """Hide a label and its spans. `restore_label` brings them back."""
        relabelling.delete_label(self, name)

    def restore_label(self, name: str | int) -> None:
        """Bring back a label that was deleted, with its spans. A newer label of the same name is merged into it."""
        with self.writing():
            deleted = [label for label in relabelling.retired(self) if label.deleted]
            undoing.undo_label_change(self, "delete", self.labels.named(name, deleted, "deleted label"))

    def add_topics(self, topics: Iterable[Topic]) -> None:
        """Add attributes and relations, or further values and labels to those of the same name."""
        with self.writing():
            facts.add_topics(self, list(topics))

    def remove_topic(self, name: str) -> None:
        """Hide an attribute or a relation. Its answers count again if it is added again."""
        with self.writing():
            facts.remove_topic(self, name)

    def set_recipe(self, recipe: Folder, optional: bool = False) -> None:
        """A name, or a TOML file, whose contents are copied into the project.

        If an `optional` recipe finds no network to download from, taggers come from its stand-in, with a warning.
        """
        self._set(recipe=stored_recipe(self.registry, recipe, self.task_name), recipe_is_optional=optional)

    def set_strategy(self, strategy: Folder | None) -> None:
        """A name or a TOML file. With None it is "minutes", unless the recipe chooses its own."""
        self._set(strategy=strategy and stored_strategy(self.registry, strategy, self.task_name))

    def set_task(self, task: str) -> None:
        """Switch between tasks with spans, such as "ner" and "nested". Every span is kept either way."""
        if self.registry.create("task", task).spans != self.task.spans:
            raise AlframeError(f"A project cannot go from the task {self.task_name!r} to {task!r}. Start another.")
        self._set(task=task)

    def set_audit_every(self, questions: int) -> None:
        """One question in this many is an audit sentence. With 0, none is until all else is labelled."""
        if not 0 <= index(questions) <= 1000:
            raise AlframeError(f"Cannot audit one question in {questions}. Give a number from 0 to 1000.")
        self._set(audit_every=questions)

    def set_team(
        self, overlap: float | None = None, readers: int | None = None, whole_documents: bool | None = None
    ) -> None:
        """A share `overlap` of the sentences, or of the `whole_documents`, goes blind to so many `readers` each."""
        if overlap is not None and not 0 <= overlap <= 1:
            raise AlframeError(f"The overlap {overlap} is not a share. Give a number from 0 to 1.")
        if readers is not None and not 2 <= index(readers) <= MOST_READERS:
            raise AlframeError(f"A text cannot be shared by {readers} people. Give a number from 2 to {MOST_READERS}.")
        given = {"overlap": overlap, "readers": readers, "whole_documents": whole_documents}
        self._set(**{name: value for name, value in given.items() if value is not None})

    # What comes out.

    def documents(
        self,
        fill: bool | Tagger = False,
        person: str | None = None,
        min_confidence: float | None = None,
        labels: Collection[str] | None = None,
        *,
        thorough: bool = False,
        minutes: float | None = None,
    ) -> list[Document]:
        """The texts with what stands, or with one person's own version, for all labels or for some.

        With `fill`, the project's model or a given tagger labels what nobody has, and its spans are marked as guesses.
        `thorough` and `minutes` say how much of the text its encoder reads, as in `alframe.predict`.
        """
        options = {"min_confidence": min_confidence, "thorough": thorough, "minutes": minutes}
        return list(self._documents(fill, person, labels, **options))

    def preview(self, format: str, person: str | None = None) -> exports.Omissions:
        """What `export` would leave out in this format."""
        self.refresh()
        return exports.omissions(self, format, person)

    def export(
        self,
        path: Folder,
        format: str | None = None,
        fill: bool | Tagger = False,
        *,
        person: str | None = None,
        min_confidence: float | None = None,
        labels: Collection[str] | None = None,
        thorough: bool = False,
        minutes: float | None = None,
    ) -> None:
        """Write `documents` to a file. What the format cannot hold is logged, and an empty export is an error."""
        inputs = [self.folder / f"{DATABASE}{suffix}" for suffix in ("", "-wal", "-shm")]
        check_output(path, inputs, self.registry, suited_format(path, format, self.registry))
        options = {"min_confidence": min_confidence, "thorough": thorough, "minutes": minutes, "output": path}
        with closing(self._documents(fill, person, labels, **options)) as documents:
            write(documents, path, format, self.task, inputs=inputs, registry=self.registry)

    def tagger(self, recipe: Folder | None = None, fast: bool = False, polish: bool = False) -> Tagger:
        """A tagger fitted on every answer, those of the audit too. `fast` and `polish` are as in `Loop.tagger`."""
        if polish:
            return self.polish(recipe=recipe, fast=fast).tagger
        loop, given = final_loop(self, recipe)
        return with_card(self, loop.finish(fast, **given), loop, recipe, fast)

    def polish(
        self, minutes: float = 10, stop: Event | None = None, *, recipe: Folder | None = None, fast: bool = False
    ) -> Polished:
        """What `Loop.polish` makes of every answer: its `tagger`, whether it was `kept`, and a `summary`."""
        loop, given = final_loop(self, recipe)
        done = loop.polish(minutes=minutes, fast=fast, stop=stop, **given)
        return evolve(done, tagger=with_card(self, done.tagger, loop, recipe, fast))

    def _documents(
        self, fill: bool | Tagger, person: str | None, labels: Collection[str] | None, **options: Any
    ) -> Generator[Document, None, None]:
        """One at a time, as they all were at one moment. The `options` are those of `tag_all`."""
        began = time.monotonic()
        with self.store.transaction(write=False):
            self.refresh()
            documents = exports.labelled_documents(self, person, None if fill else labels)
            if not fill:
                yield from exports.with_progress(self, documents)
                return
            tagger = fill if isinstance(fill, Tagger) else final_tagger(self)
            for document in exports.filled(self, person, tagger, began=began, registry=self.registry, **options):
                yield document if labels is None else document.only(labels)

    def _set(self, **settings: object) -> None:
        with self.changing():
            self.store.set(**settings)
