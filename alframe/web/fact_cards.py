"""An attribute or a pair as the page shows it: its spans in their sentence, and the options to choose from."""

from collections.abc import Iterator, Sequence

from alframe.errors import AlframeError
from alframe.facts.items import Item
from alframe.project import Project
from alframe.project.dealing.facts import FactAsk
from alframe.project.labelling import Labelling
from alframe.project.log.entries import Entry
from alframe.project.views.history import quoted
from alframe.text.facts import IDENTIFIER, Fact
from alframe.text.spans import Span
from alframe.web.passages import Place, drawn, passage, row, sentences_around
from alframe.web.routing import Json

CONTEXT = 200  # characters on each side of the sentence
UNRELATED = "Not related"


def place_of(document: int, item: Item) -> Place:
    return Place(document, item.spans[0][0], max(span[1] for span in item.spans))


def shown_item(project: Project, document: int, item: Item, suggestion: Sequence[Fact] | None = None) -> Json:
    """Each option has its `words`, what to send for it, and whether it is `given`, `suggested` or some `people`'s."""
    known, options = project.facts[document], item.options(project.topics)
    disputes = [dispute for dispute in known.disputes if Item.of(Fact(*dispute[:2], None)) == item]
    holding = None if disputes else item.holding(project.topics, known.said)

    def is_among(option: Fact | None, facts: Sequence[Fact] | None) -> bool:
        return facts is not None and (option[:3] in [fact[:3] for fact in facts] if option else not facts)

    def people(option: Fact | None) -> list[str]:
        versions = [
            (source.name, Fact(*each[:2], value)) for each in disputes for source, value in each.versions.items()
        ]
        said = {name: [fact for other, fact in versions if other == name and fact.value] for name, _ in versions}
        return sorted(name for name, facts in said.items() if is_among(option, facts))

    return {
        "document": document,
        "attribute": item.attribute,
        "marks": [[*span[:2], project.labels.id_of[span[2]]] for span in item.spans],
        "words": [quoted(project, document, *span[:2]) for span in item.spans],
        "options": [
            {
                "words": _in_words(project, document, option),
                "value": option and (option.value if item.attribute else option.name),
                "is_reversed": bool(option and option.spans != item.spans),
                "given": is_among(option, holding),
                "suggested": is_among(option, suggestion),
                "people": people(option),
            }
            for option in (options if item.attribute else [*options, None])
        ],
    }


def fact_card(project: Project, ask: FactAsk) -> Json:
    """A second opinion is blind."""
    if not ask.item.options(project.topics):
        raise AlframeError("The project no longer has that attribute or relation.")
    sentences = sentences_around(project, place_of(ask.document, ask.item))
    around = Place(ask.document, max(sentences.start - CONTEXT, 0), sentences.end + CONTEXT)
    shown, is_blind = shown_item(project, ask.document, ask.item, ask.suggestion), ask.origin == "second-opinion"
    if is_blind:
        shown["options"] = [option | {"given": False, "people": []} for option in shown["options"]]
    marked = project.standing.at(*sentences).spans
    spans = [
        span | {"guess": "the model"} if _triple(project, span) not in marked else span
        for span in drawn(project, ask.item.spans)
    ]
    about = {"how": ask.origin, "start": sentences.start, "end": sentences.end, "spans": spans}
    return passage(project, around) | shown | about | {"seen": None if is_blind else project.log.last}


def card_of_entry(project: Project, entry: Entry) -> Json:
    if not entry.facts or entry.facts[0].name == IDENTIFIER:
        raise AlframeError("Open its document to change that answer.")
    return fact_card(project, FactAsk("history", entry.document, Item.of(entry.facts[0])))


def fact_row(project: Project, document: int, item: Item) -> Json:
    return row(project, place_of(document, item), item.spans) | shown_item(project, document, item)


def fact_disputes(project: Project) -> list[tuple[int, Item]]:
    found = ((number, dispute) for number, facts in project.facts.items() for dispute in facts.disputes)
    items = dict.fromkeys((number, Item.of(Fact(*dispute[:2], None))) for number, dispute in found)
    return [(number, item) for number, item in items if item.options(project.topics)]


def fact_slips(labelling: Labelling) -> Iterator[tuple[int, Item, float]]:
    """The model's likely ones, but for those that someone has checked or changed."""
    project, checked, seen = labelling.project, labelling.report.facts or {}, set()
    for slip in checked.get("slips", ()):
        document, (spans, attribute) = slip["document"], slip["item"]
        item = Item(tuple(map(tuple, spans)), attribute)
        claims = [claim for claim in project.facts[document].claims if item in map(Item.of, claim.facts)]
        is_checked = any(
            c.number > checked["learned"] or project.log.entry(c.number).origin == "review" for c in claims
        )
        is_answered = (
            item.options(project.topics) and item.holding(project.topics, project.facts[document].said) is not None
        )
        if is_answered and not is_checked and (document, item) not in seen:
            seen.add((document, item))
            yield document, item, slip["chance"]


def said_of_spans(project: Project, document: int) -> dict[str, str]:
    """The words to show beside each mark, under its start, end and label id."""
    said: dict[Span, list[str]] = {}
    for fact in (fact for fact in project.facts[document].facts if fact.value and fact.name != IDENTIFIER):
        words = f"{fact.name} {quoted(project, document, *fact.tail[:2])}" if fact.value is True else str(fact.value)
        said.setdefault(fact.head, []).append(words)
    return {f"{a},{b},{project.labels.id_of[label]}": " · ".join(words) for (a, b, label), words in said.items()}


def _triple(project: Project, span: Json) -> Span:
    return span["start"], span["end"], project.labels.name_of[span["label"]]


def _in_words(project: Project, document: int, option: Fact | None) -> str:
    if option is None or isinstance(option.value, str):
        return str(option.value) if option else UNRELATED
    head, tail = (quoted(project, document, *span[:2]) for span in option.spans)
    return f"{head} {option.name} {tail}"
