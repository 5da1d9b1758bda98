"""Make a video's timestamps usable."""

# A step back of more than this is a new clock, as where two recordings were joined. A smaller one is jitter.
RESTART_SECONDS = 0.15
# So is a step forward of more than this, which no pause in a game explains.
LEAP_SECONDS = 3000.0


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
        elif self._stamp is not None and not -RESTART_SECONDS <= stamp - self._stamp <= LEAP_SECONDS:
            time = self._time + self._period
            self._origin = stamp - time
        elif stamp - self._origin <= self._time + 1e-6:
            time = self._time + self._period / 2  # Half steps let the timestamps catch up.
        else:
            time = stamp - self._origin
        self._stamp, self._time = stamp, time
        return time


def shortest_gap(frame_rate: float, max_rate: float | None) -> float:
    """The seconds to leave between kept frames so as to keep every n-th, for the n that comes nearest `max_rate`."""
    stride = round(frame_rate / max_rate) if max_rate else 1
    return (stride - 0.5) / frame_rate if stride > 1 else 0.0


def minutes(seconds: float, decimals: int = 1) -> str:
    """A time as people read it, such as 1:23.4."""
    whole, rest = divmod(round(seconds * 10**decimals), 60 * 10**decimals)
    return f"{whole}:{rest / 10**decimals:0{decimals + 3}.{decimals}f}"
