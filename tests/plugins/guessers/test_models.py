import json

import numpy as np
import pytest
from click.testing import CliRunner
from safetensors.numpy import load_file, save_file

import alframe
from alframe.cli import main
from alframe.project import Project
from alframe_plugins.encoder.testing import WIDTH, tiny_encoder
from alframe_plugins.guessers.classifiers import TokenClassifier

TEXTS = ["yesterday Mira rode to San Remo by train .", "it rained all week , and nobody went out ."]


@pytest.fixture
def folder(tmp_path):
    Project.create(tmp_path / "p", map(alframe.Document, TEXTS), ["person", "loc"]).close()
    return tmp_path / "p"


def guess(folder, *arguments):
    return CliRunner().invoke(main, ["guess", str(folder), *map(str, arguments)])


def guesses_in(folder):
    with Project.open(folder) as project:
        return {name: guesses.spans.triples() for name, guesses in project.guesses().items()}


@pytest.fixture(scope="module")
def model(toy, tmp_path_factory):
    made, path = toy(60), tmp_path_factory.mktemp("model") / "news.alf"
    made.teach(loop := made.loop(), range(60))
    loop.tagger().save(path)
    return path


def test_an_alframe_models_guesses_are_renamed_replaced_and_removed(folder, model, caplog):
    assert guess(folder, "--model", model).exit_code == 0
    assert guesses_in(folder) == {"news.alf": [(4, 6, "loc")]}
    assert "'PER' (see --map): 1" in caplog.text
    assert guess(folder, "--model", model, "--map", "PER=person").exit_code == 0
    assert guesses_in(folder) == {"news.alf": [(1, 2, "person"), (4, 6, "loc")]}
    assert guess(folder, "--remove", "news.alf").exit_code == 0
    assert guesses_in(folder) == {}


def test_a_word_list_is_removed_by_its_label(folder):
    with Project.open(folder) as project:
        project.edit_label("loc", words=["San Remo"], patterns=["Riga"])
    assert "Choose from: patterns=loc, words=loc" in guess(folder, "--remove", "words").output
    assert guess(folder, "--remove", "words=loc").exit_code == 0
    with Project.open(folder) as project:
        assert (project.rules()["words"], list(project.rules()["patterns"])) == ({}, ["loc"])


@pytest.mark.parametrize("labels", [["GPE", "PERSON"], ["GPE"]])
def test_a_spacy_pipeline_guesses_only_if_a_label_fits(folder, tmp_path, labels):
    pipeline = pytest.importorskip("spacy").blank("en")
    patterns = [{"label": label, "pattern": words} for label, words in zip(labels, ["San Remo", "Mira"], strict=False)]
    pipeline.add_pipe("entity_ruler").add_patterns(patterns)
    pipeline.to_disk(tmp_path / "rules")
    result = guess(folder, "--model", tmp_path / "rules")
    if "PERSON" in labels:
        assert guesses_in(folder) == {"rules": [(1, 2, "person")]}
    else:
        assert (guesses_in(folder), "--map GPE=person" in result.output) == ({}, True)


def test_a_users_own_guesser_runs_within_a_budget(folder, tmp_path):
    (tmp_path / "first.py").write_text(
        "import alframe\n"
        "class First:\n"
        "    def __init__(self, labels): self.label = next(iter(labels))\n"
        "    def guess(self, text): return alframe.Guesses.from_tokens(text, [[(0, 1, self.label)]] * len(text))\n"
        "@alframe.hookimpl\n"
        "def alframe_register(register): register('guesser', 'first', First)\n"
    )
    for budget, count in [(1, 1), (1, 1), (5, 2)]:
        assert guess(folder, "--guesser", "first", "--plugin", tmp_path / "first.py", "--budget", budget).exit_code == 0
        assert len(guesses_in(folder)["first"]) == count


@pytest.fixture
def classifier(tmp_path):
    tiny_encoder(folder := tmp_path / "tiny")
    weights = {f"bert.{name}": array for name, array in load_file(folder / "model.safetensors").items()}
    head = np.random.default_rng(0).normal(size=(3, WIDTH)).astype(np.float32)
    save_file(weights | {"classifier.weight": head, "classifier.bias": head[:, 0] * 0}, folder / "model.safetensors")
    config = json.loads((folder / "config.json").read_text())
    config |= {"architectures": ["BertForTokenClassification"], "id2label": {0: "O", 1: "B-A", 2: "B-B"}}
    (folder / "config.json").write_text(json.dumps(config))
    return folder


@pytest.mark.parametrize("on_onnx", [True, False])
def test_a_classifier_tags_as_transformers_does(classifier, toy, monkeypatch, on_onnx):
    transformers = pytest.importorskip("transformers")
    monkeypatch.setattr("alframe_plugins.guessers.classifiers.is_plain_bert", lambda *_: on_onnx)
    made, expected = toy(12), []
    tokenizer = transformers.AutoTokenizer.from_pretrained(classifier)
    network = transformers.AutoModelForTokenClassification.from_pretrained(classifier)
    for words in made.tokens:
        pieces = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        best = network(**pieces).logits[0].argmax(1).tolist()
        expected += ["OAB"[best[pieces.word_ids().index(word)]] for word in range(len(words))]
    found = {start: label for start, _, label in TokenClassifier(str(classifier)).guess(made.corpus).spans.triples()}
    assert len(set(expected)) > 1
    assert np.mean([found.get(at, "O") == label for at, label in enumerate(expected)]) >= (0.97 if on_onnx else 1)


def test_a_model_that_cannot_help_is_refused_before_it_runs(folder, classifier, tmp_path):
    tiny_encoder(tmp_path / "plain")
    assert "not a token classifier" in guess(folder, "--model", tmp_path / "plain").output
    assert "has the labels A, B, and none is among person, loc" in guess(folder, "--model", classifier).output
