"""UIMA's CAS XMI, as INCEpTION and DKPro write it.

dkpro-cassis writes it. Reading is done here, since cassis needs the type system, which people's files seldom come with.
"""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain
from typing import Any
from xml.parsers import expat

import numpy as np
from attrs import Factory, define, evolve

from alframe import (
    AlframeError,
    Corpus,
    Document,
    InputFile,
    Mention,
    Notes,
    OutputFile,
    RangeIndex,
    Splitter,
    Task,
    subtract_ranges,
)
from alframe.limits import MAX_XML_ELEMENTS
from alframe_plugins.formats import marks
from alframe_plugins.formats.folders import InceptionFiles
from alframe_plugins.formats.json_values import values
from alframe_plugins.formats.layers import DKPRO, built_in
from alframe_plugins.formats.literals import whole_number
from alframe_plugins.formats.offsets import recounted
from alframe_plugins.formats.records import BadRecord, as_confidence, at_line, dumps, typed
from alframe_plugins.formats.tags import UNTYPED
from alframe_plugins.formats.units import code_points, unit_edges
from alframe_plugins.formats.xml_files import check_depth, parse

XMI = "http://www.omg.org/XMI"
TOKEN, SENTENCE = f"{DKPRO}.segmentation.type.Token", f"{DKPRO}.segmentation.type.Sentence"
PREDICTED = "inception_internal_predicted"
NOT_LABELS = re.compile(rf".* .*|sofa|begin|end|identifier|{PREDICTED}|.*_(score|explanation|auto_accept|correction)")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
JSON_CAS = re.compile(r'\s*\{\s*"%(?:HEADER|TYPES|FEATURE_STRUCTURES|VIEWS)"')
SUBTYPE = "name of the subtype"
Attributes = dict[str, str]


class Xmi(InceptionFiles):
    """UIMA CAS XMI for INCEpTION, and its JSON. It reads the task's built-in layer, or else a custom one."""

    suffixes = (".xmi", ".xml", ".json")
    writes = (".xmi",)

    def claims(self, file: InputFile) -> int:
        is_xml = file.head.lstrip().startswith("<")
        return 4 * (
            file.suffix == ".xmi" or _is_json(file) or _is_settings(file) or (is_xml and XMI in file.head[:10_000])
        )

    def documents(self, file: InputFile) -> Iterator[Document]:
        if _is_settings(file):
            return
        with at_line(file, None):
            cas = _from_json(file) if _is_json(file) else _from_xmi(file)
            layer, feature = cas.layer_for(file)
            document = cas.document(layer, feature, file.task, file.name, file.notes)
        yield from self.attributed(self.marked(document, file), file)

    def files(self, document: Document, file: OutputFile) -> dict[str, bytes]:
        from cassis import Cas

        layer, feature = built_in(file.task)
        (document,) = Corpus.from_documents([document], Splitter(), Notes(), nested=True).documents
        assert document.tokens is not None and document.sentences is not None
        cas, guessed = Cas(_type_system(layer, feature)), RangeIndex(marks.guessed_ranges(document))
        text, count = NOT_IN_XML.subn(" ", document.text)
        file.notes.add("characters that XML cannot hold, replaced by a space", count)
        cas.sofa_string, cas.sofa_mime = text, "text"
        tokens, firsts = document.tokens, document.sentences
        sentences = np.column_stack([tokens[firsts[:-1], 0], tokens[firsts[1:] - 1, 1]])
        for name, places in (SENTENCE, sentences), (TOKEN, tokens):
            kind = cas.typesystem.get_type(name)
            cas.add_all(kind(begin=start, end=end) for start, end in places.tolist())
        for span in document.spans:
            _add(cas, layer, feature, span, bool(guessed.touching(span[0], span[1])))
        return {".xmi": cas.to_xmi().encode()}

    def settings(self, labels: list[str], file: OutputFile) -> dict[str, bytes]:
        return {"TypeSystem.xml": _type_system(*built_in(file.task)).to_xml().encode()}

    def document(self, xmi: str, type_system: str, layer: str, feature: str) -> Document:
        """A document that INCEpTION sent, with its own tokens and sentences."""
        if "<!DOCTYPE" in xmi or "<!DOCTYPE" in type_system:
            raise AlframeError("The XML has a DOCTYPE, and entities are never expanded or fetched. Send it without.")
        parser = expat.ParserCreate(namespace_separator=" ")
        cas = _Cas().filled_by(parser)
        try:
            parser.Parse(xmi, True)
            return cas.document(layer, feature, Task(), "inception", Notes())
        except (expat.ExpatError, UnicodeError, BadRecord) as error:
            raise AlframeError(f"The document is not valid XMI: {error}") from None

    def suggest(
        self, xmi: str, type_system: str, layer: str, feature: str, tag: Callable[[Document], Iterable[Mention]]
    ) -> str:
        """The same XMI, with the spans that `tag` finds in its document as suggestions."""
        import cassis

        spans = list(tag(self.document(xmi, type_system, layer, feature)))
        try:
            with warnings.catch_warnings(action="ignore"):
                cas = cassis.load_cas_from_xmi(xmi, cassis.load_typesystem(type_system))
            for span in spans:
                _add(cas, layer, feature, span, is_guess=True)
            return cas.to_xmi()
        except Exception as error:  # cassis raises whatever a malformed file leads it to
            cause = " ".join(str(error).split())[:200]
            raise AlframeError(f"The document does not fit its type system, layer or feature: {cause}") from None


def _is_json(file: InputFile) -> bool:
    return bool(JSON_CAS.match(file.head))


def _from_xmi(file: InputFile) -> "_Cas":
    parser = expat.ParserCreate(namespace_separator=" ")
    cas = _Cas(lambda depth: check_depth(file, parser, depth)).filled_by(parser)
    for _ in parse(file, parser):
        pass
    return cas


def _from_json(file: InputFile) -> "_Cas":
    """UIMA's JSON has the same elements. A name that starts with "@" refers to another, and one with "%" is UIMA's."""
    cas, (_, whole) = _Cas(), next(values(file))
    for one in typed(whole, "%FEATURE_STRUCTURES", list):
        kind, own = typed(one, "%TYPE", str), {key: value for key, value in one.items() if key[:1] not in "%@"}
        plain = {
            key: value if isinstance(value, str) else dumps(value) for key, value in own.items() if value is not None
        }
        sofa = {"sofa": str(one["@sofa"])} if "@sofa" in one else {}
        cas.by_type[kind].append(plain | sofa | {f"{XMI} id": str(one.get("%ID"))})
    for view in typed(whole, "%VIEWS", dict, {}).values():
        cas.by_type["uima.cas.View"].append({"members": " ".join(map(str, typed(view, "%MEMBERS", list, [])))})
    return cas


def _is_settings(file: InputFile) -> bool:
    """A type system, or the settings in a project's archive."""
    is_xml = file.head.lstrip().startswith("<")
    return "<typeSystemDescription" in file.head[:2_000] if is_xml else file.path.name.startswith("exportedproject")


@define
class _Cas:
    """The elements of an XMI file, by their UIMA types."""

    check: Callable[[int], None] = lambda depth: None
    by_type: dict[str, list[Attributes]] = Factory(lambda: defaultdict(list))
    _depth: int = 0
    _count: int = 0

    def filled_by(self, parser: expat.XMLParserType) -> "_Cas":
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        return self

    def _start(self, name: str, attributes: Attributes) -> None:
        self._depth += 1
        self._count += 1
        self.check(self._depth)
        if self._count > MAX_XML_ELEMENTS:
            raise BadRecord(f"it is over the limit of {MAX_XML_ELEMENTS:,} elements. Split the document.")
        if self._depth == 2:
            package, _, local = name.rpartition(" ")
            package = package.removeprefix("http:///").removesuffix(".ecore").replace("/", ".")
            self.by_type[f"{package}.{local}".removeprefix("uima.noNamespace.")].append(attributes)

    def _end(self, _: str) -> None:
        self._depth -= 1

    def layer_for(self, file: InputFile) -> tuple[str, str]:
        """The layer and feature that --label-column names; or the task's own; or the most used of the others."""
        own, uses = built_in(file.task), Counter[tuple[str, str]]()
        for name, elements in self.by_type.items():
            spans = (one for one in elements if "end" in one and "Governor" not in one)  # a relation has a governor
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
        best, *others = [own] * bool(self._of(own[0])) + custom or [own]
        for other in others:
            file.notes.add(f"values of {names[other]} left out (see --label-column)", uses[other])
        return best

    def document(self, layer: str, feature: str, task: Task, name: str, notes: Notes) -> Document:
        sofas = [one for one in self.by_type["uima.cas.Sofa"] if "sofaString" in one]
        if not sofas:
            raise BadRecord("it has no text (a Sofa with a sofaString). Export it as UIMA CAS XMI.")
        sofa = next((one for one in sofas if one.get("sofaID") == "_InitialView"), sofas[0])
        text, number = sofa["sofaString"], sofa.get(f"{XMI} id")
        notes.add("other views of a text left out", len(sofas) - 1)
        edges = None if text.isascii() else unit_edges(text, "UTF-16")
        # An annotation that was deleted may stay in the file, but is no member of a view.
        members = {member for view in self.by_type["uima.cas.View"] for member in view.get("members", "").split()}

        def placed(kind: str) -> Iterator[tuple[int, int, Attributes]]:
            for one in self._of(kind):
                if one.get("sofa", number) == number and (not members or one.get(f"{XMI} id") in members):
                    start = _offset(one.get("begin", "0"), edges, len(text))
                    end = _offset(one.get("end", "0"), edges, len(text))
                    if start > end:
                        raise BadRecord(f"an annotation ends at {end}, before its start at {start}. Correct it.")
                    yield start, end, one

        found = list(placed(layer))
        spans = [_mention(start, end, one, feature) for start, end, one in found]
        spans = spans if self._of(TOKEN) else recounted(text, spans, notes)
        document = Document(text, spans, [(0, len(text))] if task.spans else [span[:2] for span in spans])
        tokens = np.array(sorted({place[:2] for place in placed(TOKEN) if place[0] < place[1]}), np.int64)
        if len(tokens) and (np.diff(tokens.ravel()) >= 0).all():
            firsts = tokens[:, 0].searchsorted([place[0] for place in placed(SENTENCE)])
            if len(firsts):
                document = evolve(document, tokens=tokens, sentences=np.union1d(firsts, [0, len(tokens)]))
        answers = [span for span, (*_, one) in zip(spans, found, strict=True) if one.get(PREDICTED) != "true"]
        if len(answers) < len(spans):  # the text around a guess is not sure either
            return marks.with_guesses(document, subtract_ranges(document.labelled, answers), name)
        return document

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
    label = attributes.get(feature, "").strip() or attributes.get(SUBTYPE, UNTYPED)
    confidence = as_confidence(attributes.get(f"{feature}_score")) if attributes.get(PREDICTED) == "true" else None
    return Mention(start, end, label, confidence, identifier=attributes.get("identifier") or None)


def _add(cas: Any, layer: str, feature: str, span: Mention, is_guess: bool) -> None:
    kind, details = cas.typesystem.get_type(layer), marks.details(span)
    extras = {"identifier": details.get("identifier")}
    if is_guess:
        extras |= {PREDICTED: True, f"{feature}_score": details.get("confidence")}
    annotation = kind(begin=span[0], end=span[1])
    setattr(
        annotation, kind.get_feature(feature + "_" * (feature in ("type", "self"))).name, NOT_IN_XML.sub(" ", span[2])
    )
    for name, value in extras.items():
        if value is not None and kind.get_feature(name):
            setattr(annotation, name, NOT_IN_XML.sub(" ", value) if isinstance(value, str) else value)
    cas.add(annotation)


@cache
def _type_system(layer: str, feature: str) -> Any:
    from cassis import TypeSystem

    types = TypeSystem()
    types.create_type(TOKEN)
    types.create_type(SENTENCE)
    kind = types.create_type(layer)
    features = {feature: "String", "identifier": "String", f"{feature}_score": "Double", PREDICTED: "Boolean"}
    for name, held in features.items():
        types.create_feature(kind, name, f"uima.cas.{held}")
    return types
