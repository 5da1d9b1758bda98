"""Measure a camera's frame rate, and estimate capture times from arrival times where a stream has no timestamps."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import fmean, median
from typing import Generic, TypeVar

from referee.media.files.video_file import FALLBACK_RATE

T = TypeVar("T")

MIN_PERIOD_S = 1 / 120  # Frames that arrive together were still captured at least this far apart.
MAX_PERIOD_S = 0.2  # Frames that are further apart have a gap between them.
RATE_FRAMES = 30  # The rate is measured over this many frames: cameras slow down in dim light, whatever they state.
MIN_PERIODS, MAX_PERIODS = 10, 60  # How many intervals the estimate of the period needs, and how many it averages.
LATE_PERIODS = 1.0  # A frame that arrives this many periods late was delayed.
STEADY_FRAMES = 7  # A burst is over once this many frames arrive at a steady pace.
STEADY_SHARE = 0.85  # The pace is steady if the median interval is at least this share of the period.
MAX_MISSING_S = 0.15  # If a burst lacks more than this, the gap cannot be located, and its frames get no times.
MAX_HELD = 300  # The most frames that wait for a burst to end.


class RateLimiter:
    """Measures a camera's `rate`, and keeps every n-th frame, for the n that comes nearest `max_rate`."""

    def __init__(self, max_rate: float) -> None:
        self.rate, self._max_rate, self._skipped = FALLBACK_RATE, max_rate, 0
        self._times: deque[float] = deque(maxlen=RATE_FRAMES)

    def keeps(self, time: float) -> bool:
        self._times.append(time)
        if len(self._times) == RATE_FRAMES:
            periods = [later - earlier for earlier, later in pairwise(self._times)]
            self.rate = 1 / fmean([period for period in periods if period < MAX_PERIOD_S] or periods)
        self._skipped += 1
        if self._skipped < round(self.rate / self._max_rate):
            return False
        self._skipped = 0
        return True


def capture_times(arrivals: Iterable[tuple[float, T]]) -> Iterator[tuple[float | None, T]]:
    """Replace each frame's arrival time with its capture time, or with None if that cannot be estimated.

    A frame that is on time was captured on arrival. Late ones are held until the stream has caught up. Then they are
    spread over the stall, if they fill it. Otherwise the camera dropped some, and the stall is a gap.
    """
    buffer = _JitterBuffer[T]()
    for arrived, frame in arrivals:
        yield from buffer.add(arrived, frame)
    yield from buffer.release()


class _JitterBuffer(Generic[T]):
    def __init__(self) -> None:
        self._periods: deque[float] = deque(maxlen=MAX_PERIODS)
        self._held: list[tuple[float, T]] = []
        self._last: float | None = None

    def add(self, arrived: float, frame: T) -> list[tuple[float | None, T]]:
        """The frames whose times are now known, in order."""
        self._held.append((arrived, frame))
        if self._last is None or len(self._periods) < MIN_PERIODS:
            return self.release()
        period = fmean(self._periods)
        missing = arrived - self._last - len(self._held) * period
        recent = [later - earlier for (earlier, _), (later, _) in pairwise(self._held[-STEADY_FRAMES:])]
        steady = len(self._held) >= STEADY_FRAMES and median(recent) >= STEADY_SHARE * period
        if missing <= LATE_PERIODS * period or (steady and missing <= MAX_MISSING_S):
            step = max((arrived - self._last) / len(self._held), MIN_PERIOD_S)
            return self._timed([self._last + step * (index + 1) for index in range(len(self._held))])
        if steady or len(self._held) >= MAX_HELD:
            return self.release(period)
        return []

    def release(self, period: float = 0.0) -> list[tuple[float | None, T]]:
        """Release the held frames. Only the last ones, which did not arrive in a burst, get times."""
        arrivals = [arrived for arrived, _ in self._held]
        first = max(len(arrivals) - 1, 0)
        while period and first > 0 and arrivals[first] - arrivals[first - 1] >= period / 2:
            first -= 1
        untimed: list[tuple[float | None, T]] = [(None, frame) for _, frame in self._held[:first]]
        del self._held[:first]
        if untimed or (period and arrivals[0] - (self._last or 0) > MAX_MISSING_S + period):
            self._last = None  # A gap must not count towards the period.
        return untimed + self._timed(arrivals[first:])

    def _timed(self, times: list[float]) -> list[tuple[float | None, T]]:
        timed: list[tuple[float | None, T]] = []
        for time, (_, frame) in zip(times, self._held, strict=True):
            if self._last is not None:
                time = max(time, self._last + MIN_PERIOD_S)
                self._periods.append(time - self._last)
            self._last = time
            timed.append((time, frame))
        self._held = []
        return timed
