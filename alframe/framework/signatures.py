"""A plugin's options, read off the signature of what makes it."""

import inspect
import json
import math
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np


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
        """Whether a value has the annotated type, as far as TOML can express it: a list may stand for a tuple."""
        from pydantic import PydanticUserError, TypeAdapter, ValidationError

        try:
            adapter: TypeAdapter[Any] = TypeAdapter(self.annotation)
            try:
                written = json.dumps(value, default=np.generic.item)
            except TypeError:  # an object, from Python
                adapter.validate_python(value)
            else:
                adapter.validate_json(written, strict=True)
        except PydanticUserError:  # a type of the plugin's own
            return True
        except ValidationError:
            return False
        return not (isinstance(value, float) and math.isnan(value))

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
