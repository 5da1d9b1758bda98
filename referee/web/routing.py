"""Tables of routes, and how Starlette answers from them. No address ever names a file."""

import asyncio
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route, Router
from starlette.types import Receive, Scope, Send

from referee import languages
from referee.app.review.game import legal_cards
from referee.errors import InputError
from referee.record import fields
from referee.record.reader import parse_line

#: A correction takes a few hundred bytes.
MAX_BODY_BYTES = 16 * 1024
#: A request whose body stands still for this long is given up.
STALLED_S = 20.0
STATIC = Path(__file__).parent / "static"
TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".json": "application/json",
}
#: In place of a method: the route gets the path's parameters, and returns the `Routes` below that path.
BELOW = "BELOW"

Routes = Mapping[tuple[str, str], Callable[[Any], Any]]
"""By method and path. A route returns a Starlette response, and may raise `InputError`.

A plain function runs in a thread, and gets a GET's query as a dict or a POST's JSON. An `async` one gets the request,
whose body is application/octet-stream, and reads as much of it as it will take.
"""


class Reply(Response):
    def __init__(self, body: bytes, type: str = "application/octet-stream", status: int = HTTPStatus.OK) -> None:
        super().__init__(body, status, media_type=type)

    @classmethod
    def json(cls, document: Any, status: int = HTTPStatus.OK) -> "Reply":
        return cls(json.dumps(document).encode(), "application/json", status)

    @classmethod
    def redirect(cls, url: str) -> "Reply":
        reply = cls(b"", status=HTTPStatus.SEE_OTHER)
        reply.headers["Location"] = url
        return reply

    @classmethod
    def error(cls, message: str, status: int, cause: str | None = None) -> "Reply":
        return cls.json(InputError(message, cause=cause).explained(), status)


def number_in(query: Mapping[str, str], name: str) -> float:
    with suppress(KeyError, ValueError):
        return fields.seconds(float(query[name]))
    raise InputError(f'"{name}" is not a number. Add it to the address, as in ?{name}=3.')


def text_in(body: Any, name: str) -> str:
    return fields.read_object(body, {name: fields.text}, {})[name]


def command(action: Callable[..., object], *names: str, optional: str | None = None) -> Callable[[Any], Reply]:
    """The route that calls `action` with the texts of those names in a POST, and has nothing to answer."""

    def obey(body: Any) -> Reply:
        last = [fields.read_object(body, {}, {optional: fields.text}).get(optional)] if optional else []
        action(*(text_in(body, name) for name in names), *last)
        return Reply.json({})

    return obey


async def body_of(request: Request, most_bytes: int) -> bytes:
    too_long = InputError(f"A request may hold {most_bytes} bytes at most. Send less at a time.")
    if int(request.headers.get("Content-Length", 0)) > most_bytes:
        raise too_long
    body, chunks = bytearray(), request.stream()
    try:
        while chunk := await asyncio.wait_for(anext(chunks), STALLED_S):
            body += chunk
            if len(body) > most_bytes:
                raise too_long
    except TimeoutError:
        raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, "The request stalled. Send it again.") from None
    return bytes(body)


def page(name: str | Path) -> Callable[[Any], Reply]:
    """The route that sends this file of `static/`."""
    file = STATIC / name
    return lambda _: Reply(file.read_bytes(), TYPES[file.suffix])


def static_routes() -> Routes:
    """The scripts, styles, icons and catalogues, and the page that teaches the game."""
    files = [*STATIC.iterdir(), *languages.FOLDER.iterdir()]
    return {
        **{("GET", f"/static/{file.name}"): page(file) for file in files if file.suffix in TYPES},
        ("GET", "/how-to-play/"): page("how-to-play.html"),
        ("GET", "/how-to-play/api/cards"): lambda _: Reply.json(legal_cards()),
    }


def access_routes(edit: bool) -> Routes:
    """Tells the pages whether to offer changes."""
    return {("GET", "/api/access"): lambda _: Reply.json({"edit": edit})}


def read_only(routes: Routes) -> Routes:
    """The same routes, with every POST refused, below them too."""

    def refuse(_: Any) -> Reply:
        message = "This link only watches. To correct or upload, ask for the second QR code on the laptop."
        return Reply.error(message, HTTPStatus.FORBIDDEN, cause="watch_only")

    def guarded(method: str, route: Callable[[Any], Any]) -> Callable[[Any], Any]:
        if method == BELOW:
            return lambda found: read_only(route(found))
        return route if method == "GET" else refuse

    return {key: guarded(key[0], route) for key, route in routes.items()} | dict(access_routes(edit=False))


def router(routes: Routes) -> Router:
    return Router(
        [
            Mount(path, partial(_descend, route))
            if method == BELOW
            else Route(path, partial(_answer, route), methods=[method])
            for (method, path), route in routes.items()
        ]
    )


async def _descend(find: Callable[[Any], Routes], scope: Scope, receive: Receive, send: Send) -> None:
    await router(await run_in_threadpool(find, scope["path_params"]))(scope, receive, send)


async def _answer(route: Callable[[Any], Any], request: Request) -> Response:
    streamed, reading = iscoroutinefunction(route), request.method == "GET"
    # Forms can send neither kind, and scripts of other origins must first ask for a permission that is never given.
    kind = "application/octet-stream" if streamed else "application/json"
    if not reading and request.headers.get("Content-Type", "").partition(";")[0].strip().lower() != kind:
        raise HTTPException(HTTPStatus.FORBIDDEN, f"Changes are accepted only as {kind}.")
    if streamed:
        return await route(request)
    if reading:
        return await run_in_threadpool(route, dict(request.query_params))
    return await run_in_threadpool(route, parse_line((await body_of(request, MAX_BODY_BYTES)).decode(errors="replace")))
