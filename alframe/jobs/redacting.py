"""What `alframe redact` does."""

import os
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from itertools import chain, groupby, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from attrs import frozen

from alframe._native.keys import KeyIndex
from alframe.arrays import Ints
from alframe.disk import replacing
from alframe.errors import AlframeError, choices
from alframe.files.finding import Paths, listed
from alframe.files.streams import InputFile
from alframe.framework.registry import Registry
from alframe.jobs.predicting import Model, as_tagger
from alframe.models.familiarity import Watch
from alframe.models.leaks import lists_for, suspected
from alframe.models.tagger import Tagger
from alframe.redaction import file_names
from alframe.redaction.copies import Copy, Row, check_places, distinct, read_files, text_fields, write_key
from alframe.redaction.cuts import Marked, cuts, doubted
from alframe.redaction.elsewhere import Elsewhere, Names
from alframe.redaction.estimates import RECALL, Estimate
from alframe.redaction.letters import GAP, Letters
from alframe.redaction.lists import NAME, Lists, as_names, correspondents
from alframe.redaction.patterns import patterned
from alframe.redaction.places import Places
from alframe.redaction.pseudonyms import Pseudonyms
from alframe.redaction.spreading import spread
from alframe.tagging import in_workers
from alframe.text.alignment import checked_documents
from alframe.text.documents import Document, batches
from alframe.text.notes import logger
from alframe.text.spans import Span
from alframe.text.spool import Spool
from alframe.waiting import counted

DOUBTS = 20
FILE_NAMES_AT_ONCE, SLOW_BATCH = 10_000, 50_000  # characters
UNLIKE = "most of this text is unlike that which the model was trained on. Label some of it (for `alframe evaluate`)"
Folder = str | os.PathLike[str]


class Doubt(NamedTuple):
    """Words that were left in, with their chance of being a name, and the text of the copy around them."""

    text: str
    label: str
    chance: float
    file: str
    context: str


@frozen
class Redaction:
    """What `redact` wrote, and what is likely left."""

    estimate: Estimate
    files: list[str]  # within the folder
    texts: int
    removed: dict[str, int]  # placeholders, by label
    renamed: int  # files
    left_out: list[str]  # columns and fields
    doubts: list[Doubt]  # the most doubtful first


class _Text(NamedTuple):
    document: Document
    whole: str  # its text, the fields that are kept, and then the names of a message's sender and recipients
    shown: int  # the characters before those names
    answers: list[Span]


class _Found(NamedTuple):
    cuts: Places
    spared: Places
    doubts: Places
    names: Names  # for the other texts
    keys: Ints  # of what was cut, for the names of files


_Batch = tuple[list[tuple[int, _Text]], _Found]  # each text with the number of its copy


@frozen(eq=False)
class _Finder:
    """The part of the work that other processes can do."""

    bar: float
    lists: Lists

    def __call__(self, tagger: Tagger, batch: Sequence[_Text]) -> _Found:
        letters, lists = Letters([text.whole for text in batch]), self.lists
        guessed = suspected(tagger, tagger.split(text.document for text in batch), letters)
        firm = Places.joined(Places.within(letters, [text.answers for text in batch]), lists.matches(letters))
        matched = patterned(letters).among_first(letters, [len(text.document.text) for text in batch])
        places = spread(letters, guessed, Places.joined(firm, matched), lists, self.bar)
        kept = lists.spared(letters, firm, matched)
        gone = cuts(letters, places, kept).among_first(letters, [text.shown for text in batch])
        doubts = doubted(letters, guessed, Places.joined(gone, kept), lists.ordinary, 2 * DOUBTS)  # some will yet go
        names = Names.of(letters, places[~kept.touch(places.starts, places.ends)], lists.ordinary)
        return _Found(gone, kept, doubts, names, file_names.keys_of(letters, places, lists))


class Redactor:
    """Takes the names out of texts: call it on a string. Its `estimate` says what is likely left.

    `always` and `never` list names, and `always` may map each to a label. The spans that people gave in the documents
    `answers` are covered too, there and in any other text. `pseudonyms` keep their numbers from call to call.
    """

    def __init__(
        self,
        model: Model,
        recall: float = RECALL,
        *,
        pseudonyms: bool = False,
        always: Iterable[str] | Mapping[str, str] = (),
        never: Iterable[str] = (),
        answers: Iterable[Document] = (),
    ) -> None:
        tagger = as_tagger(model)
        if not tagger.task.spans:
            raise AlframeError(
                f"This model is for the task {tagger.task_name!r}, and finds no names. Give one for 'ner'."
            )
        always = as_names(always)
        _check_project_list(tagger, always)
        self.tagger, self.estimate = tagger, Estimate.of(tagger.card.get("leaks"), recall)
        self.pseudonyms = Pseudonyms() if pseudonyms else None
        self._answers = {
            document.text: spans for document in checked_documents(answers) if (spans := _answered(document))
        }
        answered = {text[start:end]: label for text, spans in self._answers.items() for start, end, label in spans}
        lists = lists_for(tagger, always, answered, list(as_names(never)))
        self.finder = _Finder(self.estimate.bar, lists)

    def __call__(self, text: str) -> str:
        """The text with a placeholder for each name."""
        if not isinstance(text, str):
            raise AlframeError("A redactor is called on one string. For files, use alframe.redact.")
        found = self.finder(self.tagger, [self.prepared(Document(text))])
        return Marked([text], found.cuts, self.pseudonyms).between(0, len(text))

    @property
    def real_names(self) -> list[tuple[str, str]]:
        """Each pseudonym so far, with each name that it stands for."""
        return [(f"[{pseudonym}]", name) for pseudonym, name in self.pseudonyms.table] if self.pseudonyms else []

    def prepared(self, document: Document, kept: Iterable[str] = ()) -> _Text:
        answers = [*self._answers.get(document.text, ()), *_answered(document)]
        whole = shown = GAP.join([document.text, *kept])
        for name in correspondents(document.meta):
            whole += GAP + name
            answers.append((len(whole) - len(name), len(whole), NAME))
        return _Text(document, whole, len(shown), answers)


def redact(
    model: Model,
    files: Paths,
    output: Folder,
    recall: float = RECALL,
    *,
    pseudonyms: bool = False,
    key: Folder | None = None,
    always: Iterable[str] | Mapping[str, str] = (),
    never: Iterable[str] = (),
    keep: Sequence[str] = (),
    number_files: bool = False,
    jobs: int | None = None,
    registry: Registry | None = None,
    **reading: Any,
) -> Redaction:
    """Fill a new folder with copies of the files that have no names, all or nothing, and say what is likely left.

    Of a table's other columns, or a record's other fields, only those in `keep` are copied. `key` is a file for the
    table of real names, and implies `pseudonyms`. With `number_files`, nothing of a file's name is kept. The other
    options are those of `Redactor` and `read_documents`.
    """
    files, registry = listed(files), registry or Registry()
    if not files:
        raise AlframeError("There are no files to redact. Name a file or a folder.")
    check_places(Path(output), Path(key) if key else None, files)
    tagger = as_tagger(model, registry)
    redactor = Redactor(tagger, recall, pseudonyms=pseudonyms or bool(key), always=always, never=never)
    sources = read_files(files, tagger.task, registry=registry, **reading)
    return write_copies(redactor, sources, output, key, keep, number_files, jobs, registry)


def write_copies(
    redactor: Redactor,
    sources: Iterable[tuple[InputFile, Document]],
    folder: Folder,
    key: Folder | None = None,
    keep: Sequence[str] = (),
    number_files: bool = False,
    jobs: int | None = None,
    registry: Registry | None = None,
) -> Redaction:
    """`redact`, for documents that come each with its file."""
    run = _Run(redactor, [keep] if isinstance(keep, str) else list(dict.fromkeys(map(str, keep))))
    with ExitStack() as stack:
        table = stack.enter_context(replacing(key)) if key else None
        draft = stack.enter_context(replacing(folder))
        (numbered := draft / ".numbered").mkdir(parents=True)  # until the files' names have been redacted too
        found = stack.enter_context(closing(run.found(counted(sources, "Finding names"), jobs, registry)))
        waiting = stack.enter_context(Spool(found, lambda batch: sum(len(text.whole) for _, text in batch[0])))
        run.check_keep()
        for number, rows in groupby(counted(chain.from_iterable(map(run.rows, waiting)), "Writing"), itemgetter(0)):
            run.copies[number].write(map(itemgetter(1), rows), numbered / str(number))
        given = [copy.name for copy in run.copies]
        names = [str(number + 1) for number in range(len(given))] if number_files else run.file_names(given)
        paths = distinct(zip(names, (copy.suffix for copy in run.copies), strict=True))
        for number, path in enumerate(paths):
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (numbered / str(number)).rename(draft / path)
        numbered.rmdir()
        changes = zip(paths, names, run.copies, strict=True)
        renamed = [(path, copy.source) for path, name, copy in changes if name != copy.name]
        if table:
            write_key([*redactor.real_names, *renamed], table)
    return run.finished(paths, len(renamed))


class _Run:
    """Finds the names in all the documents, and then takes them out of each. It keeps count."""

    def __init__(self, redactor: Redactor, keep: Sequence[str]) -> None:
        self._redactor, self._keep, self._watch = redactor, keep, Watch.from_card(redactor.tagger.card)
        self._elsewhere, self._removed, self._texts, self._cuts = Elsewhere(), KeyIndex(), 0, Counter[str]()
        self._fields: dict[str, None] = {}
        self._text_fields: set[str] = set()
        self._doubts: dict[str, tuple[int, Doubt]] = {}  # each with the number of its copy
        self.copies: list[Copy] = []

    def found(
        self, sources: Iterable[tuple[InputFile, Document]], jobs: int | None, registry: Registry | None
    ) -> Generator[_Batch, None, None]:
        redactor, waiting = self._redactor, deque[tuple[int, _Text]]()
        is_slow = redactor.tagger.features.is_slow
        jobs = jobs or (1 if is_slow else None)  # an encoder has a thread for each core

        def documents() -> Iterator[Document]:
            for file, document in sources:
                if (copy := Copy.of(file, document, self._keep)) not in self.copies[-1:]:
                    self.copies.append(copy)
                self._fields.update(dict.fromkeys(document.meta if copy.texts else ()))
                self._text_fields.update(text_fields(document))
                waiting.append((len(self.copies) - 1, redactor.prepared(document, copy.kept(document))))
                yield document

        def work() -> Iterator[list[_Text]]:
            for batch in batches(documents(), SLOW_BATCH) if is_slow else batches(documents()):
                sent.append([waiting.popleft() for _ in batch])
                yield [text for _, text in sent[-1]]

        sent = deque[list[tuple[int, _Text]]]()
        with closing(in_workers(redactor.finder, redactor.tagger, work(), jobs=jobs, registry=registry)) as results:
            for found in results:
                self._elsewhere.add(found.names)
                self._removed.add(found.keys)
                yield sent.popleft(), found

    def check_keep(self) -> None:
        if absent := [name for name in self._keep if name not in self._fields and name not in self._text_fields]:
            others = choices(absent[0], list(self._fields)[:20]) if self._fields else "Leave it out."
            raise AlframeError(f"No table or record has a column or field {absent[0]!r} to keep. {others}")

    def rows(self, waiting: _Batch) -> Iterator[tuple[int, Row]]:
        """Each with the number of its copy."""
        batch, found = waiting
        letters = Letters(texts := [text.whole[: text.shown].ljust(len(text.whole)) for _, text in batch])
        more = self._elsewhere.places(letters)
        gone = cuts(letters, Places.joined(found.cuts, more[~found.cuts.hold(more.starts, more.ends)]), found.spared)
        marked = Marked(texts, gone, self._redactor.pseudonyms, [text.whole for _, text in batch])
        self._watch.see(text.document.text for _, text in batch)
        self._texts += len(batch)
        self._cuts.update(gone.labels.tolist())
        doubts = found.doubts[~gone.touch(found.doubts.starts, found.doubts.ends)]
        for (start, end), label, chance in zip(doubts.ranges(), doubts.labels, doubts.levels, strict=True):
            doubt = Doubt(" ".join(marked.text[start:end].split()), label, float(chance), "", marked.around(start, end))
            self._doubts.setdefault(doubt.text.casefold(), (batch[marked.owner(start)][0], doubt))
        self._doubts = dict(sorted(self._doubts.items(), key=lambda item: -item[1][1].chance)[:DOUBTS])
        for (number, text), origin in zip(batch, marked.origins, strict=False):
            yield number, (text.document, self.copies[number].cells(text.document, marked.between, origin))

    def file_names(self, names: Sequence[str]) -> list[str]:
        """Without what the texts lost, and without any other name that is found in them."""
        tagger, lists, redacted = self._redactor.tagger, self._redactor.finder.lists, list[str]()
        for batch in batches(map(Document, names), FILE_NAMES_AT_ONCE):
            texts = [document.text for document in batch]
            letters, readable = Letters(texts), [Document(file_names.as_text(text)) for text in texts]
            guessed = suspected(tagger, tagger.split(readable), letters)
            gone = file_names.cut_from(letters, guessed, self._removed, lists)
            marked = Marked(texts, gone, None)
            redacted += map(file_names.rewritten, texts, repeat(marked.between), marked.origins)
        return redacted

    def finished(self, paths: list[str], renamed: int) -> Redaction:
        estimate = self._redactor.estimate.without_figures(UNLIKE) if self._watch.notice else self._redactor.estimate
        doubts = [doubt._replace(file=paths[number]) for number, doubt in self._doubts.values()]
        left_out = [name for name in self._fields if name not in self._keep]
        return Redaction(estimate, paths, self._texts, dict(self._cuts.most_common()), renamed, left_out, doubts)


def _check_project_list(tagger: Tagger, always: Mapping[str, str]) -> None:
    """A project's list is too private to go into its models, which know only that there is one."""
    if count := (tagger.card.get("redaction_lists") or {}).get("always"):
        lacks = f"This model's project has a list of names to always remove ({count:,}), which no model file holds."
        if not always:
            raise AlframeError(f"{lacks} Give the project in place of the model, or list the names for --always.")
        logger.warning("%s Check that --always has them.", lacks)


def _answered(document: Document) -> list[Span]:
    return [span for said in document.said() if not said.source.is_guess for span in said.spans]
