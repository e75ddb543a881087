"""A model gives back what it was taught, and reads text as people really write it."""

import io
import json
import random
import textwrap
from itertools import groupby

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

import alframe
from alframe import Corpus, Document, Mention, Splitter
from alframe.text.case import caseless_sentences


@pytest.fixture(scope="module")
def registry():
    return alframe.Registry()


def marked(line):
    """The document whose spans stand in [brackets]."""
    parts, spans, at = line.replace("]", "[").split("["), [], 0
    for number, part in enumerate(parts):
        spans += [Mention(at, at + len(part), "X")] * (number % 2)
        at += len(part)
    return Document("".join(parts), spans, [(0, at)])


def trained(pool, registry, task="ner", **options):
    """Through a file, as a user's model goes."""
    loop = alframe.Loop(pool, pool.spans.names, task, registry=registry, **options)
    loop.teach_pool()
    loop.tagger().save(file := io.BytesIO())
    return alframe.load(io.BytesIO(file.getvalue()), registry)


def found(tagger, text):
    return [text[start:end] for start, end, _ in tagger(text)]


@pytest.mark.parametrize(
    ("frames", "names", "new"),
    [
        (["We read [{}] today.", "They cite [{}] again."], ["Lind vers. Tamm", "Oja vers. Saar"], "Kask vers. Rand"),
        (["WE MET [{}] TODAY.", "THEY SAW [{}] AGAIN."], ["CMDR. LIND", "CMDR. TAMM"], "CMDR. OJA"),
        (["We saw [{}] today.", "They left [{}] again."], ["New\nHaven Clinic", "Saar\nEye Clinic"], "Oja\nEar Clinic"),
        (["Elle aime l'[{}].", "Il vient d'[{}] en train."], ["Estonie", "Irlande", "Italie"], "Espagne"),
        (["Give [{}]mg twice.", "Use [{}]ml now."], ["10", "25", "500"], "75"),
        (["미라는 [{}]에서 잤다.", "오데는 [{}]에 갔다."], ["서울", "부산", "인천"], "대구"),
    ],
)
def test_boundaries_are_learned_and_carry_over_to_new_words(registry, frames, names, new):
    documents = [marked(frame.format(name)) for frame in frames for name in names]
    tagger = trained(Corpus.from_documents(documents), registry)
    for document in [*documents, marked(frames[0].format(new))]:
        assert tagger(document.text) == document.spans


SCRIPTS = ["abcdeABC", "абвгдАБВ", "αβγδΑΒ", "ابتثجح", "가나다라마바", "小林住在大阪", "कखगघचछ", "ab'12x"]
GAPS = [" ", " ", " ", ". ", "! ", "\n", ".\n\n", ", ", "。", "-\n"]


def generated(rng, script, words, gaps=GAPS):
    """A text with spans that start and end at any character but a space."""
    text = "".join("".join(rng.choices(script, k=rng.randint(2, 7))) + rng.choice(gaps) for _ in range(words))
    places = [at for at, character in enumerate(text) if not character.isspace()]
    firsts = range(rng.randint(0, 8), len(places) - 12, 24)
    spans = [Mention(places[at], places[at + rng.randint(1, 11)] + 1, rng.choice("XY")) for at in firsts]
    return Document(text, spans, [(0, len(text))])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 2**32), st.sampled_from(SCRIPTS))
def test_a_taught_splitter_gives_every_span_whole_tokens_of_one_sentence(seed, script):
    documents = [generated(random.Random(seed + i), script, 20) for i in range(4)]
    splitter = Splitter().taught(documents)
    for document in documents:
        tokens, sentences = splitter.split(document.text)
        for start, end, _ in document.spans:
            first, last = tokens[:, 0].tolist().index(start), tokens[:, 1].tolist().index(end)
            assert not any(first < edge <= last for edge in sentences)


MARKS = [*"\u00ad\u200b\t🚲İß", "¹ ", "[12] ", "'s ", "e\u0301", "\r\n", "-\r\n ", "... ", " Dr. ", " http://a.b/c "]


@pytest.mark.parametrize("first", ["a", "А", "一", "가", "क", "ب"])
def test_nothing_but_caution_keeps_a_model_from_any_span_that_it_was_taught(registry, first):
    """Spans that fall at random have no pattern, so only a learner that may memorise gives them all back."""
    rng, letters = random.Random(first), [chr(ord(first) + i) for i in range(24)]
    documents = [generated(rng, letters, 14, [*GAPS, *MARKS]) for _ in range(3)]
    loop = alframe.Loop(Corpus.from_documents(documents), ["X", "Y"], registry=registry, options={"svm.C": 20})
    loop.teach_pool()
    tagger = evolve(loop.tagger(), calibration=None)
    assert [tagger(document.text) for document in documents] == [document.spans for document in documents]


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_model_predicts_the_spans_that_it_was_taught_from_raw_text(registry, script):
    """Names, some with a stop in them, are glued to other words."""
    rng = random.Random(script)

    def words(letters, count):
        return ["".join(rng.choices(letters, k=rng.randint(2, 5))) for _ in range(count)]

    others, halves = words(script[:3], 12), words(script[3:], 8)
    names = [halves[i] + rng.choice(["", *GAPS]) + halves[i + 4] for i in range(4)]
    lines = [f"[{name}]".join(rng.choice(others) + rng.choice(["", " "]) for _ in "ab") for name in names * 5]
    documents = [marked(f"{rng.choice(others)} {line.replace('] ', ']')} {rng.choice(others)}.") for line in lines]
    tagger = trained(Corpus.from_documents(documents), registry)
    assert [tagger(document.text) for document in documents] == [document.spans for document in documents]


def test_a_loop_learns_boundaries_from_answers_in_a_pool_that_was_cut_for_them(registry):
    documents = [marked(f"Take [{dose}]mg daily.") for dose in (5, 10, 20)]
    cut = [evolve(text, spans=(), labelled=()) for text in Corpus.from_documents(documents, Splitter()).documents]
    loop = alframe.Loop(Corpus.from_documents(cut), ["X"], registry=registry)
    for sentence in range(3):
        loop.teach(sentence, 0, 5, [(1, 2, "X")])
    assert found(loop.tagger(), "Take 40mg daily.") == ["40"]


def test_one_slip_of_the_mouse_cuts_no_other_word():
    lines = [f"We saw [{name}] then." for name in ("Dublin", "Berlin", "Turin", "Lyon", "Bern")]
    splitter = Splitter().taught(map(marked, [*lines, "We saw [Londo]n then."]))
    assert len(splitter.split("Tallinn Dublin then London")[0]) == 5


def test_a_span_over_one_stop_joins_no_other_sentences():
    splitter = Splitter().taught([marked("See [Lind. Tamm] now."), marked("See [Oja! Saar] now.")])
    assert sentences_of("Go. See Lind. Ode now. Stop", splitter) == ["Go .", "See Lind . Ode now .", "Stop"]


PLACES = ["Germany", "London", "Switzerland", "Finland", "Tartu", "New York"]
FRAMES = [
    "She flew to [{}] on Monday.",
    "The team from [{}] won the match.",
    "A visit to [{}] would take the place of the meeting.",
    "It is a [{}]-based firm, and it is based on land.",
]


@pytest.fixture(scope="module")
def news(registry):
    others = ["She flew to work on Monday.", "The team from school won the match.", "A visit to friends would do."]
    lines = [frame.format(place) for frame in FRAMES for place in PLACES] + others * 3
    return trained(Corpus.from_documents(map(marked, lines)), registry, patterns={"X": r"\bQ[A-Z]\d\b"})


@pytest.mark.parametrize(
    "line",
    [
        "She flew to [Ger\u00adma\u00adny] on Monday.",
        "She flew to \u200e[Lon\u200bdon]\u200e on Monday.",
        "She flew to [London]¹ on Monday.",
        "She flew to [New¹² York]† on Monday.",
        "She ﬂew to [Ｌｏｎｄｏｎ] on Monday.",
        "The committee met on Monday and agreed that a visit to [Switzer-\nland] would take the place of the meeting.",
        "It is a [Tartu]-\nbased firm, and it is based on land.",
        "she flew to [new york] on monday. the team from school won the match.",
        "SHE FLEW TO [NEW YORK] ON MONDAY. THE TEAM FROM SCHOOL WON THE MATCH.",
        "THE TEAM FROM [FINLAND] WON THE MATCH\nShe flew to work on Monday.",
        "the team from [finland] won the match\nShe flew to work on Monday.",
        "SHE FLEW TO WORK ON [QX1].",
        "The Team from School Won the Match\nShe flew to [London] on Monday.",
        "A Visit To [New York] Would Take The Place Of The Meeting",
    ],
)
def test_the_form_of_a_text_does_not_hide_its_spans(news, line):
    document = marked(line)
    assert news(document.text) == document.spans


def test_a_document_is_tagged_alike_in_any_company(news):
    texts = ["she flew to tartu on monday.", "She flew to London[3] on Monday.", "", "SHE FLEW TO GERMANY ON MONDAY."]
    assert [document.spans for document in news.annotate(texts)] == list(map(news, texts))
    assert [found(news, text) for text in texts] == [["tartu"], ["London"], [], ["GERMANY"]]


@pytest.mark.parametrize(("others", "is_trained"), [(5, True), (200, False)])
def test_a_curve_does_without_a_caseless_tagger_that_only_a_stray_text_needs(registry, others, is_trained):
    loop = alframe.Loop(Corpus.from_documents(marked(FRAMES[0].format(place)) for place in PLACES), ["X"])
    loop.teach_pool()
    text = Corpus.from_tokens([["IN", "OSLO"], *[["In", "Oslo"]] * others], range(1 + others))
    assert ("caseless" in loop.quick_tagger(text).card["steps"]) == is_trained


def test_later_taggers_reuse_the_caseless_features_but_learn_the_new_answers(registry):
    loop = alframe.Loop(
        Corpus.from_documents(marked(FRAMES[0].format(place)) for place in PLACES), ["X"], registry=registry
    )
    loop.teach_pool()
    first = loop.tagger()
    assert found(first, "she flew to tartu on monday.") == ["tartu"]
    for sentence in range(len(PLACES)):
        loop.teach(sentence, 0, len(loop.pool.tokens(sentence)), [(1, 2, "X")])
    second = loop.tagger()
    assert [found(tagger, "she flew to tartu on monday.") for tagger in (first, second)] == [["tartu"], ["flew"]]
    assert first.routes[-1][2].features is second.routes[-1][2].features


@given(
    st.lists(st.lists(st.tuples(st.sampled_from(["Ab", "ab", "AB", "1"]), st.integers(1, 150)), min_size=1), min_size=1)
)
@settings(max_examples=40)
def test_caseless_sentences_are_those_of_whole_documents_and_long_runs(documents):
    expected = []
    for sentences in documents:
        for has_case, run in groupby(sentences, lambda sentence: sentence[0] == "Ab"):
            run = list(run)
            words = sum(count for word, count in run if word != "1")
            expected += [not has_case and words >= (1 if run == sentences else 200)] * len(run)
    owners = [number for number, sentences in enumerate(documents) for _ in sentences]
    corpus = Corpus.from_tokens([[word] * count for sentences in documents for word, count in sentences], owners)
    assert caseless_sentences(corpus).tolist() == expected


def test_a_model_of_lower_case_reads_any_case(registry):
    tagger = trained(Corpus.from_documents(marked(FRAMES[0].format(place).lower()) for place in PLACES), registry)
    assert "caseless" not in tagger.card["steps"]
    assert found(tagger, "She Flew To FINLAND On Monday.") == ["FINLAND"]


def test_a_raised_digit_that_was_taught_is_no_footnote(registry):
    documents = [marked(f"The flat has [{size} m²] of floor.") for size in (20, 35, 80)]
    assert found(trained(Corpus.from_documents(documents), registry), "The flat has 60 m² of floor.") == ["60 m²"]


def segmented(tmp_path, tag_of):
    people, places = ["小林", "王芳", "李明华"], ["大阪", "北京", "哈尔滨"]
    rows = [[person, verb, place, "。"] for person in people for verb in ("住在", "喜欢") for place in places]
    path = tmp_path / "words.conll"
    path.write_text("\n".join("".join(f"{word}\t{tag_of[i]}\n" for i, word in enumerate(row)) for row in rows), "utf-8")
    return path


def test_a_model_of_segmented_chinese_tags_words_and_raw_text(registry, tmp_path):
    tagger = trained(alframe.read(segmented(tmp_path, ["B-PER", "O", "B-LOC", "O"]), registry=registry), registry)
    assert tagger.tag(Corpus.from_tokens([["王芳", "住在", "北京", "。"]])) == [["B-PER", "O", "B-LOC", "O"]]
    assert tagger("李明华喜欢大阪。") == [(0, 3, "PER"), (5, 7, "LOC")]


def test_parts_of_speech_of_raw_chinese_come_with_their_words(registry, tmp_path):
    pool = alframe.read(segmented(tmp_path, ["NR", "VV", "NR", "PU"]), "pos", registry=registry)
    (document,) = trained(pool, registry, "pos").annotate(["李明华喜欢大阪。"])
    assert document.words() == ["李明华", "喜欢", "大阪", "。"]
    assert [span.label for span in document.spans] == ["NR", "VV", "NR", "PU"]


def sentences_of(text, splitter=None):
    corpus = Corpus.from_documents([Document(text)], splitter)
    return [" ".join(corpus.tokens(i)) for i in range(len(corpus))]


@pytest.mark.parametrize("width", [12, 20, 45])
@pytest.mark.parametrize(
    "text",
    [
        "小林去年从中国搬到了日本的大阪，在那里的一家医院工作。他每天早上坐火车上班，晚上在学校学习日语。" * 2,
        "سافرت ميرا من تارتو إلى القاهرة في الربيع الماضي لزيارة الجامعة. ثم عادت إلى بيتها بعد شهر كامل من العمل.",
        "The board met on Monday and then agreed that the New Haven Hospital would take over the clinic in spring.",
    ],
)
def test_wrapped_text_splits_as_if_it_were_not(text, width):
    assert sentences_of(textwrap.fill(text, width)) == sentences_of(text)


def test_a_named_splitter_goes_into_the_model(registry, tmp_path):
    records = [
        {"text": f"We saw {name} ( U.S. ) .", "spans": [{"start": 7, "end": 12, "label": "X"}]}
        for name in ("Oja-1", "Ode+2")
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    alframe.train(tmp_path / "a.jsonl", splitter="spaces", registry=registry).save(tmp_path / "m.alf")
    tagger = alframe.load(tmp_path / "m.alf", registry)
    assert sentences_of("Mira's cat. It left\nearly.", tagger.splitter) == ["Mira's cat. It left", "early."]


def test_spacy_splits_in_its_language(registry):
    spacy = pytest.importorskip("spacy")
    text = "Sie las Bd. Zwei der Dt. Geschichte's  Ende. Dann ging sie."
    words = [word.text for word in spacy.blank("de")(text) if not word.is_space]
    sentences = sentences_of(text, alframe.load_splitter("spacy:de", registry))
    assert " ".join(sentences).split() == words
    assert sentences[-1] == "Dann ging sie ."
    with pytest.raises(alframe.PluginError, match="no language 'qq'"):
        alframe.load_splitter("spacy:qq", registry)


@pytest.mark.parametrize(
    "answer", [([(0, 9)], [0, 1]), ([(2, 3), (0, 1)], [0, 2]), ([(0, 1)], [1]), ([(1, 1)], [0, 1])]
)
def test_a_splitter_that_breaks_its_contract_is_named(answer):
    registry = alframe.Registry()
    registry.register("splitter", "odd", lambda: type("Odd", (), {"split": lambda self, text: answer})())
    with pytest.raises(alframe.PluginError, match="'odd'"):
        alframe.load_splitter("odd", registry).split("a b")


def test_each_published_case_scores_fully_on_itself(shared, registry):
    paths = sorted((shared / "cases" / "text").glob("learn-*.jsonl"))
    assert paths
    for path in paths:
        result = alframe.evaluate(
            alframe.train(path, registry=registry), alframe.read_documents(path, registry=registry)
        )
        assert result.total.f1 == 1, path.name
