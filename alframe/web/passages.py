"""Text and spans as the page draws them. Positions count a document's characters, and labels go by id."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from alframe.arrays import Ints
from alframe.errors import AlframeError
from alframe.project import Project
from alframe.project.intake.removing import check_present
from alframe.text.ranges import Range
from alframe.text.resolver import Dispute
from alframe.text.spans import Span
from alframe.text.statements import Mention
from alframe.web.routing import Json, Marks

PAGE_ROWS = 30
ROW_CONTEXT = 110  # characters on each side of a row's place
COMPARED_CONTEXT = 35  # where a row shows its place more than once
ROW_LENGTH = 500  # of the place itself
T = TypeVar("T")


class Place(NamedTuple):
    document: int
    start: int
    end: int

    @classmethod
    def of(cls, thing: Any) -> "Place":
        """The place of an entry, a question or a request."""
        return cls(thing.document, thing.start, thing.end)

    @property
    def bounds(self) -> Range:
        return self.start, self.end

    def holds(self, span: Span) -> bool:
        return self.start <= span[0] and span[1] <= self.end


def check_place(project: Project, place: Place) -> Place:
    check_present(project, place.document)
    documents = project.layout.documents
    if place.document >= len(documents) or not place.start < place.end <= len(documents[place.document].text):
        raise AlframeError("The project has no such place. Choose one from a list.")
    if not range(*project.layout.flat(*place)):
        raise AlframeError("That place has no words. Choose one from a list.")
    return place


def sentence_of(project: Project, place: Place) -> int:
    return project.layout.touching(*place)[0]


def sentences_around(project: Project, place: Place) -> Place:
    """From the first word to the last of the sentences that a place touches."""
    sentences = project.layout.touching(*place)
    return Place(place.document, project.layout.extent(sentences[0])[0], project.layout.extent(sentences[-1])[1])


def in_characters(project: Project, sentence: int, start: int, end: int) -> Place:
    """The place of some tokens of a sentence."""
    return Place(project.layout.document_of(sentence), *project.layout.characters(sentence, start, end))


def whole_sentence(project: Project, sentence: int) -> Place:
    return Place(project.layout.document_of(sentence), *project.layout.extent(sentence))


def passage(project: Project, place: Place) -> Json:
    """The whole words that a place touches, with their sentences."""
    document = project.layout.documents[place.document]
    assert document.tokens is not None and document.sentences is not None
    first = document.tokens[:, 1].searchsorted(place.start, "right")
    last = document.tokens[:, 0].searchsorted(place.end)
    tokens, cuts = document.tokens[first:last], np.unique(document.sentences.clip(first, last)) - first
    start, end = (int(tokens[0, 0]), int(tokens[-1, 1])) if len(tokens) else (0, 0)
    return {
        "document": place.document,
        "name": project.shown_name(place.document),
        "text": document.text[start:end],
        "offset": start,
        "tokens": tokens.tolist(),
        "sentences": np.column_stack([tokens[cuts[:-1], 0], tokens[cuts[1:] - 1, 1]]).tolist(),
    }


def drawn(project: Project, spans: Iterable[Span]) -> list[Json]:
    """Spans with where they came from, an outer one before those inside it."""
    found: list[Json] = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        found.append({"start": span[0], "end": span[1], "label": project.labels.id_of[span[2]]})
        if isinstance(span, Mention) and span.source and span.is_guess:
            found[-1] |= {"guess": span.source.name, "confidence": span.confidence}
        elif isinstance(span, Mention) and span.source:
            found[-1]["by"] = span.source.name
    return found


def label_name(project: Project, number: int) -> str:
    if number not in project.labels.name_of:
        raise AlframeError("The answer has a label that the project does not have. Correct it, or reload the page.")
    return project.labels.name_of[number]


def named(project: Project, marks: Marks) -> list[Span]:
    return [(start, end, label_name(project, label)) for start, end, label in marks]


def versions(project: Project, dispute: Dispute) -> list[Json]:
    """Each different version of a disputed place, with the people who gave it."""
    people: dict[tuple[Span, ...], list[str]] = {}
    for source, spans in sorted(dispute.versions.items()):
        people.setdefault(tuple(span[:] for span in spans), []).append(source.name)
    return [{"people": names, "spans": drawn(project, spans)} for spans, names in people.items()]


def row(project: Project, place: Place, spans: Iterable[Span] = (), context: int = ROW_CONTEXT) -> Json:
    """A place for a list, with some of its sentence. `cut` says on which sides there is more."""
    whole, end = sentences_around(project, place), min(place.end, place.start + ROW_LENGTH)
    shown = Place(place.document, max(whole.start, place.start - context), min(whole.end, end + context))
    found = passage(project, shown)
    cut = [found["offset"] > whole.start, found["offset"] + len(found["text"]) < whole.end]
    near = [span for span in spans if span[0] < shown.end and shown.start < span[1]]
    return found | {"start": place.start, "end": min(place.end, whole.end), "cut": cut, "spans": drawn(project, near)}


def listing(items: Sequence[T] | Ints, page: int, draw: Callable[[Any], Json]) -> Json:
    """One page of a list: the last, if the list has shrunk to fewer."""
    pages = -(-len(items) // PAGE_ROWS)
    page = max(min(page, pages - 1), 0)
    rows = [draw(item) for item in items[page * PAGE_ROWS : (page + 1) * PAGE_ROWS]]
    return {"rows": rows, "total": len(items), "page": page, "pages": pages}
