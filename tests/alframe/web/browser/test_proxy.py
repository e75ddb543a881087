"""A colleague on another machine: a token, and a proxy in between."""

import threading

import pytest
from werkzeug.exceptions import NotFound
from werkzeug.middleware.http_proxy import ProxyMiddleware
from werkzeug.serving import make_server

TOKEN = "a-token-of-the-tests"


@pytest.fixture
def proxied(make, host, no_model):
    """The site, and its address behind a proxy that passes the Host header on."""
    site = host(make(["Mira left Tartu", "Jaan left Riga"]), TOKEN)
    app = ProxyMiddleware(NotFound(), {"/": {"target": site.url, "host": None}})
    app.targets = {"/": next(iter(app.targets.values()))}  # it would make the prefix "//"
    proxy = make_server("127.0.0.1", 0, app)
    threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
    yield site, f"http://127.0.0.1:{proxy.port}/"
    proxy.shutdown()
    proxy.server_close()


def test_a_second_person_comes_in_with_the_token_through_a_proxy(proxied, browser, look):
    site, address = proxied
    stranger = browser.new_page()
    assert stranger.goto(address).status == 401
    assert "token" in stranger.locator("body").text_content() and "{" not in stranger.locator("body").text_content()
    stranger.close()
    bob = look(site, "bob", url=f"{address}?token={TOKEN}")
    ann = look(site, "ann", url=f"{site.url}?token={TOKEN}")
    assert bob.page.url == address
    for screen in (ann, bob):
        screen.press("w Home 3 Enter")
    assert site.mentions() == [("Mira", "PER"), ("Jaan", "PER")]
