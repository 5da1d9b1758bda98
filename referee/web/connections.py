"""A listening socket that limits its connections, so that stalled clients cannot use up the file descriptors.

uvicorn has no timeout for a request's head, and its own limit counts neither TLS handshakes nor half-sent requests.
"""

import socket
import time
from collections import Counter
from contextlib import suppress
from typing import Any

#: Connections that have not shown a token yet. A browser opens six at once.
MOST_ANONYMOUS = 48
#: All connections: enough for a table of phones, and well under the 512 that `select` takes on Windows.
MOST_CONNECTIONS = 128
#: A connection has this long for its TLS handshake and a request with a token.
ANONYMOUS_S = 10.0
#: The event loop accepts this many at a time, so it reads each request long before newer connections displace it.
ACCEPTS_PER_TURN = 2

Address = tuple[str, int]


class Listener(socket.socket):
    """For a selector event loop, whose thread alone may call its methods."""

    def __init__(self, bound: socket.socket) -> None:
        super().__init__(fileno=bound.detach())
        self._open: dict[Address, socket.socket] = {}
        self._anonymous_since: dict[Address, float] = {}

    def listen(self, backlog: int = 0, /) -> None:
        """asyncio passes `ACCEPTS_PER_TURN` here too, which is too short a queue."""
        super().listen(socket.SOMAXCONN)

    def accept(self) -> tuple[socket.socket, Any]:
        """At a limit, the oldest connection of the host that has the most makes room."""
        connection, address = super().accept()
        self.expire()
        for peers, most in (self._anonymous_since, MOST_ANONYMOUS), (self._open, MOST_CONNECTIONS):
            if len(peers) >= most:
                by_host = Counter(host for host, _ in peers)
                self._drop(max(peers, key=lambda peer: by_host[peer[0]]))
        self._open[address], self._anonymous_since[address] = connection, time.monotonic()
        return connection, address

    def admit(self, address: Address) -> None:
        """That client has shown a token."""
        self._anonymous_since.pop(address, None)

    def expire(self) -> None:
        """Forget closed connections, and drop those that have shown no token in time."""
        now = time.monotonic()
        for address, connection in list(self._open.items()):
            if connection.fileno() < 0 or now - self._anonymous_since.get(address, now) > ANONYMOUS_S:
                self._drop(address)

    def _drop(self, address: Address) -> None:
        self._anonymous_since.pop(address, None)
        with suppress(OSError):
            self._open.pop(address).shutdown(socket.SHUT_RDWR)  # The event loop reads the end, and closes it.
