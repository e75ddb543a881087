"""A question as the screen shows it: a range of a sentence, in its document, with spans filled in."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from attrs import frozen

from alframe.project.answers import Answer, Marked, overlap
from alframe.project.project import Project
from alframe.project.rounds import Report

PADDING = 3
CONTEXT_CHARS = 2000
Json = dict[str, Any]


@frozen
class Ask:
    """What to ask, and why."""

    source: str
    sentence: int
    start: int
    end: int
    focus: tuple[int, int]
    suggestion: Sequence[Marked] = ()
    scores: dict[str, float] | None = None
    replaces: int | None = None

    @classmethod
    def around(cls, project: Project, source: str, sentence: int, start: int, end: int, *spans: Marked) -> "Ask":
        length = len(project.pool.tokens(sentence))
        return cls(source, sentence, max(0, start - PADDING), min(length, end + PADDING), (start, end), spans)

    @classmethod
    def again(cls, answer: Answer, source: str, replaces: int | None) -> "Ask":
        focus = (answer.focus_start, answer.focus_end)
        return cls(source, answer.sentence, answer.start, answer.end, focus, replaces=replaces)


def card(project: Project, report: Report, ask: Ask, listed: Sequence[Marked] = ()) -> Json:
    """`spans` covers the whole sentence, so that widening the range brings earlier answers with it."""
    known = project.ledger.spans.get(ask.sentence, [])
    # An audit shows no guess, since people lean towards what they are shown, and that would flatter the model.
    offered = [] if ask.source == "audit" else [*listed, *ask.suggestion, *predicted(project, report, ask.sentence)]
    spans = with_guesses(project, ask.sentence, offered)
    return (
        passage(project, ask.sentence)
        | surroundings(project, ask.sentence)
        | covering(ask.start, ask.end, spans)
        | {"source": ask.source, "focus": ask.focus, "scores": ask.scores, "replaces": ask.replaces}
        | {"spans": spans, "known": known, "seen": project.ledger.last, "newest_label": project.labels.newest}
    )


def covering(start: int, end: int, spans: Iterable[Marked]) -> Json:
    """A range, widened until it cuts none of these spans."""
    cut = [span for span in spans if overlap(span, (start, end))]
    return {"start": min([start, *(span[0] for span in cut)]), "end": max([end, *(span[1] for span in cut)])}


def predicted(project: Project, report: Report, sentence: int) -> list[Marked]:
    if report.predicted is None:
        return []
    tokens = project.ledger.tokens_of(sentence)
    return by_id(report.predicted.touching(tokens.start, tokens.stop).triples(tokens.start))


def by_id(spans: Iterable[Sequence[Any]]) -> list[Marked]:
    """A report's spans, with their labels' ids as numbers."""
    return [(start, end, int(label)) for start, end, label in spans]


def with_guesses(project: Project, sentence: int, guesses: Iterable[Marked]) -> list[Marked]:
    """The sentence's known spans, and in turn each guess that contradicts nothing."""
    spans = list(project.ledger.spans.get(sentence, ()))
    looked = project.ledger.looked[project.ledger.tokens_of(sentence)].copy()
    for start, end, label in guesses:
        if project.labels.since.get(label, 0) > looked[start:end].max():
            spans.append((start, end, label))
            looked[start:end] = project.labels.newest
    return sorted(spans)


def passage(project: Project, sentence: int) -> Json:
    """A sentence's tokens, and the text between each and the next."""
    number, bounds = _locate(project, sentence)
    text = project.pool.documents[number].text
    return {
        "sentence": sentence,
        "tokens": [text[start:end] for start, end in bounds],
        "gaps": [text[end:start] for (_, end), (start, _) in pairwise(bounds)],
    }


def surroundings(project: Project, sentence: int) -> Json:
    number, bounds = _locate(project, sentence)
    document, start, end = project.pool.documents[number], bounds[0][0], bounds[-1][1]
    name = next((document.meta[key] for key in ("title", "id") if document.meta.get(key) not in (None, "")), "")
    return {
        "document": {"number": number + 1, "name": str(name)[:200]},
        "before": "…" * (start > CONTEXT_CHARS) + document.text[max(0, start - CONTEXT_CHARS) : start],
        "after": document.text[end : end + CONTEXT_CHARS] + "…" * (end + CONTEXT_CHARS < len(document.text)),
    }


def _locate(project: Project, sentence: int) -> tuple[int, list[list[int]]]:
    """The number of a sentence's document, and where its tokens lie in that text."""
    pool = project.pool
    number = int(pool.document_offsets.searchsorted(sentence, "right")) - 1
    start, end = pool.sentence_offsets[sentence : sentence + 2] - pool.sentence_offsets[pool.document_offsets[number]]
    tokens = pool.documents[number].tokens
    assert tokens is not None
    return number, tokens[start:end].tolist()
