"""Strategies and recipes: data that names plugins and their options."""

import os
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from alframe.errors import AlframeError, choices
from alframe.registry import Registry, Spec

Source = str | os.PathLike[str] | Mapping[str, Any]  # a registered name, a TOML file, or that file's table
STRATEGY_KEYS = ("unit", "scorers", "combiner", "batcher", "similarity")
RECIPE_KEYS = ("features", "learner", "scheme", "stopping", "strategy", "student", "round_words")


@frozen
class Strategy:
    """How to choose questions."""

    unit: Spec
    scorers: tuple[Spec, ...]
    combiner: Spec
    batcher: Spec
    similarity: Spec


@frozen
class Recipe:
    """A strategy, with the model that it teaches."""

    features: tuple[Spec, ...]
    learner: Spec
    scheme: str
    stopping: Spec
    strategy: Strategy
    student: str | None  # the recipe that `tagger(fast=True)` trains
    round_words: int | None  # in a pool with more words, each round scores a sample of this many

    def specs(self) -> Iterator[tuple[str, Spec]]:
        """Every plugin that the recipe names, with its kind."""
        strategy = self.strategy
        yield from (("features", spec) for spec in self.features)
        yield from (("learner", self.learner), ("stopping", self.stopping), ("unit", strategy.unit))
        yield from (("scorer", spec) for spec in strategy.scorers)
        yield from (("combiner", strategy.combiner), ("batcher", strategy.batcher), ("similarity", strategy.similarity))


def load_recipe(
    registry: Registry,
    source: Source = "default",
    task: str = "ner",
    strategy: Source | None = None,
    learner: str | None = None,
    options: Mapping[str, Any] | None = None,
) -> Recipe:
    """The recipe for a task. `options` overrides plugins' options: "svm.C", or "C" where only one plugin has it."""
    table = _Table(registry, "recipe", source, task, RECIPE_KEYS)
    own_learner = table.spec("learner", "svm")
    recipe = Recipe(
        features=table.specs("features"),
        learner=own_learner if learner in (None, own_learner.name) else Spec(str(learner)),
        scheme=table.get("scheme", str, "bioes"),
        stopping=table.spec("stopping", "margin"),
        strategy=_load_strategy(registry, strategy or table.get("strategy", str | dict, "default"), task),
        student=table.get("student", str | None, None),
        round_words=table.get("round_words", int | None, None),
    )
    for key, value in (options or {}).items():
        recipe = _with_option(registry, recipe, key, value)
    return recipe


def toml_file(path: str | os.PathLike[str]) -> Callable[[], dict[str, Any]]:
    """The factory to register for a recipe or strategy in a file. The file's first comment is its help."""

    def table() -> dict[str, Any]:
        return _read_toml(Path(path))

    table.__doc__ = Path(path).read_text(encoding="utf-8-sig").partition("\n")[0].partition("#")[2].strip()
    return table


def _load_strategy(registry: Registry, source: Source, task: str) -> Strategy:
    table = _Table(registry, "strategy", source, task, STRATEGY_KEYS)
    scorers = table.specs("scorers")
    if len({spec.name for spec in scorers}) < len(scorers):
        raise AlframeError(f"{table.name} lists a scorer twice. List each once.")
    combiner, batcher = table.spec("combiner", "linear"), table.spec("batcher", "top-k")
    return Strategy(table.spec("unit", None), scorers, combiner, batcher, table.spec("similarity", "dtw"))


def _with_option(registry: Registry, recipe: Recipe, key: str, value: Any) -> Recipe:
    offered = {
        f"{spec.name}.{option}": (spec, option)
        for kind, spec in recipe.specs()
        for option in registry.entry(kind, spec.name).options
    }
    found = [name for name, (_, option) in offered.items() if key in (name, option)]
    if len(found) != 1:
        cause = "Several plugins of this recipe have" if found else "No plugin of this recipe has"
        raise AlframeError(f"{cause} the option {key!r}. {choices(key, found or offered)}")
    target, option = offered[found[0]]

    def changed(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(changed, part))
        if isinstance(part, Recipe | Strategy):
            return evolve(part, **{name: changed(getattr(part, name)) for name in part.__match_args__})
        return Spec(part.name, {**part.options, option: value}) if part is target else part

    return changed(recipe)


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise AlframeError(f"{path}: {error.strerror}. Check the path.") from None
    except (UnicodeDecodeError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise AlframeError(f"{path}: {error}. Correct it, and save it as TOML in UTF-8.") from None


class _Table:
    """A recipe's or strategy's keys: those of the one that it `extends`, then its own, then its `tasks.<task>`."""

    def __init__(self, registry: Registry, kind: str, source: Source, task: str, keys: tuple[str, ...]) -> None:
        self.name = f"The {kind}" if isinstance(source, Mapping) else f"The {kind} {os.fspath(source)!r}"
        self._values: dict[str, Any] = {}
        visited: list[Source] = []
        link: Source | None = source
        folder = Path()
        while link is not None:
            if link in visited:
                raise AlframeError(f"{self.name} extends itself. Remove one `extends`.")
            visited.append(link)
            if isinstance(link, Mapping):
                table = dict(link)
            elif _is_file(link):
                table, folder = _read_toml(folder / link), (folder / link).resolve().parent
            else:
                table = dict(registry.create(kind, os.fspath(link)))
            link, tasks = table.pop("extends", None), table.pop("tasks", {})
            for_task = tasks.get(task, {}) if isinstance(tasks, dict) else None
            if not isinstance(link, str | None) or not isinstance(for_task, dict):
                raise AlframeError(f"{self.name} needs a name for `extends`, and a table for each of its `tasks`.")
            table |= for_task
            if isinstance(table.get("strategy"), str) and _is_file(table["strategy"]):
                table["strategy"] = str(folder / table["strategy"])
            self._values = table | self._values
        for key in self._values.keys() - set(keys):
            raise AlframeError(f"{self.name} has an unknown key {key!r}. {choices(key, [*keys, 'extends', 'tasks'])}")

    def get(self, key: str, expected: Any, default: Any) -> Any:
        value = self._values.get(key, default)
        if not isinstance(value, expected):
            cause = f"lacks `{key}`" if value is None else f"cannot have {key} = {value!r}"
            raise AlframeError(f"{self.name} {cause}. See docs/recipes.md for the form.")
        return value

    def spec(self, key: str, default: str | None) -> Spec:
        return self._spec(key, self.get(key, str | dict, default))

    def specs(self, key: str) -> tuple[Spec, ...]:
        items = self.get(key, str | dict | list, None)
        if not items:
            raise AlframeError(f"{self.name} has no {key}. Name at least one.")
        return tuple(self._spec(key, item) for item in (items if isinstance(items, list) else [items]))

    def _spec(self, key: str, item: Any) -> Spec:
        options = dict(item) if isinstance(item, dict) else {"name": item}
        name = options.pop("name", None)
        if not isinstance(name, str):
            raise AlframeError(f'{self.name} has no name in `{key}`. Write "plugin" or {{ name = "plugin", ... }}.')
        return Spec(name, options)


def _is_file(source: str | os.PathLike[str]) -> bool:
    return not isinstance(source, str) or source.lower().endswith(".toml")
