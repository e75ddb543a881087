import zipfile

from attrs import evolve

from alframe.project import Project


def test_copies_are_made_checked_and_downloaded(make, host, look, sample, no_model):
    unlabelled = [evolve(text, spans=(), labelled=()) for text in sample.documents[8:10]]
    screen = look(host(make([*sample.documents[:8], *unlabelled])))
    screen.visit("Download")
    screen.click("Give each name a number", "checkbox")
    screen.click("Make the copies")
    screen.shows("10 texts, with")
    screen.shows("cannot tell how many names are left")
    with screen.page.expect_download() as saved:
        screen.page.get_by_role("button", name="Download the copies").click()
    with zipfile.ZipFile(saved.value.path()) as copies:
        assert sorted(copies.namelist()) == sorted(f"{number}.txt" for number in range(1, 11))
        first, copy = sample.documents[0], copies.read("1.txt").decode()
    assert first.spans and " 1]" in copy and not [span for span in first.spans if first.text[span[0] : span[1]] in copy]

    doubt = screen.page.locator("#doubts a").first.text_content()
    screen.page.locator("#doubts").get_by_role("button", name="Always remove").first.click()
    screen.shows("Make the copies again")
    screen.hides("Download the copies")
    with Project.open(screen.site.folder) as project:
        assert project.notes("redaction") == {doubt: "always"}
    assert screen.page.request.get(f"{screen.site.url}api/download/copies").status == 400

    screen.click("LOC", "checkbox")
    screen.click("Make the copies")
    with screen.page.expect_download() as saved:
        screen.page.get_by_role("button", name="Download the copies").click()
    with zipfile.ZipFile(saved.value.path()) as copies:
        assert "[LOC" in copy and "[LOC" not in (again := copies.read("1.txt").decode()) and "[PER" in again
