"""Attributes, relations and identifiers on the screen."""

import os

import pytest

from alframe import Document, Mention
from alframe.project import Project

TEXT = "No rash followed aspirin."
MARKED = Document(TEXT, [Mention(3, 7, "effect"), Mention(17, 24, "drug")], [(0, len(TEXT))])


@pytest.fixture
def screen(site, look):
    screen = look(site([MARKED], ["drug", "effect"]))
    screen.visit("Settings")
    page = screen.page
    page.get_by_label("New attribute").fill("negation")
    page.get_by_label("Its values").fill("affirmed, negated")
    page.get_by_label("The label that has it").select_option(label="effect")
    screen.click("Add attribute")
    page.get_by_label("New relation").fill("causes")
    page.get_by_label("To this label").select_option(label="effect")
    screen.click("Add relation")
    screen.shows("relation: from drug to effect")
    return screen


def stored(screen):
    with Project.open(screen.site.folder) as project:
        (document,) = project.documents()
    return {fact.value if fact.value is not True else fact.name for fact in document.facts if fact.value}


def check_accessible(screen):
    if axe := os.environ.get("AXE_CORE"):
        with open(axe, encoding="utf-8") as source:  # noqa: PTH123
            screen.page.evaluate(source.read())
        assert not screen.page.evaluate("axe.run().then(found => found.violations.map(fault => fault.help))")


def test_one_key_answers_and_a_slip_is_mended_by_going_back(screen):
    screen.visit("Label")
    screen.shows("“rash”: which negation?")
    check_accessible(screen)
    screen.read()
    screen.press("1")
    screen.shows("How are “rash” and “aspirin” related here?")
    screen.reload()
    screen.press("u")
    screen.read()
    screen.press("2")
    screen.shows("How are")
    screen.read()
    screen.press("1")
    screen.shows("Nothing is left to ask")
    assert stored(screen) == {"negated", "causes"}


def test_a_wrong_mark_is_corrected_and_the_questions_go_on(screen):
    screen.go("label", run="facts", topic="negation")
    screen.read()
    screen.press("w")
    screen.shows("Mark every")
    screen.press("x")
    screen.mark("followed", "2")
    screen.accept()
    screen.shows("“followed”: which negation?")


def test_a_document_shows_its_facts_and_takes_keys_and_clicks(screen):
    with Project.open(screen.site.folder) as project:
        project.edit_label("drug", words=["acetylsalicylic acid\tD001241"])
    screen.go("document", id=0)
    screen.press("r Tab Enter")
    screen.click("“aspirin” causes “rash”")
    screen.shows("effect · negated")
    screen.shows("drug · causes “rash”")
    box = screen.page.get_by_label("Identifier of “aspirin”")
    box.fill("acid")
    screen.settle()
    assert screen.page.locator("datalist option").get_attribute("value") == "D001241"
    box.fill("D001241")
    screen.press("Tab")
    check_accessible(screen)
    assert stored(screen) == {"negated", "causes"}
    with Project.open(screen.site.folder) as project:
        assert project.documents()[0].spans[1].identifier == "D001241"
