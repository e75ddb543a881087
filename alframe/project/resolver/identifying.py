"""The identifiers that word lists give to people's spans. They are not stored, so they follow a corrected list."""

from collections.abc import Sequence
from typing import Any

from alframe.project.layout import Layout
from alframe.text.corpus import Corpus
from alframe.text.spans import Spans
from alframe.text.statements import Mention


def identified(lists: Any, layout: Layout, document: int, spans: Sequence[Mention]) -> Sequence[Mention]:
    """Each span that has no identifier takes that of the entry with its words and its label."""
    if not (spans and lists):
        return spans
    text = layout.documents[document].text
    phrases = [
        [
            text[max(start, span.start) : min(end, span.end)]
            for sentence in layout.touching(document, *span[:2])
            for start, end in layout.tokens(sentence)[slice(*layout.within(sentence, *span[:2]))]
        ]
        or [text[span.start : span.end]]
        for span in spans
    ]
    corpus = Corpus.from_tokens(phrases)
    offsets = corpus.sentence_offsets.tolist()
    places = Spans.of([(offsets[place], offsets[place + 1], span.label) for place, span in enumerate(spans)])
    found = lists.identifiers(corpus, places) or [None] * len(spans)
    return [span.identified(span.identifier or name) for span, name in zip(spans, found, strict=True)]
