import io
import json
import pickle
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.linear_model import LogisticRegression

import alframe
from alframe import AlframeError, Corpus, Loop
from alframe.cli import main
from alframe.tags.metrics import tradeoff
from alframe_plugins.steps.calibrating import SPREAD, fitted

RELEASED = Path(__file__).with_name("released") / "0.1.0.alf.gz"
USUAL = alframe.Calibration().weights
SHARES = {"Mira": 1, "Oskar": 1, "Jordan": 0.7, "Paris": 0.3, "nobody": 0}  # how often each is a person


def ambiguous(size, seed):
    """Sentences whose words cannot tell the truth, so that the right confidence is known."""
    rng = np.random.default_rng(seed)
    names = rng.choice(list(SHARES), size).tolist()
    return Corpus.from_tokens([["then", name, "won", "."] for name in names]), [
        [(1, 2, "PER")] * (rng.random() < SHARES[name]) for name in names
    ]


@pytest.fixture(scope="module")
def tagger():
    pool, truth = ambiguous(600, 0)
    loop = Loop(pool, ["PER"])
    for number, spans in enumerate(truth):
        loop.teach(number, 0, 4, spans)
    return loop.tagger(audit=range(600))


def test_confidences_are_as_often_right_as_they_say(tagger):
    corpus, truth = ambiguous(1000, 1)
    found = [
        (span.confidence, span in spans)
        for found, spans in zip(tagger.spans(corpus), truth, strict=True)
        for span in found
    ]
    confidences, right = np.array(found).T
    assert 0.8 < right.mean() < 0.95
    assert confidences.mean() == pytest.approx(right.mean(), abs=0.05)


def test_the_fit_is_that_of_logistic_regression():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(20_000, len(USUAL)))
    right = rng.random(len(rows)) < 1 / (1 + np.exp(-rows @ (USUAL + SPREAD)))
    expected = LogisticRegression(C=1e6, fit_intercept=False).fit(rows, right).coef_[0]
    assert fitted(rows, right, np.zeros(len(rows))) == pytest.approx(expected, abs=0.02)


def test_a_lower_bar_only_adds_spans_and_finds_those_left_out(toy):
    sample = toy(200)
    sample.teach(loop := sample.loop(), range(6))
    tagger, corpus = loop.tagger(), sample.corpus
    found = [tagger.predict(corpus, bar) for bar in (0.0, 0.1, 0.5, 0.9)]
    assert all(spans.is_flat for spans in found)
    assert set(found[0].triples()) > set(tagger.best(corpus).triples()) == set(tagger.predict(corpus).triples())
    assert len(found[1]) > len(found[2]) > len(found[3]) and found[3].confidences.min(initial=1) >= 0.9
    assert all(set(more.triples()) >= set(fewer.triples()) for more, fewer in pairwise(found))


def test_confidences_survive_a_file_a_pickle_and_later_teaching(toy):
    sample = toy(80)
    sample.teach(loop := sample.loop(), range(30))
    first, second = loop.tagger(), loop.tagger()
    expected = first.predict(sample.corpus).confidences.tolist()
    sample.teach(loop, range(30, 80))
    second.save(file := io.BytesIO())
    for copy in (alframe.load(io.BytesIO(file.getvalue())), pickle.loads(pickle.dumps(second))):
        assert copy.predict(sample.corpus).confidences.tolist() == pytest.approx(expected, abs=1e-4)


def test_a_released_model_gives_no_confidence():
    tagger = alframe.load(RELEASED)
    assert {span.confidence for span in tagger("Ode left Oslo.")} == {None}
    with pytest.raises(AlframeError, match="Train it again"):
        tagger("Ode left Oslo.", min_confidence=0.5)


@pytest.mark.parametrize("bar", [80, -1, "high", float("nan")])
def test_a_bar_is_a_number_from_0_to_1(tagger, bar):
    with pytest.raises(AlframeError, match="from 0 to 1"):
        tagger("then Mira won.", min_confidence=bar)


def test_the_tradeoff_is_what_each_bar_gives(toy):
    sample = toy(200)
    sample.teach(loop := sample.loop(), range(6))
    origins = sample.corpus.sentence_offsets.tolist()
    gold = alframe.Spans.of(
        [(origins[i] + a, origins[i] + b, name) for i, row in enumerate(sample.spans) for a, b, name in row]
    )
    tagger = loop.tagger()
    expected = {bar: alframe.score(gold, tagger.predict(sample.corpus, bar)) for bar in (0.1, 0.5, 0.9)}
    assert expected.items() <= tradeoff(gold, tagger.predict(sample.corpus, 0.1)).items()
    assert expected.items() <= alframe.evaluate(tagger, sample.corpus.to_documents(gold)).tradeoff.items()


def test_predict_writes_confidences_and_evaluate_refuses_its_output(tagger, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tagger.save("m.alf")
    Path("a.txt").write_text("then Mira won.\nthen nobody won.")
    assert CliRunner().invoke(main, "predict m.alf a.txt -o a.jsonl --min-confidence 0.5").exit_code == 0
    [span] = json.loads(Path("a.jsonl").read_text())["spans"]
    assert (span["start"], span["end"]) == (5, 9) and 0.5 <= span["confidence"] <= 1
    result = CliRunner().invoke(main, "evaluate m.alf a.jsonl")
    assert result.exit_code == 1 and "guesses" in result.output


@pytest.mark.parametrize("task", ["ner", "nested"])
def test_slips_come_first_even_two_in_a_sentence(toy, task):
    sample = toy(200)
    sample.teach(loop := sample.loop(task=task), range(200))
    number = next(i for i, spans in enumerate(sample.spans) if len(spans) == 3)
    first, second, third = sample.spans[number]
    loop.teach(number, 0, len(sample.tokens[number]), [second, (*third[:2], "PER")])
    slips = loop.slips(2)
    assert {slip[:3] for slip in slips} == {(number, *first[:2]), (number, *third[:2])}
    assert slips[0].spans == sample.spans[number] and 1 > slips[0].chance >= slips[1].chance > 0.1
