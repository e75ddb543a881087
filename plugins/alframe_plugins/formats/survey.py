"""For the files of labelling tools, whose meaning shows only when they are all seen together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from attrs import define, evolve

from alframe import AlframeError, Document, Fact, InputFile, Notes, Source, Statement
from alframe_plugins.formats.facts import said_by

Place = tuple[str, ...]  # the parts of a path
UNOPENED = (
    "texts with no spans, read as unlabelled, since they may never have been opened "
    "(if somebody has read them all: --empty no-entities)"
)
DISPUTED = "places where annotators differ, which are unknown until settled"
NO_ENTITIES = "texts with no spans, read as having no entities (if nobody has read them: --empty unlabelled)"


@define(eq=False)
class _Text:
    """What the survey keeps of a document, and what it finds out about it."""

    key: int
    name: str
    statements: Sequence[Statement]
    facts: Sequence[Fact]
    annotator: str = ""
    copies: Sequence["_Text"] = ()  # the same text in each annotator's files, in the order of reading


class Surveyed:
    """A format that says what its texts with no spans mean, and joins the copies that several annotators labelled."""

    saves_unopened = False  # whether its tool saves a text that nobody opened just like one with no entities
    names_readers = False  # whether each record says that somebody has read it

    def __init__(self) -> None:
        self._texts: dict[str, list[_Text]] = {}

    def documents(self, file: InputFile) -> Iterator[Document]:
        """The documents as the file alone shows them."""
        raise NotImplementedError

    def workplace(self, file: InputFile) -> Place | None:
        """The file or folder that holds one annotator's work; None if the file needs no survey."""
        return parts_of(file)

    def prepare(self, files: Sequence[InputFile]) -> None:
        self._texts = {}
        places = [(place, file) for file in files if (place := self.workplace(evolve(file)))]
        if len({place for place, _ in places}) < 2:
            return
        works: dict[Place, list[_Text]] = defaultdict(list)
        for place, file in places:
            with suppress(AlframeError):  # reading the file will report it
                self._texts[str(file.path)] = [
                    _Text(hash(one.text), str(one.meta.get("id", "")).rpartition("/")[2], one.said(), one.facts)
                    for one in self._with_empty_texts_settled(evolve(file, notes=Notes()))
                ]
                works[place] += self._texts[str(file.path)]
        _find_annotators(works)

    def read(self, file: InputFile) -> Iterator[Document]:
        surveyed = iter(self._texts.get(str(file.path), ()))
        for document in self._with_empty_texts_settled(file):
            if (text := next(surveyed, None)) and text.copies:
                if text is not text.copies[0]:
                    continue
                document = _joined(document, text)
                file.notes.add("texts that are in several annotators' files, read as one", len(text.copies) > 1)
            if len(document.statements) > 1:
                file.notes.add(DISPUTED, len(document.disputes))
            yield document

    def _with_empty_texts_settled(self, file: InputFile) -> Iterator[Document]:
        """Teaching an unread text as "no entities" can ruin a model, while passing over an empty one costs little."""
        if self.names_readers or file.empty == "no-entities" or not self.workplace(file):
            yield from self.documents(file)
            return
        is_unread = self.saves_unopened or file.empty == "unlabelled" or not self._has_spans(file)
        for document in self.documents(file):
            if document.labelled and not document.spans and not document.statements:
                note = "texts with no spans, read as unlabelled" if file.empty else UNOPENED
                file.notes.add(note if is_unread else NO_ENTITIES)
                document = evolve(document, labelled=()) if is_unread else document
            yield document

    def _has_spans(self, file: InputFile) -> bool:
        return any(said.spans for one in self.documents(evolve(file, notes=Notes())) for said in one.said())


def parts_of(file: InputFile) -> Place:
    return Path(str(file.path)).absolute().parts


def _find_annotators(works: dict[Place, list[_Text]]) -> None:
    """Two places are annotators' if they have a text under the same id, or if one has all of the other's texts."""
    copies: dict[tuple[int, int], dict[Place, _Text]] = defaultdict(dict)
    for place, texts in works.items():
        seen: Counter[int] = Counter()
        for text in texts:
            seen[text.key] += 1
            copies[text.key, seen[text.key]][place] = text
    shared: Counter[tuple[Place, Place]] = Counter()
    for holders in copies.values():
        first, *others = sorted(holders)
        for other in others:
            shared[first, other] += len(works[other]) if holders[first].name == holders[other].name != "" else 1
    names: dict[Place, str] = {}
    for (one, other), count in sorted(shared.items()):
        if count >= min(len(works[one]), len(works[other])):
            names.setdefault(one, _telling_part(one, other))
            names.setdefault(other, _telling_part(other, one))
    are_people = sum(any(not said.source.is_guess for text in works[p] for said in text.statements) for p in names) > 1
    for holders in copies.values():
        joined = [text for place, text in holders.items() if place in names]
        for place in holders.keys() & names.keys():
            holders[place].copies, holders[place].annotator = joined, names[place] * are_people


def _telling_part(place: Place, other: Place) -> str:
    """The first part of a path that another lacks, as "ann" in work/ann/news and work/bob/news."""
    at = next((at for at, part in enumerate(place) if other[at : at + 1] != (part,)), len(place) - 1)
    part = place[at]
    stem = PurePosixPath(part.removesuffix(".gz")).stem
    is_file = at == len(place) - 1 and re.search(r"\.(jsonl?|ndjson|zip)(\.gz)?$", part, re.IGNORECASE)
    return stem if is_file and not other[-1].startswith(f"{stem}.") else part


def _joined(document: Document, first: _Text) -> Document:
    statements = [
        evolve(said, source=Source(text.annotator, "person")) if text.annotator and said.source == Source() else said
        for text in first.copies
        for said in text.statements
    ]
    statements.sort(key=lambda said: (said.seen is not None, said.source))
    name, folder = document.meta.get("id"), f"/{first.annotator}/"
    if isinstance(name, str) and first.annotator and len(first.copies) > 1:
        document = evolve(document, meta=document.meta | {"id": f"/{name}".replace(folder, "/", 1)[1:]})
    people = [(Source(text.annotator, "person") if text.annotator else None, text.facts) for text in first.copies]
    facts = [fact for source, found in people for fact in said_by(source, found)]
    return evolve(document, facts=facts).saying(statements)
