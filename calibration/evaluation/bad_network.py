"""What may come between a phone and the referee, on loopback."""

import asyncio
import random
import ssl
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from http.client import HTTPSConnection
from itertools import cycle
from urllib.parse import urlsplit

from playwright.sync_api import Route

from referee.media.devices.phone.protocol import MOST_BYTES

JITTER_S, STALL_S = (0.05, 0.4), 3.0


class Relay:
    """Passes TCP on to a port of loopback. Each piece is held up both ways, and nothing passes during a `stall`."""

    def __init__(self, port: int) -> None:
        self._port, self._chance, self._stalled_until = port, random.Random(0), 0.0
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, daemon=True).start()
        server = asyncio.run_coroutine_threadsafe(asyncio.start_server(self._join, "127.0.0.1"), loop).result()
        self.port = server.sockets[0].getsockname()[1]

    def stall(self) -> None:
        self._stalled_until = time.monotonic() + STALL_S

    async def _join(self, from_phone: asyncio.StreamReader, to_phone: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            from_laptop, to_laptop = await asyncio.open_connection("127.0.0.1", self._port)
            await asyncio.gather(self._pass(from_phone, to_laptop), self._pass(from_laptop, to_phone))

    async def _pass(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        pieces: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

        async def read() -> None:
            with suppress(OSError):
                while piece := await reader.read(2**16):
                    pieces.put_nowait((time.monotonic() + self._chance.uniform(*JITTER_S), piece))
            pieces.put_nowait((0, b""))

        reading = asyncio.create_task(read())
        while (next_ := await pieces.get())[1]:
            while (wait := max(next_[0], self._stalled_until) - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            writer.write(next_[1])
        writer.close()
        await reading


class BadPosts:
    """Spoils each of the page's posts in one way, and counts the answers."""

    def __init__(self) -> None:
        self.answers = Counter[str]()
        self._kinds = cycle(("damaged", "cut", "repeated", "oversized", "wrong token", "held back", "reordered"))
        self._last = b""

    def __call__(self, route: Route) -> None:
        kind, body = next(self._kinds), route.request.post_data_buffer or b""
        bad = {
            "damaged": [body[:-1] + bytes([body[-1] ^ 1])],
            "cut": [body[: len(body) // 2]],
            "repeated": [self._last],
            "oversized": [bytes(MOST_BYTES + 1)],
            "wrong token": [body],
            "reordered": [body, self._last],
        }
        headers = route.request.all_headers() | ({"cookie": "__Host-token=wrong"} if kind == "wrong token" else {})
        self.answers.update(f"{kind} {self._post(route.request.url, headers, one)}" for one in bad.get(kind, ()))
        self._last = body
        if kind == "held back":
            route.fulfill(json={"listen": True})
        else:
            route.continue_()

    @staticmethod
    def _post(url: str, headers: dict[str, str], body: bytes) -> int | str:
        address = urlsplit(url)
        trusting = ssl._create_unverified_context()
        with closing(HTTPSConnection("127.0.0.1", address.port, context=trusting)) as connection:
            try:
                kept = {name: headers.get(name, "") for name in ("cookie", "content-type")}
                connection.request("POST", f"{address.path}?{address.query}", body, kept)
                return connection.getresponse().status
            except OSError:
                return "closed"
