"""From the home page to the results, as the first tutorial goes, on a phone's width."""

import os
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import openpyxl
import pytest

import alframe
from alframe.project import Project
from alframe.simulation.practice import write_documents
from alframe.web.home import Home
from alframe.web.home_app import home_app

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the extra 'test'").expect
PHONE = 390, 800
DROP = """([target, files]) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  document.querySelector(target).dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def home(port, tmp_path, no_model):
    with closing(Home(tmp_path / "projects", alframe.Registry())) as home:
        port.app = home_app(home)
        yield SimpleNamespace(url=f"http://127.0.0.1:{port.server.port}/", folder=home.folder)
        with port.lock:
            port.app = None


def check_page(screen):
    """It fits the window and, where axe-core is at hand, has no fault of accessibility."""
    screen.settle()
    assert screen.page.evaluate("document.documentElement.scrollWidth") == PHONE[0]
    if axe := os.environ.get("AXE_CORE"):
        if not screen.page.evaluate("'axe' in window"):
            screen.page.evaluate(Path(axe).read_text("utf-8"))
        faults = "found.violations.map(fault => [fault.help, fault.nodes[0].html])"
        assert not screen.page.evaluate(f"axe.run().then(found => {faults})")


def test_documents_become_a_project_and_results(home, look, tmp_path):
    write_documents(tmp_path)
    (tmp_path / "articles" / "<b>bad.pdf").write_bytes(b"%PDF-1.4 and no more")
    screen = look(home, size=PHONE)
    page = screen.page
    check_page(screen)
    screen.click("New project", "link")
    page.locator("#documents [webkitdirectory]").set_input_files(tmp_path / "articles")
    page.get_by_label("Label", exact=True).fill("place")
    page.locator(".dictionary [type=file]").set_input_files(tmp_path / "places.txt")
    screen.shows("15 entries")
    screen.shows("articles/<b>bad.pdf: it is damaged")
    screen.click("Start labelling")
    screen.shows("Give the project a name.")
    screen.reload()  # loses nothing
    screen.shows("63 texts")
    page.get_by_text("Attributes and relations").click()
    check_page(screen)
    page.get_by_label("The project's name").fill("News #1")
    screen.click("Start labelling")
    page.wait_for_selector(".editor")
    with Project.open(home.folder / "News #1") as project:
        project.set_recipe("default")  # which needs no download
    screen.accept()

    screen.visit("Results")
    screen.shows("In all 63 documents")
    check_page(screen)
    before = int(screen.rows.filter(has_text="Kelsworth").first.locator(".bar").inner_text())
    page.get_by_role("link", name="Kelsworth", exact=True).click()
    screen.shows(f"{before} mentions")
    check_page(screen)
    screen.click("Wrong")
    screen.shows(f"{before - 1} mentions")
    screen.click("Undo")
    screen.shows(f"{before} mentions")
    screen.click("Edit", "link")
    screen.accept()
    screen.shows("Back to the list")

    screen.visit("New")
    page.evaluate(DROP, [".drop", [["t.csv", "Nr,Story\n1,The ferry to Kelsworth was late again.\n"]]])
    screen.shows("Which columns hold the text?")
    check_page(screen)
    page.get_by_role("checkbox", name="Story").click()
    screen.click("Document 1", "link")
    expect(page.locator(".whole mark")).to_have_text(["Kelsworthplace"])
    check_page(screen)
    with page.expect_download() as download:
        screen.click("Download the workbook")
    download.value.save_as(tmp_path / "found.xlsx")
    assert [row[1:3] for row in openpyxl.load_workbook(tmp_path / "found.xlsx").active.values][1:] == [
        ("Kelsworth", "place")
    ]
    screen.click("Add to the project")
    screen.shows("Texts added: 1")

    screen.visit("Files")
    screen.shows("64 documents")
    check_page(screen)
    screen.click("Projects", "link")
    screen.shows("64 documents")
    check_page(screen)


def test_an_upload_that_is_cancelled_or_left_keeps_nothing(home, look):
    screen = look(home, size=PHONE)
    page = screen.page
    page.route("**/api/uploads/*/0?name=slow.txt", lambda route: None)  # which never arrives
    files = [["quick.txt", "Mira left."], ["slow.txt", "Jaan left."]]
    page.evaluate(DROP, [".home", files])
    screen.shows("Sending:")
    page.get_by_role("button", name="Cancel").click()
    screen.shows("Cancelled. Nothing was kept.")

    page.evaluate(DROP, [".drop", files])
    while len(list(home.folder.rglob("quick.txt"))) != 1 or "alframe-upload" not in page.evaluate(
        "Object.keys(localStorage).join()"
    ):
        page.wait_for_timeout(20)
    page.once("dialog", lambda dialog: dialog.accept())
    page.goto("about:blank")
    page.unroute_all(behavior="ignoreErrors")
    page.goto(f"{home.url}#new")
    screen.shows("The last upload was cut short")
    assert not list(home.folder.iterdir())


def test_what_a_killed_server_left_is_cleared_and_the_page_says_so(serve, look, tmp_path):
    process, url = serve(f"--projects={tmp_path}")
    screen = look(SimpleNamespace(url=url), size=PHONE)
    with screen.page.expect_response("**/read") as begun:  # the page says "Reading" before the server has begun
        screen.page.evaluate(DROP, [".home", [["a.txt", "Mira left."]]])
    begun.value.finished()
    screen.page.get_by_label("Label", exact=True).fill("person")
    screen.shows("Reading the files")
    process.kill()
    process.communicate()
    assert list(tmp_path.rglob("a.txt"))
    screen.page.get_by_label("The project's name").fill("Ours")
    serve(f"--projects={tmp_path}", "--port", str(urlsplit(url).port))
    screen.shows("alframe no longer has these files")
    expect(screen.page.get_by_label("Label", exact=True)).to_have_value("person")
    assert not list(tmp_path.iterdir())
