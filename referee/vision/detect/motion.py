"""A test for motion that is cheap enough for every frame."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from referee.media import Frame
from referee.media.frame import THUMBNAIL_PIXELS
from referee.vision.geometry import Similarity

#: A thumbnail's pixel has changed if it differs by this many levels, in good light.
LEVELS = 12
#: Something moves if this many pixels have changed.
PIXELS = 3
#: The usual thumbnail shows a fingertip if it spans no more table than this.
SPAN_MM = 1500


class Motion:
    """What has changed between two frames."""

    def __init__(self, before: Frame, now: Frame, to_pixels: Similarity) -> None:
        span_mm = max(now.size_wh) / abs(to_pixels.factor)
        old, new = (frame.thumbnail(THUMBNAIL_PIXELS * math.ceil(span_mm / SPAN_MM)) for frame in (before, now))
        # Flicker changes the whole picture's brightness, and in a dim one every change is small.
        change = cv2.absdiff(cv2.convertScaleAbs(old, alpha=(cv2.mean(new)[0] + 1) / (cv2.mean(old)[0] + 1)), new)
        self._changed = change > LEVELS * min(max(int(new.max()), 80) / 200, 1)
        self._to_thumbnail = to_pixels.then(Similarity(new.shape[1] / now.size_wh[0]))

    def near(self, spots: Iterable[complex], reach_mm: float) -> bool:
        """Whether anything has changed around these points of the table."""
        reach = reach_mm * abs(self._to_thumbnail.factor)
        for at in map(self._to_thumbnail, spots):
            rows, columns = (slice(max(int(c - reach), 0), max(int(c + reach) + 1, 0)) for c in (at.imag, at.real))
            if np.count_nonzero(self._changed[rows, columns]) >= PIXELS:
                return True
        return False
