"""POST /tag and GET /health, with their OpenAPI description."""

from typing import Annotated, Any, Literal, NotRequired

from flask import Blueprint, abort
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from pydantic_core import to_json
from typing_extensions import TypedDict
from werkzeug import Response

import alframe
from alframe.limits import MAX_REQUEST_BYTES, MAX_REQUEST_TEXTS
from alframe.models.familiarity import Watch
from alframe.serving.bodies import body
from alframe.serving.service import Service
from alframe.text.documents import Document
from alframe.text.facts import IDENTIFIER
from alframe.text.statements import Mention

USAGE = 'To tag, POST JSON in UTF-8 to /tag, as in {"texts": ["Mira rode to Tartu."]}.'
UNTRAINED = "There is no model yet. Label some texts in the project, and try again."


class Texts(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    texts: Annotated[list[str], Field(max_length=MAX_REQUEST_TEXTS, examples=[["Mira rode to Tartu."]])]
    min_confidence: Annotated[float | None, Field(ge=0, le=1, description="Leave out spans that are less sure.")] = None


class Span(TypedDict):
    start: Annotated[int, Field(description="Counted in Unicode code points, from 0.")]
    end: Annotated[int, Field(description="The first code point after the span.")]
    label: str
    text: str
    confidence: Annotated[float | None, Field(description="The chance that it is right; null from a 0.1.0 model.")]
    identifier: NotRequired[Annotated[str, Field(description="Of the thing that it names.")]]
    attributes: NotRequired[dict[str, str]]
    confidences: NotRequired[Annotated[dict[str, float], Field(description="Of its attributes and its identifier.")]]


class Relation(TypedDict):
    head: Annotated[int, Field(description="A place in `spans`, from 0.")]
    tail: int
    label: str
    confidence: float | None


class Tagged(TypedDict):
    spans: list[Span]
    relations: NotRequired[Annotated[list[Relation], Field(description="Only from a model that has learned some.")]]


class Documents(TypedDict):
    documents: Annotated[list[Tagged], Field(description="One for each text, in the same order.")]
    model_version: str
    notice: NotRequired[Annotated[str, Field(description="Only if these texts are unlike the training text.")]]


class Health(TypedDict):
    status: Literal["ok", "untrained"]
    labels: list[str]
    has_spans: Annotated[bool, Field(description="False for a model that tags every word.")]
    model_version: str | None
    learning: Annotated[bool, Field(description="Whether a project has answers that its model has yet to learn.")]
    problem: Annotated[str | None, Field(description="What holds a project's learning back, if anything does.")]
    notice: Annotated[str | None, Field(description="Null unless the latest texts are unlike the training text.")]


class Error(TypedDict):
    error: str


def routes(service: Service) -> Blueprint:
    calls = Blueprint("tagging", __name__)

    @calls.post("/tag")
    def tag() -> Response:
        asked = body(Texts, MAX_REQUEST_BYTES, USAGE)
        model = service.newest() or abort(503, service.problem or UNTRAINED)
        tagged = model.tag(map(Document, asked.texts), asked.min_confidence)
        reply: Documents = {
            "documents": list(map(_tagged, tagged)),
            "model_version": model.version,
        }
        (watch := Watch.from_card(model.tagger.card)).see(asked.texts)
        if notice := watch.notice:
            reply["notice"] = notice
        return Response(to_json(reply), mimetype="application/json")

    @calls.get("/health")
    def health() -> Health:
        is_learning, model = service.is_learning, service.model
        return {
            "status": "ok" if model else "untrained",
            "labels": list(model.tagger.labels) if model else [],
            "has_spans": not model or model.tagger.task.spans,
            "model_version": model.version if model else None,
            "learning": is_learning,
            "problem": service.problem,
            "notice": model.notice if model else None,
        }

    calls.add_url_rule("/openapi.json", view_func=openapi)
    return calls


def _tagged(document: Document) -> Tagged:
    shown: Tagged = {"spans": [_span(span, document.text) for span in document.spans]}
    if not document.facts:
        return shown
    places: dict[Any, int] = {span: place for place, span in enumerate(document.spans)}
    for span, named in document.attributes.items():
        record = shown["spans"][places[span]]
        if values := {name: str(fact.value) for name, fact in named.items() if name != IDENTIFIER}:
            record["attributes"] = values
        record["confidences"] = {name: fact.confidence or 0 for name, fact in named.items()}
    if any(fact.value is False for fact in document.facts):
        shown["relations"] = [
            {"head": places[fact.head], "tail": places[fact.tail], "label": fact.name, "confidence": fact.confidence}
            for fact in document.relations
        ]
    return shown


def _span(span: Mention, text: str) -> Span:
    start, end, label = span
    shown: Span = {"start": start, "end": end, "label": label, "text": text[start:end], "confidence": span.confidence}
    if span.identifier:
        shown["identifier"] = span.identifier
    return shown


def openapi() -> dict[str, Any]:
    shapes: list[Any] = [(shape, "validation", TypeAdapter(shape)) for shape in (Texts, Documents, Health, Error)]
    references, schemas = TypeAdapter.json_schemas(shapes, ref_template="#/components/schemas/{model}")

    def holding(shape: type, description: str) -> dict[str, Any]:
        content = {"application/json": {"schema": references[shape, "validation"]}}
        return {"description": description, "content": content}

    tag = {
        "operationId": "tag",
        "summary": "Find the spans in texts.",
        "requestBody": holding(Texts, "The texts.") | {"required": True},
        "responses": {
            "200": holding(Documents, "The spans."),
            "400": holding(Error, "The request is malformed, or has too many texts."),
            "401": holding(Error, "The server has a token, and the request lacks it."),
            "413": holding(Error, f"The request is over {MAX_REQUEST_BYTES:,} bytes."),
            "503": holding(Error, "The project has no model yet."),
        },
    }
    health = {
        "operationId": "health",
        "summary": "Which model is served.",
        "responses": {"200": holding(Health, "It is up.")},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "alframe", "version": alframe.__version__},
        "paths": {"/tag": {"post": tag}, "/health": {"get": health}},
        "components": {"schemas": schemas["$defs"], "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{}, {"token": []}],
    }
