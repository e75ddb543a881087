import textwrap

import pytest

from alframe import AlframeError

STORY = " ".join(f"On day {day} the clerk of ward {day + 40} wrote down what she had seen." for day in range(12))


def column(lines, x=72, top=150):
    return [(x, top + 12 * row, line) for row, line in enumerate(lines)]


def columns(count, text=STORY):
    lines = textwrap.wrap(text, 120 // count)
    size = -(-len(lines) // count)
    return [column(lines[i * size : (i + 1) * size], 72 + i * 660 // count) for i in range(count)]


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("drawn", ["by column", "by row", "last column first"])
def test_columns_are_read_in_turn_however_they_are_drawn(documents, make, count, drawn):
    lines = [line for lines in columns(count)[:: -1 if drawn.startswith("last") else 1] for line in lines]
    if drawn == "by row":
        lines.sort(key=lambda line: line[1])
    title = "A title so long that it runs right across both of the gutters of this page"
    [document] = documents("a.pdf", make.pdf([[(72, 110, title, 18), *lines]]))
    assert document.text == f"{title}\n\n{STORY}"


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_turned_page_reads_the_same(documents, make, turn):
    left, right = columns(2)
    assert documents("a.pdf", make.pdf([right + left], turn))[0].text == STORY


def test_furniture_goes_and_a_sentence_runs_on_over_the_page(documents, make, caplog):
    lines = textwrap.wrap(STORY, 60)
    parts = [lines[:5], lines[5:9], lines[9:]]
    pages = [
        [(72, 40, "Annals of the Ward, 2021"), (72, 770, f"Page {i + 17} of 30"), *column(part)]
        for i, part in enumerate(parts)
    ]
    [document] = documents("a.pdf", make.pdf(pages))
    assert document.text == STORY
    assert document.meta == {"id": "a", "page_starts": [STORY.index(" ".join(part)) for part in parts]}
    assert "running heads and page numbers left out: 6" in caplog.text


def test_first_lines_that_only_look_alike_are_not_furniture(documents, make):
    pages = [[(72, 60, f"Patient {number}"), *column(["Seen in Tartu."])] for number in (811, 47, 305)]
    text = documents("a.pdf", make.pdf(pages))[0].text
    assert [text.count(part) for part in ("Patient", "Seen in Tartu.")] == [3, 3]
    assert documents("b.pdf", make.pdf([[(72, 60, "Mira rode.")]] * 3))[0].text.count("Mira") == 3


def test_a_broken_word_is_mended_and_a_hyphen_of_its_own_stays(documents, make):
    lines = ["A well-known clerk went to Switzer-", "land, where she met with a well-", "known man from the Anglo-"]
    [document] = documents("a.pdf", make.pdf([column([*lines, "Dutch bank about the new COVID-", "19 rules."])]))
    assert document.text == (
        "A well-known clerk went to Switzerland, where she met with a well-known man from the Anglo-Dutch bank "
        "about the new COVID-19 rules."
    )


def test_a_table_is_read_by_rows(documents, make):
    rows = [("Name", "Town"), ("Mira Lind", "Tartu"), ("Anton Berg", "Oslo"), ("Noor", "Riga")]
    page = [(72 + 200 * i, 150 + 12 * y, cell) for y, row in enumerate(rows) for i, cell in enumerate(row)]
    assert documents("a.pdf", make.pdf([page]))[0].text == "\n\n".join(map("\t".join, rows))


def test_a_scan_needs_ocr_and_so_does_a_scanned_page(documents, make, caplog):
    def picture(canvas):
        canvas.rect(100, 100, 300, 300, fill=True)

    with pytest.raises(AlframeError, match=r"scan\.pdf: .*OCR"):
        documents("scan.pdf", make.pdf([picture]))
    [document] = documents("mixed.pdf", make.pdf([column(["Mira rode."]), picture, column(["Tartu slept."])]))
    assert document.meta["page_starts"] == [0, *[document.text.index("Tartu")] * 2]
    assert "need OCR if they are scans: 1" in caplog.text


def test_a_password_to_open_locks_it_and_one_to_edit_does_not(documents, make):
    from reportlab.lib.pdfencrypt import StandardEncryption

    with pytest.raises(AlframeError, match=r"a\.pdf: it is locked with a password"):
        documents("a.pdf", make.pdf([column(["Mira"])], encrypt="secret"))
    assert documents("b.pdf", make.pdf([column(["Mira"])], encrypt=StandardEncryption("", "owner")))[0].text == "Mira"


def test_a_hyphen_stays_between_two_of_the_documents_words(documents, make):
    lines = ["This growth is not dependent on any growth-", "dependent gene, as in formation of the in-", "formation."]
    text = documents("a.pdf", make.pdf([column(lines)]))[0].text
    assert text.endswith("growth-dependent gene, as in formation of the information.")


def test_a_raised_number_is_no_part_of_its_word(documents, make):
    def page(canvas):
        line = canvas.beginText(72, 600)
        for text, rise in ("London", 0), ("12", 4), (" has CO", 0), ("2", -2):
            line.setFont("Helvetica", 7 if rise else 10)
            line.setRise(rise)
            line.textOut(text)
        canvas.drawText(line)

    assert documents("a.pdf", make.pdf([page]))[0].text == "London¹² has CO2"


def test_a_browsers_pdf_reads_as_written_in_any_direction(documents, browser):
    texts = [
        "ذهب أحمد إلى القاهرة في عام 2021 وزار الجامعة ثم عاد إلى بيروت مع صديقه Mira Lind في الصباح الباكر",
        "דוד נסע לירושלים בשנת 2021 וביקר באוניברסיטה העברית ואחר כך חזר לחיפה בשנת 2031.",
    ]
    page = browser.new_page()
    for text in texts:
        page.set_content(f'<p dir="rtl" style="width: 300px; font-family: DejaVu Sans">{text}')
        assert documents("a.pdf", page.pdf())[0].text == text


def test_a_forms_answers_stand_by_their_questions(documents, make):
    def page(canvas):
        for y, question, answer in (700, "Name:", "Mira Lind"), (650, "Employer:", "Norvik Tools"):
            canvas.drawString(72, y, question)
            canvas.acroForm.textfield(name=question, value=answer, x=130, y=y - 5, height=18)

    text = documents("a.pdf", make.pdf([page]))[0].text
    assert " ".join(text.split()) == "Name: Mira Lind Employer: Norvik Tools"


def test_line_numbers_go_and_a_tables_own_numbers_stay(documents, make):
    lines = textwrap.wrap(STORY, 60)
    numbers = column(map(str, range(7, 7 + len(lines))), x=40)
    assert documents("a.pdf", make.pdf([numbers + column(lines)]))[0].text == STORY
    table = numbers + column(["Mira Lind"] * len(lines)) + column(["Tartu"] * len(lines), x=300)
    assert "9" in documents("b.pdf", make.pdf([table]))[0].text


@pytest.mark.parametrize("accent_is_last", [False, True])
def test_an_accent_goes_to_the_letter_under_it(documents, make, accent_is_last):
    page = [(72, 150, "J"), (78, 150, "¨"), (77, 150, "urgen left, it´s said.")]
    page.sort(key=lambda drawn: accent_is_last and drawn[2] == "¨")
    assert documents("a.pdf", make.pdf([page]))[0].text == "Jürgen left, it´s said."


def test_a_real_hyphen_stays_at_a_lines_end(documents, make):
    lines = ["All of the tests that we made for beta-", "lactamase, in the few years of the inter-"]
    lines += ["national trial, were made in both pre-", "and post-war towns, in the years 2031–", "2033."]
    assert documents("a.pdf", make.pdf([column(lines)]))[0].text == (
        "All of the tests that we made for beta-lactamase, in the few years of the international trial, were made in "
        "both pre- and post-war towns, in the years 2031–2033."
    )
