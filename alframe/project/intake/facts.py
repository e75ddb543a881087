"""Attributes, relations and identifiers on their way into the log, from people and from files."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from attrs import field, frozen

from alframe.errors import AlframeError, choices
from alframe.facts.topics import Topic, joined, topics_of
from alframe.limits import MAX_NAME_CHARS
from alframe.project.intake.answering import LONGEST_ANSWER_SECONDS, ORIGINS, Answer, key_in_use, person_source, record
from alframe.project.intake.removing import check_present
from alframe.project.log.entries import IMPORT, Entry
from alframe.project.resolver.facts import fact_entries
from alframe.project.state import State
from alframe.tags.schemes import check_known
from alframe.text.documents import Document
from alframe.text.facts import ANY_RELATION, IDENTIFIER, Fact, about, carried
from alframe.text.resolver import standing_guesses
from alframe.text.spans import Span
from alframe.text.statements import MODEL, Mention, Source, Statement

CHANGED = "Its marks were changed meanwhile, so the answer was not stored. Look at the sentence as it is now."


@frozen
class FactAnswer:
    """A person said these things of spans in a document. That confirms any of the spans that nobody has marked yet."""

    person: str
    key: str = field(converter=str)  # as in an Answer, like the fields after `facts`
    document: int
    facts: Sequence[Fact]
    seen: int | None = None
    origin: str = "model"
    seconds: float = 0
    corrects: bool = False  # whether something else was suggested


def add_topics(project: State, topics: Sequence[Topic]) -> None:
    """They are stored with their labels' ids, so that they follow a label that is renamed, merged or brought back."""
    if topics and not project.task.spans:
        raise AlframeError(f"Attributes and relations are about spans, and the task {project.task_name!r} has none.")
    for topic in topics:
        if not (topic.values or topic.labels) or {len(group) for group in topic.labels} - {1 + topic.is_relation}:
            raise AlframeError(f"{topic.name!r} needs values, to be an attribute, or two labels, to be a relation.")
        check_known(chain.from_iterable(topic.labels), project.labels.names)
    _store(project, joined([*_stored(project), *filter(None, (t.relabelled(project.labels.id_of) for t in topics))]))


def remove_topic(project: State, name: str) -> None:
    names = [topic.name for topic in project.topics]
    if name not in names:
        raise AlframeError(f"There is no attribute or relation {name!r}. {choices(name, names)}")
    _store(project, [topic for topic in _stored(project) if topic.name != name])


def _stored(project: State) -> list[Topic]:
    return list(map(Topic.from_json, project.settings["topics"]))


def _store(project: State, topics: list[Topic]) -> None:
    if topics != _stored(project):
        with project.changing():
            project.store.set(topics=topics)


def record_facts(project: State, answer: FactAnswer) -> Entry:
    source = person_source(answer.person)
    project.bring_in([answer.document])
    with project.acting(source.name, answer.key):
        if not project.log.with_key(answer.key):
            _check(project, answer)
            spans = sorted({span for fact in answer.facts for span in fact.spans})
            standing = {span: span for span in project.standing.at(answer.document, *_extent(spans)).spans}
            facts = list(carried(answer.facts, lambda span: standing.get(span) or Mention(*span)))  # type: ignore[call-overload]
            seconds = min(max(answer.seconds, 0), LONGEST_ANSWER_SECONDS)
            said = Statement(source, [_extent(spans)], seconds=seconds, seen=answer.seen)
            project.append(
                [Entry("fact", answer.document, said, answer.key, answer.origin, facts=facts, corrects=answer.corrects)]
            )
            if any(fact.value is not None for fact in facts):
                _confirm(project, answer, [span for span in spans if span not in standing])
    entry = project.log.with_key(answer.key)
    if not entry or (entry.kind, entry.statement.source, entry.document) != ("fact", source, answer.document):
        raise key_in_use(answer.key)
    return entry


def imported(
    project: State,
    given: Sequence[tuple[int, Document]],
    names: Mapping[str, str],
    person: str | None,
    counts: Counter[str],
) -> list[Entry]:
    """The entries for the files' facts, whose topics the project gains. They say nothing of an unused relation."""
    ours = [(number, _in_our_terms(document, names)) for number, document in given if document.facts]
    counts["guesses"] = sum(fact.is_guess and bool(fact.value) for _, document in given for fact in document.facts)
    if not (project.task.spans and ours):
        return []
    used = topics_of(fact for _, facts in ours for fact in facts)
    add_topics(project, used)
    relations, entries = [topic.name for topic in used if topic.is_relation], []
    for number, facts in ours:
        by_source = defaultdict(list)
        for fact in chain.from_iterable(_named(each, relations) for each in facts):
            source = fact.source if fact.source and fact.source.kind == "person" else None
            by_source[source or (person_source(person) if person else Source())].append(Fact(*fact[:3]))
            counts["relations" if fact.value is True else "attributes"] += bool(fact.value) and fact.name != IDENTIFIER
        latest = {
            entry.statement.source: entry for entry in fact_entries(project.log, number) if entry.origin == IMPORT
        }
        for source, said in by_source.items():
            if source not in latest or list(latest[source].facts) != said:
                statement = Statement(source, [_extent([span for fact in said for span in fact.spans])])
                entries.append(Entry("fact", number, statement, uuid.uuid4().hex, IMPORT, facts=said))
    return entries


def _in_our_terms(document: Document, names: Mapping[str, str]) -> list[Fact]:
    spans = {span for said in document.said() if not said.source.is_guess for span in said.spans if span[2] in names}
    answers = about([fact for fact in document.facts if not fact.is_guess and fact.value is not None], spans)
    return list(carried(answers, lambda span: Mention(*span[:2], names[span[2]])))


def _named(fact: Fact, relations: Sequence[str]) -> Iterator[Fact]:
    if fact.value is not False:
        yield fact
    elif len(fact.spans) > 1:
        yield from (fact._replace(name=name) for name in (relations if fact.name == ANY_RELATION else [fact.name]))


def _check(project: State, answer: FactAnswer) -> None:
    if answer.document not in project.layout:
        raise AlframeError(f"The project has no document {answer.document}. Reload the page.")
    check_present(project, answer.document)
    if answer.origin not in ORIGINS or not 0 <= (answer.seen or 0) <= project.log.last or not answer.facts:
        raise AlframeError("The answer has no facts, has an unknown origin, or is newer than the project. Correct it.")
    text, topics = project.texts.documents[answer.document].text, {topic.name: topic for topic in project.topics}
    for fact in answer.facts:
        check_known((span[2] for span in fact.spans), project.labels.names)
        if not fact.spans or any(not (0 <= a < b <= len(text) and text[a:b].strip()) for a, b, _ in fact.spans):
            raise AlframeError("The answer is about a span that the document does not have. Correct it.")
        if fact.name != IDENTIFIER and fact.name not in topics:
            raise AlframeError(f"There is no attribute or relation {fact.name!r}. {choices(fact.name, topics)}")
        if not _fits(fact, topics.get(fact.name)):
            raise AlframeError(f"{fact.name!r} cannot be {fact.value!r:.40} for these spans. Correct the answer.")


def _fits(fact: Fact, topic: Topic | None) -> bool:
    value, labels = fact.value, tuple(span[2] for span in fact.spans)
    if topic is None:
        return len(labels) == 1 and isinstance(value, str) and len(value) <= MAX_NAME_CHARS and value.isprintable()
    if topic.is_relation and value in (False, None):
        return len(set(fact.spans)) > 1
    return topic.is_for(labels) and len(set(fact.spans)) == len(labels) and value in (*(topic.values or [True]), None)


def _confirm(project: State, answer: FactAnswer, spans: Sequence[Span]) -> None:
    """The spans that a model had only suggested."""
    for number, span in enumerate(spans):
        known, mention = project.standing.at(answer.document, *span[:2]), Mention(*span)
        if not standing_guesses([Statement(MODEL, (), [mention])], known)[0]:
            raise AlframeError(CHANGED)
        key, sought = f"{answer.key}/{number}", [span[2]]
        record(
            project, [Answer(answer.person, key, answer.document, [span[:2]], [span], sought, answer.seen, "browse")]
        )


def _extent(spans: Sequence[Span]) -> tuple[int, int]:
    return min(span[0] for span in spans), max(span[1] for span in spans)
