"""Lets a command that serves a page end in good order."""

import signal
from collections.abc import Callable


def stop_on_signals(stop: Callable[[], None]) -> None:
    """On Ctrl+C, `kill` or a closed terminal. `nohup` still holds."""

    def handle(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # A second Ctrl+C does not wait.
        stop()

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and (name != "SIGHUP" or signal.getsignal(signal.SIGHUP) != signal.SIG_IGN):
            signal.signal(getattr(signal, name), handle)
