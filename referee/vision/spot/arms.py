"""What tells whose an arm is: its bearing, and the colours of its skin and sleeve."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from referee.vision.detect.detector import bearing
from referee.vision.detect.figure_colours import to_lab
from referee.vision.detect.observation import HAND, Observation
from referee.vision.geometry import gaussian
from referee.vision.inference import softmax

from . import outputs
from .outputs import BEARINGS, CELLS, PX_PER_MM, SIDE
from .spotter import Tick

#: Half of the hands that score less are false positives.
MIN_HAND_SCORE = 0.32
#: An arm points to within about this of its seat. The spotter's bearing is sampled along it, this far from its grip.
ARM_DEGREES, ALONG_ARM_MM = 18, np.array([80, 120, 160, 200])
#: A colour is the median of at least so many cells, each 17 mm across.
MIN_CELLS = 6
#: Colours are sampled from this segmentation logit up, since a cell at an arm's edge is mixed with the table.
CLEAR_LOGIT = 2
#: Skin is sampled between these distances in cells from the figure, and the sleeve beyond the third.
SKIN_CELLS, SLEEVE_CELLS = (2, 9), 11
#: A cell may be of a grip's arm if their distributions of bearings overlap this much. Equal ones give about 0.3.
MIN_OVERLAP = 0.08
#: The unit vector of each bearing.
DIRECTIONS = np.exp(2j * np.pi * np.arange(BEARINGS) / BEARINGS) * -1j


@dataclass(frozen=True, eq=False, slots=True)
class Hand:
    """`at` is its grip point, in the frame's pixels."""

    at: complex
    to_shoulder: complex
    pointing: np.ndarray
    """(BEARINGS,): the distribution of its player's seat, by the direction of its arm."""
    bearings: np.ndarray
    """The same, by the spotter."""


def find_hands(seen: Observation, tick: Tick) -> list[Hand]:
    """The hands inside a tick's window, from an observation in the table's millimetres."""
    hands = []
    for hand in seen.of(HAND, MIN_HAND_SCORE):
        centred = tick.window.fraction(at := seen.to_pixels(hand.at)) - 0.5 - 0.5j
        if max(abs(centred.real), abs(centred.imag)) < 0.5:
            arm = centred + 0.5 + 0.5j + ALONG_ARM_MM * hand.to_shoulder * PX_PER_MM / SIDE
            rows, columns = (np.array([arm.imag, arm.real]).clip(0, 0.99) * len(tick.arms[0])).astype(int)
            pointing = gaussian(np.array(bearing(hand, tick.window.cos_tilt)), DIRECTIONS, ARM_DEGREES)
            hands.append(Hand(at, hand.to_shoulder, pointing, softmax(tick.arms[1:, rows, columns].T).mean(0)))
    return hands


def holder_colours(held: Sequence[Tick], token: int, bearings: np.ndarray) -> np.ndarray:
    """(2, 3): CIE Lab of the skin and the sleeve of the arm with those bearings that holds a figure. NaN if unseen."""
    skin, sleeve = [np.empty((0, 3))], [np.empty((0, 3))]
    for tick in held:
        rows, columns = np.nonzero((clear := tick.segmentation[[outputs.HAND, outputs.ARM]] > CLEAR_LOGIT).any(0))
        logits, (on_hand, on_arm) = tick.arms[:, rows // 2, columns // 2].T, clear[:, rows, columns]
        own = (logits[:, 0] > 0) & (softmax(logits[:, 1:]) @ bearings > MIN_OVERLAP)
        cells = abs(columns + 0.5 + 1j * (rows + 0.5) - tick.positions[token, 0] * CELLS)
        colours = to_lab(cv2.resize(tick.image, (CELLS, CELLS)))[rows, columns]
        skin.append(colours[own & on_hand & (SKIN_CELLS[0] < cells) & (cells < SKIN_CELLS[1])])
        sleeve.append(colours[own & on_arm & (cells > SLEEVE_CELLS)])
    parts = map(np.concatenate, (skin, sleeve))
    return np.array([np.median(part, 0) if len(part) >= MIN_CELLS else np.full(3, np.nan) for part in parts])
