import pytest
from hypothesis import given
from hypothesis import strategies as st

from alframe import Corpus, Document
from alframe.project.views.search import Search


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


@pytest.mark.parametrize(
    ("query", "count"), [("ASA", 1), ("as a", 1), ("as  a*", 2), ("IL-2", 2), ("il - 2", 2), ("10 mg", 0), ("大阪", 2)]
)
def test_a_space_matters_only_between_two_words(query, count):
    pool = Corpus.from_documents([Document("ASA as a drug, as all know. IL-2 and IL - 2 at 10mg. 大阪, 大 阪.")])
    assert len(Search(pool).find(query)[0]) == count
