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

from .access import LOOPBACK, Guard, Invitation, new_token
from .connections import ACCEPTS_PER_TURN, Listener
from .routing import Reply, Routes, access_routes, router, static_routes

#: The same port every time, if it is free, so that links to rounds keep working.
USUAL_PORT = 8642
#: On stopping, answers that are under way get this long.
STOP_WITHIN_S = 1
#: A closed TLS connection keeps 256 KiB until a full collection, which Python may put off for thousands of them.
CONNECTIONS_A_COLLECTION = 64


class Server:
    """Takes its port at once, so that a busy one is reported before any long work. Set `routes`, then serve.

    It answers only those who have the token in its `url`. With an `invitation`, it has that address and token.
    With `tls`, it speaks HTTPS. Any number of servers may run at once.
    """

    def __init__(
        self, port: int | None = None, invitation: Invitation | None = None, tls: ssl.SSLContext | None = None
    ) -> None:
        self.invitation, self._tls = invitation or Invitation(LOOPBACK), tls
        self._apps: dict[str, ASGIApp] = {}
        self.routes = {}
        self.socket = Listener(_listen(self.invitation.address, port))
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
        self._apps[self.invitation.token] = _application(routes)

    @property
    def url(self) -> str:
        return self._link(self.invitation.token)

    def grant(self, routes: Routes) -> str:
        """A link with a new token, which leads to these routes in place of the server's own."""
        self._apps[token := new_token()] = _application(routes)
        return self._link(token)

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Serve for the length of a `with` block, once."""
        tls, guard = self._tls, Guard(self._apps, self.host, self.socket.admit)
        config = uvicorn.Config(
            _collecting(guard) if tls else guard,
            # Windows' default loop closes the listening socket when one client resets its connection (CPython 93821).
            loop="asyncio:SelectorEventLoop",
            backlog=ACCEPTS_PER_TURN,
            callback_notify=self._expire,
            timeout_notify=0,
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

    def _link(self, token: str) -> str:
        return f"http{'s' if self._tls else ''}://{self.host}:{self.port}/?token={token}"

    async def _expire(self) -> None:
        self.socket.expire()


def _application(routes: Routes) -> ASGIApp:
    return Starlette(
        routes=router({**access_routes(edit=True), **routes, **static_routes()}).routes,
        exception_handlers=dict.fromkeys((InputError, HTTPException, ClientDisconnect, Exception), _explain),
    )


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
