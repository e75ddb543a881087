"""Brings the recipes that releases 0.1.0 and 0.2.0 stored in projects and models into today's form."""

from collections.abc import Mapping
from typing import Any

GONE = ("guess_C", "guess_weight")  # options of the learner "svm"


def upgraded_learner(spec: dict[str, Any]) -> dict[str, Any]:
    """From a model file, which has a learner's name and options."""
    return spec | {"options": _without_gone(spec["name"], spec["options"])}


def upgraded_recipe(table: Mapping[str, Any], usual_steps: list[str]) -> dict[str, Any]:
    """From a project, which has a recipe in full."""
    table = dict(table)
    if isinstance(learner := table.get("learner"), dict):
        table["learner"] = _without_gone(learner.get("name"), learner)
    if table.pop("polisher", None):
        at = usual_steps.index("student")
        table["finish"] = [*usual_steps[:at], "network", *usual_steps[at:]]
    return table


def _without_gone(name: object, options: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if name != "svm" or key not in GONE}
