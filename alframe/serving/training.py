"""The job of the process that trains a served project's model, and orders its texts."""

import io
import math
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from attrs import evolve

from alframe.framework.recipes import Source
from alframe.framework.registry import Registry
from alframe.learning.loop import Loop
from alframe.models.tagger import Tagger
from alframe.project import Project
from alframe.project.state import State
from alframe.project.training.following import ProjectLoop
from alframe.project.training.preparing import Finished, Prepared, prepare
from alframe.project.training.rounds import RETRY_SECONDS
from alframe.project.training.worker import Inbox, news_in
from alframe.project.views.splitting import cut_at_spans
from alframe.serving.service import fingerprint

LOOK_EVERY = 2.0  # seconds between looks for work that no request brings
QUICK_WORDS = 2_000  # a slow recipe reads so many new words at once
GROWTH, BREAK_SECONDS = 0.5, 180  # either ends the borrowing that `_Trainer` describes
QUESTIONS = 300  # that the order of texts rests on
EVEN_RANKS = 20  # a question so far down the list is worth half of the first
OPENING_WORDS = 50  # what it costs to open a text, in words read


class Trained(NamedTuple):
    model: bytes | None  # its file; None while there is nothing to learn from
    order: list[bytes]  # the texts' fingerprints, the most worth labelling first
    problem: str | None = None


def train(inbox: Inbox, folder: Path, registry: Registry) -> Iterator[Trained | int]:
    """A new model whenever the project has changed. A number from the inbox comes back once it is learned up to."""
    with Project.open(folder, registry) as project:
        trainer, recipes = _Trainer(project), _Recipes(project, inbox)
        learned, heard = None, 0
        while True:
            project.refresh()
            recipe, problem = recipes.usable()
            if (project.version, recipe, problem) != learned or trainer.is_due():
                learned = project.version, recipe, problem
                yield trainer.trained(recipe)._replace(problem=problem)
            yield heard
            for message in news_in(inbox, LOOK_EVERY):
                if isinstance(message, int):
                    heard = message
                else:
                    recipes.hear(message)


class _Recipes:
    """A slow recipe reads the texts in a thread, which fills its cache. Its student stands in meanwhile."""

    def __init__(self, project: Project, inbox: Inbox) -> None:
        self._project, self._inbox = project, inbox
        self._read: tuple[Source | None, int] = None, 0  # which recipe has read how many words
        self._is_reading, self._retry_after = False, 0.0
        self._tried: Source | None = None
        self._failure: str | None = None

    def usable(self) -> tuple[Source, str | None]:
        """The best recipe that can learn at once, and why it is not the project's own."""
        project, (recipe, read) = self._project, self._read
        own, words = project.settings["recipe"], len(project.pool.words)
        if not (project.student and words and project.labels.names):
            return own, None
        if recipe == own and words - read <= QUICK_WORDS:
            self._read = own, words
            return own, None
        if not self._is_reading and (own != self._tried or time.monotonic() >= self._retry_after):
            self._is_reading, self._tried, self._failure = True, own, None
            prepare(self._inbox, project, own, None)
        cause = f"cannot be used yet. {self._failure}" if self._failure else "is reading the texts."
        return project.student, f"The recipe {project.recipe_name!r} {cause} Meanwhile {project.student!r} stands in."

    def hear(self, message: object) -> None:
        if isinstance(message, Prepared):
            self._read = message.recipe, len(message.model.loop.pool.words)
        elif isinstance(message, Finished):
            self._is_reading, self._failure = False, message.error
            self._retry_after = time.monotonic() + (RETRY_SECONDS if message.error else 0)


class _Whole(NamedTuple):
    """A tagger that borrowed nothing."""

    tagger: Tagger
    basis: object
    words: int  # that were labelled


class _Trainer:
    """Calibrating a tagger and making its companions take most of the time, and change little with one answer.

    So a new tagger borrows those of an earlier one, until the labels have grown a good deal or people take a break.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._kept: tuple[Source, ProjectLoop] | None = None
        self._whole: _Whole | None = None
        self._whole_after = math.inf

    def is_due(self) -> bool:
        return time.monotonic() >= self._whole_after

    def trained(self, recipe: Source) -> Trained:
        project = self._project
        if self.is_due():
            self._whole = None
        self._whole_after = math.inf
        if not (len(project.pool.words) and project.labels.names):
            return Trained(None, [])
        exact = cut_at_spans(project)
        model = self._loop(recipe) if exact is project else ProjectLoop(exact, recipe)
        model.catch_up(exact)
        if not model.can_predict:
            return Trained(None, [])
        self._tagger(model.loop, recipe).save(file := io.BytesIO())
        return Trained(file.getvalue(), _order(exact, model))

    def _tagger(self, loop: Loop, recipe: Source) -> Tagger:
        tagger, whole, words = loop.tagger(), self._whole, int(loop.labels.known.sum())
        basis = recipe, self._project.basis, tagger.companions.keys()
        if whole and whole.basis == basis and abs(words - whole.words) < GROWTH * whole.words:
            self._whole_after = time.monotonic() + BREAK_SECONDS
            return evolve(tagger, calibration=whole.tagger.calibration, companions=whole.tagger.companions)
        self._whole = _Whole(tagger, basis, words)
        return tagger

    def _loop(self, recipe: Source) -> ProjectLoop:
        if not (self._kept and self._kept[0] == recipe and self._kept[1].is_current(self._project)):
            self._kept = recipe, ProjectLoop(self._project, recipe)
        return self._kept[1]


def _order(project: State, model: ProjectLoop) -> list[bytes]:
    """People label whole texts there. So first comes the one with the most of the best questions for its length."""
    pool = project.pool
    asked = np.array([project.layout.document_of(question.sentence) for question in model.ask(QUESTIONS)], np.int64)
    words = np.diff(pool.sentence_offsets[pool.document_offsets])
    worth = np.bincount(asked, 1 / (EVEN_RANKS + np.arange(len(asked))), len(words)) / (words + OPENING_WORDS)
    best = np.argsort(-worth, kind="stable")[: np.count_nonzero(worth)]
    return [fingerprint(pool.documents[number].text) for number in best.tolist()]
