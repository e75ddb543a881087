"""The elements of a UIMA CAS, from its XMI or its JSON, and the document that they make."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from attrs import Factory, define

from alframe import Document, InputFile, Mention, Notes, Task
from alframe_plugins.formats import marks
from alframe_plugins.formats.budget import within_budget
from alframe_plugins.formats.checks import BadRecord, as_confidence, typed
from alframe_plugins.formats.json_output import dumps
from alframe_plugins.formats.json_values import values
from alframe_plugins.formats.literals import whole_number
from alframe_plugins.formats.offsets import recounted
from alframe_plugins.formats.tokens import with_tokens
from alframe_plugins.formats.units import code_points, unit_edges
from alframe_plugins.formats.xml_files import elements

DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"
# For each task, the UIMA type of the layer that INCEpTION has built in, and the feature that holds its label.
BUILT_IN = {
    "entity": (f"{DKPRO}.ner.type.NamedEntity", "value"),
    "chunk": (f"{DKPRO}.syntax.type.chunk.Chunk", "chunkValue"),
    "pos": (f"{DKPRO}.lexmorph.type.pos.POS", "PosValue"),
}
XMI = "http://www.omg.org/XMI"
ID = f"{{{XMI}}}id"
TOKEN, SENTENCE = f"{DKPRO}.segmentation.type.Token", f"{DKPRO}.segmentation.type.Sentence"
PREDICTED = "inception_internal_predicted"
NOT_LABELS = re.compile(rf"[{{].*|sofa|begin|end|identifier|{PREDICTED}|.*_(score|explanation|auto_accept|correction)")
SUBTYPE = "name of the subtype"
Attributes = dict[str, str]


def built_in(task: Task) -> tuple[str, str]:
    return BUILT_IN.get(task.column, BUILT_IN["entity"])


@define
class Elements:
    """The elements of an XMI file, by their UIMA types."""

    by_type: dict[str, list[Attributes]] = Factory(lambda: defaultdict(list))

    def layer_for(self, file: InputFile) -> tuple[str, str]:
        """The layer and feature that --label-column names; or the task's own; or the most used of the others."""
        usual, uses = built_in(file.task), Counter[tuple[str, str]]()
        for name, listed in self.by_type.items():
            spans = (one for one in listed if "end" in one and "Governor" not in one)  # a relation has a governor
            keys = Counter(chain.from_iterable(spans))
            uses.update({(name, key): count for key, count in keys.items() if not NOT_LABELS.fullmatch(key)})
        names = {pair: f"{pair[0].rpartition('.')[2]}.{pair[1]}" for pair, _ in uses.most_common()}
        if choice := file.label_column:
            for pair, name in names.items():
                if choice.lower() in (name.lower(), *name.lower().split("."), pair[0].lower(), ".".join(pair).lower()):
                    return pair
            file.notes.add(f"texts with no layer or feature {choice!r}, but {', '.join(names.values()) or 'no other'}")
            return "", ""
        custom = [pair for pair in names if file.task.spans and not pair[0].startswith(("de.tudarmstadt.", "uima."))]
        best, *others = [usual] * bool(self._of(usual[0])) + custom or [usual]
        for other in others:
            file.notes.add(f"values of {names[other]} left out (see --label-column)", uses[other])
        return best

    def document(self, layer: str, feature: str, task: Task, name: str, notes: Notes) -> Document:
        sofas = [one for one in self.by_type["uima.cas.Sofa"] if "sofaString" in one]
        if not sofas:
            raise BadRecord("it has no text (a Sofa with a sofaString). Export it as UIMA CAS XMI.")
        sofa = next((one for one in sofas if one.get("sofaID") == "_InitialView"), sofas[0])
        text, number = sofa["sofaString"], sofa.get(ID)
        notes.add("other views of a text left out", len(sofas) - 1)
        edges = None if text.isascii() else unit_edges(text, "UTF-16")
        # An annotation that was deleted may stay in the file, but is no member of a view.
        members = {member for view in self.by_type["uima.cas.View"] for member in view.get("members", "").split()}

        def placed(kind: str) -> Iterator[tuple[int, int, Attributes]]:
            for one in self._of(kind):
                if one.get("sofa", number) == number and (not members or one.get(ID) in members):
                    start = _offset(one.get("begin", "0"), edges, len(text))
                    end = _offset(one.get("end", "0"), edges, len(text))
                    if start > end:
                        raise BadRecord(f"an annotation ends at {end}, before its start at {start}. Correct it.")
                    yield start, end, one

        found = list(placed(layer))
        spans = [_mention(start, end, one, feature) for start, end, one in found]
        spans = spans if self._of(TOKEN) else recounted(text, spans, notes)
        document = Document(text, spans, [(0, len(text))] if task.spans else [span[:2] for span in spans])
        tokens = sorted({place[:2] for place in placed(TOKEN) if place[0] < place[1]})
        if tokens and (np.diff(np.ravel(tokens)) >= 0).all() and (starts := [place[0] for place in placed(SENTENCE)]):
            document = with_tokens(document, tokens, starts)
        answers = [span for span, (*_, one) in zip(spans, found, strict=True) if one.get(PREDICTED) != "true"]
        document = marks.with_blanks_unknown(document, notes)
        return marks.guessed_but_for(document, answers, name) if len(answers) < len(spans) else document

    def _of(self, layer: str) -> list[Attributes]:
        """DKPro has a subtype for each label, such as Person, in the package of its layer."""
        package = layer.rpartition(".")[0] if layer.startswith(DKPRO) and layer not in (TOKEN, SENTENCE) else None
        kinds = [name for name in self.by_type if name == layer or name.rpartition(".")[0] == package]
        return [
            one if name == layer else one | {SUBTYPE: name.rpartition(".")[2]}
            for name in kinds
            for one in self.by_type[name]
        ]


def _offset(written: str, edges: Any, length: int) -> int:
    number = int(written) if written.isdecimal() and len(written) < 16 else whole_number(written)
    at = number if isinstance(number, int) else None
    at = at if at is None or edges is None else code_points(edges, at)
    if at is None or at > length:
        raise BadRecord(f"the offset {written[:20]!r} is not within the text, whose length is {length}. Correct it.")
    return at


def _mention(start: int, end: int, attributes: Attributes, feature: str) -> Mention:
    label = attributes.get(feature, "").strip() or attributes.get(SUBTYPE, "")
    confidence = as_confidence(attributes.get(f"{feature}_score")) if attributes.get(PREDICTED) == "true" else None
    return Mention(start, end, label, confidence, identifier=attributes.get("identifier") or None)


def from_xmi(file: InputFile) -> Elements:
    [cas] = within_budget(_parsed, file, "XMI")
    return cas


def _parsed(file: InputFile) -> Iterator[Elements]:
    cas = Elements()
    for element in next(elements(file)):
        package, _, local = element.tag.removeprefix("{http:///").rpartition("}")
        name = f"{package.removesuffix('.ecore').replace('/', '.')}.{local}"
        cas.by_type[name.removeprefix("uima.noNamespace.")].append(dict(element.items()))
    yield cas


def from_json(file: InputFile) -> Elements:
    """UIMA's JSON has the same elements. A name that starts with "@" refers to another, and one with "%" is UIMA's."""
    cas, (_, whole) = Elements(), next(values(file))
    for one in typed(whole, "%FEATURE_STRUCTURES", list):
        kind, kept = typed(one, "%TYPE", str), [key for key in one if key[:1] not in "%@" and one[key] is not None]
        plain = {key: one[key] if isinstance(one[key], str) else dumps(one[key]) for key in kept}
        sofa = {"sofa": str(one["@sofa"])} if "@sofa" in one else {}
        cas.by_type[kind].append(plain | sofa | {ID: str(one.get("%ID"))})
    for view in typed(whole, "%VIEWS", dict, {}).values():
        cas.by_type["uima.cas.View"].append({"members": " ".join(map(str, typed(view, "%MEMBERS", list, [])))})
    return cas
