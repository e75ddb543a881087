"""The best loop that a project can have at the moment, while a slow recipe reads its texts."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from attrs import evolve

from alframe.arrays import Ints, ranges
from alframe.errors import AlframeError, OfflineError
from alframe.progress import Progress, watching
from alframe.project.project import Project
from alframe.project.training.following import ProjectLoop
from alframe.project.training.report import Report
from alframe.project.training.scouting import Scout, quick_loop
from alframe.project.training.worker import Inbox, news_in
from alframe.text.spans import Spans

FIRST_AUDITS = 15  # that are read before they are asked
AHEAD_WORDS = 3_000  # of somebody who reads a document
MOST_READERS = 10
RETRY_SECONDS = 60  # for a recipe that failed


class Reading(NamedTuple):
    """Where somebody is in a document."""

    sentence: int


class _Finished(NamedTuple):
    error: Exception | None


class Preparing:
    """A slow recipe reads the working sample in a thread, and its stand-in does the work until it can take over.

    The scout uses the same thread, and what it finds is read in turn. For `questions`, the audit is held out.
    """

    def __init__(self, project: Project, inbox: Inbox, questions: bool) -> None:
        self._project, self._inbox, self._questions = project, inbox, questions
        self._stand_in, self._basis = project.stand_in, project.basis
        self._is_busy, self._retry_after = False, 0.0
        self._work: Progress | None = None
        self._scout, self._readers = Scout(), deque[int](maxlen=MOST_READERS)
        self.model = quick_loop(project, questions)
        self.is_standing_in = bool(self._stand_in)
        self.error: Exception | None = None  # what the slow recipe last failed with
        self.patience: float | None = None  # the most seconds that `turns` waits for news

    @property
    def is_ready(self) -> bool:
        """Whether the model is of the project's recipe, and has every sentence with an answer."""
        project = self._project
        answered = project.pool.sentence_of[project.standing.answered]
        return not self.is_standing_in and self.model.is_current(project) and self.model.has(answered)

    @property
    def is_offline(self) -> bool:
        return isinstance(self.error, OfflineError)

    @property
    def has_failed(self) -> bool:
        """Having no network is no failure: the stand-in is there for that."""
        return bool(self.error) and not self.is_offline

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
        recipe = self._stand_in if self.is_standing_in else self._project.recipe_name
        ready, predicted = int(not self.is_standing_in), self._everywhere(report.predicted)
        report = evolve(report, recipe=recipe, ready=ready, predicted=predicted, work=self._work)
        return evolve(report, problem=self._problem(), is_offline=self.is_offline)

    def _everywhere(self, predicted: Spans | None) -> Spans | None:
        """With the scout's spans outside the model's sentences."""
        pool, quick = self._project.pool, self._scout.predicted
        if predicted is None or quick is None:
            return predicted
        quick = quick[quick.ends <= len(pool.words)]
        is_read = np.isin(pool.sentence_of[quick.starts], self.model.sentences)
        return Spans.union([predicted, quick[~is_read]])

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
        elif isinstance(message, Reading):
            self._readers.append(message.sentence)
        elif isinstance(message, ProjectLoop):
            self.model, self.is_standing_in, self.error = message, False, None
        elif isinstance(message, _Finished):
            self._is_busy, self._work = False, None
            if message.error or not self._stand_in:
                self.error, self._retry_after = message.error, time.monotonic() + RETRY_SECONDS

    def _keep_up(self) -> None:
        project, is_slow = self._project, bool(self._stand_in)
        if (self.is_standing_in or not is_slow) and not self.model.is_current(project):
            self.model = quick_loop(project, self._questions)
        if self._is_busy:
            return
        is_behind = not (self.is_ready and self.model.has(self._wanted(AHEAD_WORDS // 2)))
        reads = is_slow and not (self.is_standing_in or self.model.is_whole)
        if is_slow and is_behind and time.monotonic() >= self._retry_after:
            audits = project.audit.waiting(project.standing)[: FIRST_AUDITS * self._questions]
            self._start(partial(self._read, np.union1d(self._wanted(AHEAD_WORDS), audits)))
        elif self._scout.is_due(project, reads):
            self._start(partial(self._scout.look, held_out=self._questions, reads=reads))

    def _wanted(self, ahead: int) -> Ints:
        """The scout's sentences, and so many words from where each reader is."""
        offsets = self._project.pool.sentence_offsets
        firsts = np.minimum(np.array(self._readers, np.int64), len(offsets) - 1)
        lasts = np.minimum(offsets.searchsorted(offsets[firsts] + ahead), len(offsets) - 1)
        return np.union1d(self._scout.sentences, ranges(firsts, lasts))

    def _read(self, more: Ints, project: Project) -> None:
        self._inbox.put(ProjectLoop(project, None, project.audit.held_out if self._questions else None, more))

    def _start(self, work: Callable[[Project], None]) -> None:
        def run() -> None:
            failure = None
            try:
                with Project.open(self._project.folder, self._project.registry) as project, watching(self._inbox.put):
                    project.viewer = self._project.viewer
                    if project.basis == self._basis:
                        work(project)
            except Exception as error:  # the work goes on with what it has
                failure = error
            self._inbox.put(_Finished(failure))

        self._is_busy = True
        threading.Thread(target=run, daemon=True).start()
