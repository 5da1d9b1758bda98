"""Times in a video: repairing timestamps, cutting, and formatting."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

MAX_STEP_BACK_S = 0.15  # A smaller step back is jitter. A larger one is a clock reset, as between joined recordings.
MAX_STEP_FORWARD_S = 3000.0  # No pause in a game is this long, so a larger step is a clock reset too.


class Clock:
    """Turns timestamps that may be missing, repeated or restarted into strictly increasing seconds from `origin`."""

    def __init__(self, origin: float, frame_rate: float) -> None:
        self._origin = origin
        self._period = 1 / frame_rate
        self._stamp: float | None = None
        self._time: float | None = None

    def time(self, stamp: float | None) -> float:
        """The time of the next frame, given its timestamp in seconds."""
        if self._time is None:
            time = 0.0 if stamp is None else max(stamp - self._origin, 0.0)
        elif stamp is None or stamp == self._stamp:
            time = self._time + self._period
        elif self._stamp is not None and not -MAX_STEP_BACK_S <= stamp - self._stamp <= MAX_STEP_FORWARD_S:
            time = self._time + self._period
            self._origin = stamp - time
        elif stamp - self._origin <= self._time + 1e-6:
            time = self._time + self._period / 2  # Half steps let the timestamps catch up.
        else:
            time = stamp - self._origin
        self._stamp, self._time = stamp, time
        return time


@dataclass(frozen=True)
class Cut:
    """The seconds from `start` to `end` of a video, played `slowdown` times slower. Only a last cut has no end."""

    start: float = 0.0
    end: float = math.inf
    slowdown: int = 1

    def played(self, time: float) -> float:
        """Convert a time in the video to seconds since the cut began to play."""
        return (time - self.start) * self.slowdown

    @property
    def seconds(self) -> float:
        return self.played(self.end)


def in_sequence(cuts: Iterable[Cut]) -> Iterator[tuple[float, Cut]]:
    """Each cut with the time at which it begins to play."""
    offset = 0.0
    for cut in cuts:
        yield offset, cut
        offset += cut.seconds


def format_time(seconds: float, decimals: int = 1) -> str:
    """A time as people read it, such as 1:23.4."""
    whole, rest = divmod(round(seconds * 10**decimals), 60 * 10**decimals)
    return f"{whole}:{rest / 10**decimals:0{decimals + 3}.{decimals}f}"
