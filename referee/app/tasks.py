"""Background work that reports its progress and can be cancelled."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from referee.errors import error_json

#: A callback that gets the seconds of video done so far, and the total if that is known.
Progress = Callable[[float, float | None], None]


class Cancelled(Exception):
    """Raised from the progress callback to stop the work."""


@dataclass
class ProgressTracker:
    """A progress callback that stops the work once it is `cancelled` or the program is ending."""

    cancelled: bool = False
    started: bool = False
    fraction: float | None = None

    def __call__(self, done: float, total: float | None) -> None:
        if self.cancelled or not threading.main_thread().is_alive():
            raise Cancelled
        self.started = True
        self.fraction = round(min(max(done / total, 0), 1), 3) if total else None


class Task:
    """Runs `work` on its own thread."""

    def __init__(self, work: Callable[[Progress], object]) -> None:
        self.stage: Literal["working", "done", "failed", "cancelled"] = "working"
        self._progress = ProgressTracker()
        self._error: dict[str, Any] = {}
        self._thread = threading.Thread(target=self._run, args=(work,), name="task", daemon=False)
        self._thread.start()

    def state(self) -> dict[str, Any]:
        return {"stage": self.stage, "share": self._progress.fraction, **self._error}

    def cancel(self) -> None:
        """Stop the work, and wait until it has removed its unfinished files."""
        self._progress.cancelled = True
        self._thread.join()

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            work(self._progress)
            self.stage = "done"
        except Cancelled:
            self.stage = "cancelled"
        except Exception as error:
            self._error, self.stage = error_json(error, "Work in the background"), "failed"
