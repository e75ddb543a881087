"""Hugging Face's token classification records: a sentence a line, with a tag for each token."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from attrs import evolve

from alframe import Document, InputFile, OutputFile, bridge_spaces, join_tokens
from alframe_plugins.formats import marks, records
from alframe_plugins.formats.records import BadRecord, JsonFormat, Record, checked_ranges, typed
from alframe_plugins.formats.shapes import holds_spans
from alframe_plugins.formats.tagging import tagged
from alframe_plugins.formats.tags import BadTag, TagReader

TOKEN_KEYS = ("tokens", "words")
OWN_KEYS = {"entity": ("ner_tags", "ner"), "chunk": ("chunk_tags",), "pos": ("pos_tags", "upos", "pos")}
ANY_KEYS = ("labels", "tags", "label")
TAG_KEYS = (*(key for keys in OWN_KEYS.values() for key in keys), *ANY_KEYS)
GUESSED = "guessed_tokens"  # ranges of tokens


class HuggingFace(JsonFormat):
    """Hugging Face's JSON Lines: `tokens`, with `ner_tags`, `labels` or `tags`. Numbered tags need --tag-names."""

    def claims(self, file: InputFile) -> float:
        def is_own(record: Record) -> bool:
            words = record.get(_token_key(record, file))
            is_split = isinstance(words, list) and bool(words) and isinstance(words[0], str)
            return is_split and (bool(_tag_key(record, file)) or not ("text" in record or has_spans))

        sample = records.sample(file)
        has_spans = any(key == "spans" or holds_spans(key, value) for record in sample for key, value in record.items())
        return 3.2 * any(map(is_own, sample))

    def workplace(self, file: InputFile) -> None:
        return None

    def documents(self, file: InputFile) -> Iterator[Document]:
        lists = (record[key] for record in records.sample(file) if (key := _tag_key(record, file)))
        sampled = [tag for tags in lists for tag in tags if isinstance(tag, str) and not tag.isdecimal()]
        reader = TagReader.like(sampled or file.tag_names, file.task.spans)
        return records.documents(file, lambda _, record: _document(record, reader, file))

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        """If any record has guesses, all have the key, since `datasets` wants the same columns in each."""
        with records.Spool() as spool:
            for record in _records(documents, file):
                spool.add(record)
            blank: Record = {GUESSED: []} if GUESSED in spool.keys else {}
            records.write_records(file, (record if GUESSED in record else record | blank for record in spool))


def _token_key(record: Record, file: InputFile) -> str:
    return next((key for key in (*file.text_columns[:1], *TOKEN_KEYS) if key in record), TOKEN_KEYS[0])


def _tag_key(record: Record, file: InputFile) -> str | None:
    keys = [file.label_column] if file.label_column else [*OWN_KEYS.get(file.task.column, ()), *ANY_KEYS]
    return next((key for key in keys if _are_tags(record.get(key), record.get(_token_key(record, file)))), None)


def _are_tags(value: object, words: object) -> bool:
    return isinstance(value, list) and (not isinstance(value[0], list | dict) if value else not words)


def _document(record: Record, reader: TagReader, file: InputFile) -> Document:
    token_key, tag_key = _token_key(record, file), _tag_key(record, file)
    words = typed(record, token_key, list)
    if set(map(type, words)) - {str}:
        raise BadRecord(f"the field {token_key!r} must be a list of strings. Correct it.")
    lists = [key for key in TAG_KEYS if _are_tags(record.get(key), words)]
    meta = records.other_fields(record, (token_key, tag_key or token_key, GUESSED, *lists))
    document = evolve(join_tokens([words]), meta=meta)
    if tag_key is None:
        if file.label_column:
            typed(record, file.label_column, list)
        file.notes.add(
            f"records read as unlabelled, since they have no {file.task.column} tags (see --task)", bool(lists)
        )
        return document
    tags = [_named(tag, file) for tag in record[tag_key]]
    if len(tags) != len(words):
        raise BadRecord(f"there are {len(words)} tokens but {len(tags)} tags. Give each token one.")
    try:
        document = reader.label(document, tags)
    except BadTag as bad:
        raise BadRecord(f"at token {bad.args[0] + 1}, {bad.args[1]}") from None
    assert document.tokens is not None
    runs = checked_ranges(typed(record, GUESSED, list, []), len(words))
    guessed = [(int(document.tokens[a, 0]), int(document.tokens[b - 1, 1])) for a, b in runs if a < b]
    return marks.with_guesses(document, bridge_spaces(guessed, document.text), file.name)


def _named(tag: Any, file: InputFile) -> str:
    if isinstance(tag, str) and not tag.isdecimal():
        return tag
    if tag is None or tag == -100:  # what Transformers leaves out of its loss
        return "_"
    if not file.tag_names:
        raise BadRecord(
            "the tags are numbers, and the file does not name them. "
            "List them in order, as in --tag-names O,B-PER,I-PER."
        )
    if str(tag) not in map(str, range(len(file.tag_names))):
        raise BadRecord(
            f"the tag {tag!r:.20} is not among the {len(file.tag_names)} of --tag-names. List them all, from 0."
        )
    return file.tag_names[int(tag)]


def _records(documents: Iterable[Document], file: OutputFile) -> Iterator[Record]:
    key, reserved = OWN_KEYS.get(file.task.column, ANY_KEYS)[0], (*TOKEN_KEYS, *TAG_KEYS, "spans", "data", "answer")
    for document, sentences in tagged(documents, file, whole=True):
        for words, tags, guessed in sentences:
            record: Record = {"tokens": words, key: tags}
            if any(guessed):
                record[GUESSED] = np.flatnonzero(np.diff(guessed, prepend=False, append=False)).reshape(-1, 2)
            yield records.beside(record, document.meta, (*reserved, GUESSED))
