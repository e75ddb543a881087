"""Attributes, relations and identifiers: answering, listing and setting them up."""

from itertools import islice
from typing import Annotated

from pydantic import Field

from alframe.errors import AlframeError
from alframe.facts.items import Item, items_of
from alframe.facts.topics import Topic
from alframe.project import FactAnswer, Project
from alframe.project.views.facts import has_known_names, known_names, marked_in
from alframe.project.views.history import quoted
from alframe.text.facts import IDENTIFIER, Fact
from alframe.web.calls.questions import Address, question
from alframe.web.fact_cards import fact_disputes, fact_row, fact_slips, shown_item
from alframe.web.passages import Place, check_place, label_name, listing, named
from alframe.web.routing import ByPerson, Json, Key, Keyed, Marks, Number, Paged, Phrase, Seconds, call
from alframe.web.screen import Screen

MOST_ITEMS = 300  # of a sentence
MOST_NAMES = 20


class Chosen(ByPerson):
    key: Key
    how: str
    document: Number
    marks: Annotated[Marks, Field(min_length=1, max_length=2)]
    attribute: Phrase | None = None  # or "identifier"
    value: Phrase | None = None  # for a pair, a relation's name, or None for "unrelated"
    is_reversed: bool = False
    is_skip: bool = False
    corrects: bool = False
    seen: Number | None
    seconds: Seconds = 0
    then: Address | None = None


class Sentence(ByPerson):
    document: Number
    start: Number
    end: Number


class Sought(ByPerson):
    label: Number
    q: Phrase = ""


class TopicChange(Keyed):
    name: Phrase
    values: tuple[Phrase, ...] = ()
    labels: tuple[list[Number], ...] = ()
    remove: bool = False


@call("POST", "screen/fact")
def answer_fact(screen: Screen, given: Chosen) -> Json:
    project = screen.project
    if not project.log.with_key(given.key):
        facts = _facts_of(project, given)
        about = given.seen, given.how, given.seconds, given.corrects
        project.answer_facts(FactAnswer(given.person, given.key, given.document, facts, *about))
        screen.labelling.model.follow()
    return screen.changed(**question(screen.labelling, given.person, given.then) if given.then else {})


@call("GET", "screen/facts")
def facts_of_sentence(screen: Screen, given: Sentence) -> Json:
    project, place = screen.project, check_place(screen.project, Place.of(given))
    sentences = [marked_in(project, sentence) for sentence in project.layout.touching(*place)]
    items = islice((item for spans in sentences for item in items_of(spans, project.topics)), MOST_ITEMS)
    said = project.facts[place.document].said
    labels = {span.label for spans in sentences for span in spans}
    named_labels = {label for label in labels if has_known_names(project, label)}
    identified = [
        {
            "marks": [[*span[:2], project.labels.id_of[span.label]]],
            "words": [quoted(project, place.document, *span[:2])],
            "identifier": said.value(IDENTIFIER, (span,)) or "",
        }
        for spans in sentences
        for span in spans
        if span.label in named_labels
    ]
    shown = [shown_item(project, place.document, item) for item in items]
    return {"items": shown, "identified": identified, "seen": project.log.last}


@call("GET", "screen/identifiers")
def identifiers(screen: Screen, given: Sought) -> Json:
    """Of the names that have all the words of `q`, the shortest."""
    words, known = given.q.casefold().split(), known_names(screen.project, label_name(screen.project, given.label))
    found = sorted((line for line in known if all(map(line.casefold().__contains__, words))), key=len)
    return {"names": [line.split("\t")[:2] for line in found[:MOST_NAMES]]}


@call("GET", "screen/fact-disputes")
def disputed_facts(screen: Screen, given: Paged) -> Json:
    return listing(fact_disputes(screen.project), given.page, lambda found: fact_row(screen.project, *found))


@call("GET", "screen/fact-slips")
def doubted_facts(screen: Screen, given: Paged) -> Json:
    slips = list(fact_slips(screen.labelling))
    return listing(slips, given.page, lambda slip: fact_row(screen.project, *slip[:2]) | {"chance": slip[2]})


@call("POST", "screen/topic")
def change_topic(screen: Screen, given: TopicChange) -> Json:
    project, name = screen.project, given.name.strip()
    if given.remove:
        if name in (topic.name for topic in project.topics):  # it may be sent twice
            project.remove_topic(name)
    else:
        labels = tuple(tuple(label_name(project, label) for label in group) for group in given.labels)
        project.add_topics([Topic(name, tuple(filter(None, map(str.strip, given.values))), labels)])
    return screen.changed()


def _facts_of(project: Project, given: Chosen) -> list[Fact]:
    item = Item(tuple(sorted(named(project, given.marks))), given.attribute)
    if given.attribute == IDENTIFIER:
        return [Fact(IDENTIFIER, item.spans, (given.value or "").strip())]
    order = item.spans[:: -1 if given.is_reversed else 1]
    wanted = (
        Fact(item.attribute, order, given.value) if item.attribute else given.value and Fact(given.value, order, True)
    )
    options = item.options(project.topics)
    if not options or not (given.is_skip or wanted is None or wanted in options):
        raise AlframeError("The project no longer has that attribute or relation. Reload the page.")
    return item.skipped(project.topics) if given.is_skip else item.answered(project.topics, wanted or None)
