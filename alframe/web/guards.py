"""Who may reach the screen or the server, and how they are refused."""

import hashlib
import ipaddress
import re
import secrets
from collections.abc import Callable
from urllib.parse import quote, urlsplit

from flask import Flask, abort, g, redirect, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from alframe.errors import AlframeError
from alframe.web.wording import for_screen

PAGE = re.compile(r"/|/projects/[^/]+/")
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


def guard(app: Flask, token: str | None, guest_token: Callable[[], str | None] = lambda: None) -> None:
    """Without a token, only pages that were opened by a loopback name get in. With one, only those who have it.

    `guest_token` may give another that is good for this request alone. It sets `g.is_guest`.
    """

    @app.before_request
    def admit() -> Response | None:
        origin, site = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site", "none")
        is_foreign = site not in ("same-origin", "none") or (origin and origin.partition("://")[2] != request.host)
        if is_foreign and not _is_page():  # a link to the page may come from anywhere
            abort(403, "Another site sent this request. Use alframe's own page.")
        if token:
            g.is_guest = not _has(token)
            if not (held := guest_token() if g.is_guest else token) or not _has(held):
                abort(401, "alframe needs its token. Use the whole address that it printed, or ask whoever started it.")
            return _into_cookie(held) if _is_page() and "token" in request.args else None
        if not is_loopback(_host_name()):
            abort(403, "alframe does not go by this name. Use the address that it printed.")
        return None

    explain_errors(app)

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response


def explain_errors(app: Flask) -> None:
    @app.errorhandler(AlframeError)
    def refuse(error: AlframeError) -> tuple[dict[str, str], int]:
        return {"error": for_screen(str(error))}, 400

    @app.errorhandler(OSError)
    def disk_failed(error: OSError) -> tuple[dict[str, str], int]:
        return {"error": f"The disk refused: {error.strerror or error}. Check that it is there and has room."}, 507

    @app.errorhandler(HTTPException)
    def fail(error: HTTPException) -> Response | tuple[dict[str, str | None], int]:
        is_person = request.accept_mimetypes.best_match(["application/json", "text/html"]) == "text/html"
        if _is_page() and is_person:  # who has no page yet to show the error
            return Response(error.get_body(), error.code, mimetype="text/html")
        return {"error": error.description}, error.code or 500


def _is_page() -> bool:
    return request.method == "GET" and bool(PAGE.fullmatch(request.path))


def _host_name() -> str:
    try:
        return urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        return ""


def _cookie(token: str) -> str:
    """Cookies are shared between ports, so each token has one of its own."""
    return f"alframe-{hashlib.sha256(token.encode()).hexdigest()[:8]}"


def _has(token: str) -> bool:
    header = request.authorization
    given = (
        request.args.get("token"),
        None if header is None else header.token or header.password,
        request.cookies.get(_cookie(token)),
        request.path.split("/")[1],  # Label Studio's webhooks and INCEpTION can send nothing but an address
    )
    return any(secrets.compare_digest(one.encode(), token.encode()) for one in given if one)


def _into_cookie(token: str) -> Response:
    """Out of the address bar."""
    response = redirect(quote(request.path))
    response.set_cookie(_cookie(token), token, httponly=True, samesite="Lax")
    return response
