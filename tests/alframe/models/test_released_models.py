"""Each release leaves a small model here, which every later one must open and tag with as it did.

To store this release's: python tests/alframe/models/test_released_models.py
Never store one again once it is released. If features must change, give the new ones a new name.
"""

import io
import json
from pathlib import Path

import pytest

import alframe

FOLDER = Path(__file__).with_name("released")
TAUGHT = ["Mira left Tartu", "Ode saw Riga", "Anu loves Oslo", "Jaan left Lund", "Liis saw Tartu", "Mira loves Riga"]
TEXT = "Ode left Oslo. Kai saw Bergen, then IL-2 rose by 0.5%. 小林 loves Tartu!"


def observed(tagger):
    """The scores too, since a drift in the features may leave the tags of so small a text alone."""
    corpus = alframe.Corpus.from_documents([alframe.Document(TEXT)], tagger.splitter)
    scores = tagger.learner.scores(tagger.features.transform(corpus))
    return {"spans": [list(span) for span in tagger(TEXT)], "scores": scores.max(axis=1).tolist()}


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*[0-9].alf.gz")), ids=lambda path: path.name)
def test_it_opens_and_tags_as_it_did(path):
    expected = json.loads(path.with_name(path.name.replace(".alf.gz", ".json")).read_text("utf-8"))
    found = observed(alframe.load(path))
    assert found["spans"] == expected["spans"] != []
    assert found["scores"] == pytest.approx(expected["scores"], abs=1e-3)


@pytest.mark.parametrize("kind", ["rules", "nested", "chinese", "polished"])
def test_each_kind_of_model_of_release_0_2_tags_as_it_did_and_can_be_saved_again(kind):
    expected = json.loads((FOLDER / f"0.2.0-{kind}.json").read_text("utf-8"))
    tagger = alframe.load(FOLDER / f"0.2.0-{kind}.alf.gz")
    tagger.save(file := io.BytesIO())
    for opened in (tagger, alframe.load(io.BytesIO(file.getvalue()))):
        for text, spans in expected.items():
            found = opened(text)
            assert [(*span, span.identifier) for span in found] == [(*span[:3], span[4]) for span in spans]
            assert [span.confidence for span in found] == pytest.approx([span[3] for span in spans], abs=2e-3)


def test_this_release_left_one():
    assert (FOLDER / f"{alframe.__version__}.alf.gz").is_file()


if __name__ == "__main__":
    loop = alframe.Loop(alframe.Corpus.from_tokens([sentence.split() for sentence in TAUGHT]), ["PER", "LOC"])
    for sentence in range(len(TAUGHT)):
        loop.teach(sentence, 0, 3, [(0, 1, "PER"), (2, 3, "LOC")])
    FOLDER.mkdir(exist_ok=True)
    loop.tagger().save(FOLDER / f"{alframe.__version__}.alf.gz")
    (FOLDER / f"{alframe.__version__}.json").write_text(json.dumps(observed(loop.tagger())) + "\n", "utf-8")
