"""For formats that cannot say "unknown": writing such text would make it "no entities"."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

import numpy as np
from attrs import evolve

from alframe import (
    Corpus,
    Document,
    Fact,
    Mention,
    Notes,
    OutputFile,
    RangeIndex,
    Source,
    Span,
    Splitter,
    Statement,
    carried,
    intersect_ranges,
)
from alframe_plugins.formats.marks import runs_of

UNFINISHED = "sentences left out as not fully labelled (see --fill)"
WITH_SENTENCES = "spans left out with those sentences"
NO_FIELDS = "documents whose fields were left out"
DISPUTED = "places left out because annotators differ there"
MOST_LABEL_SETS = 8  # that are tried


def labelled_parts(
    documents: Iterable[Document], file: OutputFile, keep_unlabelled: bool = False, keep_versions: bool = False
) -> Iterator[Document]:
    """Each labelled document, and from the others each run of fully labelled sentences, with its `offset`."""
    part = None
    for document in with_common_labels(documents, file.notes):
        untouched = not (document.labelled or document.spans)
        if document.is_labelled or (keep_versions and versions(document)):
            yield (part := document)
            continue
        note_disputes(document, file.notes)
        if untouched and keep_unlabelled:
            yield (part := document)
        elif untouched:
            file.notes.add("documents left out as not labelled (see --fill)")
        else:
            for part in _runs(document, file.notes):
                yield part
    if part is None:
        raise file.empty()


def note_disputes(document: Document, notes: Notes) -> None:
    if len(document.statements) > 1:
        notes.add(DISPUTED, len(document.disputes))


def sole_person(document: Document) -> str | None:
    """The name of the one person who gave all of the text's answers, if there is one."""
    sources = {said.source for said in document.statements if not said.source.is_guess}
    return next((source.name for source in sources if source.kind == "person" and len(sources) == 1), None)


def versions(document: Document) -> dict[str, list[Mention]]:
    """Each person's spans, if several people have each labelled all of the text, and have not settled on one."""
    people: dict[str, list[Statement]] = {}
    for said in document.statements:
        if said.source.kind == "person":
            people.setdefault(said.source.name, []).append(said)
    if len(people) < 2:
        return {}
    by_person = {name: document.saying(statements) for name, statements in people.items()}
    found = {name: list(version.spans) for name, version in by_person.items() if version.is_labelled}
    is_settled = not document.disputes and any(set(spans) != set(document.spans) for spans in found.values())
    return {} if len(found) < len(people) or is_settled else found


def with_common_labels(documents: Iterable[Document], notes: Notes) -> Iterator[Document]:
    """Where some answers were given before a label existed: the documents with the labels that keep most spans."""
    documents, written = iter(documents), set[str]()
    for document in documents:
        if any(_may_differ(said) for said in document.statements):
            yield from _narrowed([document, *documents], written, notes)
            return
        written.update(span[2] for span in document.spans)
        yield document


def _may_differ(said: Statement) -> bool:
    """Only labels from a project can. All else is written as it comes, so that memory does not grow with it."""
    return not said.source.is_guess and (said.source != Source() or said.labels is not None)


def _narrowed(documents: list[Document], written: set[str], notes: Notes) -> list[Document]:
    answers = (said for document in documents for said in document.statements if not said.source.is_guess)
    sets = Counter(frozenset(said.labels) for said in answers if said.labels is not None)
    if not sets:
        return documents
    tried = dict.fromkeys([frozenset[str]().union(*sets), *(labels for labels, _ in sets.most_common(MOST_LABEL_SETS))])
    choices = ([document.only(labels) for document in documents] for labels in tried if labels >= written)
    best = max([documents, *choices], key=_worth)
    before, after = (Counter(span[2] for document in some for span in document.spans) for some in (documents, best))
    for label, count in sorted((before - after).items()):
        notes.add(f"spans left out because most answers were given without their label, {label}", count)
    return best


def _worth(documents: Collection[Document]) -> tuple[int, int]:
    """The spans that could be written, then the characters."""
    known = ((RangeIndex(document.labelled), document.spans) for document in documents)
    characters = sum(end - start for document in documents for start, end in document.labelled)
    return sum(ranges.holds(*span[:2]) for ranges, spans in known for span in spans), characters


def _runs(document: Document, notes: Notes) -> Iterator[Document]:
    corpus = Corpus.from_documents([document], Splitter(), Notes(), nested=True)
    tokens, offsets = corpus.documents[0].tokens, corpus.sentence_offsets
    assert tokens is not None
    whole = np.bincount(corpus.sentence_of[~corpus.labelled], minlength=len(corpus)) == 0
    notes.add(UNFINISHED, np.count_nonzero(~whole))
    spans, kept = RangeIndex(document.spans), 0
    places = [(one[0], one[1], n) for n, said in enumerate(document.statements) for one in (*said.ranges, *said.spans)]
    speakers, before = RangeIndex(places), document.meta.get("offset")
    for first, last in runs_of(whole):
        kept_tokens = tokens[offsets[first] : offsets[last]]
        start, end = int(kept_tokens[0, 0]), int(kept_tokens[-1, 1])
        near = {place[2] for place in speakers.touching(start, end)}
        part = Document(
            document.text[start:end],
            _inside(spans.touching(start, end), start, end),
            [(0, end - start)],
            document.meta | {"offset": start + (before if isinstance(before, int) else 0)},
            kept_tokens - start,
            offsets[first : last + 1] - offsets[first],
            statements=[_cut(document.statements[number], start, end) for number in sorted(near)],
            facts=_facts_inside(document, start, end, notes),
        )
        kept += len(part.spans)
        yield part
    notes.add(WITH_SENTENCES, len(document.spans) - kept)


def _inside(spans: Iterable[Mention], start: int, end: int) -> list[Mention]:
    within = (span if isinstance(span, Mention) else Mention(*span) for span in spans)
    return [one.moved(one.start - start, one.end - start) for one in within if start <= one.start < one.end <= end]


def _facts_inside(document: Document, start: int, end: int, notes: Notes) -> list[Fact]:
    def moved(span: Span) -> Span | None:
        return (span[0] - start, span[1] - start, span[2]) if start <= span[0] and span[1] <= end else None

    leaving = [fact for fact in document.relations if moved(fact.head) and not moved(fact.tail)]
    notes.add("relations left out because one end is in another part of the text", len(leaving))
    return [fact for fact in carried(document.facts, moved) if fact.spans]


def _cut(said: Statement, start: int, end: int) -> Statement:
    ranges = [(first - start, last - start) for first, last in intersect_ranges([(start, end)], said.ranges)]
    return evolve(said, ranges=ranges, spans=_inside(said.spans, start, end), suggested=())
