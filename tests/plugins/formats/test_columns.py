import pytest

import alframe
from alframe import AlframeError, Corpus
from alframe_plugins.formats import columns

WORDS = ["Mira", "Tamm", "Ode", "left", "Tartu"]
SPANS = [("Mira Tamm", "PER"), ("Ode", "PER"), ("Tartu", "LOC")]
IOB2 = ["B-PER", "I-PER", "B-PER", "O", "B-LOC"]
POS = ["NNP", "NNP", "NNP", "VBD", "NNP"]


def table(*cells, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in zip(*cells, strict=True))


def sentences(documents):
    corpus = Corpus.from_documents(documents)
    return [corpus.tokens(i) for i in range(len(corpus))]


@pytest.mark.parametrize(
    "tags",
    [
        "B-PER I-PER B-PER O B-LOC",
        "I-PER I-PER B-PER O I-LOC",
        "B-PER E-PER S-PER O S-LOC",
        "B-PER L-PER U-PER O U-LOC",
        "B-PER E-PER I-PER O M-LOC",
        "b-PER i-PER b-PER o b-LOC",
        "B_PER I_PER B_PER O B_LOC",
    ],
)
def test_schemes(read, quoted, tags):
    assert quoted(read("a.txt", table(WORDS, tags.split()))) == SPANS


def test_untyped_and_bare_tags(read, quoted):
    assert quoted(read("a.txt", table(WORDS, "BIBOB"))) == [(text, "ENTITY") for text, _ in SPANS]
    assert quoted(read("a.txt", table(WORDS, ["PER", "PER", "O", "O", "LOC"]))) == [SPANS[0], SPANS[2]]


@pytest.mark.parametrize("separator", ["\t", " ", "   ", " \t", ",", ", ", ";", "|"])
@pytest.mark.parametrize(
    "cells", [(WORDS, IOB2), (IOB2, WORDS), (range(1, 6), WORDS, IOB2, "-----"), (POS, WORDS, IOB2), (WORDS, IOB2, POS)]
)
def test_any_column_and_separator(read, quoted, cells, separator):
    documents = read("a.conll", table(*cells, separator=separator))
    assert (sentences(documents), quoted(documents)) == ([WORDS], SPANS)


def test_the_task_picks_the_column_and_its_labels_never_become_features(read, quoted):
    content = table(WORDS, POS, ["B-NP", "I-NP", "I-NP", "B-VP", "B-NP"], IOB2)
    (ner,), (chunk,), (pos,) = (read("a.conll", content, task=task) for task in ("ner", "chunk", "pos"))
    assert quoted([ner]) == SPANS
    assert [label for _, label in quoted([chunk])] == ["NP", "VP", "NP"]
    assert quoted([pos]) == list(zip(WORDS, POS, strict=True))
    assert (ner.columns, pos.columns) == ({"pos": POS}, {})
    assert quoted(read("a.conll", content, label_column="3")) == quoted([chunk])


@pytest.mark.parametrize("separator", ["\t", " ", ","])
def test_every_cell_in_quotes(read, quoted, separator):
    cells = ([f'"{cell}"' for cell in column] for column in (WORDS, IOB2))
    assert quoted(read("a.tsv", table(*cells, separator=separator))) == SPANS


def test_lemmas_are_not_parts_of_speech(read):
    assert read("a.conll", table(WORDS, map(str.lower, WORDS), IOB2))[0].columns == {}


def test_a_file_without_the_tasks_tags_is_unlabelled(read, caplog):
    (document,) = read("a.txt", table(WORDS, POS))
    assert (document.words(), document.labelled) == (WORDS, ())
    assert "--task" in caplog.text


def test_a_header_and_sentence_ids(read, quoted):
    content = 'Sentence #,Word,Tag\nS1,Mira,B-PER\n,",",O\n,left,O\nS2,Tartu,B-LOC\n'
    documents = read("a.csv", content)
    assert sentences(documents) == [["Mira", ",", "left"], ["Tartu"]]
    assert quoted(documents) == [("Mira", "PER"), ("Tartu", "LOC")]


def test_hashes_are_tokens_unless_they_are_comments(read, quoted):
    documents = read("a.conll", "# sent_id = 1\n# a remark\n#tartu B-LOC\nrocks O\n\n# O\n1 O\n")
    assert (sentences(documents), quoted(documents)) == ([["#tartu", "rocks"], ["#", "1"]], [("#tartu", "LOC")])


@pytest.mark.parametrize("end", ["", "\n", "\n\n\n", "\n \t\n"])
def test_end_of_file(read, end):
    assert sentences(read("a.conll", "Mira B-PER\n\nleft O" + end)) == [["Mira"], ["left"]]


@pytest.mark.parametrize("name", ["a.conll", "a.txt"])
def test_document_marker(read, quoted, name):
    documents = read(name, "-DOCSTART- -X- O\n\nMira -X- _ B-PER\n")
    assert (sentences(documents), quoted(documents)) == ([["Mira"]], [("Mira", "PER")])


def test_iob1_and_sentence_ends_part_spans(read, quoted):
    assert quoted(read("a.conll", "a I-LOC\nb I-LOC\nc B-LOC\nd O\ne I-LOC\n\nf I-LOC\n")) == [
        (text, "LOC") for text in ("a b", "c", "e", "f")
    ]


def test_spaces_in_tokens_and_labels(read, quoted):
    assert quoted(read("a.tsv", "New York\tB-big city\n\xa0\tO\nsleeps\tO\n")) == [("New York", "big city")]
    assert quoted(read("a.conll", "Riga -X- _ B-big city\nis -X- _ O\nold -X- _ O\n")) == [("Riga", "big city")]


def test_an_underscore_is_unknown(read):
    corpus = Corpus.from_documents(read("a.conll", "Mira B-PER\nleft _\nit O\nthen O\n"))
    assert corpus.labelled.tolist() == [True, False, True, True]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("Mira B-PER\nleft\n", "line 2: there should be 2 columns"),
        ("Mira B-PER\nleft O\n\nNew York B-LOC\n", "line 4: there should be 2 columns"),
        ("Mira\tB-PER\nleft\t\nit\tO\n", "line 2: the tag is missing"),
        ("a B-NP B-PER\nb O O\n\nc O O\nd B-NP X-LOC\ne B-NP B-LOC\n", "line 5: 'X-LOC' is not a span tag"),
    ],
)
@pytest.mark.parametrize("name", ["a.conll", "a.txt"])
def test_faults(read, name, content, message):
    with pytest.raises(AlframeError, match=f"{name}.*{message}"):
        read(name, content)


@pytest.mark.parametrize(
    "text",
    [
        "I am\nI go\n",
        "Mira left .\nOde came .\n",
        "Take E-cadherin\n",
        "Vitamin B\nVitamin E\n",
        "Mira lives in Tartu\nOde went to Riga\n",
        "O gato\nO rato\n",
        "Mira left\nShe came\n\n" * 50,
    ],
)
def test_prose_that_lines_up_is_still_text(read, text):
    assert [(document.text, document.tokens) for document in read("a.txt", text)] == [(text, None)]


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("columns", "B-PER I-PER B-PER O B-LOC"),
        ("iob1", "I-PER I-PER B-PER O I-LOC"),
        ("bioes", "B-PER E-PER S-PER O S-LOC"),
        ("bilou", "B-PER L-PER U-PER O U-LOC"),
        ("bmes", "B-PER E-PER S-PER O S-LOC"),
        ("untyped", "B I B O B"),
        ("io", "PER PER PER O LOC"),
    ],
)
def test_writing_each_scheme(read, tmp_path, scheme, expected):
    alframe.write(read("a.conll", table(WORDS, IOB2)), tmp_path / "out", scheme)
    assert (tmp_path / "out").read_text() == table(WORDS, expected.split()) + "\n"


def test_a_long_running_text_comes_in_parts_and_goes_out_whole(read, tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "PART_WORDS", 8)
    content = (table(WORDS, IOB2) + "\n") * 5
    documents = read("a.conll", content)
    assert [document.meta for document in documents] == [{"part": 1}, {"part": 2}, {"part": 3}]
    alframe.write(documents, tmp_path / "out.conll")
    assert (tmp_path / "out.conll").read_text() == content


def test_a_labels_spaces_are_written_as_underscores_unless_that_joins_two(tmp_path, caplog):
    spans = [alframe.Mention(0, 3, "daily dose"), alframe.Mention(4, 7, "daily_dose")]
    alframe.write([alframe.Document("one two", spans[:1], [(0, 7)])], tmp_path / "a.conll")
    assert (tmp_path / "a.conll").read_text().split() == ["one", "B-daily_dose", "two", "O"]
    assert "_ in place of a space: 1" in caplog.text
    with pytest.raises(alframe.AlframeError, match="would both be written as daily_dose"):
        alframe.write([alframe.Document("one two", spans, [(0, 7)])], tmp_path / "b.conll")
    assert not (tmp_path / "b.conll").exists()
