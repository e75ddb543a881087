"""The job of a served project: a new model after each change, with the order in which it would have texts labelled."""

import io
from collections.abc import Iterator

import numpy as np
from attrs import evolve

from alframe.project import Project
from alframe.project.state import State
from alframe.project.training.following import ProjectLoop
from alframe.project.training.preparing import Preparing
from alframe.project.training.report import Report
from alframe.project.training.sample import the_rest
from alframe.project.training.worker import Inbox
from alframe.project.views.splitting import cut_at_spans
from alframe.serving.service import fingerprint

BREAK_SECONDS = 60
QUESTIONS = 300  # that the order of texts rests on
EVEN_RANKS = 20  # a question so far down the list is worth half of the first
OPENING_WORDS = 50  # what it costs to open a text, in words read

Served = tuple[bytes | None, list[bytes]]  # a model's file if there is a model, and the texts' fingerprints in order
NO_MODEL: Served = None, []


def models(project: Project, inbox: Inbox) -> Iterator[Report]:
    """While answers keep coming, each gives a quick tagger. The first, and one after each break, has every step."""
    preparing, learned = Preparing(project, inbox, questions=False), None
    for news in preparing.turns():
        now, served = (project.version, preparing.model, preparing.has_failed), None
        if preparing.has_failed and preparing.is_standing_in:
            served, preparing.patience = NO_MODEL, None
        elif now != learned or (preparing.patience and not news):
            is_quick = learned is not None and now != learned
            served, preparing.patience = _trained(project, preparing, is_quick), BREAK_SECONDS if is_quick else None
        learned, is_reading = now, not (preparing.model.is_current(project) or preparing.error)
        report = preparing.told(Report(version=None if is_reading else project.version, served=served))
        if preparing.is_standing_in and not report.problem:
            waiting = f"The recipe {project.recipe_name!r} is reading the texts. Meanwhile {report.recipe!r} stands in."
            report = evolve(report, problem=waiting)
        yield report


def _trained(project: Project, preparing: Preparing, is_quick: bool) -> Served:
    model = preparing.model
    exact = cut_at_spans(project) if model.is_current(project) else project
    if exact is not project:
        model = ProjectLoop(exact, project.stand_in if preparing.is_standing_in else None)
    model.catch_up(exact)
    if not model.can_predict:
        return NO_MODEL
    tagger = model.loop.quick_tagger() if is_quick else model.loop.finish(collection=the_rest(exact, model.sentences))
    tagger.save(file := io.BytesIO())
    return file.getvalue(), _order(exact, model)


def _order(project: State, model: ProjectLoop) -> list[bytes]:
    """People label whole texts there. So first comes the one with the most of the best questions for its length."""
    pool, sentences = project.pool, [question.sentence for question in model.ask(QUESTIONS)]
    asked = pool.document_offsets.searchsorted(sentences, "right") - 1
    words = np.diff(pool.sentence_offsets[pool.document_offsets])
    worth = np.bincount(asked, 1 / (EVEN_RANKS + np.arange(len(asked))), len(words)) / (words + OPENING_WORDS)
    best = np.argsort(-worth, kind="stable")[: np.count_nonzero(worth)]
    return [fingerprint(pool.documents[place].text) for place in best.tolist()]
