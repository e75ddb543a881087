"""The lists that the screen shows: history, search, review and the tagged pool."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from alframe import Spans
from alframe.arrays import reduce_ranges
from alframe.project.answers import IMPORT, overlap
from alframe.project.cards import PADDING, Json, by_id, passage, predicted, with_guesses
from alframe.project.desk import Desk

PAGE = 30
LONGEST_RUN = 500  # of search hits to label in a row
T = TypeVar("T")


def history(desk: Desk, page: int, person: str | None = None) -> Json:
    """The answers that stand, newest first."""
    answers = [a for a in reversed(desk.project.ledger.standing()) if a.source != IMPORT and person in (None, a.person)]
    fields = ("id", "person", "time", "kind", "source", "start", "end")
    rows = [_row(desk, a.sentence) | {name: getattr(a, name) for name in fields} for a in _page(answers, page)]
    return _listing(rows, len(answers), page)


def search(desk: Desk, query: str, page: int) -> Json:
    """A phrase's occurrences, and as `run` the first of those that nobody has answered."""
    pool, ledger = desk.project.pool, desk.project.ledger
    starts, ends = desk.search.find(query)
    sentences = pool.sentence_of[starts]
    origins = pool.sentence_offsets[sentences]
    places = np.column_stack([sentences, starts - origins, ends - origins])
    unanswered = places[~reduce_ranges(np.logical_and, ledger.settled, starts, ends)]
    rows = [
        _row(desk, sentence, guesses=True) | {"start": start, "end": end}
        for sentence, start, end in places[page * PAGE : (page + 1) * PAGE].tolist()
    ]
    return _listing(rows, len(places), page) | {"open": len(unanswered), "run": unanswered[:LONGEST_RUN].tolist()}


def review(desk: Desk, page: int, update: bool) -> Json:
    """The model's disputes, but for those that someone has looked at again. `update` asks for fresh ones."""
    if update:
        desk.trainer.ask_for_review()
    report, ledger = desk.trainer.report, desk.project.ledger
    checked = [a for a in ledger.standing() if a.source == "review" and a.kind == "label"]
    checked += ledger.log[report.reviewed or ledger.last :]
    closed = {(answer.sentence, token) for answer in checked for token in range(answer.start, answer.end)}
    disputes = [dispute for dispute in report.disputes or () if (dispute.sentence, dispute.token) not in closed]
    rows = []
    for sentence, token, gap, spans in _page(disputes, page):
        row, theirs = _row(desk, sentence), by_id(spans)
        disputed = [(token, token + 1), *(s for s in row["known"] + theirs if overlap(s, (token, token + 1)))]
        start, end = min(span[0] for span in disputed), max(span[1] for span in disputed)
        near = [span for span in theirs if overlap(span, (start - PADDING, end + PADDING))]
        rows.append(row | {"start": start, "end": end, "gap": gap, "model": near})
    return _listing(rows, len(disputes), page) | {"working": desk.trainer.is_reviewing}


def browse(desk: Desk, page: int, label: int | None = None) -> Json:
    """The pool's sentences as people and the model tag them: all, or those with a label."""
    project, guessed = desk.project, desk.trainer.report.predicted
    sentences = np.flatnonzero(np.diff(project.pool.sentence_offsets))
    if label is not None:
        given = [s for s, spans in project.ledger.spans.items() if any(span[2] == label for span in spans)]
        guesses = (Spans.of([]) if guessed is None else guessed).only([str(label)])
        starts = guesses.starts[~reduce_ranges(np.logical_or, project.ledger.settled, guesses.starts, guesses.ends)]
        sentences = np.union1d(np.array(given, np.int64), project.pool.sentence_of[starts])
    rows = [_row(desk, sentence, guesses=True) for sentence in sentences[page * PAGE : (page + 1) * PAGE].tolist()]
    return _listing(rows, len(sentences), page)


def _row(desk: Desk, sentence: int, guesses: bool = False) -> Json:
    project = desk.project
    offered = predicted(project, desk.trainer.report, sentence) if guesses else []
    known = project.ledger.spans.get(sentence, [])
    return passage(project, sentence) | {"spans": with_guesses(project, sentence, offered), "known": known}


def _page(items: Sequence[T], page: int) -> Sequence[T]:
    return items[page * PAGE : (page + 1) * PAGE]


def _listing(rows: list[Json], total: int, page: int) -> Json:
    return {"rows": rows, "total": total, "page": page, "pages": -(-total // PAGE)}
