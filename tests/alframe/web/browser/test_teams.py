"""Two people in one project."""

import pytest
from playwright.sync_api import expect

import alframe
from alframe.project import Answer
from alframe.project.views.agreement import project_agreement

TEXTS = ["Aspirin eases migraine", "Heparin thins blood", "Insulin treats diabetes"]


@pytest.fixture
def pair(site, look):
    ann = look(site(TEXTS, ["disease", "drug"]))
    return ann, look(ann.site, "bob")


def say(screen, word, key):
    screen.ask(word)
    screen.press(f"Home {key} Enter")


def test_history_has_each_answer_as_its_author_gave_it(pair):
    ann, bob = pair
    say(ann, "Aspirin", "1")
    bob.visit("History")
    bob.click("Change", "link")
    bob.press("Home 2 Enter")
    assert bob.page.locator(".author").all_text_contents() == ["bob", "ann"]
    assert bob.marks(".rows") == [("Aspirin", "drug"), ("Aspirin", "disease")]
    expect(bob.rows.last).to_contain_text("Changed by bob")
    assert ann.site.mentions() == [("Aspirin", "drug")]

    say(ann, "migraine", "1")
    bob.visit("History")
    bob.page.get_by_label("Person").select_option("ann")
    expect(bob.rows).to_have_count(2)
    bob.page.get_by_label("Words in an answer").fill("MIGR")
    bob.press("Enter")
    expect(bob.rows).to_have_count(1)
    bob.click("Take back")
    expect(bob.rows).to_contain_text("Taken back by bob")
    assert ann.site.mentions() == [("Aspirin", "drug")]
    bob.click("Bring back")
    assert len(ann.site.mentions()) == 2


def test_going_back_never_touches_what_another_said(pair):
    ann, bob = pair
    say(ann, "Aspirin", "1")
    say(bob, "Aspirin", "2")
    ann.press("u")
    ann.shows("bob changed it since")
    assert ann.marks() == [("Aspirin", "drug")]
    ann.accept()
    assert ann.site.mentions() == [("Aspirin", "drug")]

    say(ann, "migraine", "1")
    ann.visit("History")
    ann.rows.first.get_by_role("button", name="Take back").click()
    bob.press("u")
    bob.accept()
    assert ann.site.mentions() == [("Aspirin", "drug")]


def test_taking_a_correction_back_leaves_the_answer_as_it_was(pair):
    ann, _ = pair
    say(ann, "Aspirin", "1")
    ann.go("label", document=0, start=0, end=7, how="review")
    ann.press("Home 2 Enter")
    ann.visit("History")
    ann.rows.first.get_by_role("button", name="Take back").click()
    ann.shows("Taken back by ann")
    assert ann.site.mentions() == [("Aspirin", "disease")]


def test_two_people_in_one_run_get_different_places_or_a_sign(site, look):
    ann = look(site(["Tartu is old", "Tartu is small", "Tartu is far"]))
    bob = look(ann.site, "bob")
    for screen in (ann, bob):
        screen.go("label", run="search", q="Tartu", label=1)
    sentence = ann.page.locator(".area").text_content()
    assert sentence != bob.page.locator(".area").text_content()
    ann.site.stop()
    ann.site.start()
    bob.ask("Tartu", ["old", "small", "far"].index(sentence.split()[-1]))
    for screen in (ann, bob):
        screen.poll()
    assert any("has this sentence open too" in s.page.locator(".prompt").text_content() for s in (ann, bob))


def test_shared_text_is_blind_and_one_key_settles_a_difference(site, look):
    ann = look(site(TEXTS[:1], ["disease", "drug"]))
    ann.visit("Settings")
    ann.page.get_by_label("Percent of the text").fill("100")
    ann.press("Enter")
    ann.visit("Label")
    ann.press("w Home 2 End 1 Enter")
    ann.ask("migraine")
    ann.press("f")
    ann.page.get_by_label("Comment").fill("A symptom?")
    ann.press("Enter")
    bob = look(ann.site, "bob")
    bob.shows("Nobody sees another")
    assert bob.marks(".reading") == []
    for view, params, words in (
        ("history", {}, "listed once all its readers have finished"),
        ("history", {"q": "Aspirin"}, "Nothing matches"),
        ("search", {"marked": 2}, "Nothing has this label"),
        ("search", {"q": "Aspirin"}, "1 not answered"),
        ("team", {"tab": "flags"}, "Nothing is flagged"),
        ("document", {"id": 0}, "only your own marks"),
    ):
        bob.go(view, **params)
        bob.shows(words)
        bob.hides("symptom")
        assert bob.marks(".passage") == []
    bob.visit("Label")
    bob.press("w Home 2 End 2 Enter")
    assert ann.site.mentions() == [("Aspirin", "drug")]

    bob.visit("Team")
    expect(bob.page.get_by_role("row", name="All labels")).to_contain_text("50")
    bob.shows("1 on which label")
    bob.click("Differences", "link")
    bob.click("Settle them one by one", "link")
    assert bob.marks(".versions") == [("migraine", "disease"), ("migraine", "drug")]
    bob.accept()
    bob.shows("Choose a version")
    bob.press("b")
    bob.shows("No differences are left")
    bob.press("u")
    bob.read()
    bob.press("a")
    bob.shows("No differences are left")
    assert ann.site.mentions() == ann.site.mentions("ann") == [("Aspirin", "drug"), ("migraine", "disease")]
    assert ann.site.mentions("bob") == [("Aspirin", "drug"), ("migraine", "drug")]  # as he gave it, before he settled


def test_a_document_hides_only_its_blind_sentences(site, look):
    ann = look(site([" ".join(f"Town{number} is far." for number in range(12))]))
    project = ann.site.labelling.project
    project.set_team(overlap=0.5)
    blind = project.blind.tolist()
    assert 0 < sum(blind) < 12
    towns = [(*project.layout.tokens(sentence)[0], "LOC") for sentence in range(12)]
    project.answer(Answer("bob", "all", 0, [(0, project.layout.extent(11)[1])], towns))
    ann.go("document", id=0)
    assert ann.marks() == [(f"Town{number}", "LOC") for number in range(12) if not blind[number]]
    ann.press("d")
    ann.click("There is nothing to mark")
    ann.click("Mark as done")
    assert sorted(project.standing.disputes) == [number for number in range(12) if blind[number]]
    assert project_agreement(project)["pairs"][0]["spans"] == [0, sum(blind)]


def test_flags_and_guidelines_reach_a_colleague(pair):
    ann, bob = pair
    ann.go("team", tab="guidelines")
    ann.page.get_by_role("textbox").fill("# Drugs\n- Leave out the dose")
    ann.press("Tab")
    bob.press("g")
    expect(bob.page.get_by_role("heading", name="Drugs")).to_be_visible()
    bob.press("Escape")
    bob.ask("migraine")
    bob.press("f")
    bob.page.get_by_label("Comment").fill("A disease or a symptom?")
    bob.press("Enter")
    ann.go("team", tab="flags")
    expect(ann.rows).to_contain_text("bob A disease or a symptom?")
    ann.click("Close")
    ann.shows("Closed by ann")


def test_a_merge_leaves_a_colleagues_keys_alone_and_can_be_undone(site, look):
    ann = look(site(["Mira left Tartu"]))
    bob = look(ann.site, "bob")
    say(ann, "Tartu", "1")
    bob.ask("Mira")
    ann.visit("Settings")
    ann.page.get_by_label("Merge into").first.select_option(label="ORG")
    ann.click("Merge")
    bob.poll()
    expect(bob.page.locator(".choice")).to_have_count(2)
    bob.press("Home 3 Enter")
    assert ann.site.mentions() == [("Mira", "PER"), ("Tartu", "ORG")]
    ann.click("Undo the merge")
    ann.page.get_by_role("group", name="PER").get_by_role("button", name="Delete").click()
    ann.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    ann.shows("PER is deleted")
    assert ann.site.mentions() == [("Tartu", "LOC")]
    ann.click("Restore")
    assert ann.site.mentions() == [("Mira", "PER"), ("Tartu", "LOC")]
    ann.page.get_by_label("New label").fill("DATE")
    ann.press("Enter")
    ann.shows("Earlier answers did not look for the new label")


def test_annotators_from_a_file_have_a_history_and_differences(site, look):
    said = [
        alframe.Statement(alframe.Source(name, "person"), [(0, 22)], [alframe.Mention(0, 7, label)])
        for name, label in (("eva", "drug"), ("jon", "disease"))
    ]
    screen = look(site([alframe.Document(TEXTS[0]).saying(said)], ["disease", "drug"]))
    screen.go("history", by="jon")
    assert screen.marks(".rows") == [("Aspirin", "disease")]
    screen.go("label", run="disputes")
    screen.read()
    screen.press("c")
    assert (screen.site.mentions(), screen.site.labelled()) == ([], TEXTS[:1])


def test_a_merge_says_what_it_will_do_and_is_taken_back_from_history(pair):
    ann, _ = pair
    ann.ask("eases migraine")
    ann.press("End 1 Enter")
    ann.site.labelling.project.add_labels(["symptom"])
    ann.visit("Settings")
    ann.page.get_by_label("Merge into").first.select_option(label="symptom")
    ann.shows("only one of the two (1 word) will count as checked for both")
    ann.click("Merge, and ask again")
    ann.visit("History")
    expect(ann.rows.first).to_contain_text("Merged disease into symptom")
    assert (ann.site.mentions(), ann.site.labelled()) == ([("migraine", "symptom")], [])
    ann.rows.first.get_by_role("button", name="Take back").click()
    ann.shows("Taken back by ann")
    assert ann.site.mentions() == [("migraine", "disease")]


def test_a_removed_text_can_be_erased_from_its_row_in_history(pair):
    ann, _ = pair
    ann.site.labelling.project.remove([1])
    ann.visit("History")
    ann.click("Erase")
    ann.page.get_by_role("dialog").get_by_role("button", name="Erase").click()
    ann.shows("Erased 1 text")
    expect(ann.rows.get_by_role("button")).to_have_count(0)
    assert not [path for path in ann.site.folder.iterdir() if b"Heparin" in path.read_bytes()]
