import pickle
import tracemalloc
from itertools import count, islice

import pytest
from attrs import evolve

import alframe
from alframe import AlframeError, Document, Mention
from alframe.models import tagger as tagger_module

TEXT = "🚲 Mira left\r\n\r\nAnu saw sun-lit Oslo."


def test_strings_give_spans_of_characters(tagger):
    assert [(TEXT[start:end], label) for start, end, label in tagger(TEXT)][-2:] == [("Anu", "PER"), ("Oslo", "LOC")]
    assert tagger.tag(TEXT) == tagger(TEXT)
    assert [document.spans for document in tagger.annotate(["", TEXT, " "])] == [[], tagger(TEXT), []]
    with pytest.raises(AlframeError, match="not a Corpus"):
        tagger.tag([["Mira"]])


def test_a_tagger_can_be_sent_to_another_process(tagger):
    assert pickle.loads(pickle.dumps(tagger))(TEXT) == tagger(TEXT)


def test_raw_text_is_split_as_the_training_tokens_were(labelled_file):
    (tagged,) = alframe.train(labelled_file, task="pos").annotate(["Anu saw sun-lit Oslo."])
    assert list(zip(tagged.words(), (span.label for span in tagged.spans), strict=True))[2] == ("sun-lit", "JJ")


def test_filling_keeps_what_was_labelled(tagger):
    given = Document("Mira left sun-lit Riga. Anu saw sun-lit Oslo.", [Mention(5, 9, "VERB")], [(0, 23)], {"id": 1})
    (filled,) = tagger.annotate([given], fill=True)
    assert (filled.spans, filled.meta) == ([(5, 9, "VERB"), (24, 27, "PER"), (40, 44, "LOC")], {"id": 1})
    assert filled.is_labelled


def test_annotating_is_lazy(tagger):
    endless = (f"Anu saw sun-lit Oslo in {year}. " * 100 for year in count())
    assert len(list(islice(tagger.annotate(endless), 2))) == 2


@pytest.mark.parametrize("one_document", [False, True])
def test_a_large_corpus_is_tagged_in_pieces_with_the_same_result(tagger, labelled_file, monkeypatch, one_document):
    corpus = alframe.read(labelled_file)
    if one_document:
        corpus = evolve(corpus, document_offsets=corpus.document_offsets[[0, -1]])
    whole = tagger.tag(corpus)
    monkeypatch.setattr(tagger_module, "TOKENS_AT_ONCE", 50)
    monkeypatch.setattr(tagger_module, "SENTENCES_AT_ONCE", 12)
    assert tagger.tag(corpus) == whole


def test_predict_gives_the_same_file_on_several_cores(tagger, tmp_path, monkeypatch):
    (tmp_path / "in.txt").write_text("".join(f"Anu saw sun-lit Oslo {n}{' ' * 2_000}.\n" for n in range(400)))
    monkeypatch.setattr("alframe.tagging.workers.SECONDS_ALONE", 0)
    for cores in (1, 2):
        alframe.predict(tagger, tmp_path / "in.txt", tmp_path / f"{cores}.jsonl", format="lines", jobs=cores)
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()
    assert len(alframe.read(tmp_path / "2.jsonl").spans) >= 800


def test_predict_holds_no_more_for_a_larger_file(tagger, tmp_path):
    def peak(records):
        (tmp_path / "in.jsonl").write_text(f'{{"text": "Anu saw Oslo{" " * 2_000}."}}\n' * records)
        tracemalloc.start()
        alframe.predict(tagger, tmp_path / "in.jsonl", tmp_path / "out.jsonl", jobs=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(4_000) < 1.5 * peak(800)


def test_evaluation_names_each_kind_of_mistake(tagger):
    text = "Mira left sun-lit Riga. Anu saw sun-lit Oslo. Ode left sun-lit Lund. Liis saw sun-lit Riga."
    spans = [(0, 4, "PER"), (5, 9, "PER"), (18, 22, "PER"), (32, 44, "LOC"), (46, 49, "PER"), (63, 67, "LOC")]
    result = alframe.evaluate(tagger, [Document(text, [Mention(*span) for span in spans], [(0, 68)])]).as_dict()
    assert (result["hits"], result["gold"], result["predicted"], result["f1"]) == (3, 6, 6, 0.5)
    assert (result["labels"]["PER"]["recall"], result["labels"]["LOC"]["precision"]) == (2 / 4, 1 / 3)
    kinds = {(c["gold"], c["predicted"], c["boundary"]): c["examples"][0] for c in result["confusions"]}
    assert {kind: (example["gold_text"], example["predicted_text"]) for kind, example in kinds.items()} == {
        ("PER", None, False): ("left", None),
        ("PER", "LOC", False): ("Riga", "Riga"),
        (None, "PER", False): (None, "Anu"),
        ("LOC", "LOC", True): ("sun-lit Oslo", "Oslo"),
    }


def test_true_spans_do_not_help_the_model_split_words(tagger):
    gold = Document("Mira left sun-lit Rigaward.", [Mention(18, 22, "LOC")], [(0, 27)])
    assert alframe.evaluate(tagger, [gold]).labels["LOC"].hits == 0


class Fixed:
    """A learner that gives these tags."""

    def __init__(self, scheme, tags):
        self.rows = [[float(tag == other) for other in scheme.tags] for tag in tags]

    def scores(self, features):
        return self.rows


def test_parts_of_speech_are_scored_whole(tmp_path):
    (tmp_path / "gold.conll").write_text("she PRON\nran VERB\nfast ADV\n")
    scheme = alframe.Scheme.named("plain", ["PRON", "VERB", "ADV", "NOUN"])
    trained = alframe.train(tmp_path / "gold.conll", task="pos")
    tagger = evolve(trained, scheme=scheme, learned=scheme.labels, learners=(Fixed(scheme, ["PRON", "NOUN", "ADV"]),))
    result = alframe.evaluate(tagger, alframe.read(tmp_path / "gold.conll", "pos")).as_dict()
    assert (result["accuracy"], list(result["labels"])) == (2 / 3, ["ADV", "NOUN", "PRON", "VERB"])


def test_two_spans_read_as_one_score_nothing(tagger, tmp_path):
    (tmp_path / "gold.conll").write_text("a B-LOC\nb E-LOC\nc B-LOC\nd E-LOC\n")
    tagger = evolve(tagger, learners=(Fixed(tagger.scheme, ["B-LOC", "I-LOC", "I-LOC", "E-LOC"]),))
    assert alframe.evaluate(tagger, alframe.read(tmp_path / "gold.conll")).total == alframe.Score(0, 1, 2)


def test_choosing_a_label_brings_out_its_nested_spans(tmp_path):
    nested = Document("the IL-2 gene", [Mention(4, 13, "DNA"), Mention(4, 8, "protein")], [(0, 13)])
    alframe.write([nested] * 5, tmp_path / "a.jsonl")
    assert alframe.train(tmp_path / "a.jsonl", task="ner")(nested.text) == [(4, 13, "DNA")]
    assert alframe.train(tmp_path / "a.jsonl", ["protein"])(nested.text) == [(4, 8, "protein")]


@pytest.mark.parametrize("labels", [None, ["ORG", "LOC"]])
def test_flat_training_counts_the_spans_that_it_leaves_out(tmp_path, caplog, labels):
    spans = [alframe.Mention(0, 15, "ORG"), alframe.Mention(8, 15, "LOC")]
    alframe.write([alframe.Document("Bank of England agreed.", spans, [(0, 23)])], tmp_path / "nested.jsonl")
    alframe.train(tmp_path / "nested.jsonl", labels, "ner")
    assert "overlap a longer or earlier one: 1" in caplog.text
