import codecs
import json
import re

import pytest

import alframe
from alframe.models.familiarity import Familiarity, Watch
from alframe.serving.app import create_app
from alframe.serving.service import Model, Service
from alframe.simulation.demo import SAMPLE


@pytest.fixture(scope="module")
def pool():
    return [document.text for document in alframe.read_documents(SAMPLE / "pool.conll")]


def notice(known, *parts, last=None):
    watch = Watch(known, last)
    for texts in parts:
        watch.see(texts)
    return watch.notice


def foreign(texts):
    return [codecs.encode(text, "rot13") for text in texts]


def test_only_unlike_text_is_noticed_and_only_when_there_is_enough(pool):
    known = Familiarity.from_dict(json.loads(json.dumps(Familiarity.of(pool).as_dict())))
    more = [document.text for document in alframe.read_documents(SAMPLE / "test.conll")]
    assert notice(known, more * 2) is None
    assert "(100%) is unlike" in notice(known, foreign(more * 2))
    assert notice(known, foreign(more[:1])) is None
    assert notice(known, foreign(pool), pool, last=10) is None
    assert notice(known, pool, foreign(pool), last=10)


def test_case_punctuation_and_the_way_of_giving_the_text_change_nothing(pool):
    raw = [re.sub(r" ([.,])", r"\1", text).replace('"', "“").upper() for text in pool]
    assert Familiarity.of(raw) == Familiarity.of([" ".join(pool)]) == Familiarity.of(pool)
    assert notice(Familiarity.of(pool), *([word] for word in " ".join(foreign(pool)).split()))


def test_the_record_is_the_same_size_for_any_text_and_has_only_numbers(pool):
    held = Familiarity.of([*pool, "Zebulon Quix \ud800 🚲 東京"]).as_dict()
    assert [type(value) for value in (*held["means"], *held["variances"], *held["usual"])] == [float] * 130


def test_too_little_training_text_gives_no_record_and_no_notice(pool):
    assert Familiarity.of(pool[:1]) is None
    assert notice(None, foreign(pool)) is None


def test_predict_and_serve_give_notice_from_a_saved_model(pool, tmp_path, caplog):
    alframe.train(SAMPLE / "pool.conll").save(path := tmp_path / "m.alf")
    registry = alframe.Registry()
    client = create_app(Service(Model.open(path, registry), registry)).test_client()
    for texts, is_unlike in (pool, False), (foreign(pool) * 2, True):
        caplog.clear()
        alframe.write(map(alframe.Document, texts), tmp_path / "texts.jsonl")
        alframe.predict(path, tmp_path / "texts.jsonl", tmp_path / "out.jsonl", jobs=1)
        assert caplog.text.count("is unlike") == is_unlike
        assert ("notice" in client.post("/tag", json={"texts": texts}).json) == is_unlike
        for text in texts:
            assert "notice" not in client.post("/tag", json={"texts": [text]}).json
        assert bool(client.get("/health").json["notice"]) == is_unlike
        assert caplog.text.count("is unlike") == 2 * is_unlike


def test_unlabelled_text_of_another_kind_does_not_make_that_kind_familiar(pool, tmp_path):
    alframe.write(map(alframe.Document, foreign(pool)), tmp_path / "added.jsonl")
    tagger = alframe.train([SAMPLE / "pool.conll", tmp_path / "added.jsonl"])
    known = Familiarity.from_dict(tagger.card["letters"])
    assert (notice(known, pool), bool(notice(known, foreign(pool)))) == (None, True)
