"""What `alframe train`, `predict` and `convert` do. In each, `reading` is the options of `read_documents`."""

import io
import os
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from attrs import frozen

from alframe.errors import AlframeError
from alframe.files.guess_files import read_guesses
from alframe.files.reading import Paths, listed, read_documents
from alframe.files.writing import write
from alframe.framework.recipes import Naming, load_recipe
from alframe.framework.registry import Registry
from alframe.framework.splitters import load_splitter
from alframe.learning.loop import Loop
from alframe.learning.polishing import MINUTES, check_polishing
from alframe.learning.sources import Patterns, Words
from alframe.models.familiarity import Watch
from alframe.models.loading import load
from alframe.models.tagger import Tagger
from alframe.notes import Notes, logger
from alframe.tags.nesting import split_layers
from alframe.tags.schemes import check_known
from alframe.text.corpus import Corpus
from alframe.text.documents import Document, batches
from alframe.text.spans import Spans
from alframe.waiting import counted

Model = Tagger | str | os.PathLike[str]
GUESSES_ALONE = (
    "There are no answers, so this tagger is trained on guesses alone, and nothing has checked it. "
    "A few minutes of `alframe annotate` make it much better."
)
SECONDS_ALONE = 1.0  # about what workers take to start: a job that ends sooner never pays for them


def train(
    files: Paths,
    labels: Sequence[str] | None = None,
    task: str | None = None,
    recipe: Naming = "default",
    fast: bool = False,
    seed: int = 0,
    *,
    polish: bool | float = False,
    guesses: Paths = (),
    mapping: Mapping[str, str] | None = None,
    words: Words | None = None,
    patterns: Patterns | None = None,
    splitter: str | None = None,
    registry: Registry | None = None,
    **reading: Any,
) -> Tagger:
    """A tagger for the files' labels, or for some of them. Unlabelled text among the files helps too.

    Unless it is given, the task is "ner", or "nested" if the files' spans lie inside each other. `words` and
    `patterns` are as in `Loop`. `guesses` are files of predictions, whose labels `mapping` renames. `polish` is
    True or a number of minutes for `Loop.polish`, and what that finds is logged. `splitter` names what splits
    raw text, as in "spacy:de".
    """
    files, registry = listed(files), registry or Registry()
    minutes = MINUTES if polish is True else polish
    if polish:
        check_polishing(load_recipe(registry, recipe), minutes)
    chosen = load_splitter(splitter, registry) if splitter else None
    documents = list(counted(read_documents(files, task or "ner", registry=registry, **reading), "Reading"))
    ruled = [*(words or ()), *(patterns or ())]
    answered = {span[2] for document in documents for span in document.answered().spans}
    if guesses:
        ours, encoding = labels or sorted({*answered, *ruled} if answered else ()), reading.get("encoding", "utf-8")
        documents = read_guesses(
            guesses, documents, task or "ner", ours or None, mapping, encoding=encoding, registry=registry
        )
    guessed = {span[2] for document in documents for said in document.statements for span in said.spans}
    found = sorted({*answered, *guessed, *ruled})
    if not found:
        raise AlframeError(
            f"{files[0]} has no labels for the task {task or 'ner'!r}. Check --task, label it with `alframe init`, "
            "or give --words, --pattern or --guesses."
        )
    check_known(labels or (), found)
    documents = [document.only(labels or found) for document in documents]
    pool = Corpus.from_documents(documents, chosen and chosen.taught(documents), nested=True)
    if not answered:
        logger.warning(GUESSES_ALONE)
    task = task or suited_task(pool.spans)
    kept = pool.spans if registry.create("task", task).nested else flattened(pool.spans)
    labels = labels or sorted({*(kept.names[number] for number in np.unique(kept.types)), *(set(found) - answered)})
    loop = Loop(pool, labels, task, recipe, seed=seed, words=words, patterns=patterns, registry=registry)
    loop.teach_pool()
    if not polish:
        return loop.finish(fast)
    done = loop.polish(minutes, fast)
    logger.warning(done.summary)
    return done.tagger


def flattened(spans: Spans, source: str = "") -> Spans:
    """The outermost, which a flat task learns. The others are counted in the log."""
    outermost, notes = split_layers(spans)[0], Notes()
    notes.add("spans left out because they overlap a longer or earlier one", len(spans) - len(outermost))
    notes.report(source)
    return outermost


def suited_task(spans: Spans) -> str:
    """The task for entities like these: "nested" if any lies inside another, which is logged, and otherwise "ner"."""
    ends = spans.ends[np.lexsort((-spans.ends, spans.starts))]
    if hidden := np.count_nonzero(ends[1:] <= np.maximum.accumulate(ends)[:-1]):
        logger.warning(
            "%s of %s spans lie inside others, so the task is 'nested'. To keep only the longest, give --task ner.",
            f"{hidden:,}",
            f"{len(spans):,}",
        )
    return "nested" if hidden else "ner"


def predict(
    model: Model,
    files: Paths,
    output: str | os.PathLike[str],
    to: str | None = None,
    *,
    fill: bool = False,
    min_confidence: float | None = None,
    scheduler: str | None = None,
    jobs: int | None = None,
    registry: Registry | None = None,
    **reading: Any,
) -> None:
    """Tag files, in memory that does not grow with them. A long job spreads over all cores, or over a Dask cluster.

    With `fill`, the files' own labels stay, and the model labels only what they leave unknown.
    """
    files, registry = listed(files), registry or Registry()
    tagger = model if isinstance(model, Tagger) else load(model, registry)
    tagger.check_bar(min_confidence)
    documents = read_documents(files, tagger.task, registry=registry, **reading)
    inputs = files if isinstance(model, Tagger) else [*files, model]
    options = {"fill": fill, "min_confidence": min_confidence}
    watch = Watch.from_card(tagger.card)

    def watched(batch: list[Document]) -> list[Document]:
        watch.see(document.text for document in batch)
        return batch

    with closing(_tagged(tagger, map(watched, batches(documents)), options, scheduler, jobs, registry)) as tagged:
        write(
            counted(chain.from_iterable(tagged), "Tagging"), output, to, tagger.task, inputs=inputs, registry=registry
        )
    if watch.notice:
        logger.warning(watch.notice)


def convert(
    files: Paths,
    output: str | os.PathLike[str],
    to: str | None = None,
    task: str = "ner",
    *,
    registry: Registry | None = None,
    **reading: Any,
) -> None:
    """Write the files' documents in another format, with all that it can hold. The rest is counted and logged."""
    files, registry = listed(files), registry or Registry()
    documents = read_documents(files, task, registry=registry, **reading)
    write(counted(documents, "Converting"), output, to, task, inputs=files, registry=registry)


@frozen(eq=False, slots=False)
class _Worker:
    """Carries the model to another process as its file, which every plugin knows how to restore."""

    model: bytes
    options: dict[str, Any]  # of `annotate`
    registry: Registry

    @cached_property
    def tagger(self) -> Tagger:
        return load(io.BytesIO(self.model), self.registry)

    def __call__(self, batch: list[Document]) -> list[Document]:
        return list(self.tagger.annotate(batch, **self.options))


def _tagged(
    tagger: Tagger,
    work: Iterator[list[Document]],
    options: dict[str, Any],
    scheduler: str | None,
    jobs: int | None,
    registry: Registry,
) -> Generator[list[Document], None, None]:
    spent = 0.0
    while not scheduler and (jobs == 1 or spent < SECONDS_ALONE or not tagger.can_save):
        if (batch := next(work, None)) is None:
            return
        began = time.perf_counter()
        done = list(tagger.annotate(batch, **options))
        spent += time.perf_counter() - began
        yield done
    from alframe.parallel import parallel_map

    tagger.save(model := io.BytesIO())
    yield from parallel_map(_Worker(model.getvalue(), options, registry), work, scheduler, jobs)
