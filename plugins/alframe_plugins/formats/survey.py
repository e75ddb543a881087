"""For the files of labelling tools, whose meaning shows only when they are all seen together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from attrs import Factory, define, evolve

from alframe import AlframeError, Document, InputFile, Notes, Source, Statement
from alframe_plugins.formats.unopened import unopened

Place = tuple[str, ...]  # the parts of a path
SAMPLE_CHARACTERS = 2_000_000
UNLABELLED = "texts with no spans, read as unlabelled"
NO_ENTITIES = "texts with no spans, read as having no entities (to overrule: --empty unlabelled)"
NEVER_OPENED = "texts with no spans, read as never opened, since {} (to overrule: --empty no-entities)"


@define(eq=False)
class _Text:
    """What the survey keeps of a document, and what it decides about it."""

    key: int
    name: str
    size: int
    count: int | None  # of its spans; None if it says nothing about empty texts
    statements: Sequence[Statement]
    document: Document | None  # kept only for a sample
    why_unopened: str = ""
    annotator: str = ""
    copies: Sequence["_Text"] = ()  # the same text in each annotator's files, in the order of reading


class Surveyed:
    """A format that looks through its files before it reads them.

    It decides which texts were never opened, and joins the copies of a text that several annotators labelled.
    """

    hides_unopened = True  # a text that nobody opened looks like one with no entities

    def __init__(self) -> None:
        self._texts: dict[str, list[_Text]] | None = None
        self._kept: dict[str, tuple[list[Document], Notes]] = {}  # small files need not be read again

    def documents(self, file: InputFile) -> Iterator[Document]:
        """The documents as the file alone shows them."""
        raise NotImplementedError

    def workplace(self, file: InputFile) -> Place | None:
        """The file or folder that holds one annotator's work; None if the file needs no survey."""
        return parts_of(file)

    def prepare(self, files: Sequence[InputFile]) -> None:
        self._texts = {}
        places = [(place, file) for file in files if (place := self.workplace(evolve(file)))]
        several = len({place for place, _ in places}) > 1
        works: dict[Place, list[_Text]] = defaultdict(list)
        summary = _Summariser(several)
        for place, file in places if several or self.hides_unopened else ():
            with suppress(AlframeError):  # reading the file will report it
                texts = list(map(summary, self.documents(evolve(file, notes=(notes := Notes())))))
                if all(text.document for text in texts):
                    self._kept[str(file.path)] = [text.document for text in texts if text.document], notes
                self._texts[str(file.path)] = texts
                works[place] += texts
        for texts in works.values():
            if self.hides_unopened and files[0].empty != "no-entities":
                _find_unopened(texts, files[0].empty == "unlabelled")
        if several:
            _find_annotators(works)

    def read(self, file: InputFile) -> Iterator[Document]:
        if self._texts is None:
            self.prepare([file])
        surveyed = iter((self._texts or {}).get(str(file.path), ()))
        kept, notes = self._kept.pop(str(file.path), (None, Notes()))
        file.notes.counts.update(notes.counts)
        for document in self.documents(file) if kept is None else kept:
            if text := next(surveyed, None):
                if text.why_unopened:
                    file.notes.add(NEVER_OPENED.format(text.why_unopened) if not file.empty else UNLABELLED)
                    document = evolve(document, labelled=())
                elif text.count == 0 and self.hides_unopened and not file.empty:
                    file.notes.add(NO_ENTITIES)
                if text.copies and text is not text.copies[0]:
                    continue
                if text.copies:
                    document = _joined(document, text)
                    file.notes.add("texts that are in several annotators' files, read as one", len(text.copies) > 1)
            if len(document.statements) > 1:
                file.notes.add(
                    "places where annotators differ, which are unknown until settled", len(document.disputes)
                )
            yield document


def seem_unopened(documents: Iterable[Document]) -> bool:
    """Whether a reader would take some of these labelled texts for ones that nobody opened."""
    texts = list(map(_Summariser(keeps_statements=False), (evolve(one, statements=()) for one in documents)))
    _find_unopened(texts, all_are=False)
    return any(text.why_unopened for text in texts)


def parts_of(file: InputFile) -> Place:
    return Path(str(file.path)).absolute().parts


@define
class _Summariser:
    keeps_statements: bool
    _sampled: Counter[bool] = Factory(Counter)  # the characters of the texts with spans, and of those without

    def __call__(self, document: Document) -> _Text:
        is_telling = bool(document.labelled) and (bool(document.spans) or not document.statements)
        is_guess = bool(document.statements) and all(said.source.is_guess for said in document.statements)
        self._sampled[bool(document.spans)] += len(document.text)
        return _Text(
            hash(document.text),
            str(document.meta.get("id", "")).rpartition("/")[2],
            len(document.text),
            len(document.spans) if is_telling and not is_guess else None,
            document.said() if self.keeps_statements else (),
            document if self._sampled[bool(document.spans)] < SAMPLE_CHARACTERS else None,
        )


def _find_unopened(texts: list[_Text], all_are: bool) -> None:
    texts = [text for text in texts if text.count is not None]
    if len({text.name for text in texts}) == len(texts) and not all(text.name.isdecimal() for text in texts):
        texts.sort(key=lambda text: re.sub(r"\d+", lambda number: number[0].zfill(20), text.name))  # doc9, then doc10
    counts = [text.count or 0 for text in texts]
    found = {at: "told" for at, count in enumerate(counts) if not count} if all_are else {}
    sample = {at: text.document for at, text in enumerate(texts) if text.document}
    for at, why in (found or unopened(counts, [text.size for text in texts], sample)).items():
        texts[at].why_unopened, texts[at].statements = why, ()


def _find_annotators(works: dict[Place, list[_Text]]) -> None:
    """Two places are annotators' if they share a text and its name, or half of the smaller one's texts."""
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
        if 2 * count >= min(len(works[one]), len(works[other])):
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
    return document.saying(statements)
