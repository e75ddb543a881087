"""A refusal is seen wherever the person has gone, and a message goes when its cause does."""

from playwright.sync_api import expect

from alframe.project import Project

TRIPS = ["Mira left Tartu", "Jaan left Riga", "Kati left Oslo"]


def lines(screen):
    return screen.page.locator(".banner")


def test_a_refused_field_is_seen_in_another_view_until_it_is_mended_or_discarded(site, look):
    screen = look(site(TRIPS))
    screen.visit("Settings")
    screen.page.get_by_text("Patterns").first.click()
    screen.page.get_by_label("Regular expressions").first.fill("(Tartu")
    screen.page.get_by_label("One question in this many").fill("2.5")
    screen.page.get_by_role("group", name="ORG").get_by_label("Name").fill("PER")
    screen.visit("Documents")
    screen.reload()
    expect(lines(screen)).to_contain_text(
        ["“Regular expressions” of LOC", "Give a whole number from 0 to 1,000", "There is a label 'PER' already"]
    )
    screen.click("Discard")
    screen.click("Open it", "link")
    screen.page.get_by_label("One question in this many").fill("3")
    screen.page.get_by_text("Patterns").first.click()
    screen.page.get_by_label("Regular expressions").first.fill("(Tartu)")
    screen.visit("Documents")
    expect(lines(screen)).to_have_count(0)
    project = screen.site.labelling.project
    assert (project.settings["audit_every"], list(project.labels.named("LOC").patterns)) == (3, ["(Tartu)"])


def test_all_that_is_done_in_an_outage_is_saved_after_it_and_its_messages_go(site, look):
    screen = look(site(TRIPS))
    screen.visit("Settings")
    screen.site.stop()
    screen.page.get_by_label("Meaning").first.fill("A town")
    screen.page.get_by_label("New label").fill("DATE")
    screen.press("Enter")
    screen.go("documents")
    screen.shows("2 changes will be saved when the server is back")
    screen.site.start()
    screen.poll()
    expect(lines(screen)).to_have_count(0)
    labels = screen.site.labelling.project.labels
    assert labels.named("LOC").definition == "A town" and "DATE" in labels.names

    screen.visit("Label")
    screen.site.stop()
    screen.press("w Home 3 Enter")
    answered = screen.range
    screen.shows("1 change will be saved")
    screen.site.start()
    screen.poll()
    expect(lines(screen)).to_have_count(0)
    assert screen.range != answered and screen.site.mentions() == [(answered.split()[0], "PER")]


def test_changes_that_waited_are_sent_in_the_order_in_which_they_were_made(site, look):
    screen = look(site(TRIPS))
    for number, text in enumerate(TRIPS):  # these are kept among them, and are not sent
        for word in text.split()[:2]:
            screen.ask(word, number)
            screen.press("Home 3")
    screen.go("document", id=0)
    screen.site.stop()
    screen.press("Home 1 z " * 8 + "End 2")
    screen.site.start()
    screen.poll()
    expect(screen.page.locator("#saved")).to_have_text("Saved")
    assert screen.site.mentions() == [("Tartu", "ORG")]


def test_an_answer_about_a_removed_text_can_be_discarded_and_hides_no_other(site, look):
    screen = look(site(TRIPS))
    screen.press("w Home 3")
    screen.ask("Jaan" if screen.range.startswith("Mira") else "Mira", number := int(screen.range.startswith("Mira")))
    with Project.open(screen.site.folder) as project:
        project.remove([number])
    screen.press("Home 3 Enter")
    expect(lines(screen)).to_have_count(2)
    lines(screen).filter(has_text="has been removed").get_by_role("button", name="Discard").click()
    expect(lines(screen)).to_contain_text(["Not saved yet"])
    screen.click("Open it", "link")
    screen.press("Enter")
    expect(lines(screen)).to_have_count(0)
    assert len(screen.site.mentions()) == 1


def test_an_edited_question_takes_in_what_was_marked_in_its_document(site, look):
    screen = look(site(TRIPS[:1]))
    screen.press("w Home 3")
    screen.click("Document 1", "link")
    screen.mark("Tartu", "1")
    screen.click("Open it", "link")
    assert screen.marks() == [("Mira", "PER"), ("Tartu", "LOC")]
    screen.press("Enter")
    assert screen.site.mentions() == [("Mira", "PER"), ("Tartu", "LOC")]
    expect(lines(screen)).to_have_count(0)


def test_going_back_over_a_skip_leaves_it_skipped(make, host, no_model, look):
    with Project.open(folder := make([f"{name} left Tartu" for name in ("Mira", "Jaan", "Kati")])) as project:
        project.edit_label("LOC", words=["Tartu"])
    screen = look(host(folder))
    screen.read()
    screen.press("s")
    screen.accept()
    saved = screen.site.mentions(), screen.site.labelled()
    screen.press("u u")
    screen.shows("You skipped this")
    screen.accept()
    screen.accept()
    assert (screen.site.mentions(), screen.site.labelled()) == saved
    screen.press("u u")
    screen.read()
    screen.press("a")
    assert len(screen.site.labelled()) == 2


def test_a_reader_is_warned_of_a_colleagues_marks_and_sees_them_before_finishing(site, look):
    ann = look(site(["Mira left Tartu. Jaan left Riga."]))
    bob = look(ann.site, "bob")
    for screen in (ann, bob):
        screen.go("document", id=0)
    ann.mark("Mira", "3")
    bob.poll()
    bob.shows("This document was changed by ann")
    assert bob.marks() == []
    bob.press("d")
    assert bob.marks() == [("Mira", "PER")]
    bob.hides("was changed")

    bob.press("d")
    ann.mark("Riga", "1")  # too late for a warning
    bob.click("Mark as done")
    bob.shows("Not saved. ann has labelled this document meanwhile")
    assert bob.marks() == bob.site.mentions() == [("Mira", "PER"), ("Riga", "LOC")]
    bob.press("d")
    ann.mark("Jaan", "3")
    bob.site.stop()
    bob.click("Mark as done")
    bob.go("documents")
    bob.site.start()
    bob.poll()
    bob.click("Open it", "link")
    bob.press("d Enter")
    bob.hides("Not saved")
    assert len(bob.site.mentions()) == 3 and bob.site.labelled() == ["Mira left Tartu. Jaan left Riga."]


def test_a_flag_shows_at_once_beside_its_words(site, look):
    screen = look(site(["Mira left Tartu. Jaan left Riga. It rained."]))
    screen.ask("Mira")
    screen.press("f")
    screen.page.get_by_label("Comment").fill("  ")
    screen.press("Enter")
    screen.page.get_by_label("Comment").fill("Who?")
    screen.press("Enter")
    expect(screen.page.locator(".flag")).to_have_text(["⚑ ann Who?"])
    screen.go("document", id=0)
    screen.press("j r i Enter f")
    screen.page.get_by_label("Comment").fill("Which?")
    screen.press("Enter")
    expect(screen.page.locator(".flagged")).to_have_text(["Mira", "Riga"])
    expect(screen.page.locator(".sheet")).to_have_text(
        "Mira left Tartu.⚑ ann Who? Jaan left Riga.⚑ ann Which? It rained."
    )
