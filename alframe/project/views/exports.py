"""The texts with their labels, and what a format would leave out of them."""

from collections import defaultdict
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

import numpy as np
from attrs import evolve, frozen

from alframe.arrays import Ints
from alframe.errors import AlframeError, choices
from alframe.files.writing import preview
from alframe.models.tagger import Tagger
from alframe.progress import reporting
from alframe.project.resolver.facts import DocumentFacts, fact_entries
from alframe.project.resolver.identifying import identified
from alframe.project.state import State
from alframe.tagging import tag_all
from alframe.tags.schemes import check_known
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.facts import IDENTIFIER, Fact
from alframe.text.notes import Notes
from alframe.text.ranges import Range, bridge_spaces, subtract_ranges
from alframe.text.resolver import Resolution, resolve, standing_guesses
from alframe.text.statements import MODEL, Mention, Source, Statement


@frozen
class Omissions:
    """What an export would leave out, and why."""

    spans: int
    spans_left_out: int
    notes: dict[str, int]  # all that writing would report
    error: str | None  # why it would be refused
    unfinished: list[int]  # the sentences that have a span, and words that nobody has labelled
    disputes: int


def labelled_documents(
    project: State, person: str | None, labels: Collection[str] | None, numbers: Iterable[int] | None = None
) -> Iterator[Document]:
    """What stands, or one person's own version, in these documents or in all. Guesses are left out."""
    check_known(labels or (), project.labels.names)
    if person is not None and person not in (known := sorted(project.log.people)):
        raise AlframeError(f"Nobody called {person!r} has labelled in this project. {choices(person, known)}")
    spoken_of = set(project.spoken_of())

    def labelled(number: int) -> Document:
        document = project.document(number)
        if number in spoken_of:
            statements = _gathered(project.standing.at(number, person=person), document.text)
            if not project.task.spans:
                statements = [_tagged_only(said, document.text) for said in statements]
            if labels is not None:
                statements = [said.only(labels) for said in statements]
            statements = [said for said in statements if said.spans or said.labels != frozenset()]
            if number in project.log.with_facts or project.lists_with_identifiers():
                document, statements = _with_facts(project, number, person, document, statements)
            document = document.saying(statements, labels or project.labels.names)
        return document

    return map(labelled, map(int, project.texts.numbers if numbers is None else numbers))


def filled(
    project: State, person: str | None, tagger: Tagger, numbers: Collection[int] | None = None, **options: Any
) -> Generator[Document, None, None]:
    """With the model's spans, marked as guesses, wherever they contradict nobody. `options` are those of `tag_all`."""
    unfinished = filter(_unknown, labelled_documents(project, person, None, numbers))
    with closing(tag_all(tagger, unfinished, **options)) as tagged:
        for document in labelled_documents(project, person, None, numbers):
            if _unknown(document):
                guessed, is_untouched = next(tagged), all(said.source.is_guess for said in document.statements)
                document = with_guesses(document, guessed.spans, tagger.labels)
                if is_untouched:
                    yield evolve(document, facts=guessed.facts)
                    continue
            if tagger.facts:  # they are about people's spans too
                corpus = Corpus.from_documents([document], tagger.splitter, Notes(), nested=True)
                (document,) = tagger.with_facts([document], corpus, options.get("min_confidence"))
            yield document
        next(tagged, None)  # it has its last word


def with_guesses(document: Document, spans: Sequence[Mention], labels: Collection[str]) -> Document:
    """With those of a model's spans that contradict nobody."""
    guess = Statement(MODEL, _unknown(document), spans)
    kept, _ = standing_guesses([guess], resolve(document.statements))
    return document.saying([*document.statements, evolve(guess, spans=kept)], labels)


def with_progress(project: State, documents: Iterable[Document]) -> Iterator[Document]:
    with reporting("Writing", len(project.texts.numbers), "texts") as report:
        for done, document in enumerate(documents, 1):
            yield document
            report(done)


def _unknown(document: Document) -> list[Range]:
    return subtract_ranges([(0, len(document.text))], document.labelled)


def omissions(project: State, format: str, person: str | None) -> Omissions:
    documents = labelled_documents(project, person, None, sorted(project.pooled()))  # the reserve has no labels
    trial = preview(documents, format, project.task, registry=project.registry)
    disputes = 0 if person else project.standing.dispute_count
    unfinished = unfinished_sentences(project).tolist()
    return Omissions(trial.spans, trial.spans_left_out, trial.notes, trial.error, unfinished, disputes)


def unfinished_sentences(project: State) -> Ints:
    """Those that have a span, and words that are neither disputed nor known for every label."""
    standing = project.standing
    marked = np.array([sentence for sentence, spans in standing.spans.items() if spans], np.int64)
    return np.intersect1d(marked, project.pool.sentence_of[~standing.settled & ~standing.disputed])


def _with_facts(
    project: State, number: int, person: str | None, document: Document, statements: list[Statement]
) -> tuple[Document, list[Statement]]:
    """An identifier goes onto its span. That a span has none stays a fact, so that no model gives it one.

    The facts lose their sources, as they are settled, and would otherwise seem to differ.
    """
    found = project.facts[number]
    if person is not None:
        entries = [entry for entry in fact_entries(project.log, number) if entry.person == person]
        spans = [span for said in statements for span in said.spans]
        spans = [*identified(project.lists_with_identifiers(), project.layout, number, spans)]
        found = DocumentFacts.of(entries, spans, project.topics)

    def named(span: Mention) -> Mention:
        return span.identified(str(found.said.value(IDENTIFIER, (span,)) or "") or None)

    facts = [
        Fact(*fact[:3])
        for fact in found.facts
        if fact.value is not None and not (fact.name == IDENTIFIER and fact.value)
    ]
    return evolve(document, facts=facts), [evolve(said, spans=list(map(named, said.spans))) for said in statements]


def _gathered(found: Resolution, text: str) -> list[Statement]:
    """One statement for each source and set of labels. These contradict each other only where people dispute."""
    groups: dict[tuple[Source, frozenset[str] | None], list[Statement]] = defaultdict(list)
    for said in found.statements:
        if said.ranges or said.spans:
            groups[said.source, None if said.labels is None else frozenset(said.labels)].append(said)
    gathered = []
    for (source, labels), group in groups.items():
        spans = {span for said in group for span in said.spans}
        # Two answers that each saw half of someone's span must not add up to one that denies it.
        others = [span for span in found.spans if span not in spans and (labels is None or span.label in labels)]
        ranges = subtract_ranges(bridge_spaces([place for said in group for place in said.ranges], text), others)
        gathered.append(Statement(source, ranges, sorted(spans), labels, seconds=sum(said.seconds for said in group)))
    return gathered


def _tagged_only(said: Statement, text: str) -> Statement:
    """Where every word has a tag, one with none is not labelled."""
    return evolve(said, ranges=bridge_spaces(said.spans, text))
