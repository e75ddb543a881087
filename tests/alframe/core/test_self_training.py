import numpy as np
import pytest
from attrs import evolve

import alframe


@pytest.fixture
def plain(monkeypatch):
    """Gives a loop's tagger as it would be with no self-training."""

    def tagger(loop):
        with monkeypatch.context() as patch:
            patch.setattr("alframe.learning.self_training.MOST_TAUGHT", 0)
            return loop.tagger()

    return tagger


def test_a_name_that_the_pool_uses_plainly_is_found_where_its_context_says_nothing(plain):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefgh"), 5)) for _ in range(40)]
    names, others = words[:20], words[20:]
    sentences = [["with", "doctor", name, "today"] for name in names] + [
        ["with", "some", word, "today"] for word in others
    ]
    loop = alframe.Loop(
        alframe.Corpus.from_tokens(sentences * 8), ["PER"], recipe={"features": ["spelling"], "extends": "default"}
    )
    for number in range(4):
        loop.teach(number, 0, 4, [(2, 3, "PER")])
        loop.teach(20 + number, 0, 4, [])
    text = alframe.Corpus.from_tokens([[word] for word in names[4:] + others[4:]])

    def separation(tagger):
        scores = tagger.learner.scores(tagger.features.transform(text))
        leads = scores[:, tagger.scheme.tags.index("S-PER")] - scores[:, 0]
        return (leads[:16, None] > leads[16:]).mean()

    assert separation(plain(loop)) < 0.8 < 0.9 < separation(loop.tagger())


def test_it_leaves_the_rounds_and_the_answers_alone(toy):
    sample = toy(100)
    one, other = sample.loop(), sample.loop()
    for loop in (one, other):
        sample.teach(loop, range(8))
    one.tagger()
    assert one.query(10) == other.query(10) and (one.labels.codes == other.labels.codes).all()


def test_it_is_less_sure_than_the_first_calibration_would_make_it(toy, plain):
    sample = toy(300)
    sample.teach(loop := sample.loop(), range(4))
    first, trained = plain(loop), loop.tagger()
    unmoved = evolve(trained, calibration=first.calibration)
    before, after, inflated = (own.predict(sample.corpus).confidences.mean() for own in (first, trained, unmoved))
    assert before < after < inflated - 0.01
