"""Which recipe a project uses, and how it keeps it."""

import os
from typing import Any

import numpy as np

from alframe import AlframeError, Corpus, Registry, load_recipe

# These make up about a seventh of English prose, and next to nothing of other languages.
ENGLISH = frozenset(["the", "of", "and", "to", "with", "that", "for", "was", "is", "it", "you"])
ENGLISH_SHARE = 0.05


def best_recipe(registry: Registry, pool: Corpus, task: str) -> str:
    """An encoder recipe that suits the language, if it can run here, and otherwise the default."""
    english = np.array([word.lower() in ENGLISH for word in pool.vocabulary], bool)[pool.words]
    name = "encoder" if english.sum() >= ENGLISH_SHARE * len(english) else "encoder-multilingual"
    return name if can_run(registry, name, task) else "default"


def can_run(registry: Registry, name: str, task: str) -> bool:
    try:
        stored_recipe(registry, name, task)
    except AlframeError:
        return False
    return True


def stored_recipe(registry: Registry, source: str | os.PathLike[str], task: str) -> Any:
    """A recipe that can run here, as its name or as a table that needs no file."""
    recipe = load_recipe(registry, source, task)
    for kind, spec in recipe.specs():
        registry.create(kind, spec)
    return source if source in {entry.name for entry in registry.entries("recipe")} else recipe.table()
