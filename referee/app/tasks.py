"""Long work on one game, which a page starts, follows and may cancel."""

import threading
from collections.abc import Callable
from typing import Any, Literal

from referee.errors import told_to_page
from referee.replay.video.writer import Progress


class Cancelled(Exception):
    """Raised where work reports its progress, to stop it."""


class Task:
    """Runs `work` on a thread of its own. It is cancelled, between two frames, when the program ends."""

    def __init__(self, work: Callable[[Progress], object]) -> None:
        self.stage: Literal["working", "done", "failed", "cancelled"] = "working"
        self._share: float | None = None
        self._failure: dict[str, Any] = {}
        self._wanted = True
        self._thread = threading.Thread(target=self._run, args=(work,), name="task", daemon=False)
        self._thread.start()

    def state(self) -> dict[str, Any]:
        """`share` is how much is done, from 0 to 1, if that is known."""
        return {"stage": self.stage, "share": self._share, **self._failure}

    def cancel(self) -> None:
        """Returns once the work has stopped and removed its unfinished files."""
        self._wanted = False
        self._thread.join()

    def _progress(self, done: float, total: float | None) -> None:
        if not (self._wanted and threading.main_thread().is_alive()):
            raise Cancelled
        self._share = round(min(max(done / total, 0), 1), 3) if total else None

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            work(self._progress)
        except Cancelled:
            self.stage = "cancelled"
        except Exception as error:
            self._failure, self.stage = told_to_page(error, "Work in the background"), "failed"
        else:
            self.stage = "done"
