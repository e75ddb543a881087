"""Groups runs by corpus and method, and measures their curves."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from alframe import AlframeError, choices
from alframe.arrays import Floats
from alframe.simulation.runs import CorpusFacts, Method, Run

BASELINES = ("random", "random-sentence")
CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """A mean over seeds, with Student's interval. One seed gives no interval."""

    mean: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, values: Floats) -> "Estimate":
        from scipy.special import stdtrit

        mean, count = float(values.mean()), len(values)
        if count < 2:
            return cls(mean, None, None)
        half = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2) * values.std(ddof=1) / np.sqrt(count))
        return cls(mean, mean - half, mean + half)


@frozen(eq=False)
class Series:
    """One method's runs on one corpus, a seed each. Between scored points, curves are taken to be straight."""

    name: str
    runs: list[Run]
    full: Run | None  # the same model, taught the whole pool

    @property
    def method(self) -> Method:
        return self.runs[0].method

    @property
    def full_score(self) -> float | None:
        return self.full.curve[0].score if self.full else None

    @property
    def seconds_a_round(self) -> float:
        return sum(run.seconds for run in self.runs) / sum(run.curve[-1].round + 1 for run in self.runs)

    @property
    def extent(self) -> tuple[int, int]:
        """The words that every seed's curve covers, within the budget."""
        first = max(run.curve[0].words for run in self.runs)
        return first, max(first, min(min(run.curve[-1].words, run.budget or 0) for run in self.runs))

    def words(self, first: float, last: float) -> Floats:
        """The ends of a range, and every count of words between them at which some seed was scored."""
        return np.unique(
            np.clip([first, last, *(point.words for run in self.runs for point in run.curve)], first, last)
        )

    def at(self, words: ArrayLike, measure: str = "score") -> Floats:
        """A field of `Point` for each seed (row) at these counts of words."""
        curves = (np.array([(point.words, getattr(point, measure)) for point in run.curve], float) for run in self.runs)
        return np.array([np.interp(np.asarray(words, float), *curve.T) for curve in curves])

    def areas(self, first: float, last: float) -> Floats:
        """Each seed's area under the curve over the width of the range, which is its mean score there."""
        words = self.words(first, last)
        return np.asarray(np.trapezoid(self.at(words), words)) / (last - first) if last > first else self.at(last)

    def words_to_reach(self, target: float) -> float | None:
        """Where the mean curve first reaches a score. A single seed would reach it early, by luck."""
        words = self.words(self.extent[0], max(self.extent[1], min(run.curve[-1].words for run in self.runs)))
        scores = self.at(words).mean(axis=0)
        reached = np.flatnonzero(scores >= target - 1e-9)
        if not len(reached):
            return None
        step = slice(max(reached[0] - 1, 0), reached[0] + 1)
        return float(np.interp(target, scores[step], words[step]))

    def paired_with(self, other: "Series") -> tuple["Series", "Series"]:
        """Both, cut to the seeds that they share."""
        seeds = {run.seed for run in self.runs} & {run.seed for run in other.runs}
        one, two = (Series(s.name, [run for run in s.runs if run.seed in seeds], s.full) for s in (self, other))
        return one, two


@frozen(eq=False)
class Comparison:
    """All the methods that ran on one corpus."""

    name: str
    corpus: CorpusFacts
    series: list[Series]
    baselines: list[Series]

    @property
    def extent(self) -> tuple[int, int]:
        """The words that every curve covers."""
        firsts, lasts = zip(*(series.extent for series in self.series), strict=True)
        return max(firsts), max(*firsts, min(lasts))

    def baseline_of(self, series: Series) -> Series | None:
        """The baseline with the likest model and settings. A baseline is itself held against an earlier one."""
        others = self.baselines[: self.baselines.index(series)] if series in self.baselines else self.baselines

        def likeness(other: Series) -> list[bool]:
            keys = ("model_key", "initial", "batch", "options")
            return [getattr(series.method, key) == getattr(other.method, key) for key in keys]

        return max(others, key=likeness, default=None)

    def pairs(self) -> list[tuple[Series, Series]]:
        """Each method with its baseline, on the seeds that both have."""
        pairs = [series.paired_with(other) for series in self.series if (other := self.baseline_of(series))]
        return [pair for pair in pairs if pair[0].runs]


def compare(runs: Iterable[Run], baseline: str | None = None) -> list[Comparison]:
    """A comparison for each corpus. `baseline` names a strategy or a method; by default, a random one or the first."""
    fulls: dict[tuple[str, str], Run] = {}
    groups: dict[str, dict[tuple[str, int], dict[int, Run]]] = defaultdict(lambda: defaultdict(dict))
    for run in runs:
        if run.budget is None:
            fulls[run.corpus.key, run.method.model_key] = run
        else:
            groups[run.corpus.key][run.method.key, run.budget][run.seed] = run
    if not groups:
        raise AlframeError("There is no finished run to report. Run `alframe simulate` again: it resumes.")
    by_corpus = [[[seeds[seed] for seed in sorted(seeds)] for seeds in group.values()] for group in groups.values()]
    corpora = [methods[0][0].corpus for methods in by_corpus]
    comparisons = []
    for name, corpus, methods in zip(_corpus_names(corpora), corpora, by_corpus, strict=True):
        series = [
            Series(title, seeds, fulls.get((corpus.key, seeds[0].method.model_key)))
            for title, seeds in zip(_method_names([seeds[0] for seeds in methods]), methods, strict=True)
        ]
        comparisons.append(Comparison(name, corpus, series, _baselines(series, baseline)))
    return comparisons


def _baselines(series: list[Series], wanted: str | None) -> list[Series]:
    for name in [wanted] if wanted else [*BASELINES, series[0].method.strategy]:
        if found := [each for each in series if name in (each.method.strategy, each.name)]:
            return found
    names = {name for each in series for name in (each.method.strategy, each.name)}
    raise AlframeError(f"No run has the baseline {wanted!r}. {choices(str(wanted), names)}")


def _corpus_names(corpora: Sequence[CorpusFacts]) -> list[str]:
    labels = defaultdict(set)
    for corpus in corpora:
        labels[corpus.name].add(tuple(corpus.labels))
    return _numbered([f"{c.name} ({', '.join(c.labels)})" if len(labels[c.name]) > 1 else c.name for c in corpora])


def _method_names(runs: Sequence[Run]) -> list[str]:
    """The strategy, and whatever else tells the methods apart."""
    methods = [run.method for run in runs]
    facets: list[dict[str, Any]] = [
        {**run.method.options, "batch": run.method.batch or "auto", "initial": run.method.initial, "budget": run.budget}
        for run in runs
    ]
    varied = {key for facet in facets for key in facet if any(other.get(key) != facet[key] for other in facets)}
    recipes, models = {method.recipe for method in methods}, {(method.recipe, method.learner) for method in methods}
    names = []
    for method, facet in zip(methods, facets, strict=True):
        parts = [method.recipe] * (len(recipes) > 1) + [method.learner] * (len(models) > len(recipes))
        parts += [method.strategy, *(f"{key}={value}" for key, value in facet.items() if key in varied)]
        names.append(", ".join(parts))
    return _numbered(names)


def _numbered(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(f"{name} ({seen[name]})" if seen[name] > 1 else name)
    return unique
