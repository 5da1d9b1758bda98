"""Rectifies a card, and classifies its two objects and their colours."""

import json
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import ALL_CARDS, Card, Colour, Figure
from referee.vision.exposure import brightness_gain
from referee.vision.inference import MODELS, run_network, softmax

CARD_MM = (57.0, 87.0)
#: The classifier's input size, and where the card's corners should lie in it, clockwise from the top left.
WINDOW_WH = (64, 96)
CORNERS = np.array([(6, 8), (58, 8), (58, 88), (6, 88)], np.float32)
#: Every deck has one drawing for each pair of shapes.
PAIRS = list(combinations(Figure, 2))
#: The classifier's outputs: logits of each shape's colour and that the card is upside down, the corners' offsets in
#: units of OFFSET_PX, and logits of the drawing (no known card, then each deck's ten).
COLOURS, UPSIDE_DOWN, OFFSETS, DRAWING = (slice(0, 5), slice(5, 10)), 10, slice(11, 19), slice(19, None)
OFFSET_PX = 4.0

#: Prior odds of a known drawing in colours that its deck does not hold, as another edition might print it.
UNKNOWN_COLOURS_ODDS = 0.1
#: A reading is decided from the first confidence up. Below the second it is not even a guess.
SURE_CONFIDENCE, MIN_CONFIDENCE = 0.9, 0.3
#: A card is read both as it is and mirrored, unless the first pass favours one way by these log odds.
MIRROR_MARGIN = 6.0
#: The rows and columns of the input that hold the drawing, clear of the card's edge.
DRAWING_AREA = np.s_[20:76, 14:50]
#: The network half takes a blank area for a card under glare. An area whose levels spread less than the first gets
#: log odds against being a card that are large enough to survive pooling over many frames.
BLANK_LEVELS, BLANK_LOG_ODDS = 3.0, 10.0

#: For each of ALL_CARDS, the index of its pair of shapes, and those of its two colours.
PAIR_INDEX = np.array([PAIRS.index((card.first.shape, card.second.shape)) for card in ALL_CARDS])
_COLOUR_INDEX = np.transpose([[list(Colour).index(item.colour) for item in card] for card in ALL_CARDS])


@dataclass(frozen=True, eq=False)
class Reading:
    """The classifier's result: the likeliest card, its probability, and its (4, 2) corners in the frame.

    The corners are the card's own top left, top right, bottom right and bottom left: clockwise, unless the frame
    is mirrored. `probabilities` has one entry for each of ALL_CARDS; what they lack of 1 is "no known card".
    """

    card: Card
    confidence: float
    corners: np.ndarray
    time: float
    probabilities: np.ndarray = field(default_factory=lambda: np.zeros(len(ALL_CARDS)), repr=False)

    @property
    def sure(self) -> bool:
        return self.confidence >= SURE_CONFIDENCE

    @property
    def centre(self) -> complex:
        return complex(*self.corners.mean(0))

    @property
    def width_px(self) -> float:
        """The card's width if it were seen head-on with the same area."""
        return float(np.sqrt(cv2.contourArea(self.corners) * CARD_MM[0] / CARD_MM[1]))


def read_card(frame: Frame, *outlines: np.ndarray, mirrored: bool | None = None) -> Reading:
    """Classify a card, given guesses at its (4, 2) corners, each in order and starting with a short side.

    It is quicker if it is known whether the frame is `mirrored`.
    """
    # No deck is printed mirrored, but a front camera films it so. Taking the corners in reverse order undoes that.
    passes = [
        max((_forward(frame, outline[order]) for outline in outlines), key=lambda result: _card_log_odds(result[0]))
        for order, mirrors in (([0, 1, 2, 3], False), ([1, 0, 3, 2], True))
        if mirrored in (None, mirrors)
    ]
    threshold = max(_card_log_odds(outputs) for outputs, _ in passes) - MIRROR_MARGIN
    results = [_odds(frame, corners) for outputs, corners in passes if _card_log_odds(outputs) >= threshold]
    odds = np.sum([result[0] for result in results], axis=0)
    by_deck = (odds / (odds.sum() + 1)).reshape(-1, len(PAIRS), len(Colour), len(Colour))
    probabilities = by_deck.sum(0)[PAIR_INDEX, *_COLOUR_INDEX]
    best = int((by_deck * _in_deck().reshape(by_deck.shape)).sum(0)[PAIR_INDEX, *_COLOUR_INDEX].argmax())
    _, corners = max(results, key=lambda result: result[0].sum())
    return Reading(ALL_CARDS[best], float(probabilities[best]), corners, frame.time, probabilities)


def rectify(frame: Frame, corners: np.ndarray, to: np.ndarray, size_wh: tuple[int, int]) -> np.ndarray:
    """Warp the frame to a BGR image of `size_wh`, so that `corners` land on the points `to`."""
    warp = cv2.getPerspectiveTransform(to.astype(np.float32), corners.astype(np.float32))
    source = cv2.perspectiveTransform(np.array([[(0, 0), (1, 0), (1, 1), (0, 1)]], float) * size_wh, warp)[0]
    limit = 2 * np.ptp(corners, axis=0).max()
    source = source.clip(corners.mean(0) - limit, corners.mean(0) + limit)
    low, high = np.floor(source.min(0)).astype(int), np.ceil(source.max(0)).astype(int) + 1
    sides = [np.linalg.norm(points - np.roll(points, 1, 0), axis=1) for points in (to, corners)]
    size = np.ceil((high - low) * min(1, 1.3 * (sides[0] / (sides[1] + 1e-6)).max())).astype(int)
    patch = frame.crop((*low, *high), tuple(size))
    (sx, sy), (x, y) = size / (high - low), low
    # OpenCV puts whole coordinates at pixel centres, and this package at pixel corners.
    to_patch = np.array([[sx, 0, -x * sx - 0.5], [0, sy, -y * sy - 0.5], [0, 0, 1]])
    warp = to_patch @ warp @ np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    return cv2.warpPerspective(patch, warp, size_wh, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def normalise_brightness(image: np.ndarray) -> np.ndarray:
    """Make a rectified card's border white, since a white object and a grey one differ only relative to it."""
    return cv2.convertScaleAbs(image, alpha=brightness_gain(image, white_fraction=0.04))


def _forward(frame: Frame, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Run the network on the card near `corners`. Return its outputs, and refined corners from the card's top left."""
    image = normalise_brightness(rectify(frame, corners, CORNERS, WINDOW_WH))
    outputs = run_network("card-classifier", image)
    if cv2.meanStdDev(image[DRAWING_AREA])[1].max() < BLANK_LEVELS:
        outputs[DRAWING.start] += BLANK_LOG_ODDS
    warp = cv2.getPerspectiveTransform(CORNERS, corners.astype(np.float32))
    refined = cv2.perspectiveTransform((CORNERS + OFFSET_PX * outputs[OFFSETS].reshape(4, 2))[None], warp)[0]
    return outputs, np.roll(refined, 2 if outputs[UPSIDE_DOWN] > 0 else 0, axis=0)


def _card_log_odds(outputs: np.ndarray) -> float:
    """The log odds of the likeliest drawing against no known card."""
    return float(outputs[DRAWING][1:].max() - outputs[DRAWING][0])


def _odds(frame: Frame, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the odds of each (drawing, first colour, second colour) against no known card, and refined corners."""
    # The card is read both ways up. A real one gives the same result; the network's mistakes seldom do.
    upright, corners = _forward(frame, corners)
    inverted, again = _forward(frame, np.roll(corners, 2, axis=0))
    corners = (corners + again) / 2 if inverted[UPSIDE_DOWN] > 0 else corners
    outputs = (upright + inverted).astype(float) / 2
    drawing = np.exp(outputs[DRAWING][1:] - outputs[DRAWING][0])
    odds = np.einsum("d,a,b->dab", drawing, softmax(outputs[COLOURS[0]]), softmax(outputs[COLOURS[1]]))
    return odds * np.where(_in_deck(), 1, UNKNOWN_COLOURS_ODDS), corners


@cache
def _in_deck() -> np.ndarray:
    """Whether each (drawing, first colour, second colour) is printed in its deck."""
    decks = json.loads((MODELS / "decks.json").read_text(encoding="utf-8")).values()
    drawings = ((cards, *pair) for cards in decks for pair in PAIRS)
    return np.array([[[f"{a} {x}, {b} {y}" in cards for b in Colour] for a in Colour] for cards, x, y in drawings])
