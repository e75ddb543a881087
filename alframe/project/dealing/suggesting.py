"""The spans that are filled in for a person to check."""

from collections.abc import Iterator, Mapping, Sequence

from alframe.project.layout import Layout
from alframe.project.state import State
from alframe.text.resolver import standing_guesses
from alframe.text.spans import Spans
from alframe.text.statements import Mention, Source, Statement


def in_characters(layout: Layout, spans: Spans, sentences: Sequence[int]) -> Iterator[Mention]:
    """Those of a pool's spans that lie in these sentences."""
    for sentence in sentences:
        tokens = layout.positions(sentence)
        for start, end, label in spans.touching(tokens.start, tokens.stop).triples(tokens.start):
            yield Mention(*layout.characters(sentence, start, end), label)


def uncontradicted(project: State, sentences: range, offered: Mapping[Source, Sequence[Mention]]) -> list[Mention]:
    """The offered spans that go against no answer, nor against those of a source that comes earlier."""
    layout = project.layout
    place = layout.extent(sentences[0])[0], layout.extent(sentences[-1])[1]
    known = project.standing.at(layout.document_of(sentences[0]), *place)
    statements = [Statement(source, (), spans) for source, spans in reversed(list(offered.items()))]
    return sorted(standing_guesses(statements, known)[0])
