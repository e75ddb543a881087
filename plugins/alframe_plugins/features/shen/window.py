"""What the two domains share: trigger lists, and the window of 7 words."""

import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from alframe import AlframeError, Block, Corpus, KeyIndex
from alframe.arrays import Arrays, Ints, mix, pack_strings, unpack_strings

WINDOW = dict.fromkeys(range(-3, 4), 1.0)
Triggers = dict[str, str]  # each trigger, in lower case, with the name of its list


def read_triggers(path: Path) -> Triggers:
    """A file has `[list name]` lines, each followed by triggers of one or two words, between commas or a line each."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise AlframeError(f"{path}: cannot read the triggers ({error}). Give a text file in UTF-8.") from None
    triggers, name = {}, "trigger"
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("[") and line.endswith("]"):
            name = line[1:-1].strip()
        elif not line.startswith("#"):
            for words in filter(None, map(str.split, line.lower().split(","))):
                if len(words) > 2:
                    raise AlframeError(f"{path}, line {number}: {' '.join(words)!r} is too long. Use one or two words.")
                triggers[" ".join(words)] = name
    return triggers


def save_triggers(triggers: Triggers) -> Arrays:
    return {"triggers": pack_strings(list(triggers)), "lists": pack_strings(list(triggers.values()))}


def restore_triggers(arrays: Arrays) -> Triggers:
    return dict(zip(unpack_strings(arrays["triggers"]), unpack_strings(arrays["lists"]), strict=True))


def trigger_features(text: str, triggers: Triggers) -> list[str]:
    """A dimension for the trigger itself, as in the thesis, and one for its list, as in its Table 2.2."""
    return [f"trigger={text}", triggers[text]] if text in triggers else []


def word_types(corpus: Corpus, *values: Ints) -> tuple[Ints, Ints]:
    """The type of each token, and a token of each type. A type is a word with the values that vary by occurrence."""
    types = KeyIndex().add(mix(corpus.words, *values))
    return types, np.unique(types, return_index=True)[1]


def window_block(described: Iterable[list[str]], types: Ints) -> Block:
    """The block for word types with these named features."""
    rows = [sorted({zlib.crc32(name.encode("utf-8", "surrogatepass")) >> 1 for name in names}) for names in described]
    table = np.full((len(rows), max(map(len, rows), default=1)), -1, np.int32)
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return Block(table, types, WINDOW, describes_word=True)
