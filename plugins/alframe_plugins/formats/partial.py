"""For formats that cannot say "unknown": writing such text would make it "no entities"."""

from collections.abc import Iterable, Iterator

import numpy as np

from alframe import Corpus, Document, Mention, Notes, OutputFile


def labelled_parts(
    documents: Iterable[Document], file: OutputFile, keep_unlabelled: bool = False
) -> Iterator[Document]:
    """Each labelled document, and from the others each run of fully labelled sentences, with its `offset`."""
    for document in documents:
        untouched = not (document.labelled or document.spans)
        if document.is_labelled or (untouched and keep_unlabelled):
            yield document
        elif untouched:
            file.notes.add("documents left out as not labelled (see --fill)")
        else:
            yield from _runs(document, file.notes)


def _runs(document: Document, notes: Notes) -> Iterator[Document]:
    corpus = Corpus.from_documents([document], notes=Notes())
    tokens, offsets = corpus.documents[0].tokens, corpus.sentence_offsets
    assert tokens is not None
    whole = np.bincount(corpus.sentence_of[~corpus.labelled], minlength=len(corpus)) == 0
    notes.add("sentences left out as not fully labelled (see --fill)", np.count_nonzero(~whole))
    ordered = sorted(document.spans)
    starts, kept = np.array([span[0] for span in ordered]), 0
    for first, last in np.flatnonzero(np.diff(whole, prepend=False, append=False)).reshape(-1, 2):
        start, end = int(tokens[offsets[first], 0]), int(tokens[offsets[last] - 1, 1])
        inside = ordered[starts.searchsorted(start) : starts.searchsorted(end)]
        spans = [Mention(a - start, b - start, label) for a, b, label in inside if b <= end]
        kept += len(spans)
        before = document.meta.get("offset")
        meta = document.meta | {"offset": start + (before if isinstance(before, int) else 0)}
        yield Document(document.text[start:end], spans, [(0, end - start)], meta)
    notes.add("spans left out with those sentences", len(ordered) - kept)
