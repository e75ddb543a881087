"""Ways to split raw text into words and sentences."""

from alframe import Register, Splitter, hookimpl
from alframe_plugins.splitters.spaces import Spaces
from alframe_plugins.splitters.spacy_tokens import SpacyTokens


def default() -> Splitter:
    """Rules that need no language: for prose in any script, wrapped or not."""
    return Splitter()


@hookimpl
def alframe_register(register: Register) -> None:
    register("splitter", "default", default)
    register("splitter", "spaces", Spaces)
    register("splitter", "spacy", SpacyTokens)
