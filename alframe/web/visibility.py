"""What a person may see. In a blind sentence that is only their own labels, and nothing that hints at another's."""

from collections.abc import Sequence
from typing import NamedTuple

from alframe.arrays import Bools
from alframe.project.labelling import Labelling
from alframe.text.ranges import Range, RangeIndex, intersect_ranges, merge_ranges, subtract_ranges
from alframe.text.spans import Span
from alframe.text.statements import Mention
from alframe.web.passages import Place, row
from alframe.web.routing import Json


class Visible(NamedTuple):
    spans: list[Mention]
    known: list[Range]  # for every label
    disputed: list[Range]
    hidden: list[Range]  # where other people's labels are left out


def visible(labelling: Labelling, person: str, place: Place, hidden: Sequence[Range] | None = None) -> Visible:
    """What stands in a place's sentences, with the person's own version where it is `hidden`: by default, blind."""
    standing, labels = labelling.project.standing, labelling.project.labels.names
    common = standing.at(*place)
    hidden = with_spans(blind_ranges(labelling, place) if hidden is None else hidden, common.spans)
    own, index = standing.at(*place, person=person) if hidden else common, RangeIndex(hidden)
    return Visible(
        [span for span in common.spans if not index.touching(*span[:2])]
        + [span for span in own.spans if index.touching(*span[:2])],
        subtract_ranges(common.known_for(labels), hidden) + intersect_ranges(own.known_for(labels), hidden),
        [(start, end) for start, end, *_ in common.disputes if not index.touching(start, end)],
        hidden,
    )


def blind_ranges(labelling: Labelling, place: Place) -> list[Range]:
    layout, blind = labelling.project.layout, labelling.blind
    return merge_ranges(layout.share(sentence) for sentence in layout.touching(*place) if blind[sentence])


def unaided(labelling: Labelling) -> Bools:
    """For each sentence, whether it is shown without suggestions."""
    return labelling.blind | labelling.project.audit.held_out


def with_spans(ranges: Sequence[Range], spans: Sequence[Span]) -> list[Range]:
    """The ranges, and the spans that reach into them."""
    index = RangeIndex(ranges)
    return merge_ranges([*ranges, *(span for span in spans if index.touching(*span[:2]))])


def is_withheld(labelling: Labelling, person: str, author: str, place: Place) -> bool:
    """Whether the author's answer or flag is kept from the person. Even its place would be a hint."""
    return author != person and labelling.is_blind(person, *place)


def row_as_it_stands(labelling: Labelling, person: str, place: Place) -> Json:
    spans = [*visible(labelling, person, place).spans, *labelling.suggestions(person, *place)]
    return row(labelling.project, place, spans)
