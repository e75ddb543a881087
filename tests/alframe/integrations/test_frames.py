import pandas as pd
import pytest

import alframe
from alframe import AlframeError
from alframe.integrations.frames import mentions

TEXT = "yesterday Mira rode to Tartu by train."


def test_mentions_keep_the_index_of_their_text(model):
    table = pd.DataFrame({"text": [None, TEXT, "", float("nan"), pd.NA, 1984, f"🚲 {TEXT}"]}, list("abcdefb"))
    found = mentions(model, table["text"].rename_axis("case"))
    assert (found.index.name, list(found.index)) == ("case", ["b"] * 4)
    assert found[["mention", "label", "start", "end"]].to_numpy().tolist() == [
        ["Mira", "PER", 10, 14],
        ["Tartu", "LOC", 23, 28],
        ["Mira", "PER", 12, 16],
        ["Tartu", "LOC", 25, 30],
    ]
    assert list(found["confidence"][:2]) == [span.confidence for span in alframe.load(model)(TEXT)]


def test_any_iterable_will_do(model):
    assert list(mentions(model, iter([None, TEXT])).index) == [1, 1]
    assert list(mentions(model, {"a": TEXT}).index) == ["a", "a"]
    assert list(mentions(model, {TEXT}).index) == [0, 0]
    assert mentions(model, pd.Series([TEXT], pd.MultiIndex.from_tuples([(1, 2)]), "category")).index[0] == (1, 2)


def test_no_mentions_give_the_same_columns(model):
    assert mentions(model, []).dtypes.equals(mentions(model, [TEXT]).dtypes)
    assert mentions(model, [TEXT], min_confidence=1).empty


@pytest.mark.parametrize("texts", [TEXT, pd.DataFrame({"text": [TEXT]}), [TEXT.split()]])
def test_what_is_not_a_column_of_texts_is_refused(model, texts):
    with pytest.raises(AlframeError, match="column"):
        mentions(model, texts)
