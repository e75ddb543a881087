import gzip

import numpy as np
import pytest
from attrs import evolve

import alframe
from alframe import AlframeError
from alframe.disk import cache_folder
from alframe.simulation import load_dataset

TEXT = "Mira B-PER\nleft O\nTartu B-LOC\n\nIt O\nrained O\n\nRiga B-LOC\nslept O\n"


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "news.conll").write_text(TEXT)
    return path


def test_other_labels_count_as_outside(file):
    dataset = load_dataset(file, file, ["LOC"])
    assert dataset.pool.spans.triples() == dataset.test.spans.triples() == [(2, 3, "LOC"), (5, 6, "LOC")]


def test_a_label_that_only_the_test_set_has_counts_as_missed(file, tmp_path):
    (test := tmp_path / "test.conll").write_text("Mira B-PER\nof O\nNorcom B-ORG\n")
    dataset = load_dataset(file, test)
    assert dataset.facts.labels == ["LOC", "PER"]
    assert len(dataset.test.spans) == 2


def test_a_cut_pool_keeps_whole_sentences_and_no_word_of_the_rest(file):
    dataset = load_dataset(file, file, pool_words=6)
    assert sorted(dataset.pool.vocabulary) == ["It", "Mira", "Tartu", "left", "rained"]
    assert dataset.facts.caveats == ["2 of the 3 test sentences are also in the pool, which flatters the scores."]


def test_unknown_words_are_never_played_as_outside(file):
    whole = alframe.read(file)
    dataset = load_dataset(evolve(whole, labelled=np.arange(7) != 3), whole)
    assert [dataset.pool.tokens(i) for i in range(len(dataset.pool))] == [["Mira", "left", "Tartu"], ["Riga", "slept"]]
    assert dataset.facts.unlabelled_sentences == 1


def test_the_hash_follows_the_content_and_not_the_file(file, tmp_path):
    (same := tmp_path / "other.tsv").write_bytes(TEXT.replace(" ", "\t").replace("\n", "\r\n").encode())
    (relabelled := tmp_path / "relabelled.conll").write_text(TEXT.replace("Riga B-LOC", "Riga B-PER"))
    first, second, third = (load_dataset(path, file).facts.pool_hash for path in (file, same, relabelled))
    assert first == second != third


def test_a_column_cannot_give_away_the_parts_of_speech(file):
    tagged = evolve(alframe.read(file), spans=alframe.Spans.of([(i, i + 1, "N") for i in range(7)]))
    tagged = evolve(tagged, columns={"pos": ["N"] * 7})
    assert not load_dataset(tagged, tagged, task="pos").pool.columns
    assert "pos" in load_dataset(tagged, tagged, task="chunk").pool.columns


@pytest.mark.parametrize(
    ("test", "options", "message"),
    [
        (TEXT, {"labels": ["LOK"]}, "has no label 'LOK'. Did you mean 'LOC'?"),
        (TEXT, {"pool_words": 2}, "Raise --pool-words"),
        ("Norcom B-ORG\nfell O\n", {}, "has none of the labels LOC, PER"),
        (TEXT, {"split": "sentences"}, "Drop --test, or --split"),
        (None, {"test_share": 1}, "between 0 and 1"),
        (TEXT, {"words": {"LOK": ["Riga"]}}, "Did you mean 'LOC'?"),
    ],
)
def test_refusals_give_the_remedy(file, tmp_path, test, options, message):
    (tmp_path / "test.conll").write_text(test or "")
    with pytest.raises(AlframeError) as refusal:
        load_dataset(file, test and tmp_path / "test.conll", **options)
    assert message in str(refusal.value)


def test_a_public_corpus_brings_its_test_set_and_credit(shared, tmp_path, monkeypatch):
    monkeypatch.setenv("ALFRAME_CACHE", str(tmp_path))
    monkeypatch.setenv("ALFRAME_CORPUS_MIRROR", (tmp_path / "nothing").as_uri())  # so nothing can be downloaded
    for split in ("train", "test"):
        packed = (shared / f"corpora/ncbi-disease/{split}.tsv.gz").read_bytes()
        (cache_folder("corpora") / f"ncbi-disease-{split}.tsv").write_bytes(gzip.decompress(packed))
    facts = load_dataset("ncbi-disease").facts
    assert (facts.name, facts.pool_words, facts.test_words) == ("ncbi-disease", 135_701, 24_497)
    assert "Leaman" in facts.credit
