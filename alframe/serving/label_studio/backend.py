"""The calls that Label Studio makes. It allows a second for `health` and `webhook`, so they never wait for training."""

from typing import Any

from flask import Blueprint

from alframe.errors import AlframeError
from alframe.serving.bodies import body
from alframe.serving.label_studio.config import parse
from alframe.serving.label_studio.mirror import Mirror
from alframe.serving.label_studio.payloads import Event, Predict, Project, Setup
from alframe.serving.label_studio.predictions import UNTRAINED, predictions
from alframe.serving.service import Service

PATIENCE = 3  # seconds that `predict` waits for the newest answers to be learned, while a person waits for the task


def routes(service: Service, mirror: Mirror | None) -> Blueprint:
    calls = Blueprint("label_studio", __name__)

    @calls.get("/", strict_slashes=False)
    @calls.get("/health")
    def health() -> dict[str, str]:
        return {"status": "UP", "model_class": "alframe"}

    @calls.post("/setup")
    def setup() -> dict[str, str]:
        asked, model = body(Setup), service.model
        config = parse(asked.label_config)
        if mirror:
            mirror.set_up(Project.named(asked.project, asked.label_config), asked.access_token)
        elif model and config.controls.keys().isdisjoint(model.tagger.labels):
            labels = ", ".join(model.tagger.labels)
            raise AlframeError(f"The labelling configuration has none of the model's labels. Add some of: {labels}.")
        return {"model_version": model.version if model else UNTRAINED}

    @calls.post("/predict")
    def predict() -> dict[str, Any]:
        asked = body(Predict)
        config = parse(asked.label_config)
        if mirror:
            mirror.see(Project.named(asked.project, asked.label_config), asked.tasks)
        texts = [config.text(task.data) for task in asked.tasks]
        return {"results": predictions(service, service.newest(PATIENCE), config, texts)}

    @calls.post("/webhook")
    def webhook() -> dict[str, str]:
        event = body(Event)
        if mirror:
            mirror.hear(event)
        return {"status": "ok"}

    return calls
