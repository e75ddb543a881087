"""Hugging Face's token classification records: a sentence a line, with a tag for each token."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from alframe import Document, InputFile, OutputFile, join_tokens
from alframe_plugins.formats import marks, records
from alframe_plugins.formats.checks import BadRecord, Record, checked_ranges, typed
from alframe_plugins.formats.fields import text_fields
from alframe_plugins.formats.json_output import beside, spooled, write_records
from alframe_plugins.formats.literals import whole_number
from alframe_plugins.formats.records import JsonFormat
from alframe_plugins.formats.shapes import holds_spans
from alframe_plugins.formats.tagging import tagged
from alframe_plugins.formats.tags import PLAIN_TAG, TagReader, are_span_tags, note_no_tags, with_tags

TOKEN_KEYS = ("tokens", "words")
TASK_KEYS = {"entity": ("ner_tags", "ner"), "chunk": ("chunk_tags",), "pos": ("pos_tags", "upos", "pos")}
ANY_KEYS = ("labels", "tags", "label")
TAG_KEYS = (*(key for keys in TASK_KEYS.values() for key in keys), *ANY_KEYS)
BETWEEN_TAGS = re.compile(r"[\s,\x02]+")
GUESSED = "guessed_tokens"  # ranges of tokens


class HuggingFace(JsonFormat):
    """Hugging Face's JSON Lines: `tokens`, with `ner_tags`, `labels` or `tags`. Numbered tags need --tag-names."""

    def claims(self, file: InputFile) -> float:
        def has_tags_or_tokens(record: Record) -> bool:
            key, tags = _token_key(record, file), _tag_key(record, file, unusual)
            if isinstance(words := record.get(key), str):
                return tags is not None and not has_spans and _places(words, len(_tags(record[tags]))) is not None
            is_split = isinstance(words, list) and bool(words) and isinstance(words[0], str)
            return is_split and (bool(tags) or (key in TOKEN_KEYS and not ("text" in record or has_spans)))

        sample, unusual = records.sample(file), _unusual_key(file)
        has_spans = any(key == "spans" or holds_spans(key, value) for record in sample for key, value in record.items())
        return 3.2 * any(map(has_tags_or_tokens, sample))

    def workplace(self, file: InputFile) -> None:
        return None

    def documents(self, file: InputFile) -> Iterator[Document]:
        unusual = _unusual_key(file)
        lists = (_tags(record[key]) for record in records.sample(file) if (key := _tag_key(record, file, unusual)))
        sampled = [tag for tags in lists for tag in tags if isinstance(tag, str) and not tag.isdecimal()]
        reader = TagReader.like(sampled or file.tag_names, file.task.spans)
        return records.documents(file, lambda _, record: _document(record, reader, file, unusual))

    def write(self, documents: Iterable[Document], file: OutputFile) -> None:
        """If any record has guesses, all have the key, since `datasets` wants the same columns in each."""
        with spooled(_records(documents, file)) as spool:
            blank: Record = {GUESSED: []} if any(GUESSED in record for record in spool) else {}
            write_records(file, (record if GUESSED in record else record | blank for record in spool))


def listed_tags(value: object) -> list[str]:
    """The span tags that a list or a string holds; none if it holds anything else."""
    tags = BETWEEN_TAGS.split(value.strip()) if isinstance(value, str) and PLAIN_TAG.match(value) else value
    return tags if isinstance(tags, list) and are_span_tags(tags) else []


def _tags(value: Any) -> list[Any]:
    return value if isinstance(value, list) else listed_tags(value)


def _token_key(record: Record, file: InputFile) -> str:
    """The field with the tokens, or else with the text."""
    for key in (*file.text_columns[:1], *TOKEN_KEYS, "token"):
        if key in record:
            return key
    return [*text_fields(record), TOKEN_KEYS[0]][0]


def _unusual_key(file: InputFile) -> str | None:
    """The first field, of any other name, in which the first records have nothing but span tags."""
    sample = records.sample(file) if file.task.column == "entity" else []
    for key in (key for key in (sample[0] if sample else ()) if key not in (*TAG_KEYS, _token_key(sample[0], file))):
        lists = [listed_tags(record[key]) for record in sample if record.get(key)]
        if all(lists) and any(len(tags) > 1 for tags in lists):
            return key
    return None


def _tag_key(record: Record, file: InputFile, unusual: str | None) -> str | None:
    keys = (
        [file.label_column] if file.label_column else [*TASK_KEYS.get(file.task.column, ()), *ANY_KEYS, unusual or ""]
    )
    words = record.get(_token_key(record, file))
    return next((key for key in keys if _are_tags(record.get(key), words)), None)


def _are_tags(value: object, words: object) -> bool:
    if isinstance(value, str) or isinstance(words, str):  # a text's other labels, such as its topics, are no tags
        return bool(listed_tags(value))
    return isinstance(value, list) and (not isinstance(value[0], list | dict) if value else not words)


def _places(text: str, count: int) -> list[tuple[int, int]] | None:
    """The text's words, or else its characters, if there are so many."""
    found = ([word.span() for word in re.finditer(pattern, text)] for pattern in (r"[^\s\x02]+", r"\S"))
    return next((places for places in found if len(places) == count), None)


def _split(words: Any, key: str, count: int) -> Document:
    if isinstance(words, str):
        words = words.replace("\x02", " ")  # PaddleNLP's separator
        places = _places(words, count)
        return Document(words, tokens=np.array(places), sentences=np.array([0, count])) if places else Document(words)
    if set(map(type, words)) - {str}:
        raise BadRecord(f"the field {key!r} must be a list of strings. Correct it.")
    return join_tokens([words])


def _document(record: Record, reader: TagReader, file: InputFile, unusual: str | None) -> Document:
    token_key, tag_key = _token_key(record, file), _tag_key(record, file, unusual)
    words = typed(record, token_key, list if token_key in TOKEN_KEYS and tag_key is None else list | str)
    tags = _named(_tags(record[tag_key]), file) if tag_key else []
    lists = [key for key in TAG_KEYS if key in record and (key == tag_key or _are_tags(record[key], words))]
    meta = records.other_fields(record, (token_key, tag_key or token_key, GUESSED, *lists))
    document = _split(words, token_key, len(tags))
    document.meta.update(meta)
    if tag_key is None:
        if file.label_column:
            typed(record, file.label_column, list)
        note_no_tags(file, "records", bool(lists))
        return document
    if document.tokens is None:
        file.notes.add(f"texts read as unlabelled, since {tag_key[:40]!r} does not have a tag for each of their words")
        return document
    if len(tags) != len(document.tokens):
        raise BadRecord(f"there are {len(words)} tokens but {len(tags)} tags. Give each token one.")
    labelled = with_tags(document, tags, reader, file)
    if runs := typed(record, GUESSED, list, None):
        return marks.with_guessed_tokens(labelled, checked_ranges(runs, len(tags)), file.name)
    return labelled


def _named(tags: list[Any], file: InputFile) -> list[str]:
    """Each tag that is a number gets its name."""
    if not set(map(type, tags)).isdisjoint((list, dict)):
        raise BadRecord("a tag is a list or an object. Give each token one tag.")
    names = {tag: _name(tag, file) for tag in dict.fromkeys(tags)}
    return list(map(names.__getitem__, tags))


def _name(tag: Any, file: InputFile) -> str:
    if isinstance(tag, str) and not tag.isdecimal():
        return tag
    if tag is None or tag == -100:  # what Transformers leaves out of its loss
        return "_"
    if not (type(number := whole_number(tag)) is int and 0 <= number < len(file.tag_names)):
        lacks = f"--tag-names has none for {tag!r:.20}" if file.tag_names else "the file does not name them"
        raise BadRecord(f"the tags are numbers, and {lacks}. List them all in order, as in --tag-names O,B-PER,I-PER.")
    return file.tag_names[number]


def _records(documents: Iterable[Document], file: OutputFile) -> Iterator[Record]:
    key, reserved = TASK_KEYS.get(file.task.column, ANY_KEYS)[0], (*TOKEN_KEYS, *TAG_KEYS, "spans", "data", "answer")
    for document, sentences in tagged(documents, file, whole=True):
        for words, tags, guessed in sentences:
            record: Record = {"tokens": words, key: tags}
            if any(guessed):
                record[GUESSED] = marks.runs_of(guessed)
            yield beside(record, document.meta, (*reserved, GUESSED))
