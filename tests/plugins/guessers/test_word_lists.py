import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import alframe
from alframe.text.cutting import cut_for
from alframe_plugins.guessers.patterns import Patterns
from alframe_plugins.guessers.word_lists import WordLists


def found(guesser, text):
    texts = [alframe.Document(text)]
    corpus = cut_for([guesser], alframe.Corpus.from_documents(texts), texts)
    (document,) = corpus.to_documents(guesser.guess(corpus).spans)
    return [(text[start:end], label) for start, end, label in document.spans]


WORDS = st.lists(st.sampled_from(["a", "b", "ab", "ba", "c"]), min_size=1, max_size=4)


@given(st.lists(WORDS, max_size=8), st.lists(st.lists(st.sampled_from(["a", "b", "ab", "ba", "c"]), max_size=12)))
def test_matches_are_those_of_trying_every_entry_longest_first(entries, sentences):
    expected, origin = [], 0
    for words in sentences:
        at = 0
        while at < len(words):
            size = max((len(entry) for entry in entries if words[at : at + len(entry)] == entry), default=0)
            expected += [(origin + at, origin + at + size, "X")] * bool(size)
            at += size or 1
        origin += len(words)
    guesses = WordLists({"X": list(map(" ".join, entries))}).guess(alframe.Corpus.from_tokens(sentences))
    assert guesses.spans.triples() == expected


@pytest.mark.parametrize(
    ("entry", "text", "matches"),
    [
        ("ALL", "All of them had ALL, and all got well.", ["ALL"]),
        ("aspirin", "Aspirin, ASPIRIN or aspirins", ["Aspirin", "ASPIRIN", "aspirins"]),
        ("Robert", "Robert Roberts", ["Robert"]),
        ("new", "new news", ["new"]),
        ("beta blocker", "a beta-blocker, or two Beta blockers", ["beta-blocker", "Beta blockers"]),
        ("IL-2", "IL2, IL 2, IL-21 and IL-2", ["IL2", "IL 2", "IL-2"]),
        ("CD4-", "CD4- cells, not CD4 cells", ["CD4-"]),
        (".NET", "We use .NET on the NET", [".NET"]),
        ("lung cancer", "of the lung, cancer", []),
        ("Mollner", "Möllner", ["Möllner"]),
        ("Orvanie", "d'Orvanie, L’Orvanie, Orvanie'ye, Orvanies", ["Orvanie"] * 3),
        ("Brien", "O'Brien", []),
        ("청림", "그는 청림에서 청림대학을 봤다.", ["청림"]),
        ("Folic Acid", "some folic  acid", ["folic  acid"]),
        ("Crohn's disease", "with Crohn’s disease.", ["Crohn’s disease"]),
        ("5-fluorouracil", "gave 5 - fluorouracil and 5-fluorouracil", ["5 - fluorouracil", "5-fluorouracil"]),
        ("therapist", "the rapist", []),
        ("cafe\u0301", "at the café", ["café"]),
    ],
)
def test_an_entry_is_found_as_people_write_it(entry, text, matches):
    assert found(WordLists({"X": [entry]}), text) == [(words, "X") for words in matches]


@pytest.mark.parametrize("entries", ["aspirin", [1], ["x" * 1001]])
def test_what_is_no_list_of_names_is_refused(entries):
    with pytest.raises(alframe.AlframeError, match="'drug'"):
        WordLists({"drug": entries})


def test_a_pattern_matches_whole_words_and_may_look_around_them():
    patterns = Patterns({"dose": r"\d+ mg", "ward": [r"ward (?P<span>[A-Z]\d)"]})
    assert found(patterns, "Give 20 mg in ward B4, never x5 mgs.") == [("20 mg", "dose"), ("B4", "ward")]


def test_a_pattern_finds_its_span_within_a_word_and_any_space_is_a_space():
    patterns = Patterns({"mrn": r"MRN[ _-]?(?P<span>\d{3})", "dose": r"\d+ ?mg"})
    text = "MRN111, MRN-222, MRN_333, MRN 444, MRN5555 and 6\u00a0mg"
    assert [words for words, _ in found(patterns, text)] == ["111", "222", "333", "444", "6\u00a0mg"]


def test_a_tagger_marks_just_the_part_of_a_word_that_its_rules_match():
    text = "Il vient d'Orvanie, voir MRN111."
    pool = alframe.Corpus.from_documents([alframe.Document(text)])
    rules = {"words": {"place": ["Orvanie"]}, "patterns": {"mrn": r"MRN(?P<span>\d+)"}}
    tagger = alframe.Loop(pool, ["place", "mrn"], **rules).tagger()
    found = [[text[start:end] for start, end, _ in one.spans] for one in tagger.annotate(["", text])]
    assert found == [[], ["Orvanie", "111"]]
    truth = alframe.Document(text, [(11, 18, "place"), (28, 31, "mrn")], [(0, len(text))])
    assert alframe.evaluate(tagger, [truth]).total.f1 == 1
    assert alframe.Redactor(tagger, recall=0.5)(text).endswith("[mrn].")
    assert "111" in tagger.split([truth]).vocabulary


SPELLINGS = st.lists(st.sampled_from(["il", "Beta", "2", "-", " ", "–", "é", ".", "+"]), max_size=5).map("".join)


@given(SPELLINGS, SPELLINGS)
def test_a_list_matches_just_the_spellings_of_the_same_name(one, other):
    entry, text = f"alpha{one}omega", f"alpha{other}omega"
    if len(alframe.Corpus.from_documents([alframe.Document(text)])) == 1:
        is_same = alframe.name_key(entry) == alframe.name_key(text)
        assert (found(WordLists({"X": [entry]}), text) == [(text, "X")]) == is_same


def test_a_pattern_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr("alframe_plugins.guessers.patterns.PATTERN_SECONDS", 0.05)
    with pytest.raises(alframe.AlframeError, match="Simplify it"):
        found(Patterns({"X": r"(a|aa)+(a|aa)+(?<!a)$"}), "a" * 200)


@pytest.mark.parametrize("pattern", ["(", "", "((a{999}){999}){999}"])
def test_a_bad_pattern_is_refused(pattern):
    with pytest.raises(alframe.AlframeError, match="pattern"):
        alframe.compile_pattern(pattern)


def test_lists_patterns_and_identifiers_travel_in_the_saved_tagger(toy):
    words = {"PER": ["Mira\tQ1", "Zenobia Quill\tQ2", "Lena"]}
    loop = alframe.Loop(toy(60).corpus, ["PER", "CODE"], words=words, patterns={"CODE": r"X\d+"})
    loop.tagger().save(file := io.BytesIO())
    text = "we met Zenobia Quill and Lena near X42 ."  # the pool has neither the first nor the last
    spans = alframe.load(io.BytesIO(file.getvalue()))(text)
    assert [(text[span.start : span.end], span.label, span.identifier) for span in spans] == [
        ("Zenobia Quill", "PER", "Q2"),
        ("Lena", "PER", None),
        ("X42", "CODE", None),
    ]
