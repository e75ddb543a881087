"""The files that spaCy 2 trained from, and those that `spacy convert` takes."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from alframe import Document, InputFile, join_tokens
from alframe_plugins.formats import records
from alframe_plugins.formats.records import BadRecord, Record, typed
from alframe_plugins.formats.tags import OUTSIDE, SPAN_TAG, BadTag, TagReader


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


class InlineTags:
    """A sentence a line, and each word with its tags after bars, as in Mira|NNP|B-PER left|VBD|O."""

    suffixes = (".iob", ".txt")

    def claims(self, file: InputFile) -> float:
        lines = [line.split() for line in file.head_lines[:50] if line.strip()]
        tags = [word.rpartition("|")[2] * ("|" in word[1:]) for words in lines for word in words[:100]]
        are_tags = sum(tag in OUTSIDE or bool(SPAN_TAG.fullmatch(tag)) for tag in tags) > 0.8 * len(tags)
        return 3.5 * (are_tags and len(tags) > 1.5 * len(lines))

    def read(self, file: InputFile) -> Iterator[Document]:
        reader = TagReader(file.task.spans)
        first = next((line.split()[0] for line in file.head_lines if line.strip()), "")
        width = min(max(first[1:].count("|"), 1), 2)
        for number, line in enumerate(file.lines(), 1):
            if not (rows := [word.rsplit("|", width) for word in line.split()]) or rows[0][0] == "-DOCSTART-":
                continue
            if bad := next((row for row in rows if len(row) <= width or not row[0]), None):
                cause = f"{'|'.join(bad)[:40]!r} is not a word with its tags"
                raise file.error(number, f"{cause}. Write it as in {'Mira|NNP|B-PER' if width > 1 else 'Mira|B-PER'}.")
            words, *columns = zip(*rows, strict=True)
            tags = columns[-1] if file.task.column == "entity" else columns[0] * (width > 1 and not file.task.spans)
            with records.at_line(file, number):
                yield _labelled(join_tokens([words]), tags, reader, file)


def _document(record: Record, reader: TagReader, file: InputFile) -> Document:
    paragraphs = typed(record, "paragraphs", list)
    sentences = [typed(one, "tokens", list) for paragraph in paragraphs for one in typed(paragraph, "sentences", list)]
    sentences = [kept for some in sentences if (kept := [token for token in some if typed(token, "orth", str).strip()])]
    document = join_tokens([[token["orth"] for token in sentence] for sentence in sentences])
    key = file.label_column or {"entity": "ner", "pos": "tag"}.get(file.task.column, "")
    tags = [typed(token, key, str, "") or "_" for sentence in sentences for token in sentence]
    document = evolve(document, meta=records.other_fields(record, ["paragraphs"]))
    return _labelled(document, tags * (set(tags) != {"_"}), reader, file)


def _labelled(document: Document, tags: Sequence[str], reader: TagReader, file: InputFile) -> Document:
    if not tags:
        file.notes.add(f"texts read as unlabelled, since they have no {file.task.column} tags (see --task)")
        return document
    try:
        return reader.label(document, tags)
    except BadTag as bad:
        raise BadRecord(f"at token {bad.args[0] + 1}, {bad.args[1]}") from None
