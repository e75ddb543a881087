"""From a tagger to what its model file holds. `loading` goes the other way."""

import json
import os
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
    parts = {f"features-{i}": _arrays("features", *part) for i, part in enumerate(tagger.features.parts)}
    description: dict[str, Any] = {
        "task": {"name": tagger.task_name, **asdict(tagger.task)},
        "scheme": tagger.scheme.name,
        "labels": tagger.labels,
        "splitter": tagger.splitter.name,
        "skips_marks": tagger.skips_marks,
        "features": [asdict(spec) for spec, _ in tagger.features.parts],
        "learner": asdict(tagger.learner_spec),
        "layers": len(tagger.learners),
    }
    parts |= {layer_part(i): _arrays("learner", tagger.learner_spec, own) for i, own in enumerate(tagger.learners)}
    parts["splitter"] = tagger.splitter.save()
    if tagger.features.plain_form:
        parts["plain"] = tagger.features.plain_form.save()
    for name, companion in tagger.companions.items():
        own, own_parts = described(companion())
        description.setdefault("companions", {})[name] = own
        parts |= {f"{name}.{part}": arrays for part, arrays in own_parts.items()}
    if tagger.calibration:
        parts["calibration"] = {"weights": tagger.calibration.weights}
    if tagger.rules:
        description["rules"] = [asdict(spec) for spec, _ in tagger.rules.parts]
        parts |= {f"rule-{i}": _arrays("guesser", *part) for i, part in enumerate(tagger.rules.parts)}
        parts["rules"] = {"followed": tagger.rules.followed}
    if tagger.polisher:
        description["polisher"], parts["polisher"] = asdict(tagger.polisher[0]), _arrays("polisher", *tagger.polisher)
    return description, parts


def layer_part(number: int) -> str:
    return f"learner-{number}" if number else "learner"


def _arrays(kind: str, spec: Spec, part: object) -> Arrays:
    if not isinstance(part, Stored):
        raise PluginError(f"The {kind} {spec.name!r} cannot be saved. Give it `save` and `restore`, or choose another.")
    with blame(kind, spec.name):
        json.dumps(dict(spec.options), default=os.fspath)
        arrays = {name: np.asarray(array) for name, array in part.save().items()}
    for name, array in arrays.items():
        require(array.dtype.kind in NUMBERS, kind, spec.name, f"saved {name!r} as {array.dtype}, not as numbers")
    return arrays
