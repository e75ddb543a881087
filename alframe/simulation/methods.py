"""The grid of methods to compare, each spelled out in full and with hashes of its code."""

import hashlib
import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import cloudpickle

import alframe
from alframe import AlframeError, Recipe, Registry, Spec, load_recipe
from alframe.disk import named_files
from alframe.simulation.hints import Hints
from alframe.simulation.runs import Method, Reader

Name = str | os.PathLike[str] | Mapping[str, Any]  # registered, a TOML file, or that file's table
Pace = str | Mapping[str, Any]  # a cost plugin's name, or a table of its "name" and options
CODE_SUFFIXES = (".py", ".pyx", ".so", ".pyd", ".toml", ".txt")
CORE_FOLDERS = ("_native", "text", "tags", "features", "framework", "facts", "models", "learning")
CORE_FILES = (
    "*.py",
    *(f"{folder}/*" for folder in CORE_FOLDERS),
    *(f"simulation/{name}.py" for name in ("oracle", "replay", "facts")),
)
RUN_OPTIONS = {"batch": 1, "initial": 0}  # these can be swept like a plugin's; the values are their least


def grid(
    registry: Registry,
    task: str,
    recipes: Sequence[Name],
    learners: Sequence[str | None],
    strategies: Sequence[Name | None],
    sweep: Mapping[str, Sequence[Any]],
    settings: Mapping[str, Any],
    hints: Hints,
) -> list[Method]:
    """Every distinct combination. A swept option applies to the methods that have it; one that none has is refused."""
    for key, values in sweep.items():
        if isinstance(values, str) or not isinstance(values, Sequence) or not values:
            raise AlframeError(f"The sweep of {key!r} has no list of values. Give at least one, as in [0.1, 1].")
    hasher, unused = _Hasher(registry), set(sweep)
    guessed = {"guesses": hints.digest()} if hints.sources else {}
    methods: dict[str, Method] = {}
    for recipe, learner, strategy in product(recipes, learners, strategies):
        load = partial(load_recipe, registry, recipe, task, strategy, learner)
        plain = load()
        keys = [key for key in sweep if key in RUN_OPTIONS or _has_option(registry, plain, key)]
        unused -= set(keys)
        name = strategy or _own_strategy(registry, recipe, task)
        for values in product(*(sweep[key] for key in keys)):
            options = dict(zip(keys, values, strict=True))
            for_run = {key: _run_option(key, options.pop(key, settings[key])) for key in RUN_OPTIONS}
            loaded = load(options)
            method = Method(
                recipe=_short(recipe),
                learner=loaded.learner.name,
                strategy=_short(name or recipe),
                help=next((entry.help for entry in registry.entries("strategy") if entry.name == name), ""),
                options=options,
                table=json.loads(json.dumps(loaded.table(), default=str)),
                code=hasher.hashes(loaded, task) | guessed,
                sources=hints.sources,
                **for_run,
            )
            methods.setdefault(method.key, method)
    for key in sorted(unused):
        load({key: sweep[key][0]})  # raises, with the options that there are
    return list(methods.values())


def reader_of(registry: Registry, pace: Pace) -> Reader:
    options = {"name": pace} if isinstance(pace, str) else dict(pace)
    entry = registry.entry("cost", options.pop("name", "pace"))
    entry.create(options)
    defaults = {name: option.default for name, option in entry.options.items()}
    return Reader(name=entry.name, options=defaults | options, help=entry.help)


def _has_option(registry: Registry, recipe: Recipe, key: str) -> bool:
    plugin, _, option = key.rpartition(".")
    entries = (registry.entry(kind, spec.name) for kind, spec in recipe.specs() if plugin in ("", spec.name))
    return any(option in entry.options for entry in entries)


def _run_option(key: str, value: Any) -> Any:
    if key == "batch" and value in (None, "auto"):
        return None
    check_count(key, value, RUN_OPTIONS[key])
    return value


def check_count(name: str, value: object, least: int = 1) -> None:
    if type(value) is not int or value < least:
        raise AlframeError(f"{name} cannot be {value!r}. Give a whole number, {least} or more.")


def _short(name: Name) -> str:
    if isinstance(name, Mapping):
        return "unnamed"
    return Path(name).stem if os.fspath(name).lower().endswith(".toml") else os.fspath(name)


def _own_strategy(registry: Registry, recipe: Name, task: str) -> str | None:
    """The registered name of the recipe's strategy, if it has one."""
    usual = load_recipe(registry, recipe, task).strategy
    for entry in registry.entries("strategy"):
        try:
            if load_recipe(registry, recipe, task, entry.name).strategy == usual:
                return entry.name
        except AlframeError:
            continue  # another plugin's faulty strategy is no concern of this run
    return None


class _Hasher:
    """Hashes the whole package behind each plugin, since a plugin's result can depend on any of it."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._files: dict[Path, bytes] = {}

    def hashes(self, recipe: Recipe, task: str) -> dict[str, str]:
        root = Path(alframe.__file__).parent
        hashes = {"core": self._hash(_code_files(root, CORE_FILES))}
        for kind, spec in [("task", Spec(task)), *recipe.specs()]:
            hashes[f"{kind} {spec.name}"] = self._hash(
                [*self._sources(kind, spec), *named_files(spec.options.values())]
            )
        return hashes

    def _sources(self, kind: str, spec: Spec) -> list[Path | bytes]:
        entry = self._registry.entry(kind, spec.name)
        factory = entry.factory.func if isinstance(entry.factory, partial) else entry.factory
        package = sys.modules.get(str(getattr(factory, "__module__", "")).partition(".")[0])
        files = [file for file in self._registry.files if str(file) == entry.distribution]
        if package is not alframe:
            files += [file for folder in getattr(package, "__path__", ()) for file in _code_files(folder, ["**/*"])]
            files += named_files([getattr(package, "__file__", None)])
        defaults = json.dumps([option.default for option in entry.options.values()], default=lambda _: None)
        # Code from a notebook has no file.
        return [*files, defaults.encode() if files or package is alframe else cloudpickle.dumps(entry.factory)]

    def _hash(self, sources: Iterable[Path | bytes]) -> str:
        digest = hashlib.sha256()
        for source in sources:
            if isinstance(source, Path) and source not in self._files:
                with source.open("rb") as file:
                    self._files[source] = hashlib.file_digest(file, "sha256").digest()
            digest.update(self._files[source] if isinstance(source, Path) else source)
        return digest.hexdigest()


def _code_files(folder: str | Path, patterns: Iterable[str]) -> list[Path]:
    return sorted(path for pattern in patterns for path in Path(folder).glob(pattern) if path.suffix in CODE_SUFFIXES)
