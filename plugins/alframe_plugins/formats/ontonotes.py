"""OntoNotes, in the columns of CoNLL-2012."""

import re
from collections.abc import Iterator

from attrs import evolve

from alframe import Document, InputFile, Mention, join_tokens
from alframe.limits import MAX_NESTING, MAX_SENTENCE_WORDS
from alframe_plugins.formats.tags import note_no_tags

BEGINNING = re.compile(r"#begin document(?: \(?([^)]*)\)?(?:; part (\d+))?)?", re.IGNORECASE)
BRACKETS = re.compile(r"((?:\([^()*]+)*)\*?(\)*)")
WORD, POS, ENTITY = 3, 4, 10


class OntoNotes:
    """OntoNotes as in CoNLL-2012: entities in brackets, such as (PERSON*, in the 11th column, and parts of speech."""

    suffixes = (".gold_conll", ".v4_gold_conll", ".auto_conll", ".v4_auto_conll", ".conll")

    def claims(self, file: InputFile) -> float:
        first = next((line.split() for line in file.head_lines if line.strip() and line[0] != "#"), [])
        has_shape = len(first) > ENTITY and first[1].isdecimal() and first[2].isdecimal()
        return 4 * bool(has_shape and BRACKETS.fullmatch(first[ENTITY])) or 1 * (file.suffix in self.suffixes[:-1])

    def read(self, file: InputFile) -> Iterator[Document]:
        name, sentences = file.name, [list[tuple[int, list[str]]]()]
        for number, line in enumerate(file.lines(), 1):
            if beginning := BEGINNING.match(line.strip()):
                yield from _document(name, sentences, file)
                name, sentences = "-".join(filter(None, beginning.groups())) or file.name, [[]]
            elif not line.strip() or line.startswith("#"):
                sentences += [[]] * bool(sentences[-1])
            elif len(cells := line.split(None, ENTITY + 1)) <= ENTITY:
                cause = f"OntoNotes has at least {ENTITY + 1} columns, but this line has {len(cells)}"
                raise file.error(number, f"{cause}. Give each word all its columns.")
            elif len(sentences[-1]) == MAX_SENTENCE_WORDS:
                raise file.over_limit(number, "the sentence", MAX_SENTENCE_WORDS, "words")
            else:
                sentences[-1].append((number, cells))
        yield from _document(name, sentences, file)


def _document(name: str, sentences: list[list[tuple[int, list[str]]]], file: InputFile) -> Iterator[Document]:
    if not (sentences := list(filter(None, sentences))):
        return
    if all(cells[WORD] == "[WORD]" for _, cells in sentences[0]):
        raise file.error(sentences[0][0][0], "this is a skeleton, with no words. Give the *_conll file made from it.")
    document = join_tokens([[cells[WORD] for _, cells in rows] for rows in sentences])
    assert document.tokens is not None
    places, tags = iter(document.tokens.tolist()), [cells[POS] for rows in sentences for _, cells in rows]
    if file.task.spans:
        spans = [span for rows in sentences for span in _entities(rows, places, file)]
    else:
        spans = [Mention(start, end, tag) for (start, end), tag in zip(places, tags, strict=True)]
    labelled = [(0, len(document.text))]
    has_entities = any(cells[ENTITY] != "-" for rows in sentences for _, cells in rows)
    if file.task.column == "chunk" or (file.task.spans and not has_entities):
        note_no_tags(file, "documents")
        spans, labelled = [], []
    yield evolve(document, spans=spans, labelled=labelled, meta={"id": name}, columns={"pos": tags})


def _entities(rows: list[tuple[int, list[str]]], places: Iterator[list[int]], file: InputFile) -> Iterator[Mention]:
    opened: list[tuple[int, str, int]] = []  # each open span's start, label and line
    for (number, cells), (start, end) in zip(rows, places, strict=False):
        if cells[ENTITY] in ("*", "-"):
            continue
        if not (brackets := BRACKETS.fullmatch(cells[ENTITY])):
            raise file.error(number, f"{cells[ENTITY][:40]!r} is not an entity's mark. Write *, (PERSON* or *).")
        opened += [(start, label, number) for label in brackets[1].split("(")[1:]]
        if len(opened) > MAX_NESTING:
            raise file.error(number, f"it is over the limit of {MAX_NESTING} levels of nesting. Close each bracket.")
        if len(brackets[2]) > len(opened):
            raise file.error(number, "this bracket closes nothing. Add its opening one, or remove it.")
        for _ in brackets[2]:
            first, label, _ = opened.pop()
            yield Mention(first, end, label)
    if opened:
        raise file.error(opened[-1][2], "this bracket is not closed in its sentence. Add *) at the entity's last word.")
