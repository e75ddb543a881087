"""What says nothing changes nothing, and evidence is local: over mixes of sources, learners and tasks."""

import gc
import io
import weakref
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import alframe
from alframe import Corpus, Loop, Registry

REGISTRY = Registry()
LIGHT = {"extends": "default", "features": ["spelling"], "finish": ["self-train", "calibrate"]}
LISTED = ["Quux Works", "Zarn", "Blip Hall", "Ottermoor", "Kesh", "Vantry"]  # places that the toy pool lacks


class Counter:
    """An outside learner, with nothing but `fit` and `scores`."""

    def fit(self, features, labels, rng):
        tokens, self.columns = np.flatnonzero(labels.known), alframe.KeyIndex()
        rows = features.rows(tokens, self.columns)
        self.weights = np.zeros((rows.shape[1], len(labels.scheme)), np.float32)
        truth = np.eye(len(labels.scheme), dtype=np.float32)[labels.codes[tokens]]
        for _ in range(30 if len(tokens) else 0):
            rows.add_to(self.weights, (truth - rows.dot(self.weights)) / (4 * len(tokens)))

    def scores(self, features):
        return features.dot(self.weights, self.columns)


mixes = st.fixed_dictionaries(
    {
        "task": st.sampled_from(["ner", "nested", "chunk", "pos"]),
        "learner": st.sampled_from(["svm", "svm", "crf", "sklearn", "outside"]),
        "sources": st.sets(st.sampled_from(["llm", "model", "words", "patterns"])),
        "answers": st.sampled_from([0, 3, 20]),
    }
)


def made(toy, mix, labels=("PER", "LOC"), order=1, more_guesses=(), more_words=(), more_patterns=()):
    pool = toy(40)
    if mix["task"] == "pos":
        pool.spans = [[(i, i + 1, "LOC" if w.istitle() else "PER") for i, w in enumerate(row)] for row in pool.tokens]
    guesses = {"llm": [row[:1] for row in pool.spans], "model": [row[1:] for row in pool.spans]}
    guesses = [(name, rows) for name, rows in guesses.items() if name in mix["sources"]]
    loop = Loop(
        pool.corpus,
        labels,
        mix["task"],
        LIGHT,
        learner=Counter() if mix["learner"] == "outside" else mix["learner"],
        guesses=dict([*guesses, *more_guesses][::order]),
        words={"LOC": [*(["Riga", "Oslo"] if "words" in mix["sources"] else []), *more_words][::order]},
        patterns=dict([*([("LOC", "Gra.")] if "patterns" in mix["sources"] else []), *more_patterns]),
        registry=REGISTRY,
    )
    pool.teach(loop, range(mix["answers"])[::order])
    return pool, loop


def tags(toy, loop):
    spans = loop.tagger().predict(toy(15, seed=1).corpus)
    return list(zip(spans.triples(), spans.confidences.tolist(), strict=True))


@given(mixes)
@settings(max_examples=12)
def test_sources_that_say_nothing_change_nothing(toy, mix):
    silent = [("unseen", [None] * 40), ("empty", [[]] * 40)]
    other = made(toy, mix, more_guesses=silent, more_words=["zzzzqq"], more_patterns=[("PER", "zzzzqq")])[1]
    assert tags(toy, other) == tags(toy, made(toy, mix)[1])


@given(mixes.filter(lambda mix: mix["answers"]))
@settings(max_examples=12)
def test_an_unused_label_changes_nothing(toy, mix):
    other = made(toy, mix, labels=["DATE", "PER", "ORG", "LOC"], more_patterns=[("ORG", "zzzzqq")])[1]
    assert tags(toy, other) == tags(toy, made(toy, mix)[1])


@given(mixes)
@settings(max_examples=12)
def test_order_repeats_and_answers_that_were_taken_back_change_nothing(toy, mix):
    pool, other = made(toy, mix, order=-1)
    pool.teach(other, [*range(mix["answers"]), 30, 31])
    other.query(3)
    other.tagger()
    for sentence in (30, 31):
        other.forget(sentence, 0, len(pool.tokens[sentence]))
    assert tags(toy, other) == tags(toy, made(toy, mix)[1])


@given(mixes.filter(lambda mix: mix["task"] != "pos" and mix["answers"] > 3))
@settings(max_examples=12)
def test_a_wrong_entry_loses_its_standing_and_no_other_does(toy, mix):
    pool, loop = made(toy, mix, more_words=[*LISTED, "mayor"])
    pool.teach(loop, [i for i, words in enumerate(pool.tokens) if "mayor" in words])
    text = f"the mayor said that {' and '.join(LISTED)} would rise again"
    found = {text[start:end] for start, end, label in loop.tagger()(text) if label == "LOC"}
    assert found >= set(LISTED) and "mayor" not in found


def test_one_entry_does_not_undo_what_the_answers_teach(toy):
    def f1(pool, words):
        pool.teach(loop := pool.loop(words=words), range(8))
        return toy(80, seed=9).f1(loop.tagger())

    pools = [toy(200, seed) for seed in range(6)]  # one name more or less moves a single score by 0.04
    without, listed = (np.mean([f1(pool, words) for pool in pools]) for words in (None, {"LOC": ["Pune"]}))
    assert listed > without - 0.05 > 0.8


@pytest.mark.parametrize("learner", ["svm", "crf", "sklearn"])
@pytest.mark.parametrize("places", [1, 5])
def test_a_few_marks_and_no_other_answer_do_not_tag_everything(toy, learner, places):
    pool = toy(200)
    loop = pool.loop(learner=learner)
    marks = [(i, a, b) for i, spans in enumerate(pool.spans) for a, b, _ in spans if pool.tokens[i][a] == "Riga"]
    for sentence, start, end in marks[:places]:
        loop.teach(sentence, start, end, [(start, end, "LOC")])
    assert loop.labels.known.sum() == places
    for spans in (loop.predict(), loop.tagger().best(pool.corpus)):
        words = [pool.corpus.vocabulary[word] for word in pool.corpus.words[spans.starts]]
        assert not any(word.islower() or word in ".," for word in words) and len(words) < 3 * len(marks)
        assert words.count("Riga") > len(marks) / 2 or places == 1


def test_saving_only_writes_and_the_tagger_lets_go_of_the_pool(toy, monkeypatch):
    pool = toy(60)
    pool.teach(loop := pool.loop(), range(20))
    tagger, text = loop.tagger(), weakref.ref(pool.corpus)
    del loop, pool
    gc.collect()
    monkeypatch.setattr(type(tagger.learner), "fit", None)
    tagger.save(io.BytesIO())
    assert text() is None and {"self-train", "caseless", "calibrate"} <= set(tagger.card["steps"])


def test_no_rare_word_can_be_read_from_the_file_and_no_key_is_in_reading_order(toy):
    pool, note = toy(60), "Dear Zebulon Quarrington , your sarcoidosis password is hunterzz ."
    documents = [alframe.join_tokens([words]) for words in [*pool.tokens, note.split() * 7]]
    loop = Loop(Corpus.from_documents(documents), ["PER", "LOC"])
    for sentence in range(20):
        loop.teach(sentence, 0, len(pool.tokens[sentence]) - 1, pool.spans[sentence])
    loop.tagger().save(file := io.BytesIO())
    content = file.getvalue().lower()
    assert b"bridge" in content
    assert not [word for word in (b"zebulon", b"quarrington", b"sarcoidosis", b"hunterzz") if word in content]
    with zipfile.ZipFile(file) as archive:
        names = [
            name for name in archive.namelist() if name.endswith(("1/words.npy", "/spellings.npy", "/contexts.npy"))
        ]
        keys = [array for name in names if (array := np.load(io.BytesIO(archive.read(name)))).ndim == 1]
    assert len(keys) >= 6 and all((np.diff(array) > 0).all() for array in keys)
