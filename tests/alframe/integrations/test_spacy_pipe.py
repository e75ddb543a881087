import pickle
import shutil

import pytest

import alframe
from alframe import AlframeError, Corpus, Mention
from alframe.facts.model import FactModel

spacy = pytest.importorskip("spacy")

TEXT = "🚲  yesterday Anton Berg rode to Tartu by train."
FOUND = [("Anton Berg", "PER"), ("Tartu", "LOC")]


def pipeline(model, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("alframe", config={"model": str(model), **config})
    return nlp


def named(spans):
    return [(span.text, span.label_) for span in spans]


class Fixed:
    """Stands for a tagger that finds these spans."""

    task, facts = alframe.Task(), FactModel()

    def __init__(self, *spans):
        self.spans = [Mention(*span) for span in spans]

    def annotate(self, texts, min_confidence):
        return [alframe.Document(text, self.spans) for text in texts]


def finding(*spans, **config):
    nlp = pipeline("", **config)
    nlp.get_pipe("alframe").tagger = Fixed(*spans)
    return nlp


def test_entities_have_confidences_alone_or_in_batches(model):
    nlp = pipeline(model)
    assert [named(doc.ents) for doc in nlp.pipe([TEXT, "", TEXT], batch_size=2)] == [FOUND, [], FOUND]
    assert [span._.confidence for span in nlp(TEXT).ents] == [span.confidence for span in alframe.load(model)(TEXT)]
    assert set(nlp.pipe_labels["alframe"]) == {"PER", "LOC"}


def test_a_saved_pipeline_holds_its_model(model, tmp_path):
    nlp = pipeline(copy := shutil.copy(model, tmp_path))
    nlp.to_disk(tmp_path / "pipeline")
    (tmp_path / model.name).unlink()
    restored = [spacy.load(tmp_path / "pipeline"), pipeline(copy).from_bytes(nlp.to_bytes())]
    assert [named(one(TEXT).ents) for one in (*restored, pickle.loads(pickle.dumps(nlp)))] == [FOUND] * 3


def test_earlier_entities_stay_unless_overwritten(model):
    for overwrite, expected in (False, [("Berg", "HILL"), FOUND[1]]), (True, FOUND):
        nlp = pipeline(model, overwrite=overwrite)
        nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "HILL", "pattern": "Berg"}])
        assert named(nlp(TEXT).ents) == expected


def test_nested_spans_all_go_in_a_group_and_the_outermost_in_ents():
    spans = (0, 12, "ORG"), (8, 12, "LOC")
    assert named(finding(*spans)("Bank of Oslo").ents) == [("Bank of Oslo", "ORG")]
    doc = finding(*spans, spans_key="sc")("Bank of Oslo")
    assert (named(doc.spans["sc"]), doc.ents) == ([("Bank of Oslo", "ORG"), ("Oslo", "LOC")], ())


def test_a_span_within_a_token_splits_it_or_grows():
    doc = finding((0, 2, "LOC"))("서울에서 왔다")
    assert (named(doc.ents), [token.text for token in doc]) == ([("서울", "LOC")], ["서울", "에서", "왔다"])
    assert named(finding((0, 2, "LOC"), alignment="expand")("서울에서 왔다").ents) == [("서울에서", "LOC")]


def test_parts_of_speech_become_tags(tmp_path):
    loop = alframe.Loop(Corpus.from_tokens([["dogs", "bark"]]), ["NOUN", "VERB"], task="pos")
    loop.teach(0, 0, 2, [(0, 1, "NOUN"), (1, 2, "VERB")])
    loop.tagger().save(tmp_path / "pos.alf")
    doc = pipeline(tmp_path / "pos.alf")("dogs bark")
    assert ([token.tag_ for token in doc], doc.ents) == (["NOUN", "VERB"], ())


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises((AlframeError, OSError), match=r"gone\.alf"):
        pipeline(tmp_path / "gone.alf")(TEXT)


def test_a_span_that_gives_way_leaves_the_earlier_entity_alone():
    nlp = finding((0, 4, "LOC", 0.9), (9, 12, "LOC", 0.8))
    patterns = [{"label": "CITY", "pattern": name} for name in ("Oslo", "Newport")]
    nlp.add_pipe("entity_ruler", first=True).add_patterns(patterns)
    doc = nlp("Oslo and Newport")
    assert ([span._.confidence for span in doc.ents], len(doc)) == ([None, None], 3)


@pytest.mark.parametrize(("key", "score"), [(None, "ents_f"), ("sc", "spans_sc_f")])
def test_spacy_evaluates_it(key, score):
    nlp, truth = finding((0, 4, "LOC"), spans_key=key), [(0, 4, "LOC"), (9, 13, "LOC")]
    example = spacy.training.Example.from_dict(
        nlp.make_doc("Oslo and Riga"), {"entities": truth, "spans": {"sc": truth}}
    )
    assert nlp.evaluate([example])[score] == pytest.approx(2 / 3)


def test_the_program_may_change_folder_before_the_first_text(model, tmp_path, monkeypatch):
    monkeypatch.chdir(model.parent)
    nlp = pipeline(model.name)
    monkeypatch.chdir(tmp_path)
    assert named(nlp(TEXT).ents) == FOUND
