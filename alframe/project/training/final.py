"""The loop that a project's tagger comes from: one that has learned every answer, to the character."""

from typing import Any

import numpy as np

from alframe.arrays import Bools
from alframe.errors import AlframeError, OfflineError
from alframe.framework.recipes import Naming
from alframe.jobs.training import GUESSES_ALONE
from alframe.learning.loop import Loop
from alframe.models.tagger import Tagger
from alframe.project.state import State
from alframe.project.training.following import ProjectLoop
from alframe.project.training.sample import the_rest
from alframe.project.views.splitting import cut_at_spans
from alframe.text.notes import logger


def final_loop(project: State, recipe: Naming | None) -> tuple[Loop, dict[str, Any]]:
    """The loop, and what to `finish` it with: which of its sentences are the audit's, and the texts that it lacks."""
    project.refresh()
    if not project.standing.answered.any():
        if not (any(project.rules().values()) or project.guesses()):
            raise AlframeError("The project has no answers to learn from. Label some of its texts first.")
        logger.warning(GUESSES_ALONE)
    audit = project.audit.sample(project.standing)
    exact = cut_at_spans(project)
    places = ((project.layout.document_of(sentence), project.layout.extent(sentence)) for sentence in audit.tolist())
    audit = np.unique([number for document, place in places for number in exact.layout.touching(document, *place)])
    model = ProjectLoop(exact, recipe) if recipe else usable_loop(exact)
    model.catch_up(exact)
    return model.loop, {"audit": model.within(audit.astype(np.int64)), "collection": the_rest(exact, model.sentences)}


def final_tagger(project: State) -> Tagger:
    """One to use here and now, with no estimate on its card, since that takes longer than the tagger."""
    loop, given = final_loop(project, None)
    return loop.finish(**given)


def usable_loop(project: State, held_out: Bools | None = None) -> ProjectLoop:
    """That of the project's recipe. With no network it is the stand-in's, unless somebody asked for that recipe."""
    try:
        return ProjectLoop(project, None, held_out)
    except OfflineError as error:
        if not (project.settings["recipe_is_optional"] and project.stand_in):
            raise
        logger.warning(f"{error} This tagger comes from the weaker recipe {project.stand_in!r}, which stands in.")
        return ProjectLoop(project, project.stand_in, held_out)
