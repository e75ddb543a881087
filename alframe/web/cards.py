"""A question as the page shows it: a range in its sentence, with the text around it and the spans filled in."""

from collections.abc import Sequence

from alframe.project import Project
from alframe.project.labelling import Labelling
from alframe.project.log.entries import Entry
from alframe.project.views.history import changed_by
from alframe.text.ranges import Range, overlap
from alframe.text.resolver import Dispute
from alframe.text.spans import Span, widened
from alframe.text.statements import Mention, Source
from alframe.web.passages import Place, drawn, passage, sentence_of, sentences_around, versions
from alframe.web.routing import Json
from alframe.web.visibility import blind_ranges

CONTEXT = 700  # characters on each side of the sentence
UNSUGGESTED = ("audit", "review", "dispute")  # people lean towards what they are shown
SEARCH = Source("your search", "guess")


def card(
    labelling: Labelling,
    person: str,
    place: Place,
    how: str,
    *,
    focus: Range | None = None,
    only_own: bool = False,
    label: str | None = None,
    suggests: bool = True,
) -> Json:
    """`label` is suggested for the place. The spans are those of the whole passage, since the range may be widened."""
    project, sentences = labelling.project, sentences_around(labelling.project, place)
    shown = passage(project, Place(place.document, max(sentences.start - CONTEXT, 0), sentences.end + CONTEXT))
    around = Place(place.document, shown["offset"], shown["offset"] + len(shown["text"]))
    hidden = [around.bounds] if only_own else blind_ranges(project, around)
    stands = project.standing.at(*around, person=person if only_own else None)
    known = [span for span in stands.spans if around.holds(span) or overlap(span, place.bounds)]
    guesses = labelling.suggestions(person, *place) if suggests and how not in UNSUGGESTED else []
    spans = [*known, *(_with_label(project, place, label, known, guesses) if label else guesses)]
    start, end = widened(place.start, place.end, spans)
    sentence = sentence_of(project, place)
    return shown | {
        "how": how,
        "sentence": sentence,
        "start": start,
        "end": end,
        "focus": focus or place.bounds,
        "spans": drawn(project, spans),
        "disputed": [part[:2] for part in stands.disputes if how != "dispute" or not overlap(part, place.bounds)],
        "labels": project.labels.ids,
        "seen": project.log.last,
        "blind": any(overlap(part, place.bounds) for part in hidden),
        "hidden": hidden,
        "is_test": bool(project.audit.held_out[sentence]),
        "replaces": None,
        "holder": other_holder(labelling, person, sentence),
        "flags": flags_at(project, sentences),
        "given": project.log.answers_by[person],
    }


def card_of_answer(labelling: Labelling, person: str, entry: Entry) -> Json:
    """An earlier answer's place as it stands now, so that a change to it overrules only what is shown."""
    project, place = labelling.project, Place.of(entry)
    is_own = entry.person == person
    # Where people differ, nothing stands. The author then changes their own version, and the other's is left alone.
    is_disputed = any(overlap(dispute, place.bounds) for dispute in project.standing.at(*place).disputes)
    how = entry.origin if is_own else "history"
    found = card(labelling, person, place, how, focus=entry.focus, only_own=is_own and is_disputed, suggests=False)
    if entry.origin == "dispute":
        before = project.standing.at(*place, heard=lambda other: other.origin != "dispute" and other.id < entry.id)
        if settled := [dispute for dispute in before.disputes if overlap(dispute, entry.focus or place.bounds)]:
            found["versions"] = choices(project, settled[0])
    changers = [] if found["blind"] else [name for name in changed_by(project.log, entry) if name != entry.person]
    about = {"replaces": entry.id, "stands": True, "skipped": entry.kind == "skip"}
    return found | about | {"author": entry.person, "changed_by": changers}


def choices(project: Project, dispute: Dispute) -> list[Json]:
    """People's versions, and "nothing" if that is nobody's."""
    offered = versions(project, dispute)
    has_nothing = not project.task.spans or not all(version["spans"] for version in offered)
    return offered if has_nothing else [*offered, {"people": [], "spans": []}]


def other_holder(labelling: Labelling, person: str, sentence: int) -> str | None:
    """Who else has the sentence open, where that would be double work."""
    holder = labelling.holder(sentence)
    return None if holder == person or labelling.project.blind[sentence] else holder


def flags_at(project: Project, place: Place) -> list[Json]:
    flags = (flag for flag in project.flags() if flag["document"] == place.document and not flag["closed_by"])
    return [flag for flag in flags if overlap(place_of(flag).bounds, place.bounds)]


def place_of(flag: Json) -> Place:
    return Place(flag["document"], flag["start"], flag["end"])


def _with_label(
    project: Project, place: Place, label: str, known: Sequence[Span], guesses: list[Mention]
) -> list[Mention]:
    """The guesses, with this label at the place, unless it is answered or part of a longer guess."""
    if not project.task.spans:
        words = passage(project, place)["tokens"]
    elif any(span.start <= place.start and place.end <= span.end and span[:2] != place.bounds for span in guesses):
        return guesses
    else:
        words = [place.bounds]
    free = [word for word in words if not any(overlap(word, span) for span in known)]
    sought = [Mention(start, end, label, source=SEARCH) for start, end in free]
    return [*sought, *(span for span in guesses if not any(overlap(span, word) for word in sought))]
