"""Draws the fingers of the hands in a close-up, where MediaPipe finds them. They are shown, and decide nothing."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import cv2
import numpy as np

from referee.errors import InputError
from referee.media import Frame
from referee.media.canvas import Box
from referee.replay.style import lit

from .hand_model import optional_hand_model
from .landmarks import WRIST, Landmarker

log = logging.getLogger(__name__)

#: The landmarks of each finger, from its root to its tip.
FINGERS = np.arange(WRIST + 1, 21).reshape(5, 4)
#: MediaPipe needs a whole hand, so it looks at this many times a close-up's side, at so many pixels.
SEARCHED, SEARCHED_PX = 1.7, 384
#: OpenCV draws at fractions of a pixel with so many more bits.
SHIFT = 4

Draw = Callable[[np.ndarray, Frame, Box], np.ndarray]
"""From a BGR close-up of that square of that frame, to the same with its fingers drawn."""


@contextmanager
def finger_drawer() -> Iterator[Draw]:
    """Without the hand model, close-ups stay as they are."""
    try:
        landmarker = Landmarker() if optional_hand_model() else None
    except (InputError, ImportError, OSError) as error:
        log.warning("Fingers are not drawn. %s", error)
        landmarker = None
    if landmarker is None:
        yield lambda picture, *_: picture
        return
    with landmarker:
        yield partial(_drawn, landmarker)


def _drawn(landmarker: Landmarker, picture: np.ndarray, frame: Frame, box: Box) -> np.ndarray:
    left, top, right, bottom = box
    extra = round((right - left) * (SEARCHED - 1) / 2)
    around = frame.crop((left - extra, top - extra, right + extra, bottom + extra), (SEARCHED_PX, SEARCHED_PX))
    hands = [hand.points[FINGERS] for hand in landmarker.find(lit(around[None])[0])]
    points = (np.array(hands) * (right - left + 2 * extra) / SEARCHED_PX - extra) * len(picture) / (right - left)
    lines = list(np.rint(points * 2**SHIFT).astype(np.int32).reshape(-1, 4, 2))
    marked = cv2.polylines(picture.copy(), lines, False, (0, 0, 0), 3, cv2.LINE_AA, SHIFT)
    cv2.polylines(marked, lines, False, (255, 255, 255), 1, cv2.LINE_AA, SHIFT)
    return cv2.addWeighted(marked, 0.7, picture, 0.3, 0)
