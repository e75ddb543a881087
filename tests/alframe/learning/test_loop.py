import numpy as np
import pytest

import alframe
from alframe import AlframeError, Corpus, Loop

STRATEGIES = [entry.name for entry in alframe.Registry().entries("strategy")]
RECIPES = ["default", "shen-news", "shen-bio"]


def with_strategy(corpus, labels, strategy):
    """With the default learner where the strategy allows it."""
    try:
        return Loop(corpus, labels, strategy=strategy)
    except alframe.PluginError:
        return Loop(corpus, labels, strategy=strategy, learner="crf")


def ranges(questions):
    return [(q.sentence, q.start, q.end) for q in questions]


@pytest.mark.parametrize("recipe", RECIPES)
def test_learns_from_no_labels(toy, recipe):
    pool = toy(200)
    loop = pool.loop(recipe=recipe)
    assert toy(50, seed=1).f1(loop.tagger()) == 0
    for _ in range(6):
        pool.answer(loop, loop.query(15))
    assert toy(50, seed=1).f1(loop.tagger()) > 0.9


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_seed_fixes_the_run(toy, recipe):
    pool = toy(80)

    def run(seed):
        loop, asked = pool.loop(recipe=recipe, seed=seed), []
        for _ in range(3):
            asked += (batch := loop.query(8))
            pool.answer(loop, batch)
        return asked

    assert run(1) == run(1) != run(2)


def test_a_question_holds_its_focus_its_context_and_its_suggestion(toy):
    pool = toy(100)
    loop = pool.loop()
    pool.teach(loop, range(8))
    batch = loop.query(30)
    assert len(batch) == 30 and any(q.suggestion for q in batch)
    for q in batch:
        assert q.sentence >= 8 and set(q.scores) == {"doubt"}
        assert 0 <= q.start <= max(0, q.focus[0] - 3) and q.end >= min(len(pool.tokens[q.sentence]), q.focus[1] + 3)
        assert all(q.start <= start < end <= q.end for start, end, _ in q.suggestion)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((0, 0, 3, [(2, 4, "PER")]), "not within the range 0-3"),
        ((0, 0, 3, [(1, 1, "PER")]), "empty"),
        ((0, 0, 3, [(0, 1, "PER"), (1, 2, "per")]), "no label 'per'.*Choose from: LOC, PER"),
        ((0, 0, 3, [(0, 2, "PER"), (1, 3, "LOC")]), "overlap"),
        ((0, 0, 3, (0, 1, "PER")), "not a span"),
        ((0, 0, 3, [(0.5, 1, "PER")]), "whole numbers"),
        ((0, 0, 99, []), "not within sentence 0"),
        ((0, -1, 2, []), "not within sentence 0"),
        ((-1, 0, 2, []), "no sentence -1"),
        ((0, 0, 3, [], ["ORG"]), "no label 'ORG'"),
    ],
)
def test_a_refused_answer_changes_nothing(toy, answer, message):
    pool = toy(5)
    loop = pool.loop()
    pool.teach(loop, [0])
    before = loop.labels.codes.copy()
    with pytest.raises(AlframeError, match=message) as refusal:
        loop.teach(*answer)
    assert "\n" not in str(refusal.value)
    assert (loop.labels.codes == before).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"labels": "PER"}, "not a list of names"),
        ({"labels": ["A", "A"]}, "listed twice"),
        ({"labels": ["A"], "strategy": "stratgy2"}, "Did you mean 'strategy2'"),
        ({"labels": ["A"], "learner": "nope"}, "no learner named 'nope'"),
        ({"labels": ["A"], "learner": object()}, "not a learner"),
        ({"labels": ["A"], "task": "parse"}, "Choose from: chunk"),
        ({"labels": ["A"], "seed": -1}, "not a seed"),
    ],
)
def test_bad_settings_are_refused_with_a_remedy(settings, message):
    with pytest.raises(AlframeError, match=message):
        Loop(Corpus.from_tokens([["a", "b"]]), **settings)


def test_a_later_answer_overwrites_and_never_leaves_half_a_span():
    loop = Loop(Corpus.from_tokens([list("abcdefgh")]), ["X"])
    loop.teach(0, 0, 8, [(1, 4, "X"), (4, 6, "X")])
    loop.teach(0, 2, 4, [])
    tags = [loop.labels.scheme.tags[code] if code >= 0 else "?" for code in loop.labels.codes]
    assert tags == ["O", "?", "O", "O", "B-X", "E-X", "O", "O"]
    loop.forget(0, 5, 7)
    assert loop.labels.known.tolist() == [True, False, True, True, False, False, False, True]


@pytest.mark.parametrize("recipe", RECIPES)
def test_forgotten_labels_leave_the_model(toy, recipe):
    pool = toy(40)
    loop = pool.loop(recipe=recipe)
    pool.teach(loop, range(40))
    early = loop.tagger()
    for i in range(40):
        loop.forget(i, 0, len(pool.tokens[i]))
    assert len(loop.tagger().predict(pool.corpus)) == 0
    assert pool.f1(early) > 0.95  # a tagger is a snapshot


@pytest.mark.parametrize("recipe", RECIPES)
def test_answers_from_before_a_label_existed_do_not_count_against_it(toy, recipe):
    pool, scores = toy(120), []
    for among in (["PER"], None):
        loop = pool.loop(recipe=recipe)
        for i in range(100):
            loop.teach(i, 0, len(pool.tokens[i]), [span for span in pool.spans[i] if span[2] == "PER"], among)
        pool.teach(loop, range(100, 120))
        scores.append(toy(50, seed=1).f1(loop.tagger(), "LOC"))
    assert scores[0] > 0.8 > 0.3 > scores[1]


def test_taking_a_tagger_does_not_change_the_run(toy):
    pool, asked = toy(100), []
    for takes in (False, True):
        loop = pool.loop()
        for _ in range(3):
            pool.answer(loop, loop.query(10))
            if takes:
                loop.tagger()
        asked.append(loop.query(10))
    assert asked[0] == asked[1]


def test_one_answer_among_many_is_learned_at_once(toy):
    pool = toy(300)
    corpus = Corpus.from_tokens([*pool.tokens, ["Zork", "Quux"], ["Zork", "Quux"]], documents=range(302))
    loop = Loop(corpus, ["PER", "LOC", "ORG"], options={"tolerance": 0.9, "C": 1.0})
    pool.teach(loop, range(300))
    assert len(loop.predict().only(["ORG"])) == 0
    loop.teach(300, 0, 2, [(0, 2, "ORG")])
    assert len(loop.predict().only(["ORG"])) == 2


def test_adjacent_entities_stay_apart():
    corpus = Corpus.from_tokens([["from", "Oslo", "Riga", "on"]] * 3)
    loop = Loop(corpus, ["LOC"])
    loop.teach(0, 0, 4, [(1, 2, "LOC"), (2, 3, "LOC")])
    assert loop.tagger().tag(corpus)[2] == ["O", "B-LOC", "B-LOC", "O"]


def test_parts_of_speech_are_plain_tags():
    corpus = Corpus.from_tokens([["dogs", "bark", "loudly"], [], ["dogs", "bark"]])
    loop = Loop(corpus, ["NOUN", "VERB", "B-ADV"], task="pos")
    loop.teach(0, 0, 3, [(0, 1, "NOUN"), (1, 2, "VERB"), (2, 3, "B-ADV")])
    assert loop.tagger().tag(corpus) == [["NOUN", "VERB", "B-ADV"], [], ["NOUN", "VERB"]]
    with pytest.raises(AlframeError, match="its own span"):
        loop.teach(2, 0, 2, [(0, 2, "NOUN")])


def test_excluded_ranges_and_other_sentences_are_not_touched(toy):
    pool = toy(30)
    loop = pool.loop()
    pool.teach(loop, range(3))
    held = loop.query(10)
    for q in loop.query(100, exclude=ranges(held)):
        assert not any(h.sentence == q.sentence and h.start < q.end and q.start < h.end for h in held)
    assert {q.sentence for q in loop.query(50, sentences=[7, 20])} == {7, 20}
    assert loop.query(5, sentences=[]) == []


def test_its_own_batches_grow_with_the_labels(toy):
    pool = toy(900)
    loop = pool.loop()
    first = len(loop.query())
    pool.teach(loop, range(600))
    assert 0 < first < len(loop.query())


def test_a_sampled_pool_still_learns_and_is_spent_whole(toy):
    pool = toy(150)
    loop = pool.loop(recipe={"extends": "default", "round_words": 300})
    while batch := loop.query(60):
        pool.answer(loop, batch)
    assert loop.labels.known.all()
    origins = pool.corpus.sentence_offsets
    taught = [(origins[i] + a, origins[i] + b, name) for i, spans in enumerate(pool.spans) for a, b, name in spans]
    assert loop.predict().triples() == taught
    assert toy(50, seed=1).f1(loop.tagger()) > 0.95


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_document_is_tagged_the_same_whatever_comes_with_it(toy, recipe):
    pool = toy(60)
    loop = pool.loop(recipe=recipe)
    pool.teach(loop, range(6))
    tagger = loop.tagger()
    one = [["Zork", "rode", "to", "Quux", "(", "QX", ")"], ["then", "QX", "thanked", "Zork"]]
    other = [["we", "met", "Quux", "and", "zork", "near", "Zork"]]
    together, alone = Corpus.from_tokens(other + one, documents=[0, 1, 1]), Corpus.from_tokens(one)
    scores = [tagger.learner.scores(tagger.features.transform(corpus))[-11:] for corpus in (together, alone)]
    np.testing.assert_allclose(*scores, atol=1e-4)


def test_the_cache_spares_a_second_fit_and_survives_damage(toy, tmp_path, monkeypatch):
    pool = toy(40)

    def questions():
        loop = pool.loop(cache=tmp_path)
        pool.teach(loop, range(5))
        return loop.query(5)

    first = questions()
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:-50])
    assert questions() == first
    monkeypatch.setattr(alframe.Registry().entry("features", "pool").factory, "fit", None)
    assert questions() == first
    with pytest.raises(alframe.PluginError):
        toy(41).loop(cache=tmp_path)


@pytest.mark.parametrize("strategy", STRATEGIES)
class TestEveryStrategy:
    @pytest.mark.parametrize("seed_labels", ["none", "outside", "PER"])
    def test_recovers_from_a_poor_seed(self, toy, strategy, seed_labels):
        pool = toy(120)
        loop = with_strategy(pool.corpus, ["PER", "LOC"], strategy)
        if seed_labels == "outside":
            pool.teach(loop, [i for i, spans in enumerate(pool.spans) if not spans][:5])
        if seed_labels == "PER":
            for i, spans in enumerate(pool.spans[:10]):
                for span in (span for span in spans if span[2] == "PER"):
                    loop.teach(i, *span[:2], [span])
        for _ in range(4):
            batch = loop.query(10)
            assert len(batch) == 10
            pool.answer(loop, batch)
        assert toy(40, seed=1).f1(loop.tagger(), "LOC") > 0.5

    def test_asks_about_each_text_before_any_copy(self, strategy):
        texts = [["Mira", "left", "Tartu"]] * 4 + [["Rain", "fell", "again"]] * 4
        batch = with_strategy(Corpus.from_tokens(texts), ["PER"], strategy).query(5)
        assert len(set(ranges(batch))) == 5
        assert {texts[q.sentence][0] for q in batch[:2]} == {"Mira", "Rain"}

    def test_copes_with_identical_candidates(self, strategy):
        texts = [["Mira", "left", "early"], *(["Mira", "left", str(day)] for day in range(6))]
        loop = with_strategy(Corpus.from_tokens(texts), ["PER"], strategy)
        loop.teach(0, 0, 3, [(0, 1, "PER")])
        assert len(set(ranges(loop.query(3)))) == 3

    def test_stops_cleanly_when_the_pool_runs_out(self, strategy):
        loop, sizes = with_strategy(Corpus.from_tokens([[word] for word in "ABCdefg"]), ["PER"], strategy), []
        while batch := loop.query(5):
            assert loop.stop_reason is None
            sizes.append(len(batch))
            for q in batch:
                loop.teach(q.sentence, 0, 1, [(0, 1, "PER")] if q.sentence < 3 else [])
        assert sizes == [5, 2]
        assert "Every word" in loop.stop_reason
