"""Texts as files hold them: characters, and spans that may nest or overlap."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from attrs import Factory, frozen

from alframe.arrays import Ints, offsets_of


class Mention(NamedTuple):
    """A labelled, half-open range of code points."""

    start: int
    end: int
    label: str


@frozen(eq=False)
class Document:
    """One text. Outside the `labelled` character ranges its labels are unknown, which is not "no entities"."""

    text: str
    spans: Sequence[Mention] = ()
    labelled: Sequence[tuple[int, int]] = ()
    meta: dict[str, Any] = Factory(dict)
    tokens: Ints | None = None  # a row a token: its start and end in `text`; None until the text is split
    sentences: Ints | None = None  # the first token of each sentence, then the number of tokens
    columns: Mapping[str, Sequence[str]] = Factory(dict)  # a further value for each token, such as "pos"


def join_tokens(sentences: Sequence[Sequence[str]]) -> Document:
    """The unlabelled document that has a space between these tokens and a line for each sentence."""
    lengths = np.fromiter((len(token) for sentence in sentences for token in sentence), np.int64)
    starts = offsets_of(lengths + 1)[:-1]
    return Document(
        "\n".join(" ".join(sentence) for sentence in sentences if sentence),
        tokens=np.column_stack([starts, starts + lengths]),
        sentences=offsets_of([len(sentence) for sentence in sentences]),
    )
