"""Current problems at the table, and the processing backlog. Both are recomputed for every frame."""

from collections.abc import Mapping
from time import monotonic

from referee.live.game.match import Match
from referee.media.devices.capture import Source

#: A lag of more than this is reported.
LATE_S = 3.0
#: The report stays until the lag is below this. A phone's frames come in batches, so the lag fluctuates.
CAUGHT_UP_S = 1.0
SLOW = "This computer is slow, so the referee looks less often, or is late. Close other programs, and plug it in."
#: A backlog this short is one frame's work, and clears by itself.
PROMPT_S = 0.1
#: The backlog is capped here. A longer one is a single stall, which is recorded as a gap.
LONGEST_S = 3.0
#: The time constant of the mean backlog.
MEAN_S = 8.0
#: With a mean backlog above this, the computer is too slow to process every frame.
SLOW_S = 0.4


def is_late(lag: float, was_late: bool) -> bool:
    return lag > (CAUGHT_UP_S if was_late else LATE_S)


def current_problems(source: Source, match: Match | None, late: bool, notes: Mapping[str, str]) -> dict[str, str]:
    """Messages by kind. `notes` from set-up are shown until the first card."""
    problems = {"camera": source.lost}
    if match:
        playing = match.phase == "play"
        problems |= {
            "record": match.scorebook.problem,
            "video": match.footage.problem,
            "microphone": match.shout_source.sound.problem if match.shout_source and playing else None,
            **({} if match.scorebook.game.rounds else notes),
        }
        if playing and late:
            problems["late"] = SLOW
    return {kind: message for kind, message in problems.items() if message}


class Workload:
    """Measures the backlog. Call `rest` before each wait for a frame, and `work` when one arrives."""

    def __init__(self) -> None:
        self._mean_s = self._behind_s = 0.0
        self._began: float | None = None

    @property
    def overloaded(self) -> bool:
        return self._mean_s > SLOW_S

    def rest(self) -> None:
        if self._began is not None:
            self._behind_s, self._began = min(self._behind_s + monotonic() - self._began, LONGEST_S), None

    def work(self, filmed_s: float) -> float:
        """Start on a frame taken `filmed_s` after the previous one. Returns the seconds to catch up."""
        self._behind_s, self._began = max(self._behind_s - filmed_s, 0), monotonic()
        self._mean_s += min(filmed_s / MEAN_S, 1) * (self._behind_s - self._mean_s)
        return max(self._behind_s - PROMPT_S, 0)
