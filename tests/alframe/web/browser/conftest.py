"""The screen in a real browser."""

import logging
import shutil
import threading
from urllib.parse import urlencode

import pytest
from werkzeug.serving import make_server

from alframe.project import Project
from alframe.project.labelling import Labelling
from alframe.web import create_app

playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the extra 'test'")
expect = playwright.expect
expect.set_options(timeout=30_000)
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
READING_MS = 330  # the page takes no answer sooner
MARKS = """marks => marks.map(mark => {
  const words = mark.cloneNode(true);
  words.querySelectorAll('.tag').forEach(tag => tag.remove());
  return [words.textContent, mark.querySelector(':scope > .tag').textContent];
})"""


class Site:
    """A project's screen on a port, which it keeps when it is started again."""

    def __init__(self, folder, token=None):
        self.folder, self.token, self.port, self._server = folder, token, 0, None
        self.start()

    def start(self):
        self.labelling = Labelling(Project.open(self.folder))
        app = create_app(self.labelling, self.token)
        self._server = make_server("127.0.0.1", self.port, app)  # one request at a time, so `stop` cuts none short
        self.port, self.url = self._server.port, f"http://127.0.0.1:{self._server.port}/"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self.labelling.close()
            self.labelling.project.close()
            self._server = None

    def mentions(self, person=None):
        """The words and labels in the export."""
        with Project.open(self.folder) as project:
            return [(d.text[a:b], label) for d in project.documents(person=person) for a, b, label in d.spans]

    def labelled(self):
        """The stretches that the export counts as read."""
        with Project.open(self.folder) as project:
            return [d.text[start:end].strip() for d in project.documents() for start, end in d.labelled]

    def answers(self):
        with Project.open(self.folder) as project:
            return project.log.answers


class Screen:
    """One person's tab."""

    def __init__(self, page, site):
        self.page, self.site = page, site

    def go(self, view, **params):
        self.page.evaluate("address => { location.hash = address; }", f"{view}?{urlencode(params)}".rstrip("?"))
        self.page.wait_for_selector(f"main[data-view={view}] h1")
        self.settle()

    def visit(self, tab):
        self.page.get_by_role("link", name=tab, exact=True).click()
        self.page.wait_for_selector(f"main[data-view={tab.lower()}] h1")
        self.settle()

    def ask(self, words, document=0):
        """Opens a question about the first place with these words."""
        start = self.site.labelling.project.layout.documents[document].text.index(words)
        self.go("label", document=document, start=start, end=start + len(words))

    def reload(self):
        self.page.reload()
        self.page.wait_for_selector("main h1")
        self.settle()

    def settle(self):
        """Waits until the page has its replies, and has drawn them."""
        quiet = "() => new Promise(done => setTimeout(() => done(!window.underWay), 15))"
        while not (self.page.evaluate(quiet) and self.page.evaluate(quiet)):
            pass

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)
            if key in ("Enter", "u", "s", "z", "Tab"):
                self.settle()
        self.settle()

    def read(self):
        self.page.wait_for_timeout(READING_MS)

    def accept(self):
        self.read()
        self.press("Enter")

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).last.click()
        self.settle()

    def word(self, text):
        return self.page.locator(".editor :is(.reading, .sheet) .word").get_by_text(text, exact=True).first

    def mark(self, word, key):
        """Clicks a word, and gives it a label by its key."""
        self.word(word).click()
        self.press(key)

    def drag(self, start, end):
        for element, act in ((start, self.page.mouse.down), (end, self.page.mouse.up)):
            box = element.bounding_box()
            self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            act()
        self.settle()

    def drag_edge(self, of, edge, word):
        box = self.page.locator(f"{of} > .handle[data-edge={edge}]").bounding_box()
        beside = (7 if of == ".range" else 3) * (1 if edge == "end" else -1)
        self.page.mouse.move(box["x"] + beside, box["y"] + box["height"] / 2)
        self.page.mouse.down()
        self.word(word).hover(force=True)
        self.page.mouse.up()
        self.settle()

    def marks(self, within=":is(.area .range, .sheet)"):
        return [tuple(mark) for mark in self.page.eval_on_selector_all(f"{within} mark", MARKS)]

    @property
    def range(self):
        return " ".join(self.page.locator(":is(.area, .sheet) .range .word").all_text_contents())

    @property
    def rows(self):
        return self.page.locator(".rows li")

    def shows(self, text):
        expect(self.page.locator("body")).to_contain_text(text)

    def hides(self, text):
        expect(self.page.locator("body")).not_to_contain_text(text)

    def lose_reply(self):
        """The next answer reaches the server, and its reply does not come back."""
        self.page.evaluate("window.losesReply = true")


# Counts the requests that are under way, and stands in for a network that loses or delays a reply.
WATCH = """
const send = window.fetch;
window.underWay = 0;
window.fetch = async (address, options) => {
  window.underWay++;
  try {
    const response = await send(address, options);
    await response.clone().arrayBuffer();
    if (address.endsWith('/answer')) {
      await window.delay;
      if (window.losesReply) throw (window.losesReply = false, new TypeError('lost'));
    }
    return response;
  } finally {
    window.underWay--;
  }
};
"""


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def host():
    """Serves a project's folder."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    sites = []
    yield lambda *given: sites.append(Site(*given)) or sites[-1]
    for site in sites:
        site.stop()


@pytest.fixture
def site(host, make, no_model):
    """Makes a project, and serves it with no model."""
    return lambda *given, **options: host(make(*given, **options))


@pytest.fixture
def look(browser):
    """Opens a tab. All of a test's tabs are in one browser profile."""
    context, faults = browser.new_context(), []
    context.add_init_script(WATCH)

    def look(site, person="ann", size=None, url=None):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "blob:")) or faults.append(sent.url))
        if size:
            page.set_viewport_size({"width": size[0], "height": size[1]})
        if person:
            page.add_init_script(
                f"sessionStorage.getItem('alframe-person') ?? sessionStorage.setItem('alframe-person', {person!r})"
            )
        page.goto(url or site.url)
        page.wait_for_selector("main h1" if person else "dialog")
        screen = Screen(page, site)
        screen.settle()
        return screen

    yield look
    context.close()
    assert not faults
