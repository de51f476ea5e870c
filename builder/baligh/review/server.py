"""The review page's server. It listens on loopback, and answers only its own page."""

import gc
import socket
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec
from aiohttp import web

from baligh.errors import BalighError
from baligh.executors import without_cycle_collection
from baligh.review.desk import Changed, Desk, Sent

_PAGE = Path(__file__).with_name("page")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def _json(value: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), status=status, content_type="application/json")


@web.middleware
async def _own_page_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    # The host stops a rebound DNS name; the origin and the content type stop another site's form or script.
    origin = f"http://{request.host}"
    if request.url.host not in ("127.0.0.1", "localhost") or request.headers.get("Origin", origin) != origin:
        raise web.HTTPForbidden
    if request.method == "POST" and request.content_type != "application/json":
        raise web.HTTPForbidden
    response: web.StreamResponse
    try:
        response = await handler(request)
    except Changed:
        response = _json({"error": "changed"}, 409)
    except (ValueError, LookupError, msgspec.DecodeError) as error:
        response = _json({"error": str(error)}, 400)
    except (BalighError, OSError) as error:
        response = _json({"error": str(error)}, 503)
    response.headers.update(_HEADERS)
    return response


def _serving(path: Path) -> Handler:
    async def handler(_: web.Request) -> web.Response:
        return web.Response(body=path.read_bytes(), content_type=_TYPES[path.suffix], charset="utf-8")

    return handler


def application(desk: Desk) -> web.Application:
    def answering(answer: Callable[[Mapping[str, str]], Any]) -> Handler:
        async def handler(request: web.Request) -> web.Response:
            desk.keep_up()
            return _json(answer(request.query))

        return handler

    async def decide(request: web.Request) -> web.Response:
        sent = msgspec.json.decode(await request.read(), type=Sent)
        desk.keep_up()
        desk.decide(sent)
        return _json({"saved": True})

    app = web.Application(middlewares=[_own_page_only], client_max_size=1 << 16)
    views = {"records": desk.records, "refusals": desk.refusals, "audit": desk.audit, "page": desk.page}
    app.add_routes(
        [
            web.get("/", _serving(_PAGE / "index.html")),
            *(web.get(f"/{path.name}", _serving(path)) for path in _PAGE.iterdir() if path.suffix in _TYPES),
            *(web.get(f"/api/{name}", answering(view)) for name, view in views.items()),
            web.get("/api/words", answering(lambda _: desk.words())),
            web.get("/api/version", answering(lambda _: {"version": desk.version})),
            web.post("/api/decisions", decide),
        ]
    )
    return app


def serve(release: Path, port: int, reviewer: str, announce: Callable[[str], None]) -> None:
    with without_cycle_collection():
        app = application(Desk(release, reviewer))
    gc.freeze()  # or a collection would walk the whole index in the middle of a search
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise BalighError(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from None
    announce(f"http://127.0.0.1:{listener.getsockname()[1]}/")
    web.run_app(app, sock=listener, print=None, access_log=None)
