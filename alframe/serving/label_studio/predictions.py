"""A model's spans, as Label Studio shows them."""

from collections.abc import Sequence
from typing import Any

from alframe.serving.label_studio.config import Config
from alframe.serving.service import Model, Service
from alframe.text.documents import Document

UNTRAINED = "alframe-untrained"


def predictions(service: Service, model: Model | None, config: Config, texts: Sequence[str]) -> list[dict[str, Any]]:
    """One for each text. Labels that the configuration lacks are left out, since nobody could see or remove them."""
    if not model:
        return [{"model_version": UNTRAINED, "result": []} for _ in texts]
    codec, found = service.registry.create("format", "label-studio"), []
    for document in model.tag(map(Document, texts)):
        shown = Document(document.text, [span for span in document.spans if span.label in config.controls])
        found.append(codec.prediction(shown, model.version, to_name=config.text_name, score=model.score(document)))
        for region in found[-1]["result"]:
            region["from_name"] = config.controls[region["value"]["labels"][0]]
    return found
