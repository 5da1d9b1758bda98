"""Starlette on uvicorn, on loopback unless told otherwise."""

import errno
import gc
import socket
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Self

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from referee.errors import InputError, told_to_page

from .guard import Guard, Invitation
from .routes import Reply, Routes, router, static_routes

LOOPBACK = "127.0.0.1"
#: The same port every time, if it is free, so that links to rounds keep working.
USUAL_PORT = 8642
#: On stopping, answers that are under way get this long.
STOP_WITHIN_S = 1
#: A closed TLS connection keeps 256 KiB until a full collection, which Python may put off for thousands of them.
CONNECTIONS_A_COLLECTION = 64


class Server:
    """Takes its port at once, so that a busy one is reported before any long work. Set `routes`, then serve.

    With an `invitation`, it listens at that address instead, and only to those who have its token.
    With `tls`, it speaks HTTPS. Any number of servers may run at once.
    """

    def __init__(
        self, port: int | None = None, invitation: Invitation | None = None, tls: ssl.SSLContext | None = None
    ) -> None:
        self.invitation, self._tls = invitation, tls
        self.routes = {}
        self.socket = _listen(invitation.address if invitation else LOOPBACK, port)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # Or each small answer waits 40 ms.
        self.host, self.port = self.socket.getsockname()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    @property
    def routes(self) -> Routes:
        """Besides the static files. They may be replaced while it serves."""
        return self._routes

    @routes.setter
    def routes(self, routes: Routes) -> None:
        self._routes = routes
        self._app = Starlette(
            routes=router({**routes, **static_routes()}).routes,
            exception_handlers=dict.fromkeys((InputError, HTTPException, ClientDisconnect, Exception), _explain),
        )

    @property
    def url(self) -> str:
        query = f"?token={self.invitation.token}" if self.invitation else ""
        return f"http{'s' if self._tls else ''}://{self.host}:{self.port}/{query}"

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Serve for the length of a `with` block, once."""
        tls, guard = self._tls, Guard(self._answer, self.invitation)
        config = uvicorn.Config(
            _collecting(guard) if tls else guard,
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="critical",  # The terminal is the user's, and stays quiet.
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=STOP_WITHIN_S,
            ssl_context_factory=(lambda *_: tls) if tls else None,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([self.socket],), name="server", daemon=True)
        thread.start()
        try:
            yield
        finally:
            server.should_exit = True
            thread.join(2 * STOP_WITHIN_S)

    def serve_forever(self) -> None:
        """Until Ctrl+C."""
        with self.in_background():
            while True:
                time.sleep(1)  # Windows does not interrupt a wait for a thread.

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


def _collecting(app: ASGIApp) -> ASGIApp:
    clients = set()

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        clients.add(scope["client"])
        if len(clients) >= CONNECTIONS_A_COLLECTION:
            clients.clear()
            gc.collect()
        await app(scope, receive, send)

    return answer


def _listen(host: str, port: int | None) -> socket.socket:
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(host, 0)
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
        raise InputError(f"Port {port} {cause}. Choose another, or leave out --port.") from None


async def _explain(request: Request, error: Exception) -> Reply:
    match error:
        case InputError():
            return Reply.json(error.explained(), HTTPStatus.BAD_REQUEST)
        case ClientDisconnect():
            return Reply.error("The request broke off.", HTTPStatus.BAD_REQUEST)
        case HTTPException(status_code=HTTPStatus.NOT_FOUND | HTTPStatus.METHOD_NOT_ALLOWED):
            return Reply.error("There is nothing at this address.", HTTPStatus.NOT_FOUND)
        case HTTPException():
            return Reply.error(error.detail, error.status_code)
    return Reply.json(told_to_page(error, request.url.path), HTTPStatus.INTERNAL_SERVER_ERROR)
