import csv
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import alframe
from alframe import AlframeError, Corpus, Document, Mention

PIECES = [
    *'aZ7 .,#_-|\\"\t\n\xa0\u2028',
    "\r\n",
    "Tartu",
    " The ",
    "e\u0301",
    "🚲",
    "\U0001f469\u200d\U0001f52c",
    "大阪",
    "O",
]
KEEP_TEXT = ["jsonl", "brat", "doccano", "doccano-code-points", "label-studio", "prodigy"]
KEEP_TOKENS = ["columns", "iob1", "bioes", "bilou", "bmes", "hf", "conllu"]
PARTLY = Document(
    "Mira left. Ode met Mira. Tartu slept.", [Mention(0, 4, "PER"), Mention(19, 23, "PER")], [(0, 10), (15, 24)]
)


@st.composite
def documents(draw):
    text = "".join(draw(st.lists(st.sampled_from(PIECES), max_size=15)))
    places = [at for at, character in enumerate(text) if not character.isspace()]
    edges = draw(st.lists(st.tuples(*[st.sampled_from(places)] * 2), max_size=4)) if places else []
    spans = [Mention(min(pair), max(pair) + 1, draw(st.sampled_from(["LOC", "cell-type", "Ö"]))) for pair in edges]
    return Document(text, spans, [(0, len(text))])


def round_trip(written, format, registry, task="ner"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "out" if format == "brat" else "out.gz")
        alframe.write(written, path, format, task, registry=registry)
        named = format if format == "doccano-code-points" else None
        return list(alframe.read_documents(path, task, named, registry=registry))


def tokens_and_spans(documents):
    corpus = Corpus.from_documents(documents, alframe.Splitter())  # writers split plainly, and learn nothing from spans
    return [corpus.tokens(i) for i in range(len(corpus))], corpus.spans.triples()


@pytest.mark.parametrize("format", KEEP_TEXT)
@given(st.lists(documents(), min_size=1, max_size=3))
def test_text_and_overlapping_spans_survive(registry, format, written):
    again = round_trip(written, format, registry)
    assert [(d.text, d.spans, d.is_labelled) for d in again] == [(d.text, d.spans, True) for d in written]


@pytest.mark.parametrize("format", KEEP_TOKENS)
@given(st.lists(documents(), min_size=1, max_size=3).filter(lambda some: any(d.text.strip() for d in some)))
def test_tokens_and_flat_spans_survive(registry, format, written):
    again = round_trip(written, format, registry)
    assert tokens_and_spans(again) == tokens_and_spans(written)
    if format == "conllu":
        assert [document.text for document in again] == [d.text for d in written if d.text.strip()]


@given(documents(), st.data())
def test_our_own_format_keeps_unknown_stretches_and_tokens(registry, document, data):
    corpus = Corpus.from_documents([document])
    labelled = corpus.labelled.copy()
    labelled[data.draw(st.slices(len(labelled)))] = False
    (written,) = corpus.to_documents(corpus.spans[:0], labelled)
    again = Corpus.from_documents(round_trip([written], "jsonl", registry))
    assert (again.documents[0].words(), again.labelled.tolist()) == (written.words(), labelled.tolist())


@pytest.mark.parametrize("format", KEEP_TEXT + KEEP_TOKENS)
def test_unknown_is_never_written_as_outside(registry, format, caplog):
    corpus = Corpus.from_documents(round_trip([PARTLY, Document("Riga woke.")], format, registry))
    known = [corpus.vocabulary[word] for word in corpus.words[corpus.labelled]]
    can_say_unknown = format in ("jsonl", "conllu")
    assert known == ["Mira", "left", "."] + ["met", "Mira", "."] * can_say_unknown
    assert ("not fully labelled" in caplog.text) != can_say_unknown


@pytest.mark.parametrize("format", ["jsonl", "doccano", "label-studio", "prodigy", "hf", "conllu"])
def test_fields_travel(registry, format):
    meta = {"id": 7, "journal": {"name": "Cell\u2028"}, "text": "a clash", "label": [1], "tokens": 2, "meta": {"a": 1}}
    (again,) = round_trip([Document("Mira", [Mention(0, 4, "PER")], [(0, 4)], meta)], format, registry)
    assert (again.text, again.spans, again.meta) == ("Mira", [(0, 4, "PER")], meta)


@pytest.mark.parametrize("format", ["jsonl", "columns", "hf", "conllu"])
def test_parts_of_speech_survive(read, quoted, registry, format):
    written = read("a.conll", "Mira PROPN\nre-left VERB\n. PUNCT\n", task="pos")
    assert quoted(round_trip(written, format, registry, "pos")) == [
        ("Mira", "PROPN"),
        ("re-left", "VERB"),
        (".", "PUNCT"),
    ]


def test_what_is_dropped_is_counted(tmp_path, caplog):
    nested = Document("IL-2 gene", [Mention(0, 9, "DNA"), Mention(0, 4, "protein")], [(0, 9)], {"year": 1})
    alframe.write([nested], tmp_path / "out.conll")
    assert [message.partition(": ")[2] for message in caplog.messages] == [
        "spans left out because they overlap a longer or earlier one: 1",
        "documents whose fields were left out: 1",
    ]


def test_brat_names_stay_inside_the_folder(tmp_path):
    names = ["../up", "Same", "same", "con", ""]
    alframe.write([Document("a", [], [(0, 1)], {"id": name}) for name in names], tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert sorted(path.stem for path in tmp_path.glob("out/*.ann")) == ["000005", "Same", "__up", "_con", "same-3"]
    with pytest.raises(AlframeError, match="new or empty"):
        alframe.write([PARTLY], tmp_path / "out")


def test_one_brat_pair_never_replaces_another_text(tmp_path):
    alframe.write([PARTLY], tmp_path / "a.ann")
    assert (tmp_path / "a.ann").read_text() == "T1\tPER 0 4\tMira\n"
    with pytest.raises(AlframeError, match="would be lost"):
        alframe.write([Document("Ode", [], [(0, 3)])], tmp_path / "a.ann")
    assert (tmp_path / "a.txt").read_text() == "Mira left."


def test_mentions_for_a_spreadsheet(tmp_path):
    formula = Document("It rose. =SUM(A1) ran", [Mention(9, 13, "@X")], [(0, 21)], {"id": "+7", "year": -1})
    alframe.write([PARTLY, formula], tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            [
                "document",
                "text",
                "type",
                "start",
                "end",
                "sentence",
                "year",
                "source",
                "status",
                "confidence",
                "identifier",
            ],
            ["1", "Mira", "PER", "0", "4", "Mira left.", "", "file", "answer", "", ""],
            ["1", "Mira", "PER", "19", "23", "Ode met Mira.", "", "file", "answer", "", ""],
            ["'+7", "'=SUM", "'@X", "9", "13", "'=SUM(A1) ran", "-1", "file", "answer", "", ""],
        ]


def test_the_conllu_package_reads_ours(tmp_path):
    conllu = pytest.importorskip("conllu")
    alframe.write([PARTLY], tmp_path / "out.conllu")
    first, second, _ = conllu.parse((tmp_path / "out.conllu").read_text("utf-8"))
    assert first.metadata["text"] == "Mira left."
    assert [(word["form"], word["misc"]["NER"]) for word in first] == [("Mira", "B-PER"), ("left", "O"), (".", "O")]
    assert second[0]["misc"]["NER"] is None


def test_conllu_keeps_its_other_annotation(shared, tmp_path):
    source = shared / "formats/conllu/en_ewt.conllu"
    alframe.convert(source, tmp_path / "out.conllu", task="pos")
    assert (tmp_path / "out.conllu").read_text("utf-8").strip() == source.read_text("utf-8").strip()


@given(st.lists(documents(), max_size=3))
def test_spacy_reads_our_docbin(registry, written):
    spacy = pytest.importorskip("spacy")
    with tempfile.TemporaryDirectory() as folder:
        partly = Document(PARTLY.text, PARTLY.spans, PARTLY.labelled, {"id": 7})
        alframe.write([*written, partly], Path(folder, "out.spacy"), registry=registry)
        *docs, last = spacy.tokens.DocBin().from_disk(Path(folder, "out.spacy")).get_docs(spacy.vocab.Vocab())
    corpus = Corpus.from_documents(written)
    for doc, document, flat in zip(docs, written, corpus.to_documents(corpus.spans), strict=True):
        assert doc.text == document.text
        assert [(span.start_char, span.end_char, span.label_) for span in doc.ents] == flat.spans
        assert [(span.start_char, span.end_char, span.label_) for span in doc.spans["sc"]] == document.spans
    assert [token.ent_iob_ for token in last] == ["B", "O", "O", "", "O", "B", "O", "", "", ""]
    assert (len(list(last.sents)), json.dumps(last.user_data)) == (3, '{"id": 7}')
