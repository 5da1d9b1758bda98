"""Draw the fingers on a close-up, where MediaPipe finds them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import cv2
import numpy as np

from referee.errors import InputError
from referee.media import Frame
from referee.media.canvas import Box
from referee.replay.style import lit

from .landmarks import WRIST, Landmarker

log = logging.getLogger(__name__)

#: The landmarks of each finger, from its root to its tip.
FINGERS = np.arange(WRIST + 1, 21).reshape(5, 4)
#: MediaPipe needs the whole hand, so it searches a square this many times the close-up's side, at this many pixels.
SEARCH_SCALE, SEARCH_PX = 1.7, 384
#: Fractional bits in the coordinates that OpenCV draws.
SHIFT = 4

#: Takes a BGR close-up, its frame and its square in that frame. Returns the close-up with the fingers drawn.
Draw = Callable[[np.ndarray, Frame, Box], np.ndarray]


@contextmanager
def finger_drawer() -> Iterator[Draw]:
    """Start MediaPipe for one sheet. If it is missing or fails, warn once and leave the close-ups unchanged."""
    landmarker: Landmarker | None = None

    def draw(image: np.ndarray, frame: Frame, box: Box) -> np.ndarray:
        nonlocal landmarker
        try:
            return _draw(landmarker, image, frame, box) if landmarker else image
        except InputError as error:
            log.warning("Fingers are not drawn. %s", error)
            landmarker = None
            return image

    with ExitStack() as stack:
        try:
            landmarker = stack.enter_context(Landmarker())
        except (InputError, OSError) as error:
            log.warning("Fingers are not drawn. %s", error)
        yield draw


def _draw(landmarker: Landmarker, image: np.ndarray, frame: Frame, box: Box) -> np.ndarray:
    left, top, right, bottom = box
    pad = round((right - left) * (SEARCH_SCALE - 1) / 2)
    around = frame.crop((left - pad, top - pad, right + pad, bottom + pad), (SEARCH_PX, SEARCH_PX))
    hands = [hand.points[FINGERS] for hand in landmarker.find(lit(around[None])[0])]
    points = (np.array(hands) * (right - left + 2 * pad) / SEARCH_PX - pad) * len(image) / (right - left)
    lines = list(np.rint(points * 2**SHIFT).astype(np.int32).reshape(-1, 4, 2))
    marked = cv2.polylines(image.copy(), lines, False, (0, 0, 0), 3, cv2.LINE_AA, SHIFT)
    cv2.polylines(marked, lines, False, (255, 255, 255), 1, cv2.LINE_AA, SHIFT)
    return cv2.addWeighted(marked, 0.7, image, 0.3, 0)
