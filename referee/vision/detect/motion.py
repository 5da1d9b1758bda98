"""A test for motion that is cheap enough for every frame."""

import cv2
import numpy as np

from referee.media import Frame
from referee.vision.geometry import Similarity

#: Something moves if this many of a thumbnail's pixels, within this distance of a spot, change by this much.
PIXELS, REACH_MM, LEVELS = 3, 40, 12


def moved(before: Frame, now: Frame, to_pixels: Similarity, spots: list[complex]) -> bool:
    """Whether anything has changed around these points of the table."""
    old, new = before.thumbnail(), now.thumbnail()
    # Flicker changes the whole picture's brightness, and in a dim one every change is small.
    change = cv2.absdiff(cv2.convertScaleAbs(old, alpha=(new.mean() + 1) / (old.mean() + 1)), new)
    changed = change > LEVELS * min(max(int(new.max()), 80) / 200, 1)
    shrink = new.shape[1] / now.size_wh[0]
    reach = REACH_MM * abs(to_pixels.factor) * shrink
    for at in (to_pixels(spot) * shrink for spot in spots):
        rows, columns = (slice(max(int(c - reach), 0), max(int(c + reach) + 1, 0)) for c in (at.imag, at.real))
        if np.count_nonzero(changed[rows, columns]) >= PIXELS:
            return True
    return False
