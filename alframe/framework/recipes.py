"""Strategies and recipes: data that names plugins and their options."""

import os
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, frozen

from alframe.errors import AlframeError, choices
from alframe.framework.registry import Registry, Spec
from alframe.framework.released import upgraded_recipe

Naming = str | os.PathLike[str] | Mapping[str, Any]  # a registered name, a TOML file, or that file's table
STRATEGY_KEYS = ("unit", "scorers", "combiner", "batcher", "similarity", "cost", "facts")
RECIPE_KEYS = ("features", "learner", "scheme", "stopping", "strategy", "student", "guide", "finish", "round_words")
PLUGIN_KEYS = ("features", "learner", "stopping", "guide", "finish", *STRATEGY_KEYS[:-1])
USUAL_STEPS = ["self-train", "student", "footnotes", "caseless", "characters", "boundaries", "calibrate", "spare"]


@frozen
class Strategy:
    """How to choose questions."""

    unit: Spec
    scorers: tuple[Spec, ...]
    combiner: Spec
    batcher: Spec
    similarity: Spec
    cost: Spec
    facts: "Strategy | None" = None  # for attributes and relations, if it is another


@frozen
class Recipe:
    """A strategy, with the model that it teaches."""

    features: tuple[Spec, ...]
    learner: Spec
    scheme: str
    stopping: Spec
    strategy: Strategy
    student: str | None  # the recipe of the tagger that spares this one's encoder, or with `fast` replaces it
    round_words: int | None  # in a pool with more words, each round scores a sample of this many
    guide: Spec  # how guesses help the learner
    finish: tuple[Spec, ...]  # the steps from a learner of the answers to a finished tagger
    polishing: frozenset[str]  # the names of those that run only when the model is saved or polished

    @property
    def can_polish(self) -> bool:
        return bool(self.polishing)

    def specs(self) -> Iterator[tuple[str, Spec]]:
        """Every plugin that the recipe names, with its kind."""
        strategy = self.strategy
        yield from (("features", spec) for spec in self.features)
        yield from (("learner", self.learner), ("stopping", self.stopping), ("unit", strategy.unit))
        yield from (("scorer", spec) for spec in strategy.scorers)
        yield from (("combiner", strategy.combiner), ("batcher", strategy.batcher), ("similarity", strategy.similarity))
        yield "cost", strategy.cost
        yield "guide", self.guide
        yield from (("step", spec) for spec in self.finish)

    def table(self) -> dict[str, Any]:
        """The recipe as plain data, which `load_recipe` reads back."""
        return {key: value for key, value in _plain(self).items() if key in RECIPE_KEYS}


def load_recipe(
    registry: Registry,
    source: Naming = "default",
    task: str = "ner",
    strategy: Naming | None = None,
    learner: str | None = None,
    options: Mapping[str, Any] | None = None,
) -> Recipe:
    """The recipe for a task. `options` overrides plugins' options: "svm.C", or "C" where only one plugin has it."""
    if isinstance(source, Mapping) and "extends" not in source:
        source = upgraded_recipe(source, USUAL_STEPS)
    table = _Table(registry, "recipe", source, task, RECIPE_KEYS, {"guide": "imitation", "finish": USUAL_STEPS})
    named_learner, steps = table.spec("learner", "svm"), table.specs("finish", may_be_none=True)
    slow = {entry.name for entry in registry.entries("step") if getattr(entry.factory, "polishes", False)}
    recipe = Recipe(
        features=table.specs("features"),
        learner=named_learner if learner in (None, named_learner.name) else Spec(str(learner)),
        scheme=table.get("scheme", str, "bioes"),
        stopping=table.spec("stopping", "margin"),
        strategy=_load_strategy(registry, strategy or table.get("strategy", str | os.PathLike | dict, "default"), task),
        student=table.get("student", str | None, None),
        round_words=table.count("round_words"),
        guide=table.spec("guide", None),
        finish=steps,
        polishing=frozenset(slow & {spec.name for spec in steps}),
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


def _load_strategy(registry: Registry, source: Naming, task: str, of_facts: bool = False) -> Strategy:
    table = _Table(registry, "strategy", source, task, STRATEGY_KEYS, {})
    scorers = table.specs("scorers")
    if len({spec.name for spec in scorers}) < len(scorers):
        raise AlframeError(f"{table.name} lists a scorer twice. List each once.")
    combiner, batcher = table.spec("combiner", "linear"), table.spec("batcher", "top-k")
    similarity, cost = table.spec("similarity", "dtw"), table.spec("cost", "pace")
    other = None if of_facts else table.get("facts", str | dict | None, None)
    facts = _load_strategy(registry, other, task, of_facts=True) if other else None
    return Strategy(table.spec("unit", None), scorers, combiner, batcher, similarity, cost, facts)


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


def _plain(part: Any) -> Any:
    if isinstance(part, Spec):
        return {"name": part.name, **part.options}
    if isinstance(part, Recipe | Strategy):
        return {name: _plain(value) for name, value in asdict(part, recurse=False).items() if value is not None}
    return list(map(_plain, part)) if isinstance(part, tuple) else part


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return _anchored(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.resolve().parent)
    except OSError as error:
        raise AlframeError(f"{path}: {error.strerror}. Check the path.") from None
    except (ValueError, RecursionError) as error:
        raise AlframeError(f"{path}: {error}. Correct it, and save it as TOML in UTF-8.") from None


def _anchored(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The table of a file in `folder`, changed so that the TOML files that it names are found from there."""
    for key in ("extends", "strategy", "student", "facts"):
        if isinstance(table.get(key), str) and _is_file(table[key]):
            table[key] = str((folder / table[key]).resolve())
    tasks = table.get("tasks")
    for part in (table.get("strategy"), table.get("facts"), *(tasks.values() if isinstance(tasks, dict) else ())):
        if isinstance(part, dict):
            _anchored(part, folder)
    return table


class _Table:
    """A recipe's or strategy's keys: those of the one that it `extends`, then its own, then its `tasks.<task>`."""

    def __init__(
        self, registry: Registry, kind: str, source: Naming, task: str, keys: tuple[str, ...], usual: dict[str, Any]
    ) -> None:
        if not isinstance(source, str | os.PathLike | Mapping):
            raise AlframeError(f"{source!r} is not a {kind}. Give a name, a TOML file or a table.")
        self.name = f"The {kind}" if isinstance(source, Mapping) else f"The {kind} {os.fspath(source)!r}"
        self._values = dict(usual)
        for level in reversed(self._levels(registry, kind, source, task, keys)):
            self._values |= level
            for name, options in self._grouped(self._values.pop("options", {})).items():
                self._set_options(name, options)

    def _levels(
        self, registry: Registry, kind: str, source: Naming, task: str, keys: tuple[str, ...]
    ) -> list[dict[str, Any]]:
        """The tables along the chain of `extends`, from the one that has the last word."""
        visited: list[Naming] = []
        levels: list[dict[str, Any]] = []
        link: Naming | None = source
        while link is not None:
            if link in visited:
                raise AlframeError(f"{self.name} extends itself. Remove one `extends`.")
            visited.append(link)
            if isinstance(link, Mapping):
                table = dict(link)
            else:
                table = _read_toml(Path(link)) if _is_file(link) else dict(registry.create(kind, os.fspath(link)))
            self._check_keys(table, "key", [*keys, "options", "extends", "tasks"])
            link, tasks = table.pop("extends", None), table.pop("tasks", {})
            tables = isinstance(tasks, dict) and all(isinstance(part, dict) for part in tasks.values())
            if not isinstance(link, str | os.PathLike | None) or not tables:
                raise AlframeError(f"{self.name} needs a name for `extends`, and a table for each of its `tasks`.")
            self._check_keys(tasks, "task", [task, *(entry.name for entry in registry.entries("task"))])
            for part in tasks.values():
                self._check_keys(part, "key", [*keys, "options"])
            levels += [dict(tasks.get(task, {})), table]
        return levels

    def _grouped(self, options: Any) -> dict[str, dict[str, Any]]:
        """Each plugin's options. TOML makes a table of `svm.C = 1`, and a single key of `"svm.C" = 1`."""
        grouped: dict[str, dict[str, Any]] = {}
        fault = AlframeError(f"{self.name} must name a plugin in `options`, as in options.svm.C = 0.2.")
        if not isinstance(options, dict):
            raise fault
        for key, value in options.items():
            name, _, option = str(key).partition(".")
            given = {option: value} if option else value
            if not isinstance(given, dict):
                raise fault
            grouped.setdefault(name, {}).update(given)
        return grouped

    def _set_options(self, name: str, options: dict[str, Any]) -> None:
        names: list[str] = []

        def changed(item: Any) -> Any:
            if isinstance(item, list):
                return list(map(changed, item))
            table = item if isinstance(item, dict) else {"name": item}
            names.append(str(table.get("name")))
            return table | options if table.get("name") == name else item

        self._values |= {key: changed(value) for key, value in self._values.items() if key in PLUGIN_KEYS}
        if name not in names:
            raise AlframeError(
                f"{self.name} has `options` for {name!r}, but names no such plugin. {choices(name, names)}"
            )

    def _check_keys(self, table: Mapping[str, Any], what: str, known: Collection[str]) -> None:
        for key in table:
            if key not in known:
                raise AlframeError(f"{self.name} has an unknown {what} {key!r}. {choices(str(key), set(known))}")

    def count(self, key: str) -> int | None:
        value = self.get(key, int | None, None)
        if value is not None and (isinstance(value, bool) or value < 1):
            raise AlframeError(f"{self.name} cannot have {key} = {value!r}. Give a whole number, 1 or more.")
        return value

    def get(self, key: str, expected: Any, default: Any) -> Any:
        value = self._values.get(key, default)
        if not isinstance(value, expected):
            cause = f"lacks `{key}`" if value is None else f"cannot have {key} = {value!r}"
            raise AlframeError(f"{self.name} {cause}. See docs/recipes.md for the form.")
        return value

    def spec(self, key: str, default: str | None) -> Spec:
        return self._spec(key, self.get(key, str | dict, default))

    def specs(self, key: str, may_be_none: bool = False) -> tuple[Spec, ...]:
        items = self.get(key, str | dict | list, None)
        if not (items or may_be_none):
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
