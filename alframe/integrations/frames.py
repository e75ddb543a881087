"""Texts in, a pandas frame of mentions out."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from alframe.errors import AlframeError, missing_extra
from alframe.jobs import Model
from alframe.models.loading import load
from alframe.models.tagger import Tagger
from alframe.text.documents import Document

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMNS = {"mention": "str", "label": "str", "start": "int64", "end": "int64", "confidence": "float64"}


def mentions(model: Model, texts: Iterable[object], min_confidence: float | None = None) -> "DataFrame":
    """A row for each mention in a column, or in any iterable of texts. It has the index of the text that it is in.

    A text with no mentions has no row, and neither has an empty cell.
    """
    try:
        import pandas as pd
    except ImportError:
        raise missing_extra("`alframe.mentions`", "pandas") from None
    if isinstance(texts, str | bytes | pd.DataFrame):
        raise AlframeError('`mentions` takes many texts. Give one column, as in table["text"], or a list.')
    tagger = model if isinstance(model, Tagger) else load(model)
    column = pd.Series(texts if isinstance(texts, pd.Series | Mapping) else list(texts), dtype=object)
    column = column[column.notna().to_numpy()]
    places, rows, identifiers = [], [], []
    for place, document in enumerate(tagger.annotate(map(_document, column), min_confidence=min_confidence)):
        for span in document.spans:
            places.append(place)
            rows.append((document.text[span.start : span.end], span.label, span.start, span.end, span.confidence))
            identifiers.append(span.identifier)
    frame = pd.DataFrame(rows, column.index.take(places), list(COLUMNS)).astype(COLUMNS)
    return frame.assign(identifier=identifiers) if any(identifiers) else frame


def _document(cell: object) -> Document:
    if isinstance(cell, Document):
        return cell
    if isinstance(cell, bytes | Iterable) and not isinstance(cell, str):
        raise AlframeError(f"A cell holds {type(cell).__name__}, not text. Give a column of strings.")
    return Document(str(cell))  # pandas reads a cell that has only digits as a number
