"""Each step and option earns its place: without it, something that a user would notice gets worse."""

import io

import numpy as np
import pytest
from attrs import evolve

import alframe
from alframe import AlframeError, Corpus, Loop, Registry

SPELLING = {"extends": "default", "features": ["spelling"]}


def coined(count, seed=0):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(list("abcdefghiklmnop"), 6)) for _ in range(count)]


@pytest.mark.parametrize("learner", ["svm", "crf", "sklearn"])
def test_a_name_that_the_pool_uses_plainly_is_found_where_its_context_says_nothing(learner):
    names, others = coined(20), coined(20, seed=1)
    sentences = [["with", "doctor", name, "today"] for name in names] + [["with", "some", w, "today"] for w in others]
    text = Corpus.from_tokens([[word] for word in names[4:] + others[4:]])

    def separation(finish):
        loop = Loop(Corpus.from_tokens(sentences * 8), ["PER"], recipe=SPELLING | {"finish": finish}, learner=learner)
        for number in range(4):
            loop.teach(number, 0, 4, [(2, 3, "PER")])
            loop.teach(20 + number, 0, 4, [])
        tagger = loop.tagger()
        [scores] = tagger.scores(alframe.Examples(text, tagger.features.transform(text)))
        leads = scores[:, tagger.scheme.tags.index("S-PER")] - scores[:, 0]
        return (leads[:16, None] > leads[16:]).mean()

    assert separation([]) < 0.8 < 0.9 < separation(["self-train"])


def test_a_rare_word_is_not_taught_as_outside_on_a_close_call():
    text = Corpus.from_tokens([["usual"] * 5 + ["rare", "name"]])
    best = alframe.Prediction(np.zeros(7), np.zeros(7), np.full(7, 0.6), alframe.Spans.of([(6, 7, "X")]))
    chosen = Registry().create("step", "self-train")._chosen(np.zeros(7, bool), text, best)
    assert chosen.tolist() == [True] * 5 + [False, True]


def test_making_a_tagger_leaves_the_rounds_and_the_answers_alone(toy):
    sample = toy(100)
    one, other = sample.loop(), sample.loop()
    for loop in (one, other):
        sample.teach(loop, range(8))
    one.tagger()
    assert one.query(10) == other.query(10) and (one.labels.codes == other.labels.codes).all()


def mean_confidence(sample, answers, **settings):
    sample.teach(loop := sample.loop(**settings), range(answers))
    return loop.tagger().predict(sample.corpus).confidences.mean()


def test_a_tagger_is_not_believed_for_being_surer_than_the_answers_made_it(toy):
    sample = toy(300)
    assert mean_confidence(sample, 6) < mean_confidence(sample, 6, options={"unearned": 0.0}) - 0.01


def test_answers_that_were_chosen_for_their_doubt_do_not_lower_the_confidences_as_a_fair_sample_would(toy):
    sample = toy(300)
    loop = sample.loop(recipe=SPELLING)
    for _ in range(3):
        sample.answer(loop, loop.query(6))
    asked = np.unique(sample.corpus.sentence_of[loop.labels.taught()])
    chosen, fair = (loop.tagger(audit=audit).predict(sample.corpus).confidences.mean() for audit in ((), asked))
    assert chosen > fair


def test_guesses_that_nothing_has_checked_give_modest_confidences(toy):
    sample = toy(150)
    assert mean_confidence(sample, 0, guesses={"llm": sample.spans}) < 0.8
    assert mean_confidence(sample, 100, guesses={"llm": sample.spans}) > 0.9


def test_confidences_come_from_documents_that_a_model_was_not_taught():
    """Each document has a name and a word of its own, which only its labels tell apart."""

    def texts(seed):
        words = iter(coined(200, seed))
        rows = [row for _ in range(100) for row in [(next(words), True), (next(words), False)] * 6]
        corpus = Corpus.from_tokens([["we", "saw", word, "today"] for word, _ in rows], np.arange(len(rows)) // 12)
        spans = alframe.Spans.of([(4 * i + 2, 4 * i + 3, "X") for i, (_, is_name) in enumerate(rows) if is_name])
        return evolve(corpus, spans=spans, labelled=np.ones(len(corpus.words), bool))

    loop, new = Loop(texts(0), ["X"], recipe=SPELLING), texts(1)
    loop.teach_pool()
    found = loop.tagger().predict(new)
    assert found.confidences.mean() == pytest.approx(alframe.matches(found, new.spans).mean(), abs=0.12)


def test_steps_can_be_left_out_reordered_and_given_options(toy):
    sample = toy(60)
    sample.teach(loop := sample.loop(recipe=SPELLING | {"finish": ["caseless", "self-train"]}), range(20))
    tagger = loop.tagger()
    assert tagger.card["steps"] == ["caseless", "self-train"] and [name for name, *_ in tagger.routes] == ["caseless"]
    with pytest.raises(AlframeError, match=r"no step named 'self-trian'. Did you mean 'self-train'"):
        sample.loop(recipe=SPELLING | {"finish": ["self-trian"]})
    with pytest.raises(AlframeError, match="no option 'wrods'"):
        sample.loop(recipe=SPELLING | {"options": {"caseless": {"wrods": 5}}})


def test_a_route_can_send_only_doubtful_sentences_on_to_the_first_tagger(toy):
    class Sure:
        def apply(self, tagger, training):
            examples = training.examples(tagger)
            light = training.remodelled(tagger, "light", None, lambda: training.text)
            light = training.teach_pool(light, examples.completed(tagger.scores(examples)))
            return tagger.with_route("sure", self, light.with_card(role="light"))

        def takes(self, text, tagger):
            spans = tagger.predict(text)
            return ~np.isin(text.sentence_of, text.sentence_of[spans.starts[spans.confidences < 0.8]])

    registry, sample = Registry(), toy(80)
    for kind in ("step", "route"):
        registry.register(kind, "sure", Sure)
    sample.teach(loop := sample.loop(recipe=SPELLING | {"finish": ["sure"]}, registry=registry), range(30))
    loop.tagger().save(file := io.BytesIO())
    tagger = alframe.load(io.BytesIO(file.getvalue()), registry)
    assert tagger.routes[0][2].card["role"] == "light" and toy(40, seed=1).f1(tagger) > 0.9


def test_a_step_that_breaks_its_contract_is_named(toy):
    registry = Registry()
    registry.register("step", "lazy", lambda: type("Lazy", (), {"apply": lambda *_: None})())
    with pytest.raises(alframe.PluginError, match="step 'lazy' did not return a tagger"):
        toy(5).loop(recipe=SPELLING | {"finish": ["lazy"]}, registry=registry).tagger()


def test_a_recipe_that_release_0_2_stored_in_a_project_still_loads():
    stored = {"features": [{"name": "spelling"}], "learner": {"name": "svm", "C": 0.07, "guess_C": 0.008}}
    recipe = alframe.load_recipe(Registry(), stored | {"polisher": {"name": "lstm", "networks": 6}})
    assert recipe.learner.options == {"C": 0.07} and recipe.can_polish
    assert not alframe.load_recipe(Registry(), stored).can_polish


def test_an_erratic_source_is_outvoted(toy):
    sample, rng = toy(300), np.random.default_rng(0)
    noisy = [
        [span for span in spans if rng.random() < 0.7]
        + [(i, i + 1, "PER") for i, word in enumerate(words) if word.islower() and rng.random() < 0.2]
        for words, spans in zip(sample.tokens, sample.spans, strict=True)
    ]
    scores = [
        sample.f1(sample.loop(recipe=SPELLING, guesses={"llm": noisy}, options=options).tagger())
        for options in ({}, {"erratic": [0.0, 0.01]})
    ]
    assert scores[0] > scores[1] + 0.2


def test_what_resembles_the_entries_of_a_complete_list_is_left_alone():
    names, others = coined(60), coined(5, seed=1)
    pool = Corpus.from_tokens([["she", "took", word, "daily", "."] for word in names * 3 + others])
    found = [
        len(Loop(pool, ["X"], recipe=SPELLING, words={"X": names}, options=options).predict())
        for options in ({"outside": 0.01}, {"outside": 0.01, "handicap": 0.0})
    ]
    assert found[0] == 3 * len(names) < found[1]
