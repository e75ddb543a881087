"""The two calls that INCEpTION makes."""

from flask import Blueprint

from alframe.serving.bodies import body
from alframe.serving.inception.mirror import Mirror
from alframe.serving.inception.payloads import Predict, Train
from alframe.serving.served import ServedProject
from alframe.serving.service import Service
from alframe.text.documents import Document
from alframe.text.statements import Mention

PATIENCE = 15  # seconds that `predict` waits for the `train` before it to bear fruit. Nobody is held up by it.


def routes(service: Service) -> Blueprint:
    calls = Blueprint("inception", __name__)
    codec = service.registry.create("format", "xmi")
    mirror = Mirror(service) if isinstance(service, ServedProject) else None

    @calls.post("/predict")
    def predict() -> dict[str, str]:
        asked, model = body(Predict), service.newest(PATIENCE)
        about = asked.metadata

        def tag(document: Document) -> list[Mention]:
            # Unless the layer allows any characters, INCEpTION drops a span that does not fit its own tokens.
            document = Document(document.text) if about.anchoring == "characters" else document
            return list(model.tag([document])[0].spans) if model else []

        return {"document": codec.suggest(asked.document.xmi, asked.type_system, about.layer, about.feature, tag)}

    @calls.post("/train")
    def train() -> tuple[str, int]:
        asked = body(Train)
        if mirror:
            mirror.hear(asked)
        return "", 204

    return calls
