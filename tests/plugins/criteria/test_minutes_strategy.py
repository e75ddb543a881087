import numpy as np
import pytest
from attrs import frozen

import alframe
from alframe import Candidates, Corpus, Loop, PluginError
from alframe.simulation.demo import SAMPLE
from alframe_plugins.costs.pace import Pace
from alframe_plugins.criteria.names import name_likeness


@pytest.fixture(scope="module")
def news():
    return alframe.read(SAMPLE / "pool.conll")


def new_loop(pool, **settings):
    return Loop(pool, ["PER", "LOC", "ORG"], strategy="minutes", **settings)


def test_the_first_questions_are_about_names_and_differ(news):
    questions = new_loop(news).query(10)
    tokens = [news.sentence_offsets[q.sentence] + q.focus[0] for q in questions]
    assert sum(len(news.spans.touching(token, token + 1)) for token in tokens) >= 8
    assert len({q.sentence for q in questions}) == 10 and len(set(news.words[tokens])) >= 8


def test_without_capitals_a_name_is_known_by_coming_in_bursts():
    rng = np.random.default_rng(0)
    documents = [[["for", f"drug{number}", ",", *map(str, rng.integers(0, 900, 20))]] * 4 for number in range(100)]
    corpus = Corpus.from_tokens([sentence for document in documents for sentence in document])
    likeness = dict(zip(corpus.vocabulary, name_likeness(corpus), strict=True))
    assert likeness["drug7"] > 0.5 and max(likeness["for"], likeness[","]) < 0.05


def test_the_range_follows_what_reading_costs_the_person(news):
    loop, whole = new_loop(news), {}
    for sentence in range(40):
        origin, limit = news.sentence_offsets[sentence : sentence + 2].tolist()
        loop.teach(sentence, 0, limit - origin, news.spans.touching(origin, limit).triples(origin))
    for rest in (0.01, 1.0):
        loop.cost = Pace(rest=rest, word=1.0)
        whole[rest] = sum(q.end - q.start == len(news.tokens(q.sentence)) for q in loop.query(20))
    assert whole[0.01] <= 10 and whole[1.0] >= 18


@pytest.mark.parametrize("task", ["ner", "nested", "pos"])
def test_it_asks_about_every_word_in_the_end_but_none_that_is_set_aside(toy, task):
    pool = toy(12)
    loop = pool.loop(strategy="minutes", task=task)
    loop.set_aside([(3, 0, len(pool.tokens[3]))])
    while batch := loop.query(5):
        assert all(question.sentence != 3 for question in batch)
        for q in batch:
            loop.teach(q.sentence, q.start, q.end, [(i, i + 1, "PER") for i in range(q.start, q.end) if task == "pos"])
    assert (~loop.labels.known).sum() == len(pool.tokens[3])


def test_a_range_that_leaves_out_its_candidate_is_refused(toy):
    @frozen
    class Astray:
        def candidates(self, context):
            return Candidates([0], [1], covers=Candidates([2], [4]))

    registry = alframe.Registry()
    registry.register("unit", "astray", Astray)
    with pytest.raises(PluginError, match="`covers` that do not hold"):
        toy(5).loop(strategy={"unit": "astray", "scorers": ["random"]}, registry=registry).query(1)
