import itertools

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from alframe import Corpus, Question, Spans
from alframe.framework.costs import count_corrections
from alframe.simulation.oracle import Oracle
from alframe_plugins.costs.pace import Skimmer


@pytest.fixture
def oracle():
    """A sentence of 2 words, then one of 20 that has spans at 2-5 and 12-13."""
    pool = Corpus.from_tokens([["a", "b"], [str(i) for i in range(20)]])
    return Oracle(evolve(pool, spans=Spans.of([(0, 1, "X"), (4, 7, "X"), (14, 15, "Y")])), Skimmer())


def ask(start, end, focus=None, suggestion=()):
    return Question(1, start, end, focus or (start, end), list(suggestion), {})


@pytest.mark.parametrize(
    ("question", "read", "spans"),
    [
        (ask(8, 9), (5, 12), []),
        (ask(19, 20), (16, 20), []),
        (ask(7, 8), (2, 11), [[2, 5, "X"]]),
        (ask(0, 1), (0, 5), [[2, 5, "X"]]),
        (ask(6, 18, focus=(12, 13)), (6, 18), [[12, 13, "Y"]]),
    ],
    ids=["three each side", "sentence's end", "widened left", "widened right", "wider than its focus"],
)
def test_what_is_read_is_charged(oracle, question, read, spans):
    told = oracle.answer(question)
    assert ((told.start, told.end), told.answer) == (read, spans)
    assert told.text == [str(i) for i in range(*read)]
    assert oracle.words == read[1] - read[0]


def test_a_word_is_charged_and_corrected_once_but_every_question_counts(oracle):
    oracle.answer(ask(12, 13, suggestion=[(12, 13, "X")]))
    oracle.answer(ask(14, 15, suggestion=[(12, 13, "X")]))
    assert (oracle.words, oracle.questions, oracle.corrections) == (9, 2, 1)


@st.composite
def span_lists(draw):
    cuts = sorted(draw(st.sets(st.integers(0, 8), max_size=6)))
    spans = [(start, end, draw(st.sampled_from("XY-"))) for start, end in itertools.pairwise(cuts)]
    return [span for span in spans if span[2] != "-"]


@given(span_lists(), span_lists())
def test_corrections_are_the_fewest_edits(suggested, wanted):
    def fewest(have, want):
        if not have:
            return len(want)
        first, rest = have[0], have[1:]
        mended = [
            (span != first) + fewest(rest, [other for other in want if other != span])
            for span in want
            if span[0] < first[1] and first[0] < span[1]
        ]
        return min([1 + fewest(rest, want), *mended])

    assert count_corrections(suggested, wanted) == fewest(suggested, wanted)


def test_every_answer_takes_its_time_again(oracle):
    # 1.5 to take it up, 7 words and a quarter of the other 13 at 0.25, one span at 0.5, and one correction at 3.
    seconds = [oracle.answer(ask(12, 13, suggestion=[(12, 13, "X")])).seconds for _ in range(2)]
    assert seconds == pytest.approx([7.5625] * 2, abs=1e-3)
    assert oracle.minutes == pytest.approx(2 * 7.5625 / 60)


def test_an_answer_holds_nested_spans_whole():
    pool = Corpus.from_tokens([[str(i) for i in range(20)]])
    spans = [(0, 3, "X"), (0, 9, "Y"), (6, 7, "X"), (19, 20, "X")]
    told = Oracle(evolve(pool, spans=Spans.of(spans)), Skimmer()).answer(Question(0, 10, 11, (10, 11), [], {}))
    assert (told.start, told.end, told.answer) == (0, 14, [list(span) for span in spans[:3]])
