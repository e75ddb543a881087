"""UIMA's CAS XMI, as INCEpTION and DKPro write it.

dkpro-cassis writes it. Reading is done here, since cassis needs the type system, which people's files seldom come with.
"""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from alframe import AlframeError, Document, InputFile, Mention, Notes, OutputFile, RangeIndex, Task, Topic
from alframe_plugins.formats import marks
from alframe_plugins.formats.cas import PREDICTED, SENTENCE, TOKEN, XMI, built_in, from_json, from_xmi
from alframe_plugins.formats.checks import at_line
from alframe_plugins.formats.folders import InceptionFiles
from alframe_plugins.formats.tokens import by_sentence, sentence_ranges, split
from alframe_plugins.formats.xml_files import is_xml

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
JSON_CAS = re.compile(r'\s*\{\s*"%(?:HEADER|TYPES|FEATURE_STRUCTURES|VIEWS)"')


class Xmi(InceptionFiles):
    """UIMA CAS XMI for INCEpTION, and its JSON. It reads the task's built-in layer, or else a custom one."""

    suffixes = (".xmi", ".xml", ".json")
    writes = (".xmi",)

    def claims(self, file: InputFile) -> int:
        is_xmi = file.suffix == ".xmi" or (is_xml(file) and XMI in file.head[:10_000])
        return 4 * (is_xmi or bool(JSON_CAS.match(file.head)) or _is_settings(file))

    def documents(self, file: InputFile) -> Iterator[Document]:
        if _is_settings(file):
            return
        with at_line(file, None):
            cas = from_json(file) if JSON_CAS.match(file.head) else from_xmi(file)
            layer, feature = cas.layer_for(file)
            document = cas.document(layer, feature, file.task, file.name, file.notes)
        yield from self.attributed(self.marked(document, file), file)

    def files(self, document: Document, file: OutputFile) -> dict[str, bytes]:
        from cassis import Cas

        layer, feature = built_in(file.task)
        (document,) = split([document], nested=True)
        cas, guessed = Cas(_type_system(layer, feature)), RangeIndex(marks.guessed_ranges(document))
        text, count = NOT_IN_XML.subn(" ", document.text)
        file.notes.add("characters that XML cannot hold, replaced by a space", count)
        cas.sofa_string, cas.sofa_mime = text, "text"
        for name, places in (SENTENCE, sentence_ranges(document)), (TOKEN, chain.from_iterable(by_sentence(document))):
            kind = cas.typesystem.get_type(name)
            cas.add_all(kind(begin=start, end=end) for start, end in places)
        for span in document.spans:
            _add(cas, layer, feature, span, bool(guessed.touching(span[0], span[1])))
        return {".xmi": cas.to_xmi().encode()}

    def settings(self, labels: list[str], topics: list[Topic], file: OutputFile) -> dict[str, bytes]:
        return {"TypeSystem.xml": _type_system(*built_in(file.task)).to_xml().encode()}

    def document(self, xmi: str, type_system: str, layer: str, feature: str) -> Document:
        """A document that INCEpTION sent, with its own tokens and sentences."""
        if "<!DOCTYPE" in xmi or "<!DOCTYPE" in type_system:
            raise AlframeError("The XML has a DOCTYPE, and entities are never expanded or fetched. Send it without.")
        file = InputFile(Path("The document"), "", stored=xmi.encode(errors="replace"))
        with at_line(file, None):
            return from_xmi(file).document(layer, feature, Task(), "inception", Notes())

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


def _is_settings(file: InputFile) -> bool:
    """A type system, or the settings in a project's archive."""
    if is_xml(file):
        return "<typeSystemDescription" in file.head[:2_000]
    return file.path.name.startswith("exportedproject")


def _add(cas: Any, layer: str, feature: str, span: Mention, is_guess: bool) -> None:
    kind, details = cas.typesystem.get_type(layer), marks.details(span)
    extras = {"identifier": details.get("identifier")}
    if is_guess:
        extras |= {PREDICTED: True, f"{feature}_score": details.get("confidence")}
    annotation = kind(begin=span[0], end=span[1])
    label = kind.get_feature(feature + "_" * (feature in ("type", "self"))).name  # as cassis renames those
    setattr(annotation, label, NOT_IN_XML.sub(" ", span[2]))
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
