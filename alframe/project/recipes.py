"""Which recipe and strategy a project uses, and how it keeps them."""

import os
from typing import Any

import numpy as np

from alframe.errors import AlframeError
from alframe.framework.recipes import Naming, Recipe, load_recipe
from alframe.framework.registry import Registry
from alframe.text.corpus import Corpus

# These make up about a seventh of English prose, and next to nothing of other languages.
ENGLISH = frozenset(["the", "of", "and", "to", "with", "that", "for", "was", "is", "it", "you"])
ENGLISH_SHARE = 0.05
USUAL_STRATEGY = "minutes"


def best_recipe(registry: Registry, pool: Corpus, task: str) -> str:
    """An encoder recipe that suits the language (any, if there is no text yet), or the default if none can run."""
    english = np.array([word.lower() in ENGLISH for word in pool.vocabulary], bool)[pool.words]
    name = "encoder" if english.sum() > ENGLISH_SHARE * len(english) else "encoder-multilingual"
    return name if can_run(registry, name, task) else "default"


def can_run(registry: Registry, name: str, task: str) -> bool:
    try:
        stored_recipe(registry, name, task)
    except AlframeError:
        return False
    return True


def stored_recipe(registry: Registry, source: str | os.PathLike[str], task: str) -> Any:
    """A recipe that can run here, as its name or as a table that needs no file."""
    recipe = _checked(registry, load_recipe(registry, source, task))
    return source if _is_named(registry, "recipe", source) else recipe.table()


def stored_strategy(registry: Registry, source: str | os.PathLike[str], task: str) -> Any:
    recipe = _checked(registry, load_recipe(registry, "default", task, source))
    return source if _is_named(registry, "strategy", source) else recipe.table()["strategy"]


def strategy_for(registry: Registry, recipe: Naming, task: str) -> str | None:
    """People pay in minutes, so that strategy takes the default's place. A recipe that chose another keeps it."""
    chosen, usual = (load_recipe(registry, recipe, task, strategy).strategy for strategy in (None, "default"))
    return USUAL_STRATEGY if chosen == usual else None


def _checked(registry: Registry, recipe: Recipe) -> Recipe:
    for kind, spec in recipe.specs():
        registry.create(kind, spec)
    return recipe


def _is_named(registry: Registry, kind: str, source: object) -> bool:
    return source in {entry.name for entry in registry.entries(kind)}
