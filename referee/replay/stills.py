"""The frames that a dispute sheet shows, picked out of the video in one pass."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from referee.media import Frame, Video

#: Frames this near a moment give its frame interval, which in a phone's video changes from second to second.
NEAR_S = 0.05
#: Frames are read this far around the moments, so that even a slow video has one on each side.
SPARE_S = 0.5


@dataclass(frozen=True)
class Stills:
    """The frame nearest to each of some moments, and the times of all the frames among them."""

    frames: dict[float, Frame]
    times: list[float]

    @classmethod
    def of(cls, video: Video, moments: Iterable[float]) -> "Stills":
        """Moments that the video does not reach get no frame."""
        moments, times = sorted(moments), []
        nearest: dict[float, Frame] = {}
        for frame in video.frames(max(moments[0] - SPARE_S, 0), moments[-1] + SPARE_S):
            times.append(frame.time)
            for moment in moments:
                best = abs(nearest[moment].time - moment) if moment in nearest else SPARE_S
                if abs(frame.time - moment) < best:
                    nearest[moment] = frame
        return cls(nearest, times)

    def interval(self, moments: Iterable[float]) -> float | None:
        """The longest wait between two frames at any of these moments."""
        gaps = (b - a for at in moments for a, b in pairwise(self.times) if a - NEAR_S <= at <= b + NEAR_S)
        return max(gaps, default=None)
