"""From a model file of any release back to a tagger."""

import os
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve

from alframe.arrays import Arrays
from alframe.errors import AlframeError, PluginError
from alframe.framework.interfaces import Task
from alframe.framework.registry import Registry, Spec
from alframe.framework.splitters import load_splitter
from alframe.late import Late
from alframe.limits import MAX_NESTING
from alframe.models.calibration import Calibration
from alframe.models.companions import TAKES
from alframe.models.featuring import FeatureSet
from alframe.models.model_file import Place, damaged, read_model
from alframe.models.rules import Rules
from alframe.models.saving import layer_part
from alframe.models.tagger import Tagger
from alframe.tags.schemes import Scheme, checked_labels
from alframe.text.corpus import Corpus
from alframe.text.plain import PlainForm
from alframe.text.released_splitting import RELEASED, ReleasedRules
from alframe.text.splitting import Splitter


def load(place: Place, registry: Registry | None = None) -> Tagger:
    """The tagger in a model file, given as a path or an open binary file. Its plugins must be installed."""
    name = os.fspath(place) if isinstance(place, str | os.PathLike) else "The file"
    description, arrays = read_model(place, name)
    return _loaded(name, description, arrays, registry or Registry())


def _loaded(name: str, description: dict[str, Any], arrays: dict[str, Arrays], registry: Registry) -> Tagger:
    try:
        tagger = _assembled(description, arrays, registry)
        companions = _companions(name, description, arrays, registry)
    except PluginError as error:
        raise PluginError(f"{name} needs a plugin that cannot be used here. {error}") from error
    except Exception as error:
        raise _failed(name, error) from error
    try:
        _restore(tagger, arrays)
        # Parts that do not fit each other fail here, on the checks that guard the compiled kernels.
        with np.errstate(all="ignore"):
            tagger.predict(Corpus.from_tokens([["A", "trial"]], columns={"pos": [["DT", "NN"]]}))
    except Exception as error:
        if isinstance(error, AlframeError) and not isinstance(error, PluginError):
            raise  # a plugin's own account, such as of weights that it cannot download
        raise _failed(name, error.__cause__ or error) from error
    return evolve(tagger, companions=companions)


def _failed(name: str, error: BaseException) -> AlframeError:
    """The file's checksums were right, so it is blamed only for parts that are missing or do not fit."""
    if isinstance(error, LookupError | ValueError):
        return damaged(name, repr(error))
    return AlframeError(
        f"{name} was read, but does not run here: {error!r}. "
        "Check that alframe and the plugins which made it are properly installed."
    )


def _companions(
    name: str, description: dict[str, Any], arrays: dict[str, Arrays], registry: Registry
) -> dict[str, Late[Tagger]]:
    """Each is loaded when it is first needed, as most text needs none."""
    companions = {}
    for role, own in description.get("companions", {}).items():
        if role not in TAKES or "companions" in own:
            raise ValueError("a companion does not suit it")
        parts = {part.partition(".")[2]: held for part, held in arrays.items() if part.startswith(f"{role}.")}
        companions[role] = Late(partial(_loaded, name, own, parts, registry))
    return companions


def _splitter(description: dict[str, Any], arrays: dict[str, Arrays], registry: Registry) -> Splitter:
    if "joins" in description:  # format 1
        splitter = Splitter(frozenset(description["joins"]), RELEASED)
    elif description["splitter"] == RELEASED:  # the same, saved again
        splitter = Splitter(name=RELEASED).restored(arrays["splitter"])
    else:
        return load_splitter(description["splitter"], registry).restored(arrays["splitter"])
    return evolve(splitter, plugin=ReleasedRules(splitter.joins))


def _assembled(description: dict[str, Any], arrays: dict[str, Arrays], registry: Registry) -> Tagger:
    """The tagger with all its plugins, which have yet to get their arrays."""
    named, learner_spec = description["task"], Spec(**description["learner"])
    task = Task(bool(named["spans"]), str(named["column"]), bool(named.get("nested")))
    scheme = Scheme.named(description["scheme"], checked_labels(description["labels"]))
    layers = description.get("layers", 1)
    if task.spans != scheme.has_outside or not 1 <= layers <= MAX_NESTING:
        raise ValueError("its scheme or its layers do not suit its task")
    rules = [(spec, registry.create("guesser", spec)) for spec in (Spec(**own) for own in description.get("rules", ()))]
    polisher = Spec(**description["polisher"]) if "polisher" in description else None
    features = FeatureSet(registry, [Spec(**spec) for spec in description["features"]])
    features.plain_form = PlainForm.restored(arrays["plain"]) if "plain" in arrays else None
    return Tagger(
        str(named["name"]),
        task,
        scheme,
        features,
        tuple(registry.create("learner", learner_spec) for _ in range(layers)),
        learner_spec,
        _splitter(description, arrays, registry),
        Calibration(arrays["calibration"]["weights"]) if "calibration" in arrays else None,
        Rules(rules, arrays["rules"]["followed"].reshape(layers, len(rules), len(scheme))) if rules else None,
        (polisher, registry.create("polisher", polisher)) if polisher else None,
        skips_marks=bool(description.get("skips_marks")),
    )


def _restore(tagger: Tagger, arrays: dict[str, Arrays]) -> None:
    parts: dict[str, Any] = {f"features-{i}": part for i, (_, part) in enumerate(tagger.features.parts)}
    parts |= {layer_part(number): learner for number, learner in enumerate(tagger.learners)}
    parts |= {f"rule-{i}": part for i, (_, part) in enumerate(tagger.rules.parts if tagger.rules else ())}
    parts |= {"polisher": tagger.polisher[1]} if tagger.polisher else {}
    for key, part in parts.items():
        part.restore(arrays.get(key, {}))
