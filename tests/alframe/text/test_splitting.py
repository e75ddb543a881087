from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alframe import AlframeError, Corpus, Document, Mention, Splitter
from alframe._native.case import LOWER, UPPER, describe_words
from alframe.text.released_splitting import ReleasedRules


def split(text, spans=(), splitter=None):
    corpus = Corpus.from_documents([Document(text, spans, [(0, len(text))])], splitter)
    return [" ".join(corpus.tokens(i)) for i in range(len(corpus))], corpus.spans.triples()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("IL-2-mediated (p<0.05, n=1,200).", ["IL-2 - mediated ( p < 0.05 , n = 1,200 ) ."]),
        ("E. coli grew (Fig. 2A). p53 did not.", ["E. coli grew ( Fig. 2A ) .", "p53 did not ."]),
        (
            "Ode et al. saw it, e.g. in vivo. It took 2 h. Cells died.",
            ["Ode et al. saw it , e.g. in vivo .", "It took 2 h .", "Cells died ."],
        ),
        ("Dr. J. Ode has hepatitis B. The U.S. knows!", ["Dr. J. Ode has hepatitis B .", "The U.S. knows !"]),
        ('"Why?" she said. O’Neil doesn’t know Mira\'s.', ['" Why ? " she said .', "O’Neil does n’t know Mira 's ."]),
        ("See https://example.org/a?b=1.", ["See https://example.org/a?b=1 ."]),
        ("小林住在大阪。他有3个iPad！", ["小 林 住 在 大 阪 。", "他 有 3 个 iPad ！"]),
        ("ที่นี่", ["ที่ นี่"]),
        ("मीरा आई। Мира ушла. 미라가 왔다.", ["मीरा आई ।", "Мира ушла .", "미라가 왔다 ."]),
        ("cafe\u0301\U0001f469\u200d\U0001f52c🇪🇪🇱🇻", ["cafe\u0301 \U0001f469\u200d\U0001f52c 🇪🇪 🇱🇻"]),
        ("A title\r\nall\r\n\r\nTartu calls", ["A title", "all", "Tartu calls"]),
        (" \n", []),
        ("To Switzer-\nland by train", ["To Switzer-\nland by train"]),
        ("El Sr. García llegó. Mme. Ode aussi.", ["El Sr. García llegó .", "Mme. Ode aussi ."]),
        ("Er kam am 3. Mai bzw. Juni, z. B. Montag. Gut.", ["Er kam am 3 . Mai bzw. Juni , z. B. Montag .", "Gut ."]),
        ("Жил на ул. Мира в г. Тарту до 1999 г. Он уехал.", ["Жил на ул. Мира в г. Тарту до 1999 г .", "Он уехал ."]),
        ("It is Oja Tools Inc. (“Seller”) of Tartu.", ["It is Oja Tools Inc. ( “ Seller ” ) of Tartu ."]),
        ("Plan:\n1. Call Ode\n2. Book scan", ["Plan :", "1 . Call Ode", "2 . Book scan"]),
        ("We had 12. They had 3.", ["We had 12 .", "They had 3 ."]),
        ("We read the P&L. Oja agreed.", ["We read the P&L .", "Oja agreed ."]),
        ("WE MET DR. ODE. HE HAS MS. He left.", ["WE MET DR. ODE .", "HE HAS MS .", "He left ."]),
        ("It rose.¹² Then fell.[3] So it is.", ["It rose . ¹²", "Then fell . [3]", "So it is ."]),
        ("buy oat milk\nbook a table\ncall the vet", ["buy oat milk", "book a table", "call the vet"]),
        ("北京市第一人民医院\n上海市第二人民医院", ["北 京 市 第 一 人 民 医 院", "上 海 市 第 二 人 民 医 院"]),
    ],
)
def test_words_and_sentences(text, expected):
    assert split(text)[0] == expected


def test_wrapped_lines_run_on():
    lines = [
        "The cells were washed twice in cold buffer and then",
        "sent by the night train to the laboratory in New",
        "York .",
    ]
    assert split("\n".join(lines))[0] == [" ".join(lines)]


def test_text_with_no_stops_is_still_cut():
    assert [len(sentence.split()) for sentence in split("word " * 1_100)[0]] == [500, 500, 100]


@given(st.text() | st.text(" .'-\na1Bnt"))
def test_tokens_cover_all_but_white_space(text):
    tokens, sentences = Splitter().split(text)
    assert "".join("".join(text[start:end].split()) for start, end in tokens) == "".join(text.split())
    assert all(one < other for one, other in pairwise(sentences))
    assert (sentences[0], sentences[-1]) == (0, len(tokens))


@pytest.mark.parametrize(
    ("text", "ranges", "sentence", "expected"),
    [
        ("(Tartu), then Riga.", [(1, 6), (14, 18)], "( Tartu ) , then Riga .", [(1, 2), (5, 6)]),
        ("Tartu-Riga bus", [(0, 5), (6, 10)], "Tartu - Riga bus", [(0, 1), (2, 3)]),
        ("TartuRigabus", [(0, 5), (5, 9)], "Tartu Riga bus", [(0, 1), (1, 2)]),
        ("in Tartu  today", [(3, 9)], "in Tartu today", [(1, 2)]),
        ("小林住在大阪", [(4, 6)], "小 林 住 在 大 阪", [(4, 6)]),
        ("At Yahoo! Tartu", [(3, 15)], "At Yahoo ! Tartu", [(1, 4)]),
    ],
)
def test_spans_shape_tokens_and_sentences(text, ranges, sentence, expected):
    spans = [Mention(*edges, "LOC") for edges in ranges]
    assert split(text, spans) == ([sentence], [(*edges, "LOC") for edges in expected])


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(1, 6), st.sampled_from("XY")), max_size=8))
def test_the_longest_span_wins_then_the_earlier_then_the_first_listed(drawn):
    spans = [Mention(start, start + size, label) for start, size, label in drawn]
    kept = []
    for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
        if all(span.end <= other.start or other.end <= span.start for other in kept):
            kept.append(span)
    corpus = Corpus.from_documents([Document(""), Document("a" * 20, spans)])
    assert corpus.to_documents(corpus.spans)[1].spans == sorted(kept)


def test_a_span_outside_its_text_is_refused():
    with pytest.raises(AlframeError, match="not within document 2"):
        Corpus.from_documents([Document("Mira"), Document("Ode", [Mention(0, 4, "PER")])])


@pytest.mark.parametrize(
    "tokens", ["the CD4+ T-cell/B-cell rate was 0.5", "the CD4 + T - cell / B - cell rate was 0 . 5"]
)
def test_a_corpus_teaches_its_way_of_splitting(tokens):
    splitter = Corpus.from_tokens([tokens.split()] * 30).splitter
    assert split("the CD4+ T-cell/B-cell rate was 0.5", splitter=splitter)[0] == [tokens]


def test_the_released_rules_have_none_of_the_later_ones():
    text = "El Sr. Oja saw Tartu¹ and Switzer-\nland[2]."
    tokens, sentences = ReleasedRules(Splitter().joins).split(text)
    assert " ".join(text[start:end] for start, end in tokens) == "El Sr . Oja saw Tartu¹ and Switzer - land [ 2 ] ."
    assert sentences.tolist() == [0, 3, 9, 14]


@given(st.lists(st.text("aAé É1-小\n[", max_size=4)))
def test_the_case_of_words_is_as_python_sees_it(words):
    cases, keys, _ = describe_words(words)
    assert (cases == LOWER).tolist() == [word.islower() for word in words]
    assert (cases == UPPER).tolist() == [word.isupper() for word in words]
    assert len(set(keys.tolist())) == len({word.lower() for word in words})
