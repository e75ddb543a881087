"""What a passage shows. Other people's blind answers never get this far: see `project/resolver/sight.py`."""

from collections.abc import Sequence

from alframe.arrays import Bools
from alframe.project import Project
from alframe.project.labelling import Labelling
from alframe.text.ranges import Range, RangeIndex, merge_ranges
from alframe.text.spans import Span
from alframe.web.passages import Place, row
from alframe.web.routing import Json


def blind_ranges(project: Project, place: Place) -> list[Range]:
    layout, blind = project.layout, project.blind
    return merge_ranges(layout.share(sentence) for sentence in layout.touching(*place) if blind[sentence])


def unaided(project: Project) -> Bools:
    """For each sentence, whether it is shown without suggestions."""
    return project.blind | project.audit.held_out


def with_spans(ranges: Sequence[Range], spans: Sequence[Span]) -> list[Range]:
    """The ranges, and the spans that reach into them."""
    index = RangeIndex(ranges)
    return merge_ranges([*ranges, *(span for span in spans if index.touching(*span[:2]))])


def row_as_it_stands(labelling: Labelling, person: str, place: Place) -> Json:
    spans = [*labelling.project.standing.at(*place).spans, *labelling.suggestions(person, *place)]
    return row(labelling.project, place, spans)
