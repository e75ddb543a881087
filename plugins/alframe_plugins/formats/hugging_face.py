"""Hugging Face's token classification records: a sentence a line, with a tag for each token."""

from collections.abc import Iterable, Iterator
from typing import Any

from attrs import evolve

from alframe import Document, InputFile, OutputFile, join_tokens
from alframe_plugins.formats import records
from alframe_plugins.formats.records import BadRecord, Record, typed
from alframe_plugins.formats.tags import BadTag, TagReader, are_bare, tagged

TOKEN_KEYS = ("tokens", "words")
OWN_KEYS = {"entity": ("ner_tags", "ner"), "chunk": ("chunk_tags",), "pos": ("pos_tags", "upos", "pos")}
ANY_KEYS = ("labels", "tags", "label")
TAG_KEYS = (*(key for keys in OWN_KEYS.values() for key in keys), *ANY_KEYS)


class HuggingFace:
    """Hugging Face's JSON Lines: `tokens`, with `ner_tags`, `labels` or `tags`. Numbered tags need --tag-names."""

    suffixes = records.JSON_SUFFIXES
    writes = ()

    def claims(self, file: InputFile) -> float:
        def is_own(record: Record) -> bool:
            words = record.get(_token_key(record, file))
            is_split = isinstance(words, list) and bool(words) and isinstance(words[0], str)
            return is_split and "spans" not in record and ("text" not in record or bool(_tag_key(record, file)))

        return 3.2 * any(map(is_own, records.sample(file)))

    def read(self, file: InputFile) -> Iterator[Document]:
        lists = (record[key] for record in records.sample(file) if (key := _tag_key(record, file)))
        sampled = [tag for tags in lists for tag in tags if isinstance(tag, str)]
        reader = TagReader(file.task.spans, are_bare(sampled or file.tag_names))
        return records.documents(file, lambda record: _document(record, reader, file))

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        records.write_records(file, _records(documents, file))


def _token_key(record: Record, file: InputFile) -> str:
    return next((key for key in (*file.text_columns[:1], *TOKEN_KEYS) if key in record), TOKEN_KEYS[0])


def _tag_key(record: Record, file: InputFile) -> str | None:
    keys = [file.label_column] if file.label_column else [*OWN_KEYS.get(file.task.column, ()), *ANY_KEYS]
    return next((key for key in keys if isinstance(record.get(key), list)), None)


def _document(record: Record, reader: TagReader, file: InputFile) -> Document:
    token_key, tag_key = _token_key(record, file), _tag_key(record, file)
    words = typed(record, token_key, list)
    if set(map(type, words)) - {str}:
        raise BadRecord(f"the field {token_key!r} must be a list of strings. Correct it.")
    lists = [key for key in TAG_KEYS if isinstance(record.get(key), list)]
    document = evolve(
        join_tokens([words]), meta=records.other_fields(record, (token_key, tag_key or token_key, *lists))
    )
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
        return reader.label(document, tags)
    except BadTag as bad:
        raise BadRecord(f"at token {bad.args[0] + 1}, {bad.args[1]}") from None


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
    key = OWN_KEYS.get(file.task.column, ANY_KEYS)[0]
    for document, words, tags in tagged(documents, file):
        for own_words, own_tags in zip(words, tags, strict=True):
            if "_" in own_tags:
                file.notes.add("sentences left out as not fully labelled (see --fill)")
            else:
                reserved = (*TOKEN_KEYS, *TAG_KEYS, "spans", "data", "answer")
                yield records.beside({"tokens": own_words, key: own_tags}, document.meta, reserved)
