"""A sentence a line, and each word with its tags, as in Mira|NNP|B-PER or Mira/PERSON."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from alframe import Document, InputFile, join_tokens
from alframe.limits import MAX_SENTENCE_WORDS
from alframe_plugins.formats.checks import at_line
from alframe_plugins.formats.tags import OUTSIDE, TagReader, are_span_tags, with_tags

SEPARATORS = "|/_"
SAMPLE_LINES = 200


class InlineTags:
    """A sentence a line, and each word with its tags after |, / or _, as in Mira|NNP|B-PER or Mira/PERSON left/O."""

    suffixes = (".iob", ".txt")

    def claims(self, file: InputFile) -> float:
        opening = file.head[:500].split()
        if max(sum(mark in word for word in opening) for mark in SEPARATORS) < 0.7 * len(opening):
            return 0
        lines = _first_lines(file)
        words = list(chain.from_iterable(lines))
        mark = _separator(words)
        tags = [tag for word, _, tag in (word.rpartition(mark) for word in words) if word and tag]
        are_tags = len(tags) > 0.9 * len(words) and (len(set(tags)) <= len(tags) / 2 + 8 or are_span_tags(tags))
        has_names = sum(tag[0].isalpha() for tag in tags) > len(tags) / 2
        return 3.5 * (are_tags and has_names and len(words) > max(1.5 * len(lines), 2))

    def read(self, file: InputFile) -> Iterator[Document]:
        sample = list(chain.from_iterable(_first_lines(file)))
        mark = _separator(sample)
        width = 2 if sample and all(word[1:].count(mark) > 1 for word in sample) else 1
        last = [word.rpartition(mark)[2] for word in sample]
        has_entities = are_span_tags(last) or any(tag in OUTSIDE for tag in last)
        reader = TagReader.like(last, file.task.spans)
        if file.task.spans:
            column = -1 if has_entities and file.task.column == "entity" else None
        else:
            column = 0 if width > 1 or not has_entities else None
        for number, line in enumerate(file.lines(), 1):
            if len(items := line.split(None, MAX_SENTENCE_WORDS)) > MAX_SENTENCE_WORDS:
                raise file.over_limit(number, "the sentence", MAX_SENTENCE_WORDS, "words")
            if not (rows := [item.rsplit(mark, width) for item in items]) or rows[0][0] == "-DOCSTART-":
                continue
            if bad := next((row for row in rows if len(row) <= width or not row[0]), None):
                example = mark.join(["Mira", "NNP", "B-PER"] if width > 1 else ["Mira", "B-PER"])
                raise file.error(number, f"{mark.join(bad)[:40]!r} is not a word with its tags. Write it as {example}.")
            words, *columns = zip(*rows, strict=True)
            with at_line(file, number):
                yield with_tags(join_tokens([words]), None if column is None else columns[column], reader, file)


def _first_lines(file: InputFile) -> list[list[str]]:
    lines = (line[:2_000].split() for line in file.head_lines if line.strip() and not line.startswith("-DOCSTART-"))
    return [words[:100] for words in islice(lines, SAMPLE_LINES)]


def _separator(words: Sequence[str]) -> str:
    return max(SEPARATORS, key=lambda mark: sum(mark in word for word in words))
