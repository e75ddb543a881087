"""Groups runs by corpus and method, and measures their curves."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve, frozen
from numpy.typing import ArrayLike

from alframe import AlframeError, choices
from alframe.arrays import Floats
from alframe.simulation.runs import CorpusFacts, Method, Reader, Run

AXES = ("words", "minutes")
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
    by: str = "words"  # "minutes" or "questions": the unit of every cost that its methods take and give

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
    def extent(self) -> tuple[float, float]:
        """The costs that every seed's curve covers, within the budget."""
        first = max(self._costs(run)[0] for run in self.runs)
        budgets = [(run.minutes if self.by == "minutes" else run.budget) or np.inf for run in self.runs]
        return first, max(first, min(self._end, *budgets))

    def costs(self, first: float, last: float) -> Floats:
        """The ends of a range, and every cost between them at which some seed was scored."""
        return np.unique(np.clip([first, last, *(cost for run in self.runs for cost in self._costs(run))], first, last))

    def at(self, costs: ArrayLike, measure: str = "score") -> Floats:
        """A field of `Point` for each seed (row) at these costs."""
        wanted = np.asarray(costs, float)
        return np.array(
            [np.interp(wanted, self._costs(run), [getattr(point, measure) for point in run.curve]) for run in self.runs]
        )

    def areas(self, first: float, last: float) -> Floats:
        """Each seed's area under the curve over the width of the range, which is its mean score there."""
        costs = self.costs(first, last)
        return np.asarray(np.trapezoid(self.at(costs), costs)) / (last - first) if last > first else self.at(last)

    def cost_to_reach(self, target: float) -> float | None:
        """Where the mean curve first reaches a score. A single seed would reach it early, by luck."""
        costs = self.costs(self.extent[0], max(self.extent[1], self._end))
        scores = self.at(costs).mean(axis=0)
        reached = np.flatnonzero(scores >= target - 1e-9)
        if not len(reached):
            return None
        step = slice(max(reached[0] - 1, 0), reached[0] + 1)
        return float(np.interp(target, scores[step], costs[step]))

    def words_to_reach(self, target: float) -> float | None:
        """The same in words, whatever `by` is."""
        return evolve(self, by="words").cost_to_reach(target)

    @property
    def _end(self) -> float:
        return min(self._costs(run)[-1] for run in self.runs)

    def _costs(self, run: Run) -> list[float]:
        return [getattr(point, self.by) for point in run.curve]

    def paired_with(self, other: "Series") -> tuple["Series", "Series"]:
        """Both, cut to the seeds that they share."""
        seeds = {run.seed for run in self.runs} & {run.seed for run in other.runs}
        one, two = (evolve(s, runs=[run for run in s.runs if run.seed in seeds]) for s in (self, other))
        return one, two


@frozen(eq=False)
class Comparison:
    """All the methods that ran on one corpus; by minutes, under one pace."""

    name: str
    corpus: CorpusFacts
    series: list[Series]
    baselines: list[Series]

    @property
    def by(self) -> str:
        return self.series[0].by

    @property
    def reader(self) -> Reader | None:
        """Whose minutes are counted, if any are."""
        return self.series[0].runs[0].reader if self.by == "minutes" else None

    @property
    def caveats(self) -> list[str]:
        """What a reader of the scores should know."""
        caveats = self.corpus.caveats
        if any(run.curve[-1].round == 0 for series in self.series for run in series.runs):
            caveats.append("Some runs asked nothing, since their starting sentences used up the budget or the pool.")
        if reader := self.reader:
            caveats.append(f"Minutes are simulated, at an assumed pace: {reader.name} ({reader.settings}).")
        return caveats

    @property
    def unit(self) -> str:
        return "labelled words" if self.by == "words" else self.by

    def amount(self, cost: float) -> str:
        return f"{cost:,.0f}" if self.by != "minutes" else f"{cost:,.1f}".removesuffix(".0")

    @property
    def extent(self) -> tuple[float, float]:
        """The costs that every curve covers."""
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


def compare(runs: Iterable[Run], baseline: str | None = None, by: str | None = None) -> list[Comparison]:
    """A comparison for each corpus. `baseline` names a strategy or a method; by default, a random one or the first.

    Curves go `by` "words" or "minutes"; by default, by minutes if every run had a budget in them.
    """
    runs = list(runs)
    by = _checked_axis([run for run in runs if run.budget is not None], by)
    fulls: dict[tuple[str, str], Run] = {}
    # By corpus and pace, then by method, then by seed.
    groups: dict[object, dict[object, dict[int, Run]]] = defaultdict(lambda: defaultdict(dict))
    for run in runs:
        if run.budget is None:
            fulls[run.corpus.key, run.method.model_key] = run
        else:
            pace = repr(run.reader) if by == "minutes" else None
            groups[run.corpus.key, pace][run.method.key, run.budget, run.minutes][run.seed] = run
    if not groups:
        raise AlframeError("There is no finished run to report. Run `alframe simulate` again: it resumes.")
    by_corpus = [[[seeds[seed] for seed in sorted(seeds)] for seeds in group.values()] for group in groups.values()]
    comparisons = []
    for name, methods in zip(_corpus_names([methods[0][0] for methods in by_corpus], by), by_corpus, strict=True):
        corpus = methods[0][0].corpus
        series = [
            Series(title, seeds, fulls.get((corpus.key, seeds[0].method.model_key)), by)
            for title, seeds in zip(_method_names([seeds[0] for seeds in methods]), methods, strict=True)
        ]
        comparisons.append(Comparison(name, corpus, series, _baselines(series, baseline)))
    return comparisons


def _checked_axis(runs: Sequence[Run], by: str | None) -> str:
    if any(run.corpus.asked for run in runs):
        if by or not all(run.corpus.asked for run in runs):
            raise AlframeError("Runs about facts go by their questions. Report them on their own, without --by.")
        return "questions"
    if by is None:
        return "minutes" if all(run.minutes for run in runs) else "words"
    if by not in AXES:
        raise AlframeError(f"Curves cannot go by {by!r}. {choices(str(by), AXES)}")
    if by == "minutes" and not all(run.reader for run in runs):
        raise AlframeError("Some of these runs are from alframe 0.1, which counted no minutes. Run them again.")
    return by


def _baselines(series: list[Series], wanted: str | None) -> list[Series]:
    for name in [wanted] if wanted else [*BASELINES, series[0].method.strategy]:
        if found := [each for each in series if name in (each.method.strategy, each.name)]:
            return found
    names = {name for each in series for name in (each.method.strategy, each.name)}
    raise AlframeError(f"No run has the baseline {wanted!r}. {choices(str(wanted), names)}")


def _corpus_names(runs: Sequence[Run], by: str) -> list[str]:
    """With its labels and its pace, where those tell one from another."""
    labels = defaultdict(set)
    for run in runs:
        labels[run.corpus.name].add(tuple(run.corpus.labels))
    several_paces = by == "minutes" and len({repr(run.reader) for run in runs}) > 1
    names = []
    for run in runs:
        name = run.corpus.name
        name += f" ({', '.join(run.corpus.labels)})" if len(labels[name]) > 1 else ""
        names.append(f"{name}, {run.reader.name}" if several_paces and run.reader else name)
    return _numbered(names)


def _method_names(runs: Sequence[Run]) -> list[str]:
    """The strategy, and whatever else tells the methods apart."""
    methods = [run.method for run in runs]
    facets = [_settings(run) for run in runs]
    varied = {key for facet in facets for key in facet if any(other.get(key) != facet[key] for other in facets)}
    recipes, models = {method.recipe for method in methods}, {(method.recipe, method.learner) for method in methods}
    names = []
    for method, facet in zip(methods, facets, strict=True):
        parts = [method.recipe] if len(recipes) > 1 else []
        parts += [method.learner] if len(models) > len(recipes) else []
        parts += [method.strategy, *(f"{key}={value}" for key, value in facet.items() if key in varied)]
        names.append(", ".join(parts))
    return _numbered(names)


def _settings(run: Run) -> dict[str, Any]:
    return run.method.options | {
        "batch": run.method.batch or "auto",
        "initial": run.method.initial,
        "budget": run.budget,
        "minutes": f"{run.minutes:g}" if run.minutes else "any",
        "guesses": "+".join(run.method.sources) or "none",
    }


def _numbered(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(f"{name} ({seen[name]})" if seen[name] > 1 else name)
    return unique
