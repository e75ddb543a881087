import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import get_entities

import alframe
from alframe import Spans

TAG = st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"])


@given(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=40))
def test_scores_equal_seqevals(pairs):
    gold, predicted = (["B-A", "O", *tags] for tags in zip(*pairs, strict=True))
    ours = [Spans.of([(start, end + 1, name) for name, start, end in get_entities(tags)]) for tags in (gold, predicted)]
    theirs = classification_report([gold], [predicted], output_dict=True, zero_division=0)
    for name, score in {"micro avg": alframe.score(*ours), **alframe.score_by_label(*ours)}.items():
        expected = [theirs[name][key] for key in ("precision", "recall", "f1-score", "support")]
        assert [score.precision, score.recall, score.f1, score.gold] == pytest.approx(expected)


def test_one_long_span_matches_neither_of_two_short_ones():
    score = alframe.score(Spans.of([(0, 2, "LOC"), (2, 4, "LOC")]), Spans.of([(0, 4, "LOC")]))
    assert (score.gold, score.predicted, score.f1) == (2, 1, 0)


def test_parts_of_speech_are_scored_by_accuracy():
    gold, predicted = (Spans.of([(0, 1, "PRON"), (1, 2, middle), (2, 3, "ADV")]) for middle in ("VERB", "NOUN"))
    assert alframe.score(gold, predicted).f1 == pytest.approx(2 / 3)


def test_spans_that_share_a_start_all_count_and_a_repeated_one_counts_once():
    spans = [(0, 1, "ORG"), (0, 2, "ORG"), (0, 2, "LOC")]
    assert alframe.score(Spans.of(spans), Spans.of(spans + spans)) == alframe.Score(3, 3, 3)


def test_two_readings_of_a_text_are_compared_by_characters_where_a_span_splits_a_word():
    text, shared = "Take 10mg aspirin in Riga", [alframe.Mention(10, 17, "drug"), alframe.Mention(21, 25, "LOC")]
    gold, predicted = (
        alframe.Corpus.from_documents([alframe.Document(text, spans, [(0, len(text))])]).spans
        for spans in ([alframe.Mention(5, 7, "dose"), *shared], shared)
    )
    assert alframe.score(gold, predicted) == alframe.Score(2, 2, 3)
