import io
import json
import logging

import numpy as np
import pytest

import alframe
from alframe import AlframeError, Corpus, Loop

TOWNS = ["Tartu", "Riga", "Oslo", "Pune", "Graz", "Lund", "Cork", "Bern"]
LABELS = ["LOC", "ORG", "PER"]
FORMS = {
    "we met the head of the Bank of {} board today": [(2, 10, "PER"), (5, 10, "ORG"), (6, 9, "ORG"), (8, 9, "LOC")],
    "the {} Museum opens late": [(1, 3, "ORG"), (1, 2, "LOC")],
    "it rained in {} all week": [(3, 4, "LOC")],
    "nobody went out , not even once": [],
}


@pytest.fixture(scope="module")
def sample():
    rows = [
        ([*form.format(town).split(), str(i)], sorted(spans))
        for i, town in enumerate(TOWNS * 3)
        for form, spans in FORMS.items()
    ]
    return Corpus.from_tokens([words for words, _ in rows]), [spans for _, spans in rows]


def taught(sample, sentences, **settings):
    loop = Loop(sample[0], LABELS, task="nested", **settings)
    for number in sentences:
        loop.teach(number, 0, len(sample[0].tokens(number)), sample[1][number])
    return loop


@pytest.mark.parametrize("learner", ["svm", "crf"])
def test_a_saved_tagger_gives_back_four_depths(sample, learner):
    taught(sample, range(64), learner=learner).tagger().save(file := io.BytesIO())
    tagger = alframe.load(io.BytesIO(file.getvalue()))
    assert tagger.spans(sample[0]) == sample[1]
    assert tagger.tag(sample[0])[1][:4] == ["O", "B-ORG", "I-ORG", "O"]
    assert tagger("the Cork Museum opens late") == [(4, 8, "LOC"), (4, 15, "ORG")]


@pytest.mark.parametrize("strategy", ["default", "margin", "strategy2", "committee"])
def test_flat_strategies_ask_and_the_suggestions_nest(sample, strategy):
    batch = taught(sample, range(64), strategy=strategy).query(200)
    for q in batch:
        assert q.suggestion == [span for span in sample[1][q.sentence] if span[0] < q.end and span[1] > q.start]
    assert max(len(q.suggestion) for q in batch) == 4


def test_cutting_an_inner_span_forgets_all_that_holds_it(sample):
    loop = taught(sample, [0])
    loop.forget(0, 8, 9)
    assert np.flatnonzero(loop.labels.known).tolist() == [0, 1, 10, 11]


def test_crossing_spans_are_kept_as_taught(sample):
    loop, spans = taught(sample, []), [(0, 3, "PER"), (2, 5, "ORG"), (2, 5, "PER"), (4, 7, "LOC")]
    loop.teach(0, 0, 12, spans)
    assert loop.predict().touching(0, 12).triples() == spans
    loop.forget(0, 0, 1)
    assert not loop.labels.known[:7].any() and loop.labels.known[7:12].all()


def test_a_flat_task_refuses_overlaps(sample):
    with pytest.raises(AlframeError, match="task 'nested'"):
        Loop(sample[0], LABELS).teach(1, 0, 5, sample[1][1])


def test_train_chooses_the_task_and_evaluate_counts_inner_spans(tmp_path, caplog):
    path = tmp_path / "nested.jsonl"
    records = [
        {"text": f"the {town} Museum opens", "spans": [[4, 8, "LOC"], [4, 15, "ORG"]]}
        for town in TOWNS
        if len(town) == 4
    ]
    path.write_text("\n".join(map(json.dumps, records)))
    with caplog.at_level(logging.WARNING):
        tagger = alframe.train(path)
    assert tagger.task_name == "nested" and "the task is 'nested'" in caplog.text
    assert alframe.evaluate(tagger, alframe.read_documents(path)).total == alframe.Score(14, 14, 14)
    flat = alframe.train(path, task="ner")
    assert flat.labels == ("ORG",)
    assert alframe.evaluate(flat, alframe.read_documents(path), nested=True).total == alframe.Score(7, 7, 14)
