from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alframe import Labels, Scheme, Spans, decode
from alframe.tags.decoding import best_spans


def is_valid(names):
    """BIOES by its definition, apart from the scheme's automaton."""
    return all(
        (after[0] in "IE" and after[2:] == before[2:]) if before[0] in "BI" else after[0] not in "IE"
        for before, after in zip(["O", *names], [*names, "O"], strict=True)
    )


@given(st.sampled_from(["bioes", "io", "plain"]), st.integers(1, 4), st.integers(0, 999), st.booleans(), st.booleans())
def test_tags_and_margins_agree_with_trying_every_path(name, length, seed, with_answer, with_ties):
    rng, scheme = np.random.default_rng(seed), Scheme.named(name, ["A", "B"])
    scores = rng.normal(size=(length + 2, len(scheme))).round(0 if with_ties else 4).astype(np.float32)
    labels = Labels.unknown(scheme, length + 2)
    if with_answer:
        labels.answer(slice(2, 3), Spans.of([]).only(scheme.labels), among=["A"])
    found = decode(scores, np.array([0, 2, 2, length + 2]), labels)

    allowed, in_sentence = labels.allowed(np.arange(2, length + 2)), scores[2:]
    totals = {
        path: in_sentence[range(length), path].sum()
        for path in product(range(len(scheme)), repeat=length)
        if allowed[range(length), path].all() and (name != "bioes" or is_valid([scheme.tags[tag] for tag in path]))
    }
    best = max(totals.values())
    assert totals[tuple(found.tags[2:])] == pytest.approx(best, abs=1e-4)
    for i, (tag, rival, margin) in enumerate(zip(found.tags[2:], found.rivals[2:], found.margins[2:], strict=True)):
        assert margin == pytest.approx(best - max(t for path, t in totals.items() if path[i] != tag), abs=1e-4)
        assert margin == pytest.approx(best - max(t for path, t in totals.items() if path[i] == rival), abs=1e-4)


@given(st.sampled_from(["bioes", "io", "plain"]), st.lists(st.integers(0, 30), max_size=20), st.integers(0, 999))
def test_a_sentence_is_decoded_as_it_is_alone(name, lengths, seed):
    rng, scheme, offsets = np.random.default_rng(seed), Scheme.named(name, ["A", "B"]), np.cumsum([0, *lengths])
    scores, labels = rng.normal(size=(offsets[-1], len(scheme))), Labels.unknown(scheme, offsets[-1])
    labels.answer(rng.random(offsets[-1]) < 0.2, Spans.of([]).only(scheme.labels))
    together = decode(scores, offsets, labels)
    assert best_spans(scores, offsets, labels).triples() == together.spans.triples()
    for start, end in pairwise(offsets):
        alone = decode(scores[start:end], np.array([0, end - start]), labels.select(np.arange(start, end)))
        for field in ("tags", "rivals", "margins"):
            np.testing.assert_array_equal(getattr(alone, field), getattr(together, field)[start:end])


def test_margins_stay_precise_in_the_longest_sentence():
    scores = np.random.default_rng(0).normal(50, 1, size=(100_000, 3)).astype(np.float32)
    found = decode(scores, np.array([0, len(scores)]), Labels.unknown(Scheme.named("plain", "ABC"), len(scores)))
    np.testing.assert_allclose(found.margins, np.diff(np.sort(scores))[:, -1], atol=1e-4)


def test_bioes_keeps_every_span_and_io_merges_only_within_a_sentence():
    spans, offsets = Spans.of([(0, 1, "A"), (1, 4, "A"), (4, 6, "A"), (6, 7, "B")]), np.array([0, 4, 8])
    found = {}
    for name in ("bioes", "io"):
        labels = Labels.unknown(Scheme.named(name, ["A", "B"]), 8)
        labels.answer(slice(0, 8), spans)
        found[name] = decode(np.zeros((8, len(labels.scheme))), offsets, labels).spans.triples()
    assert found == {"bioes": spans.triples(), "io": [(0, 4, "A"), (4, 6, "A"), (6, 7, "B")]}
