"""What Label Studio sends, as far as it matters here."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field


class User(BaseModel):
    id: int = 0
    email: str = ""


class Annotation(BaseModel):
    id: int
    task: int | None = None
    result: list[dict[str, Any]] | None = None
    completed_by: int | User | None = None
    created_username: str = ""  # as in "Mira Lind mira@example.org, 2"; a webhook lacks it
    was_cancelled: bool = False
    ground_truth: bool = False
    lead_time: float | None = Field(None, allow_inf_nan=False)


class Task(BaseModel):
    id: int = 0  # Label Studio counts from 1, and so this is one that it does not have
    data: dict[str, Any] = {}
    annotations: list[Annotation] = []
    is_labeled: bool = False


class Project(BaseModel):
    id: int
    label_config: str | None = None
    created_at: datetime | None = None

    @classmethod
    def named(cls, name: str, label_config: str | None) -> "Project":
        """From the form "7.1767225600": its number, and when it was made."""
        number, _, created = name.partition(".")
        return cls.model_validate({"id": number, "label_config": label_config, "created_at": created or None})


class _About(BaseModel):
    project: str = Field("0", pattern=r"^\d{1,15}(\.\d{1,10})?$", coerce_numbers_to_str=True)


class Setup(_About):
    label_config: str = Field(alias="schema")
    access_token: str | None = Field(None, repr=False)


class Predict(_About):
    tasks: list[Task]
    label_config: str


class Event(BaseModel):
    action: str
    project: Project | None = None
    annotation: Annotation | list[Annotation] = []
    annotations: list[Annotation] = []
    task: Task | list[Task] = []
    tasks: list[Task] = []


class Page(BaseModel):
    total: int
    tasks: list[Task]


class Version(BaseModel):
    model_version: str | None
    latest: datetime
    count: int


class Versions(BaseModel):
    static: list[Version]


class Grant(BaseModel):
    access: str = Field(pattern=r"^[\w.-]+$", repr=False)
