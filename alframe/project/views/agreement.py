"""How far people agree, on the text that both of a pair have labelled."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from attrs import evolve

from alframe.arrays import Floats, Ints
from alframe.project.log.entries import Entry
from alframe.project.state import State
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.notes import Notes
from alframe.text.overlay import Overlay
from alframe.text.ranges import RangeIndex, clusters
from alframe.text.resolver import Resolution, difference, resolve
from alframe.text.statements import Mention, Source, Statement

DRAWS = 1000
MOST_BLOCKS = 2000  # the interval draws sentences, or so many runs of them
FEWEST_SENTENCES = 10  # for an interval: fewer would make it far too narrow
NONE = -1  # the label of a word that is in no span
Json = dict[str, Any]
Versions = Mapping[str, Mapping[int, Resolution]]  # for each person, what they found in each of a corpus's documents


def project_agreement(project: State) -> Json:
    """Only independent answers count: not those whose author had been shown someone else's."""
    versions: dict[str, dict[int, Resolution]] = defaultdict(dict)
    log, by_document = project.log, defaultdict(list)
    for entry, said in project.standing.shared():
        if entry.kind == "answer" and said.source.kind == "person" and not log.undo_of(entry):
            by_document[entry.document].append(said)
    for document, statements in by_document.items():
        by_person = defaultdict(list)
        for said in _independent(statements):
            by_person[said.source.name].append(said)
        for person, given in by_person.items() if len(by_person) > 1 else ():
            heard = partial(_is_heard, {said.number for said in given})
            versions[person][project.layout.place_of(document)] = project.standing.resolved(given, heard)
    return agreement(project.pool, versions)


def file_agreement(files: Mapping[str, Sequence[Document]]) -> Json:
    """Each file is one person's, or else one file holds several people. Texts are matched by their characters."""
    documents = next(iter(files.values()))
    if len(files) > 1:
        overlay = Overlay([evolve(document, spans=(), labelled=(), statements=()) for document in documents])
        for name, labelled in files.items():
            for document in labelled:
                said = Statement(Source(name, "person"), document.labelled, [Mention(*span) for span in document.spans])
                overlay.add(evolve(document, statements=[said]))
        documents = overlay.documents()[: len(documents)]
    versions: dict[str, dict[int, Resolution]] = {name: {} for name in files} if len(files) > 1 else {}
    for number, document in enumerate(documents):
        answers = [said for said in document.statements if said.source.kind == "person" and said.seen is None]
        for source in dict.fromkeys(said.source for said in answers):
            versions.setdefault(source.name, {})[number] = resolve([said for said in answers if said.source == source])
    bare = (evolve(document, spans=(), labelled=(), statements=()) for document in documents)
    return agreement(Corpus.from_documents(bare, notes=Notes()), versions)


def agreement(pool: Corpus, versions: Versions) -> Json:
    """Span F1, and Cohen's kappa on the words' labels, with 95% intervals. The overall figures are the pairs' mean."""
    labels = sorted({span.label for version in versions.values() for found in version.values() for span in found.spans})
    pairs = [
        {"people": [one, other], **figures}
        for one, other in combinations(sorted(versions), 2)
        if (figures := _compared(pool, labels, versions[one], versions[other]))
    ]
    return {name: _mean([pair[name] for pair in pairs]) for name in ("f1", "kappa")} | {"pairs": pairs}


def _independent(statements: Sequence[Statement]) -> Iterator[Statement]:
    places = RangeIndex((*said.extent, said) for said in statements)
    for said in statements:
        near = (other for _, _, other in places.touching(*said.extent) if other.source != said.source)
        if not any(other.number <= (said.seen or 0) for other in near):
            yield said


def _is_heard(independent: set[int], entry: Entry) -> bool:
    return entry.id in independent or entry.kind in ("undo", "withdraw")


def _compared(
    pool: Corpus, labels: Sequence[str], ones: Mapping[int, Resolution], others: Mapping[int, Resolution]
) -> Json | None:
    number, differences = {label: place for place, label in enumerate(labels)}, Counter[str]()
    tags, shared = np.full((2, len(pool.words)), NONE), np.zeros(len(pool.words), bool)
    spans: list[tuple[int, int, bool, bool]] = []  # first word, label, and whether each of the two has it
    for document in sorted(ones.keys() & others.keys()):
        pair, words = (ones[document], others[document]), _Words(pool, document)
        shared[words.all] = words.known(pair[0]) & words.known(pair[1])
        found = _comparable(*pair)
        for side, marked in enumerate(found):
            for span in sorted(marked, key=lambda span: (span.end - span.start, span)):  # the outermost gives the label
                tags[side, words.of(span)] = number[span.label]
        for start, _, group in clusters(found[0] | found[1]):
            first = min(words.of((start, start + 1)).start, len(shared) - 1)
            spans += [(first, number[span.label], span in found[0], span in found[1]) for span in group]
            if (versions := [marked.intersection(group) for marked in found])[0] != versions[1]:
                differences[difference(*versions)] += 1
    if not shared.any():
        return None
    counts = _counts(pool, len(labels), np.flatnonzero(shared), tags, np.array(spans, np.int64).reshape(-1, 4))
    # A Bayesian bootstrap over sentences. The first row is the text as it is.
    draws = DRAWS if len(counts) >= FEWEST_SENTENCES else 0
    weights = np.vstack([np.ones(len(counts)), np.random.default_rng(0).exponential(size=(draws, len(counts)))])
    drawn = np.tensordot(weights, counts, 1)
    total = drawn[..., 0].sum(axis=1)
    by_label = {label: _label_figures(drawn[:, place], total) for place, label in enumerate(labels)}
    in_both = drawn[..., 2].sum(axis=1) / total
    return {
        "words": int(shared.sum()),
        **_figures(drawn[..., 3:].sum(axis=1), in_both, (drawn[..., 0] * drawn[..., 1]).sum(axis=1) / total**2),
        "differences": {kind: differences[kind] for kind in ("span", "boundary", "label")},
        "labels": {label: figures for label, figures in by_label.items() if any(figures["spans"])},
    }


def _comparable(one: Resolution, other: Resolution) -> list[set[Mention]]:
    """Each one's spans, where both looked for their label."""
    parts = [RangeIndex(version.known) for version in (one, other)]

    def is_known(span: Mention, known: RangeIndex[Any]) -> bool:
        edges = (known.touching(position, position + 1) for position in (span.start, span.end - 1))
        return all(any(part.labels is None or span.label in part.labels for part in edge) for edge in edges)

    both = set(one.spans) & set(other.spans)
    return [
        both | {span for span in version.spans if is_known(span, known)}
        for version, known in ((one, parts[1]), (other, parts[0]))
    ]


class _Words:
    """From the characters of a document to the pool's words."""

    def __init__(self, pool: Corpus, document: int) -> None:
        self.all = slice(*pool.sentence_offsets[pool.document_offsets[document : document + 2]].tolist())
        self._starts, self._ends = np.asarray(pool.documents[document].tokens).T.copy()

    def of(self, place: Sequence[Any]) -> slice:
        first, last = self._ends.searchsorted(place[0], "right"), self._starts.searchsorted(place[1])
        return slice(self.all.start + int(first), self.all.start + int(last))

    def known(self, version: Resolution) -> Any:
        known = np.zeros(len(self._starts), bool)
        for words in map(self.of, (*version.known, *version.spans)):
            known[words.start - self.all.start : words.stop - self.all.start] = True
        return known


def _counts(pool: Corpus, labels: int, words: Ints, tags: Ints, spans: Ints) -> Floats:
    """For each block and label (the last is none): the words of the one, the other and both, then likewise spans."""
    sentences = np.unique(pool.sentence_of[words])
    blocks = min(len(sentences), MOST_BLOCKS)

    def block_of(positions: Ints) -> Ints:
        return np.minimum(sentences.searchsorted(pool.sentence_of[positions]) * blocks // len(sentences), blocks - 1)

    counts, (ones, others) = np.zeros((blocks, labels + 1, 6)), tags[:, words]
    for column, (labelled_as, count) in enumerate(((ones, 1), (others, 1), (ones, ones == others))):
        np.add.at(counts[..., column], (block_of(words), labelled_as), count)
    for column, count in enumerate((spans[:, 2], spans[:, 3], spans[:, 2] & spans[:, 3]), 3):
        np.add.at(counts[..., column], (block_of(spans[:, 0]), spans[:, 1]), count)
    return counts


def _label_figures(drawn: Floats, total: Floats) -> Json:
    ones, others, both = drawn[:, :3].T / total
    return _figures(drawn[:, 3:], 1 - ones - others + 2 * both, ones * others + (1 - ones) * (1 - others))


def _figures(spans: Floats, observed: Floats, by_chance: Floats) -> Json:
    """A figure is None where it has no meaning: F1 with no spans, and kappa when both gave all words one label."""
    figures: Json = {"spans": [round(count) for count in spans[0, :2].tolist()]}
    ratios = {"f1": (2 * spans[:, 2], spans[:, 0] + spans[:, 1]), "kappa": (observed - by_chance, 1 - by_chance)}
    for (name, (above, below)), prefix in zip(ratios.items(), ("", "kappa_"), strict=True):
        figures[name] = figures[f"{prefix}low"] = figures[f"{prefix}high"] = None
        if below[0] > 1e-12:
            figures[name], drawn = float(above[0] / below[0]), above[1:] / below[1:]
            if len(drawn):
                figures[f"{prefix}low"], figures[f"{prefix}high"] = np.quantile(drawn, [0.025, 0.975]).tolist()
    return figures


def _mean(values: Sequence[float | None]) -> float | None:
    given = [value for value in values if value is not None]
    return sum(given) / len(given) if given else None
