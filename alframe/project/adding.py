"""Adding texts to a project, with the labels that they bring."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from attrs import Factory, define

from alframe import AlframeError, Corpus, Document, Notes, batches
from alframe.arrays import Bools, Ints
from alframe.project.answers import IMPORT, Answer, Marked, runs
from alframe.waiting import counted

if TYPE_CHECKING:
    from alframe.project.project import Project

# Files with this many spans, and none of the project's last labels, were not labelled for those.
TELLING_SPANS = 100


@define
class Added:
    """What came of adding texts."""

    documents: int = 0
    words: int = 0
    repeated: int = 0  # texts that the project had already
    labelled_words: int = 0
    spans: Counter[str] = Factory(Counter)  # taught, by label
    unknown: Counter[str] = Factory(Counter)  # left out, since the project lacks their label
    unsought: list[str] = Factory(list)  # the labels that the files say nothing about
    misfits: int = 0  # left out, since they do not fit the words of a text that the project had already


def add_documents(project: "Project", documents: Iterable[Document]) -> Added:
    added, numbers = Added(), project.store.digests()
    stored, firsts = list(project.pool.documents), project.pool.document_offsets.tolist()
    answers: list[Answer] = []
    for document in _aligned(project, documents):
        digest = hashlib.sha256(document.text.encode("utf-8", "surrogatepass")).digest()
        if digest in numbers:
            added.repeated += 1
        else:
            tokens, sentences = _split(document)
            numbers[digest] = len(stored)
            stored.append(document)
            firsts.append(firsts[-1] + len(sentences) - 1)
            project.store.add_document(digest, document)
            added.documents += 1
            added.words += len(tokens)
        if document.labelled:
            answers += _answers(project, document, stored[numbers[digest]], firsts[numbers[digest]], added)
    if added.spans.total() >= TELLING_SPANS:
        newest = max(project.labels.since[project.labels.named(name).id] for name in added.spans)
        added.unsought = [name for label, name in project.labels.name_of.items() if label > newest]
        answers = [answer._replace(newest_label=newest) for answer in answers]
    project.store.append(answers)
    return added


def _aligned(project: "Project", documents: Iterable[Document]) -> Iterator[Document]:
    """Each text with its tokens, and with spans that neither overlap nor cut one."""
    # A new text is split as the earlier ones were, or the model would meet words that it has never seen.
    splitter, notes = project.pool.splitter if len(project.pool.words) else None, Notes()
    for batch in batches(counted(documents, "Adding")):
        corpus = Corpus.from_documents(batch, splitter, notes)
        if not project.task.spans and (corpus.spans.ends - corpus.spans.starts > 1).any():
            raise AlframeError(f"Some spans have several words, unlike the task {project.task_name!r}. Use 'ner'.")
        yield from corpus.to_documents(corpus.spans, corpus.labelled)
    notes.report()


def _answers(project: "Project", given: Document, stored: Document, first: int, added: Added) -> Iterator[Answer]:
    """The labels of `given`, on the tokens of the same text as the project has it, from its sentence `first`."""
    tokens, sentences = _split(stored)
    labelled, spans = _on_tokens(project, given, tokens, sentences, added)
    added.labelled_words += int(labelled.sum())
    starts = np.array([span[0] for span in spans], np.int64)
    for sentence, (origin, limit) in enumerate(pairwise(sentences.tolist()), first):
        for start, end in runs(labelled[origin:limit]):
            if labelled[origin + start]:
                inside = spans[slice(*starts.searchsorted([origin + start, origin + end]))]
                own = [(left - origin, right - origin, label) for left, right, label in inside]
                key = hashlib.sha256(repr((sentence, start, end, own)).encode()).hexdigest()[:32]
                yield Answer(
                    key, "", "label", IMPORT, sentence, start, end, start, end, project.labels.newest, spans=own
                )


def _on_tokens(
    project: "Project", given: Document, tokens: Ints, sentences: Ints, added: Added
) -> tuple[Bools, list[Marked]]:
    labelled = np.zeros(len(tokens), bool)
    for start, end in given.labelled:
        labelled[tokens[:, 0].searchsorted(start) : tokens[:, 1].searchsorted(end, "right")] = True
    starts = tokens[:, 1].searchsorted([span.start for span in given.spans], "right")
    ends = tokens[:, 0].searchsorted([span.end for span in given.spans])
    fits = (starts < ends) & (sentences.searchsorted(starts, "right") == sentences.searchsorted(ends - 1, "right"))
    fits[1:] &= starts[1:] >= ends[:-1]
    if not project.task.spans:
        fits &= ends - starts == 1
    ids, spans = dict(zip(project.labels.names, project.labels.ids, strict=True)), []
    for start, end, fit, (_, _, label) in zip(starts.tolist(), ends.tolist(), fits.tolist(), given.spans, strict=True):
        if label not in ids:
            added.unknown[label] += 1
        elif fit:
            added.spans[label] += 1
            spans.append((start, end, ids[label]))
        else:
            added.misfits += 1
            labelled[start:end] = False  # what stands there is not "outside"
    for start, end, _ in spans:
        labelled[start:end] = True
    return labelled, spans


def _split(document: Document) -> tuple[Ints, Ints]:
    assert document.tokens is not None and document.sentences is not None
    return document.tokens, document.sentences
