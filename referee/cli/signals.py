"""Handle Ctrl+C, `kill` and a closed terminal."""

import signal
from collections.abc import Callable
from typing import Any


def on_termination(handler: Callable[[int, Any], object]) -> None:
    """Handle `kill` and a closed terminal. A signal that is ignored, as under `nohup`, stays ignored."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)


def stop_on_signals(stop: Callable[[], None]) -> None:
    """Call `stop` on Ctrl+C or termination. The same signal a second time ends the program at once."""

    def handle(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop()

    signal.signal(signal.SIGINT, handle)
    on_termination(handle)
