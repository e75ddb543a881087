"""What `alframe predict` and `convert` do. In each, `reading` is the options of `read_documents`."""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from alframe.errors import AlframeError
from alframe.files.finding import Paths, listed
from alframe.files.reading import read_documents
from alframe.files.writing import write
from alframe.framework.registry import Registry
from alframe.models.familiarity import Watch
from alframe.models.loading import load
from alframe.models.tagger import Tagger
from alframe.tagging import check_effort, tag_all
from alframe.text.documents import Document, batches
from alframe.text.notes import logger
from alframe.waiting import counted

Model = Tagger | str | os.PathLike[str]


def as_tagger(model: Model, registry: Registry | None = None) -> Tagger:
    if not isinstance(model, Tagger | str | os.PathLike):
        raise AlframeError(f"{model!r:.60} is not a model. Give a model file's path, or a Tagger.")
    return model if isinstance(model, Tagger) else load(model, registry)


def predict(
    model: Model,
    files: Paths,
    output: str | os.PathLike[str],
    to: str | None = None,
    *,
    fill: bool = False,
    min_confidence: float | None = None,
    thorough: bool = False,
    minutes: float | None = None,
    scheduler: str | None = None,
    jobs: int | None = None,
    registry: Registry | None = None,
    **reading: Any,
) -> None:
    """Tag files, in memory that does not grow with them. A long job spreads over all cores, or over a Dask cluster.

    With `fill`, the files' own labels stay, and the model labels only what they leave unknown. A model's encoder
    reads only what its student doubts. With `thorough` it reads everything, and with `minutes` no more than fits in
    that time. A long job with an encoder resumes if it was stopped.
    """
    files, registry, began = listed(files), registry or Registry(), time.monotonic()
    tagger = as_tagger(model, registry)
    tagger.check_bar(min_confidence)
    check_effort(tagger, thorough, minutes)
    documents = read_documents(files, tagger.task, registry=registry, **reading)
    inputs = files if isinstance(model, Tagger) else [*files, model]
    options: dict[str, Any] = {"fill": fill, "min_confidence": min_confidence, "thorough": thorough, "minutes": minutes}
    options |= {"began": began, "jobs": jobs, "scheduler": scheduler, "output": output}
    watch = Watch.from_card(tagger.card)

    def watched() -> Iterator[Document]:
        for batch in batches(documents):
            watch.see(document.text for document in batch)
            yield from batch

    with closing(tag_all(tagger, watched(), registry=registry, **options)) as tagged:
        write(tagged, output, to, tagger.task, inputs=inputs, registry=registry)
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
