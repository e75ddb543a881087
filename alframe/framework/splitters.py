"""Splitters by name."""

from alframe.framework.registry import Registry, Spec
from alframe.text.splitting import DEFAULT, Splitter


def load_splitter(name: str = DEFAULT, registry: Registry | None = None) -> Splitter:
    """The splitter of a plugin, such as "spaces". A language follows a colon, as in "spacy:de"."""
    plugin, _, language = name.partition(":")
    made = (registry or Registry()).create("splitter", Spec(plugin, {"language": language} if language else {}))
    return made if isinstance(made, Splitter) and name == DEFAULT else Splitter(name=name, plugin=made)
