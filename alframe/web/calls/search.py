"""The places where a phrase or a label occurs, and labelling a phrase everywhere."""

from typing import Annotated

import numpy as np
from pydantic import Field

from alframe.arrays import Bools, Ints, reduce_ranges
from alframe.limits import MAX_PLACES_AT_ONCE
from alframe.project import Answer
from alframe.project.labelling import Labelling
from alframe.text.ranges import overlap
from alframe.text.spans import Spans
from alframe.web.calls.answers import Step
from alframe.web.passages import Place, label_name, listing, passage, whole_sentence
from alframe.web.routing import Json, Number, Paged, Phrase, call
from alframe.web.runs import Hits
from alframe.web.screen import Screen
from alframe.web.visibility import row_as_it_stands, unaided


class Sought(Paged):
    q: Phrase
    exact: bool = False


class Marked(Paged):
    label: Number


class Everywhere(Step):
    q: Phrase
    exact: bool
    label: Number
    places: Annotated[list[Number], Field(max_length=MAX_PLACES_AT_ONCE)]
    seen: Number


@call("GET", "screen/search")
def search(screen: Screen, given: Sought) -> Json:
    """The open places come first. A place goes by its first token: `offered` and `partial` cover every page."""
    labelling, hits = screen.labelling, Hits.everywhere(screen.labelling, given.q, given.exact)
    is_open = hits.are_open()
    offered = np.flatnonzero(is_open)[:MAX_PLACES_AT_ONCE]

    def draw(index: int) -> Json:
        about = {"id": int(hits.starts[index]), "open": bool(is_open[index])}
        return row_as_it_stands(labelling, given.person, hits.place(index)) | about

    return listing(np.argsort(~is_open, kind="stable"), given.page, draw) | {
        "open": int(is_open.sum()),
        "offered": hits.starts[offered].tolist(),
        "partial": hits.starts[offered[_is_partial(labelling, hits)[offered]]].tolist(),
        "seen": screen.project.log.last,
        "q": given.q,
        "elsewhere": len(labelling.in_reserve(given.q)),
    }


@call("GET", "screen/marks")
def marks(screen: Screen, given: Marked) -> Json:
    def draw(sentence: int) -> Json:
        return row_as_it_stands(screen.labelling, given.person, whole_sentence(screen.project, int(sentence)))

    return listing(sentences_with(screen.labelling, given.label), given.page, draw)


@call("POST", "screen/occurrences")
def label_everywhere(screen: Screen, given: Everywhere) -> Json:
    """It says that these places have this label, and nothing of other labels or of the words around them."""
    project, labelling, label = screen.project, screen.labelling, label_name(screen.project, given.label)
    if repeated := project.log.with_key(given.key):
        return screen.changed(stored=len(project.log.action_of(repeated)))
    hits = Hits(labelling, given.q, given.exact)
    answers: list[Answer] = []
    last = Place(-1, 0, 0)
    for place in hits.places(hits.are_open() & np.isin(hits.starts, given.places)):
        if place.document == last.document and overlap(place.bounds, last.bounds):  # as "a a" does in "a a a"
            continue
        last = place
        words = [place.bounds] if project.task.spans else passage(project, place)["tokens"]
        seen = None if project.blind[project.layout.touching(*place)].any() else given.seen
        key, spans = f"{given.series}:{given.number + len(answers)}", [(start, end, label) for start, end in words]
        said = place.document, [place.bounds], spans, [label], seen
        answers.append(Answer(given.person, key, *said, origin="search", batch=given.series))
    labelling.answer(*answers)
    return screen.changed(stored=len(answers))


def sentences_with(labelling: Labelling, label: int) -> Ints:
    """The sentences that have a label, from people or from the model."""
    project, name = labelling.project, labelling.project.labels.name_of.get(label)
    marked = (sentence for sentence, spans in project.standing.spans.items() if any(span[2] == name for span in spans))
    given = np.array(sorted(marked), np.int64)
    return np.union1d(given, project.pool.sentence_of[_suggested(labelling).only([name or ""]).starts])


def _suggested(labelling: Labelling) -> Spans:
    """The model's spans that people are shown."""
    project, predicted = labelling.project, labelling.report.predicted or Spans.of([])
    predicted = predicted[predicted.ends <= len(project.pool.words)]  # the model may have brought in more texts
    is_answered = reduce_ranges(np.logical_or, project.standing.settled, predicted.starts, predicted.ends)
    return predicted[~is_answered & ~unaided(project)[project.pool.sentence_of[predicted.starts]]]


def _is_partial(labelling: Labelling, hits: Hits) -> Bools:
    """Whether each hit is only part of a suggestion, as "cancer" is of "breast cancer". Where spans nest, none is."""
    spans = Spans.of([]) if labelling.project.task.nested else _suggested(labelling)

    def is_inside(edges: Ints) -> Bools:
        return np.sort(spans.starts).searchsorted(edges) > np.sort(spans.ends).searchsorted(edges, "right")

    return is_inside(hits.starts) | is_inside(hits.ends)
