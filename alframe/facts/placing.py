"""From spans and facts that count a document's characters to those that count tokens."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from alframe.arrays import Ints, offsets_of, owners
from alframe.text.corpus import Corpus
from alframe.text.facts import Fact
from alframe.text.spans import Span, Spans
from alframe.text.splitting import laid_out

Place = tuple[int, Span]  # a sentence, and a span of its tokens


class Placed(NamedTuple):
    corpus: Corpus
    spans: Spans  # as positions in it
    given: list[Span]  # each of those as it was given
    documents: Ints  # and the number of its document


def in_tokens(corpus: Corpus, by_document: Sequence[Iterable[Span]]) -> Placed:
    ordered, documents = [sorted(set(spans)) for spans in by_document], corpus.documents
    origins = offsets_of([len(document.text) + 1 for document in documents])
    tokens, _ = laid_out([np.asarray(document.tokens) for document in documents], origins)
    given, numbers = list(chain.from_iterable(ordered)), owners(offsets_of(list(map(len, ordered))))
    edges = np.array([span[:2] for span in given], np.int64).reshape(-1, 2) + origins[numbers, None]
    starts, ends = tokens[:, 1].searchsorted(edges[:, 0], "right"), tokens[:, 0].searchsorted(edges[:, 1])
    names = sorted({span[2] for span in given})
    types = np.array([names.index(span[2]) for span in given], np.int64)
    sure = np.array([getattr(span, "confidence", None) or 1 for span in given], np.float32)
    kept = np.flatnonzero(starts < ends)
    spans = Spans(starts, ends, types, tuple(names), sure)
    return Placed(corpus, spans[kept], [given[i] for i in kept.tolist()], numbers[kept])


def by_sentence(facts: Iterable[Fact], place: Callable[[Span], Place | None]) -> dict[int, list[Fact]]:
    """What the facts say within each sentence. A relation between two sentences is in neither."""
    found = defaultdict(list)
    for fact in facts:
        groups = defaultdict(list)
        for sentence, span in filter(None, map(place, fact.spans)):
            groups[sentence].append(span)
        for sentence, spans in groups.items():
            if len(spans) == len(fact.spans) or (fact.value is False and len(spans) > 1):
                found[sentence].append(fact._replace(spans=tuple(spans)))
    return found


def facts_in(corpus: Corpus, labels: Collection[str]) -> dict[int, list[Fact]]:
    """By sentence, the answered facts that came with a corpus about spans with these labels."""
    documents = [document.answered() for document in corpus.source or ()]
    given = [document.answered_facts() for document in documents]
    if not any(given):
        return {}
    _, spans, mentions, numbers = in_tokens(corpus, [[s for s in each.spans if s[2] in labels] for each in documents])
    sentences = corpus.sentence_of[spans.starts]
    origins = corpus.sentence_offsets[sentences]
    triples = zip((spans.starts - origins).tolist(), (spans.ends - origins).tolist(), mentions, strict=True)
    places: dict[int, dict[Span, Place]] = defaultdict(dict)
    for number, sentence, (start, end, span) in zip(numbers.tolist(), sentences.tolist(), triples, strict=True):
        places[number][span] = sentence, (start, end, span[2])
    return dict(chain.from_iterable(by_sentence(some, places[n].get).items() for n, some in enumerate(given)))
