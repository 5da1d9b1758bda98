"""How far this computer's own work puts it behind the table. Frames that the network held up are no part of that."""

from time import monotonic

#: A backlog shorter than this is the work of one look, and is gone before the next.
PROMPT_S = 0.1
#: A longer one was a single halt, which is owned up to as a gap.
LONGEST_S = 3.0
#: The usual backlog follows about this much of the game.
USUAL_S = 8.0
#: From a usual backlog of this, the computer is too slow for every look.
SLOW_S = 0.4


class Workload:
    """Call `rest` before each wait for a frame, and `work` when one has come."""

    def __init__(self) -> None:
        self._usual_s = self._behind_s = 0.0
        self._began: float | None = None

    @property
    def too_great(self) -> bool:
        return self._usual_s > SLOW_S

    def rest(self) -> None:
        if self._began is not None:
            self._behind_s, self._began = min(self._behind_s + monotonic() - self._began, LONGEST_S), None

    def work(self, filmed_s: float) -> float:
        """Begin on a frame that was taken so long after the last. Returns the seconds that are to be made up."""
        self._behind_s, self._began = max(self._behind_s - filmed_s, 0), monotonic()
        self._usual_s += min(filmed_s / USUAL_S, 1) * (self._behind_s - self._usual_s)
        return max(self._behind_s - PROMPT_S, 0)
