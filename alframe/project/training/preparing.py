"""Makes new loops in a thread, while the old one goes on answering: for added texts, and for a slow recipe."""

import threading
from typing import NamedTuple

import numpy as np

from alframe.arrays import Ints, ranges
from alframe.errors import AlframeError
from alframe.framework.recipes import Source
from alframe.progress import watching
from alframe.project.project import Project
from alframe.project.training.following import ProjectLoop
from alframe.project.training.worker import Inbox

FIRST_PART_WORDS = 30_000
FIRST_AUDITS = 30


class Prepared(NamedTuple):
    model: ProjectLoop
    recipe: Source


class Finished(NamedTuple):
    error: str | None


def prepare(inbox: Inbox, project: Project, recipe: Source, part: Ints | None) -> None:
    """Put a Prepared in the inbox for ever larger parts of the pool, or for all of it, and then a Finished."""
    arguments = inbox, project, project.basis, recipe, part
    threading.Thread(target=_prepare, args=arguments, daemon=True).start()


def _prepare(inbox: Inbox, theirs: Project, basis: object, recipe: Source, part: Ints | None) -> None:
    try:
        with Project.open(theirs.folder, theirs.registry) as project, watching(inbox.put):
            while project.basis == basis:
                model = ProjectLoop(project, recipe, project.audit.held_out, part)
                inbox.put(Prepared(model, recipe))
                if model.is_whole:
                    break
                project.refresh()
                part = grown(project, model.sentences)
    except Exception as error:  # the rounds go on with what they have
        inbox.put(Finished(str(error) if isinstance(error, AlframeError) else repr(error)))
    else:
        inbox.put(Finished(None))


def grown(project: Project, part: Ints) -> Ints:
    """The sentences of twice as many words, in whole documents: those with answers or audits to come, then any."""
    pool, standing = project.pool, project.standing
    words = np.diff(pool.sentence_offsets[pool.document_offsets])
    needed = np.concatenate([part, list(standing.spans), project.audit.waiting(standing)[:FIRST_AUDITS]])
    chosen = np.zeros(len(words), bool)
    chosen[pool.document_offsets.searchsorted(needed, "right") - 1] = True
    wanted = max(FIRST_PART_WORDS, 2 * len(pool.positions(part))) - words[chosen].sum()
    others = np.random.default_rng(project.settings["seed"]).permutation(len(words))
    others = others[~chosen[others]]
    chosen[others[np.cumsum(words[others]) - words[others] < wanted]] = True
    return ranges(pool.document_offsets[:-1][chosen], pool.document_offsets[1:][chosen])
