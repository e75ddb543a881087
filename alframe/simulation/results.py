"""The tables of a report."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from attrs import asdict

from alframe.arrays import Floats
from alframe.simulation.comparison import CONFIDENCE, Comparison, Estimate, Series
from alframe.simulation.tables import Column, Row, Table

NEARLY = 0.99
BLANK = "–"
METHOD = Column("Method", lambda row: row["method"], numeric=False)
SPREAD = "Mean ± standard deviation over seeds."


def corpus_tables(comparison: Comparison) -> list[Table]:
    """Those that have anything to say about this corpus."""
    makers = (overview, differences, scores, effort, stopping, by_label)
    return [table for make in makers if (table := make(comparison)).rows]


def headline(comparison: Comparison) -> str:
    """The method with the largest area, held against its baseline."""
    best = max(comparison.series, key=lambda series: series.areas(*comparison.extent).mean())
    row = next((row for row in differences(comparison).rows if row["method"] == best.name), None)
    if row is None:
        return ""
    sentence = f"The largest area belongs to “{best.name}”"
    if row["words_to_target"] is not None and row["baseline_words_to_target"] is not None:
        sentence += (
            f", which reaches {row['target']:.1f} {comparison.corpus.metric} with {row['words_to_target']:,.0f} words "
            f"where “{row['baseline']}” needs {row['baseline_words_to_target']:,.0f}"
        )
    if row["area_difference_low"] is None:
        return f"{sentence}. One seed cannot tell that from chance."
    if row["area_difference_low"] <= 0:
        return f"{sentence}. With {row['seeds']} seeds, its lead in area could be chance."
    return f"{sentence}."


def overview(comparison: Comparison) -> Table:
    first, last = comparison.extent
    rows, pool = [], comparison.corpus.pool_words
    for series in comparison.series:
        full = series.full_score
        rows.append(
            {"method": series.name, "seeds": len(series.runs), "words": last}
            | _spread("score", series.at(last))
            | _spread("area", series.areas(first, last))
            | {"full_data_score": full}
            | {"words_to_99_percent": None if full is None else series.words_to_reach(NEARLY * full)}
            | {"words_to_full_data": None if full is None else series.words_to_reach(full)}
        )

    def reach(key: str, row: Row) -> str:
        if row[key] is None:
            return BLANK if row["full_data_score"] is None else "not reached"
        return f"{row[key]:,.0f} ({row[key] / pool:.1%})"

    metric = comparison.corpus.metric
    columns = [METHOD, _spread_column(f"{_capital(metric)} at {last:,}", "score"), _spread_column("Area", "area")]
    note = f"{SPREAD} The area under the curve is the mean {metric} from {first:,} to {last:,} labelled words."
    if any(series.full for series in comparison.series):
        columns += [
            _number_column("Full data", "full_data_score", ".1f"),
            Column("Words to 99% of it", partial(reach, "words_to_99_percent")),
            Column("Words to all of it", partial(reach, "words_to_full_data")),
        ]
        note += " Words are where the mean curve first reaches the score, with their share of the pool."
    return Table("overview", "Overview", note, rows, columns)


def differences(comparison: Comparison) -> Table:
    first, last = comparison.extent
    rows = []
    for series, baseline in comparison.pairs():
        areas = series.areas(first, last) - baseline.areas(first, last)
        target = float(min(series.at(last).mean(), baseline.at(last).mean()))
        rows.append(
            {
                "method": series.name,
                "baseline": baseline.name,
                "seeds": len(areas),
                "seeds_ahead": int((areas > 0).sum()),
            }
            | _interval("area_difference", areas)
            | _interval("score_difference", series.at(last) - baseline.at(last))
            | {"target": target, "words_to_target": series.words_to_reach(target)}
            | {"baseline_words_to_target": baseline.words_to_reach(target)}
        )

    def words(row: Row) -> str:
        ours, theirs = (_number(row[key], ",.0f") for key in ("words_to_target", "baseline_words_to_target"))
        return f"{ours} against {theirs} for {row['target']:.1f}"

    metric = comparison.corpus.metric
    columns = [
        METHOD,
        Column("Baseline", lambda row: row["baseline"], numeric=False),
        Column("Area", partial(show_interval, "area_difference")),
        Column(f"{_capital(metric)} at {last:,}", partial(show_interval, "score_difference")),
        Column("Seeds ahead", lambda row: f"{row['seeds_ahead']} of {row['seeds']}"),
        Column("Words to the same score", words),
    ]
    note = (
        f"Method less baseline, seed by seed, with Student's {CONFIDENCE:.0%} interval, not corrected for the number "
        "of comparisons. Seeds ahead go by area. The last column has the words that each needs for the lower of their "
        f"two scores at {last:,}."
    )
    return Table("differences", "Paired differences", note, rows, columns)


def scores(comparison: Comparison) -> Table:
    first, last = comparison.extent[0], max(series.extent[1] for series in comparison.series)
    doublings = [words for words in (125 * 2**power for power in range(24)) if first <= words < 0.9 * last]
    marks = [*doublings[-5:], last]
    rows: list[Row] = [{"method": series.name} for series in comparison.series]
    for row, series in zip(rows, comparison.series, strict=True):
        for words in marks:
            row |= _spread(f"score_at_{words}", series.at(words)) if words <= series.extent[1] else {}
    columns = [METHOD, *(_spread_column(f"{words:,}", f"score_at_{words}") for words in marks)]
    return Table("scores", f"{_capital(comparison.corpus.metric)} by labelled words", SPREAD, rows, columns)


def effort(comparison: Comparison) -> Table:
    last = comparison.extent[1]
    target = min(float(series.at(last).mean()) for series in comparison.series)
    rows = []
    for series in comparison.series:
        words = series.words_to_reach(target)
        row: Row = {"method": series.name, "target": target, "words_to_target": words, "words": last}
        for measure in ("questions", "corrections"):
            row[f"{measure}_to_target"] = None if words is None else series.at(words, measure).mean()
            row[measure] = series.at(last, measure).mean()
        rows.append(row)
    costs = ("words", "questions", "corrections")
    columns = [
        METHOD,
        *(_number_column(f"{_capital(cost)} to {target:.1f}", f"{cost}_to_target") for cost in costs),
        *(_number_column(f"{_capital(cost)} at {last:,}", cost) for cost in costs[1:]),
    ]
    note = (
        f"The mean cost of {target:.1f} {comparison.corpus.metric}, which every method reaches, and of {last:,} words. "
        "A correction adds, deletes or mends one span of the model's suggestion."
    )
    return Table("effort", "Effort", note, rows, columns)


def stop_of(series: Series) -> tuple[float, float, int] | None:
    """The mean words and score where the stopping rule was met, over the seeds that met it, and their number."""
    points = [point for run in series.runs for point in run.curve if point.words == run.stop_words]
    if not points:
        return None
    return float(np.mean([p.words for p in points])), float(np.mean([p.score for p in points])), len(points)


def stopping(comparison: Comparison) -> Table:
    rows: list[Row] = []
    for series in comparison.series:
        words, score, met = stop_of(series) or (None, None, 0)
        rows.append(
            {"method": series.name, "rule": series.method.table["stopping"]["name"], "seeds": len(series.runs)}
            | {"seeds_met": met, "words": words, "score": score}
            | {"share_of_pool": None if words is None else words / comparison.corpus.pool_words}
            | {"from_full_data": None if score is None or series.full_score is None else score - series.full_score}
        )
    columns = [
        METHOD,
        Column("Rule", lambda row: row["rule"], numeric=False),
        Column("Seeds met", lambda row: f"{row['seeds_met']} of {row['seeds']}"),
        _number_column("Words", "words"),
        _number_column("Of the pool", "share_of_pool", ".1%"),
        _number_column(_capital(comparison.corpus.metric), "score", ".1f"),
        _number_column("From full data", "from_full_data", "+.1f"),
    ]
    note = "Means over the seeds that met the rule within the budget. Runs go on past it."
    return Table("stopping", "Where the loop would stop", note, rows * any(row["seeds_met"] for row in rows), columns)


def by_label(comparison: Comparison) -> Table:
    labels = list(comparison.series[0].runs[0].label_scores)
    rows: list[Row] = [{"label": label} for label in labels if len(labels) > 1]
    columns = [Column("Label", lambda row: row["label"], numeric=False)]
    for series in comparison.series:
        key = f"f1 of {series.name}"
        columns.append(_number_column(series.name, key, ".1f"))
        for row in rows:
            row[key] = np.mean([run.label_scores[row["label"]] for run in series.runs])
    return Table("labels", "F1 by label", "Means over seeds, at the end of each run.", rows, columns)


def summary(comparisons: Sequence[Comparison]) -> Table:
    """Each method's area on each corpus. Those that ran on all of them are averaged and ranked."""
    areas = [{each.name: float(each.areas(*c.extent).mean()) for each in c.series} for c in comparisons]
    gains = [{row["method"]: row["area_difference"] for row in differences(c).rows} for c in comparisons]
    names = list(dict.fromkeys(name for corpus in areas for name in corpus))
    everywhere = [name for name in names if all(name in corpus for corpus in areas)]
    rows = []
    for name in names:
        row: Row = {"method": name} | {
            f"area on {c.name}": a.get(name) for c, a in zip(comparisons, areas, strict=True)
        }
        if name in everywhere:
            # Ties share their ranks: a method that ties with itself alone, and loses to none, has 1.
            ranks = [0.5 + sum((1 + np.sign(a[other] - a[name])) / 2 for other in everywhere) for a in areas]
            row |= {"mean_area": np.mean([corpus[name] for corpus in areas]), "mean_rank": np.mean(ranks)}
        if all(name in corpus for corpus in gains):
            row |= _interval("area_difference", np.array([corpus[name] for corpus in gains]))
        rows.append(row)
    columns = [
        METHOD,
        *(_number_column(c.name, f"area on {c.name}", ".1f") for c in comparisons),
        _number_column("Mean", "mean_area", ".1f"),
        _number_column("Mean rank", "mean_rank", ".1f"),
        Column("Over the baseline", partial(show_interval, "area_difference")),
    ]
    note = f"Area under the curve. The last column has Student's {CONFIDENCE:.0%} interval over the corpora."
    return Table("summary", "All corpora", note, rows, columns)


def points(comparisons: Sequence[Comparison]) -> Table:
    """Every scored point of every run, for figures of one's own."""
    rows = [
        {"corpus": c.name, "method": series.name, "strategy": run.method.strategy, "learner": run.method.learner}
        | {"seed": run.seed, **asdict(point), "stopping_rule_first_met": int(point.words == run.stop_words)}
        for c in comparisons
        for series in c.series
        for run in series.runs
        for point in run.curve
    ]
    return Table("curves", "Curves", "", rows)


def show_interval(key: str, row: Row) -> str:
    if row.get(key) is None:
        return BLANK
    mean, low, high = row[key], row[f"{key}_low"], row[f"{key}_high"]
    return _number(mean, "+.1f") + ("" if low is None else f" [{_number(low, '+.1f')}, {_number(high, '+.1f')}]")


def _interval(key: str, values: Floats) -> Row:
    return dict(zip((key, f"{key}_low", f"{key}_high"), Estimate.of(values), strict=True))


def _spread(key: str, values: Floats) -> Row:
    return {key: values.mean(), f"{key}_sd": values.std(ddof=1) if len(values) > 1 else None}


def _spread_column(title: str, key: str) -> Column:
    def show(row: Row) -> str:
        deviation = row.get(f"{key}_sd")
        return _number(row.get(key), ".1f") + ("" if deviation is None else f" ± {deviation:.1f}")

    return Column(title, show)


def _number_column(title: str, key: str, form: str = ",.0f") -> Column:
    return Column(title, lambda row: _number(row.get(key), form))


def _number(value: float | None, form: str) -> str:
    return BLANK if value is None else format(value, form).replace("-", "−")


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
