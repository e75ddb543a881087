"""Finds plugins through the `alframe` entry points, and builds them by name."""

import hashlib
import importlib.metadata
import inspect
import os
import sys
import traceback
import types
import typing
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import pluggy
from attrs import Factory, frozen

from alframe.errors import PluginError, choices

KINDS = (
    *("learner", "unit", "scorer", "combiner", "batcher"),
    *("features", "similarity", "stopping", "task", "format", "adapter", "strategy", "recipe"),
)
hookspec = pluggy.HookspecMarker("alframe")
hookimpl = pluggy.HookimplMarker("alframe")


class Register(Protocol):
    def __call__(self, kind: str, name: str, factory: Callable[..., Any]) -> None:
        """Offer `factory` under `name`. Its keyword arguments are its options, and its docstring is its help."""


class Hooks:
    @hookspec
    def alframe_register(self, register: Register) -> None:
        """Call `register` once for each thing that the plugin offers."""


@frozen
class Spec:
    """A plugin's name with its options, as a recipe gives them."""

    name: str
    options: Mapping[str, Any] = Factory(dict)


@frozen
class Entry:
    kind: str
    name: str
    factory: Callable[..., Any]
    distribution: str

    @property
    def help(self) -> str:
        return (inspect.getdoc(self.factory) or "").partition("\n")[0]

    @property
    def options(self) -> dict[str, inspect.Parameter]:
        parameters = inspect.signature(self.factory).parameters.values()
        return {p.name: p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}

    def create(self, options: Mapping[str, Any]) -> Any:
        what, known = f"The {self.kind} {self.name!r}", self.options
        for option, value in options.items():
            if option not in known:
                raise PluginError(f"{what} has no option {option!r}. {choices(option, known)}")
            if not _fits(value, known[option].annotation):
                expected = inspect.formatannotation(known[option].annotation)
                raise PluginError(f"{what} cannot take {option}={value!r}. Give a value of type {expected}.")
        for option, parameter in known.items():
            if parameter.default is parameter.empty and option not in options:
                raise PluginError(f"{what} needs the option {option!r}. Give it a value.")
        try:
            return self.factory(**options)
        except PluginError:
            raise
        except ValueError as error:
            raise PluginError(f"{what} refused its options: {error.args[0] if error.args else error!r}") from error


def _fits(value: Any, annotation: Any) -> bool:
    """Whether a value from TOML has the annotated type. Annotations that TOML cannot express accept anything."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        return any(_fits(value, argument) for argument in arguments)
    if origin is typing.Literal:
        return value in arguments
    if origin is list:
        return isinstance(value, list) and all(_fits(item, arguments[0]) for item in value)
    if annotation in (int, float):
        return isinstance(value, int | annotation) and not isinstance(value, bool) and value == value
    return isinstance(value, annotation) if annotation in (str, bool, types.NoneType) else True


class Registry:
    """The installed plugins, and those in the Python `files`. One that fails is in `failures`, and stops no other."""

    def __init__(self, files: Iterable[str | os.PathLike[str]] = ()) -> None:
        named = [files] if isinstance(files, str | os.PathLike) else files
        self.files = tuple(dict.fromkeys(Path(file).resolve() for file in named))
        self.failures: dict[str, str] = {}
        self._entries: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for point in importlib.metadata.entry_points(group="alframe"):
            self.add(point.load, point.name, _distribution_name(point))
        for path in self.files:
            self.add(partial(_run_file, path), path.stem, str(path))

    def __reduce__(self) -> tuple[type["Registry"], tuple[tuple[Path, ...]]]:
        """Another process loads the plugins for itself."""
        return Registry, (self.files,)

    def add(self, load: Callable[[], object], name: str, distribution: str) -> None:
        """Register what the module that `load` returns has to offer: all of it or, if it fails, none."""
        offered: list[Entry] = []

        def register(kind: str, name: str, factory: Callable[..., Any]) -> None:
            if kind not in KINDS:
                raise PluginError(f"There is no kind of plugin {kind!r}. {choices(kind, KINDS)}")
            offered.append(Entry(kind, name, factory, distribution))

        # A manager each: pluggy calls all implementations in one go, and one failure would abort the rest.
        manager = pluggy.PluginManager("alframe")
        manager.add_hookspecs(Hooks)
        try:
            manager.register(load(), name)
            manager.check_pending()
            manager.hook.alframe_register(register=register)
        except (Exception, SystemExit) as error:
            self.failures[f"{name} ({distribution})"] = _describe(error, distribution)
            return
        for entry in offered:
            if entry not in self._entries[entry.kind, entry.name]:
                self._entries[entry.kind, entry.name].append(entry)

    def entries(self, kind: str | None = None) -> list[Entry]:
        return [entry for key in sorted(self._entries) if kind in (None, key[0]) for entry in self._entries[key]]

    def entry(self, kind: str, name: str) -> Entry:
        found = self._entries.get((kind, name))
        if not found:
            remedy = choices(name, {entry.name for entry in self.entries(kind)})
            failed = "".join(f" The plugin {who} failed to load: {why}." for who, why in self.failures.items())
            raise PluginError(f"There is no {kind} named {name!r}. {remedy}{failed}")
        if len(found) > 1:
            rivals = " and ".join(entry.distribution for entry in found)
            raise PluginError(f"The {kind} {name!r} is offered by both {rivals}. Remove one, or rename its {kind}.")
        return found[0]

    def create(self, kind: str, spec: Spec | str) -> Any:
        spec = Spec(spec) if isinstance(spec, str) else spec
        return self.entry(kind, spec.name).create(spec.options)


def _distribution_name(point: importlib.metadata.EntryPoint) -> str:
    # Parsing a distribution's metadata takes milliseconds, and ours has a dozen entry points.
    return "alframe" if point.module.startswith("alframe_plugins.") or not point.dist else point.dist.name


def _run_file(path: Path) -> types.ModuleType:
    """The file as a module. It runs again only after an edit, so that its classes stay the same and can be pickled."""
    source = path.read_bytes()
    name = "_alframe_file_" + hashlib.sha256(os.fsencode(path) + source).hexdigest()[:16]
    if name not in sys.modules:
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _describe(error: BaseException, file: str) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    place = f" (line {lines[-1]})" if lines else ""
    return " ".join(f"{type(error).__name__}: {error}".split()).rstrip(".") + place
