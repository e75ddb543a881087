"""spaCy's DocBin, for `spacy train`."""

import json
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from alframe import Corpus, Document, Notes, OutputFile, Spans, batches, missing_extra
from alframe_plugins.formats.records import dumps


class DocBin:
    """spaCy's DocBin: flat spans in `doc.ents`, all in `doc.spans["sc"]`, and unknown tokens as missing."""

    suffixes = (".spacy",)

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        try:
            from spacy import tokens
            from spacy.vocab import Vocab
        except ImportError:
            raise missing_extra("Writing spaCy's DocBin", "spacy") from None
        docs, vocab = tokens.DocBin(store_user_data=True), Vocab()
        for batch in batches(documents):
            corpus = Corpus.from_documents(batch, notes=Notes())
            bounds = pairwise(corpus.sentence_offsets[corpus.document_offsets].tolist())
            for document, (start, end) in zip(corpus.documents, bounds, strict=True):
                doc, places = _doc(document, vocab)
                flat = corpus.spans.touching(start, end) if end > start else Spans.of([])
                spans = [tokens.Span(doc, places[a], places[b - 1] + 1, label) for a, b, label in flat.triples(start)]
                if file.task.spans:
                    unknown = [doc[at : at + 1] for at in np.array(places, int)[~corpus.labelled[start:end]].tolist()]
                    doc.set_ents(spans, missing=unknown, default="outside" if document.labelled else "missing")
                    _add_span_group(doc, document, len(spans), file)
                else:
                    _set_tags(spans)
                docs.add(doc)
        with file.binary() as out:
            out.write(docs.to_bytes())


def _doc(document: Document, vocab: Any) -> tuple[Any, list[int]]:
    """spaCy keeps one space with each token, and any other white space as a token. So: where each of ours went."""
    from spacy.tokens import Doc

    assert document.tokens is not None and document.sentences is not None
    text, firsts = document.text, set(document.sentences.tolist())
    words: list[str] = []
    spaces: list[bool] = []
    places, sentence_starts, at = [], set(), 0
    for number, (start, end) in enumerate([*document.tokens.tolist(), (len(text), len(text))]):
        if words and at < start and text[at] == " " and not spaces[-1]:
            spaces[-1], at = True, at + 1
        for piece in (text[at:start], text[start:end]):
            if piece:
                words.append(piece)
                spaces.append(False)
        places.append(max(len(words) - 1, 0))
        if number in firsts and start < end:
            sentence_starts.add(places[-1] if number else 0)
        at = end
    doc = Doc(vocab, words, spaces, sent_starts=[i == 0 or i in sentence_starts for i in range(len(words))])
    doc.user_data.update(json.loads(dumps(document.meta)))
    return doc, places[:-1]


def _add_span_group(doc: Any, document: Document, flat_count: int, file: OutputFile) -> None:
    """A span group cannot say "unknown", so only a fully labelled text gets one."""
    if document.is_labelled:
        spans = (doc.char_span(*span, alignment_mode="expand") for span in document.spans)
        doc.spans["sc"] = [span for span in spans if span is not None]
    else:
        file.notes.add("overlapping spans left out of partly labelled texts", len(document.spans) - flat_count)


def _set_tags(spans: list[Any]) -> None:
    from spacy.parts_of_speech import IDS

    for span in spans:
        for token in span:
            token.tag_ = span.label_
            if span.label_ in IDS:
                token.pos_ = span.label_
