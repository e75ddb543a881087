"""The trainer's process: it follows the log, and reports after each refit."""

import queue
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from attrs import Factory, evolve, frozen
from threadpoolctl import threadpool_limits

from alframe import AlframeError, Question, Registry, Spans
from alframe.arrays import Ints, ranges
from alframe.project.audit import estimate
from alframe.project.project import Project
from alframe.project.pupil import Pupil
from alframe.project.review import Dispute, disputes
from alframe.project.worker import Inbox

ANSWERED, REVIEW = "answered", "review"  # what the inbox may get from the server
QUESTIONS = 60  # enough for several people until the next round
FIRST_PART_WORDS = 30_000
FIRST_AUDITS = 30
# Tagging the whole pool follows every round while it is quick. After that, it gets this share of the time.
QUICK_SECONDS, TAGGING_SHARE = 1, 0.25


@frozen(eq=False, kw_only=True)
class Report:
    """The model's latest word. In it, a label goes by its id as a string, which renaming leaves alone."""

    learned: int | None = None  # the last entry of the log that the model has heard
    questions: list[Question] = Factory(list)
    stop_reason: str | None = None
    recipe: str | None = None  # the one in use, which is the student's until the encoder is ready
    ready: float = 1  # the share of the pool that the project's own recipe has prepared
    problem: str | None = None
    predicted: Spans | None = None
    estimate: Mapping[str, Any] | None = None
    disputes: list[Dispute] | None = None
    reviewed: int | None = None  # `learned` when the disputes were found


def run_rounds(inbox: Inbox, folder: Path, registry: Registry, shape: list[Any]) -> Iterator[dict[str, Any]]:
    """Changes to a Report, for as long as the project keeps its shape."""
    threadpool_limits(1, "blas")
    project = Project.open(folder, registry)
    if project.shape != shape:
        return
    recipe, held_out, among = project.settings["recipe"], project.audit.held_out, None
    student = project.student
    pupil = Pupil(project, student or recipe, held_out)
    yield {"recipe": student or project.recipe_name, "ready": 0 if student else 1}
    if student:
        # Questions stay within the first part meanwhile, so that the encoder takes over with every answer.
        among = _grown(project, np.empty(0, np.int64))
        threading.Thread(target=_prepare, args=(inbox, folder, registry, shape, among), daemon=True).start()

    tag_after = 0.0
    news: list[object] = []
    while project.shape == shape:
        for message in news:
            if isinstance(message, AlframeError):
                among = None
                yield {"problem": f"The recipe {project.recipe_name!r} could not go on. {message}"}
            elif isinstance(message, Pupil):
                pupil, among, tag_after = message, None, 0
                ready = np.diff(project.pool.sentence_offsets)[pupil.sentences].sum() / len(project.pool.words)
                yield {"recipe": project.recipe_name, "ready": float(ready)}
        pupil.catch_up(project.ledger)
        ids = dict(zip(pupil.loop.labels.scheme.labels, map(str, project.labels.ids), strict=True))
        batch = pupil.ask(QUESTIONS, among) or pupil.ask(QUESTIONS)
        batch = [evolve(q, suggestion=[(start, end, ids[name]) for start, end, name in q.suggestion]) for q in batch]
        if not len(pupil.loop.labels.taught()):  # its suggestions and scores would be arbitrary
            batch = [evolve(question, suggestion=[], scores={}) for question in batch]
        changes = {"learned": pupil.learned, "questions": batch, "stop_reason": pupil.loop.stop_reason}
        if is_tagged := (began := time.monotonic()) >= tag_after:
            changes |= _tagged(project, pupil)
            seconds = time.monotonic() - began
            tag_after = began + seconds / TAGGING_SHARE if seconds > QUICK_SECONDS else 0
        yield changes
        if REVIEW in news:
            found = [
                Dispute(int(pupil.sentences[sentence]), token, gap, [(*span[:2], ids[span[2]]) for span in spans])
                for sentence, token, gap, spans in disputes(pupil.loop)
            ]
            yield {"disputes": found, "reviewed": pupil.learned}
        news = _news(inbox, None if is_tagged else max(tag_after - time.monotonic(), 0))
        project.refresh()


def _news(inbox: Inbox, seconds: float | None) -> list[object]:
    """All that is in the inbox, after waiting up to `seconds` for something."""
    news = []
    with suppress(queue.Empty):
        news.append(inbox.get(timeout=seconds))
        while True:
            news.append(inbox.get_nowait())
    return news


def _tagged(project: Project, pupil: Pupil) -> dict[str, Any]:
    """The pool as the model tags it, and how well it does on the audit."""
    if not len(pupil.loop.labels.taught()):
        return {"predicted": None, "estimate": None}
    ids = tuple(map(str, project.labels.ids))
    sample = project.audit.sample(project.ledger)
    sample = sample[np.logical_and.accumulate(np.isin(sample, pupil.sentences))]
    predicted, gold = pupil.predict(), project.ledger.flat_spans(np.unique(sample).tolist())
    predicted, gold = evolve(predicted, names=ids), evolve(gold, names=ids)
    taught = int(pupil.loop.labels.span_counts().sum())
    return {"predicted": predicted, "estimate": estimate(project.pool, sample, gold, predicted, taught)}


def _prepare(inbox: Inbox, folder: Path, registry: Registry, shape: list[Any], part: Ints) -> None:
    """Hand over a Pupil of the project's own recipe for ever larger parts of the pool."""
    try:
        with Project.open(folder, registry) as project:
            while project.shape == shape:
                inbox.put(Pupil(project, project.settings["recipe"], project.audit.held_out, part))
                if len(part) == len(project.pool):
                    return
                project.refresh()
                part = _grown(project, part)
    except Exception as error:  # the rounds go on with what they have
        inbox.put(error if isinstance(error, AlframeError) else AlframeError(repr(error)))


def _grown(project: Project, part: Ints) -> Ints:
    """The sentences of twice as many words, in whole documents: those with answers or audits to come, then any."""
    pool = project.pool
    words = np.diff(pool.sentence_offsets[pool.document_offsets])
    needed = np.concatenate([part, list(project.ledger.spans), project.audit.waiting(project.ledger)[:FIRST_AUDITS]])
    chosen = np.zeros(len(words), bool)
    chosen[pool.document_offsets.searchsorted(needed, "right") - 1] = True
    wanted = max(FIRST_PART_WORDS, 2 * len(pool.positions(part))) - words[chosen].sum()
    others = np.random.default_rng(project.settings["seed"]).permutation(len(words))
    others = others[~chosen[others]]
    chosen[others[np.cumsum(words[others]) - words[others] < wanted]] = True
    return ranges(pool.document_offsets[:-1][chosen], pool.document_offsets[1:][chosen])
