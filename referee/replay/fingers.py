"""Draws the fingers of the hands in a close-up, where MediaPipe finds them. They are shown, and decide nothing."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import cv2
import numpy as np

from referee.errors import InputError

from .hand_model import hand_model
from .landmarks import WRIST, Landmarker

log = logging.getLogger(__name__)

#: The landmarks of each finger, from its root to its tip.
FINGERS = np.arange(WRIST + 1, 21).reshape(5, 4)
#: OpenCV draws at fractions of a pixel with so many more bits.
SHIFT = 4

Draw = Callable[[np.ndarray], np.ndarray]


@cache
def _has_model() -> bool:
    """Asked once, so that a computer which is offline waits for the download only once."""
    try:
        hand_model()
    except InputError as error:
        log.warning("%s Until then, fingers are not drawn.", error)
        return False
    return True


@contextmanager
def finger_drawer() -> Iterator[Draw]:
    """Gives a function from a BGR picture to the same with its fingers drawn."""
    if not _has_model():
        yield lambda picture: picture
        return
    with Landmarker() as landmarker:
        yield lambda picture: _drawn(picture, landmarker)


def _drawn(picture: np.ndarray, landmarker: Landmarker) -> np.ndarray:
    lines = [line for hand in landmarker.find(picture) for line in np.rint(hand.points[FINGERS] * 2**SHIFT).astype("i")]
    marked = cv2.polylines(picture.copy(), lines, False, (0, 0, 0), 3, cv2.LINE_AA, SHIFT)
    cv2.polylines(marked, lines, False, (255, 255, 255), 1, cv2.LINE_AA, SHIFT)
    return cv2.addWeighted(marked, 0.6, picture, 0.4, 0)
