"""A project's labelling configuration: where a task's text is, and what its labels are called."""

from functools import lru_cache
from typing import Any
from xml.etree import ElementTree

from attrs import frozen

from alframe.errors import AlframeError

EXAMPLE = '<Labels name="label" toName="text"><Label value="PER"/></Labels> and <Text name="text" value="$text"/>'


@frozen
class Config:
    field: str  # of a task's data
    text_name: str
    controls: dict[str, str]  # for each label, the name of its <Labels>

    def text(self, data: dict[str, Any]) -> str:
        """Empty if the task has none."""
        inner: Any = data
        for key in self.field.split("."):
            inner = inner.get(key) if isinstance(inner, dict) else None
        value = data.get(self.field, data.get("$undefined$", inner))  # a plain text file's lines have no name
        return value if isinstance(value, str) else ""

    def is_ours(self, region: dict[str, Any]) -> bool:
        return region.get("type") == "labels" and region.get("to_name", self.text_name) == self.text_name


@lru_cache(32)
def parse(xml: str) -> Config:
    """Of several texts, it takes the first that has labels."""
    if "<!DOCTYPE" in xml:
        raise AlframeError("The labelling configuration has a DOCTYPE. Remove it.")
    try:
        view = ElementTree.fromstring(xml.strip())
    except (ElementTree.ParseError, ValueError) as error:
        raise AlframeError(f"The labelling configuration is not valid XML ({error}). Correct it.") from None
    for text in view.iter("Text"):
        name, value = text.get("name", ""), text.get("value", "")
        controls = {
            stored: control.get("name", "")
            for control in view.iter("Labels")
            if name in control.get("toName", "").split(",")
            for label in control.iter("Label")
            if (stored := label.get("alias") or label.get("value"))  # an annotation holds the alias
        }
        if not controls or not value.startswith("$"):
            continue
        if (text.get("valueType") or text.get("valuetype")) == "url":
            raise AlframeError("The tasks only point to their texts, and alframe fetches nothing. Import the texts.")
        return Config(value[1:], name, controls)
    raise AlframeError(f"The labelling configuration has no text with labels. It needs such as {EXAMPLE}.")
