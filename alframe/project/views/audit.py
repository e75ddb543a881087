"""Which sentences the model is tested on: a random sample of each part of the texts."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from attrs import evolve, frozen

from alframe.arrays import Bools, Floats, Ints, hash_runs, mix, offsets_of, owners
from alframe.project.log.store import Store
from alframe.project.resolver.standing import Standing
from alframe.text.corpus import Corpus
from alframe.text.documents import Document

BATCH = "batch"  # the kind of note that `note_batch` writes
MOST_TEXTS = 500
POOL_SHARE = 0.2  # of a small pool's distinct sentences
FEWEST_SENTENCES, LONG = 10, 20  # for an estimate. One of so many words takes as long as two, and counts as two.
REAL_PART = 0.05  # of the words
UNANSWERED = 3  # sentences that may be open on people's screens while later ones count
ENOUGH_GROUPS = 40
ONE_TEXT = 2 / 3  # of the words. Without such a document there is too little left to learn from.
PICKED = ("model", "starter", "word-list", "audit", "search", "browse")  # the origins of answers about a chosen place


def note_batch(store: Store, documents: Mapping[int, Document]) -> None:
    """Remember that these new documents came together, and which of them came with their labels."""

    def is_labelled(document: Document) -> bool:
        ranges = [place for said in document.said() if not said.source.is_guess for place in said.ranges]
        return bool(ranges) and evolve(document, labelled=ranges).is_labelled

    if documents:
        labelled = [number for number, document in documents.items() if is_labelled(document)]
        store.set_note(BATCH, str(min(documents)), labelled)


@frozen(eq=False)
class Sample:
    """Labelled sentences that stand for "all" the texts, for the "tested" part of them, or for labelled "files"."""

    stands_for: Literal["all", "tested", "files"]
    sentences: Ints  # one that was drawn several times is here as often
    weights: Floats  # for how many sentences each stands
    unlabelled: Floats  # the share of the words of those sentences that nobody has labelled
    skipped: int
    untested: float  # the share of the texts' words that it says nothing of


class _Part(NamedTuple):
    sentences: Bools
    sample: Ints
    weights: Floats  # of the documents that the sample was drawn from
    skipped: int = 0


class Audit:
    """The sample is drawn before any question is chosen, so it holds hard and easy sentences as the texts do.

    It is of the texts that came without labels, or of all if there are no others. Each batch has a draw of its own.
    """

    def __init__(
        self, pool: Corpus, seed: int, lots: Ints, batches: Mapping[str, Sequence[int]], numbers: Ints, weights: Floats
    ) -> None:
        """`lots` are the numbers that the first sentences had before the texts were split again.

        The pool's documents have these `numbers`. Each stands for `weights` of the project's: 0 if it was sought out.
        """
        self._pool, self._seed, self._lengths = pool, seed, np.diff(pool.sentence_offsets)
        self._documents = owners(pool.document_offsets)
        self._numbers, self._weights = numbers[self._documents], weights[self._documents]
        self._words = self._lengths * self._weights  # that each sentence stands for
        self.lots: Ints = np.concatenate([lots, lots.max(initial=-1) + 1 + np.arange(len(pool) - len(lots))])
        _, firsts, texts = np.unique(hash_runs(pool.words, pool.sentence_offsets), True, True)
        self.original: Ints = firsts[texts]  # for each sentence, the first with the same words
        has_words = self._words > 0
        from_files = np.isin(self._numbers, [number for labelled in batches.values() for number in labelled])
        self._wanted = has_words & ~from_files if (has_words & ~from_files).any() else has_words
        self._files = has_words & ~self._wanted
        self._parts = self._batched(sorted(map(int, batches)))
        self._drawn = self._draw()
        self.order: Ints = self.original[self._drawn]  # a text with copies is asked once, and counts for each draw
        self.held_out: Bools = np.isin(self.original, self.order)
        self._tokens = pool.positions(self.order)
        self._starts = offsets_of(self._lengths[self.order])[:-1]  # of each sentence, in `_tokens`
        self.is_one_text: Bools = self._in_one_text(self._wanted) | self._in_one_text(self._files)
        self.groups: Ints = self._grouped()
        self._latest: tuple[object, list[_Part]] = None, []

    def waiting(self, standing: Standing) -> Ints:
        """The sentences still to ask, in order: first those of the part that has the fewest for its size."""
        labelled, skipped = self._states(standing)
        return self.order[~labelled & ~skipped]

    def reopened(self, standing: Standing) -> int:
        """How many of the waiting sentences were answered before a label was added."""
        labelled, skipped = self._states(standing)
        return int(np.count_nonzero(self._throughout(standing.answered) & ~labelled & ~skipped))

    def sample(self, standing: Standing) -> Ints:
        """The labelled sentences that count, so far."""
        return np.concatenate([np.empty(0, np.int64), *(part.sample for part in self._sampled(standing))])

    def worth(self, sentences: Ints) -> int:
        """As how many they count towards FEWEST_SENTENCES."""
        return len(sentences) + int(np.count_nonzero(self._lengths[sentences] >= LONG))

    def untested(self, standing: Standing) -> float:
        """The share of the words that lie in parts with too few labelled sentences for their size."""
        return 1 - sum(map(self._share, self._tested(standing)))

    def test(self, standing: Standing) -> Sample | None:
        """What a score can rest on, if anything."""
        parts, untested = self._tested(standing), self.untested(standing)
        stands_for: Literal["all", "tested", "files"] = "all" if untested < REAL_PART else "tested"
        if sum(self.worth(part.sample) for part in parts) < FEWEST_SENTENCES:
            parts, stands_for, untested = [self._census(self._files & self._labelled(standing))], "files", 1
            if self.worth(parts[0].sample) < FEWEST_SENTENCES:
                return None
        sizes = [len(part.sample) for part in parts]
        scales = [self._weights[part.sentences].sum() / part.weights.sum() for part in parts]
        weights = np.concatenate([part.weights * scale for part, scale in zip(parts, scales, strict=True)])
        settled = np.bincount(self._pool.sentence_of, standing.settled, len(self._pool))
        left = [1 - settled[part.sentences].sum() / self._words[part.sentences].sum() for part in parts]
        sentences, skipped = np.concatenate([part.sample for part in parts]), sum(part.skipped for part in parts)
        return Sample(stands_for, sentences, weights, np.repeat(left, sizes), skipped, untested)

    def _batched(self, firsts: Sequence[int]) -> Ints:
        """For each sentence, its part: a batch that is a real share of the words, or a run of smaller ones."""
        batches = np.searchsorted(firsts, self._numbers, "right")
        words = np.bincount(batches, self._words * self._wanted)
        is_real = words >= REAL_PART * words.sum()
        return np.cumsum(is_real | np.roll(is_real, 1))[batches]

    def _draw(self) -> Ints:
        """Each sentence draws a lot from its number, so a part keeps its order whatever is added."""
        sentences = np.flatnonzero(self._wanted)
        sentences = sentences[np.argsort(mix(self._seed, self.lots[sentences], self._seed), kind="stable")]
        drawn, turns = [sentences[:0]], [np.empty(0)]
        for part in np.unique(self._parts[sentences]):
            members = sentences[self._parts[sentences] == part]
            first_draws = np.sort(np.unique(self.original[members], return_index=True)[1])
            share = self._words[members].sum() / self._words[sentences].sum()
            count = min(math.ceil(MOST_TEXTS * share), int(POOL_SHARE * len(first_draws)))
            drawn.append(members[: first_draws[count]])
            turns.append(np.arange(len(drawn[-1])) / share)
        return np.concatenate(drawn)[np.argsort(np.concatenate(turns), kind="stable")]

    def _in_one_text(self, sentences: Bools) -> Bools:
        words = np.bincount(self._documents, self._lengths * sentences)
        return (words > ONE_TEXT * words.sum())[self._documents]

    def _grouped(self) -> Ints:
        """For each sentence, its group: those that share names and a subject, and so are withheld together.

        That is its document. Where there is one text, or a document for each sentence, it is a stretch of them.
        """
        opens = np.diff(self._documents, prepend=-1) > 0
        is_alone = opens & np.append(opens[1:], True)
        is_stretch = self.is_one_text | (is_alone & np.roll(is_alone, 1))
        opens_stretch = np.arange(len(opens)) % max(int(is_stretch.sum()) // ENOUGH_GROUPS, 1) == 0
        return np.cumsum((opens & ~(is_alone & is_stretch)) | (is_stretch & opens_stretch))

    def _tested(self, standing: Standing) -> list[_Part]:
        parts = self._sampled(standing)
        return [part for part in parts if self.worth(part.sample) >= max(FEWEST_SENTENCES * self._share(part), 1)]

    def _sampled(self, standing: Standing) -> list[_Part]:
        if self._latest[0] != (state := (standing, standing.revisions.max(initial=0))):
            self._latest = state, self._parts_now(standing)
        return self._latest[1]

    def _parts_now(self, standing: Standing) -> list[_Part]:
        """Documents that were labelled from top to bottom are no random choice, so they stand only for themselves."""
        whole, (labelled, skipped) = self._wanted & self._labelled(standing), self._states(standing)
        parts = [self._census(whole)]
        for number in np.unique(self._parts[self._drawn]):
            sentences = self._wanted & ~whole & (self._parts == number)
            draws = np.flatnonzero(sentences[self._drawn])
            asked = draws[: self._reached(standing, self.order[draws], labelled[draws] | skipped[draws])]
            skips = sum(bool(standing.entries_at(at, "skip")) for at in self.order[asked[~labelled[asked]]].tolist())
            done = asked[labelled[asked]]
            parts.append(_Part(sentences, self.order[done], self._weights[self._drawn[done]], skips))
        return parts

    def _reached(self, standing: Standing, order: Ints, is_done: Bools) -> int:
        """How far the order has been asked. Later ones that happen to be labelled were sought out."""
        gaps = [*np.flatnonzero(~is_done)[: UNANSWERED + 1].tolist(), len(order)][: UNANSWERED + 1]
        later = range(gaps[0], gaps[-1])
        asked = [at for at in later if any(entry.origin == "audit" for entry in standing.entries_at(int(order[at])))]
        return next(gap for gap in gaps if gap >= max(asked, default=0))

    def _labelled(self, standing: Standing) -> Bools:
        """The sentences of the documents that were labelled as a whole, and not a question at a time."""
        firsts = self._pool.document_offsets
        is_whole = settled_shares(self._pool, standing) == 1
        is_whole &= np.bincount(self._documents, ~self.held_out, len(is_whole)) > 0
        for number in np.flatnonzero(is_whole).tolist():
            is_whole[number] = not all(entry.origin in PICKED for entry in standing.entries_at(int(firsts[number])))
        return is_whole[self._documents] & (self._lengths > 0)

    def _census(self, sentences: Bools) -> _Part:
        """All of these labelled sentences or, of many, those of enough random groups."""
        groups, sizes = np.unique(self.groups[sentences], return_counts=True)
        order = np.argsort(mix(self._seed, groups))
        enough = max(ENOUGH_GROUPS, int(np.cumsum(sizes[order]).searchsorted(MOST_TEXTS)) + 1)
        sample = np.flatnonzero(sentences & np.isin(self.groups, groups[order[:enough]]))
        return _Part(sentences, sample, self._weights[sample])

    def _share(self, part: _Part) -> float:
        return float(self._words[part.sentences].sum() / max(self._words[self._wanted].sum(), 1))

    def _states(self, standing: Standing) -> tuple[Bools, Bools]:
        """For each sentence of the order, whether it is labelled, and whether some of it is skipped or disputed."""
        aside = standing.skipped[self._tokens] | standing.disputed[self._tokens]
        return self._throughout(standing.settled), np.logical_or.reduceat(aside, self._starts)

    def _throughout(self, tokens: Bools) -> Bools:
        return np.logical_and.reduceat(tokens[self._tokens], self._starts)


def settled_shares(pool: Corpus, standing: Standing) -> Floats:
    """For each of the pool's documents, the share of its words that are labelled."""
    offsets = pool.sentence_offsets[pool.document_offsets]
    return np.diff(np.flatnonzero(standing.settled).searchsorted(offsets)) / np.maximum(np.diff(offsets), 1)
