"""From spans to a tag for each token, for the formats that are written so."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from alframe import AlframeError, Corpus, Document, OutputFile, Spans, Splitter, batches
from alframe.arrays import ranges
from alframe_plugins.formats.partial import UNFINISHED, WITH_SENTENCES, note_disputes, with_common_labels
from alframe_plugins.formats.tags import OUTSIDE, UNKNOWN, are_bare

# The prefix of a span's only token, its first, a middle one and its last.
SCHEMES = {"iob2": "BBII", "iob1": "IIII", "bioes": "SBIE", "bilou": "UBIL", "bmes": "SBME"}


class Sentence(NamedTuple):
    words: list[str]
    tags: list[str]  # "_" where unknown; with layers, a tag for each, with tabs between
    guessed: list[bool]


def tagged(
    documents: Iterable[Document],
    file: OutputFile,
    scheme: str = "iob2",
    whole: bool = False,
    layers: bool = False,
    space: str = " ",
) -> Iterator[tuple[Document, list[Sentence]]]:
    """Each document, split, with its sentences: with `whole`, only those that are fully labelled.

    `space` stands for the spaces in a label.
    """
    count, labels = 0, set[str]()
    for batch in batches(with_common_labels(documents, file.notes)):
        corpus = Corpus.from_documents(batch, Splitter(), file.notes, nested=layers)
        labels.update(corpus.spans.names)
        columns = [_tags(corpus, spans, file, scheme, space) for spans in _layers(corpus.spans)]
        tags = columns[0] if len(columns) == 1 else list(map("\t".join, zip(*columns, strict=True)))
        words = np.array(corpus.vocabulary, object)[corpus.words].tolist()
        sentences = list(map(Sentence, *map(corpus.by_sentence, (words, tags, corpus.guessed.tolist()))))
        kept = np.ones(len(corpus), bool)
        if whole:
            kept[corpus.sentence_of[np.array(columns[0], object) == "_"]] = False
            file.notes.add(UNFINISHED, np.count_nonzero(~kept))
            file.notes.add(WITH_SENTENCES, np.count_nonzero(~kept[corpus.sentence_of[corpus.spans.starts]]))
        count += int(np.count_nonzero(kept))
        for document, (first, last) in zip(corpus.documents, pairwise(corpus.document_offsets.tolist()), strict=True):
            note_disputes(document, file.notes)
            yield document, [sentences[at] for at in range(first, last) if kept[at]]
    _check_names(labels, file, scheme)
    _check_spaces(labels, space, file)
    if not count:
        raise file.empty()


def _check_spaces(labels: Iterable[str], space: str, file: OutputFile) -> None:
    """Tell of the labels that are written with `space` for their spaces, and refuse two that would become one."""
    written: dict[str, str] = {}
    for label in sorted(labels):
        name = space.join(label.split())
        if written.setdefault(name, label) != label:
            raise AlframeError(
                f"{file.path}: in this format the labels {written[name]!r} and {label!r} would both be written as "
                f"{name}. Rename one, or choose another format."
            )
        file.notes.add("labels written with _ in place of a space", " " in label and space == "_")


def _check_names(labels: set[str], file: OutputFile, scheme: str) -> None:
    """A label with no prefix could be read back as another tag."""
    if file.task.spans and scheme != "io":
        return
    taken = labels & {*OUTSIDE, *UNKNOWN} if file.task.spans else labels & {"_"}
    if file.task.spans:
        taken |= {label for label in labels if not are_bare([label]) and not (len(label) == 1 and are_bare(labels))}
    if taken:
        raise AlframeError(
            f"{file.path}: in this format the label {min(taken)!r} would be read as another tag, and its spans lost. "
            "Rename the label, or choose another format."
        )


def _layers(spans: Spans) -> list[Spans]:
    """Flat sets of spans. An outer span comes in an earlier one than the spans within it."""
    if spans.is_flat:
        return [spans]
    spans = spans[np.lexsort((-spans.ends, spans.starts))]
    reach, numbers = list[int](), []
    for start, end in zip(spans.starts.tolist(), spans.ends.tolist(), strict=True):
        number = next((number for number, last in enumerate(reach) if last <= start), len(reach))
        reach[number : number + 1] = [end]
        numbers.append(number)
    return [spans[np.equal(numbers, number)] for number in range(len(reach))]


def _tags(corpus: Corpus, spans: Spans, file: OutputFile, scheme: str, space: str) -> list[str]:
    lengths = spans.ends - spans.starts
    names = [space.join(name.split()) for name in spans.names]
    tags = np.where(corpus.labelled & file.task.spans, "O", "_").astype(object)
    inside = ranges(spans.starts, spans.ends)
    if not file.task.spans:
        tags[inside] = np.array(names, object)[np.repeat(spans.types, lengths)]
        return tags.tolist()

    def written(prefix: str) -> np.ndarray:
        return np.array([{"untyped": prefix, "io": name}.get(scheme, f"{prefix}-{name}") for name in names], object)

    only, first, middle, last = (written(prefix)[spans.types] for prefix in SCHEMES.get(scheme, SCHEMES["iob2"]))
    tags[inside] = np.repeat(middle, lengths)
    tags[spans.ends - 1] = last
    tags[spans.starts] = np.where(lengths == 1, only, first)
    touching = spans[1:][(spans.starts[1:] == spans.ends[:-1]) & (spans.types[1:] == spans.types[:-1])]
    touching = touching[~np.isin(touching.starts, corpus.sentence_offsets)]
    if scheme == "iob1":
        tags[touching.starts] = written("B")[touching.types]
    elif scheme == "io":
        file.notes.add("spans that run into the one before, since the tags have no prefix", len(touching))
    elif scheme == "untyped":
        file.notes.add("labels left out, since the tags name none", len(spans))
    return tags.tolist()
