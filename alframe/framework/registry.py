"""Finds plugins through the `alframe` entry points, and builds them by name."""

import hashlib
import importlib.metadata
import inspect
import os
import sys
import traceback
import types
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import pluggy
from attrs import Factory, frozen

from alframe.errors import AlframeError, PluginError, blame, choices
from alframe.framework.signatures import Option, options_of

KINDS = (
    *("learner", "unit", "scorer", "combiner", "batcher"),
    *("features", "similarity", "stopping", "cost", "splitter", "guesser"),
    *("guide", "step", "stage", "route"),
    *("task", "format", "adapter", "strategy", "recipe"),
)
THIS_PROGRAM = "this program"  # the distribution of what `Registry.register` is given
hookspec = pluggy.HookspecMarker("alframe")
hookimpl = pluggy.HookimplMarker("alframe")


class Register(Protocol):
    """What a plugin's `alframe_register` function is given."""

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

    def __attrs_post_init__(self) -> None:
        if self.kind not in KINDS:
            raise PluginError(f"There is no kind of plugin {self.kind!r}. {choices(str(self.kind), KINDS)}")
        if not isinstance(self.name, str) or not callable(self.factory):
            raise PluginError(f"The {self.kind} {self.name!r} needs a name, then a class or function that makes it.")

    @property
    def help(self) -> str:
        documented = self.factory.func if isinstance(self.factory, partial) else self.factory
        return (inspect.getdoc(documented) or "").partition("\n")[0]

    @property
    def options(self) -> dict[str, Option]:
        return {} if self.kind == "adapter" else options_of(self.factory)  # an adapter's argument is the object

    def describe(self) -> dict[str, Any]:
        """What `alframe plugins` lists, as JSON's types."""
        names = {"name": self.name, "kind": self.kind, "distribution": self.distribution, "help": self.help}
        return names | {"options": [option.describe() for option in self.options.values()]}

    def create(self, options: Mapping[str, Any]) -> Any:
        what, known = f"The {self.kind} {self.name!r}", self.options
        for name, value in options.items():
            if name not in known:
                raise PluginError(f"{what} has no option {name!r}. {choices(name, known)}")
            if not known[name].takes(value):
                raise PluginError(f"{what} cannot take {name}={value!r}. Give a value of type {known[name].type_name}.")
        for name, option in known.items():
            if option.required and name not in options:
                raise PluginError(f"{what} needs the option {name!r}. Give it a value.")
        with blame(self.kind, self.name):
            try:
                return self.factory(**options)
            except AlframeError:
                raise
            except ValueError as error:
                cause = _one_line(error.args[0] if error.args else repr(error))  # attrs adds the field as more args
                raise PluginError(f"{what} refused its options: {cause}.") from error
            except ImportError as error:
                raise PluginError(f"{what} lacks a library: {_one_line(error)}. Install it.") from error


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

    def __getstate__(self) -> tuple[tuple[Path, ...], list[Entry]]:
        return self.files, [entry for entry in self.entries() if entry.distribution == THIS_PROGRAM]

    def __setstate__(self, state: tuple[tuple[Path, ...], list[Entry]]) -> None:
        """Another process loads the plugins for itself."""
        Registry.__init__(self, state[0])
        self._keep(state[1])

    def register(self, kind: str, name: str, factory: Callable[..., Any]) -> None:
        """Offer a plugin in this registry alone, as from a notebook or a test."""
        self._keep([Entry(kind, name, factory, THIS_PROGRAM)])

    def add(self, load: Callable[[], object], name: str, distribution: str) -> None:
        """Register what the module that `load` returns has to offer: all of it or, if it fails, none."""
        offered: list[Entry] = []

        def register(kind: str, name: str, factory: Callable[..., Any]) -> None:
            offered.append(Entry(kind, name, factory, distribution))

        # A manager each: pluggy calls all implementations in one go, and one failure would abort the rest.
        manager = pluggy.PluginManager("alframe")
        manager.add_hookspecs(Hooks)
        try:
            manager.register(load(), name)
            manager.check_pending()
            if not manager.hook.alframe_register.get_hookimpls():
                raise PluginError("it has no function `alframe_register` marked with @alframe.hookimpl")
            manager.hook.alframe_register(register=register)
        except (Exception, SystemExit) as error:
            self.failures[f"{name} ({distribution})"] = _describe(error, distribution)
        else:
            self._keep(offered)

    def entries(self, kind: str | None = None) -> list[Entry]:
        """All that is on offer, or all of one kind. Each has a `kind`, `name`, `help` and `options`."""
        keys = sorted(self._entries, key=lambda key: (KINDS.index(key[0]), key[1]))
        return [entry for key in keys if kind in (None, key[0]) for entry in self._entries[key]]

    def entry(self, kind: str, name: str) -> Entry:
        """The one entry with this kind and name. It is an error if there is none, or several."""
        found = self._entries.get((kind, name))
        if not found:
            remedy = choices(str(name), {entry.name for entry in self.entries(kind)})
            remedy += " For a plugin in a file, give --plugin."
            raise PluginError(" ".join([f"There is no {kind} named {name!r}.", remedy, *self.failure_messages()]))
        if len(found) > 1:
            raise PluginError(_clash(found))
        return found[0]

    def create(self, kind: str, spec: Spec | str) -> Any:
        """Make a plugin from its name, or from a `Spec` with its options, which are checked."""
        spec = spec if isinstance(spec, Spec) else Spec(spec)
        return self.entry(kind, spec.name).create(spec.options)

    def failure_messages(self) -> list[str]:
        return [f"The plugin {who} failed to load: {why}." for who, why in self.failures.items()]

    def clash_messages(self) -> list[str]:
        return [_clash(found) for found in self._entries.values() if len(found) > 1]

    def _keep(self, entries: list[Entry]) -> None:
        for entry in entries:
            if entry not in self._entries[entry.kind, entry.name]:
                self._entries[entry.kind, entry.name].append(entry)


def _clash(rivals: list[Entry]) -> str:
    kind, name, sources = rivals[0].kind, rivals[0].name, " and ".join(entry.distribution for entry in rivals)
    return f"The {kind} {name!r} is offered by both {sources}. Remove one, or rename its {kind}."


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
    return _one_line(error if isinstance(error, PluginError) else f"{type(error).__name__}: {error}") + place


def _one_line(message: object) -> str:
    return " ".join(str(message).split()).rstrip(".")
