"""The latest state of a session, for any number of threads that wait for it to change."""

import math
import queue
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from referee.errors import InputError

#: A page asks again at least this often, so one that has not asked for twice as long is closed.
LONGEST_WAIT_S = 5.0


class Board:
    def __init__(self) -> None:
        self.state: dict[str, Any] = {}
        self._version = ""
        self._changed = threading.Condition()
        self._asked = -math.inf

    @property
    def watched(self) -> bool:
        """Whether a page is open."""
        return self.unwatched_s < 2 * LONGEST_WAIT_S

    @property
    def unwatched_s(self) -> float:
        return time.monotonic() - self._asked

    def post(self, state: dict[str, Any]) -> bool:
        """Whether it is new. A state is never changed once it is posted."""
        if state == self.state:
            return False
        with self._changed:
            self.state, self._version = state, secrets.token_hex(6)
            self._changed.notify_all()
        return True

    def after(self, version: str) -> dict[str, Any]:
        """The state with its `version`, as soon as that is not the one given, or will never change again."""
        self._asked = time.monotonic()
        with self._changed:
            self._changed.wait_for(
                lambda: self._version not in ("", version) or self.state.get("stopped"), LONGEST_WAIT_S
            )
            return self.state | {"version": self._version}


def _stopped() -> InputError:
    return InputError("referee has stopped. Start it again, then open its link.", cause="stopped")


class Commands:
    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[tuple[Callable[[], None], Future[None]]] = queue.SimpleQueue()
        self._door, self._closed = threading.Lock(), False

    def do(self, command: Callable[[], None]) -> None:
        """Wait until the command has been obeyed, and raise what it raised."""
        done: Future[None] = Future()
        with self._door:
            if self._closed:
                raise _stopped()
            self._waiting.put((command, done))
        done.result()

    def obey(self, afterwards: Callable[[], None]) -> None:
        """Run those that wait. Each is answered after `afterwards`, so that its caller sees its effect."""
        while not self._waiting.empty():
            command, done = self._waiting.get()
            try:
                command()
                afterwards()
            except Exception as error:
                done.set_exception(error)
            else:
                done.set_result(None)

    def close(self) -> None:
        with self._door:
            self._closed = True
        while not self._waiting.empty():
            self._waiting.get()[1].set_exception(_stopped())
