"""What a project adds to its tagger's card."""

from collections import Counter

from alframe.learning.loop import Loop
from alframe.models.tagger import Tagger
from alframe.project.state import State
from alframe.project.training.rounds import current_report

LISTED = "redaction"  # the kind of note that says of a name whether it is removed "always" or "never"


def with_card(project: State, tagger: Tagger, loop: Loop, recipe: object, fast: bool) -> Tagger:
    """The estimate is of the project's recipe. So a tagger of another, of the stand-in or of a student goes without."""
    is_another = recipe not in (None, project.settings["recipe"]) or (fast and project.stand_in)
    is_measured = not is_another and loop.recipe.student == project.stand_in
    found = current_report(project).estimate if is_measured else None
    estimate = found if found and found["stands_for"] == "all" else None
    definitions = {label.name: label.definition for label in project.labels.active if label.definition}
    # The listed names are a project's most private words, and a model is made to be handed on. So it has only counts.
    listed = dict(sorted(Counter(project.store.notes(LISTED).values()).items()))
    return tagger.with_card(estimate=estimate, definitions=definitions, redaction_lists=listed)
