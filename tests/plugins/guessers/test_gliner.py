"""With a tiny GLiNER that has learned nothing, which shows where its spans go, and not how good it is."""

import json

import pytest

import alframe
from alframe.project import Project
from alframe.project.guessing import Guessing
from alframe_plugins.encoder.testing import tiny_encoder
from alframe_plugins.guessers import zero_shot
from alframe_plugins.guessers.zero_shot import CONFIG, Gliner

TEXT = "yesterday Mira rode to San Remo by train . It rained all week ."


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    gliner = pytest.importorskip("gliner")
    import torch

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("zero")
    tiny_encoder(folder / "encoder")
    config = {"model_name": str(folder / "encoder"), "hidden_size": 16, "max_width": 3}
    tiny = gliner.GLiNER.from_config(config)
    for weights in tiny.model.prompt_rep_layer.parameters():  # so that some scores are well above a half
        torch.nn.init.normal_(weights)
    tiny.save_pretrained(folder / "model", safe_serialization=True)
    return str(folder / "model")


def test_a_project_gets_the_librarys_spans_for_its_own_labels(model, tmp_path):
    from gliner import GLiNER

    first, second = TEXT[: TEXT.index(" It")], TEXT[TEXT.index("It") :]
    results = GLiNER.from_pretrained(model).inference([first, second], ["person", "home town"])
    expected = [(span["text"], span["label"].replace(" ", "_")) for spans in results for span in spans]
    with Project.create(tmp_path / "p", [alframe.Document(TEXT)], ["person", "home_town"]) as project:
        Guessing(project, "gliner", {"model": model}).run()
        [document] = project.pool.to_documents(project.guesses()["model"].spans)
    assert expected
    assert [(TEXT[start:end], label) for start, end, label in document.spans] == expected


def test_a_long_sentence_is_read_to_its_end(model, monkeypatch):
    monkeypatch.setattr(zero_shot, "MOST_WORDS", 20)  # the tiny encoder reads few
    monkeypatch.setattr(zero_shot, "STEP", 15)
    corpus = alframe.Corpus.from_tokens([TEXT.split()[:8] * 10])
    assert Gliner(model, {"person": "", "town": ""}).guess(corpus).spans.ends.max() > 70


def test_a_model_with_code_of_its_own_is_refused(model, tmp_path):
    (tmp_path / CONFIG).write_text(json.dumps({"encoder_config": {"auto_map": {"AutoModel": "x.Y"}}}))
    with pytest.raises(alframe.AlframeError, match="code of its own"):
        Gliner(str(tmp_path), {"person": ""})
