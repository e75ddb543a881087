"""Lists and objects that were saved as text: in a cell, in a JSON string, or in a script. Nothing in them is run."""

import ast
import json
import re
import warnings
from typing import Any

MOST_ITEMS = 300_000  # commas and signs: Python's parser takes about a kilobyte for each
LONGEST_LITERAL = 10_000_000
ITEM = r"""-?\d+|'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
NUMBER = re.compile(r"\s*\d{1,15}(?:\.\d{1,15})?(?:[eE]\+?[01]?\d)?\s*")
ARRAY = re.compile(rf"\[\s*+(?:(?:{ITEM})[\s,]*+)++\]")  # NumPy prints no commas


def held_in(text: str) -> Any:
    """The list or object that a text holds, as JSON or as Python or NumPy prints it; or else None."""
    if not (text := text.strip()).startswith(("[", "{")):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        is_array = ARRAY.fullmatch(text)
        return python_literal(f"[{','.join(re.findall(ITEM, text))}]" if is_array else text.replace("}\n {", "}, {"))


def python_literal(text: str) -> Any:
    """The value as JSON would give it; or None if it is no literal, or too long."""
    if len(text) > LONGEST_LITERAL or len(re.findall(r"[,+-]", text)) > MOST_ITEMS:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(text)))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def whole_number(value: Any) -> Any:
    """4 for 4.0, "4" and "4E+00", as tables save it. Any other value stays as it is."""
    number = float(value) if isinstance(value, str) and NUMBER.fullmatch(value) else value
    return int(number) if isinstance(number, float) and number.is_integer() else value
