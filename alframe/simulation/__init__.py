"""Compares ways of choosing questions, with a labelled corpus in place of a person."""

from alframe.simulation.comparison import Comparison, Series, compare
from alframe.simulation.datasets import Dataset, load_dataset
from alframe.simulation.experiment import simulate
from alframe.simulation.report import text_report, write_report
from alframe.simulation.runs import Answered, Point, Run, load_runs

__all__ = [
    "Answered",
    "Comparison",
    "Dataset",
    "Point",
    "Run",
    "Series",
    "compare",
    "load_dataset",
    "load_runs",
    "simulate",
    "text_report",
    "write_report",
]
