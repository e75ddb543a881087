"""Parquet tables, read as records."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from attrs import evolve

from alframe import Document, InputFile, missing_extra
from alframe.limits import MAX_COLUMNS, MAX_UNPACKED_RATIO
from alframe_plugins.documents.damage import locked, parsing
from alframe_plugins.formats.rows import record_documents

KIND = "a Parquet file"
ROWS_AT_ONCE = 256


class Parquet:
    """Parquet: each row is read as a JSON record would be, with its text, or its tokens and tags."""

    suffixes = (".parquet",)

    def claims(self, file: InputFile) -> int:
        return 5 * (file.suffix == ".parquet" or (file.magic.startswith(b"PAR1") and not file.is_text))

    def read(self, file: InputFile) -> Iterator[Document]:
        try:
            from pyarrow import BufferReader, parquet
        except ImportError:
            raise missing_extra(f"{file.path}: reading Parquet", "parquet") from None
        content = file.data()
        if content.startswith(b"PARE"):
            raise locked(file)
        with parsing(file, KIND):
            table = parquet.ParquetFile(BufferReader(content))
            if table.metadata.num_columns > MAX_COLUMNS:
                raise file.error(None, f"it is over the limit of {MAX_COLUMNS:,} columns. Save fewer of them.")
            unpacked = sum(table.metadata.row_group(i).total_byte_size for i in range(table.num_row_groups))
            file.check_unpacked(unpacked)
            file = evolve(file, tag_names=file.tag_names or _tag_names(file, table))
        # A long text can be stored once for many rows, and a batch would hold a copy for each.
        size = 1 if unpacked > MAX_UNPACKED_RATIO * len(content) else ROWS_AT_ONCE
        for document in record_documents(file, lambda: _records(file, table, size)):
            if document.text.strip():
                yield document
            else:
                file.notes.add("rows left out because they have no text")


def _records(file: InputFile, table: Any, size: int) -> Iterator[tuple[int, dict[str, Any]]]:
    number = unpacked = 0
    with parsing(file, KIND):
        for batch in table.iter_batches(size, use_threads=False):
            file.check_unpacked(unpacked := unpacked + batch.nbytes + batch.num_rows)
            batch.validate(full=True)
            for row in batch.to_pylist():
                yield (number := number + 1), _plain(row)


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


def _plain(value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, bytes):  # older writers store text so; anything else, such as a picture, is no use here
        with suppress(UnicodeError):
            return value.decode()
        return None
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if value is None or isinstance(value, str | int | float) else str(value)
