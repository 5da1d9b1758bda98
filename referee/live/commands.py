"""Commands that other threads hand to the one that runs a session."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future

from referee.errors import InputError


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
