"""The job of the process that trains a served project's model, and orders its texts."""

import io
import queue
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alframe.framework.registry import Registry
from alframe.project import Project
from alframe.project.state import State
from alframe.project.training.following import ProjectLoop
from alframe.project.training.worker import Inbox
from alframe.project.views.splitting import cut_at_spans
from alframe.serving.service import fingerprint

LOOK_EVERY = 2.0  # seconds, for what other programs add to the project, such as the screen
QUESTIONS = 300
EVEN_RANKS = 20  # a question so far down the list is worth half of the first
OPENING_WORDS = 50  # what it costs to open a text, in words read


class Trained(NamedTuple):
    model: bytes | None  # its file; None while there is nothing to learn from
    order: list[bytes]  # the texts' fingerprints, the most worth labelling first


def train(inbox: Inbox, folder: Path, registry: Registry) -> Iterator[Trained | int]:
    """A new model whenever the project has changed. A number from the inbox comes back once it is learned up to."""
    with Project.open(folder, registry) as project:
        trainer, learned, heard = _Trainer(project), None, 0
        while True:
            project.refresh()
            if project.version != learned:
                learned = project.version
                yield trainer.trained()
            yield heard
            with suppress(queue.Empty):
                heard = inbox.get(timeout=LOOK_EVERY)
                while True:
                    heard = inbox.get_nowait()


class _Trainer:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._kept: ProjectLoop | None = None

    def trained(self) -> Trained:
        project, kept = self._project, self._kept
        if not (len(project.pool.words) and project.labels.names):
            return Trained(None, [])
        exact = cut_at_spans(project)
        model = kept if kept and exact is project and kept.is_current(project) else ProjectLoop(exact)
        self._kept = model if exact is project else None  # the next answer may cut other words
        model.catch_up(exact)
        if not model.can_predict:
            return Trained(None, [])
        model.loop.tagger().save(file := io.BytesIO())
        return Trained(file.getvalue(), _order(exact, model))


def _order(project: State, model: ProjectLoop) -> list[bytes]:
    """People label whole texts there. So first comes the one with the most of the best questions for its length."""
    pool = project.pool
    asked = np.array([project.layout.document_of(question.sentence) for question in model.ask(QUESTIONS)], np.int64)
    words = np.diff(pool.sentence_offsets[pool.document_offsets])
    worth = np.bincount(asked, 1 / (EVEN_RANKS + np.arange(len(asked))), len(words)) / (words + OPENING_WORDS)
    best = np.argsort(-worth, kind="stable")[: np.count_nonzero(worth)]
    return [fingerprint(pool.documents[number].text) for number in best.tolist()]
