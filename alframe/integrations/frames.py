"""Texts in, a pandas frame of mentions or relations out."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any

from alframe.errors import AlframeError, missing_extra
from alframe.jobs.predicting import Model
from alframe.models.loading import load
from alframe.models.tagger import Tagger
from alframe.text.documents import Document
from alframe.text.facts import IDENTIFIER

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMNS = {"mention": "str", "label": "str", "start": "int64", "end": "int64", "confidence": "float64"}
Row = dict[str, Any]


def mentions(
    model: Model, texts: Iterable[object], min_confidence: float | None = None, *, thorough: bool = False
) -> "DataFrame":
    """A row for each mention in a column, or in any iterable of texts. It has the index of the text that it is in.

    A text with no mentions has no row, and neither has an empty cell. Each attribute has a column, and one more for
    its confidence. With `thorough`, an encoder reads every word.
    """
    return _frame(_tagger(model, thorough), texts, min_confidence, _mention_rows, COLUMNS)


def relations(
    model: Model, texts: Iterable[object], min_confidence: float | None = None, *, thorough: bool = False
) -> "DataFrame":
    """As `mentions`, with a row for each relation: its name and confidence, and the columns of its head and tail."""
    ends = {f"{end}_{name}": kind for end in ("head", "tail") for name, kind in COLUMNS.items()}
    columns = {"relation": "str", "confidence": "float64"} | ends
    return _frame(_tagger(model, thorough), texts, min_confidence, _relation_rows, columns)


def _tagger(model: Model, thorough: bool) -> Tagger:
    tagger = model if isinstance(model, Tagger) else load(model)
    return tagger.thorough() if thorough else tagger


def _frame(
    tagger: Tagger, texts: Iterable[object], bar: float | None, rows: Callable[[Document], list[Row]], columns: Row
) -> "DataFrame":
    try:
        import pandas as pd
    except ImportError:
        raise missing_extra("`alframe.mentions`", "pandas") from None
    if isinstance(texts, str | bytes | pd.DataFrame):
        raise AlframeError('`mentions` takes many texts. Give one column, as in table["text"], or a list.')
    column = pd.Series(texts if isinstance(texts, pd.Series | Mapping) else list(texts), dtype=object)
    column = column[column.notna().to_numpy()]
    found = list(map(rows, tagger.annotate(map(_document, column), min_confidence=bar)))
    every = list(chain.from_iterable(found))
    names = list(dict.fromkeys(chain(columns, *every)))
    return pd.DataFrame(every, column.index.repeat(list(map(len, found))), names).astype(columns)


def _mention_rows(document: Document) -> list[Row]:
    attributes, rows = document.attributes, []
    for span in document.spans:
        cells = document.text[span.start : span.end], span.label, span.start, span.end, span.confidence
        rows.append(dict(zip(COLUMNS, cells, strict=True)) | ({IDENTIFIER: span.identifier} if span.identifier else {}))
        for name, fact in attributes.get(span, {}).items():
            name = f"attribute_{name}" if name in COLUMNS else name
            rows[-1] |= {name: fact.value, f"{name}_confidence": fact.confidence}
    return rows


def _relation_rows(document: Document) -> list[Row]:
    spans: dict[Any, Row] = dict(zip(document.spans, _mention_rows(document), strict=True))
    return [
        {"relation": fact.name, "confidence": fact.confidence}
        | {
            f"{end}_{name}": cell
            for end, span in (("head", fact.head), ("tail", fact.tail))
            for name, cell in spans[span].items()
        }
        for fact in document.relations
    ]


def _document(cell: object) -> Document:
    if isinstance(cell, Document):
        return cell
    if isinstance(cell, bytes | Iterable) and not isinstance(cell, str):
        raise AlframeError(f"A cell holds {type(cell).__name__}, not text. Give a column of strings.")
    return Document(str(cell))  # pandas reads a cell that has only digits as a number
