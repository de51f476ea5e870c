"""The review page's server. It listens on loopback, and answers only its own page."""

import socket
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import orjson
from aiohttp import web

from baligh.errors import BalighError
from baligh.review.index import Index

_FILES = {"/": "page.html", "/page.css": "page.css", "/page.js": "page.js"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def application(index: Index, reviewer: str) -> web.Application:
    @web.middleware
    async def own_page_only(request: web.Request, handler: Handler) -> web.StreamResponse:
        # The host stops a rebound DNS name; the origin and the content type stop another site's form or script.
        origin = f"http://{request.host}"
        if request.url.host not in ("127.0.0.1", "localhost") or request.headers.get("Origin", origin) != origin:
            raise web.HTTPForbidden
        if request.method == "POST" and request.content_type != "application/json":
            raise web.HTTPForbidden
        try:
            response = await handler(request)
        except (ValueError, LookupError, TypeError):
            raise web.HTTPBadRequest from None
        response.headers.update(_HEADERS)
        return response

    def answering(answer: Callable[[web.Request], Any]) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            return web.Response(body=orjson.dumps(answer(request)), content_type="application/json")

        return handle

    async def file(request: web.Request) -> web.FileResponse:
        return web.FileResponse(Path(__file__).with_name(_FILES[request.path]))

    async def decide(request: web.Request) -> web.Response:
        sent = await request.json()
        index.decide(int(sent["number"]), sent["key"], sent["decision"], reviewer, bool(sent.get("audit")))
        return web.json_response({"saved": True})

    app = web.Application(middlewares=[own_page_only], client_max_size=4096)
    app.add_routes(
        [
            *(web.get(path, file) for path in _FILES),
            web.get("/api/records", answering(lambda request: index.select(request.query))),
            web.get(
                r"/api/page/{number:\d{1,9}}", answering(lambda request: index.page(int(request.match_info["number"])))
            ),
            web.get("/api/refusals", answering(lambda request: index.refusals(request.query))),
            web.get("/api/audit", answering(lambda _: index.audit())),
            web.post("/api/decisions", decide),
        ]
    )
    return app


def serve(release: Path, port: int, reviewer: str, announce: Callable[[str], None]) -> None:
    app = application(Index(release), reviewer)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise BalighError(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from None
    announce(f"http://127.0.0.1:{listener.getsockname()[1]}/")
    web.run_app(app, sock=listener, print=None, access_log=None)
