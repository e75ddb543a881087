"""Adding texts to a project, with what people, files and guesses have said about them."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from attrs import Factory, define, evolve

from alframe.errors import AlframeError
from alframe.limits import MAX_GUESS_SOURCES
from alframe.project.intake.corrections import beyond_own_answers, relabelled
from alframe.project.intake.facts import imported
from alframe.project.intake.removing import follow_additions
from alframe.project.intake.staging import Staged, join_texts, stage
from alframe.project.intake.undoing import withdrawal
from alframe.project.log.entries import IMPORT, Entry
from alframe.project.log.labels import checked_name
from alframe.project.log.store import Out
from alframe.project.state import State
from alframe.project.views.audit import note_batch
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.ranges import merge_ranges
from alframe.text.statements import Mention, Source, Statement


@define
class Added:
    """What came of adding texts."""

    documents: int = 0
    words: int = 0
    repeated: int = 0  # texts that the project had already
    removed: int = 0  # texts that were left out, since they have been removed
    erased: int = 0  # of those
    revised: int = 0  # earlier texts of which these are new versions
    labelled_words: int = 0
    spans: Counter[str] = Factory(Counter)  # taught, by label
    guesses: Counter[str] = Factory(Counter)  # spans, by the name of their source
    people: Counter[str] = Factory(Counter)  # spans, by the name of who gave them
    unknown: Counter[str] = Factory(Counter)  # left out, since the project lacks their label
    unknown_guesses: Counter[str] = Factory(Counter)
    renamed: dict[str, str] = Factory(dict)  # the files' labels that have another name in the project
    facts: Counter[str] = Factory(Counter)  # "attributes", "relations", and the "guesses" that were left out
    unsought: list[str] = Factory(list)  # the labels that the files say nothing about


def add_documents(project: State, documents: Iterable[Document] | Corpus, person: str | None, complete: bool) -> Added:
    given = documents.documents if isinstance(documents, Corpus) else documents
    if isinstance(given, str | Path | Document):
        raise AlframeError("Give a list of Documents. To get those of a file, use alframe.read_documents(path).")
    project.refresh()
    added = add_staged(project, stage(project, given), person, complete)
    project.refresh()
    return added


def add_erased(project: State, documents: Sequence[Document]) -> int:
    """Add afresh those of these texts that were erased, and say how many they are."""
    erased = project.store.removed(Out.ERASED)
    numbers = {document: number for document in documents if (number := project.number_of(document.text)) in erased}
    with project.acting():
        for number in set(numbers.values()):
            project.store.forget_digest(number or 0)
        return add_documents(project, numbers, None, False).documents if numbers else 0


def add_staged(project: State, staged: Staged, person: str | None, complete: bool) -> Added:
    """The quick part of adding texts. It can be one action with other changes.

    Unless they are `complete`, the documents say nothing about a label that none of them uses.
    """
    added = Added(revised=len(staged.corrections))
    with project.acting():
        first, out = project.store.count_documents(), project.store.removed(~Out.NOT_ADDED)
        numbers, unadded = join_texts(project, staged.digests, staged.answered), project.texts.removed - out
        given = [
            (number, document) for number, document in zip(numbers, staged.given, strict=True) if number not in out
        ]
        found = Counter(span[2] for _, document in given for span in _answered_spans(document))
        stated = [said for _, document in given for said in document.statements]
        names = project.labels.current_names({span[2] for said in stated for span in said.spans} | found.keys())
        guessed = (span[2] for said in stated if said.source.is_guess for span in said.spans)
        added.unknown_guesses.update(label for label in guessed if label not in names)
        _count_labels(added, found, names)
        about = [(number, said) for number, document in given for said in _said(document)]
        about += [(number, said) for number, statements in staged.corrections.items() for said in statements]
        if project.task.spans and not complete and any(s.labels is None and not s.source.is_guess for _, s in about):
            added.unsought = [name for name in project.labels.names if name not in added.spans]
        by_document = defaultdict[int, list[Statement]](list)
        for number, said in about:
            ours = in_our_terms(_signed(said, person), names, added.unsought)
            by_document[number].append(beyond_own_answers(project, number, ours))
        entries = [*_entries(project, by_document), *imported(project, given, names, person, added.facts)]
        new = {number for number, _ in given if number >= first or number in unadded}
        note_batch(project.store, {number: document for number, document in given if number >= first})
        if entries or (first and new):
            texts = new | {number for number, document in given if not document.statements or _answered_spans(document)}
            project.log_change("add", texts=sorted(texts), new=sorted(new) if first else [])  # the first texts stay
            follow_additions(project)
        project.places.bring_in(numbers[index] for index in staged.answered)
        _append(project, entries)
    added.documents, added.words, added.removed = len(new), project.places.size(new).words, len(out & {*numbers})
    added.erased = len(project.store.removed(Out.ERASED).intersection(numbers))
    added.repeated = len(given) - len(new)
    added.labelled_words = sum(words for index, words in staged.answered.items() if numbers[index] not in out)
    _count_sources(added, (said for number in by_document.keys() - staged.corrections for said in by_document[number]))
    return added


def _count_labels(added: Added, found: Counter[str], names: Mapping[str, str]) -> None:
    for label, count in found.items():
        if label not in names:
            added.unknown[label] = count
            continue
        added.spans[names[label]] += count
        if names[label] != label:
            added.renamed[label] = names[label]


def _count_sources(added: Added, statements: Iterable[Statement]) -> None:
    for said in statements:
        if said.source.kind != "file":
            (added.guesses if said.source.is_guess else added.people)[said.source.name] += len(said.spans)


def _entries(project: State, by_document: Mapping[int, Sequence[Statement]], batch: str | None = None) -> list[Entry]:
    """But for statements that repeat what their source said last about that document."""
    return [
        Entry("answer", number, part, uuid.uuid4().hex, IMPORT, batch=batch)
        for number, statements in by_document.items()
        for news in [_news(project, number, statements)]
        for part in (*(mended for said in news for mended in relabelled(project, number, said)), *news)
    ]


def _append(project: State, entries: list[Entry]) -> None:
    for place, entry in enumerate(entries):
        if entry.statement.seen is not None:  # a curator's version overrules all that came before it
            entries[place] = evolve(entry, statement=evolve(entry.statement, seen=project.log.last + place))
    if guessers := {entry.statement.source for entry in entries if entry.statement.source.is_guess}:
        guessers.update(entry.statement.source for entry in _standing_guesses(project))
        if len(guessers) > MAX_GUESS_SOURCES:
            raise AlframeError(f"A project may have {MAX_GUESS_SOURCES} sources of guesses at most. Remove some.")
    project.append(entries)


def add_guesses(project: State, by_document: Mapping[int, Sequence[Statement]], batch: str | None) -> None:
    with project.acting():
        names, documents = project.labels.current_names(), project.texts.documents
        for number, statements in by_document.items():
            size = len(project.document(number).text) if 0 <= number < len(documents) else -1
            for said in statements:
                if not (said.source.is_guess and 0 <= said.extent[0] <= said.extent[1] <= size):
                    raise AlframeError(f"A statement about document {number} is not a guess, or lies outside its text.")
        ours = {number: [in_our_terms(said, names) for said in given] for number, given in by_document.items()}
        _append(project, _entries(project, ours, batch))


def remove_guesses(project: State, name: str) -> int:
    with project.acting():
        guesses = [entry for entry in _standing_guesses(project) if entry.person == name]
        project.append(map(withdrawal, guesses))
    return len(guesses)


def _standing_guesses(project: State) -> Iterator[Entry]:
    """With those about removed texts, which may come back."""
    log = project.log
    guesses = (entry for entry in log.entries if entry.statement.source.is_guess and entry.kind == "answer")
    return (entry for entry in guesses if not log.fate(entry.id))


def _said(document: Document) -> Sequence[Statement]:
    return document.said() if document.text.strip() else ()


def _answered_spans(document: Document) -> set[Mention]:
    return {span for said in document.said() if not said.source.is_guess for span in said.spans}


def _signed(said: Statement, person: str | None) -> Statement:
    if person is None or said.source.kind != "file":
        return said
    return evolve(said, source=Source(checked_name(person, "a person"), "person"))


def in_our_terms(said: Statement, names: Mapping[str, str], unsought: Collection[str] = ()) -> Statement:
    """With the project's names for its labels, and none that the project lacks."""

    def renamed(spans: Sequence[Mention]) -> list[Mention]:
        kept = (span if isinstance(span, Mention) else Mention(*span) for span in spans if span[2] in names)
        return sorted({Mention(*span[:2], names[span.label], span.confidence, None, span.identifier) for span in kept})

    if said.labels is not None:
        sought = {names[label] for label in said.labels if label in names}
    else:
        sought = set(names.values()).difference(() if said.source.is_guess else unsought)
    labels = None if sought and sought == set(names.values()) else frozenset(sought)
    spans = renamed(said.spans)
    return evolve(said, ranges=merge_ranges(said.ranges), spans=spans, labels=labels, suggested=renamed(said.suggested))


def _news(project: State, document: int, statements: Sequence[Statement]) -> list[Statement]:
    """A span with no identifier says nothing of it, and keeps the one that an earlier file gave."""
    log, given, earlier = project.log, defaultdict(list), defaultdict(list)
    stored = [entry.statement for entry in log.of_document(document) if entry.origin == IMPORT and log.stands(entry.id)]
    statements = [said for said in statements if said.spans or (said.ranges and said.labels != frozenset())]
    if known := {(said.source, span): span.identifier for said in stored for span in said.spans if span.identifier}:
        statements = [
            evolve(
                said, spans=[span.identified(span.identifier or known.get((said.source, span))) for span in said.spans]
            )
            for said in statements
        ]
    for said in statements:
        given[said.source].append(gist(said))
    for said in (said for said in stored if said.source in given):
        earlier[said.source].append(gist(said))
    return [said for said in statements if earlier[said.source][-len(given[said.source]) :] != given[said.source]]


def gist(said: Statement) -> tuple[object, ...]:
    """What makes two statements the same, as they are stored."""
    spans = [(*span, span.identifier) for span in sorted(said.spans)]
    return said.source, list(said.ranges), spans, said.labels, said.seen is None
