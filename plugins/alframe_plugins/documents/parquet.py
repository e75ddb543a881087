"""Parquet tables, read as records."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from attrs import evolve

from alframe import Document, InputFile, missing_extra
from alframe_plugins.formats.budget import LOCKED, Budgeted
from alframe_plugins.formats.rows import NO_TEXT, record_documents

ROWS_AT_ONCE = 256


class Parquet(Budgeted):
    """Parquet: each row is read as a JSON record would be, with its text, or its tokens and tags."""

    suffixes, kind = (".parquet",), "a Parquet file"

    def claims(self, file: InputFile) -> int:
        return 5 * (file.suffix == ".parquet" or (file.magic.startswith(b"PAR1") and not file.is_text))

    def parse(self, file: InputFile) -> Iterator[Document]:
        try:
            from pyarrow import BufferReader, parquet
        except ImportError:
            raise missing_extra(f"{file.path}: reading Parquet", "parquet") from None
        if file.magic.startswith(b"PARE"):
            raise file.error(None, LOCKED)
        table = parquet.ParquetFile(BufferReader(file.data()))

        def records() -> Iterator[tuple[int, Any]]:
            batches = table.iter_batches(ROWS_AT_ONCE, use_threads=False)
            return enumerate((_plain(row) for batch in batches for row in batch.to_pylist()), 1)

        for document in record_documents(evolve(file, tag_names=file.tag_names or _tag_names(file, table)), records):
            if document.text.strip():
                yield document
            else:
                file.notes.add(NO_TEXT)


def _tag_names(file: InputFile, table: Any) -> tuple[str, ...]:
    """Hugging Face's datasets store their tags as numbers, and the names in the schema."""
    with suppress(KeyError, TypeError, ValueError, AttributeError):
        features = json.loads(table.schema_arrow.metadata[b"huggingface"])["info"]["features"]
        column = file.label_column or {"entity": "ner_tags", "chunk": "chunk_tags"}.get(file.task.column, "pos_tags")
        named = {key: value for key, value in features.items() if "names" in _item(value)}
        return tuple(map(str, _item(named[column if len(named) != 1 else next(iter(named))])["names"]))
    return ()


def _item(feature: Any) -> Any:
    return feature[0] if isinstance(feature, list) else feature.get("feature", {})


def _plain(row: Any) -> Any:
    """As JSON can hold it."""
    return json.loads(json.dumps(row, default=_as_text), parse_constant=lambda _: None)


def _as_text(value: Any) -> str | None:
    """Older writers store text as bytes. Other bytes, such as a picture, are no use here."""
    with suppress(UnicodeError):
        return value.decode() if isinstance(value, bytes) else str(value)
    return None
