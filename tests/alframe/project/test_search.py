from hypothesis import given
from hypothesis import strategies as st

from alframe import Corpus
from alframe.project.views.search import Search


@given(
    st.lists(st.lists(st.text("aAb", min_size=1, max_size=2), min_size=1, max_size=6), min_size=1, max_size=4),
    st.text("ab ", max_size=4),
    st.booleans(),
)
def test_search_finds_what_trying_every_range_finds(sentences, phrase, is_open):
    pool, wanted = Corpus.from_tokens(sentences), phrase.replace(" ", "")
    expected = []
    for origin, tokens in zip(pool.sentence_offsets.tolist(), sentences, strict=False):
        for start in range(len(tokens)):
            joined = {end: "".join(tokens[start:end]).lower() for end in range(start + 1, len(tokens) + 1)}
            ends = [end for end, text in joined.items() if (text.startswith(wanted) if is_open else text == wanted)]
            expected += [(origin + start, origin + end) for end in ends[:1] if wanted]
    assert list(zip(*Search(pool).find(phrase + "*" * is_open), strict=True)) == expected
