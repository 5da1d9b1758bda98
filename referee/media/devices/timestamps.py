"""When the frames of a stream without timestamps were taken, from when they arrive and the camera's steady rate."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import fmean, median
from typing import Generic, TypeVar

T = TypeVar("T")

#: Frames that arrive together were still taken one after the other, by a camera no faster than this.
SHORTEST_PERIOD_S = 1 / 120
#: The period is measured once this many are known.
FEWEST_PERIODS = 10
#: It is the mean of the last this many.
MOST_PERIODS = 60
#: A frame that comes this many periods after it was due was held up.
LATE_PERIODS = 1.0
#: The stream is steady again after this many frames that were not bunched.
STEADY_FRAMES = 7
#: Frames are bunched if they come closer together than this share of the period.
STEADY_SHARE = 0.85
#: If more than this is missing from a burst, nobody can tell where, and its frames are left out.
MISSING_S = 0.15
#: No more frames than this are held back.
MOST_HELD = 300


def capture_times(arrivals: Iterable[tuple[float, T]]) -> Iterator[tuple[float | None, T]]:
    """The same frames, each with when it was taken in place of when it arrived, or None if nobody can tell.

    A frame that is on time was taken when it arrived. Late ones are held until the stream has caught up. Then they are
    spread over the stall, if they fill it. Otherwise the camera dropped some, and the stall is a gap.
    """
    cadence = _Cadence[T]()
    for arrived, frame in arrivals:
        yield from cadence.place(arrived, frame)
    yield from cadence.release()


class _Cadence(Generic[T]):
    def __init__(self) -> None:
        self._periods: deque[float] = deque(maxlen=MOST_PERIODS)
        self._held: list[tuple[float, T]] = []
        self._last: float | None = None

    def place(self, arrived: float, frame: T) -> list[tuple[float | None, T]]:
        """The frames whose times are now known, in order."""
        self._held.append((arrived, frame))
        if self._last is None or len(self._periods) < FEWEST_PERIODS:
            return self.release()
        period = fmean(self._periods)
        missing = arrived - self._last - len(self._held) * period
        recent = [later - earlier for (earlier, _), (later, _) in pairwise(self._held[-STEADY_FRAMES:])]
        steady = len(self._held) >= STEADY_FRAMES and median(recent) >= STEADY_SHARE * period
        if missing <= LATE_PERIODS * period or (steady and missing <= MISSING_S):
            step = max((arrived - self._last) / len(self._held), SHORTEST_PERIOD_S)
            return self._timed([self._last + step * (place + 1) for place in range(len(self._held))])
        if steady or len(self._held) >= MOST_HELD:
            return self.release(period)
        return []

    def release(self, period: float = 0.0) -> list[tuple[float | None, T]]:
        """Wait no longer. Only the last frames, as far back as none came in a burst, are timed."""
        arrivals = [arrived for arrived, _ in self._held]
        first = max(len(arrivals) - 1, 0)
        while period and first > 0 and arrivals[first] - arrivals[first - 1] >= period / 2:
            first -= 1
        untimed: list[tuple[float | None, T]] = [(None, frame) for _, frame in self._held[:first]]
        del self._held[:first]
        if untimed or (period and arrivals[0] - (self._last or 0) > MISSING_S + period):
            self._last = None  # A gap says nothing of the period.
        return untimed + self._timed(arrivals[first:])

    def _timed(self, times: list[float]) -> list[tuple[float | None, T]]:
        timed: list[tuple[float | None, T]] = []
        for time, (_, frame) in zip(times, self._held, strict=True):
            if self._last is not None:
                time = max(time, self._last + SHORTEST_PERIOD_S)
                self._periods.append(time - self._last)
            self._last = time
            timed.append((time, frame))
        self._held = []
        return timed
