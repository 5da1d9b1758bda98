"""Communication with a session's thread: its state goes out, and commands come in."""

import math
import queue
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from referee.errors import InputError

#: The timeout of a long poll. A page that has not polled for twice as long is closed.
POLL_TIMEOUT_S = 5.0


class StateChannel:
    def __init__(self) -> None:
        self.state: dict[str, Any] = {}
        self._version = ""
        self._changed = threading.Condition()
        self._asked = -math.inf

    @property
    def watched(self) -> bool:
        """Whether a page is open."""
        return self.unwatched_s < 2 * POLL_TIMEOUT_S

    @property
    def unwatched_s(self) -> float:
        return time.monotonic() - self._asked

    def post(self, state: dict[str, Any]) -> bool:
        """Publish a state, and return whether it changed. It must not be mutated afterwards."""
        if state == self.state:
            return False
        with self._changed:
            self.state, self._version = state, secrets.token_hex(6)
            self._changed.notify_all()
        return True

    def after(self, version: str) -> dict[str, Any]:
        """Long-poll: return the state once its version differs from the given one, or the session has stopped."""
        self._asked = time.monotonic()
        with self._changed:
            self._changed.wait_for(
                lambda: self._version not in ("", version) or self.state.get("stopped"), POLL_TIMEOUT_S
            )
            return self.state | {"version": self._version}


def _stopped() -> InputError:
    return InputError("referee has stopped. Start it again, then open its link.", cause="stopped")


class CommandQueue:
    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[tuple[Callable[[], None], Future[None]]] = queue.SimpleQueue()
        self._lock, self._closed = threading.Lock(), False

    def do(self, command: Callable[[], None]) -> None:
        """Queue a command and wait for it to run. Its exception is re-raised."""
        done: Future[None] = Future()
        with self._lock:
            if self._closed:
                raise _stopped()
            self._waiting.put((command, done))
        done.result()

    def run_pending(self, afterwards: Callable[[], None]) -> None:
        """Run the queued commands. Each caller resumes after `afterwards`, so that it sees the new state."""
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
        with self._lock:
            self._closed = True
        while not self._waiting.empty():
            self._waiting.get()[1].set_exception(_stopped())
