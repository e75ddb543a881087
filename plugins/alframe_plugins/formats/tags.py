"""Between a tag for each token, in any scheme, and spans."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from attrs import define, evolve, field

from alframe import Corpus, Document, Mention, OutputFile, batches, merge_ranges
from alframe.arrays import ranges

SPAN_TAG = re.compile(r"([BIESLUM])(?:[-_](\S.*))?", re.IGNORECASE)
OUTSIDE, UNKNOWN = ("O", "o"), ("_", "-")
UNTYPED = "ENTITY"  # the label of spans whose tags name none
# The prefix of a span's only token, its first, a middle one and its last.
SCHEMES = {
    "iob2": "BBII",
    "iob1": "IIII",
    "bioes": "SBIE",
    "bilou": "UBIL",
    "bmes": "SBME",
    "untyped": "BBII",
    "io": "IIII",
}


class BadTag(Exception):
    """The position of the token, and what is wrong with its tag."""


def are_bare(tags: Iterable[str]) -> bool:
    """Whether these span tags are mostly labels with no prefix, so that a run of one label is one span."""
    return sum(-1 if SPAN_TAG.fullmatch(tag) else 1 for tag in tags if tag not in (*OUTSIDE, *UNKNOWN, "")) > 0


@define
class TagReader:
    """Reads tags as conlleval does: one that cannot continue a span starts a new one."""

    spans: bool = True  # if False, each token is a span of its own
    bare: bool = False
    _meanings: dict[str, tuple[str | None, bool, bool]] = field(factory=dict, init=False)

    def label(self, document: Document, tags: Sequence[str]) -> Document:
        """The document, which has its tokens, with the spans of these tags."""
        assert document.tokens is not None and document.sentences is not None
        starts, ends = document.tokens.T.tolist()
        if not self.spans and all(tag == tag.strip() and tag not in ("", "_") for tag in set(tags)):
            each = list(map(Mention._make, zip(starts, ends, tags, strict=True)))
            return evolve(document, spans=each, labelled=[(0, len(document.text))])
        firsts = set(document.sentences.tolist())
        spans: list[Mention] = []
        unknown: list[int] = []
        awaited = -1  # the token that may continue the last span
        for at in [at for at, tag in enumerate(tags) if tag != "O" or not self.spans]:
            label, opens, closes = self._meanings.get(tags[at]) or self._meaning(tags[at], at)
            if label is None:
                unknown.append(at)
            elif label:
                if at == awaited and not opens and label == spans[-1].label and at not in firsts:
                    spans[-1] = Mention(spans[-1].start, ends[at], label)
                else:
                    spans.append(Mention(starts[at], ends[at], label))
                awaited = -1 if closes else at + 1
        labelled = [(0, len(document.text))]
        if unknown:
            runs = [(before + 1, after - 1) for before, after in pairwise([-1, *unknown, len(tags)])]
            labelled = merge_ranges((starts[first], ends[last]) for first, last in runs if first <= last)
        return evolve(document, spans=spans, labelled=labelled)

    def _meaning(self, written: str, at: int) -> tuple[str | None, bool, bool]:
        """The label ("" outside, None unknown), whether the tag must open a span, and whether it closes one."""
        tag, meaning = written.strip(), None
        if not tag:
            raise BadTag(at, "the tag is missing. Give every token one.")
        if not self.spans:
            meaning = None if tag == "_" else tag, True, True
        elif tag in OUTSIDE or tag in UNKNOWN:
            meaning = "" if tag in OUTSIDE else None, True, True
        elif self.bare:
            meaning = tag, False, False
        elif parts := SPAN_TAG.fullmatch(tag):
            meaning = parts[2] or UNTYPED, parts[1] in "BSUbsu", parts[1] in "ESLUeslu"
        else:
            raise BadTag(at, f"{tag[:40]!r} is not a span tag. Write O, or a prefix and a label, as in B-PER.")
        self._meanings[written] = meaning
        return meaning


def tagged(
    documents: Iterable[Document], file: OutputFile, scheme: str = "iob2"
) -> Iterator[tuple[Document, list[list[str]], list[list[str]]]]:
    """Each document, split, with the words and the tags of each sentence. An unknown token's tag is "_"."""
    for batch in batches(documents):
        corpus = Corpus.from_documents(batch, notes=file.notes)
        words = corpus.by_sentence(np.array(corpus.vocabulary, object)[corpus.words].tolist())
        tags = corpus.by_sentence(_tags(corpus, file, scheme))
        for document, (first, last) in zip(corpus.documents, pairwise(corpus.document_offsets.tolist()), strict=True):
            yield document, words[first:last], tags[first:last]


def _tags(corpus: Corpus, file: OutputFile, scheme: str) -> list[str]:
    spans, lengths = corpus.spans, corpus.spans.ends - corpus.spans.starts
    names = [" ".join(name.split()) for name in spans.names]
    tags = np.where(corpus.labelled & file.task.spans, "O", "_").astype(object)
    inside = ranges(spans.starts, spans.ends)
    if not file.task.spans:
        tags[inside] = np.array(names, object)[np.repeat(spans.types, lengths)]
        return tags.tolist()

    def written(prefix: str) -> np.ndarray:
        return np.array([{"untyped": prefix, "io": name}.get(scheme, f"{prefix}-{name}") for name in names], object)

    only, first, middle, last = (written(prefix)[spans.types] for prefix in SCHEMES[scheme])
    tags[inside] = np.repeat(middle, lengths)
    tags[spans.ends - 1] = last
    tags[spans.starts] = np.where(lengths == 1, only, first)
    touching = spans[1:][(spans.starts[1:] == spans.ends[:-1]) & (spans.types[1:] == spans.types[:-1])]
    touching = touching[~np.isin(touching.starts, corpus.sentence_offsets)]
    if scheme == "iob1":
        tags[touching.starts] = written("B")[touching.types]
    file.notes.add(
        "spans that run into the one before, since the tags have no prefix", (scheme == "io") * len(touching)
    )
    file.notes.add("labels left out, since the tags name none", (scheme == "untyped") * len(spans))
    return tags.tolist()
