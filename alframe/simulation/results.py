"""The tables of a report."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import numpy as np

from alframe.arrays import Floats
from alframe.simulation.comparison import CONFIDENCE, Comparison, Estimate, Series
from alframe.simulation.tables import Column, Row, Table

NEARLY = 0.99
MINUTE_MARKS = (1, 2, 5, 15, 30, *(60 * 2**power for power in range(16)))
WORD_MARKS = tuple(125 * 2**power for power in range(24))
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
    ours, theirs = row[f"{comparison.by}_to_target"], row[f"baseline_{comparison.by}_to_target"]
    if ours is not None and theirs is not None:
        sentence += (
            f", which reaches {row['target']:.1f} {comparison.corpus.metric} with {comparison.amount(ours)} "
            f"{comparison.by} where “{row['baseline']}” needs {comparison.amount(theirs)}"
        )
    if row["area_difference_low"] is None:
        return f"{sentence}. One seed cannot tell that from chance."
    if row["area_difference_low"] <= 0:
        return f"{sentence}. With {row['seeds']} seeds, its lead in area could be chance."
    return f"{sentence}."


def overview(comparison: Comparison) -> Table:
    first, last = comparison.extent
    rows, by, amount = [], comparison.by, comparison.amount
    for series in comparison.series:
        full = series.full_score
        rows.append(
            {"method": series.name, "seeds": len(series.runs), by: last}
            | _spread("score", series.at(last))
            | _spread("area", series.areas(first, last))
            | {"full_data_score": full}
            | {f"{by}_to_99_percent": None if full is None else series.cost_to_reach(NEARLY * full)}
            | {f"{by}_to_full_data": None if full is None else series.cost_to_reach(full)}
        )

    def reach(key: str, row: Row) -> str:
        if row[key] is None:
            return BLANK if row["full_data_score"] is None else "not reached"
        return amount(row[key]) + (f" ({row[key] / comparison.corpus.pool_words:.1%})" if by == "words" else "")

    metric = comparison.corpus.metric
    columns = [METHOD, _spread_column(f"{_capital(metric)} at {amount(last)}", "score"), _spread_column("Area", "area")]
    note = f"{SPREAD} The area under the curve is the mean {metric} "
    note += f"from {amount(first)} to {amount(last)} {comparison.unit}."
    if any(series.full for series in comparison.series):
        columns += [
            _number_column("Full data", "full_data_score", ".1f"),
            Column(f"{_capital(by)} to 99% of it", partial(reach, f"{by}_to_99_percent")),
            Column(f"{_capital(by)} to all of it", partial(reach, f"{by}_to_full_data")),
        ]
        note += f" {_capital(by)} are where the mean curve first reaches the score"
        note += ", with their share of the pool." if by == "words" else "."
    return Table("overview", "Overview", note, rows, columns)


def differences(comparison: Comparison) -> Table:
    first, last = comparison.extent
    rows, by, amount = [], comparison.by, comparison.amount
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
            | {"target": target, f"{by}_to_target": series.cost_to_reach(target)}
            | {f"baseline_{by}_to_target": baseline.cost_to_reach(target)}
        )

    def costs(row: Row) -> str:
        both = row[f"{by}_to_target"], row[f"baseline_{by}_to_target"]
        ours, theirs = (BLANK if cost is None else amount(cost) for cost in both)
        return f"{ours} against {theirs} for {row['target']:.1f}"

    metric = comparison.corpus.metric
    columns = [
        METHOD,
        Column("Baseline", lambda row: row["baseline"], numeric=False),
        Column("Area", partial(show_interval, "area_difference")),
        Column(f"{_capital(metric)} at {amount(last)}", partial(show_interval, "score_difference")),
        Column("Seeds ahead", lambda row: f"{row['seeds_ahead']} of {row['seeds']}"),
        Column(f"{_capital(by)} to the same score", costs),
    ]
    note = (
        f"Method less baseline, seed by seed, with Student's {CONFIDENCE:.0%} interval, not corrected for the number "
        f"of comparisons. Seeds ahead go by area. The last column has the {by} that each needs for the lower of their "
        f"two scores at {amount(last)}."
    )
    return Table("differences", "Paired differences", note, rows, columns)


def scores(comparison: Comparison) -> Table:
    first, last = comparison.extent[0], max(series.extent[1] for series in comparison.series)
    steps = WORD_MARKS if comparison.by == "words" else MINUTE_MARKS
    marks = [*[mark for mark in steps if first <= mark < 0.9 * last][-5:], last]
    keys = {mark: f"score_at_{comparison.amount(mark).replace(',', '')}" for mark in marks}
    rows: list[Row] = [{"method": series.name} for series in comparison.series]
    for row, series in zip(rows, comparison.series, strict=True):
        for mark, key in keys.items():
            row |= _spread(key, series.at(mark)) if mark <= series.extent[1] else {}
    columns = [METHOD, *(_spread_column(comparison.amount(mark), key) for mark, key in keys.items())]
    return Table("scores", f"{_capital(comparison.corpus.metric)} by {comparison.unit}", SPREAD, rows, columns)


def effort(comparison: Comparison) -> Table:
    last, by = comparison.extent[1], comparison.by
    target = min(float(series.at(last).mean()) for series in comparison.series)
    others = [measure for measure in ("words", "questions", "corrections") if measure != by]
    rows = []
    for series in comparison.series:
        cost = series.cost_to_reach(target)
        row: Row = {"method": series.name, "target": target, f"{by}_to_target": cost, by: last}
        for measure in others:
            row[f"{measure}_to_target"] = None if cost is None else series.at(cost, measure).mean()
            row[measure] = series.at(last, measure).mean()
        rows.append(row)
    columns = [
        METHOD,
        _cost_column(f"{_capital(by)} to {target:.1f}", f"{by}_to_target", comparison),
        *(_number_column(f"{_capital(measure)} to {target:.1f}", f"{measure}_to_target") for measure in others),
        *(_number_column(f"{_capital(measure)} at {comparison.amount(last)}", measure) for measure in others),
    ]
    note = (
        f"The mean cost of {target:.1f} {comparison.corpus.metric}, which every method reaches, and of "
        f"{comparison.amount(last)} {by}. A correction adds, deletes or mends one span of the model's suggestion."
    )
    return Table("effort", "Effort", note, rows, columns)


def stop_of(series: Series, measure: str) -> float | None:
    """The mean of a field of `Point` where the stopping rule was met, over the seeds that met it."""
    values = [getattr(point, measure) for run in series.runs for point in run.curve if point.words == run.stop_words]
    return float(np.mean(values)) if values else None


def stopping(comparison: Comparison) -> Table:
    rows: list[Row] = []
    for series in comparison.series:
        words, score = stop_of(series, "words"), stop_of(series, "score")
        met = sum(run.stop_words is not None for run in series.runs)
        rows.append(
            {"method": series.name, "rule": series.method.table["stopping"]["name"], "seeds": len(series.runs)}
            | {"seeds_met": met, series.by: stop_of(series, series.by), "words": words, "score": score}
            | {"share_of_pool": None if words is None else words / comparison.corpus.pool_words}
            | {"from_full_data": None if score is None or series.full_score is None else score - series.full_score}
        )
    columns = [
        METHOD,
        Column("Rule", lambda row: row["rule"], numeric=False),
        Column("Seeds met", lambda row: f"{row['seeds_met']} of {row['seeds']}"),
        _cost_column(_capital(comparison.by), comparison.by, comparison),
        _number_column("Of the pool", "share_of_pool", ".1%"),
        _number_column(_capital(comparison.corpus.metric), "score", ".1f"),
        _number_column("From full data", "from_full_data", "+.1f"),
    ]
    note = "Means over the seeds that met the rule within the budget. Runs go on past it."
    is_ever_met = any(row["seeds_met"] for row in rows)
    return Table("stopping", "Where the loop would stop", note, rows if is_ever_met else [], columns)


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
            ranks = [_rank(corpus[name], [corpus[other] for other in everywhere]) for corpus in areas]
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


def _rank(area: float, areas: Sequence[float]) -> float:
    """From 1 for the largest. Ties share their ranks."""
    return sum(other > area for other in areas) + (areas.count(area) + 1) / 2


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


def _cost_column(title: str, key: str, comparison: Comparison) -> Column:
    return Column(title, lambda row: BLANK if row[key] is None else comparison.amount(row[key]))


def _number(value: float | None, form: str) -> str:
    return BLANK if value is None else format(value, form).replace("-", "−")


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
