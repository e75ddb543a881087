import pytest

from alframe import AlframeError

STORY = "<h1>A <b>tr</b>ip</h1><p>Mira rode\n   to <a href=t>Tartu</a><sup><a href=#n>1</a></sup> &amp; back.<br>Twice."
TEXT = "A trip\n\nMira rode to Tartu & back.\nTwice."
MENU = '<a href="/">Home</a> <a href="/about">About us</a>'


@pytest.mark.parametrize(
    "body",
    [
        f"<header>{MENU}</header><nav>{MENU}</nav><main>{STORY}</main><div>Subscribe</div><footer>Acme</footer>",
        f"<header><h1>{MENU}</h1></header>{STORY}<aside>Related</aside><footer>Acme</footer>",
        f'<div id="top-menu">{MENU}</div><div class="with-sidebar">{STORY}</div><div class="site-footer">Acme</div>',
        f'<form><div role="navigation">{MENU}</div>{STORY}<button>Send</button></form>',
        f'<script>let a = "<p>no"</script><!-- no -->{STORY}<p hidden>no<p style="display:none">no<style>p{{}}</style>',
    ],
)
def test_only_the_content_is_read(documents, body):
    [document] = documents("a.html", f"<!DOCTYPE html><html><head><title>Acme</title></head><body>{body}</body></html>")
    assert (document.text, document.meta) == (TEXT, {"id": "a", "title": "Acme"})


def test_lists_tables_and_an_articles_own_header_stay(documents):
    page = (
        "<article><header>By Mira</header><ul><li>Oslo<li><a href=x>Riga</a></ul></article>"
        "<table><tr><td>Pune<td>Graz</table><pre>a  b\nc</pre>10 km<sup>2</sup>"
    )
    paragraphs = ["By Mira", "Oslo", "Riga", "Pune", "Graz", "a  b\nc", "10 km²"]
    assert documents("a.htm", page)[0].text.split("\n\n") == paragraphs


@pytest.mark.parametrize(
    ("declared", "saved"), [("", "utf-8"), ("iso-8859-1", "cp1252"), ("iso-8859-1", "utf-8"), ("utf-8", "utf-8-sig")]
)
def test_the_encoding_is_found(documents, declared, saved):
    page = f'<html><head><meta charset="{declared}"></head><p>“Tõnu”</p></html>'
    assert documents("a.html", page.encode(saved))[0].text == "“Tõnu”"


def test_an_undeclared_encoding_is_asked_for(documents):
    with pytest.raises(AlframeError, match="--encoding"):
        documents("a.html", "<p>Tõnu</p>".encode("cp1252"))
    assert documents("a.html", "<p>Tõnu</p>".encode("cp1252"), encoding="cp1252")[0].text == "Tõnu"


def test_a_page_is_known_by_its_start_whatever_its_name(documents):
    assert documents("a.txt", f"<!doctype html>{STORY}")[0].text == TEXT


def test_a_page_that_scripts_fill_says_so(documents):
    with pytest.raises(AlframeError, match="scripts"):
        documents("a.html", '<html><body><div id="app"></div><script src="app.js"></script></body></html>')
