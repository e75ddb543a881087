"""Which fields of a table or a record hold the text."""

from collections.abc import Iterable, Sequence

TEXT_NAMES = ("text", "abstract", "body", "content", "sentence", "document", "description", "title")
TITLES = ("title", "article title", "document title")
JOINER = "\n\n"


def text_fields(names: Iterable[str], chosen: Sequence[str] = ()) -> list[str]:
    """The `chosen` ones, in any letter case; or else the likeliest, with the title before an abstract."""
    by_name = {name.strip().lower(): name for name in reversed(list(names))}
    if chosen:
        return [by_name[name.lower()] for name in chosen] if all(name.lower() in by_name for name in chosen) else []
    found = [name for name in TEXT_NAMES if name in by_name][:1]
    if found == ["abstract"]:
        found[:0] = [name for name in TITLES if name in by_name][:1]
    return [by_name[name] for name in found]
