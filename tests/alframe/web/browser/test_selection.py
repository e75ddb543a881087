"""A label goes only to what the person has selected and can see, and the brackets hold only what they changed."""

import pytest

import alframe
from alframe.project import Project

TRIP = "Yesterday Mira Kask rode from New Tartu to Riga with Jaan"


def cross_out(screen, word):
    screen.word(word).hover()
    box = screen.page.locator("mark:hover > .remove").bounding_box()
    screen.page.mouse.click(box["x"] + 3, box["y"] - 6)
    screen.settle()


@pytest.mark.parametrize("view", ["question", "document"])
def test_choosing_a_label_for_the_next_word_changes_nothing(site, look, view):
    screen = look(site([TRIP]))
    screen.ask(TRIP) if view == "question" else screen.go("document", id=0)
    steps = [
        (lambda: None, []),
        (lambda: screen.press("3") or screen.word("Mira").dblclick(), [("Mira", "PER")]),
        (lambda: screen.drag_edge("mark", "end", "Kask"), [("Mira Kask", "PER")]),
        (lambda: screen.click("Undo"), [("Mira", "PER")]),
        (lambda: cross_out(screen, "Mira"), []),
    ]
    for step, marks in steps:
        step()
        screen.click("ORG")
        screen.press("1 l o r Enter l")
        screen.click("LOC")
        assert (screen.marks(), screen.selected) == (marks, "")


def test_a_selection_that_is_out_of_sight_is_left_alone(site, look):
    screen = look(site(["\n\n".join(f"Paragraph p{number} has words." for number in range(60))]))
    screen.go("document", id=0)
    screen.press("j p Enter")
    screen.page.locator(".sheet p").last.scroll_into_view_if_needed()
    screen.click("ORG")
    screen.word("p59").click()
    screen.settle()
    assert screen.site.mentions() == [("p59", "ORG")]


def test_the_brackets_hold_only_what_is_changed(make, host, no_model, look):
    text = f"{TRIP}. It rained. Then came Oslo."
    given = alframe.Statement(alframe.Source("eva", "person"), [(0, 9)], [alframe.Mention(0, 9, "ORG")])
    with Project.open(folder := make([alframe.Document(text).saying([given])])) as project:
        project.set_audit_every(0)
        project.edit_label("LOC", words=["Riga"])
    screen = look(host(folder))
    screen.ask("Mira Kask")
    screen.word("Oslo").click()
    assert screen.range.endswith("Oslo")
    cross_out(screen, "Oslo")
    cross_out(screen, "Riga")
    assert (screen.range, screen.marks(".area")) == ("Mira Kask", [("Yesterday", "ORG")])
    cross_out(screen, "Yesterday")  # an answer, so that its removal must be saved
    screen.press("Enter")
    assert (screen.site.labelled(), screen.site.mentions()) == (["Yesterday Mira Kask"], [])


def test_a_double_click_in_a_mark_puts_another_inside_it(site, look):
    screen = look(site(["The Bank of Tartu closed"], task="nested"))
    screen.ask("Bank of Tartu")
    screen.drag(screen.word("Bank"), screen.word("Tartu"))
    screen.word("Tartu").dblclick()
    assert (screen.marks(), screen.selected) == ([("Bank of Tartu", "LOC"), ("Tartu", "LOC")], "")


def test_the_keys_reach_everything(site, look):
    screen = look(site(["Take 10mg of it now. Tea helps. Take two."]))
    screen.go("document", id=0)
    screen.press("ArrowRight ArrowRight p ArrowRight Shift+ArrowRight 1 p")
    assert screen.marks() == [("10", "LOC")]
    for keys, selected in [
        ("ArrowLeft", "10"),
        ("ArrowRight", "mg"),
        ("ArrowRight ArrowRight ArrowRight", "now"),
        ("Shift+ArrowLeft Shift+ArrowLeft", "of it now"),
        ("Shift+ArrowRight", "it now"),
        ("j t Enter", "Take"),
        ("j t Enter", "Tea"),
        ("j t w Enter", "two"),
        ("j t Enter", "Take"),
    ]:
        screen.press(keys)
        assert screen.selected == selected
