"""One round's choice of questions: Unit, Scorers, Combiner and Batcher in turn, each held to its contract."""

from collections.abc import Iterator

import numpy as np
from attrs import evolve

from alframe._native.keys import KeyIndex
from alframe.arrays import Bools, Floats, Ints, hash_runs
from alframe.errors import blame, require
from alframe.framework.context import Candidates, Context, Question
from alframe.framework.interfaces import Batcher, Combiner, Scorer, Unit
from alframe.framework.recipes import Strategy
from alframe.framework.registry import Registry
from alframe.text.corpus import Corpus


def text_numbers(corpus: Corpus) -> Ints:
    """A number for each sentence, the same for sentences with the same words."""
    return KeyIndex().add(hash_runs(corpus.words, corpus.sentence_offsets))


def in_copies(context: Context, texts: Ints) -> Bools:
    """The tokens of all but one copy of each text. The copy that stays open is the one with the most labels."""
    corpus = context.corpus
    repeated = np.flatnonzero(np.bincount(texts)[texts] > 1)
    labelled = np.bincount(corpus.sentence_of[context.labels.taught()], minlength=len(corpus))
    order = repeated[np.lexsort((-labelled[repeated], texts[repeated]))]
    copies = np.zeros(len(corpus.words), bool)
    copies[corpus.positions(order[1:][texts[order[1:]] == texts[order[:-1]]])] = True
    return copies


class Selector:
    def __init__(self, registry: Registry, strategy: Strategy) -> None:
        self._strategy = strategy
        self._unit: Unit = registry.create("unit", strategy.unit)
        self._scorers: dict[str, Scorer] = {spec.name: registry.create("scorer", spec) for spec in strategy.scorers}
        self._combiner: Combiner = registry.create("combiner", strategy.combiner)
        self._batcher: Batcher = registry.create("batcher", strategy.batcher)

    def plugins(self) -> Iterator[tuple[str, str, object]]:
        """The kind, name and object of each part."""
        yield "unit", self._strategy.unit.name, self._unit
        yield from (("scorer", name, scorer) for name, scorer in self._scorers.items())
        yield "combiner", self._strategy.combiner.name, self._combiner
        yield "batcher", self._strategy.batcher.name, self._batcher

    def select(self, context: Context, size: int, excluded: Bools, copies: Bools) -> list[Question]:
        """Up to `size` questions that touch no excluded token. Copies are asked about only when all else is spent."""
        batch: list[Question] = []
        unasked = context.askable & ~excluded
        for held_back in (copies, np.False_):
            while len(batch) < size and (askable := unasked & ~held_back).any():
                moved = False
                for candidate, scores in self._picks(evolve(context, askable=askable, size=size - len(batch))):
                    focus = slice(candidate.starts[0], candidate.ends[0])
                    if not unasked[focus].any():
                        continue
                    unasked[focus], moved = False, True
                    question = _question(context, candidate, scores)
                    origin = context.corpus.sentence_offsets[question.sentence]
                    covered = slice(origin + question.start, origin + question.end)
                    if not excluded[covered].any():
                        unasked[covered] = False
                        batch.append(question)
                    if len(batch) == size:
                        break
                if not moved:
                    break
        return batch

    def _picks(self, context: Context) -> Iterator[tuple[Candidates, dict[str, float]]]:
        candidates = self._candidates(context)
        if not len(candidates):
            return
        context = evolve(context, candidates=candidates)
        scores = {name: self._score(name, context) for name in self._scorers}
        ranking = self._ranking(context, scores)
        name, picked = self._strategy.batcher.name, set()
        with blame("batcher", name):
            for pick in self._batcher.pick(context, ranking):
                valid = isinstance(pick, int | np.integer) and 0 <= pick < len(candidates)
                require(valid, "batcher", name, "picked something that is not the number of a candidate")
                require(pick not in picked, "batcher", name, "picked a candidate twice")
                picked.add(pick)
                yield candidates[pick : pick + 1], {scorer: float(values[pick]) for scorer, values in scores.items()}
        require(picked, "batcher", name, "picked nothing")

    def _candidates(self, context: Context) -> Candidates:
        name, sentence_of = self._strategy.unit.name, context.corpus.sentence_of
        with blame("unit", name):
            found = self._unit.candidates(context)
            require(isinstance(found, Candidates), "unit", name, "did not return Candidates")
            if not len(found):
                return found
            valid = _in_sentences(found, sentence_of) and found.padding >= 0
            require(valid, "unit", name, "gave a candidate that is empty or not within one sentence")
            if (covers := found.covers) is not None:
                valid = len(covers) == len(found) and _in_sentences(covers, sentence_of)
                valid = valid and bool(((covers.starts <= found.starts) & (found.ends <= covers.ends)).all())
                require(valid, "unit", name, "gave `covers` that do not hold their candidates within one sentence")
        # Shuffling here breaks ties fairly for every later stage, which then needs only a stable sort.
        return found[context.rng.permutation(np.flatnonzero(found.max(context.askable)))]

    def _score(self, name: str, context: Context) -> Floats:
        with blame("scorer", name):
            values = np.asarray(self._scorers[name].score(context), np.float64)
        count = len(context.candidates)
        require(values.shape == (count,), "scorer", name, f"gave scores of shape {values.shape} for {count} candidates")
        require(np.isfinite(values).all(), "scorer", name, "gave NaN or an infinite score")
        return values

    def _ranking(self, context: Context, scores: dict[str, Floats]) -> Ints:
        name = self._strategy.combiner.name
        with blame("combiner", name):
            ranking = np.asarray(self._combiner.combine(context, scores))
        valid = ranking.ndim == 1 and len(ranking) and ranking.dtype.kind in "iu"
        valid = valid and 0 <= ranking.min() <= ranking.max() < len(context.candidates)
        require(valid and np.bincount(ranking).max() == 1, "combiner", name, "did not rank distinct candidate numbers")
        return ranking


def _in_sentences(found: Candidates, sentence_of: Ints) -> bool:
    starts, ends = found.starts, found.ends
    return bool(
        starts.shape == ends.shape
        and ((starts >= 0) & (starts < ends) & (ends <= len(sentence_of))).all()
        and (sentence_of[starts] == sentence_of[ends - 1]).all()
    )


def _question(context: Context, candidate: Candidates, scores: dict[str, float]) -> Question:
    first, last = int(candidate.starts[0]), int(candidate.ends[0])
    sentence = int(context.corpus.sentence_of[first])
    origin, asked = int(context.corpus.sentence_offsets[sentence]), candidate.asked(context.corpus)
    start, end = int(asked.starts[0]), int(asked.ends[0])
    # The range never cuts a span, so the suggestion can be accepted as it stands and no earlier answer is cut.
    suggestion = context.prediction.spans.touching(start, end).triples(origin)
    start, end = start - origin, end - origin
    if suggestion:
        start, end = min(start, suggestion[0][0]), max(end, suggestion[-1][1])
    return Question(sentence, start, end, (first - origin, last - origin), suggestion, scores)
