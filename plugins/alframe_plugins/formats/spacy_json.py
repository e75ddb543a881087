"""The JSON that spaCy 2 trained from."""

from collections.abc import Iterator

from attrs import evolve

from alframe import Document, InputFile, join_tokens
from alframe_plugins.formats import records
from alframe_plugins.formats.checks import Record, typed
from alframe_plugins.formats.tags import TagReader, with_tags


class SpacyJson:
    """spaCy 2's training JSON: paragraphs of sentences of tokens, each with `orth`, `tag` and `ner`."""

    suffixes = records.JSON_SUFFIXES

    def claims(self, file: InputFile) -> int:
        paragraphs = (record.get("paragraphs") for record in records.sample(file))
        first = next((some[0] for some in paragraphs if isinstance(some, list) and some), None)
        return 4 * (isinstance(first, dict) and "sentences" in first)

    def read(self, file: InputFile) -> Iterator[Document]:
        reader = TagReader(file.task.spans)
        return records.documents(file, lambda _, record: _document(record, reader, file))


def _document(record: Record, reader: TagReader, file: InputFile) -> Document:
    paragraphs = typed(record, "paragraphs", list)
    sentences = [typed(one, "tokens", list) for paragraph in paragraphs for one in typed(paragraph, "sentences", list)]
    sentences = [kept for some in sentences if (kept := [token for token in some if typed(token, "orth", str).strip()])]
    document = join_tokens([[token["orth"] for token in sentence] for sentence in sentences])
    key = file.label_column or {"entity": "ner", "pos": "tag"}.get(file.task.column, "")
    tags = [typed(token, key, str, "") or "_" for sentence in sentences for token in sentence]
    document = evolve(document, meta=records.other_fields(record, ["paragraphs"]))
    return with_tags(document, tags if set(tags) - {"_"} else None, reader, file)
