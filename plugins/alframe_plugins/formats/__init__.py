"""File formats."""

from alframe import Register, hookimpl
from alframe_plugins.formats.columns import Columns, in_scheme
from alframe_plugins.formats.conllu import ConllU
from alframe_plugins.formats.native import Native
from alframe_plugins.formats.text import Lines, Text

FORMATS = {
    "jsonl": Native,
    "text": Text,
    "lines": Lines,
    "columns": Columns,
    "iob1": in_scheme("iob1", (".iob1",), "Columns, written with B- only where a span follows one of its own type."),
    "bioes": in_scheme("bioes", (".bioes", ".iobes"), "Columns, written with B-, I-, E- and S-."),
    "bilou": in_scheme("bilou", (".bilou", ".biluo"), "Columns, written with B-, I-, L- and U-."),
    "bmes": in_scheme("bmes", (".bmes",), "Columns, written with B-, M-, E- and S-."),
    "untyped": in_scheme("untyped", (), "Columns, written as B, I and O with no labels."),
    "io": in_scheme("io", (), "Columns, written as plain labels with no prefix."),
    "conllu": ConllU,
}


@hookimpl
def alframe_register(register: Register) -> None:
    for name, format in FORMATS.items():
        register("format", name, format)
