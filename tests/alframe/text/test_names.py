import pytest
from hypothesis import given
from hypothesis import strategies as st

from alframe import Quotes, name_key


@pytest.mark.parametrize(
    "spellings",
    [
        ["IL-2", "il 2", "IL2", "IL – 2", "ＩＬ２"],
        ["beta blocker", "Beta-blocker", "beta\u2011blocker", "beta-\nblocker", "be\u00adta  blocker"],
        ["Möllner", "Mollner", "Mo\u0308llner", "MÖLLNER"],
        ["Norvik Parcel, Inc.", "Norvik Parcel Inc"],
        ["Crohn's disease", "Crohn’s disease", "Crohn 's disease"],
        ["St. Louis", "St Louis", "St.Louis"],
        ["office", "oﬃce"],
        ["İzmir", "izmir"],
        ["東京 大学", "東京大学"],
    ],
)
def test_spellings_of_one_name_have_one_key(spellings):
    assert len(set(map(name_key, spellings))) == 1


@given(st.text("aB12 -", max_size=8))
def test_a_space_at_the_end_changes_no_key(name):
    assert name_key(f"{name} ") == name_key(name)


def test_different_names_have_different_keys():
    names = ["CD4", "CD4-", "CD4+", "1.5", "15", "1-5", "1 5", "-15", "therapist", "the rapist", "uña", "una"]
    names += ["Robert", "Roberts", "lung cancer", "lung, cancer", "कल", "काल"]
    assert len(set(map(name_key, names))) == len(names)


@pytest.mark.parametrize(
    ("text", "quote", "found"),
    [
        ("Mira and MIRA met Miranda and Mira.", "Mira", ["Mira", "Mira"]),
        ("Ask O’Neil.", "O'Neil", ["O’Neil"]),
        ("In 2031–2032.", "2031-2032", ["2031–2032"]),
        ("Ask Rene\u0301 now.", "René", ["Rene\u0301"]),
        ("The Head Oﬃce.", "head office", ["Head Oﬃce"]),
        ("그는 청림에서 살았다.", "청림", ["청림"]),
        ("他去了北京大学。", "北京", ["北京"]),
        ("Miranda took IL2.", "Mira", []),
        ("Miranda took IL2.", "IL", []),
        ("Miranda took IL2.", " ", []),
    ],
)
def test_a_quote_is_found_where_it_stands_whole(text, quote, found):
    assert [text[start:end] for start, end in Quotes(text).places(quote)] == found
