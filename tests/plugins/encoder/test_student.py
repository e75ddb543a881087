"""A model that holds an encoder's tagger and its student, with a tiny network."""

import json

import numpy as np
import pytest
from attrs import evolve

import alframe
from alframe import AlframeError, Corpus, Document, Examples
from alframe.models.featuring import in_passing
from alframe.progress import watching
from alframe.serving.service import Model
from alframe.tagging import collection, tag_all
from alframe.tagging.pace import Pace
from alframe_plugins.encoder.onnx_network import OnnxNetwork
from alframe_plugins.encoder.testing import tiny_encoder

STRANGE = "and it rained all week , and nobody went out , so Zorblat Quux rode to Vexham by train and it rained"


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    options = tiny_encoder(tmp_path_factory.mktemp("encoder"))
    return {"extends": "encoder", "finish": ["self-train", "student", "calibrate", "spare"], "options": options}


@pytest.fixture(scope="module")
def loop(toy, recipe):
    loop = (pool := toy(120)).loop(recipe=recipe)
    pool.teach(loop, range(25))
    return loop


@pytest.fixture(scope="module")
def tagger(loop):
    return loop.finish()


@pytest.fixture(scope="module")
def texts(toy):
    sentences = [" ".join(tokens) for tokens in toy(60, seed=3).tokens]
    return [f"{sentence}\n\n{STRANGE}" if number % 4 == 0 else sentence for number, sentence in enumerate(sentences)]


@pytest.fixture
def encoded(monkeypatch, tmp_path):
    """The words of each window that the network itself is run on, with an empty cache."""
    sizes, states = [], OnnxNetwork.states

    def counted(self, window, depth):
        sizes.append(len(window.sizes))
        return states(self, window, depth)

    monkeypatch.setattr(OnnxNetwork, "states", counted)
    monkeypatch.setenv("ALFRAME_CACHE", str(tmp_path / "cache"))
    return sizes


def rated(documents):
    return [[(*span, span.confidence) for span in document.spans] for document in documents]


def test_the_encoder_reads_only_doubts_and_keeps_nothing(toy, tagger, texts, encoded, tmp_path):
    routed, read = rated(tagger.annotate(texts)), sum(encoded)
    encoded.clear()
    thorough = rated(tagger.thorough().annotate(texts))
    assert 0 < read < sum(encoded) / 2
    assert sum(encoded) == len(tagger.split(map(Document, texts)).words)
    assert routed != thorough
    assert not list((tmp_path / "cache" / "vectors").iterdir())
    assert toy(60, seed=1).f1(tagger) > toy(60, seed=1).f1(tagger.thorough()) - 0.02 > 0.9


def test_scores_are_the_students_but_beside_a_doubt(tagger):
    text = Corpus.from_tokens([STRANGE.split()])
    student = tagger.student.scores(examples := Examples(text, tagger.student.features.transform(text)))
    chances, doubts = alframe.weigh(student, text, tagger.scheme), np.zeros(len(text.words))
    for (start, end, _), chance, is_best in zip(chances.spans.triples(), chances.overall, chances.best, strict=True):
        doubts[start:end] += 1 - chance if is_best else chance
    distances = abs(np.arange(len(doubts))[:, None] - np.flatnonzero(doubts >= tagger.bar)).min(axis=1)
    assert ((tagger.student.urgency(examples) >= tagger.bar) == (distances <= 6)).all()
    with in_passing() as tally:
        _, [joint] = tagger._joint_scores(text, np.arange(len(doubts)), [])
    assert tally.words_read == (distances <= 6).sum() < len(doubts)
    assert ((joint != student[0]).any(axis=1) == (distances <= 4)).all()


def test_a_text_has_the_same_tags_alone_in_company_and_from_the_file(tagger, texts, tmp_path):
    tagger.save(tmp_path / "model")
    loaded, together = alframe.load(tmp_path / "model"), rated(tagger.annotate(texts))
    assert loaded.bar == tagger.bar > 0
    assert rated(loaded.annotate(texts[::-1]))[::-1] == together
    assert [rated(loaded.annotate([text]))[0] for text in texts[:9]] == together[:9]


def test_only_a_finished_model_has_a_student(loop):
    assert not (loop.tagger().student or loop.quick_tagger().student or loop.finish(fast=True).student)


@pytest.mark.parametrize("task", ["ner", "nested", "pos"])
def test_the_student_learns_a_collection_of_which_the_encoder_reads_little(toy, recipe, encoded, task):
    pool, more = toy(60), toy(600, seed=5)
    for tokens in more.tokens[::10]:
        tokens[:] = ["Then", "Ulla", "left", "Bexley", "Hall", ",", "alone"]
    if task == "pos":
        pool.spans = [
            [(i, i + 1, "PER" if word.istitle() else "LOC") for i, word in enumerate(words)] for words in pool.tokens
        ]
    loop, silent = (pool.loop(task=task, recipe=recipe, options=options) for options in ({}, {"spare.asked": 0}))
    for each in (loop, silent):
        pool.teach(each, range(25))
    documents, new = Corpus.from_tokens(more.tokens, range(600)).documents, Corpus.from_tokens(more.tokens[:1])
    without = silent.finish(collection=documents).student
    encoded.clear()
    taught = loop.finish(collection=iter(documents)).student
    assert 0 < sum(encoded) < 0.2 * sum(map(len, more.tokens))
    before, after = (each.urgency(Examples(new, each.features.transform(new))).max() for each in (without, taught))
    assert after < before / 2


def test_train_gives_the_encoder_a_bounded_part_of_unlabelled_files(toy, recipe, encoded, tmp_path):
    pool, more = toy(30), toy(600, seed=5)
    origins = pool.corpus.sentence_offsets
    spans = [(origins[i] + a, origins[i] + b, label) for i, each in enumerate(pool.spans) for a, b, label in each]
    alframe.write(pool.corpus.to_documents(alframe.Spans.of(spans)), tmp_path / "labels.jsonl")
    alframe.write(more.corpus.documents, tmp_path / "texts.jsonl")
    tagger = alframe.train([tmp_path / "labels.jsonl", tmp_path / "texts.jsonl"], recipe=recipe | {"round_words": 1000})
    assert tagger.card["taught"]["labelled_words"] == len(pool.corpus.words)
    assert sum(encoded) < len(more.corpus.words) / 3
    assert toy(30, seed=1).f1(tagger) > 0.9


@pytest.fixture
def files(texts, tmp_path, monkeypatch):
    """An input that counts as a long job, in many batches."""
    for name, value in (("BATCH", 600), ("TRIED_FROM", 1), ("LONG", 0)):
        monkeypatch.setattr(collection, name, value)
    monkeypatch.setattr("alframe.progress.PAUSE", 0)
    records = (json.dumps({"text": text, "id": number}) for number, text in enumerate(texts))
    (tmp_path / "texts.jsonl").write_text("\n".join(records))
    return tmp_path / "texts.jsonl"


def stopped(tagger, files, output, **options):
    def stop(progress):
        if progress.done > progress.total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), watching(stop):
        alframe.predict(tagger, files, output, jobs=1, **options)


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.conll"])
def test_a_stopped_job_resumes_and_writes_the_same(tagger, files, tmp_path, caplog, name):
    alframe.predict(tagger, files, whole := tmp_path / f"whole-{name}", jobs=1)
    assert "will take about" in caplog.text and "of disk" in caplog.text
    share = caplog.text.partition("The encoder read ")[2].split()[0]
    stopped(tagger, files, output := tmp_path / name)
    assert not output.exists()
    min((tmp_path / f"{name}.unfinished").iterdir()).write_text('{"text": "dama')
    caplog.clear()
    with watching((heard := []).append):
        alframe.predict(tagger, files, output, jobs=1)
    assert "Resuming" in caplog.text and f"The encoder read {share}" in caplog.text
    assert heard[-1].done == heard[-1].total < files.stat().st_size / 2
    assert output.read_bytes() == whole.read_bytes()
    assert not list(tmp_path.glob("*.unfinished"))


def test_nothing_is_resumed_from_another_job(tagger, files, texts, tmp_path, caplog):
    stopped(tagger, files, output := tmp_path / "out.jsonl")
    alframe.predict(tagger, files, output, thorough=True, jobs=1)
    assert "Resuming" not in caplog.text
    assert rated(alframe.read_documents(output)) == rated(tagger.thorough().annotate(texts))


def test_a_hurried_job_says_so_though_it_was_resumed_at_leisure(tagger, files, tmp_path, caplog):
    stopped(tagger, files, output := tmp_path / "out.jsonl", minutes=1e-9)
    caplog.clear()
    alframe.predict(tagger, files, output, minutes=1e6, jobs=1)
    assert "Resuming" in caplog.text and "may be worse" in caplog.text


def test_workers_give_the_same_tags(tagger, files, texts, monkeypatch):
    monkeypatch.setattr("alframe.tagging.workers.SECONDS_ALONE", 0)
    assert rated(tag_all(tagger, map(Document, texts), jobs=2)) == rated(tagger.annotate(texts))


def test_minutes_change_nothing_if_there_is_time_and_say_so_if_there_is_none(tagger, files, texts, caplog):
    documents = [Document(text) for text in texts]
    assert rated(tag_all(tagger, documents, minutes=1e6, jobs=1)) == rated(tagger.annotate(texts))
    assert "may be worse" not in caplog.text
    hurried = rated(tag_all(tagger, documents, minutes=1e-9, jobs=1))
    assert hurried == rated(evolve(tagger.student, calibration=tagger.calibration).annotate(texts))
    assert "too short" in caplog.text and "read 0.0%" in caplog.text and "may be worse" in caplog.text


@pytest.mark.parametrize("slowness", [0.3, 1, 4])
def test_the_pace_fits_the_time_though_the_trial_was_wrong(slowness):
    urgencies = np.sort(np.random.default_rng(0).random(10_000))
    pace, left, seconds = Pace(0.2, 1e-6, 1e-3, urgencies), 10_000_000, 200.0
    while left:
        read = 10_000 * np.mean(urgencies >= (bar := pace.bar(left, seconds)))
        pace.record(50_000, bar, taken := slowness * (0.05 + read * 1e-3))
        left, seconds = left - 50_000, seconds - taken
    assert 0 < seconds < 10


@pytest.mark.parametrize(
    ("options", "complaint"),
    [({"minutes": 0}, "over 0"), ({"minutes": float("nan")}, "over 0"), ({"minutes": 1, "thorough": True}, "either")],
)
def test_an_impossible_effort_is_refused(tagger, files, tmp_path, options, complaint):
    with pytest.raises(AlframeError, match=complaint):
        alframe.predict(tagger, files, tmp_path / "out.jsonl", **options)
    with pytest.raises(AlframeError, match="no student"):
        alframe.predict(tagger.thorough(), files, tmp_path / "out.jsonl", minutes=1)


@pytest.mark.parametrize("library", ["pandas", "spacy", "serve"])
def test_other_libraries_use_the_student_unless_they_are_thorough(tagger, texts, tmp_path, library):
    tagger.save(path := tmp_path / "model")

    def confidences(thorough):
        if library == "pandas":
            pytest.importorskip("pandas")
            return alframe.mentions(path, texts, thorough=thorough)["confidence"].tolist()
        if library == "serve":
            tagged = Model.open(path, alframe.Registry(), thorough).tag(map(Document, texts))
            return [span.confidence for document in tagged for span in document.spans]
        nlp = pytest.importorskip("spacy").blank("en")
        nlp.add_pipe("alframe", config={"model": str(path), "thorough": thorough})
        return [span._.confidence for doc in nlp.pipe(texts) for span in doc.ents]

    for thorough, model in ((False, tagger), (True, tagger.thorough())):
        assert confidences(thorough) == [span[3] for spans in rated(model.annotate(texts)) for span in spans]


def test_facts_go_to_the_encoder_only_in_doubt(recipe, reports, facts_of, encoded, tmp_path):
    loop = alframe.Loop(Corpus.from_documents(reports(60)), ["drug", "effect"], recipe=recipe)
    loop.teach_pool()
    loop.finish().save(tmp_path / "model.alf")
    tagger, truth = alframe.load(tmp_path / "model.alf"), reports(20, seed=1)
    text = "Unlike zorblat, vexing aspirin may never quell rash."
    strange = Document(text, [(23, 30, "drug"), (47, 51, "effect")], [(0, len(text))])
    given = [evolve(one, facts=()) for one in (*truth, strange)]
    for bar, read in ((0.05, [10]), (np.inf, [])):
        encoded.clear()
        *found, last = tagger.with_student(tagger.student, bar).with_facts(given, Corpus.from_documents(given))
        assert list(map(facts_of, found)) == list(map(facts_of, truth))
        assert encoded == read and "negation" in last.attributes[47, 51, "effect"]


@pytest.mark.parametrize("has_relations", [False, True])
def test_relations_are_not_left_to_the_student(recipe, reports, has_relations):
    trusting = {"spare.near": 1, "spare.far": 2, "spare.most_read": 1}
    loop = alframe.Loop(Corpus.from_documents(reports(60)), ["drug", "effect"], recipe=recipe, options=trusting)
    loop.teach_pool()
    loop.topics = [topic for topic in loop.topics if has_relations or not topic.is_relation]
    tagger = loop.finish()
    assert tagger.student.facts and (tagger.bar == 0) == has_relations


@pytest.mark.parametrize("task", ["ner", "nested"])
def test_nested_spans_are_not_left_to_the_student(toy, recipe, task):
    loop = (pool := toy(120)).loop(task=task, recipe=recipe)
    pool.teach(loop, range(25))
    tagger = loop.finish()
    assert tagger.student and (tagger.bar == 0) == (task == "nested")


def test_quick_features_learn_from_the_whole_text_and_the_encoder_reads_the_sample(toy, recipe, encoded):
    sample, whole = toy(10), toy(200, seed=5)
    loop = sample.loop(recipe=recipe, whole=whole.corpus)
    assert sum(encoded) == len(sample.corpus.words)
    ours, theirs = (dict(each._setup.blank.features.parts[1][1].save()) for each in (loop, whole.loop()))
    assert all(np.array_equal(ours[name], theirs[name]) for name in theirs)
