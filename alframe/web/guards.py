"""Who may reach the screen or the server, and how they are refused."""

import hashlib
import ipaddress
import secrets
from urllib.parse import urlsplit

from flask import Flask, abort, redirect, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from alframe.errors import AlframeError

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
            abort(403, "Another site sent this request. Use alframe's own page.")
        if token:
            return _check_token(token)
        if not is_loopback(_host_name()):
            abort(403, "alframe does not go by this name. Use the address that it printed, or start it with --host.")
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(AlframeError)
    def refuse(error: AlframeError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 400

    @app.errorhandler(HTTPException)
    def fail(error: HTTPException) -> Response | tuple[dict[str, str | None], int]:
        is_person = request.accept_mimetypes.best_match(["application/json", "text/html"]) == "text/html"
        if request.path == "/" and is_person:  # who has no page yet to show the error
            return Response(error.get_body(), error.code, mimetype="text/html")
        return {"error": error.description}, error.code or 500


def _host_name() -> str:
    try:
        return urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        return ""


def _check_token(token: str) -> Response | None:
    # Cookies are shared between ports, so each token has a cookie of its own.
    cookie = f"alframe-{hashlib.sha256(token.encode()).hexdigest()[:8]}"
    header = request.authorization
    given = (
        request.args.get("token"),
        None if header is None else header.token or header.password,
        request.cookies.get(cookie),
        request.path.split("/")[1],  # Label Studio's webhooks and INCEpTION can send nothing but an address
    )
    if not any(secrets.compare_digest(one.encode(), token.encode()) for one in given if one):
        abort(401, "alframe needs its token. Use the whole address that it printed, or ask whoever started it.")
    if request.path != "/" or "token" not in request.args:
        return None
    response = redirect("/")  # out of the address bar
    response.set_cookie(cookie, token, httponly=True, samesite="Lax")
    return response
