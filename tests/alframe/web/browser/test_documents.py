"""Documents, and the lists."""

import re

from playwright.sync_api import expect

import alframe
from alframe.project import Project
from alframe.project.training.report import Report

STORY = "Mira left Tartu. It rained.\n\nJaan stayed in Riga."


def test_a_text_that_is_removed_meanwhile_leaves_every_list_and_takes_no_answer(site, look):
    screen = look(site(["Mira left Tartu.", "Wrong words here.", "Jaan left Riga."]))
    screen.ask("Wrong", document=1)
    screen.accept()
    screen.ask("words", document=1)
    with Project.open(screen.site.folder) as project:
        project.remove([1])
    screen.accept()
    screen.shows("That text has been removed")
    screen.visit("History")
    expect(screen.rows).to_have_text([re.compile("Removed 1 text")])
    screen.visit("Documents")
    expect(screen.rows).to_have_count(2)
    screen.go("document", id=0)
    screen.click("The document after", "link")
    screen.shows("2 of 2")
    screen.shows("Jaan left Riga.")


def test_a_text_is_removed_for_now_or_erased_for_good(site, look):
    screen = look(site(["Mira left Tartu.", "Zanzibar is secret.", "Jaan left Riga."]))
    screen.ask("Zanzibar", document=1)
    screen.press("Home 1")
    screen.visit("Documents")
    screen.click("Remove Document 3")
    screen.press("Enter")
    expect(screen.rows).to_have_count(2)
    screen.visit("History")
    screen.rows.first.get_by_role("button", name="Take back").click()
    screen.visit("Documents")
    expect(screen.rows).to_have_count(3)

    def is_kept():
        files = [path.read_bytes() for path in screen.site.folder.rglob("*") if path.is_file()]
        in_browser = "Zanzibar" in screen.page.evaluate("JSON.stringify(localStorage)")
        return in_browser, any(b"Zanzibar" in content for content in files)

    screen.go("document", id=1)
    for is_meant in (False, True):
        assert is_kept() == (True, True)
        screen.click("Remove")
        screen.click("Erase for good")
        screen.click("Erase") if is_meant else screen.press("Enter")
    expect(screen.rows).to_have_count(2)
    assert is_kept() == (False, False)


def test_a_document_is_labelled_in_place_and_says_only_what_was_done(site, look):
    screen = look(site([alframe.Document(STORY, meta={"title": "The journey"}), "Another text."]))
    screen.visit("Documents")
    screen.page.get_by_label("Name or words").fill("journey")
    screen.press("Enter")
    expect(screen.rows).to_have_count(1)
    screen.click("The journey", "link")
    expect(screen.page.locator(".sheet p")).to_have_count(2)
    screen.mark("Mira", "3")
    screen.mark("rained", "2")
    screen.press("z")
    assert screen.site.mentions() == [("Mira", "PER")] and set(screen.site.labelled()) <= {"Mira"}
    screen.mark("Tartu", "1")
    screen.accept()
    assert screen.site.labelled() == ["Mira left Tartu."]
    expect(screen.page.locator(".known").first).to_contain_text("Mira")

    screen.mark("left", "2")
    screen.press("ArrowLeft Backspace")
    assert screen.site.labelled() == ["Mira left Tartu."]

    screen.site.stop()
    screen.mark("Riga", "1")
    screen.shows("will be saved when the server is back")
    screen.site.start()
    screen.reload()
    assert screen.marks() == screen.site.mentions() == [("Mira", "PER"), ("Tartu", "LOC"), ("Riga", "LOC")]
    screen.press("d Enter z")
    assert screen.site.labelled() == ["Mira left Tartu."]
    screen.press("d Enter")
    assert screen.site.labelled() == [STORY]
    screen.click("Next document", "link")
    screen.shows("2 of 2")
    screen.go("documents", show="done")
    expect(screen.rows).to_contain_text(["Done by ann"])


def test_the_place_in_a_long_document_is_kept(site, look):
    screen = look(site(["\n\n".join(f"Paragraph p{number} has some words." for number in range(400))]))
    screen.go("search", q="p100")
    screen.click("Document 1", "link")
    screen.page.locator(".sheet p").nth(200).scroll_into_view_if_needed()
    screen.mark("p200", "1")
    screen.reload()
    expect(screen.word("p200")).to_be_in_viewport()
    screen.page.locator(".sheet p").nth(300).evaluate("paragraph => paragraph.scrollIntoView({block: 'center'})")
    expect(screen.word("p300")).to_be_in_viewport()
    screen.visit("Documents")
    screen.click("Document 1", "link")
    expect(screen.word("p300")).to_be_in_viewport()


def test_whole_documents_come_in_turn_with_suggestions(make, host, no_model, look):
    with Project.open(folder := make(["Mira left Tartu.", "Jaan left Tartu.", "Kati left Tartu."])) as project:
        project.set_team(whole_documents=True)
        project.edit_label("LOC", words=["Tartu"])
    ann = look(host(folder))
    bob = look(ann.site, "bob")
    assert (ann.range, bob.range) == ("Mira left Tartu .", "Jaan left Tartu .")
    expect(ann.page.locator(".sheet mark.guess")).to_have_count(1)
    assert ann.site.mentions() == []
    ann.press("Home 3 d")
    ann.click("Keep the suggestions")
    expect(ann.page.locator(".sheet")).to_contain_text("Kati")
    bob.press("d")
    bob.click("Drop the suggestions")
    bob.shows("Nothing is left")
    assert ann.site.mentions() == [("Mira", "PER"), ("Tartu", "LOC")]


def test_a_test_sentence_has_no_suggestion_and_is_not_passed_over(site, look):
    screen = look(site([" ".join(f"Day{number} is in Tartu." for number in range(5))]))
    project = screen.site.labelling.project
    project.edit_label("LOC", words=["Tartu"])
    [test] = project.audit.order.tolist()
    screen.go("search", q=f"Day{test}")
    assert screen.marks(".rows") == []
    screen.go("document", id=0)
    assert screen.marks() == [("Tartu", "LOC")] * 4
    assert "".join(screen.page.locator(".sheet .unaided").all_text_contents()) == f"Day{test} is in Tartu."
    screen.press("d")
    screen.click("Show me")
    screen.press("j t Enter 1 d")
    screen.click("Keep the suggestions")
    assert screen.site.mentions() == [("Tartu", "LOC")] * 5


def test_all_occurrences_are_labelled_but_for_the_exceptions(site, look):
    screen = look(site([f"Day {number} in Paris." for number in range(35)] + ["Paris Kask sang.", "A paris green."]))
    screen.visit("Search")
    screen.page.get_by_label("Word or phrase").fill("Paris")
    screen.press("Enter")
    screen.page.get_by_label("Case").select_option("1")
    screen.shows("36 places")
    screen.click("Next")
    screen.rows.filter(has_text="Kask").get_by_role("checkbox").uncheck()
    screen.reload()
    screen.click("Label the 35 ticked")
    assert screen.site.mentions() == [("Paris", "LOC")] * 35 and set(screen.site.labelled()) <= {"Paris"}
    screen.click("Undo")
    assert screen.site.mentions() == []
    screen.page.get_by_role("button", name="Label the 35 ticked").dblclick()
    screen.visit("History")
    screen.reload()
    screen.click("Take back")
    assert screen.site.mentions() == []


def test_a_place_inside_a_longer_suggestion_is_not_ticked(site, look):
    screen = look(site(["New York grew.", "York is old."]))
    screen.site.labelling.model.report = Report(predicted=alframe.Spans.of([(0, 2, "LOC")]))
    screen.go("search", q="York")
    expect(screen.rows.first).to_contain_text("Part of a longer name")
    screen.click("Label the 1 ticked")
    screen.rows.first.get_by_role("checkbox").check()
    assert screen.site.mentions() == [("York", "LOC")]
    screen.click("Label the 1 ticked")
    assert screen.site.mentions() == [("York", "LOC")] * 2


def test_a_list_keeps_its_place_and_recovers_from_an_outage(site, look):
    texts = [f"Day {number} in Paris." for number in range(31)]
    screen = look(
        site(
            [
                alframe.Document(t, [alframe.Mention(len(t) - 6, len(t) - 1, "LOC")], labelled=[(0, len(t))])
                for t in texts
            ]
        )
    )
    screen.go("search", marked=1)
    screen.rows.nth(25).get_by_role("link", name="Correct").click()
    screen.settle()
    screen.press("Home 3 Enter")
    expect(screen.rows.nth(25)).to_be_in_viewport()
    screen.click("Next")
    screen.click("Correct", "link")
    screen.press("x Enter")
    expect(screen.rows).to_have_count(30)  # the last page went with its last row
    screen.site.stop()
    screen.visit("History")
    screen.shows("The server does not answer")
    screen.site.start()
    screen.poll()
    expect(screen.rows).to_have_count(3)  # with the import
    screen.hides("The server does not answer")


def test_a_long_answer_in_a_list_does_not_look_as_if_it_ended_early(site, look):
    screen = look(site([" ".join(f"word{number}" for number in range(203))]), size=(1280, 2000))
    screen.press("w Enter")
    screen.visit("History")
    expect(screen.rows).to_contain_text("more characters")
    expect(screen.page.locator(".rows .range")).to_have_css("border-right-width", "0px")


def test_an_empty_project_says_what_it_lacks(site, look):
    screen = look(site([], [], allow_empty=True))
    screen.click("Add them in Settings", "link")
    screen.page.get_by_label("New label").fill("PER")
    screen.press("Enter")
    for tab in ("Documents", "Search", "Review", "History", "Team", "Progress", "Label"):
        screen.visit(tab)
        screen.hides("Try again")
    screen.shows("no texts yet")
