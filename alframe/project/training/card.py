"""What a project adds to its tagger's card."""

from alframe.learning.loop import Loop
from alframe.models.tagger import Tagger
from alframe.project.state import State
from alframe.project.training.rounds import current_report


def with_card(project: State, tagger: Tagger, loop: Loop, recipe: object, fast: bool) -> Tagger:
    """The estimate is of the project's recipe. So a tagger of another, of the stand-in or of a student goes without."""
    is_another = recipe not in (None, project.settings["recipe"]) or (fast and project.stand_in)
    is_measured = not is_another and loop.recipe.student == project.stand_in
    found = current_report(project).estimate if is_measured else None
    estimate = found if found and found["stands_for"] == "all" else None
    definitions = {label.name: label.definition for label in project.labels.active if label.definition}
    return tagger.with_card(estimate=estimate, definitions=definitions)
