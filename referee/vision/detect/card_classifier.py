"""Straightens a card and names its two objects and their colours."""

import json
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import ALL_CARDS, Card, Colour, Figure
from referee.vision.inference import MODELS, gain, run, softmax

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
#: A reading is decided from this confidence up.
SURE = 0.9
#: Below this confidence, a reading is not even a guess.
PLAUSIBLE = 0.3
#: A card is read both as it is and mirrored, unless a glance favours one by these log odds: then the other is lost.
PLAINLY_ONE_WAY = 6.0
#: The rows and columns of the window that hold the drawing, clear of the card's edge.
MIDDLE = np.s_[20:76, 14:50]
#: A middle whose levels spread less than this is blank. The network half takes it for a card that glare has wiped out.
BLANK_LEVELS = 3.0
#: The log odds against a blank window being a card: enough that pooling many frames of it adds up to nothing.
BLANK_LOG_ODDS = 10.0

#: Where each of ALL_CARDS is in an array of (pair of shapes, first colour, second colour).
_PLACES = tuple(
    np.transpose(
        [
            (PAIRS.index((card.first.shape, card.second.shape)), *(list(Colour).index(item.colour) for item in card))
            for card in ALL_CARDS
        ]
    )
)


@dataclass(frozen=True)
class Reading:
    """The likeliest card, its probability, and its (4, 2) corners in the picture.

    The corners are the card's own top left, top right, bottom right and bottom left: clockwise, unless the picture
    is a mirror image. `probabilities` has one entry for each of ALL_CARDS; what they lack of 1 is "no card of ours".
    """

    card: Card
    confidence: float
    corners: np.ndarray
    time: float
    probabilities: np.ndarray = field(default_factory=lambda: np.zeros(len(ALL_CARDS)), repr=False)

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


def _glance(frame: Frame, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The network's output for the card near `corners`, and truer corners that start at the card's top left."""
    window = brightened(straighten(frame, corners, CORNERS, WINDOW_WH))
    said = run("card-classifier", window)
    if cv2.meanStdDev(window[MIDDLE])[1].max() < BLANK_LEVELS:
        said[DRAWING.start] += BLANK_LOG_ODDS
    warp = cv2.getPerspectiveTransform(CORNERS, corners.astype(np.float32))
    truer = cv2.perspectiveTransform((CORNERS + OFFSET_PX * said[OFFSETS].reshape(4, 2))[None], warp)[0]
    return said, np.roll(truer, 2 if said[UPSIDE_DOWN] > 0 else 0, axis=0)


def _log_odds(said: np.ndarray) -> float:
    """Of the likeliest drawing, against none of ours."""
    return float(said[DRAWING][1:].max() - said[DRAWING][0])


def _odds(frame: Frame, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The odds of each (drawing, first colour, second colour) against none of ours, and truer corners."""
    # The card is read both ways up. A real one looks the same; the network's mistakes seldom do.
    upright, corners = _glance(frame, corners)
    inverted, again = _glance(frame, np.roll(corners, 2, axis=0))
    corners = (corners + again) / 2 if inverted[UPSIDE_DOWN] > 0 else corners
    said = (upright + inverted).astype(float) / 2
    drawing = np.exp(said[DRAWING][1:] - said[DRAWING][0])
    odds = np.einsum("d,a,b->dab", drawing, softmax(said[COLOURS[0]]), softmax(said[COLOURS[1]]))
    return odds * np.where(_printed(), 1, STRANGE_COLOURING), corners


def read_card(frame: Frame, *outlines: np.ndarray, mirrored: bool | None = None) -> Reading:
    """Read the card that one of these guesses at its (4, 2) corners fits: in turn, starting with a short side.

    It is quicker if it is known whether the picture is `mirrored`.
    """
    # No deck is printed mirrored, but a front camera films it so. Corners taken in the other order undo that.
    glances = [
        max((_glance(frame, outline[order]) for outline in outlines), key=lambda glance: _log_odds(glance[0]))
        for order, mirrors in (([0, 1, 2, 3], False), ([1, 0, 3, 2], True))
        if mirrored in (None, mirrors)
    ]
    least = max(_log_odds(said) for said, _ in glances) - PLAINLY_ONE_WAY
    ways = [_odds(frame, corners) for said, corners in glances if _log_odds(said) >= least]
    odds = np.sum([way[0] for way in ways], axis=0)
    by_deck = (odds / (odds.sum() + 1)).reshape(-1, len(PAIRS), len(Colour), len(Colour))
    probabilities = by_deck.sum(0)[_PLACES]
    best = int((by_deck * _printed().reshape(by_deck.shape)).sum(0)[_PLACES].argmax())
    _, corners = max(ways, key=lambda way: way[0].sum())
    return Reading(ALL_CARDS[best], float(probabilities[best]), corners, frame.time, probabilities)
