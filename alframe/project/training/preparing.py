"""The best loop that a project can have at the moment, while a slow recipe reads its texts."""

import threading
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from attrs import evolve

from alframe.arrays import Ints, ranges
from alframe.errors import AlframeError, OfflineError
from alframe.progress import Progress, watching
from alframe.project.project import Project
from alframe.project.training.following import ProjectLoop
from alframe.project.training.report import Report
from alframe.project.training.worker import Inbox, news_in

FIRST_PART_WORDS = 30_000
FIRST_AUDITS = 30
RETRY_SECONDS = 60  # for a recipe that failed


class _Finished(NamedTuple):
    error: Exception | None


class Preparing:
    """A slow recipe reads in a thread, and its stand-in does the work until it can take over.

    For `questions`, it takes over as soon as it has read a first part of the pool, and the audit is held out.
    """

    def __init__(self, project: Project, inbox: Inbox, questions: bool) -> None:
        self._project, self._inbox, self._questions = project, inbox, questions
        self._stand_in, self._basis = project.stand_in, project.basis
        self._is_reading, self._retry_after = False, 0.0
        self._work: Progress | None = None
        self.model = self._loop(project, self._stand_in)
        self.is_standing_in = bool(self._stand_in)
        self.error: Exception | None = None  # what the slow recipe last failed with
        self.first_part: Ints | None = None  # questions keep to it, so that the slow recipe takes over every answer
        self.patience: float | None = None  # the most seconds that `turns` waits for news

    @property
    def has_failed(self) -> bool:
        """Having no network is no failure: the stand-in is there for that."""
        return bool(self.error) and not isinstance(self.error, OfflineError)

    def turns(self) -> Iterator[list[object]]:
        """The orders that have come, each time that there may be work, for as long as the project keeps its basis."""
        news: list[object] = []
        while self._project.basis == self._basis:
            for message in news:
                self._hear(message)
            self._keep_up()
            yield news
            retry = RETRY_SECONDS if self.error else None
            news = news_in(self._inbox, retry if self.patience is None else self.patience)
            self._project.refresh()

    def told(self, report: Report) -> Report:
        """The report, with how far the project's recipe has come."""
        project = self._project
        ready = 0 if self.is_standing_in else len(self.model.loop.pool.words) / len(project.pool.words)
        recipe = self._stand_in if self.is_standing_in else project.recipe_name
        return evolve(report, recipe=recipe, ready=ready, work=self._work, problem=self._problem())

    def _problem(self) -> str | None:
        if not self.error:
            return None
        name = self._project.recipe_name
        cause = str(self.error) if isinstance(self.error, AlframeError) else f"It raised {self.error!r}."
        if not self.has_failed:
            return f"{cause} Until then, the weaker recipe {self._stand_in!r} stands in for {name!r}."
        meanwhile = f" Questions come from the weaker recipe {self._stand_in!r}, but no model does."
        return f"The recipe {name!r} failed. {cause}{meanwhile if self._questions and self.is_standing_in else ''}"

    def _hear(self, message: object) -> None:
        if isinstance(message, Progress):
            self._work = message
        elif isinstance(message, ProjectLoop):
            self.model, self.is_standing_in, self.first_part, self.error = message, False, None, None
        elif isinstance(message, _Finished):
            self._is_reading, self._work, self.first_part, self.error = False, None, None, message.error
            self._retry_after = time.monotonic() + (RETRY_SECONDS if message.error else 0)

    def _keep_up(self) -> None:
        project, is_slow = self._project, bool(self._stand_in)
        if (self.is_standing_in or not is_slow) and not self.model.is_current(project):
            self.model = self._loop(project, self._stand_in)
        is_ready = not self.is_standing_in and self.model.is_whole and self.model.is_current(project)
        if is_ready or self._is_reading or time.monotonic() < self._retry_after:
            return
        read = np.empty(0, np.int64) if self.is_standing_in else self.model.sentences
        part = _grown(project, read) if self._questions else None
        self._is_reading, self.first_part = True, part if self.is_standing_in else None
        threading.Thread(target=self._read, args=(part,), daemon=True).start()

    def _loop(self, project: Project, recipe: str | None, part: Ints | None = None) -> ProjectLoop:
        return ProjectLoop(project, recipe, project.audit.held_out if self._questions else None, part)

    def _read(self, part: Ints | None) -> None:
        failure = None
        try:
            with Project.open(self._project.folder, self._project.registry) as project, watching(self._inbox.put):
                project.viewer = self._project.viewer
                if project.basis == self._basis:
                    self._inbox.put(self._loop(project, None, part))
        except Exception as error:  # the work goes on with what it has
            failure = error
        self._inbox.put(_Finished(failure))


def _grown(project: Project, part: Ints) -> Ints:
    """The sentences of twice as many words, in whole documents: those with answers or audits to come, then any."""
    pool, standing = project.pool, project.standing
    words = np.diff(pool.sentence_offsets[pool.document_offsets])
    needed = np.concatenate([part, list(standing.spans), project.audit.waiting(standing)[:FIRST_AUDITS]])
    chosen = np.zeros(len(words), bool)
    chosen[pool.document_offsets.searchsorted(needed, "right") - 1] = True
    wanted = max(FIRST_PART_WORDS, 2 * len(pool.positions(part))) - words[chosen].sum()
    others = np.random.default_rng(project.settings["seed"]).permutation(len(words))
    others = others[~chosen[others]]
    chosen[others[np.cumsum(words[others]) - words[others] < wanted]] = True
    return ranges(pool.document_offsets[:-1][chosen], pool.document_offsets[1:][chosen])
