"""How a loop learns from guesses."""

import numpy as np
import pytest

import alframe
from alframe.learning.sources import source_scores


@pytest.fixture(scope="module")
def made(toy):
    return toy(150)


@pytest.fixture(scope="module")
def unseen(toy):
    return toy(60, seed=1)


def swapped(spans):
    return [[(start, end, {"PER": "LOC", "LOC": "PER"}[label]) for start, end, label in row] for row in spans]


def test_guesses_with_gaps_give_suggestions_and_a_better_tagger_but_no_answers(made, unseen):
    rng = np.random.default_rng(0)
    gappy = [[span for span in row if rng.random() < 0.6] if i % 5 else None for i, row in enumerate(made.spans)]
    loop = made.loop(guesses={"llm": gappy})
    assert any(question.suggestion for question in loop.query(10))
    assert not loop.labels.known.any()
    assert unseen.f1(loop.tagger()) > 0.8  # the source's own is 0.75


def test_answers_overrule_a_source_for_the_label_that_it_gets_wrong(made, unseen):
    wrong_places = [[(a - 1, a, x) if x == "LOC" else (a, b, x) for a, b, x in row] for row in made.spans]
    loop = made.loop(guesses={"model": wrong_places})
    assert unseen.f1(loop.tagger(), "LOC") < 0.1
    for _ in range(5):
        made.answer(loop, loop.query(10))
    assert unseen.f1(loop.tagger()) > 0.95


def test_an_answer_stands_in_the_pool_whatever_is_guessed(made):
    loop = made.loop(guesses={"model": swapped(made.spans)}, words={"LOC": made.PEOPLE})
    made.teach(loop, [0])
    assert loop.predict().touching(0, len(made.tokens[0])).triples() == made.spans[0]


def test_an_entry_that_an_answer_rejects_is_dropped_and_the_others_stay(made):
    loop = made.loop(words={"PER": [*made.PEOPLE, "mayor"], "LOC": made.PLACES})
    text = "the mayor of Riga thanked Lena for the long report ."
    assert [text[a:b] for a, b, _ in loop.tagger()(text)] == ["mayor", "Riga", "Lena"]
    made.teach(loop, [i for i, words in enumerate(made.tokens) if "mayor" in words][:2])
    assert [text[a:b] for a, b, _ in loop.tagger()(text)] == ["Riga", "Lena"]


@pytest.mark.parametrize("words", [["nowhere"], ["a", "b"]])
def test_a_list_may_match_no_word_or_every_word(words):
    tagger = alframe.Loop(alframe.Corpus.from_tokens([["a", "b"], ["b"]]), ["X"], words={"X": words}).tagger()
    assert (0, len(words[0]), "X") in tagger(words[0])


def test_a_complete_list_is_not_spoiled_by_what_resembles_it(shared):
    pool = alframe.read(shared / "corpora/ncbi-disease/dev.tsv.gz")
    names = {" ".join(pool.vocabulary[word] for word in pool.words[a:b]) for a, b, _ in pool.spans.triples()}
    loop = alframe.Loop(pool, ["Disease"], words={"Disease": sorted(names)})
    ours, listed = (
        alframe.score(pool.spans, found).f1 for found in (loop.tagger().best(pool), loop.guesses["words"].spans)
    )
    assert ours > listed - 0.015


def test_a_list_does_not_spread_over_a_tiny_pool():
    sentences = [["He", "has", "ALL", "."], ["We", "all", "took", "aspirin", "today", "."]]
    pool = alframe.Corpus.from_tokens(sentences)
    tagger = alframe.Loop(pool, ["X"], words={"X": ["ALL", "aspirin"]}).tagger()
    assert tagger.spans(pool) == [[(2, 3, "X")], [(3, 4, "X")]]


def test_random_guesses_are_set_aside_with_a_warning(toy, caplog):
    made, rng = toy(400), np.random.default_rng(0)
    noise = [[(i, i + 1, "PER") for i in range(len(words)) if rng.random() < 0.2] for words in made.tokens]
    assert list(made.loop(guesses={"dice": noise, "llm": made.spans}).guesses) == ["llm"]
    assert "'dice' are not used" in caplog.text


def test_sources_can_be_replaced_while_the_answers_stay(made, unseen):
    loop = made.loop(guesses={"old": swapped(made.spans)})
    made.teach(loop, [0])
    loop.query(5)
    loop.set_guesses({"new": made.spans})
    assert (list(loop.guesses), loop.labels.known.sum()) == (["new"], len(made.tokens[0]))
    assert unseen.f1(loop.tagger()) > 0.95


def test_a_learner_that_cannot_start_from_guesses_still_suggests_them(made):
    questions = made.loop(guesses={"llm": made.spans}, learner="crf").query(10)
    for q in questions:
        assert {span for span in made.spans[q.sentence] if q.start <= span[0] and span[1] <= q.end} <= {*q.suggestion}
    assert any(question.suggestion for question in questions)


def test_nested_guesses_teach_both_layers(made):
    nested = [[*row, *((a, a + 1, "FIRST") for a, b, x in row if x == "PER" and b > a + 1)] for row in made.spans]
    tagger = alframe.Loop(made.corpus, ["PER", "LOC", "FIRST"], "nested", guesses={"llm": nested}).tagger()
    assert np.mean([set(ours) == set(true) for ours, true in zip(tagger.spans(made.corpus), nested, strict=True)]) > 0.9


def test_a_source_is_scored_only_where_it_looked_and_for_its_labels():
    pool = alframe.Corpus.from_tokens([["a", "b", "c"]] * 3)
    guesses = alframe.Guesses.from_tokens(pool, [[(0, 1, "X"), (1, 2, "X")], None, [(0, 1, "X")]])
    gold = alframe.Spans.of([(0, 1, "X"), (2, 3, "Y"), (3, 4, "X")])
    total = source_scores({"s": guesses}, gold, np.arange(9) < 6)["s"][""]
    assert (total.precision, total.recall) == (0.5, 1)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"guesses": [[]]}, "not a dictionary"),
        ({"guesses": {"s": [[]]}}, "for 1 sentences"),
        ({"guesses": {"s": [[(0, 99, "PER")]] * 150}}, "not a span of sentence 0"),
        ({"guesses": {"s": [[(0, 1, "PERSON")]] * 150}}, "no label 'PERSON'"),
        ({"words": {"drug": ["x"]}}, "no label 'drug'"),
    ],
)
def test_guesses_that_do_not_fit_are_refused(made, given, cause):
    with pytest.raises(alframe.AlframeError, match=cause):
        made.loop(**given)
