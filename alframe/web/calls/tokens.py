"""The page's calls for programs, counted in the tokens of one sentence. A span is [start, end, label id]."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import BaseModel

from alframe.errors import AlframeError
from alframe.project import Answer, Project
from alframe.project.intake.removing import check_present
from alframe.project.log.entries import Entry
from alframe.text.ranges import overlap
from alframe.text.spans import widened
from alframe.web.calls.answers import sought, store
from alframe.web.calls.questions import dealt_card
from alframe.web.calls.search import sentences_with
from alframe.web.cards import card, card_of_answer
from alframe.web.passages import Place, drawn, in_characters, listing, named, sentence_of, whole_sentence
from alframe.web.routing import ByPerson, Json, Key, Marks, Number, Phrase, Seconds, call
from alframe.web.runs import Hits
from alframe.web.screen import Screen

PADDING = 3  # tokens on each side of a place that is opened
LONGEST_RUN = 500


class Next(ByPerson):
    audit: bool | None = None


class Keyed(ByPerson):
    key: Key


class Answered(Next, Keyed):
    kind: Literal["label", "skip"] | None = None
    source: str
    sentence: Number
    start: Number
    end: Number
    focus: tuple[Number, Number] | None = None
    spans: Marks | None = None
    seen: Number
    newest_label: Number
    numbering: Number | None = None  # of the sentences and their tokens
    hidden: Sequence[tuple[Number, Number]] = ()  # the characters in which other people's labels were not shown
    replaces: Number | None = None
    seconds: Seconds | None = None
    next: bool | None = None


class Opened(BaseModel):
    person: Phrase = ""
    answer: Number | None = None
    source: str = "browse"
    sentence: Number = 0
    start: Number = 0
    end: Number = 0
    label: Number | None = None


class Listed(BaseModel):
    page: Number = 0
    person: Phrase = ""
    q: Phrase = ""
    update: bool = False
    label: Number | None = None


@call("POST", "next")
def next_question(screen: Screen, given: Next) -> Json:
    shown = dealt_card(screen.labelling, given.person, "audit" if given.audit else None)
    return screen.changed(card=shown and _in_tokens(screen.project, shown))


@call("POST", "answer")
def answer(screen: Screen, given: Answered) -> Json:
    project, sentence = screen.project, given.sentence
    if given.numbering not in (None, project.settings["splits"]):
        raise AlframeError("Texts have been split again or removed since this question. Ask for the next one.")
    place = _place(project, sentence, given.start, given.end)
    if given.newest_label not in project.labels.rows:
        raise AlframeError("The answer is newer than the project. Ask for the question again.")
    said = Answer(
        given.person,
        given.key,
        place.document,
        [place.bounds],
        [(*_place(project, sentence, a, b).bounds, label) for a, b, label in named(project, given.spans or [])],
        sought(project, range(given.newest_label + 1)),
        seen=given.seen,
        origin=given.source,
        focus=_place(project, sentence, *given.focus).bounds if given.focus else place.bounds,
        seconds=given.seconds or 0,
        replaces=given.replaces,
        kind="skip" if given.kind == "skip" else "answer",
    )
    store(screen, said, given.hidden)
    return screen.changed(card=None) if given.next is False else next_question(screen, given)


@call("POST", "undo")
def undo(screen: Screen, given: Keyed) -> Json:
    """Takes back the person's last answer, and asks it again as they had filled it in."""
    undone = screen.labelling.undo(given.person, given.key)
    if not (undone and (last := undone[0]).kind in ("answer", "skip")):
        return screen.changed(card=None)
    shown = card(screen.labelling, given.person, Place.of(last), last.origin, focus=last.focus)
    if last.kind == "answer":
        around = [span for span in shown["spans"] if not overlap((span["start"], span["end"]), last.statement.extent)]
        marks = drawn(screen.project, [*last.statement.spans, *last.statement.kept])
        shown |= {
            "spans": around + [span | {"guess": last.person} for span in marks],
            "start": last.start,
            "end": last.end,
        }
    return screen.changed(card=_in_tokens(screen.project, shown | {"replaces": last.replaces}))


@call("POST", "open")
def open_place(screen: Screen, given: Opened) -> Json:
    project = screen.project
    if given.answer:
        check_present(project, (entry := project.log.entry(given.answer)).document)
        if entry.kind not in ("answer", "skip"):
            raise AlframeError(f"There is no answer {given.answer}. Choose one from the history.")
        shown = card_of_answer(screen.labelling, given.person, entry)
        return screen.changed(card=_in_tokens(project, shown | {"how": "history"}))
    place, label = _place(project, given.sentence, given.start, given.end), project.labels.name_of.get(given.label or 0)
    shown = card(screen.labelling, given.person, place, given.source, label=label)
    length = len(project.layout.tokens(given.sentence))
    padded = in_characters(project, given.sentence, max(given.start - PADDING, 0), min(given.end + PADDING, length))
    start, end = widened(*padded.bounds, [(span["start"], span["end"], "") for span in shown["spans"]])
    return screen.changed(card=_in_tokens(project, shown | {"start": start, "end": end}))


@call("GET", "history")
def history(screen: Screen, given: Listed) -> Json:
    def draw(entry: Entry) -> Json:
        sentence = sentence_of(screen.project, Place.of(entry))
        kind = "skip" if entry.kind == "skip" else "label"
        about = {"id": entry.id, "person": entry.person, "time": entry.time, "kind": kind, "source": entry.origin}
        return _row(screen, sentence, *screen.project.layout.within(sentence, entry.start, entry.end), False) | about

    current = {number: entry for number, entry in screen.project.log.current.items() if entry.kind != "fact"}
    numbers = [number for number, entry in current.items() if entry.person == given.person] if given.person else current
    return listing(sorted(numbers, reverse=True), given.page, lambda number: draw(current[number]))


@call("GET", "search")
def search(screen: Screen, given: Listed) -> Json:
    hits = Hits.everywhere(screen.labelling, given.q)
    is_open = hits.are_open()
    run = [hits.tokens(index) for index in np.flatnonzero(is_open)[:LONGEST_RUN].tolist()]
    found = listing(range(len(hits)), given.page, lambda index: _row(screen, *hits.tokens(index), True))
    return found | {"open": int(is_open.sum()), "run": run, "elsewhere": len(screen.labelling.in_reserve(given.q))}


@call("GET", "review")
def review(screen: Screen, given: Listed) -> Json:
    labelling, ids = screen.labelling, screen.project.labels.id_of
    if given.update:
        labelling.model.ask_for("slips")
    found = listing(
        labelling.slips(),
        given.page,
        lambda slip: (
            _row(screen, slip.sentence, slip.start, slip.end, False)
            | {"chance": slip.chance, "model": [(start, end, ids[label]) for start, end, label in slip.spans]}
        ),
    )
    return found | {"working": labelling.model.is_working_on("slips")}


@call("GET", "browse")
def browse(screen: Screen, given: Listed) -> Json:
    lengths = np.diff(screen.project.pool.sentence_offsets)
    sentences = np.flatnonzero(lengths) if given.label is None else sentences_with(screen.labelling, given.label)
    return listing(sentences, given.page, lambda sentence: _row(screen, int(sentence), 0, int(lengths[sentence]), True))


def _place(project: Project, sentence: int, start: int, end: int) -> Place:
    if not (sentence < project.layout.size[0] and start < end <= len(project.layout.tokens(sentence))):
        raise AlframeError(f"The project has no words {start}-{end} in sentence {sentence}. Correct the request.")
    return in_characters(project, sentence, start, end)


def _row(screen: Screen, sentence: int, start: int, end: int, suggests: bool) -> Json:
    labelling, whole = screen.labelling, whole_sentence(screen.project, sentence)
    spans = [*screen.project.standing.at(*whole).spans, *(labelling.suggestions("", *whole) if suggests else ())]
    return _sentence(screen.project, sentence, drawn(screen.project, spans)) | {"start": start, "end": end}


def _sentence(project: Project, sentence: int, spans: list[Json]) -> Json:
    """Its words, with those of the page's spans that touch it."""
    layout = project.layout
    text, words = layout.documents[layout.document_of(sentence)].text, layout.tokens(sentence)

    def marks(spans: Iterable[Json]) -> list[tuple[int, int, int]]:
        found = {(*layout.within(sentence, span["start"], span["end"]), span["label"]) for span in spans}
        return sorted(mark for mark in found if mark[0] < mark[1])

    return {
        "sentence": sentence,
        "text": text[words[0][0] : words[-1][1]],
        "offset": words[0][0],
        "offsets": words,
        "tokens": [text[start:end] for start, end in words],
        "gaps": [text[end:start] for (_, end), (start, _) in pairwise(words)],
        "spans": marks(spans),
        "known": marks(span for span in spans if "guess" not in span),
    }


def _in_tokens(project: Project, shown: Json) -> Json:
    """A card of the page's, for its first sentence."""
    sentence, layout = shown["sentence"], project.layout
    text, (first, last) = layout.documents[shown["document"]].text, layout.extent(sentence)
    start, end = layout.within(sentence, shown["start"], shown["end"])
    return _sentence(project, sentence, shown["spans"]) | {
        "document": {"number": shown["document"] + 1, "name": project.document_name(shown["document"])},
        "before": text[shown["offset"] : first],
        "after": text[last : shown["offset"] + len(shown["text"])],
        "start": start,
        "end": end,
        "focus": layout.within(sentence, *shown["focus"]),
        "source": shown["how"],
        "scores": shown.get("scores"),
        "hidden": shown["hidden"],
        "replaces": shown["replaces"],
        "seen": shown["seen"],
        "newest_label": project.labels.newest,
        "numbering": project.settings["splits"],
    }
