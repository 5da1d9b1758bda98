"""Finds the hands in a tick. The spotter marks hands and sleeves, and gives each cell the bearing of its seat."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from referee.vision.detect.figure_colours import to_lab
from referee.vision.inference import sigmoid, softmax

from .outputs import ARM, BEARINGS, CELLS, HAND
from .spotter import Tick

#: A hand covers at least so many cells, each 17 mm across.
LEAST_CELLS = 6
#: The grip is among the cells within so many of the fingertips.
FINGER_CELLS = 2.5

#: The direction of each bearing, as a point of the unit circle.
DIRECTIONS = np.exp(2j * math.pi * np.arange(BEARINGS) / BEARINGS) * -1j
#: (BEARINGS, BEARINGS): 1 for a bearing and its two neighbours.
_ADJACENT = (abs(DIRECTIONS[:, None] - DIRECTIONS) < 0.3).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Hand:
    """`grip` is in the frame's pixels. `holding` is the probability that it holds a figure."""

    grip: complex
    bearings: np.ndarray
    """(BEARINGS,): where its player sits."""
    colours: np.ndarray
    """CIE Lab of the hand, and then of the arm, which is NaN if that is out of sight."""
    holding: float


def hands_in(tick: Tick) -> list[Hand]:
    """Cells are grouped by bearing and then by contact, so that hands which overlap still come apart."""
    rows, columns = np.nonzero((tick.classes[HAND] > 0) | (tick.classes[ARM] > 0))
    on_hand = tick.classes[HAND, rows, columns] > tick.classes[ARM, rows, columns]
    if on_hand.sum() < LEAST_CELLS:
        return []
    said = tick.arms[:, rows // 2, columns // 2].T
    bearings = softmax(said[:, 1:])
    votes = bearings[on_hand].sum(0) @ (_ADJACENT + np.eye(BEARINGS, dtype=np.float32)) / 2
    modes = np.flatnonzero((votes >= np.roll(votes, 1)) & (votes > np.roll(votes, -1)) & (votes > LEAST_CELLS / 2))
    if not modes.size:
        return []
    groups, cells = (bearings @ _ADJACENT[:, modes]).argmax(1), columns + 1j * rows
    colours = to_lab(cv2.resize(tick.picture, (CELLS, CELLS))[rows, columns][None])[0]
    hands = []
    for group, mode in enumerate(modes):
        mask = np.zeros((CELLS, CELLS), np.uint8)
        mask[rows, columns] = groups == group
        count, labels = cv2.connectedComponents(mask)
        for label in range(1, count):
            own = labels[rows, columns] == label
            if (hand := own & on_hand).sum() >= LEAST_CELLS:
                arm, points = own & ~on_hand, cells[hand]
                to_elbow = cells[arm].mean() - points.mean() if arm.any() else DIRECTIONS[mode]
                along = (points * np.conj(to_elbow)).real / (abs(to_elbow) + 1e-6)
                grip = (points[along < along.min() + FINGER_CELLS].mean() + 0.5 + 0.5j) / CELLS
                sleeve = np.median(colours[arm], 0) if arm.sum() >= LEAST_CELLS else np.full(3, np.nan)
                looks = np.concatenate([np.median(colours[hand], 0), sleeve])
                holding = float(sigmoid(said[hand, 0]).mean())
                hands.append(Hand(tick.window.pixel(complex(grip)), bearings[own].mean(0), looks, holding))
    return hands
