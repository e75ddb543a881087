"""What people have done, an action at a time and in words."""

from collections.abc import Sequence
from itertools import takewhile

from alframe.project.log.entries import IMPORT, Entry, Log
from alframe.project.state import State
from alframe.text.facts import Fact
from alframe.text.ranges import RangeIndex, overlap
from alframe.text.statements import Mention

QUOTED = 40  # characters
NAMED = 3  # marks or texts
Action = Sequence[Entry]


def changed_by(log: Log, entry: Entry) -> list[str]:
    """The people who saw an answer, or gave it, and then gave something else there."""
    differs, source = _differs_on_facts if entry.kind == "fact" else _differs_on_spans, entry.statement.source
    later = takewhile(lambda other: other.id > entry.id, reversed(log.of_document(entry.document)))
    aware = (other for other in later if other.statement.source == source or entry.id <= (other.statement.seen or 0))
    return sorted(
        {other.person for other in aware if other.is_given and log.stands(other.id) and differs(entry, other)}
    )


def _differs_on_spans(entry: Entry, other: Entry) -> bool:
    said, later = entry.statement, other.statement
    if other.kind != "answer" or not overlap(entry.extent, other.extent):
        return False
    read, there, marks = RangeIndex(said.ranges), RangeIndex(later.ranges), {*said.spans, *said.kept}
    gone = marks.difference(later.spans) if later.removed is None else later.removed
    differing = (span for span in (*gone, *(set(later.spans) - marks)) if said.looks_for(span.label))
    return any(read.touching(*span[:2]) and there.touching(*span[:2]) for span in differing)


def _differs_on_facts(entry: Entry, other: Entry) -> bool:
    values, removed = {fact[:2]: fact.value for fact in entry.facts}, set(other.statement.removed or ())
    has_other_value = any(fact.value not in (None, values.get(fact[:2], fact.value)) for fact in other.facts)
    return has_other_value or any(removed.intersection(fact.spans) for fact in entry.facts)


def in_words(project: State, action: Action) -> str:
    deleted = sorted({name for entry in action for name in entry.deleted_labels})
    return _deed(project, action) + (f" (with the deleted label {', '.join(deleted)})" if deleted else "")


def _deed(project: State, action: Action) -> str:
    first, kinds = action[0], {entry.kind for entry in action}
    if "add" in kinds or any(entry.origin == IMPORT for entry in action):
        return _import(project, action)
    if first.details:
        return "; ".join(_change(project, entry) for entry in action if entry.details)
    if kinds & {"finish", "reopen"}:
        return "Finished the document" if "finish" in kinds else "Reopened the document"
    if first.kind == "skip":
        return "Skipped a question"
    if first.kind == "fact":
        return _facts(project, first.document, first.facts)
    if first.origin == "search" and first.batch:
        labels = " and ".join(sorted({span.label for entry in action for span in entry.statement.spans}))
        phrase = quoted(project, first.document, first.start, first.end)
        return f"Labelled {_count(len(action), 'place')} of {phrase}" + f" as {labels}" * bool(labels)
    if first.origin == "document":
        return "Confirmed a sentence" if _is_whole_sentences(project, action) else _edit(project, first)
    if first.replaces is not None and first.origin != "dispute":
        return "Changed an answer"
    words = {
        "dispute": "Settled a difference",
        "review": "Checked a likely slip",
        "outside": "Answered in another tool",
    }
    return words.get(first.origin, "Answered a question")


def _facts(project: State, document: int, facts: Sequence[Fact]) -> str:
    """For a person's answer about one item."""
    if not facts:
        return "Answered about a label that has been deleted"
    fact, words = facts[0], [quoted(project, document, *span[:2]) for span in facts[0].spans]
    if fact.value is None:
        return f"Skipped a question about {' and '.join(words)}"
    if isinstance(fact.value, str):
        return f"{words[0]}: {fact.name} is {fact.value or 'none'}"
    return f"{words[0]} {fact.name} {words[-1]}" if fact.value else f"{' and '.join(words)} are not related"


def _is_whole_sentences(project: State, action: Action) -> bool:
    start, end = min(entry.start for entry in action), max(entry.end for entry in action)
    layout, sentences = project.layout, project.layout.touching(action[0].document, start, end)
    return bool(sentences) and start <= layout.extent(sentences[0])[0] and layout.extent(sentences[-1])[1] <= end


def _edit(project: State, entry: Entry) -> str:
    def named(spans: Sequence[Mention], link: str) -> str:
        shown = (f"{quoted(project, entry.document, *span[:2])} {link} {span.label}" for span in spans[:NAMED])
        return ", ".join(shown) + (f" and {len(spans) - NAMED:,} more" if len(spans) > NAMED else "")

    spans, removed = entry.statement.spans, sorted(set(entry.statement.removed or ()))
    if spans and removed:
        return f"Changed {named(removed, 'as')} to {named(spans, 'as')}"
    if spans or removed:
        return f"Marked {named(spans, 'as')}" if spans else f"Unmarked {named(removed, 'as')}"
    words = quoted(project, entry.document, entry.start, entry.end)
    return f"Edited {words}" if entry.deleted_labels else f"Left {words} unmarked"


def _import(project: State, action: Action) -> str:
    if action[0].kind == "withdraw":
        return f"Removed the guesses of {action[0].person}"
    parts = [f"the label {project.labels.rows[e.details['label']].name}" for e in action if e.kind == "label"]
    parts += [_texts(project, e.details["new"]) for e in action if e.kind == "add" and e.details["new"]]
    for is_guess, what in ((False, "mark"), (True, "guessed mark")):
        if answers := [e for e in action if e.kind == "answer" and e.statement.source.is_guess == is_guess]:
            marks = {(entry.document, span) for entry in answers for span in entry.statement.spans}
            names = sorted({entry.person for entry in answers if entry.statement.source.kind != "file"} - {""})
            where = f" in {_count(len({entry.document for entry in answers}), 'text')}"
            parts.append(_count(len(marks), what) + f" by {', '.join(names)}" * bool(names) + where)
    if facts := sum(bool(fact.value) for entry in action for fact in entry.facts):
        parts.append(f"{facts:,} attributes and relations")
    if not project.log.is_all_shown(action[0]):
        parts.append("labels on shared text, which are hidden for now")
    return f"Added {' and '.join(parts) or 'labels to texts that have been removed since'}"


def _change(project: State, entry: Entry) -> str:
    details, rows = entry.details, project.labels.rows
    if "texts" in details:
        verb = {"remove": "Removed", "restore": "Brought back", "erase": "Erased"}[entry.kind]
        return f"{verb} {_texts(project, details['texts'])}"
    name = rows[details["label"]].name
    if entry.kind == "rename":
        return f"Renamed {details['old']} to {details['new']}"
    if entry.kind == "merge":
        return f"Merged {name} into {rows[details['into']].name}"
    return f"{'Added' if entry.kind == 'label' else 'Deleted'} the label {name}"


def _texts(project: State, numbers: Sequence[int]) -> str:
    names = [project.shown_name(number) for number in numbers[:NAMED] if number < len(project.texts.documents)]
    return f"{_count(len(numbers), 'text')} ({', '.join([*names, *['…'] * (len(numbers) > len(names))])})"


def quoted(project: State, document: int, start: int, end: int) -> str:
    words = " ".join(project.texts.documents[document].text[start:end].split())
    return f"“{words[:QUOTED]}{'…' * (len(words) > QUOTED)}”"


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"
