"""From a model file of any release back to a tagger."""

import os
from typing import Any

import numpy as np
from attrs import evolve

from alframe.arrays import Arrays
from alframe.errors import AlframeError, PluginError
from alframe.facts.model import FactModel
from alframe.framework.interfaces import Task
from alframe.framework.registry import Registry, Spec
from alframe.framework.splitters import load_splitter
from alframe.limits import MAX_NESTING
from alframe.models.calibration import Calibration
from alframe.models.doubt import STUDENT, Doubt
from alframe.models.featuring import FeatureSet, in_passing
from alframe.models.model_file import VERSION, Place, damaged, read_model
from alframe.models.released import parts_under, upgraded
from alframe.models.rules import Rules
from alframe.models.tagger import Tagger
from alframe.tags.schemes import Scheme, check_known, checked_labels
from alframe.text.corpus import Corpus
from alframe.text.plain import PlainForm
from alframe.text.released_splitting import RELEASED, ReleasedRules
from alframe.text.splitting import Splitter


def load(place: Place, registry: Registry | None = None) -> Tagger:
    """The tagger in a model file, given as a path or an open binary file. Its plugins must be installed."""
    name = os.fspath(place) if isinstance(place, str | os.PathLike) else "The file"
    description, arrays = read_model(place, name)
    try:
        if description["version"] < VERSION:
            description, arrays = upgraded(description, arrays)
        tagger = _assembled(description, arrays, registry or Registry())
    except PluginError as error:
        raise PluginError(f"{name} needs a plugin that cannot be used here. {error}") from error
    except Exception as error:
        raise _failed(name, error) from error
    try:
        _restore(tagger, arrays)
    except Exception as error:
        if isinstance(error, AlframeError) and not isinstance(error, PluginError):
            raise  # a plugin's own account, such as of weights that it cannot download
        raise _failed(name, error.__cause__ or error) from error
    return tagger


def _failed(name: str, error: BaseException) -> AlframeError:
    """The file's checksums were right, so it is blamed only for parts that are missing or do not fit."""
    if isinstance(error, LookupError | ValueError):
        return damaged(name, repr(error))
    return AlframeError(
        f"{name} was read, but does not run here: {error!r}. "
        "Check that alframe and the plugins which made it are properly installed."
    )


def _splitter(name: str, arrays: Arrays, registry: Registry) -> Splitter:
    if name != RELEASED:
        return load_splitter(name, registry).restored(arrays)
    splitter = Splitter(name=RELEASED).restored(arrays)
    return evolve(splitter, plugin=ReleasedRules(splitter.joins))


def _assembled(description: dict[str, Any], arrays: dict[str, Arrays], registry: Registry) -> Tagger:
    """The tagger with all its plugins, which have yet to get their arrays."""
    named, learner, layers = description["task"], Spec(**description["learner"]), description["layers"]
    task = Task(bool(named["spans"]), str(named["column"]), bool(named.get("nested")))
    scheme = Scheme.named(description["scheme"], checked_labels(description["labels"]))
    if task.spans != scheme.has_outside or not 1 <= layers <= MAX_NESTING:
        raise ValueError("its scheme or its layers do not suit its task")
    check_known(description["learned"], scheme.labels)
    features = FeatureSet(registry, [Spec(**spec) for spec in description["features"]])
    features.plain_form = PlainForm.restored(arrays["plain"]) if "plain" in arrays else None
    rules = [(Spec(**spec), registry.create("guesser", Spec(**spec))) for spec in description["rules"]]
    routes = []
    for number, route in enumerate(description["routes"]):
        other = route["tagger"] and _assembled(route["tagger"], parts_under(f"route-{number}", arrays), registry)
        plugin = Doubt() if route["name"] == STUDENT else registry.create("route", route["name"])
        routes.append((route["name"], plugin, other))
    return Tagger(
        task_name=str(named["name"]),
        task=task,
        scheme=scheme,
        features=features,
        learner_spec=learner,
        learners=tuple(registry.create("learner", learner) for _ in range(layers)),
        learned=tuple(description["learned"]),
        stages=tuple((name, registry.create("stage", name)) for name in description["stages"]),
        rules=Rules(rules, **arrays["rules"]),
        routes=tuple(routes),
        splitter=_splitter(description["splitter"], arrays["splitter"], registry),
        calibration=Calibration(arrays["calibration"]["weights"]) if "calibration" in arrays else None,
        facts=FactModel.assembled(description.get("facts", {}), arrays, lambda: registry.create("learner", learner)),
        card=dict(description["card"]),
    )


def _restore(tagger: Tagger, arrays: dict[str, Arrays]) -> None:
    for part, _, _, plugin in tagger.stored_plugins():
        plugin.restore(arrays.get(part, {}))
    for number, (_, _, other) in enumerate(tagger.routes):
        if other:
            _restore(other, parts_under(f"route-{number}", arrays))
    # Parts that do not fit each other fail here, on the checks that guard the compiled kernels.
    with np.errstate(all="ignore"), in_passing():
        tagger.thorough().predict(Corpus.from_tokens([["A", "trial"]], columns={"pos": [["DT", "NN"]]}))
