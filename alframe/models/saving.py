"""From a tagger to what its model file holds. `loading` goes the other way."""

import json
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import asdict

from alframe.arrays import Arrays
from alframe.errors import PluginError, blame, require
from alframe.framework.interfaces import Stored
from alframe.framework.registry import Spec
from alframe.models.model_file import NUMBERS

if TYPE_CHECKING:
    from alframe.models.tagger import Tagger


def described(tagger: "Tagger") -> tuple[dict[str, Any], dict[str, Arrays]]:
    """What a model file holds: a description, and each part's arrays."""
    if tagger.learner_spec is None:
        raise PluginError(
            f"The learner {type(tagger.learner).__name__!r} was given as an object, so a model file cannot name it. "
            "Register it as a plugin, and give its name."
        )
    description: dict[str, Any] = {
        "card": tagger.card,
        "task": {"name": tagger.task_name, **asdict(tagger.task)},
        "scheme": tagger.scheme.name,
        "labels": tagger.labels,
        "learned": tagger.learned,
        "splitter": tagger.splitter.name,
        "features": [asdict(spec) for spec, _ in tagger.features.parts],
        "learner": asdict(tagger.learner_spec),
        "layers": len(tagger.learners),
        "stages": [name for name, _ in tagger.stages],
        "rules": [asdict(spec) for spec, _ in tagger.rules.parts],
        "routes": [],
        "facts": tagger.facts.description(),
    }
    parts = {part: _arrays(kind, spec, plugin) for part, kind, spec, plugin in stored_plugins(tagger)}
    parts |= {"splitter": tagger.splitter.save(), **tagger.facts.arrays()}
    parts |= {"rules": {"limits": tagger.rules.limits, "rejected": tagger.rules.rejected}}
    if tagger.features.plain_form:
        parts["plain"] = tagger.features.plain_form.save()
    if tagger.calibration:
        parts["calibration"] = {"weights": tagger.calibration.weights}
    for number, (name, _, other) in enumerate(tagger.routes):
        inner, inner_parts = described(other) if other else (None, {})
        description["routes"].append({"name": name, "tagger": inner})
        parts |= {f"route-{number}.{part}": arrays for part, arrays in inner_parts.items()}
    return description, parts


def stored_plugins(tagger: "Tagger") -> Iterator[tuple[str, str, Spec, Any]]:
    """Each plugin that has arrays: their name in the file, its kind, its spec and itself."""
    for number, (spec, features) in enumerate(tagger.features.parts):
        yield f"features-{number}", "features", spec, features
    for number, learner in enumerate(tagger.learners):
        yield f"learner-{number}" if number else "learner", "learner", tagger.learner_spec or Spec(""), learner
    for number, chooser in enumerate(tagger.facts.choosers):
        yield f"choice-{number}", "learner", tagger.learner_spec or Spec(""), chooser.learner
    for number, (name, stage) in enumerate(tagger.stages):
        yield f"stage-{number}", "stage", Spec(name), stage
    for number, (spec, guesser) in enumerate(tagger.rules.parts):
        yield f"rule-{number}", "guesser", spec, guesser
    for number, (name, route, _) in enumerate(tagger.routes):
        if isinstance(route, Stored):
            yield f"route-{number}", "route", Spec(name), route


def _arrays(kind: str, spec: Spec, part: object) -> Arrays:
    if not isinstance(part, Stored):
        raise PluginError(f"The {kind} {spec.name!r} cannot be saved. Give it `save` and `restore`, or choose another.")
    with blame(kind, spec.name):
        json.dumps(dict(spec.options), default=os.fspath)
        arrays = {name: np.asarray(array) for name, array in part.save().items()}
    for name, array in arrays.items():
        require(array.dtype.kind in NUMBERS, kind, spec.name, f"saved {name!r} as {array.dtype}, not as numbers")
    return arrays
