"""A small HTTP server, on loopback unless told otherwise. It answers from a table of routes, never from a path."""

import errno
import json
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl

from referee.errors import InputError
from referee.record import fields
from referee.record.text import parse_line

from .guard import HEADERS, Invitation, refusal

LOOPBACK = "127.0.0.1"
#: The same port every time, if it is free, so that links to rounds keep working.
USUAL_PORT = 8642
#: A correction takes a few hundred bytes.
MAX_BODY_BYTES = 16 * 1024
STOP_WITHIN_S = 0.1
STATIC = Path(__file__).parent / "static"
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@dataclass(frozen=True)
class Reply:
    body: bytes
    type: str = "application/octet-stream"
    status: HTTPStatus = HTTPStatus.OK

    @classmethod
    def json(cls, document: Any, status: HTTPStatus = HTTPStatus.OK) -> "Reply":
        return cls(json.dumps(document).encode(), "application/json", status)

    @classmethod
    def error(cls, message: str, status: HTTPStatus) -> "Reply":
        return cls.json({"error": message}, status)


Routes = Mapping[tuple[str, str], Callable[[Any], Reply]]
"""By method and path. A route gets a GET's query as a dict or a POST's JSON, and may raise `InputError`."""


def number_in(query: Mapping[str, str], name: str) -> float:
    with suppress(KeyError, ValueError):
        return fields.seconds(float(query[name]))
    raise InputError(f'"{name}" is not a number. Add it to the address, as in ?{name}=3.')


def static_routes(page: str) -> Routes:
    """The scripts, styles and icons, and that page at the root."""

    def send(file: Path, _: Any) -> Reply:
        return Reply(file.read_bytes(), f"{TYPES[file.suffix]}; charset=utf-8")

    files = {f"/static/{file.name}": file for file in STATIC.iterdir() if file.suffix in TYPES} | {"/": STATIC / page}
    return {("GET", path): partial(send, file) for path, file in files.items()}


class Server(ThreadingTCPServer):
    """Takes its port at once, so that a busy one is reported before any long work. Set `routes`, then serve."""

    daemon_threads = True
    request_queue_size = 64  # A page asks for all its modules at once.
    allow_reuse_address = os.name != "nt"  # On Windows it would let two servers share a port.

    def __init__(self, port: int | None = None, invitation: Invitation | None = None) -> None:
        """With an `invitation`, it listens at that address instead, and only to those who have its token."""
        self.routes: Routes = {}
        self.invitation = invitation
        self._host = invitation.address if invitation else LOOPBACK
        try:
            super().__init__((self._host, USUAL_PORT if port is None else port), _Handler)
        except OSError as error:
            if port is not None:
                cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
                raise InputError(f"Port {port} {cause}. Choose another, or leave out --port.") from None
            super().__init__((self._host, 0), _Handler)

    @property
    def url(self) -> str:
        query = f"?token={self.invitation.token}" if self.invitation else ""
        return f"http://{self._host}:{self.server_address[1]}/{query}"

    @contextmanager
    def in_background(self) -> Iterator[None]:
        threading.Thread(target=self.serve_forever, args=(STOP_WITHIN_S,), name="server", daemon=True).start()
        try:
            yield
        finally:
            self.shutdown()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # Browsers hang up whenever a page is left.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60  # Frees the thread of a connection that a browser opened just in case.

    def do_GET(self) -> None:
        try:
            reply = self._reply()
        except InputError as error:
            reply = Reply.error(str(error), HTTPStatus.BAD_REQUEST)
        self.send_response(reply.status)
        for name, value in {**HEADERS, "Content-Type": reply.type, "Content-Length": str(len(reply.body))}.items():
            self.send_header(name, value)
        if self.server.invitation and reply.status == HTTPStatus.OK:
            self.send_header("Set-Cookie", self.server.invitation.cookie)
        self.end_headers()
        self.wfile.write(reply.body)

    def do_POST(self) -> None:
        self.do_GET()

    def log_message(self, *_: Any) -> None:
        """The terminal is the user's, and stays quiet."""

    def _reply(self) -> Reply:
        path, _, query = self.path.partition("?")
        body = self._body()  # Hanging up on unread bytes would lose the answer.
        if reason := refusal(self.command, path, query, self.headers, self.server.invitation):
            return Reply.error(reason, HTTPStatus.FORBIDDEN)
        if not (route := self.server.routes.get((self.command, path))):
            return Reply.error("There is nothing at this address.", HTTPStatus.NOT_FOUND)
        return route(dict(parse_qsl(query)) if self.command == "GET" else parse_line(body.decode(errors="replace")))

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or float(length) > MAX_BODY_BYTES:
            raise InputError(f"A request may hold {MAX_BODY_BYTES} bytes at most. Send one correction at a time.")
        return self.rfile.read(int(length))
