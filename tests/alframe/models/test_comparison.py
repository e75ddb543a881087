import json
import random

import numpy as np
import pytest
from attrs import evolve
from click.testing import CliRunner
from scipy import stats

import alframe
from alframe import AlframeError, Document, Mention
from alframe.cli import main
from alframe.models.comparison import _interval


def texts(count, label="LOC", seed=0):
    rng = random.Random(seed)
    for number in range(count):
        town = rng.choice(["Tartu", "Riga"])
        text = f"Mira left {town} on day {number} ."
        yield Document(text, [Mention(0, 4, "PER"), Mention(10, 10 + len(town), label)], [(0, len(text))])


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """One that knows both towns, and one that was taught that Riga is none."""
    folder = tmp_path_factory.mktemp("models")
    lacking = [evolve(one, spans=one.spans[:1]) if "Riga" in one.text else one for one in texts(30)]
    for name, documents in {"good": texts(30), "poor": lacking}.items():
        alframe.write(documents, folder / f"{name}.jsonl")
        alframe.train(folder / f"{name}.jsonl").save(folder / f"{name}.alf")
    return folder / "good.alf", folder / "poor.alf"


@pytest.fixture
def run(tmp_path):
    def run(models, documents, *options, code=0):
        alframe.write(documents, tmp_path / "test.jsonl")
        line = ["evaluate", *map(str, models), str(tmp_path / "test.jsonl"), *options]
        result = CliRunner().invoke(main, line, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output

    return run


def test_the_better_model_is_named_in_either_order_with_what_only_it_found(models, run):
    for pair in models, models[::-1]:
        printed = run(pair, texts(40, seed=1))
        assert printed.startswith(f"{models[0]} is better, by")
        missed = sum("Riga" in one.text for one in texts(40, seed=1))
        assert f'only {models[0]} gave: {missed}\n  LOC "Riga" in: Mira left Riga' in printed
    both = json.loads(run(models, texts(40, seed=1), "--json"))
    alone = [json.loads(run([model], texts(40, seed=1), "--json"))["f1"] for model in models]
    assert (both["better"], both["difference"]) == (0, pytest.approx(alone[1] - alone[0]))


def test_a_lead_that_comes_from_one_document_is_not_sure(models, run):
    many = Document(" ".join(["Mira left Riga ."] * 50), [], [(0, 849)])
    many = evolve(many, spans=[Mention(at + a, at + b, label) for at in range(0, 850, 17)
                               for a, b, label in [(0, 4, "PER"), (10, 14, "LOC")]])  # fmt: skip
    assert run(models, [many, *(one for one in texts(60) if "Tartu" in one.text)]).startswith("Neither is surely")


def test_little_text_few_documents_and_equal_models_are_told(models, run):
    assert "too little text" in run(models, texts(4))
    assert "the same spans" in run([models[0]] * 2, texts(20))
    (long,) = alframe.Corpus.from_tokens([one.text.split() for one in texts(200)]).documents
    truth = evolve(long, spans=alframe.load(models[0])(long.text), labelled=[(0, len(long.text))])
    printed = run(models, [evolve(truth, spans=[Mention(*span) for span in truth.spans])])
    assert "is better" in printed
    assert "few documents" in printed
    assert "one or two models" in run([*models, models[0]], texts(4), code=2)


def test_for_documents_of_one_size_the_interval_is_that_of_a_paired_t_test():
    hits = np.random.default_rng(0).integers(0, 11, (15, 2))
    units = np.full((15, 6), 10)
    units[:, 0::3] = hits
    expected = stats.ttest_rel(hits[:, 1] / 10, hits[:, 0] / 10).confidence_interval()
    assert _interval(units, "F1") == pytest.approx(tuple(expected))


def test_labels_are_mapped_in_the_files_or_in_the_model(models, run):
    assert run(models[:1], texts(9, "town")).count("F1 50.0") == 1
    for options in ["--map", "town=LOC"], ["--map", "LOC=town", "--labels", "town"]:
        assert run(models[:1], texts(9, "town"), *options).startswith("F1 100.0")
    said = [one.saying([evolve(one.said()[0], labels={"town", "PER"})]) for one in texts(9, "town")]
    assert run(models[:1], said, "--map", "town=LOC", "--labels", "LOC").startswith("F1 100.0")
    assert "Did you mean 'town'" in run(models[:1], texts(9, "town"), "--map", "twon=LOC", code=1)


def test_models_of_different_tasks_are_not_compared(models):
    tagger = alframe.load(models[0])
    with pytest.raises(AlframeError, match="two of a kind"):
        alframe.compare(tagger, evolve(tagger, task=alframe.Registry().create("task", "chunk")), texts(3))
