"""What is taken out of one text."""

import pytest

import alframe


@pytest.mark.parametrize(
    "spelling",
    [
        *("MIRA KOVAČ", "mira kovac", "Mira Kovac\u030c", "Ｍｉｒａ Ｋｏｖａｃ", "Mi\u00adra Ko\u200bvač", "MiraKovac"),
        *("mira_kovac", "Kovač", "mkovac", "Kovačová", "Miras", "M I R A"),
    ],
)
def test_a_found_name_goes_in_any_spelling(scripted, spelling):
    assert scripted(f"see {spelling}, and <Mira Kovač PER 1>.") == "see [PER], and [PER]."


@pytest.mark.parametrize(
    ("text", "copy"),
    [
        ("<Mira Kovač PER 1> is Kovač's aunt", "[PER] is [PER]'s aunt"),
        ("<Mira Kovač PER 1>, or Mira\r\nKo-\r\nvač, left", "[PER], or [PER]\r\n\r\n, left"),
        ("<Jan Mül-\nler PER 1> is MULLER", "[PER]\n is [PER]"),
        ("<Jan DeWit PER 1> is dewit", "[PER] is [PER]"),
        ("<Søren Łuk PER 1>, LUK, soren; <Işık Weiß PER 1>, weiss, ISIK", "[PER], [PER], [PER]; [PER], [PER], [PER]"),
        ("<Ann PER 1> has an annual plan", "[PER] has an annual plan"),
        ("<王小明 PER 1>说王小明来了", "[PER]说[PER]来了"),
        ("<Bank of Tartu ORG 1> is out of money", "[ORG] is out of money"),
        ("<The Riga Report ORG 1> is the long report", "[ORG] is the long report"),
        ("<J. Berg PER 1> has a j", "[PER] has a j"),
        ("<Norvik Parcel Lines ORG 1> (NPL) grew. npl fell", "[ORG] ([ORG]) grew. [ORG] fell"),
        ("norvik parcel lines (<NPL ORG 1>) grew", "[ORG] ([ORG]) grew"),
        (
            "<Mira Kovač PER 1>: M. Kovač; Kovač, M. J.; Mira K. and J.-P. R. Kovač",
            "[PER]: [PER]; [PER].; [PER]. and [PER]",
        ),
        ("<Mira Kovač PER 1> left. A day later: MK, or M.K", "[PER] left. A day later: [PER], or [PER]"),
        ("<Ivo Tamm PER 1> knew it, and it was IT", "[PER] knew it, and it was IT"),
        ("<Hans Müller PER 1> is hmueller, <Bjørn PER 1> Bjoern", "[PER] is [PER], [PER] [PER]"),
        ("<Ann Long PER 1> took long. Ask Long", "[PER] took [PER]. Ask [PER]"),
        ("<Tartu LOC 1> and the <Tartu Rowers ORG 1>", "[LOC] and the [ORG]"),
    ],
)
def test_parts_and_short_forms_go_and_other_words_stay(scripted, text, copy):
    assert scripted(text) == copy


def test_a_doubted_word_goes_everywhere_or_nowhere(scripted):
    assert scripted("<Zed PER 0.2> met zed") == "[PER] met [PER]"
    assert scripted("<Zed PER 0.02> left") == "Zed left"
    assert scripted("<Zed PER 0.02> left", recall=0.995) == "[PER] left"
    assert scripted("<The ORG 0.2> end" + " of the end" * 9) == "The end" + " of the end" * 9
    assert scripted("<Duke of Zed PER 0.3> is out of town, said Zed") == "[PER] is out of town, said [PER]"


def test_a_faint_chance_counts_more_around_a_name_and_less_for_an_ordinary_word(scripted):
    assert scripted("<Zed Works ORG 0.02> shut") == "Zed Works shut"
    assert scripted("<Zed Works ORG 0.02> shut", found=[(0, 3, "ORG")]) == "[ORG] shut"
    assert scripted("on <the ORG 0.1> old <zed ORG 0.1>") == "on the old [ORG]"


@pytest.mark.parametrize(
    ("secret", "label"),
    [
        *((address, "EMAIL") for address in ("m.k+x@example.org", "müller@firma.de", "o'neil@localhost")),
        *((address, "URL") for address in ("https://example.org/a?b=c,d", "www.a.clinic", "example.org/mk", "A.COM")),
        *((handles, "HANDLE") for handles in ("@mira_k", "@mira,@anton")),
        *((number, "PHONE") for number in ("+44 20 7946 0958", "(212) 555-0199", "212.555.0199", "+33 6 12 34 56 78")),
        *((number, "NUMBER") for number in ("123456", "078-05-1120", "4111 1111 1111 1111", "QQ123456C")),
        *((number, "NUMBER") for number in ("020 7946 0958 12", "DE89 3704 0044 0532 0130 00", "١٢٣٤٥٦٧")),
    ],
)
def test_addresses_and_numbers_go(scripted, secret, label):
    assert scripted(f"Write to {secret}. Or do not") == f"Write to [{label}]. Or do not"


@pytest.mark.parametrize("number", ["20 12 34 56", "030/123 45 67", "192.168.100.10", "555-\n0199", "555\u00a00199"])
def test_numbers_go_however_they_are_grouped(scripted, number):
    assert not any(map(str.isdigit, scripted(f"call {number} now")))


def test_an_address_in_unspaced_text_or_across_lines(scripted):
    assert scripted("请写给mk@example.org或打13800138000谢谢") == "请写给[EMAIL]或打[NUMBER]谢谢"
    assert scripted("to mira_\nk@example.org") == "to [EMAIL]\n"
    assert scripted("<card 4111 1111 1111 1111 PER 1>") == "[NUMBER]"
    assert scripted("to mira@\nexample.org (123456)") == "to [EMAIL]\n ([NUMBER])"


def test_dates_sums_and_scores_stay(scripted):
    text = "2021-03-04 or 4.3.2021, in 1999-2004, e.g. $1,250,000 won 6-3 6-4 7-5 in 10.25 11.50.Then report.docx"
    assert scripted(text) == text


def test_the_lists(scripted):
    assert scripted("ask Zoë Quill, or quill", always=["Zoe Quill"]) == "ask [NAME], or [NAME]"
    assert scripted("Quill, Zoë", always={"Zoe Quill\tP-17": "PER"}) == "[PER], [PER]"
    assert scripted("<Acme ORG 1> paid <Acme Tartu ORG 1>", never=["ACME"]) == "Acme paid Acme [ORG]"
    assert scripted("<Acme ORG 1> is at mira@acme.com", never=["Acme"]) == "Acme is at [EMAIL]"
    assert scripted("info@acme.com", never=["info@acme.com"]) == "info@acme.com"
    assert scripted("Jack London in London", always=["Jack London"], never=["London"]) == "[NAME] in London"
    assert scripted("ask Long, or Ng of Kiri", always=["Ann Long", "Amy Ng"]) == "ask [NAME], or [NAME] of Kiri"
    assert scripted("a long day", always=["Ann Long"]) == "a long day"
    assert scripted("Bell palsy, Bell", always=["Ann Bell"], never=["Bell palsy"]) == "Bell palsy, [NAME]"
    for wrong in ("names.txt", ["Mira", float("nan")]):
        with pytest.raises(alframe.AlframeError, match="lists of names"):
            scripted("Mira", always=wrong)


def test_an_answer_is_covered_in_its_text_and_in_others(scripted):
    answers = [alframe.Document("xxliyy and Long", [(2, 4, "PER"), (11, 15, "PER")], [(0, 15)])]
    assert scripted("xxliyy and Long", answers=answers, never=["Long"]) == "xx[PER]yy and [PER]"
    assert scripted("Li came that long", answers=answers) == "[PER] came that long"


def test_pseudonyms(scripted):
    text = "<Mira Kovač PER 1>, <Anton Berg PER 1>, <Lena Berg PER 1>, <Kovac PER 1>, <Berg PER 1>, <A. Berg PER 1>"
    assert scripted(text, pseudonyms=True) == "[PER 1], [PER 2], [PER 3], [PER 1], [PER 4], [PER 2]"
    text = "<Tartu Rowing Club ORG 1> (TRC) in <Tartu LOC 1>"
    assert scripted(text, pseudonyms=True) == "[ORG 1] ([ORG 1]) in [LOC 1]"


def test_pseudonyms_last_from_text_to_text(tagger):
    redactor = alframe.Redactor(tagger, pseudonyms=True)
    assert redactor("yesterday Anton Berg rode to Riga by train .") == "yesterday [PER 1] rode to [LOC 1] by train ."
    assert (
        redactor("we met Lena and Anton Berg near the old bridge") == "we met [PER 2] and [PER 1] near the old bridge"
    )
    assert redactor.real_names == [("[PER 1]", "Anton Berg"), ("[LOC 1]", "Riga"), ("[PER 2]", "Lena")]


@pytest.mark.parametrize("text", ["", " \n", "...", "\u0301", "\ud800 a"])
def test_a_text_with_nothing_in_it(tagger, text):
    assert len(alframe.Redactor(tagger)(text)) >= len(text)
