"""The screen in a real browser."""

import logging
import socket
import threading
from pathlib import Path
from urllib.parse import quote, urlencode

import pytest
from werkzeug import Response
from werkzeug.serving import make_server

from alframe.project import Project
from alframe.project.labelling import Labelling
from alframe.web import create_app

playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the extra 'test'")
expect = playwright.expect
expect.set_options(timeout=30_000)
WATCH = Path(__file__).with_name("watch.js")
WINDOW = 1280, 720
READING_MS = 330  # the page takes no answer sooner
POLL_MS = 2000  # between its requests for news
TAB_OF = {"Search": "documents", "Files": "documents", "New": "results", "Download": "results"}
TAB_OF |= dict.fromkeys(("Review", "Team", "History"), "progress")
MARKS = """marks => marks.map(mark => {
  const words = mark.cloneNode(true);
  words.querySelectorAll('.tag').forEach(tag => tag.remove());
  return [words.textContent, mark.querySelector(':scope > .tag').textContent];
})"""


class Port:
    """One address for all the tests, so that the browser keeps the page's files. With no `app`, nothing answers."""

    def __init__(self):
        self.app, self.lock = None, threading.Lock()
        self.server = make_server("127.0.0.1", 0, self, threaded=True)
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def __call__(self, environ, start_response):
        with self.lock:
            if not self.app:
                environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
                raise ConnectionAbortedError
            response = Response.from_app(self.app, environ, buffered=True)
        if environ["PATH_INFO"].startswith("/static/"):
            response.headers["Cache-Control"] = "max-age=3600"
        return response(environ, start_response)


class Site:
    """A project's screen, which can be stopped and started again."""

    def __init__(self, port, folder, token=None):
        self._port, self.folder, self.token = port, folder, token
        self.url = f"http://127.0.0.1:{port.server.port}/"
        self.start()

    def start(self):
        self.labelling = Labelling(Project.open(self.folder))
        self._port.app = create_app(self.labelling, self.token)

    def stop(self):
        with self._port.lock:
            if self._port.app:
                self._port.app = None
                self.labelling.close()
                self.labelling.project.close()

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

    in_front = None

    def __init__(self, page, site):
        self._page, self.site = page, site

    @property
    def page(self):
        if Screen.in_front is not self:  # a tab behind another draws once a second, and each click would wait for that
            Screen.in_front = self
            self._page.bring_to_front()
        return self._page

    def go(self, view, **params):
        self.page.evaluate("address => { location.hash = address; }", f"{view}?{urlencode(params)}".rstrip("?"))
        self.page.wait_for_selector(f"main[data-view={view}] h1")
        self.settle()

    def visit(self, view):
        """Through the tabs."""
        if tab := TAB_OF.get(view):
            self.page.locator(f"header nav a[href='#{tab}']").click()
        self.page.locator(f"{'.within' if tab else 'header nav'} a[href='#{view.lower()}']").click()
        self.page.wait_for_selector(f"main[data-view={view.lower()}] h1")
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
        self.page.evaluate("watch.quiet()")

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)
            if key in ("Enter", "u", "s", "z", "Tab"):
                self.settle()
        self.settle()

    def read(self):
        self.page.evaluate(f"watch.letPass({READING_MS})")

    def poll(self):
        self.page.evaluate(f"watch.letPass({POLL_MS})")

    def accept(self):
        self.read()
        self.press("Enter")

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).last.click()
        self.settle()

    def word(self, text):
        return self.page.locator(".editor :is(.reading, .sheet) .word").get_by_text(text, exact=True).first

    def mark(self, word, key):
        """Chooses a label by its key, and clicks a word."""
        self.press(key)
        self.word(word).click()
        self.settle()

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

    @property
    def selected(self):
        return " ".join(self.page.locator(":is(.selection, .chosen) .word").all_text_contents())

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
        self.page.evaluate("watch.losesReply = true")


@pytest.fixture(scope="session")
def port():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    yield (port := Port())
    port.server.shutdown()
    port.server.server_close()


@pytest.fixture
def host(port):
    """Serves a project's folder."""
    sites = []
    yield lambda *given: sites.append(Site(port, *given)) or sites[-1]
    for site in sites:
        site.stop()


@pytest.fixture
def site(host, make, no_model):
    """Makes a project, and serves it with no model."""
    return lambda *given, **options: host(make(*given, **options))


@pytest.fixture(scope="session")
def profile(browser):
    """The tests share its tabs, since a new window costs more than most of them do."""
    context = browser.new_context()
    context.add_init_script(path=WATCH)
    yield context
    context.close()


@pytest.fixture
def look(profile):
    """Opens the screen in a tab. A test fails if a page throws an error, or tries to reach another site."""
    tabs, faults = [], []

    def fail(error):
        faults.append(error.error)

    def look(site, person="ann", size=WINDOW, url=None):
        tabs.append(page := next((idle for idle in profile.pages if idle not in tabs), None) or profile.new_page())
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.goto(f"{url or site.url}#as={quote(person or '')}")
        page.wait_for_selector("main h1" if person else "dialog")
        screen = Screen(page, site)
        screen.settle()
        return screen

    profile.on("weberror", fail)
    yield look
    for page in tabs:
        page.goto("about:blank")
    profile.clear_cookies()
    profile.remove_listener("weberror", fail)
    assert not faults
