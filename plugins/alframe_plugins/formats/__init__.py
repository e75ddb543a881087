"""File formats."""

from alframe import Register, hookimpl
from alframe_plugins.formats.bioc import BioC
from alframe_plugins.formats.brat import Brat
from alframe_plugins.formats.columns import Columns, Layers, in_scheme
from alframe_plugins.formats.conllu import ConllU
from alframe_plugins.formats.docbin import DocBin
from alframe_plugins.formats.doccano import Doccano, DoccanoCodePoints, DoccanoGraphemes
from alframe_plugins.formats.genia import Genia
from alframe_plugins.formats.hugging_face import HuggingFace
from alframe_plugins.formats.inline_tags import InlineTags
from alframe_plugins.formats.label_studio import LabelStudio
from alframe_plugins.formats.muc import Muc
from alframe_plugins.formats.native import Native
from alframe_plugins.formats.ontonotes import OntoNotes
from alframe_plugins.formats.prodigy import Prodigy
from alframe_plugins.formats.pubmed import PubTator
from alframe_plugins.formats.rasa import Rasa
from alframe_plugins.formats.spacy_json import SpacyJson
from alframe_plugins.formats.table import Table
from alframe_plugins.formats.text import Lines, Text
from alframe_plugins.formats.webanno import WebAnno
from alframe_plugins.formats.xmi import Xmi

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
    "layers": Layers,
    "inline-tags": InlineTags,
    "ontonotes": OntoNotes,
    "conllu": ConllU,
    "brat": Brat,
    "doccano": Doccano,
    "doccano-code-points": DoccanoCodePoints,
    "doccano-graphemes": DoccanoGraphemes,
    "label-studio": LabelStudio,
    "prodigy": Prodigy,
    "hf": HuggingFace,
    "csv": Table,
    "pubtator": PubTator,
    "webanno": WebAnno,
    "xmi": Xmi,
    "bioc": BioC,
    "rasa": Rasa,
    "genia": Genia,
    "muc": Muc,
    "spacy": DocBin,
    "spacy-json": SpacyJson,
}


@hookimpl
def alframe_register(register: Register) -> None:
    for name, format in FORMATS.items():
        register("format", name, format)
