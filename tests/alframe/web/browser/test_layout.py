"""Small windows. At 200% zoom, a window has half as many pixels each way."""

import pytest

TEXT = "It rained. " * 9 + "Yesterday Mira Kask rode from New Tartu to Riga with Jaan. It rained again."
IS_UNCOVERED = """element => [...element.getClientRects()].every(box =>
  [box.top + 2, box.bottom - 2].every(y => element.contains(document.elementFromPoint(box.left + box.width / 2, y))))"""


@pytest.mark.parametrize("size", [(640, 360), (195, 380)])
def test_the_instruction_is_in_sight_and_nothing_scrolls_sideways(site, look, size):
    screen = look(site([TEXT], ["person", "organisation", "place"]), size=size)
    screen.ask("Riga")
    assert screen.page.locator(".prompt h1").evaluate(IS_UNCOVERED)
    screen.press("Home 1")
    for view in ("document", "documents", "search", "history", "team", "progress", "download", "settings", "label"):
        screen.go(view, **{"document": {"id": 0}, "search": {"q": "Riga"}}.get(view, {}))
        assert screen.page.evaluate("document.documentElement.scrollWidth") == size[0], view
    screen.shows("Not saved yet")
    screen.page.evaluate("scrollTo(0, 300)")
    assert screen.page.locator(".choice").first.evaluate(IS_UNCOVERED)
