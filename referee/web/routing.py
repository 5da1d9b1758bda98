"""Route tables, and their conversion to Starlette routers. No URL is ever turned into a file path."""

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
#: A request whose body stalls for this long times out.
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
MOUNT = "MOUNT"

Routes = Mapping[tuple[str, str], Callable[[Any], Any]]
"""Handlers by method and path. Each returns a response or a JSON value (None for `{}`), or raises `InputError`.

A plain function runs in a thread, and gets a GET's query as a dict or a POST's JSON. An `async` one gets the request,
whose body is application/octet-stream.
"""


class Reply(Response):
    """A response. With None as its body, it has status 204."""

    def __init__(self, body: bytes | None, type: str = "application/octet-stream", status: int = HTTPStatus.OK) -> None:
        super().__init__(body, HTTPStatus.NO_CONTENT if body is None else status, media_type=type)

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


def command(action: Callable[..., object], *names: str) -> Callable[[Any], None]:
    """A POST handler that calls `action` with those text fields of the body, and returns nothing."""

    def handle(body: Any) -> None:
        action(*(text_in(body, name) for name in names))

    return handle


async def body_of(request: Request, max_bytes: int) -> bytes:
    too_long = InputError(f"A request may hold {max_bytes} bytes at most. Send less at a time.")
    if int(request.headers.get("Content-Length", 0)) > max_bytes:
        raise too_long
    body, chunks = bytearray(), request.stream()
    try:
        while chunk := await asyncio.wait_for(anext(chunks), STALLED_S):
            body += chunk
            if len(body) > max_bytes:
                raise too_long
    except TimeoutError:
        raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, "The request stalled. Send it again.") from None
    return bytes(body)


def page(name: str | Path) -> Callable[[Any], Reply]:
    """A handler that sends this file. A relative path is in `static/`."""
    file = STATIC / name
    return lambda _: Reply(file.read_bytes(), TYPES[file.suffix])


def common_routes() -> Routes:
    """The routes of every server: static files, catalogues, "How to play", and whether pages may offer changes."""
    files = {file.relative_to(STATIC).as_posix(): file for file in STATIC.rglob("*") if file.suffix in TYPES}
    files |= {f"languages/{file.name}": file for file in languages.FOLDER.glob("*.json")}
    return {
        **{("GET", f"/static/{name}"): page(file) for name, file in files.items()},
        ("GET", "/how-to-play/"): page("how-to-play/how-to-play.html"),
        ("GET", "/how-to-play/api/cards"): lambda _: legal_cards(),
        ("GET", "/api/access"): lambda _: {"edit": True},
    }


def read_only(routes: Routes) -> Routes:
    """The same routes with every POST refused, in mounted routes too."""

    def refuse(_: Any) -> Reply:
        message = "This link only watches. To correct or upload, ask for the second QR code on the laptop."
        return Reply.error(message, HTTPStatus.FORBIDDEN, cause="watch_only")

    def wrap(method: str, route: Callable[[Any], Any]) -> Callable[[Any], Any]:
        if method == MOUNT:
            return lambda found: read_only(route(found))
        return route if method == "GET" else refuse

    wrapped = {key: wrap(key[0], route) for key, route in routes.items()}
    return wrapped | {("GET", "/api/access"): lambda _: {"edit": False}}


def router(routes: Routes) -> Router:
    return Router(
        [
            Mount(path, partial(_mount, route))
            if method == MOUNT
            else Route(path, partial(_respond, route), methods=[method])
            for (method, path), route in routes.items()
        ]
    )


async def _mount(find: Callable[[Any], Routes], scope: Scope, receive: Receive, send: Send) -> None:
    await router(await run_in_threadpool(find, scope["path_params"]))(scope, receive, send)


async def _respond(route: Callable[[Any], Any], request: Request) -> Response:
    streamed, reading = iscoroutinefunction(route), request.method == "GET"
    # Against CSRF: forms can send neither type, and other origins' scripts need a CORS preflight, which always fails.
    kind = "application/octet-stream" if streamed else "application/json"
    if not reading and request.headers.get("Content-Type", "").partition(";")[0].strip().lower() != kind:
        raise HTTPException(HTTPStatus.FORBIDDEN, f"Changes are accepted only as {kind}.")
    if streamed:
        result = await route(request)
    elif reading:
        result = await run_in_threadpool(route, dict(request.query_params))
    else:
        body = await body_of(request, MAX_BODY_BYTES)
        result = await run_in_threadpool(route, parse_line(body.decode(errors="replace")))
    return result if isinstance(result, Response) else Reply.json({} if result is None else result)
