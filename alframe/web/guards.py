"""Who may reach the screen."""

import hashlib
import ipaddress
import secrets
from urllib.parse import urlsplit

from flask import Flask, abort, redirect, request
from werkzeug import Response

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def guard(app: Flask, token: str | None) -> None:
    """Without a token, only pages that were opened by a loopback name get in. With one, only those who have it."""

    @app.before_request
    def admit() -> Response | None:
        origin, site = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site", "none")
        is_foreign = site not in ("same-origin", "none") or (origin and origin.partition("://")[2] != request.host)
        if is_foreign and (request.method != "GET" or request.path != "/"):  # a link to the page may come from anywhere
            abort(403, "Another site sent this request. Use the screen's own page.")
        if token:
            return _check_token(token)
        if not is_loopback(_host_name()):
            abort(403, "This address is not the screen's. Open the one that `alframe annotate` printed.")
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response


def _host_name() -> str:
    try:
        return urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        return ""


def _check_token(token: str) -> Response | None:
    # Cookies are shared between ports, so each token has a cookie of its own.
    cookie = f"alframe-{hashlib.sha256(token.encode()).hexdigest()[:8]}"
    bearer = request.authorization.token if request.authorization else None
    given = request.args.get("token") or bearer or request.cookies.get(cookie, "")
    if not secrets.compare_digest(given.encode(), token.encode()):
        abort(401, "This screen needs its token. Open the whole address that `alframe annotate` printed.")
    if request.path != "/" or "token" not in request.args:
        return None
    response = redirect("/")  # out of the address bar
    response.set_cookie(cookie, token, httponly=True, samesite="Lax")
    return response
