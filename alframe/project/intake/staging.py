"""The slow part of adding texts: splitting and storing them, in memory that grows only with their labels."""

import shutil
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np
from attrs import frozen

from alframe.arrays import offsets_of
from alframe.errors import AlframeError
from alframe.progress import forecast, reporting
from alframe.project.intake.corrections import for_earlier_versions
from alframe.project.log.store import digest_of
from alframe.project.state import EMPTY, State
from alframe.text.corpus import Corpus, learned_splitter
from alframe.text.documents import Document, batches
from alframe.text.notes import Notes, logger
from alframe.text.splitting import Splitter
from alframe.text.spool import Spool
from alframe.text.statements import Statement

TEACHING_CHARACTERS = 3_000_000  # of texts with no spans, from which a splitter learns the words
TIMED_CHARACTERS = 2_000_000  # from which the time and the disk are foreseen
WORTH_SAYING = 5  # seconds


@frozen
class Staged:
    """Texts that are stored, but are not yet in the project."""

    digests: Sequence[bytes]  # of each text that was given
    given: Sequence[Document]  # the same, but empty where nothing is said about it
    answered: Mapping[int, int]  # the places in those lists of the texts with answers, and their labelled words
    corrections: Mapping[int, Sequence[Statement]]  # of earlier texts


def stage(project: State, documents: Iterable[Document]) -> Staged:
    """Stores the texts a few at a time, so that no answer waits."""
    digests, given, seen = list[bytes](), list[Document](), set[bytes]()
    answered, splits = dict[int, int](), list[Document]()
    with Spool(map(_checked, documents), lambda document: len(document.text)) as spool:
        splitter = _splitter(project, spool)
        for batch in _foreseen(project, spool):
            corpus = Corpus.from_documents([document.answered() for document in batch], splitter, Notes(), nested=True)
            if not project.task.spans and (corpus.spans.ends - corpus.spans.starts > 1).any():
                raise AlframeError(f"Some spans have several words, unlike the task {project.task_name!r}. Use 'ner'.")
            labelled = np.diff(offsets_of(corpus.labelled)[corpus.sentence_offsets[corpus.document_offsets]])
            firsts = []
            for document, split, words in zip(batch, corpus.documents, labelled.tolist(), strict=True):
                if split.said():
                    answered[len(given)] = words
                    splits.append(split)
                digests.append(digest := digest_of(document.text))
                given.append(document if document.said() else EMPTY)
                firsts += [split] * (digest not in seen)
                seen.add(digest)
            project.store.save_texts(firsts)
    corrections = for_earlier_versions(project, seen, [given[index] for index in answered], splits)
    return Staged(digests, given, answered, corrections)


def join_texts(project: State, digests: Sequence[bytes], answered: Collection[int]) -> list[int]:
    """Make the staged texts part of the project, and give each one's number. Only while `writing`."""
    known, first = project.store.numbers_of(digests), project.store.count_documents()
    new = dict.fromkeys(digest for digest in digests if digest not in known)
    known |= {digest: number for number, digest in enumerate(new, first)}
    numbers = [known[digest] for digest in digests]
    if new:
        project.store.add_documents(new)
        project.places.admit(first, [numbers[index] for index in answered])
    return numbers


def _checked(document: Document) -> Document:
    if not isinstance(document, Document):
        raise AlframeError(f"{document!r:.40} is not a Document. Wrap each text, as in alframe.Document(text).")
    if not isinstance(document.text, str):
        raise AlframeError(f"A document's text is {document.text!r:.40}. Give a string, or leave it out.")
    return document


def _splitter(project: State, documents: Iterable[Document]) -> Splitter | None:
    """A new text is split as the earlier ones were, or the model would meet words that it has never seen."""
    if splitter := project.pool.splitter if project.layout.size[1] else project.texts.splitter:
        return splitter
    teachers, characters, is_needed = [], 0, False
    for document in map(Document.answered, documents):
        is_needed |= document.tokens is None
        if document.spans or (characters := characters + len(document.text)) - len(document.text) < TEACHING_CHARACTERS:
            teachers.append(document)
    return learned_splitter(teachers) if is_needed else None


def _foreseen(project: State, spool: Spool[Document]) -> Iterator[list[Document]]:
    """The texts in batches. After the first, it says what all will take, or refuses if the disk lacks room."""
    began, before, done = time.monotonic(), project.store.bytes_used(), 0
    with reporting("Storing", spool.characters, "characters") as report:
        for batch in batches(spool):
            yield batch
            earlier, done = done, done + sum(len(document.text) for document in batch)
            report(done)
            if earlier < TIMED_CHARACTERS <= done:
                seconds = (time.monotonic() - began) * spool.characters / done
                needed = (project.store.bytes_used() - before) * spool.characters / done
                if needed > shutil.disk_usage(project.folder).free:
                    raise AlframeError(f"The disk lacks the {needed / 1e6:,.0f} MB for these texts. Free some space.")
                if seconds > WORTH_SAYING:
                    said = forecast("Storing", spool.characters, "characters", seconds, needed)
                    logger.warning(f"{said} If you stop it, none is added.")
