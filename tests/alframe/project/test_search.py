import pytest
from hypothesis import given
from hypothesis import strategies as st

from alframe import Corpus, Document
from alframe.project.views.search import Search, Sieve


@given(
    st.lists(st.lists(st.text("aAb", min_size=1, max_size=2), min_size=1, max_size=6), min_size=1, max_size=4),
    st.text("ab ", max_size=4),
    st.booleans(),
)
def test_search_finds_what_trying_every_range_finds(sentences, phrase, is_open):
    pool, wanted = Corpus.from_tokens(sentences), " ".join(phrase.split())
    expected = []
    for origin, tokens in zip(pool.sentence_offsets.tolist(), sentences, strict=False):
        for start in range(len(tokens)):
            joined = {end: " ".join(tokens[start:end]).lower() for end in range(start + 1, len(tokens) + 1)}
            ends = [end for end, text in joined.items() if (text.startswith(wanted) if is_open else text == wanted)]
            expected += [(origin + start, origin + end) for end in ends[:1] if wanted]
    assert list(zip(*Search(pool).find(phrase + "*" * is_open), strict=True)) == expected


TEXT = (
    "ASA as a drug, as all know. IL-2 and IL - 2 and IL2 in illness at 10mg. 大阪, 大 阪. A beta-blocker and a beta "
    "blocker for Möllner, us and the U.S. CD4- cells, CD4 cells, 1.5 or 15 at Norvik, Inc. for $5 at O’Neil's."
)
COUNTS = {"ASA": 1, "as a": 1, "as  a*": 2, "IL-2": 3, "il - 2": 3, "IL-*": 2, "10 mg": 1, "大阪": 2, "beta blocker": 2}
COUNTS |= {"Mollner": 1, "us": 1, "U.S.": 1, "CD4- cells": 1, "1.5": 1, "15": 1, "Norvik Inc": 1, "$": 1, "O'Neil": 1}


@pytest.mark.parametrize(("query", "count"), COUNTS.items())
def test_search_finds_each_spelling_of_a_name_and_the_sieve_lets_its_text_through(query, count):
    assert len(Search(Corpus.from_documents([Document(TEXT)])).find(query)[0]) == count
    assert Sieve(query).first(TEXT) is not None
    assert Sieve(query).first("Basalt has musical walls.") is None


def test_the_case_may_count():
    search = Search(Corpus.from_documents([Document(TEXT)]))
    assert [len(search.find(query, exact=True)[0]) for query in ("IL 2", "il 2", "asa", "Mollner")] == [3, 0, 0, 1]
