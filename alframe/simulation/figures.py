"""The figures of a report, sized for the width of a page."""

import io
import math
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib.style
import numpy as np
from attrs import frozen
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from alframe.arrays import Floats
from alframe.simulation.comparison import Comparison
from alframe.simulation.results import NEARLY, differences, stop_of

# Okabe and Ito's colours, which stay apart for readers who are colour-blind. Dashes take over when they run out.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#1a1a1a")
DASHES = ("-", "--", "-.", ":")
GREY = "#7a7f87"
INK = "#333333"
FULL: dict[str, Any] = {"linestyle": "--", "linewidth": 1}
NEARLY_FULL: dict[str, Any] = {"linestyle": ":", "linewidth": 0.8}
WIDTH = 7.2  # inches
LEGEND_CHARACTERS = 108  # about as many as fit the width
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.family": "sans-serif",
    "text.parse_math": False,  # a name with dollar signs is still a name
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa0a8",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8eaed",
    "grid.linewidth": 0.6,
    "xtick.color": "#4a4f57",
    "ytick.color": "#4a4f57",
    "lines.linewidth": 1.6,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
NO_METADATA = {"svg": ("Creator", "Date", "Format", "Type"), "pdf": ("CreationDate",)}  # the same runs, the same bytes


@frozen
class Drawing:
    name: str
    files: dict[str, bytes]  # by suffix

    @property
    def inline(self) -> str:
        """For a page. Matplotlib has escaped the text in it."""
        svg = self.files["svg"].decode()
        return svg[svg.index("<svg") :]


def draw(comparison: Comparison) -> dict[str, Drawing]:
    plots: dict[str, Callable[[Comparison], Figure]] = {"curves": _curves, "curves-log": _log_curves, "effort": _effort}
    if comparison.pairs():
        plots["differences"] = _differences
    return {name: _render(name, plot, comparison) for name, plot in plots.items()}


def line_styles(comparison: Comparison) -> dict[str, dict[str, Any]]:
    """The first baseline is grey, so that the colours go to what is held against it."""
    grey = comparison.baselines[0] if len(comparison.series) > 1 else None
    others = [series for series in comparison.series if series is not grey]
    styles = {
        series.name: {"color": COLOURS[i % len(COLOURS)], "linestyle": DASHES[i // len(COLOURS) % len(DASHES)]}
        for i, series in enumerate(others)
    }
    return styles | ({grey.name: {"color": GREY, "linestyle": "-"}} if grey else {})


def _render(name: str, plot: Callable[[Comparison], Figure], comparison: Comparison) -> Drawing:
    style = STYLE | {"svg.hashsalt": comparison.name + name}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has fonts that Matplotlib lacks
        figure, files = plot(comparison), {}
        for suffix, keys in NO_METADATA.items():
            figure.savefig(data := io.BytesIO(), format=suffix, metadata=dict.fromkeys(keys))
            figure.set_layout_engine("none")  # once is enough, and it is most of the time
            files[suffix] = data.getvalue()
    return Drawing(name, files)


def _curves(comparison: Comparison, logarithmic: bool = False) -> Figure:
    figure = Figure((WIDTH, 3.7), layout="constrained")
    axes = figure.subplots()
    _plot_against(axes, comparison, comparison.by, logarithmic)
    axes.set(xlabel=_cost_title(comparison), ylabel=f"Test {comparison.corpus.metric} (%)")
    _legend(figure, comparison)
    return figure


def _cost_title(comparison: Comparison) -> str:
    """A figure may be shown alone, so it says that its minutes are simulated."""
    return f"Simulated minutes ({comparison.reader.name})" if comparison.reader else comparison.unit.capitalize()


def _log_curves(comparison: Comparison) -> Figure:
    return _curves(comparison, logarithmic=True)


def _effort(comparison: Comparison) -> Figure:
    figure = Figure((WIDTH, 2.8), layout="constrained")
    for axes, cost in zip(figure.subplots(1, 2, sharey=True), ("questions", "corrections"), strict=True):
        _plot_against(axes, comparison, cost)
        axes.set_xlabel(cost.capitalize())
    figure.axes[0].set_ylabel(f"Test {comparison.corpus.metric} (%)")
    _legend(figure, comparison)
    return figure


def _plot_against(axes: Axes, comparison: Comparison, cost: str, logarithmic: bool = False) -> None:
    styles, shown = line_styles(comparison), []
    for series in comparison.series:
        first, last = series.extent
        first = min(max(first, 1), last) if logarithmic else first  # that axis has no 0
        steps = series.costs(first, last)
        costs, scores = series.at(steps, cost).mean(axis=0), series.at(steps)
        _plot_seeds(axes, costs, scores, styles[series.name], len(styles))
        if stop := stop_of(series, series.by):
            at = min(stop, last)
            mark = _stop_mark(styles[series.name]["color"])
            axes.plot(series.at(at, cost).mean(), series.at(at).mean(), **mark, zorder=3, clip_on=False)
        # The first, steep rounds would flatten the rest, where methods part. The logarithmic figure shows them.
        settled = np.maximum(steps, steps[0] + (0 if logarithmic else 0.05) * (steps[-1] - steps[0]))
        shown += [series.at(settled).mean(axis=0).min(), scores.max(), series.full_score or scores.max()]
    for number, (score, model) in enumerate(_full_lines(comparison).items()):
        axes.axhline(score, color=INK, **FULL)
        axes.axhline(NEARLY * score, color=INK, **NEARLY_FULL)
        axes.text(0.01 + 0.2 * (number % 5), score, model, transform=axes.get_yaxis_transform(), va="bottom", size=7.5)
    margin = max(0.05 * (max(shown) - min(shown)), 0.5)
    axes.set_ylim(max(min(shown) - margin, 0), max(shown) + margin)
    if logarithmic and max(series.extent[1] for series in comparison.series) > 0:
        axes.set_xscale("log")
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_formatter=NullFormatter())
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    else:
        _count_axis(axes)


def _plot_seeds(axes: Axes, costs: Floats, values: Floats, style: dict[str, Any], among: int) -> None:
    """The mean over seeds, in a band from the lowest to the highest. Among many methods, bands are fainter."""
    band = {"color": style["color"], "alpha": min(0.13, 0.6 / among), "linewidth": 0}
    axes.fill_between(costs, values.min(axis=0), values.max(axis=0), **band)
    axes.plot(costs, values.mean(axis=0), **style, marker="o" if len(costs) == 1 else None)


def _differences(comparison: Comparison) -> Figure:
    styles, pairs, rows = line_styles(comparison), comparison.pairs(), differences(comparison).rows
    figure = Figure((WIDTH, max(2.5, 0.8 + 0.24 * len(pairs))), layout="constrained")
    over_time, areas = figure.subplots(1, 2, width_ratios=(3, 2))
    for number, ((series, baseline), row) in enumerate(zip(pairs, rows, strict=True)):
        costs = np.union1d(series.costs(*comparison.extent), baseline.costs(*comparison.extent))
        _plot_seeds(over_time, costs, series.at(costs) - baseline.at(costs), styles[series.name], len(styles))
        colour = styles[series.name]["color"]
        seeds = series.areas(*comparison.extent) - baseline.areas(*comparison.extent)
        if row["area_difference_low"] is not None:
            areas.plot([row["area_difference_low"], row["area_difference_high"]], [number] * 2, color=colour)
        areas.plot(seeds, [number] * len(seeds), "|", color=colour, alpha=0.6, markersize=7)
        areas.plot(row["area_difference"], number, "o", color=colour, markersize=5)
    over_time.axhline(0, color=GREY, linewidth=1)
    over_time.set(xlabel=comparison.unit.capitalize(), ylabel=f"Gain in {comparison.corpus.metric}")
    _count_axis(over_time)
    areas.axvline(0, color=GREY, linewidth=1)
    areas.set_yticks(range(len(pairs)), [series.name for series, _ in pairs])
    areas.set(xlabel="Gain in area", ylim=(len(pairs) - 0.5, -0.5))
    return figure


def _count_axis(axes: Axes) -> None:
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=(1, 2, 5, 10), integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def _full_lines(comparison: Comparison) -> dict[float, str]:
    """Each model's score on the whole pool. With several, each has the part of a name that its methods share."""
    names: dict[float, list[str]] = {}
    for series in comparison.series:
        if series.full_score is not None:
            parts = series.name.split(", ")
            names[series.full_score] = [part for part in names.get(series.full_score, parts) if part in parts]
    return {score: ", ".join(parts) if len(names) > 1 else "" for score, parts in names.items()}


def _stop_mark(colour: str) -> dict[str, Any]:
    return {"marker": "D", "markersize": 5.5, "color": colour, "markerfacecolor": "white", "linestyle": ""}


def _legend(figure: Figure, comparison: Comparison) -> None:
    """The methods below the figure, and the other marks in the corner that learning curves leave empty."""
    styles = line_styles(comparison)
    names = [series.name for series in comparison.series]
    rows = math.ceil(len(names) / max(1, LEGEND_CHARACTERS // (max(map(len, names)) + 7)))
    figure.set_figheight(figure.get_figheight() + 0.2 * rows)
    handles = [Line2D([], [], **styles[name]) for name in names]
    figure.legend(handles, names, loc="outside lower center", ncols=math.ceil(len(names) / rows), columnspacing=1.4)
    marks: dict[str, dict[str, Any]] = {"Full data": FULL | {"color": INK}, "99% of it": NEARLY_FULL | {"color": INK}}
    marks = marks if _full_lines(comparison) else {}
    if any(stop_of(series, series.by) for series in comparison.series):
        marks["Stopping rule met"] = _stop_mark(INK)
    if marks:
        figure.axes[-1].legend([Line2D([], [], **mark) for mark in marks.values()], list(marks), loc="lower right")
