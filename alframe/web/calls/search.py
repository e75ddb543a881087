"""The places where a phrase or a label occurs, and labelling a phrase everywhere."""

from itertools import islice

import numpy as np

from alframe.arrays import Ints, reduce_ranges
from alframe.errors import AlframeError
from alframe.limits import MAX_PLACES_AT_ONCE
from alframe.project import Answer
from alframe.project.labelling import Labelling
from alframe.text.ranges import overlap
from alframe.web.calls.answers import Step
from alframe.web.passages import Place, label_name, listing, passage, whole_sentence
from alframe.web.routing import Json, Number, Paged, Phrase, call
from alframe.web.runs import Hits
from alframe.web.screen import Screen
from alframe.web.visibility import row_as_it_stands, visible


class Sought(Paged):
    q: Phrase
    exact: bool = False


class Marked(Paged):
    label: Number


class Everywhere(Step):
    q: Phrase
    exact: bool
    label: Number
    but: list[Place]
    seen: Number


@call("GET", "screen/search")
def search(screen: Screen, given: Sought) -> Json:
    hits = Hits(screen.labelling, given.q, given.exact)
    is_open = hits.open_to(given.person)

    def draw(index: int) -> Json:
        return row_as_it_stands(screen.labelling, given.person, hits.place(index)) | {"open": bool(is_open[index])}

    return listing(range(len(hits)), given.page, draw) | {
        "open": int(is_open.sum()),
        "seen": screen.project.log.last,
        "q": given.q,
    }


@call("GET", "screen/marks")
def marks(screen: Screen, given: Marked) -> Json:
    def draw(sentence: int) -> Json:
        return row_as_it_stands(screen.labelling, given.person, whole_sentence(screen.project, int(sentence)))

    return listing(sentences_with(screen.labelling, given.person, given.label), given.page, draw)


@call("POST", "screen/occurrences")
def label_everywhere(screen: Screen, given: Everywhere) -> Json:
    """It says that these places have this label, and nothing of other labels or of the words around them."""
    project, labelling, label = screen.project, screen.labelling, label_name(screen.project, given.label)
    hits, left_out = Hits(labelling, given.q, given.exact), set(given.but)
    open_places = (place for place in hits.places(hits.open_to(given.person)) if place not in left_out)
    if len(places := list(islice(open_places, MAX_PLACES_AT_ONCE + 1))) > MAX_PLACES_AT_ONCE:
        raise AlframeError(f"At most {MAX_PLACES_AT_ONCE:,} places can be labelled at once. Add it as an example.")
    answers: list[Answer] = []
    last = Place(-1, 0, 0)
    for place in places:
        if place.document == last.document and overlap(place[1:], last[1:]):  # as "a a" does in "a a a"
            continue
        last = place
        words = [place[1:]] if project.task.spans else passage(project, place)["tokens"]
        seen = None if labelling.is_blind(given.person, *place) else given.seen
        key, spans = f"{given.series}:{len(answers)}", [(start, end, label) for start, end in words]
        said = place.document, [place[1:]], spans, [label], seen
        answers.append(Answer(given.person, key, *said, origin="search", batch=given.series))
    labelling.answer(*answers)
    return screen.changed(stored=len(answers))


def sentences_with(labelling: Labelling, person: str, label: int) -> Ints:
    """The sentences in which the person would see a label, from people or from the model."""
    project, predicted, blind = labelling.project, labelling.report.predicted, labelling.blind
    name, standing = project.labels.name_of.get(label), project.standing

    def has_it(sentence: int) -> bool:
        spans = standing.spans[sentence]
        if blind[sentence]:
            spans = [*visible(labelling, person, whole_sentence(project, sentence)).spans]
        return any(span[2] == name for span in spans)

    given = np.array(sorted(filter(has_it, standing.spans)), np.int64)
    if predicted is None or name is None:
        return given
    guessed = predicted.only([name])
    starts = guessed.starts[~reduce_ranges(np.logical_or, standing.settled, guessed.starts, guessed.ends)]
    suggested = project.pool.sentence_of[starts]
    return np.union1d(given, suggested[~(blind | project.audit.held_out)[suggested]])
