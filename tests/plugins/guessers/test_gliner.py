"""With a tiny GLiNER that has learned nothing, which shows where its spans go, and not how good it is."""

import json

import pytest

import alframe
from alframe.project import Project
from alframe.project.guessing import Guessing
from alframe_plugins.encoder.testing import tiny_encoder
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
    gliner.GLiNER.from_config(config).save_pretrained(folder / "model", safe_serialization=True)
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


def test_a_long_sentence_is_read_to_its_end(model):
    corpus = alframe.Corpus.from_tokens([TEXT.split()[:8] * 80])
    assert Gliner(model, {"person": "", "town": ""}).guess(corpus).spans.ends.max() > 600


def test_a_model_with_code_of_its_own_is_refused(model, tmp_path):
    (tmp_path / CONFIG).write_text(json.dumps({"encoder_config": {"auto_map": {"AutoModel": "x.Y"}}}))
    with pytest.raises(alframe.AlframeError, match="code of its own"):
        Gliner(str(tmp_path), {"person": ""})
