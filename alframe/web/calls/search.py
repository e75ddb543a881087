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
from alframe.web.passages import Place, in_characters, label_name, listing, passage, row_as_it_stands
from alframe.web.routing import Json, Number, Paged, Phrase, call
from alframe.web.runs import Hits
from alframe.web.screen import Screen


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

    def draw(index: int) -> Json:
        return row_as_it_stands(screen.labelling, given.person, hits.place(index)) | {"open": bool(hits.open[index])}

    return listing(range(len(hits)), given.page, draw) | {
        "open": int(hits.open.sum()),
        "seen": screen.project.log.last,
        "q": given.q,
    }


@call("GET", "screen/marks")
def marks(screen: Screen, given: Marked) -> Json:
    def draw(sentence: int) -> Json:
        whole = in_characters(screen.project, int(sentence), 0, len(screen.project.layout.tokens(sentence)))
        return row_as_it_stands(screen.labelling, given.person, whole)

    return listing(sentences_with(screen.labelling, given.label), given.page, draw)


@call("POST", "screen/occurrences")
def label_everywhere(screen: Screen, given: Everywhere) -> Json:
    """It says that these places have this label, and nothing of other labels or of the words around them."""
    project, labelling, label = screen.project, screen.labelling, label_name(screen.project, given.label)
    left_out = set(given.but)
    open_places = (place for place in Hits(labelling, given.q, given.exact).open_places() if place not in left_out)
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


def sentences_with(labelling: Labelling, label: int) -> Ints:
    """The sentences where people or the model found a label."""
    project, guessed = labelling.project, labelling.report.predicted
    name, standing = project.labels.name_of.get(label), project.standing
    given = [sentence for sentence, spans in standing.spans.items() if any(span[2] == name for span in spans)]
    if guessed is None or name is None:
        return np.array(sorted(given), np.int64)
    guessed = guessed.only([name])
    starts = guessed.starts[~reduce_ranges(np.logical_or, standing.settled, guessed.starts, guessed.ends)]
    return np.union1d(np.array(given, np.int64), project.pool.sentence_of[starts])
