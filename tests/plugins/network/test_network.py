"""Training small networks in NumPy, over a tiny encoder."""

import io
import threading

import numpy as np
import pytest

import alframe
from alframe import Corpus, Examples
from alframe.progress import watching
from alframe_plugins.encoder.testing import tiny_encoder
from alframe_plugins.network.layers import Adam, forward, initial
from alframe_plugins.network.stretches import Stretches

SMALL = {"network.networks": 1, "network.most_networks": 2, "network.steps": 60, "network.width": 8}


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    options = tiny_encoder(tmp_path_factory.mktemp("encoder"))
    return {"recipe": "encoder", "options": options | SMALL | {"network.rate": 0.02}}


@pytest.fixture(scope="module")
def loop(toy, settings):
    pool = toy(80)
    pool.teach(loop := pool.loop(**settings), range(40))
    return loop


@pytest.fixture(scope="module")
def tagger(loop):
    return loop.finish()


def alone(tagger, text):
    """The networks' own scores."""
    nothing = [np.zeros((len(text.words), len(tagger.scheme)), np.float32)]
    return tagger.stages[0][1].scores(Examples(text, tagger.features.transform(text)), nothing)[0]


def saved(tagger):
    tagger.save(file := io.BytesIO())
    return file.getvalue()


def test_the_slopes_are_those_of_finite_differences():
    rng = np.random.default_rng(0)
    weights, states = [matrix.astype(float) for matrix in initial(3, 2, 2, rng)], rng.normal(size=(2, 7, 3))
    masks, pull = [rng.integers(3, size=(2, 7, width)) for width in (3, 4, 4)], rng.normal(size=(2, 7, 2))

    def run(weights):
        return forward(weights, states, lambda layer, shape: masks[layer])

    for number, slopes in enumerate(run(weights)[1](pull)):
        step = 1e-6 * rng.normal(size=slopes.shape)
        moved = [matrix + step if layer == number else matrix for layer, matrix in enumerate(weights)]
        assert ((run(moved)[0] - run(weights)[0]) * pull).sum() == pytest.approx((slopes * step).sum(), rel=1e-3)


def test_the_optimiser_finds_a_minimum():
    point = np.array([3.0, -2.0])
    optimiser = Adam([point])
    for _ in range(500):
        optimiser.step([(point - 1) * [100, 0.01]], 0.05)
    assert point == pytest.approx([1, 1], abs=0.01)


def test_the_networks_alone_learn_to_tag_new_text(toy, tagger):
    text = toy(30, seed=1)
    unknown = alframe.Labels.unknown(tagger.scheme, len(text.corpus.words))
    found = alframe.decode(alone(tagger, text.corpus), text.corpus.sentence_offsets, unknown).spans
    assert alframe.score(tagger.best(text.corpus), found).f1 > 0.8 and text.f1(tagger) > 0.9


def test_the_short_run_is_the_same_for_a_seed_and_survives_its_file(toy, loop, tagger):
    assert saved(loop.finish()) == saved(tagger)
    text = toy(10, seed=2).corpus
    again = alframe.load(io.BytesIO(saved(tagger)))
    assert again.predict(text).confidences.tolist() == tagger.predict(text).confidences.tolist() != []


def test_polishing_trains_more_networks_and_a_stop_keeps_those_that_are_done(loop):
    assert len(loop.polish().tagger.stages[0][1].weights) == 2
    assert len(loop.polish(1e-6).tagger.stages[0][1].weights) == 1
    stop = threading.Event()
    with pytest.MonkeyPatch.context() as patch, watching(lambda work: work.done > 60 and stop.set()):
        patch.setattr("alframe.progress.PAUSE", 0)
        done = loop.polish(stop=stop)
    assert done.kept and len(done.tagger.stages[0][1].weights) == 1


def test_a_quick_tagger_gets_one_brief_network_if_it_is_asked_for(toy, settings):
    pool, totals = toy(40), set()
    options = settings["options"] | {"network.networks": 3, "network.brief_steps": 7}
    pool.teach(loop := pool.loop(recipe="encoder", options=options), range(20))
    assert not loop.quick_tagger().stages
    with pytest.MonkeyPatch.context() as patch, watching(lambda work: totals.add(work.total)):
        patch.setattr("alframe.progress.PAUSE", 0)
        assert len(loop.quick_tagger(polish=True).stages[0][1].weights) == 1
    assert totals == {7}


def test_each_token_is_read_once_and_sees_only_its_document():
    numbers = np.arange(1, 151, dtype=np.float32)[:, None]
    stretches = Stretches([alframe.Block(numbers, np.arange(150))], np.array([0, 1, 1, 25, 49, 150]))
    found = stretches.read(lambda vectors: np.concatenate([vectors, np.roll(vectors, 1, axis=1)], axis=2), 2)
    assert found.tolist() == [[i + 1, 0 if i in (0, 1, 25, 49) else i] for i in range(150)]


def test_a_documents_scores_do_not_depend_on_its_company(toy, tagger):
    text = toy(5, seed=1).tokens
    single = alone(tagger, Corpus.from_tokens(text))
    among = alone(tagger, Corpus.from_tokens(toy(10, seed=2).tokens + text, documents=np.arange(15) // 5))
    np.testing.assert_allclose(among[-len(single) :], single, atol=1e-3)


@pytest.mark.parametrize("task", ["pos", "nested"])
def test_other_tasks_are_polished(toy, settings, task):
    pool = toy(60)
    if task == "pos":
        pool.spans = [[(i, i + 1, "PER" if w.istitle() else "LOC") for i, w in enumerate(row)] for row in pool.tokens]
    else:
        pool.spans = [[*row, *((a, a + 1, "LOC") for a, b, _ in row if b - a > 1)] for row in pool.spans]
    pool.teach(loop := pool.loop(task=task, **settings), range(30))
    tagger = loop.finish()
    assert "network" in tagger.card["steps"] and pool.f1(tagger) > 0.9
