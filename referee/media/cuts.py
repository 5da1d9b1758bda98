"""Parts of a video, played one after another."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Cut:
    """The seconds from `start` to `end` of a video, played `slowdown` times slower. Only a last cut is endless."""

    start: float = 0.0
    end: float = math.inf
    slowdown: int = 1

    def played(self, time: float) -> float:
        """How long after the cut begins this time of the video is played."""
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
