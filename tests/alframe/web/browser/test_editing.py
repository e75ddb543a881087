"""Keys, the mouse, and how marks are drawn."""

from playwright.sync_api import expect

import alframe
from alframe.project import Project

LONG = "Yesterday Mira Kask rode from New Tartu to Riga with Jaan"
MARKUP = "<img src=x onerror=alert(1)>"


def test_the_first_question_teaches_the_task_after_a_name_is_given(site, look):
    screen = look(site([LONG]), person=None)
    screen.page.get_by_label("Your name").fill("typo")
    screen.press("Escape")
    screen.page.get_by_label("Your name").fill("ann")
    screen.press("Enter")
    screen.shows("Mark every LOC, ORG or PER between the brackets")
    screen.shows("dashed mark is a suggestion")
    expect(screen.page.locator(".choice[aria-pressed=true]")).to_contain_text("LOC")
    screen.page.locator("#person").click()
    screen.page.get_by_label("Your name").fill("bob")
    screen.press("Escape")
    expect(screen.page.locator("#person")).to_have_text("ann")
    screen.visit("Label")
    screen.accept()
    assert screen.site.answers() == 1
    screen.page.locator("#person").click()
    screen.page.get_by_label("Your name").fill("Ann ")
    screen.press("Enter")
    expect(screen.page.locator("#person")).to_have_text("ann")


def test_marking_by_keys_and_by_mouse(site, look):
    screen = look(site([f"👩‍🔬 {LONG}"]))
    screen.ask("Mira")
    screen.press("Shift+ArrowRight Shift+ArrowRight 3 j n e Enter Shift+ArrowRight 1 j r i 1")
    whole = [("Mira Kask", "PER"), ("New Tartu", "LOC"), ("Riga", "LOC")]
    assert screen.marks() == whole
    screen.press("ArrowUp ArrowUp Alt+ArrowLeft")
    assert screen.marks()[1] == ("from New Tartu", "LOC")
    screen.press("x")
    screen.drag(screen.word("Mira"), screen.word("rode"))
    screen.drag_edge("mark", "end", "Kask")
    screen.word("Kask").click()
    screen.click("PER")
    screen.drag_edge(".range", "end", "Jaan")
    assert screen.range.endswith("Jaan")
    screen.word("Jaan").click()
    screen.click("LOC")  # for the next word, and not for the one just marked
    screen.word("Riga").click()
    screen.press("Enter")
    assert screen.site.mentions() == [("Mira Kask", "PER"), ("Riga", "LOC"), ("Jaan", "PER")]


def test_part_of_a_word_and_a_mark_over_a_false_sentence_end(site, look):
    screen = look(site([alframe.join_tokens([["Take", "10mg", "preTartu", "Lind", "v", "."], ["Tamm", "said"]])]))
    screen.ask("10mg")
    screen.press("p ArrowRight ArrowRight ArrowRight Shift+ArrowRight 2")
    box = screen.word("preTartu").bounding_box()
    screen.press("1")
    screen.page.mouse.move(box["x"] + 0.43 * box["width"], box["y"] + box["height"] / 2)
    screen.page.mouse.down()
    screen.page.mouse.move(box["x"] + 0.97 * box["width"], box["y"] + box["height"] / 2)
    screen.page.mouse.up()
    screen.press("3 p")
    screen.drag(screen.word("Lind"), screen.word("Tamm"))
    screen.press("Enter")
    found = [(words.split(), label) for words, label in screen.site.mentions()]
    assert found == [(["mg"], "ORG"), (["Tartu"], "LOC"), (["Lind", "v", ".", "Tamm"], "PER")]


def test_nested_marks_by_keys_and_by_mouse(site, look):
    screen = look(site(["The Bank of New Tartu closed"], task="nested"))
    screen.ask("Bank of New Tartu")
    screen.press("Home" + 3 * " Shift+ArrowRight" + " 2 j n Enter Shift+ArrowRight 1")
    both = [("Bank of New Tartu", "ORG"), ("New Tartu", "LOC")]
    assert screen.marks() == both
    screen.press("ArrowUp ArrowUp Alt+ArrowLeft ArrowDown Backspace")
    assert screen.marks() == [("The Bank of New Tartu", "ORG")]
    screen.drag(screen.word("of"), screen.word("Tartu"))
    screen.drag_edge("mark mark", "start", "New")
    screen.page.locator(".area .tag", has_text="ORG").click()
    screen.drag_edge("mark.chosen", "start", "Bank")
    outer, inner = (mark.bounding_box() for mark in screen.page.locator(".area mark").all())
    assert outer["y"] < inner["y"] and inner["y"] + inner["height"] < outer["y"] + outer["height"]
    screen.press("Enter")
    assert screen.site.mentions() == both


def test_tagging_words_with_the_finder_and_undo(site, look):
    screen = look(site(["if dogs bark"], ["CCONJ", "SCONJ", "NOUN", "VERB"], task="pos"))
    screen.ask("if dogs bark")
    screen.accept()
    screen.shows("3 words have no tag yet")
    screen.press("l c o n j")
    screen.click("SCONJ")
    screen.press("4 z 3 4 Enter")
    assert screen.site.mentions() == [("if", "SCONJ"), ("dogs", "NOUN"), ("bark", "VERB")]
    screen.go("document", id=0)
    screen.press("End Backspace Home Enter 3")
    assert screen.site.mentions() == [("if", "SCONJ"), ("dogs", "NOUN"), ("bark", "NOUN")]


def test_chunks_are_marked_like_entities(site, look):
    screen = look(site(["old dogs bark"], ["NP", "VP"], task="chunk"))
    screen.press("w Home Shift+ArrowRight 1 End 2 Enter")
    assert screen.site.mentions() == [("old dogs", "NP"), ("bark", "VP")]


def test_right_to_left_with_thirty_tags_in_a_narrow_window(site, look):
    screen = look(site(["ذهبت ميرا إلى تارتو"], [f"T{number}" for number in range(1, 31)], task="pos"), size=(360, 700))
    screen.press("w Home 7 8 1 0 3 l T 2 9 Enter")
    assert [label for _, label in screen.marks()] == ["T7", "T8", "T30", "T29"]
    assert screen.word("ذهبت").bounding_box()["x"] > screen.word("ميرا").bounding_box()["x"]
    assert screen.page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_tag_is_beside_its_own_word_in_mixed_text_and_chinese_has_one_outline(site, look):
    screen = look(site(["زارت ميرا شركة Baltic Rail Tartu في الصباح", "小林住在大阪"]))
    screen.ask("Baltic Rail")
    screen.press("Home Shift+ArrowRight 2")
    screen.mark("Tartu", "1")
    boxes = [screen.word("Baltic"), screen.word("Rail"), screen.page.locator(".area .tag").first, screen.word("Tartu")]
    lefts = [element.bounding_box()["x"] for element in [*boxes, screen.word("شركة")]]
    assert lefts == sorted(lefts)
    assert screen.page.locator(".area .tag").first.evaluate("tag => parseFloat(getComputedStyle(tag).fontSize)") >= 12
    screen.ask("大阪", 1)
    screen.press("Home Shift+ArrowRight")
    expect(screen.page.locator(".area .selection")).to_have_text(["大阪"])


def test_markup_stays_text_in_every_view(make, host, no_model, look):
    tokens = alframe.join_tokens([[MARKUP, "left"]])
    document = alframe.Document(tokens.text, meta={"id": MARKUP}, tokens=tokens.tokens, sentences=tokens.sentences)
    with Project.open(folder := make([document], [MARKUP])) as project:
        project.edit_label(MARKUP, definition=MARKUP)
    screen = look(host(folder), person=MARKUP)
    screen.press("w Home 1 Enter")
    for view, params in {
        "history": {},
        "documents": {},
        "document": {"id": 0},
        "progress": {},
        "search": {"q": MARKUP},
    }.items():
        screen.go(view, **params)
        assert screen.page.locator("img").count() == 1 and MARKUP in screen.page.locator("main").text_content()


def test_a_stray_nested_mark_from_a_file_survives_an_answer_in_a_flat_project(site, look):
    text, spans = "The Bank of Tartu hired Mira", [alframe.Mention(4, 17, "ORG"), alframe.Mention(12, 17, "LOC")]
    screen = look(site([alframe.Document(text, spans, labelled=[(0, len(text))])]))
    screen.ask("Mira")
    screen.press("Home 3 w Enter")
    assert screen.site.mentions() == [("Bank of Tartu", "ORG"), ("Tartu", "LOC"), ("Mira", "PER")]
