"""Other splits of the same texts. The log counts characters, so no answer moves."""

import numpy as np
from attrs import evolve

from alframe.arrays import Ints
from alframe.errors import AlframeError
from alframe.framework.splitters import load_splitter
from alframe.project.state import State
from alframe.text.corpus import Corpus
from alframe.text.documents import Document, batches
from alframe.text.notes import Notes
from alframe.text.ranges import merge_ranges
from alframe.waiting import counted


def cut_at_spans(project: State) -> State:
    """The project with each word cut where a span ends in it, and each sentence joined to the next if a span is."""
    marked = _marked(project)
    if not project.task.spans or not any(document.spans for document in marked):
        return project
    cut = Corpus.from_documents(marked, project.pool.splitter, Notes(), nested=True)
    if (len(cut), len(cut.words)) == project.layout.size:
        return project
    documents, is_blind = _bare(project, cut), project.viewer is not None and project.settings["overlap"]
    lots = [_lots(project, number, documents[number]) for number in project.pooled()] if is_blind else []
    return project.split_as(documents, np.concatenate([np.empty(0, np.int64), *lots]))


def split_again(project: State, splitter: str | None) -> None:
    """Only while `changing`. Texts whose files gave a value for each word, such as a lemma, keep their words."""
    if not project.task.spans and project.texts.documents:
        raise AlframeError(
            f"In the task {project.task_name!r} each word has its tag, so the words must stay as they are."
        )
    project.refresh()
    name = splitter or project.settings["splitter"]
    raw = list(map(_raw, _marked(project)))
    taught = load_splitter(name, project.registry).taught(raw)
    documents = _bare(project, Corpus.from_documents(raw, taught, Notes(), nested=True))
    present = {number: documents[number] for number in project.pooled()}
    project.store.save_texts(present.values(), again=True)
    project.store.save_lots({number: _lots(project, number, document) for number, document in present.items()})
    for batch in batches(counted(map(_raw, project.store.documents(project.texts.reserve)), "Splitting")):
        project.store.save_texts(Corpus.from_documents(batch, taught).documents, again=True)
    project.places.measure(project.texts.numbers)
    project.store.set(splitter=name)
    project.count_change("splits")


def _raw(document: Document) -> Document:
    return document if document.columns else evolve(document, tokens=None, sentences=None)


def _marked(project: State) -> list[Document]:
    """The pool's documents in its order, with what stands."""
    documents = {number: project.texts.documents[number] for number in project.layout.numbers.tolist()}
    for number in project.spoken_of():
        found = project.standing.at(number)
        documents[number] = evolve(documents[number], spans=found.spans, labelled=merge_ranges(found.known))
    return list(documents.values())


def _bare(project: State, pool: Corpus) -> list[Document]:
    """The documents by their numbers, with those of another split of the pool in place of its own."""
    documents = list(project.texts.documents)
    for number, document in zip(project.layout.numbers.tolist(), pool.documents, strict=True):
        documents[number] = evolve(document, spans=(), labelled=())
    return documents


def _lots(project: State, number: int, document: Document) -> Ints:
    """Each new sentence takes the lot of the old one that it starts in, so that the audit keeps its sample."""
    assert document.tokens is not None and document.sentences is not None
    starts = document.tokens[document.sentences[:-1], 0].tolist()
    return project.audit.lots[[project.layout.touching(number, start, start + 1)[0] for start in starts]]
