"""spaCy's DocBin, for `spacy train`."""

import json
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, repeat
from typing import Any

import numpy as np

from alframe import (
    AlframeError,
    Corpus,
    Document,
    InputFile,
    Mention,
    Notes,
    OutputFile,
    Spans,
    Splitter,
    batches,
    bridge_spaces,
    missing_extra,
)
from alframe.arrays import offsets_of
from alframe.limits import MAX_BINARY_BYTES
from alframe_plugins.formats import marks
from alframe_plugins.formats.checks import as_confidence, at_line, checked_ranges
from alframe_plugins.formats.json_output import dumps
from alframe_plugins.formats.partial import note_disputes, with_common_labels
from alframe_plugins.formats.tags import UNTYPED
from alframe_plugins.formats.tokens import with_tokens

GROUP = "sc"  # the span group that spaCy's span categoriser uses
PIECE = 2**20


class DocBin:
    """spaCy's DocBin: flat spans in `doc.ents`, all in `doc.spans["sc"]`, and unknown tokens as missing."""

    suffixes = (".spacy",)

    def claims(self, file: InputFile) -> int:
        return 5 * (file.suffix in self.suffixes)

    def read(self, file: InputFile) -> Iterator[Document]:
        for doc in _docs(file):
            with at_line(file, None):
                yield _document(doc, file)

    def replaces(self, file: InputFile) -> bool:
        return file.suffix in self.suffixes or (file.magic.startswith(b"x") and not file.is_text)  # zlib's mark

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        tokens, vocab = _spacy("Writing spaCy's DocBin")
        docs = tokens.DocBin(store_user_data=True)
        for batch in batches(with_common_labels(documents, file.notes)):
            corpus = Corpus.from_documents(batch, Splitter(), Notes())
            bounds = pairwise(corpus.sentence_offsets[corpus.document_offsets].tolist())
            for document, (start, end) in zip(corpus.documents, bounds, strict=True):
                note_disputes(document, file.notes)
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


def _spacy(job: str) -> tuple[Any, Any]:
    """Its module `tokens`, and an empty vocabulary."""
    try:
        from spacy import tokens, vocab
    except ImportError:
        raise missing_extra(job, "spacy") from None
    return tokens, vocab.Vocab()


def _docs(file: InputFile) -> Iterator[Any]:
    (tokens, vocab), data = _spacy(f"{file.path}: reading spaCy's DocBin"), file.data()
    try:
        unpacker, size, rest = zlib.decompressobj(), 0, data
        while piece := unpacker.decompress(rest, PIECE):  # spaCy would unpack it all at once
            size, rest = size + len(piece), unpacker.unconsumed_tail
            file.check_unpacked(size)
            if size > MAX_BINARY_BYTES:
                raise file.over_limit(None, "what it unpacks to", MAX_BINARY_BYTES, "bytes")
        yield from tokens.DocBin().from_bytes(data).get_docs(vocab)
    except AlframeError:
        raise
    except Exception:  # zlib, msgpack, NumPy and spaCy each have their ways to say so
        raise file.error(None, "it is damaged, or is not a DocBin. Save it again with spaCy 3.") from None


def _document(doc: Any, file: InputFile) -> Document:
    try:
        text, words = doc.text, [token for token in doc if not token.is_space and token.text.strip()]
        spans, known = _entities(doc, words, file) if file.task.spans else _parts_of_speech(doc, words, file)
        meta = json.loads(dumps({key: value for key, value in doc.user_data.items() if isinstance(key, str)}))
    except AlframeError:
        raise
    except (KeyError, ValueError, IndexError, TypeError):
        raise file.error(None, "it is damaged: it lacks some of its strings. Save it again with spaCy 3.") from None
    checked_ranges([span[:2] for span in spans], len(text))
    mark = meta.pop(marks.FIELD, None)
    document = Document(text, spans, bridge_spaces(known, text), meta)
    if (doc.has_annotation("SENT_START") and any(token.is_sent_start is False for token in doc)) or not file.task.spans:
        document = with_tokens(document, list(map(_place, words)), [one.idx for one in doc if one.is_sent_start])
    return marks.marked(document, mark, file)


def _place(token: Any) -> tuple[int, int]:
    return token.idx, token.idx + len(token)


def _entities(doc: Any, words: list[Any], file: InputFile) -> tuple[list[Mention], list[tuple[int, int]]]:
    """The spans, and where they are known: those of a span group, or else `doc.ents`."""
    name = file.label_column or (GROUP if doc.spans.get(GROUP) or not doc.ents else "ents")
    file.notes.add("span groups left out (see --label-column)", len(doc.spans.keys() - {name, GROUP}))
    if name in doc.spans:
        found, known = doc.spans[name], [(0, len(doc.text))]
    elif name in (GROUP, "ents"):
        found, known = doc.ents, [_place(token) for token in words if token.ent_iob]
    else:
        found, known = [], []
        file.notes.add(f"texts read as unlabelled, since they have no span group {name[:40]!r}")
    scores = chain(getattr(found, "attrs", {}).get("scores", ()), repeat(None))
    spans = [
        Mention(span.start_char, span.end_char, span.label_ or UNTYPED, as_confidence(score), None, span.kb_id_ or None)
        for span, score in zip(found, scores, strict=False)
    ]
    return spans, known


def _parts_of_speech(doc: Any, words: list[Any], file: InputFile) -> tuple[list[Mention], list[tuple[int, int]]]:
    is_fine = file.label_column == "tag" or not doc.has_annotation("POS", require_complete=True)
    spans = [Mention(*_place(token), tag) for token in words if (tag := (is_fine and token.tag_) or token.pos_)]
    return spans, [span[:2] for span in spans]


def _doc(document: Document, vocab: Any) -> tuple[Any, list[int]]:
    """spaCy keeps one space with each token, and any other white space as a token. So: where each of ours went."""
    from spacy.tokens import Doc
    from spacy.util import get_words_and_spaces

    words, spaces = get_words_and_spaces(document.words(), document.text)
    starts = offsets_of([len(word) + space for word, space in zip(words, spaces, strict=True)])[:-1]
    places = starts.searchsorted(np.asarray(document.tokens)[:, 0], "right") - 1
    firsts = {0, *places[np.asarray(document.sentences)[1:-1]].tolist()}
    doc = Doc(vocab, words, spaces, sent_starts=[at in firsts for at in range(len(words))])
    mark = {marks.FIELD: marks.mark(document)} if marks.guessed_ranges(document) else {}
    doc.user_data.update(json.loads(dumps(document.meta | mark)))
    return doc, places.tolist()


def _add_span_group(doc: Any, document: Document, flat_count: int, file: OutputFile) -> None:
    """A span group cannot say "unknown", so only a fully labelled text gets one."""
    if document.is_labelled:
        details = list(map(marks.details, document.spans))
        spans = [
            doc.char_span(*span, known.get("identifier", 0), alignment_mode="expand")
            for span, known in zip(document.spans, details, strict=True)
        ]
        doc.spans[GROUP] = [span for span in spans if span is not None]
        if details and None not in spans and all("confidence" in known for known in details):
            doc.spans[GROUP].attrs["scores"] = [known["confidence"] for known in details]
    else:
        lost = len(document.spans) - flat_count
        file.notes.add("spans left out because they overlap, in partly labelled texts", lost)


def _set_tags(spans: list[Any]) -> None:
    from spacy.parts_of_speech import IDS

    for span in spans:
        for token in span:
            token.tag_ = span.label_
            if span.label_ in IDS:
                token.pos_ = span.label_
