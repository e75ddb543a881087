"""The texts with their labels, and what a format would leave out of them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from attrs import evolve, frozen

from alframe.arrays import Bools, Ints
from alframe.errors import AlframeError, choices
from alframe.files.writing import Preview, preview
from alframe.models.tagger import MODEL, Tagger
from alframe.project.state import State
from alframe.tags.schemes import check_known
from alframe.text.documents import Document
from alframe.text.ranges import bridge_spaces, subtract_ranges
from alframe.text.resolver import resolve, standing_guesses
from alframe.text.statements import Source, Statement

LATE_LABELS = (
    "Left out: %s. Most answers are older than that, and this format cannot say that they do not speak for it. "
    "JSON Lines keeps everything, and --fill has the model complete the rest."
)


@frozen
class Omissions:
    """What an export would leave out, and why."""

    spans: int
    spans_left_out: int
    notes: dict[str, int]  # all that writing would report
    error: str | None  # why it would be refused
    labels_left_out: list[str]  # those that were added so late that keeping them would lose more
    unfinished: list[int]  # the sentences that have a span, and words that nobody has labelled
    disputes: int


def labelled_documents(project: State, person: str | None, labels: Collection[str] | None) -> list[Document]:
    """What stands, or one person's own version. Guesses are left out."""
    check_known(labels or (), project.labels.names)
    if person is not None and person not in (known := sorted(project.log.people)):
        raise AlframeError(f"Nobody called {person!r} has labelled in this project. {choices(person, known)}")
    documents = []
    for number, document in enumerate(project.texts.documents):
        if project.log.of_document(number):
            statements = _gathered(project.standing.at(number, person=person).statements, document.text)
            if not project.task.spans:
                statements = [_tagged_only(said, document.text) for said in statements]
            if labels is not None:
                statements = [said.only(labels) for said in statements]
            statements = [said for said in statements if said.spans or said.labels != frozenset()]
            document = document.saying(statements, labels or project.labels.names)
        documents.append(document)
    return documents


def filled(documents: Sequence[Document], tagger: Tagger, min_confidence: float | None) -> list[Document]:
    """With the model's spans, marked as guesses, wherever they contradict nobody."""
    completed = []
    for document, tagged in zip(documents, tagger.annotate(documents, min_confidence=min_confidence), strict=True):
        if unknown := subtract_ranges([(0, len(document.text))], document.labelled):
            guess = Statement(MODEL, unknown, tagged.spans)
            spans, _ = standing_guesses([guess], resolve(document.statements))
            document = document.saying([*document.statements, evolve(guess, spans=spans)], tagger.labels)
        completed.append(document)
    return completed


def planned(project: State, format: str, person: str | None) -> tuple[list[Document], Omissions]:
    """The documents to write in this format. A late label is left out if the earlier ones would be lost with it."""

    def tried(labels: Collection[str] | None) -> tuple[list[Document], Preview]:
        documents = labelled_documents(project, person, labels)
        return documents, preview(documents, format, project.task, registry=project.registry)

    documents, trial = tried(None)
    spans, dropped = trial.spans, []
    if trial.spans_left_out and (fewer := _best_labels(project)):
        others, other = tried(fewer)
        if _kept(other) > _kept(trial):
            documents, trial, dropped = others, other, [name for name in project.labels.names if name not in fewer]
    disputes = 0 if person else sum(map(len, project.standing.disputes.values()))
    unfinished = unfinished_sentences(project, set(project.labels.names).difference(dropped)).tolist()
    return documents, Omissions(spans, spans - _kept(trial), trial.notes, trial.error, dropped, unfinished, disputes)


def unfinished_sentences(project: State, labels: Collection[str] | None = None) -> Ints:
    """Those that have a span, and words that are not known for all of these labels."""
    marked = np.array(sorted(sentence for sentence, spans in project.standing.spans.items() if spans), np.int64)
    return marked[~_whole_sentences(project, labels or project.labels.names)[marked]]


def _kept(trial: Preview) -> int:
    return trial.spans - trial.spans_left_out


def _whole_sentences(project: State, labels: Collection[str]) -> Bools:
    standing, pool = project.standing, project.pool
    is_known = np.array([known.issuperset(labels) for known in standing.label_sets])[standing.codes]
    return np.bincount(pool.sentence_of[~is_known], minlength=len(pool)) == 0


def _best_labels(project: State) -> frozenset[str] | None:
    """Of the sets of labels that were looked for, short of all, the one with most spans in whole sentences."""

    def kept(labels: frozenset[str]) -> int:
        whole, spans = _whole_sentences(project, labels), project.standing.spans
        return sum(span[2] in labels for sentence, own in spans.items() if whole[sentence] for span in own)

    partial = [labels for labels in project.standing.label_sets if 0 < len(labels) < len(project.labels.names)]
    return max(partial, key=kept, default=None)


def _gathered(statements: Iterable[Statement], text: str) -> list[Statement]:
    """One statement for each source and set of labels. These contradict each other only where people dispute."""
    groups: dict[tuple[Source, frozenset[str] | None], list[Statement]] = defaultdict(list)
    for said in statements:
        if said.ranges or said.spans:
            groups[said.source, None if said.labels is None else frozenset(said.labels)].append(said)
    return [
        Statement(
            source,
            bridge_spaces([place for said in own for place in said.ranges], text),
            sorted({span for said in own for span in said.spans}),
            labels,
            seconds=sum(said.seconds for said in own),
        )
        for (source, labels), own in groups.items()
    ]


def _tagged_only(said: Statement, text: str) -> Statement:
    """Where every word has a tag, one with none is not labelled."""
    return evolve(said, ranges=bridge_spaces(said.spans, text))
