import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alframe import Corpus, Scheme, Spans, widened
from alframe.jobs.training import suited_task
from alframe.tags.chances import LEAST, SHARPNESS, weigh
from alframe.tags.nesting import clear_of_earlier, split_layers

spans_lists = st.lists(st.tuples(st.integers(0, 9), st.integers(1, 5), st.sampled_from("ab")), max_size=9).map(
    lambda rows: sorted({(start, start + length, label) for start, length, label in rows})
)


def text_of(offsets):
    return Corpus(["word"], np.zeros(offsets[-1], np.int32), np.array(offsets), np.array([0, len(offsets) - 1]))


def enumerated(scores, scheme):
    """Each span's chance, from every valid tagging of one sentence."""
    weights, total = Counter(), 0
    for tags in map(np.array, itertools.product(range(len(scheme)), repeat=len(scores))):
        if (scheme.leaves[tags] == [0, *scheme.enters[tags[:-1]]]).all() and scheme.enters[tags[-1]] == 0:
            total += (weight := np.exp(SHARPNESS * scores[np.arange(len(tags)), tags].sum(dtype=float)))
            for span in scheme.spans(tags, np.array([0, len(tags)])).triples():
                weights[span] += weight
    return {span: weight / total for span, weight in weights.items()}


@pytest.mark.parametrize("name", ["bioes", "io", "plain"])
@pytest.mark.parametrize("seed", range(3))
def test_chances_are_those_of_all_taggings(name, seed):
    scheme, offsets = Scheme.named(name, ["a", "b"]), np.array([0, 4, 4, 5, 8])
    scores = np.random.default_rng(seed).normal(0, 0.4, (8, len(scheme))).astype(np.float32)
    expected = {
        (origin + start, origin + end, label): chance
        for origin, limit in itertools.pairwise(offsets.tolist())
        if origin < limit
        for (start, end, label), chance in enumerated(scores[origin:limit], scheme).items()
        if chance >= LEAST
    }
    chances = weigh([scores], text_of(offsets), scheme)
    assert dict(zip(chances.spans.triples(), chances.overall, strict=True)) == pytest.approx(expected, rel=1e-4)


def test_a_long_sentence_with_huge_scores_stays_finite():
    scheme = Scheme.named("bioes", ["a", "b"])
    scores = np.random.default_rng(0).normal(0, 1e4, (5000, len(scheme))).astype(np.float32)
    chances = weigh([scores], text_of([0, 5000]), scheme)
    assert chances.best.any() and ((chances.overall >= 0) & (chances.overall <= 1)).all()


@pytest.mark.parametrize(("documents", "found"), [("aaa", True), ("abb", False)])
def test_a_name_that_is_plain_elsewhere_in_its_document_is_found_inside_a_span(documents, found):
    scheme = Scheme.named("bioes", ["gene", "protein"])
    text = Corpus.from_tokens([["IL2", "promoter"], ["IL2"], ["IL2"]], documents)
    outer, inner = np.zeros((2, 4, len(scheme)), np.float32)
    for table in (outer, inner):
        table[range(4), [scheme.tags.index(tag) for tag in ("B-gene", "E-gene", "S-protein", "S-protein")]] = 2
    inner[[0, 1], [scheme.tags.index("S-protein"), 0]] = 1.9  # a close second
    chances = weigh([outer, inner], text, scheme)
    assert ((0, 1, "protein") in chances.spans[chances.best].triples()) == found
    assert (0, 2, "gene") in chances.spans[chances.best].triples()


@given(spans_lists, st.booleans(), st.randoms())
def test_spans_are_taken_in_order_unless_they_clash(triples, nested, random):
    def clash(one, other):
        (a, b), (c, d) = sorted([one[:2], other[:2]])
        return a < c < b < d or (a, b) == (c, d) if nested else c < b

    order, taken = random.sample(range(len(triples)), len(triples)), []
    for number in order:
        taken += [] if any(clash(triples[number], other) for other in taken) else [triples[number]]
    spans = Spans.of(triples)
    assert spans[clear_of_earlier(spans, np.array(order, int), nested)].triples() == sorted(taken)


@given(spans_lists)
def test_layers_are_flat_and_lose_no_span(triples):
    layers = split_layers(Spans.of(triples))
    assert all(one[1] <= other[0] for layer in layers for one, other in itertools.pairwise(layer.triples()))
    assert Spans.union(layers).triples() == triples


@given(spans_lists, st.integers(0, 12), st.integers(1, 3))
def test_touching_and_widening_with_overlaps(triples, start, length):
    end = start + length
    assert Spans.of(triples).touching(start, end).triples() == [s for s in triples if s[0] < end and s[1] > start]
    uncut = [edge for edge in range(20) if not any(first < edge < last for first, last, _ in triples)]
    assert widened(start, end, triples) == (max(e for e in uncut if e <= start), min(e for e in uncut if e >= end))


@pytest.mark.parametrize("count", [1, 300])
def test_one_span_inside_another_makes_the_task_nested_however_many_do_not(count):
    flat = [(3 * i, 3 * i + 2, "a") for i in range(count)]
    others = [[], [(1, 3, "b")], [(0, 1, "b")], [(1, 2, "b")], [(0, 2, "b")]]
    assert [suited_task(Spans.of(flat + more)) for more in others] == ["ner", "ner", "nested", "nested", "nested"]
