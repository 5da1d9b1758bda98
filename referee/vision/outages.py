"""Owns up to the times at which the camera could not judge: no frames, no table, or no colour."""

import math
from collections.abc import Iterator

import numpy as np

from referee.media import Frame
from referee.rules import Cause, Doubt, Reason
from referee.vision.detect.locator import LONGEST_GAP_S

#: Without a steady look for this long, a grab may be missed.
BLIND_S = 0.7
#: A picture is tested for colour at this size.
SAMPLE_PX = 96
#: It is black and white if no pixel's colours differ by the first of these levels, though its pixels do by the second.
GREY_LEVELS, CONTRAST_LEVELS = 8, 40


def is_grey(frame: Frame) -> bool:
    picture = frame.crop((0, 0, *frame.size_wh), (SAMPLE_PX, SAMPLE_PX))
    return bool(np.ptp(picture, axis=2).max() < GREY_LEVELS and np.ptp(picture) > CONTRAST_LEVELS)


class Blindness:
    """`lost_since` is the time of the last steady look if the table is out of sight now, and otherwise infinity."""

    def __init__(self) -> None:
        self.lost_since = self._steady_at = self._frame_at = math.inf

    def frame(self, time: float) -> Iterator[Doubt]:
        if (gap := time - self._frame_at) > LONGEST_GAP_S:
            yield Doubt(self._frame_at, Reason(Cause.NO_PICTURE, seconds=round(gap, 3)), time)
        self._frame_at = time

    def look(self, time: float, steady: bool) -> Iterator[Doubt]:
        if steady:
            yield from self.finish(time)
            self._steady_at = time
        self.lost_since = math.inf if steady else self._steady_at

    def finish(self, time: float) -> Iterator[Doubt]:
        if time - self.lost_since > BLIND_S:
            yield Doubt(self.lost_since, Reason(Cause.LOST_TABLE), time)
