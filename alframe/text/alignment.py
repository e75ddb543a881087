"""Between spans of characters and spans of tokens. All documents are handled at once, as if laid end to end."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain, pairwise, repeat

import numpy as np
from attrs import evolve, frozen

from alframe.arrays import Bools, Ints, offsets_of, ranges
from alframe.errors import AlframeError
from alframe.text.documents import Document
from alframe.text.notes import Notes
from alframe.text.ranges import merge_ranges
from alframe.text.spans import Spans
from alframe.text.splitting import Splitter, cut_tokens, laid_out
from alframe.text.statements import Mention, Source, Statement

NO_SPANS = evolve(Spans.of([]), characters=np.empty((0, 2), np.int64))


@frozen(eq=False)
class Alignment:
    documents: list[Document]  # each with its tokens and sentences
    sentence_offsets: Ints
    document_offsets: Ints
    spans: Spans
    labelled: Bools
    guessed: Bools


def checked_documents(documents: Iterable[Document]) -> list[Document]:
    documents = list(documents)
    for document in documents:
        if not isinstance(document, Document):
            raise AlframeError(f"{document!r:.40} is not a Document. Wrap each text, as in alframe.Document(text).")
    return documents


def align(documents: Sequence[Document], splitter: Splitter, notes: Notes, nested: bool = False) -> Alignment:
    """Tokens that no span cuts, in sentences that no span leaves."""
    splits = [_split(document, splitter) for document in documents]
    if not any(document.spans or document.labelled or document.tokens is not None for document in documents):
        return _unlabelled(documents, splits)
    origins = offsets_of([len(document.text) + 1 for document in documents])
    given, given_offsets = laid_out([tokens for tokens, _ in splits], origins)
    firsts = _joined([sentences[:-1] + at for (_, sentences), at in zip(splits, given_offsets.tolist(), strict=False)])
    mentions, labels = _mentions(documents, origins)

    tokens, parents = cut_tokens(given, mentions.ravel())
    starts, ends = tokens[:, 1].searchsorted(mentions[:, 0], "right"), tokens[:, 0].searchsorted(mentions[:, 1])
    kept = np.flatnonzero(starts < ends) if nested else _flatten(starts, ends, mentions[:, 1] - mentions[:, 0])
    notes.add("spans left out because they overlap a longer or earlier one", (starts < ends).sum() - len(kept))
    notes.add("spans left out because they hold no word", (starts >= ends).sum())
    names = tuple(sorted({labels[i] for i in kept.tolist()}))
    number = {name: i for i, name in enumerate(names)}
    spans = Spans(starts[kept], ends[kept], np.array([number[labels[i]] for i in kept.tolist()], np.int64), names)
    spans, letters = Spans.union([spans]), offsets_of(tokens[:, 1] - tokens[:, 0])
    spans = evolve(spans, characters=np.column_stack([letters[spans.starts], letters[spans.ends]]))

    token_offsets = parents.searchsorted(given_offsets)
    sentence_offsets = np.union1d(parents.searchsorted(firsts), token_offsets)
    sentence_offsets = np.setdiff1d(sentence_offsets, ranges(spans.starts + 1, spans.ends))
    document_offsets = sentence_offsets.searchsorted(token_offsets)

    labelled = _within(tokens, [document.labelled for document in documents], origins)
    guessed = _within(tokens, [document.guessed for document in documents], origins)
    labelled[ranges(spans.starts, spans.ends)] = True

    aligned = []
    bounds = zip(pairwise(token_offsets.tolist()), pairwise(document_offsets.tolist()), strict=True)
    for document, origin, ((start, end), (first, last)) in zip(documents, origins.tolist(), bounds, strict=False):
        columns = document.columns
        if columns and end > start and parents[end - 1] - parents[start] + 1 < end - start:
            rows = (parents[start:end] - parents[start]).tolist()
            columns = {name: [values[i] for i in rows] for name, values in columns.items() if not name.startswith("_")}
        sentences = sentence_offsets[first : last + 1] - start
        aligned.append(_with_tokens(document, tokens[start:end] - origin, sentences, columns))
    return Alignment(aligned, sentence_offsets, document_offsets, spans, labelled, guessed)


def _unlabelled(documents: Sequence[Document], splits: list[tuple[Ints, Ints]]) -> Alignment:
    """Raw text has nothing to align, which saves much of the time that tagging one sentence takes."""
    token_offsets = [0, *accumulate(len(tokens) for tokens, _ in splits)]
    firsts = [sentences[:-1] + at for (_, sentences), at in zip(splits, token_offsets, strict=False)]
    aligned = [_with_tokens(text, *split, text.columns) for text, split in zip(documents, splits, strict=True)]
    offsets = _joined([*firsts, np.array(token_offsets[-1:])]), offsets_of(list(map(len, firsts)))
    return Alignment(aligned, *offsets, NO_SPANS, *np.zeros((2, token_offsets[-1]), bool))


def _with_tokens(document: Document, tokens: Ints, sentences: Ints, columns: Mapping[str, Sequence[str]]) -> Document:
    """As `evolve` would give it, but several times sooner."""
    said = document.text, document.spans, document.labelled, document.meta
    return Document(*said, tokens, sentences, columns, document.statements, document.facts)


def place(
    documents: Sequence[Document], token_offsets: Ints, spans: Spans, labelled: Bools, source: Source | None = None
) -> list[Document]:
    """The documents, which have their tokens, with these spans and labelled tokens as ranges of characters."""
    tokens = _joined([document.tokens.ravel() for document in documents if document.tokens is not None]).reshape(-1, 2)
    labels = [spans.names[number] for number in spans.types.tolist()]
    confidences = repeat(None) if spans.confidences is None else spans.confidences.tolist()
    places = tokens[spans.starts, 0].tolist(), tokens[spans.ends - 1, 1].tolist()
    mentions = list(map(Mention, *places, labels, confidences, repeat(source)))
    edges = np.ones(len(labelled) + 1, bool)
    edges[1:-1] = labelled[1:] != labelled[:-1]
    edges[token_offsets] = True
    starts, lasts = np.flatnonzero(edges[:-1] & labelled), np.flatnonzero(edges[1:] & labelled)
    runs = list(zip(tokens[starts, 0].tolist(), tokens[lasts, 1].tolist(), strict=True))
    unknown = np.diff(offsets_of(~labelled)[token_offsets]).tolist()
    span_bounds, run_bounds = (pairwise(at.searchsorted(token_offsets).tolist()) for at in (spans.starts, starts))
    placed = []
    for document, part, run, gaps in zip(documents, span_bounds, run_bounds, unknown, strict=True):
        found, known = mentions[slice(*part)], runs[slice(*run)] if gaps else [(0, len(document.text))]
        statements = [Statement(source, known, found)] if source and known else []
        placed.append(evolve(document, spans=found, labelled=known, statements=statements))
    return placed


def _within(tokens: Ints, places: list[Sequence[tuple[int, int]]], origins: Ints) -> Bools:
    """For each token, whether it lies wholly in its document's ranges."""
    if not any(places):
        return np.zeros(len(tokens), bool)
    merged, _ = laid_out(list(map(merge_ranges, places)), origins)
    return tokens[:, 1] <= np.append(merged[:, 1], [-1])[merged[:, 0].searchsorted(tokens[:, 0], "right") - 1]


def _split(document: Document, splitter: Splitter) -> tuple[Ints, Ints]:
    if document.tokens is None:
        return splitter.split(document.text)
    return document.tokens, np.array([0, len(document.tokens)]) if document.sentences is None else document.sentences


def _joined(parts: list[Ints]) -> Ints:
    return np.concatenate([np.empty(0, np.int64), *parts])


def _mentions(documents: Sequence[Document], origins: Ints) -> tuple[Ints, list[str]]:
    spans = list(chain.from_iterable(document.spans for document in documents))
    owner = np.repeat(np.arange(len(documents)), [len(document.spans) for document in documents])
    rows = np.array([[span[0] for span in spans], [span[1] for span in spans]], np.int64).T
    outside = (rows[:, 0] < 0) | (rows[:, 0] > rows[:, 1]) | (rows[:, 1] >= np.diff(origins)[owner])
    for i in np.flatnonzero(outside)[:1].tolist():
        raise AlframeError(f"The span {tuple(spans[i])} is not within document {owner[i] + 1}. Correct its offsets.")
    return rows + origins[owner, None], [span[2] for span in spans]


def _flatten(starts: Ints, ends: Ints, sizes: Ints) -> Ints:
    """The spans to keep, in order. The longest comes first, then the earlier, then the first listed."""
    order = np.flatnonzero(starts < ends)
    order = order[starts[order].argsort(kind="stable")]
    if (starts[order[1:]] >= ends[order[:-1]]).all():
        return order
    taken = bytearray(int(ends.max()))
    kept = []
    order = order[(-sizes[order]).argsort(kind="stable")]
    for number, start, end in zip(order.tolist(), starts[order].tolist(), ends[order].tolist(), strict=True):
        if not (taken[start] or taken[end - 1]):  # no span in its middle can be longer than it
            taken[start:end] = b"\1" * (end - start)
            kept.append(number)
    return np.array(kept)[starts[kept].argsort()]
