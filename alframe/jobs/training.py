"""What `alframe train` does. `reading` is the options of `read_documents`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from alframe.errors import AlframeError
from alframe.files.finding import Paths, listed
from alframe.files.guess_files import read_guesses
from alframe.files.reading import read_documents
from alframe.framework.recipes import Naming, load_recipe
from alframe.framework.registry import Registry
from alframe.framework.splitters import load_splitter
from alframe.learning.loop import Loop
from alframe.learning.polishing import MINUTES, check_polishing
from alframe.learning.sources import Patterns, Words
from alframe.models.tagger import Tagger
from alframe.tags.nesting import split_layers
from alframe.tags.schemes import check_known
from alframe.text.corpus import Corpus
from alframe.text.documents import Document
from alframe.text.notes import Notes, logger
from alframe.text.spans import Spans
from alframe.waiting import counted

GUESSES_ALONE = (
    "There are no answers, so this tagger is trained on guesses alone, and nothing has checked it. "
    "A few minutes of `alframe annotate` make it much better."
)
CHARACTERS_A_WORD = 6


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
    whole = load_recipe(registry, recipe, task or "ner")
    documents, collection = _worth_reading(documents, whole.round_words if whole.student else None, seed)
    pool = Corpus.from_documents(documents, chosen and chosen.taught(documents), nested=True)
    if not answered:
        logger.warning(GUESSES_ALONE)
    task = task or suited_task(pool.spans)
    kept = pool.spans if registry.create("task", task).nested else flattened(pool.spans)
    labels = labels or sorted({*(kept.names[number] for number in np.unique(kept.types)), *(set(found) - answered)})
    loop = Loop(pool, labels, task, recipe, seed=seed, words=words, patterns=patterns, registry=registry)
    loop.teach_pool()
    if not polish:
        return loop.finish(fast, collection=collection)
    done = loop.polish(minutes, fast, collection=collection)
    logger.warning(done.summary)
    return done.tagger


def _worth_reading(documents: list[Document], words: int | None, seed: int) -> tuple[list[Document], list[Document]]:
    """The texts with labels or guesses, and others up to about so many words. Then the rest, in a random order."""
    room = CHARACTERS_A_WORD * words - sum(len(each.text) for each in documents if each.said()) if words else np.inf
    rest, is_empty = {}, not any(each.said() for each in documents)
    for number in np.random.default_rng(seed).permutation(len(documents)).tolist():
        if (document := documents[number]).said():
            continue
        if len(document.text) <= room or is_empty:
            room, is_empty = room - len(document.text), not document.text.strip() and is_empty
        else:
            rest[number] = document
    return [each for number, each in enumerate(documents) if number not in rest], list(rest.values())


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
