import numpy as np
import pytest

import alframe
from alframe import Corpus, KeyIndex, Loop
from alframe_plugins.features.shen.biomedical import BiomedicalFeatures
from alframe_plugins.features.shen.newswire import NewswireFeatures


def pairs(text):
    return [tuple(pair.split("=>")) for pair in text.split()]


TABLE_2_1 = pairs("""
    9=>OneDigitNum 90=>TwoDigitNum 1990=>FourDigitNum 1990s=>YearDecade A8956-67=>ContainsDigitAndAlpha
    09-99=>ContainsDigitAndDash 3/4=>ContainsDigitAndOneSlash 19/9/1999=>ContainsDigitAndTwoSlashs
    19,000=>ContainsDigitAndComma 1.00=>ContainsDigitAndPeriod 123124=>OtherContainsDigit IBM=>AllCaps M.=>CapPeriod
    St.=>CapOtherPeriod N.Y.=>CapPeriods Microsoft=>InitialCap will=>LowerCase $=>Other
""")
TABLE_2_2 = pairs(
    "Mr.=>PrefixPERSON1 President=>PrefixPERSON2 Michael=>FirstNamePERSON River=>SuffixLOC Ltd=>SuffixORG"
)
TABLE_2_3 = pairs("""
    ,=>Comma .=>Dot (=>LRB )=>RRB [=>LSB ]=>RSB II=>RomanDigit IV=>RomanDigit beta=>GreekLetter in=>StopWord
    at=>StopWord AACAAAG=>ATCGseq 5=>OneDigit 60=>AllDigits 1,25=>DigitCommaDigit 0.5=>DigitDotDigit T=>OneCap
    CSF=>AllCaps All=>CapLowAlpha IgM=>CapMixAlpha kDa=>LowMixAlpha H2A=>AlphaDigitAlpha T4=>AlphaDigit
    6C2=>DigitAlphaDigit 19D=>DigitAlpha TGF-alpha=>AllCaps TGF-alpha=>GreekLetter
    kinase=>suffix=ase lysozyme=>suffix=zyme cytochrome=>suffix=ome fibrinogen=>suffix=gen
""")


def fitted(features, corpus=None):
    features.fit(corpus or Corpus.from_tokens([["a"]]))
    return features


def own_flags(features, sentences, **settings):
    (block,) = features.transform(Corpus.from_tokens(sentences, **settings))
    return [set(row[row >= 0].tolist()) for row in block.table[block.index]]


@pytest.mark.parametrize(("word", "feature"), TABLE_2_1 + TABLE_2_2)
def test_newswire_examples(word, feature):
    assert feature in fitted(NewswireFeatures()).describe(word)


def test_the_first_word_says_nothing_by_its_capital():
    features = fitted(NewswireFeatures())
    assert features.describe("Apple", first=True) == ["word=Apple", "FirstWord"]
    first, second, third = own_flags(features, [["Apple", "Apple", "Apple"]])
    assert first != second == third


@pytest.mark.parametrize(("word", "feature"), TABLE_2_3)
def test_biomedical_examples(word, feature):
    assert feature in fitted(BiomedicalFeatures()).describe(word)


@pytest.mark.parametrize("word", ["disease", "base", "case", "come"])
def test_common_words_have_no_suffix(word):
    assert fitted(BiomedicalFeatures()).describe(word) == [f"word={word}"]


def test_table_2_4():
    features = fitted(BiomedicalFeatures())
    assert all("head noun" in features.describe(word) for word in ("protein", "promoter", "motif", "enhancer"))
    for word in ("activation", "transcription", "stimulation", "mutation"):
        assert "context word" in features.describe(word)
    for first, second in map(str.split, ["transcription factor", "binding site", "NF kappaB", "binding factor"]):
        together, apart = own_flags(features, [[first, second]]), own_flags(features, [[first], [second]])
        assert together[0] > apart[0] and together[1] > apart[1]


def test_the_window_has_seven_words():
    corpus = Corpus.from_tokens([list("abcdefghi"), list("Xbcdefghi"), list("aXcdefghi")])
    matrix = alframe.FeatureMatrix(fitted(BiomedicalFeatures()).transform(corpus), corpus.sentence_offsets)
    rows = matrix.rows(np.array([4, 13, 22]), KeyIndex()).to_csr().toarray()
    assert (rows[0] == rows[1]).all() and (rows[0] != rows[2]).any()


def test_users_supply_their_own_triggers(tmp_path):
    path = tmp_path / "triggers.txt"
    path.write_bytes(b"\xef\xbb\xbf[ship]\r\nHMS, Ferry \r\n")
    features = fitted(NewswireFeatures(triggers=str(path)))
    assert "ship" in features.describe("ferry") and "SuffixORG" not in features.describe("Ltd")
    path.write_text("fine\nthree whole words\n")
    with pytest.raises(alframe.AlframeError, match="line 2"):
        fitted(NewswireFeatures(triggers=str(path)))


def test_parts_of_speech_come_from_a_column():
    column = {"columns": {"pos": [["NN", "VB", "NN"]]}}
    features = fitted(BiomedicalFeatures(), Corpus.from_tokens([["bind"] * 3], **column))
    noun, verb, again = own_flags(features, [["bind"] * 3], **column)
    assert noun == again != verb
    with pytest.raises(alframe.AlframeError, match="POS column"):
        own_flags(features, [["bind"]])


def test_parts_of_speech_come_from_a_tagger_that_travels_with_the_model(tmp_path):
    corpus = Corpus.from_tokens([["cells", "bind", "ligands"]])
    pos = Loop(corpus, ["N", "V"], task="pos")
    pos.teach(0, 0, 3, [(0, 1, "N"), (1, 2, "V"), (2, 3, "N")])
    pos.tagger().save(tmp_path / "pos")
    Loop(corpus, ["X"], recipe="shen-bio", options={"pos_model": str(tmp_path / "pos")}).tagger().save(tmp_path / "ner")
    (tmp_path / "pos").unlink()
    cells, bind, ligands = own_flags(alframe.load(tmp_path / "ner").features.parts[0][1], [corpus.tokens(0)])
    assert cells & ligands and not cells & bind
