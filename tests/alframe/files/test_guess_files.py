import json

import pytest

import alframe
from alframe.files.guess_files import guesses_for

TEXT = "Mira rode to San Remo. It rained all week."
POOL = alframe.Corpus.from_documents([alframe.Document("Nobody went out."), alframe.Document(TEXT)])
EXPECTED = [(4, 5, "PER"), (7, 9, "LOC")]
PLACES = [(0, 4, "PER"), (13, 21, "LOC")]


def region(start, end, label):
    return {"type": "labels", "value": {"start": start, "end": end, "labels": [label]}}


FILES = {
    "gliner.jsonl": json.dumps(
        {
            "text": TEXT,
            "entities": [
                {"start": start, "end": end, "text": TEXT[start:end], "label": label.lower(), "score": 0.9}
                for start, end, label in PLACES
            ],
        }
    ),
    "studio.json": json.dumps(
        [{"data": {"text": TEXT}, "predictions": [{"result": [region(*place) for place in PLACES]}]}]
    ),
    "tokens.conll": "Mira B-PER\nrode O\nto O\nSan B-LOC\nRemo I-LOC\n. O\n\nIt O\nrained O\nall O\nweek O\n. O\n",
}


@pytest.mark.parametrize("name", FILES)
def test_another_tools_predictions_are_laid_over_the_pool(tmp_path, name):
    (tmp_path / name).write_text(FILES[name])
    ((source, guesses),) = guesses_for(tmp_path / name, POOL, labels=["PER", "LOC"]).items()
    assert source == name.partition(".")[0]
    assert guesses.spans.triples() == EXPECTED
    assert guesses.seen.tolist() == [False] * 4 + [True] * 11


def test_labels_are_renamed_and_those_left_over_counted(tmp_path, caplog):
    (path := tmp_path / "a.conll").write_text(FILES["tokens.conll"])
    assert guesses_for(path, POOL, labels=["who"], mapping={"PER": "who"})["a"].spans.triples() == [(4, 5, "who")]
    assert "'LOC' (see --map): 1" in caplog.text
    with pytest.raises(alframe.AlframeError, match="--map LOC=who"):
        guesses_for(path, POOL, labels=["who"])


def test_guesses_about_other_texts_are_refused(tmp_path):
    (path := tmp_path / "a.conll").write_text("Lena B-PER\nslept O\n")
    with pytest.raises(alframe.AlframeError, match="none of the pool's texts"):
        guesses_for(path, POOL)


def test_training_on_guesses_alone_says_so(toy, tmp_path, caplog):
    made = toy(80)
    origins = made.corpus.sentence_offsets
    spans = alframe.Spans.of(
        [(origins[i] + a, origins[i] + b, x) for i, spans in enumerate(made.spans) for a, b, x in spans]
    )
    alframe.write(made.corpus.to_documents(spans), tmp_path / "guesses.jsonl")
    (tmp_path / "texts.txt").write_text(made.corpus.documents[0].text)
    tagger = alframe.train(tmp_path / "texts.txt", guesses=tmp_path / "guesses.jsonl")
    assert "guesses alone" in caplog.text
    assert toy(30, seed=1).f1(tagger) > 0.9
