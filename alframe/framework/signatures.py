"""A plugin's options, read off the signature of what makes it."""

import inspect
import json
import numbers
import types
import typing
from collections.abc import Callable, Mapping
from typing import Any

import attrs


@attrs.frozen
class Option:
    name: str
    annotation: Any
    default: Any

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def type_name(self) -> str:
        return inspect.formatannotation(self.annotation)

    def takes(self, value: Any) -> bool:
        return _fits(value, self.annotation)

    def describe(self) -> dict[str, Any]:
        unstated = self.required or self.default is attrs.NOTHING  # attrs shows a factory's default as NOTHING
        default = None if unstated else json.loads(json.dumps(self.default, default=repr), parse_constant=str)
        return {"name": self.name, "type": self.type_name, "default": default, "required": self.required}


def options_of(factory: Callable[..., Any]) -> dict[str, Option]:
    try:
        signature = inspect.signature(factory, eval_str=True)
    except NameError:  # an annotation names something that is imported only for type checkers
        signature = inspect.signature(factory)
    named = [p for p in signature.parameters.values() if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    return {p.name: Option(p.name, _annotation(p), p.default) for p in named}


def _annotation(parameter: inspect.Parameter) -> Any:
    """Without one, the default says what is meant. `weight=1` may well take 0.5."""
    if parameter.annotation is not parameter.empty:
        return parameter.annotation
    return {int: float, float: float, str: str, bool: bool}.get(type(parameter.default), Any)


def _fits(value: Any, annotation: Any) -> bool:
    """Whether a value from TOML has the annotated type. Annotations that TOML cannot express accept anything."""
    origin, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        return any(_fits(value, argument) for argument in arguments)
    if origin is typing.Literal:
        return value in arguments
    if origin is list:
        return isinstance(value, list) and all(_fits(item, kind) for item in value for kind in arguments)
    if origin is dict:
        return isinstance(value, Mapping) and all(
            _fits(item, kind) for item in value.values() for kind in arguments[1:]
        )
    if origin in (int, float):
        kind = numbers.Integral if origin is int else numbers.Real
        return isinstance(value, kind) and not isinstance(value, bool) and value == value
    return isinstance(value, origin) if origin in (str, bool, types.NoneType) else True
