"""Tagging a whole collection."""

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, nullcontext
from functools import partial
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

from alframe.errors import AlframeError
from alframe.files.streams import STDOUT
from alframe.framework.registry import Registry
from alframe.models.featuring import in_passing
from alframe.models.tagger import Tagger
from alframe.progress import LONG, forecast, in_words, quietly, reporting
from alframe.tagging.pace import Pace, sample_of
from alframe.tagging.resuming import Finished, folder_beside
from alframe.tagging.workers import in_workers
from alframe.text.documents import Document, batches
from alframe.text.notes import logger
from alframe.text.spool import Spool
from alframe.waiting import counted

BATCH = 50_000  # characters, with an encoder: some seconds of work
TRIED_FROM = 200_000  # characters; for fewer, a trial of the pace is not worth its time
BYTES_A_WORD = 20  # about what JSON Lines takes for a word and its share of the spans


class _Done(NamedTuple):
    documents: list[Document]
    words: int
    words_read: int  # by the encoder
    is_hurried: int  # 1 if doubts were left out to save time


def tag_all(
    tagger: Tagger,
    documents: Iterable[Document],
    *,
    thorough: bool = False,
    minutes: float | None = None,
    began: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    output: str | os.PathLike[str] | None = None,
    registry: Registry | None = None,
    **options: Any,
) -> Generator[Document, None, None]:
    """`tagger.annotate(documents, **options)` for a long job, on all cores, in memory that does not grow with it.

    With an encoder, the texts are first counted, and the time and the share that it read are logged. `thorough` has it
    read everything, and `minutes` no more than fits in that time since `began`, a `time.monotonic()`. Given the path of
    the `output`, a long job keeps what it has finished beside that, and takes it up when it is run again.
    """
    check_effort(tagger, thorough, minutes)
    deadline = None if minutes is None else (time.monotonic() if began is None else began) + 60 * minutes
    tagger, registry = tagger.thorough() if thorough else tagger, registry or Registry()
    if not tagger.features.is_slow:
        work = ((batch, 0.0) for batch in batches(documents))
        with closing(in_workers(partial(_tagged, options), tagger, work, jobs, scheduler, registry)) as results:
            yield from counted(chain.from_iterable(done.documents for done in results), "Tagging")
        if deadline and time.monotonic() > deadline:
            logger.warning("That time was too short. This model has no encoder to spare, so it went at its fastest.")
        return
    with Spool(counted(documents, "Reading"), _size) as texts:
        job = _Job(tagger, texts, options, deadline, None if str(output) == STDOUT else output, registry)
        # An encoder has a thread for each core, so workers only pay in a long job.
        yield from job.run(partial(in_workers, jobs=jobs or (None if job.is_long else 1), scheduler=scheduler))


def check_effort(tagger: Tagger, thorough: bool, minutes: float | None) -> None:
    """Refuse what this tagger cannot do."""
    if minutes is None:
        return
    if not (isinstance(minutes, Real) and 0 < minutes < float("inf")):
        raise AlframeError(f"Cannot tag in {minutes!r} minutes. Give a number over 0.")
    if thorough:
        raise AlframeError("--thorough reads everything, however long that takes. Give either that or --minutes.")
    if tagger.features.is_slow and not tagger.student:
        raise AlframeError(
            "This model has no student, so its encoder must read everything. "
            "Leave out --minutes, or make the model again with `alframe train`."
        )


class _Job:
    """Texts of a known size, for a tagger with an encoder."""

    def __init__(
        self,
        tagger: Tagger,
        texts: Spool[Document],
        options: dict[str, Any],
        deadline: float | None,
        output: str | os.PathLike[str] | None,
        registry: Registry,
    ) -> None:
        self._tagger, self._texts, self._deadline, self._registry = tagger, texts, deadline, registry
        self._tag, self._left = partial(_tagged, options), texts.characters
        is_tried = texts.characters >= TRIED_FROM or (deadline and texts.characters)
        with quietly():
            self._pace = Pace.of(tagger, sample_of(texts, texts.characters)) if is_tried else None
        self.is_long = bool(self._pace and self._pace.seconds(self._left, self._bar()) > LONG)
        self._finished = None
        if output and tagger.can_save and (self.is_long or folder_beside(output).is_dir()):
            self._finished = Finished(folder_beside(output), tagger, [options, deadline is None], registry)
            if self._finished.earlier:
                self._left = sum(_characters(batch) for batch, _, is_kept in self._batches() if not is_kept)

    def run(self, in_parallel: Callable[..., Generator[_Done, None, None]]) -> Iterator[Document]:
        words, words_read, was_hurried, total = 0, 0, False, self._left
        self._announce()
        sent: deque[tuple[list[Document], str, bool, float]] = deque()

        def work() -> Iterator[tuple[list[Document], float]]:
            for batch, key, is_kept in self._batches():
                sent.append((batch, key, is_kept, bar := self._bar()))
                yield [] if is_kept else batch, bar

        results, last = in_parallel(self._tag, self._tagger, work(), registry=self._registry), time.monotonic()
        with closing(results), reporting("Tagging", total, "characters") as report:
            for done in results:
                batch, key, is_kept, bar = sent.popleft()
                if self._finished and is_kept:
                    done = _Done(*self._finished.get(key, batch) or self._tag(self._tagger, (batch, bar)))
                elif self._finished:
                    self._finished.put(key, *done)
                was_hurried |= bool(done.is_hurried)
                yield from done.documents
                words, words_read, now = words + done.words, words_read + done.words_read, time.monotonic()
                if not is_kept:
                    self._left -= _characters(batch)
                    report(total - self._left)
                    if self._pace:
                        self._pace.record(_characters(batch), bar, now - last)
                last = now
        if self._finished:
            self._finished.clear()
        if self._tagger.student and words:
            hurry = " It left out some doubts to save time, so the tags may be worse." * was_hurried
            logger.warning(f"The encoder read {min(words_read / words, 1):.1%} of {words:,} words.{hurry}")

    def _batches(self) -> Iterator[tuple[list[Document], str, bool]]:
        """Each with its key, and whether an earlier run has finished it."""
        for batch in batches(self._texts, BATCH):
            key = self._finished.key(batch) if self._finished else ""
            yield batch, key, bool(self._finished and key in self._finished.earlier)

    def _bar(self) -> float:
        """The tagger's own, unless time is too short for it."""
        if not (self._pace and self._deadline):
            return self._tagger.bar
        return max(self._tagger.bar, self._pace.bar(self._left, self._deadline - time.monotonic()))

    def _announce(self) -> None:
        if done := self._texts.characters - self._left:
            logger.warning(f"Resuming a job that was stopped, with {done / self._texts.characters:.0%} of it done.")
        if not self._pace:
            return
        seconds, words = self._pace.seconds(self._left, bar := self._bar()), self._left * self._pace.words
        if self._deadline and time.monotonic() + seconds > self._deadline:
            logger.warning(f"That time is too short. Even at its fastest, this will take {in_words(seconds)}.")
        elif self.is_long:
            disk = BYTES_A_WORD * words * (1 + bool(self._finished))
            share = f" The encoder will read about {self._pace.share(bar):.0%} of them."
            resume = " If you stop it, the same command will resume." * bool(self._finished)
            logger.warning(forecast("Tagging", words, "words", seconds, disk) + share + resume)


def _tagged(options: dict[str, Any], tagger: Tagger, work: tuple[list[Document], float]) -> _Done:
    batch, bar = work
    is_hurried = bar > tagger.bar
    tagger = tagger.with_student(tagger.student, bar) if tagger.student else tagger
    # One very long text is a batch by itself, and only its encoder can say how far it has come.
    with in_passing() as tally, quietly() if _characters(batch) < 10 * BATCH else nullcontext():
        documents = list(tagger.annotate(batch, **options))
    return _Done(documents, tally.words, tally.words_read, int(is_hurried))


def _size(document: Document) -> int:
    return len(document.text)


def _characters(batch: list[Document]) -> int:
    return sum(map(_size, batch))
