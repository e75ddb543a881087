"""The thesis's similarity of words and of entities."""

from alframe import Register, hookimpl
from alframe_plugins.similarity.spans import WarpingSimilarity


@hookimpl
def alframe_register(register: Register) -> None:
    register("similarity", "dtw", WarpingSimilarity)
