"""The calls under /api/, by what they are about. Importing a module adds its calls to `routing.CALLS`."""

from alframe.web.calls import (
    answers,
    documents,
    facts,
    history,
    progress,
    questions,
    redaction,
    results,
    search,
    settings,
    team,
    tokens,
)

__all__ = [
    "answers",
    "documents",
    "facts",
    "history",
    "progress",
    "questions",
    "redaction",
    "results",
    "search",
    "settings",
    "team",
    "tokens",
]
