"""The screen in Chromium."""

import json
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

import alframe
from alframe.cli import main
from alframe.project import Project

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the extra 'test'").expect
expect.set_options(timeout=30_000)
LONG = "Yesterday Mira Kask rode from New Tartu to Riga with Jaan"
MARKUP = "<img src=x onerror=alert(1)>"


class Screen:
    def __init__(self, page):
        self.page = page

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)

    def send(self, key, answers):
        self.press(key)
        expect(self.page.locator("#answers")).to_have_text(f"{answers} answer{'s' * (answers != 1)}")

    def word(self, text):
        return self.page.locator(".area").get_by_text(text, exact=True)

    def drag(self, start, end):
        start.hover()
        self.page.mouse.down()
        end.hover()
        self.page.mouse.up()

    def visit(self, view):
        self.page.get_by_role("link", name=view, exact=True).click()
        self.page.wait_for_selector(f"[data-view={view.lower()}] > *")

    def ask(self, words):
        """Puts the first occurrence of these words on screen."""
        self.visit("Search")
        self.page.get_by_label("Word or phrase").fill(words)
        self.press("Enter")
        self.page.locator(".rows button").first.click()
        self.page.wait_for_selector(".stage[data-source=search]")

    @property
    def spans(self):
        script = "marks => marks.map(m => [m.querySelector('.words').textContent, m.querySelector('.tag').textContent])"
        return [tuple(span) for span in self.page.eval_on_selector_all(".area .range mark", script)]

    @property
    def range(self):
        return " ".join(self.page.locator(".area .range .token").all_text_contents())


@pytest.fixture
def look(browser):
    context, faults = browser.new_context(), []

    def look(url, person="ann"):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith((url, "blob:")) or faults.append(request.url))
        page.goto(url)
        page.get_by_label("Your name").fill(person)
        page.keyboard.press("Enter")
        page.wait_for_selector(".area .sentence")
        return Screen(page)

    yield look
    context.close()
    assert not faults


def mentions(folder):
    with Project.open(folder) as project:
        return [(d.text[start:end], label) for d in project.documents() for start, end, label in d.spans]


def run(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_from_raw_text_to_predictions(look, serve, tmp_path):
    folder, text = tmp_path / "project", tmp_path / "text.txt"
    text.write_text(f"{LONG}.\nIt rained.\n👩‍🔬 Mira left.\n", encoding="utf-8")
    run("init", folder, text, "--labels", "PER,LOC", "--recipe", "default", "--define", "LOC=A town or city")
    screen = look(serve(folder)[1])
    expect(screen.page.locator(".palette")).to_contain_text("A town or city")

    screen.ask("mira kask")  # by keys
    assert screen.range == "Yesterday Mira Kask rode from New"
    screen.press("1 ArrowRight ArrowRight ArrowRight 2 Shift+ArrowRight ArrowRight 1 Backspace")
    assert screen.spans == [("Mira Kask", "PER"), ("New Tartu", "LOC")]
    screen.press("ArrowUp Alt+ArrowLeft")
    assert screen.spans[1] == ("from New Tartu", "LOC")
    screen.press("z ] Enter")
    screen.page.wait_for_selector(".rows")
    assert mentions(folder) == [("Mira Kask", "PER"), ("New Tartu", "LOC")]

    screen.ask("jaan")  # by mouse, and widening over the earlier answer
    screen.press("x")
    screen.drag(screen.word("Riga"), screen.word("with"))
    screen.drag(screen.page.locator(".area mark.selected [data-edge=end]"), screen.word("Riga"))
    screen.page.locator(".choice", has_text="LOC").click()
    screen.word("Jaan").click()
    screen.page.locator(".choice", has_text="PER").click()
    screen.page.get_by_role("button", name="Whole sentence").click()
    whole = [("Mira Kask", "PER"), ("New Tartu", "LOC"), ("Riga", "LOC"), ("Jaan", "PER")]
    screen.page.reload()
    screen.page.wait_for_selector(".area .sentence")
    assert screen.spans == whole
    screen.send("Enter", 2)
    assert mentions(folder) == whole

    screen.send("u", 1)
    assert (screen.spans, len(mentions(folder))) == (whole, 2)
    screen.page.get_by_label("Remove PER").last.click()
    screen.send("Space", 2)
    assert mentions(folder) == whole[:3]

    screen.ask("👩‍🔬")
    screen.press("x")
    screen.word("Mira").click()
    screen.press("1 Enter")
    screen.page.wait_for_selector(".rows")
    screen.visit("History")
    screen.page.reload()
    expect(screen.page.locator(".rows mark .words").first).to_have_text("Mira")
    screen.page.get_by_role("button", name="Change").nth(1).click()
    screen.word("Jaan").click()
    screen.press("1 Enter")
    screen.page.wait_for_selector(".rows")
    assert mentions(folder) == [*whole, ("Mira", "PER")]

    screen.visit("Progress")
    with screen.page.expect_download() as download:
        screen.page.get_by_role("button", name="Download labels").click()
    run("export", folder, "-o", tmp_path / "labels.jsonl")
    assert download.value.path().read_bytes() == (tmp_path / "labels.jsonl").read_bytes()
    last = [span for document in alframe.read_documents(tmp_path / "labels.jsonl") for span in document.spans][-1]
    assert last.end - last.start == 4
    run("train", folder, "-o", tmp_path / "model")
    run("predict", tmp_path / "model", text, "-o", tmp_path / "tagged.jsonl")
    assert json.loads((tmp_path / "tagged.jsonl").read_text(encoding="utf-8").splitlines()[0])["spans"]


def test_an_answer_stays_on_screen_until_it_is_saved(look, serve, make):
    folder = make(["👩‍🔬 Mira left"])
    process, url = serve(folder)
    screen, faults = look(url), []
    # Set up early: a route can miss a request that follows it at once.
    screen.page.route("**/api/answer", lambda route: faults.pop()(route) if faults else route.continue_())
    screen.word("Mira").click()
    process.kill()
    process.wait()
    screen.press("3 Enter")
    expect(screen.page.get_by_role("alert")).to_contain_text("Not saved. The server does not answer")
    assert screen.spans == [("Mira", "PER")]

    serve(folder, urlsplit(url).port)
    full = {"status": 507, "json": {"error": "The disk is full."}}
    faults.append(lambda route: route.fulfill(**full))
    screen.press("Enter")
    expect(screen.page.get_by_role("alert")).to_contain_text("Not saved. The disk is full.")
    # This time the answer arrives, and the reply does not.
    faults.append(lambda route: (route.fetch(), route.abort()))
    screen.press("Enter")
    expect(screen.page.get_by_role("alert")).to_contain_text("does not answer")
    screen.page.reload()
    expect(screen.page.get_by_role("alert")).to_contain_text("may not be saved")
    screen.press("Enter")
    expect(screen.page.get_by_text("Nothing is left to ask")).to_be_visible()
    expect(screen.page.get_by_role("alert")).to_be_hidden()
    with Project.open(folder) as project:
        assert (project.ledger.last, project.documents()[0].spans) == (1, [(4, 8, "PER")])


def test_markup_stays_text_in_every_view(look, serve, make):
    tokens = alframe.join_tokens([[MARKUP, "left"]])
    document = alframe.Document(tokens.text, meta={"id": MARKUP}, tokens=tokens.tokens, sentences=tokens.sentences)
    folder = make([document], [MARKUP])
    with Project.open(folder) as project:
        project.edit_label(MARKUP, definition=MARKUP, words=[MARKUP])
    screen = look(serve(folder)[1], person=MARKUP)
    assert screen.spans == [(MARKUP, MARKUP)] and screen.page.locator("img").count() == 1  # the logo
    screen.send("Enter", 1)
    for view in ("History", "Browse", "Progress", "Settings", "Review"):
        screen.visit(view)
        assert screen.page.locator("img").count() == 1
        assert MARKUP in screen.page.locator("main").text_content() or view in ("Settings", "Review")


def test_tagging_right_to_left_with_thirty_labels_in_a_narrow_window(look, serve, make):
    folder = make(["ذهبت ميرا إلى تارتو"], [f"T{number}" for number in range(1, 31)], task="pos")
    screen = look(serve(folder)[1])
    screen.page.set_viewport_size({"width": 360, "height": 700})
    screen.press("w x Enter")
    expect(screen.page.get_by_role("alert")).to_contain_text("needs a tag")
    screen.press("ArrowRight ArrowRight ArrowRight 7 8 1 0 3 l T 2 9 Enter")
    assert [label for _, label in screen.spans] == ["T7", "T8", "T30", "T29"]
    assert screen.word("ذهبت").bounding_box()["x"] > screen.word("ميرا").bounding_box()["x"]
    assert screen.page.evaluate("document.documentElement.scrollWidth") == 360
    screen.send("Enter", 1)
    assert mentions(folder)[0] == ("ذهبت", "T7")


def test_search_in_a_row_and_changing_labels(look, serve, make):
    folder = make(["小林住在大阪", "大阪很大", "他去大阪了"])
    screen = look(serve(folder)[1])
    screen.visit("Search")
    screen.page.get_by_label("Word or phrase").fill("大阪")
    screen.press("Enter")
    expect(screen.page.get_by_text("3 occurrences")).to_be_visible()
    screen.page.get_by_label("Label to suggest").select_option(label="Suggest ORG")
    screen.page.get_by_role("button", name="Label 3 in a row").click()
    for number in (1, 2, 3):
        expect(screen.page.locator(".run")).to_contain_text(f"{number} of 3")
        screen.press("Enter")
    expect(screen.page.get_by_text("0 not yet labelled")).to_be_visible()

    screen.visit("Settings")
    screen.page.on("dialog", lambda dialog: dialog.accept())
    screen.page.get_by_label("Merge ORG into").select_option(label="LOC")
    expect(screen.page.locator(".label-form")).to_have_count(2)
    screen.page.get_by_label("Name", exact=True).first.fill("Place")
    screen.press("Tab")
    expect(screen.page.get_by_text("Saved")).to_be_visible()
    assert mentions(folder).count(("大阪", "Place")) == 3
