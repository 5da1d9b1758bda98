"""Straightens a card and names its two objects and their colours."""

import json
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Card, Colour, Figure, Item

from .network import MODELS, gain, run

CARD_MM = (57.0, 87.0)
#: The reader sees a window of this size, in which the card's corners should lie at CORNERS, clockwise from top left.
WINDOW_WH = (64, 96)
CORNERS = np.array([(6, 8), (58, 8), (58, 88), (6, 88)], np.float32)
#: Every deck has one drawing for each pair of shapes.
PAIRS = list(combinations(Figure, 2))
#: The reader's outputs: logits of each shape's colour and that the card is upside down, the corners' offsets in units
#: of OFFSET_PX, and logits of the drawing (none of ours, then each deck's ten).
COLOURS, UPSIDE_DOWN, OFFSETS, DRAWING = (slice(0, 5), slice(5, 10)), 10, slice(11, 19), slice(19, None)
OFFSET_PX = 4.0

#: Prior odds of a known drawing in a colouring that its deck does not hold, as another edition might print it.
STRANGE_COLOURING = 0.1
#: A reading is decided from this confidence up. Below PLAUSIBLE, it is not even a guess.
SURE, PLAUSIBLE = 0.9, 0.3


@dataclass(frozen=True)
class Reading:
    """The likeliest card, its probability, and its (4, 2) corners in the picture, clockwise from its own top left."""

    card: Card
    confidence: float
    corners: np.ndarray
    time: float

    @property
    def sure(self) -> bool:
        return self.confidence >= SURE

    @property
    def width_px(self) -> float:
        """How wide the card would be if it were seen squarely with the same area."""
        return float(np.sqrt(cv2.contourArea(self.corners) * CARD_MM[0] / CARD_MM[1]))


@cache
def _printed() -> np.ndarray:
    """Whether each (drawing, first colour, second colour) is in its deck."""
    decks = json.loads((MODELS / "decks.json").read_text(encoding="utf-8"))
    return np.array(
        [
            [[f"{a} {first}, {b} {second}" in cards for b in Colour] for a in Colour]
            for cards in decks.values()
            for first, second in PAIRS
        ]
    )


def straighten(frame: Frame, corners: np.ndarray, to: np.ndarray, size_wh: tuple[int, int]) -> np.ndarray:
    """The BGR picture of `size_wh` in which the frame's `corners` land on the points `to`."""
    warp = cv2.getPerspectiveTransform(to.astype(np.float32), corners.astype(np.float32))
    window = cv2.perspectiveTransform(np.array([[(0, 0), (1, 0), (1, 1), (0, 1)]], float) * size_wh, warp)[0]
    reach = 2 * np.ptp(corners, axis=0).max()
    window = window.clip(corners.mean(0) - reach, corners.mean(0) + reach)
    low, high = np.floor(window.min(0)).astype(int), np.ceil(window.max(0)).astype(int) + 1
    sides = [np.linalg.norm(points - np.roll(points, 1, 0), axis=1) for points in (to, corners)]
    size = np.ceil((high - low) * min(1, 1.3 * (sides[0] / (sides[1] + 1e-6)).max())).astype(int)
    patch = frame.crop((*low, *high), tuple(size))
    (sx, sy), (x, y) = size / (high - low), low
    # OpenCV puts whole coordinates at pixel centres, and we at pixel corners.
    to_patch = np.array([[sx, 0, -x * sx - 0.5], [0, sy, -y * sy - 0.5], [0, 0, 1]])
    warp = to_patch @ warp @ np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    return cv2.warpPerspective(patch, warp, size_wh, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def brightened(window: np.ndarray) -> np.ndarray:
    """The window with the card's border made bright, since white and grey differ only beside it."""
    return cv2.convertScaleAbs(window, alpha=gain(window, share_white=0.04))


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max())
    return odds / odds.sum()


def _glance(frame: Frame, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The network's output for the card near `corners`, and truer corners that start at the card's top left."""
    said = run("reader", brightened(straighten(frame, corners, CORNERS, WINDOW_WH)))
    warp = cv2.getPerspectiveTransform(CORNERS, corners.astype(np.float32))
    truer = cv2.perspectiveTransform((CORNERS + OFFSET_PX * said[OFFSETS].reshape(4, 2))[None], warp)[0]
    return said, np.roll(truer, 2 if said[UPSIDE_DOWN] > 0 else 0, axis=0)


def read_card(frame: Frame, *outlines: np.ndarray) -> Reading:
    """Read the card that one of these guesses at its (4, 2) corners fits: clockwise, starting with a short side."""
    glances = [_glance(frame, outline) for outline in outlines]
    _, corners = max(glances, key=lambda glance: glance[0][DRAWING][1:].max() - glance[0][DRAWING][0])
    # The card is read both ways up. A real one looks the same; the network's mistakes seldom do.
    upright, corners = _glance(frame, corners)
    inverted, _ = _glance(frame, np.roll(corners, 2, axis=0))
    said = (upright + inverted) / 2
    drawing, first, second = _softmax(said[DRAWING]), _softmax(said[COLOURS[0]]), _softmax(said[COLOURS[1]])
    odds = np.einsum("d,a,b->dab", drawing[1:], first, second) * np.where(_printed(), 1, STRANGE_COLOURING)
    best = np.unravel_index(np.where(_printed(), odds, -1).argmax(), odds.shape)
    colours = (list(Colour)[index] for index in best[1:])
    card = Card(*map(Item, PAIRS[best[0] % len(PAIRS)], colours))
    return Reading(card, float(odds[best] / (odds.sum() + drawing[0])), corners, frame.time)
