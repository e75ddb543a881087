"""The settings that act on the whole project."""

from playwright.sync_api import expect

import alframe
from alframe.project import Answer


def test_a_recipe_that_cannot_run_says_why_and_cannot_be_chosen(site, look):
    screen = look(site(["Mira left Tartu"]))
    screen.site.labelling.project.registry.register(
        "recipe", "broken", lambda: {"extends": "default", "learner": "gone"}
    )
    screen.visit("Settings")
    expect(screen.page.get_by_label("Strong, for English")).to_be_enabled()
    expect(broken := screen.page.get_by_label("broken")).to_be_hidden()
    screen.page.get_by_text("Models for research").click()
    expect(broken).to_be_disabled()
    words, usable = (screen.page.locator(".option", has_text=name) for name in ("broken", "Quick"))
    expect(words).to_contain_text("Cannot run here. There is no learner named 'gone'")
    expect(words).not_to_have_css("color", usable.evaluate("option => getComputedStyle(option).color"))


def test_a_label_that_is_there_already_is_not_added_unasked(site, look):
    screen = look(site(["Mira left Tartu"], ["drug"]))
    screen.visit("Settings")
    for name, words in (("drug", "already"), ("Drug", "Add Drug beside drug?")):
        screen.page.get_by_label("New label").fill(name)
        screen.press("Enter")
        screen.shows(words)
    screen.click("Cancel")
    assert list(screen.site.labelling.project.labels.names) == ["drug"]


def test_a_label_is_deleted_under_the_name_that_it_was_just_given(site, look):
    screen = look(site(["Mira left Tartu"]))
    screen.visit("Settings")
    form = screen.page.get_by_role("group").first
    form.get_by_label("Examples").fill("N,N-dimethyltryptamine")
    form.get_by_label("Name").fill("drug")
    screen.settle()
    assert screen.site.labelling.project.labels.words("LOC") == ["N,N-dimethyltryptamine"]
    form.get_by_role("button", name="Delete").click()
    screen.shows("Delete drug?")
    screen.press("Enter")
    assert sorted(screen.site.labelling.project.labels.names) == ["ORG", "PER"]


def test_a_source_of_guesses_is_removed(site, look):
    said = alframe.Statement(alframe.Source("llm", "guess"), [(0, 15)], [alframe.Mention(0, 4, "PER")])
    screen = look(site([alframe.Document("Mira left Tartu").saying([said])]))
    assert screen.marks() == [("Mira", "PER")]
    screen.visit("Files")
    screen.click("Remove llm")
    screen.press("Enter")
    screen.hides("The guesses of llm (")
    screen.visit("Label")
    assert screen.marks() == [] and screen.site.labelling.project.guesses() == {}


def test_the_texts_are_split_again_as_the_marks_suggest(site, look):
    screen = look(site(["Take 10mg now.", "Take 20mg now.", "Take 30mg later."], ["dose"]))
    screen.site.labelling.project.answer(*(Answer("ann", n, n, [(0, 14)], [(5, 7, "dose")]) for n in range(2)))
    screen.visit("Settings")
    screen.click("Split again")
    screen.press("Enter")
    screen.shows("now have 3 sentences and 15 words. They had 3 sentences and 12 words")
    screen.go("document", id=2)
    assert screen.range == "Take 30 mg later ." and screen.site.mentions() == [("10", "dose"), ("20", "dose")]
