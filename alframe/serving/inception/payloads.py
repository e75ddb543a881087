"""What INCEpTION sends, as far as it matters here."""

from pydantic import BaseModel, Field


class Metadata(BaseModel):
    layer: str
    feature: str
    project: int = Field(0, alias="projectId")
    anchoring: str = Field("tokens", alias="anchoringMode")


class Cas(BaseModel):
    xmi: str
    name: int | str = Field(alias="documentId")
    user: str = Field(alias="userId")


class _Request(BaseModel):
    type_system: str = Field(alias="typeSystem")
    metadata: Metadata


class Predict(_Request):
    document: Cas


class Train(_Request):
    documents: list[Cas]
