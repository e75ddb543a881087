"""Conformance checks for plugins. Each takes what `register` takes, a class or function that makes the plugin.

    def test_my_scorer():
        alframe.testing.check_scorer(MyScorer)

A plugin that breaks its contract raises an AssertionError that names the check and the fault.
"""

from collections.abc import Callable, Mapping
from typing import Any

from alframe import PluginError, Registry, Spec, choices
from alframe.testing import costs, features, learners, rounds, similarity, texts
from alframe.testing.subject import Subject

Check = Callable[[Subject], None]
Factory = Callable[..., Any]

CHECKS: Mapping[str, tuple[Check, ...]] = {
    "learner": (*learners.CHECKS, *rounds.LOOP_CHECKS),
    **dict.fromkeys(("unit", "scorer", "combiner", "batcher", "stopping"), rounds.PART_CHECKS),
    "features": features.CHECKS,
    "similarity": similarity.CHECKS,
    "cost": costs.CHECKS,
    "splitter": (texts.splits_any_text,),
    "guesser": (texts.guesses_about_any_corpus,),
    **dict.fromkeys(("task", "strategy"), rounds.LOOP_CHECKS),
}

__all__ = [
    "CHECKS",
    "check",
    "check_batcher",
    "check_combiner",
    "check_features",
    "check_learner",
    "check_plugin",
    "check_scorer",
    "check_unit",
]


def check(
    kind: str, factory: Factory, options: Mapping[str, Any] | None = None, learner: Factory | None = None
) -> None:
    """Run every check for a kind of plugin. `learner` makes one that has what the plugin `needs`, if ours do not."""
    registry, name = Registry(), f"{getattr(factory, '__name__', kind)} under test"
    registry.register(kind, name, factory)
    check_plugin(kind, name, options, learner, registry)


def check_plugin(
    kind: str,
    name: str,
    options: Mapping[str, Any] | None = None,
    learner: Factory | None = None,
    registry: Registry | None = None,
) -> None:
    """The same, for a plugin that is installed or in `registry`."""
    if kind not in CHECKS:
        raise PluginError(f"There are no checks for the kind {kind!r}. {choices(kind, CHECKS)}")
    registry = registry or Registry()
    subject = Subject(kind, Spec(name, options or {}), learner, registry)
    subject.make()  # a wrong option or a missing extra is the caller's error, and no verdict on the plugin
    for each in CHECKS[kind]:
        try:
            each(subject)
        except Exception as error:
            fault = str(error) if isinstance(error, AssertionError | PluginError) else repr(error)
            raise AssertionError(f"The {kind} {name!r} fails `{each.__name__}`: {fault}") from error


def check_learner(factory: Factory, /, **options: Any) -> None:
    """Check a learner, made with these options."""
    check("learner", factory, options)


def check_unit(factory: Factory, /, **options: Any) -> None:
    """Check a unit, made with these options."""
    check("unit", factory, options)


def check_scorer(factory: Factory, /, **options: Any) -> None:
    """Check a scorer, made with these options."""
    check("scorer", factory, options)


def check_combiner(factory: Factory, /, **options: Any) -> None:
    """Check a combiner, made with these options."""
    check("combiner", factory, options)


def check_batcher(factory: Factory, /, **options: Any) -> None:
    """Check a batcher, made with these options."""
    check("batcher", factory, options)


def check_features(factory: Factory, /, **options: Any) -> None:
    """Check a features plugin, made with these options."""
    check("features", factory, options)
