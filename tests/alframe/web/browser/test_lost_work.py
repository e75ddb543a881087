"""Nothing is lost, and nothing is stored that was not seen."""

import pytest
from playwright.sync_api import expect

from alframe.project import Project

TRIPS = ["Mira left Tartu", "Jaan left Riga", "Kati left Oslo", "Olev left Turku", "Piret left Kiel"]
LONG = "Yesterday Mira Kask rode from New Tartu to Riga with Jaan"


def answer_three(screen):
    """Marks the first word of three questions as PER."""
    names = []
    for _ in range(3):
        screen.press("w Home 3")
        names.append(screen.marks()[0][0])
        screen.press("Enter")
    return names


def test_a_double_click_or_two_quick_enters_give_one_answer(site, look):
    screen = look(site(TRIPS))
    screen.read()
    screen.page.locator("#accept").dblclick(delay=60)
    screen.read()
    assert screen.site.answers() == 1
    screen.page.evaluate("""async () => {
      const enter = () => document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter', bubbles: true}));
      enter();
      await new Promise(done => setTimeout(done, 120));
      enter();
    }""")
    screen.settle()
    assert screen.site.answers() == 2


def test_going_back_withdraws_nothing_even_after_a_reload(site, look):
    screen = look(site(TRIPS))
    a, b, c = answer_three(screen)
    screen.press("u")
    screen.reload()
    assert screen.marks() == [(c, "PER")] and screen.site.answers() == 3
    expect(screen.page.locator(".area mark.guess")).to_have_count(0)
    screen.press("u u Home 2 Enter")
    assert screen.marks() == [(b, "PER")]
    screen.accept()
    screen.accept()
    assert sorted(screen.site.mentions()) == sorted([(a, "ORG"), (b, "PER"), (c, "PER")])
    assert screen.marks() == [] and screen.site.answers() == 3


def test_undo_takes_back_an_edit_and_the_range_that_it_widened(site, look):
    screen = look(site([LONG, *TRIPS]))
    screen.accept()
    screen.ask("Mira")
    screen.word("Riga").click()
    assert screen.range.endswith("Riga")
    screen.click("Undo")
    assert (screen.range, screen.marks(), screen.site.answers()) == ("Mira", [], 1)


def test_a_draft_is_kept_until_it_is_saved_or_discarded(site, look):
    screen = look(site(TRIPS))
    screen.accept()
    screen.press("w Home 3 Escape Escape")
    [draft] = screen.marks()
    for leave in (lambda: screen.press("/"), lambda: screen.press("u"), lambda: screen.visit("Download")):
        leave()
        screen.shows("Not saved yet: your answer to")
        screen.visit("Label")
        assert screen.marks() == [draft]
    screen.site.stop()
    screen.visit("History")
    screen.site.start()
    screen.reload()
    screen.click("Open it", "link")
    assert screen.marks() == [draft]
    screen.click("Discard")
    screen.visit("History")
    screen.hides("Not saved")
    assert screen.site.mentions() == []


def test_two_tabs_on_one_question_erase_nothing_unseen(site, look):
    one = look(site(TRIPS[:1]))
    other = look(one.site)
    one.press("w Home 3 Enter")
    other.press("w End 1 Enter")
    other.shows("changed since you began")
    assert one.site.mentions() == [("Mira", "PER")]
    assert other.marks() == [("Mira", "PER"), ("Tartu", "LOC")]
    other.press("Enter")
    assert (one.site.mentions(), one.site.answers()) == ([("Mira", "PER"), ("Tartu", "LOC")], 1)


def test_an_answer_that_is_edited_after_a_lost_reply_counts_once(site, look):
    screen = look(site(TRIPS[:1]))
    screen.lose_reply()
    screen.press("w Home 3 Enter")
    screen.shows("will be saved")
    screen.press("End 1 Enter")
    assert (screen.site.mentions(), screen.site.answers()) == ([("Mira", "PER"), ("Tartu", "LOC")], 1)


@pytest.mark.parametrize("size", [(390, 700), (640, 360)])
def test_a_range_that_does_not_fit_cannot_be_accepted_unseen(site, look, size):
    screen = look(site([" ".join(f"word{number}" for number in range(200))]), size=size)
    screen.press("w")
    seen = set()
    in_sight = """words => words.filter(word => {
      const box = word.getBoundingClientRect();
      return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) === word;
    }).map(word => word.textContent)"""
    for _ in range(40):
        seen.update(screen.page.eval_on_selector_all(".area .word", in_sight))
        screen.accept() if not screen.page.locator(".actions .bad").count() else screen.press("Enter")
        if screen.site.answers():
            break
    assert screen.site.answers() == 1 and len(seen) == 200


def test_going_through_a_search_stores_only_what_was_asked(site, look):
    screen = look(site(["Bromocriptine caused psychosis.", "In mania bromocriptine fails."], ["disease", "drug"]))
    screen.go("search", q="bromocriptine", label=2)
    screen.click("One by one")
    screen.accept()
    screen.reload()
    screen.shows("1 left")
    screen.accept()
    assert screen.site.labelled() == ["Bromocriptine", "bromocriptine"]
    assert {label for _, label in screen.site.mentions()} == {"drug"}
    screen.go("search", q="psychosis")
    screen.shows("1 not answered")


def test_each_setting_says_whether_it_is_saved(site, look):
    screen = look(site(TRIPS))
    screen.visit("Settings")
    form = screen.page.get_by_role("group", name="LOC")
    name, meaning = (form.locator(".field", has_text=text) for text in ("Name", "Meaning"))
    name.locator("input").fill("PER")
    meaning.locator("textarea").fill("A town")
    screen.press("Tab")
    expect(name).to_contain_text("Not saved. There is a label 'PER' already")
    expect(meaning.get_by_role("status")).to_have_text("Saved")
    screen.site.stop()
    meaning.locator("textarea").fill("A town or a city")
    screen.press("Tab")
    expect(meaning).to_contain_text("Not saved. The server does not answer")
    screen.site.start()
    screen.poll()
    expect(meaning.get_by_role("status")).to_have_text("Saved")
    meaning.locator("textarea").press("End")
    meaning.locator("textarea").press_sequentially("!")
    screen.reload()
    expect(meaning.locator("textarea")).to_have_value("A town or a city!")
    screen.hides("Saving…")
    assert screen.site.labelling.project.labels.named("LOC").definition == "A town or a city!"


def test_two_people_who_edit_one_list_are_shown_the_conflict(site, look):
    ann = look(site(TRIPS))
    bob = look(ann.site, "bob")
    for screen, words in ((ann, 'Tartu, Riga, 1,2-town, "Kiel, Germany"'), (bob, "Oslo")):
        screen.visit("Settings")
        screen.page.get_by_label("Examples").first.fill(words)
    ann.press("Tab")
    bob.press("Tab")
    bob.shows("Somebody else changed this")
    assert ann.site.labelling.project.labels.words("LOC") == ["Tartu", "Riga", "1,2-town", "Kiel, Germany"]
    bob.click("Replace theirs with mine")
    assert ann.site.labelling.project.labels.words("LOC") == ["Oslo"]


def test_a_custom_recipe_is_not_discarded_without_asking(site, look, tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "default"\n', encoding="utf-8")
    screen = look(site(TRIPS, recipe=tmp_path / "mine.toml"))
    screen.visit("Settings")
    screen.page.get_by_label("Your own recipe").focus()
    screen.press("ArrowDown")
    screen.shows("will be discarded")
    screen.click("Cancel")
    expect(screen.page.get_by_label("Your own recipe")).to_be_checked()
    with Project.open(screen.site.folder) as project:
        assert project.recipe_name == "custom"


def test_a_page_refuses_the_files_of_another_project_on_its_port(site, look, make):
    screen = look(site(TRIPS))
    screen.visit("Download")
    screen.site.stop()
    screen.site.folder = make(["Another text"])
    screen.site.start()
    screen.click("Download the model")
    screen.shows("another project")


def test_a_slow_save_says_so_and_keeps_the_keys(site, look):
    screen = look(site(TRIPS[:1]))
    screen.page.evaluate("() => { watch.delay = new Promise(done => { window.arrive = done; }); }")
    screen.press("w Home 3")
    screen.page.keyboard.press("Enter")
    expect(screen.page.get_by_text("Saving…")).to_be_visible()
    for key in ("End", "1"):
        screen.page.keyboard.press(key)
    screen.page.evaluate("window.arrive()")
    screen.shows("Accept it again")
    screen.press("Enter")
    assert (screen.site.mentions(), screen.site.answers()) == ([("Mira", "PER"), ("Tartu", "LOC")], 1)
