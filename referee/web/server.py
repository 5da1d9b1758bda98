"""The HTTP server: Starlette on uvicorn, on loopback by default."""

import errno
import gc
import socket
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from http import HTTPStatus

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from referee.errors import InputError, error_json

from .access import ACCEPTS_PER_TURN, LOOPBACK, Guard, Invitation, Listener, new_token
from .routing import Reply, Routes, common_routes, router

#: The same port every time, if it is free, so that links to rounds keep working.
HTTP_PORT = 8642
#: Likewise for the phone that films, whose browser stores the camera permission by port.
HTTPS_PORT = 8643
#: On shutdown, running requests get this long to finish.
STOP_WITHIN_S = 1
#: A closed TLS connection keeps 256 KiB until a full garbage collection, which Python may put off for long.
CONNECTIONS_PER_GC = 64
#: The phone that films learns these errors from their status. Any other `InputError` is a 400.
STATUS_BY_CAUSE = {
    "dismissed": HTTPStatus.LOCKED,
    "occupied": HTTPStatus.CONFLICT,
    "out_of_turn": HTTPStatus.GONE,
    "too_fast": HTTPStatus.TOO_MANY_REQUESTS,
}


class Server(AbstractContextManager["Server"]):
    """Binds its port at once, so that a busy one is reported before any long work. Set `routes`, then serve.

    It answers only those who have the token in its `url`. An `invitation` sets the address and the token.
    With `tls`, it serves HTTPS. Any number of servers may run at once.
    """

    def __init__(
        self, port: int | None = None, invitation: Invitation | None = None, tls: ssl.SSLContext | None = None
    ) -> None:
        self.invitation, self._tls = invitation or Invitation(LOOPBACK), tls
        self._apps: dict[str, ASGIApp] = {}
        self.routes = {}
        self.socket = Listener(_listen(self.invitation.address, port, HTTPS_PORT if tls else HTTP_PORT))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # Or each small response waits 40 ms.
        self.host, self.port = self.socket.getsockname()

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    @property
    def routes(self) -> Routes:
        """The routes besides `common_routes`. They may be replaced while it serves."""
        return self._routes

    @routes.setter
    def routes(self, routes: Routes) -> None:
        self._routes = routes
        self._apps[self.invitation.token] = _application(routes)

    @property
    def url(self) -> str:
        return self._link(self.invitation.token)

    def grant(self, routes: Routes) -> str:
        """Return a link with a new token, which serves these routes instead of the server's own."""
        self._apps[token := new_token()] = _application(routes)
        return self._link(token)

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Serve for the length of a `with` block, once."""
        tls, guard = self._tls, Guard(self._apps, self.host, self.socket.admit)
        config = uvicorn.Config(
            _collect_garbage(guard) if tls else guard,
            # Windows' default loop closes the listening socket when one client resets its connection (CPython 93821).
            loop="asyncio:SelectorEventLoop",
            backlog=ACCEPTS_PER_TURN,
            callback_notify=self._expire,
            timeout_notify=0,
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="critical",  # Keep the user's terminal quiet.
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
        """Serve until Ctrl+C."""
        with self.in_background():
            while True:
                time.sleep(1)  # Windows does not interrupt a wait for a thread.

    def _link(self, token: str) -> str:
        return f"http{'s' if self._tls else ''}://{self.host}:{self.port}/?token={token}"

    async def _expire(self) -> None:
        self.socket.expire()


def _application(routes: Routes) -> ASGIApp:
    return Starlette(
        routes=router({**common_routes(), **routes}).routes,
        exception_handlers=dict.fromkeys((InputError, HTTPException, ClientDisconnect, Exception), _error_reply),
    )


def _collect_garbage(app: ASGIApp) -> ASGIApp:
    clients = set()

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        clients.add(scope["client"])
        if len(clients) >= CONNECTIONS_PER_GC:
            clients.clear()
            gc.collect()
        await app(scope, receive, send)

    return answer


def _listen(host: str, port: int | None, default: int) -> socket.socket:
    try:
        return socket.create_server((host, default if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(host, 0, default)
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
        raise InputError(f"Port {port} {cause}. Choose another, or leave out --port.") from None


async def _error_reply(request: Request, error: Exception) -> Reply:
    match error:
        case InputError():
            return Reply.json(error.explained(), STATUS_BY_CAUSE.get(error.cause or "", HTTPStatus.BAD_REQUEST))
        case ClientDisconnect():
            return Reply.error("The request broke off.", HTTPStatus.BAD_REQUEST)
        case HTTPException(status_code=HTTPStatus.NOT_FOUND | HTTPStatus.METHOD_NOT_ALLOWED):
            return Reply.error("There is nothing at this address.", HTTPStatus.NOT_FOUND)
        case HTTPException():
            return Reply.error(error.detail, error.status_code)
    return Reply.json(error_json(error, request.url.path), HTTPStatus.INTERNAL_SERVER_ERROR)
