"""What is wrong at the table just now. Each is worked out afresh, so none outlasts its cause."""

from collections.abc import Mapping, Sequence
from time import monotonic

from referee.live.game.match import Match
from referee.media.devices.capture import Source

#: A referee that is this far behind the table says so.
LATE_S = 3.0
#: It says so until it is this near again. A phone's pictures come in batches, so the lag rises and falls.
CAUGHT_UP_S = 1.0
SLOW = "This computer is slow, so the referee looks less often, or is late. Close other programs, and plug it in."


def is_late(lag: float, was_late: bool) -> bool:
    return lag > (CAUGHT_UP_S if was_late else LATE_S)


def troubles_of(
    source: Source, match: Match | None, late: bool, notes: Mapping[str, str], warnings: Sequence[str]
) -> dict[str, str]:
    """By kind. The `notes` on how a game was set up stand until its first card, and `warnings` are the witnesses'."""
    troubles = {"camera": source.lost}
    if match:
        playing = match.phase == "play"
        troubles |= {
            "record": match.book.trouble,
            "video": match.footage.trouble,
            "microphone": match.ears.sound.trouble if match.ears and playing else None,
            "engine": warnings[-1] if warnings and playing else None,
            **({} if match.book.game.rounds else notes),
        }
        if playing and late:
            troubles["late"] = SLOW
    return {kind: message for kind, message in troubles.items() if message}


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
