"""Decodes the spotter's segmentation into hands, and measures the colours by which a player's arm is recognised."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from referee.vision.detect.figure_colours import to_lab
from referee.vision.inference import softmax

from .outputs import ARM, BEARINGS, CELLS, HAND
from .spotter import Tick

#: A hand covers at least so many cells, each 17 mm across. Its grip point is within so many of the fingertips.
MIN_HAND_CELLS, FINGER_CELLS = 6, 2.5
#: Colours are sampled from this segmentation logit up, since a cell at an arm's edge is mixed with the table.
CLEAR_LOGIT = 2
#: Skin is sampled between these distances in cells from the figure, and the sleeve beyond the third.
SKIN_CELLS, SLEEVE_CELLS = (2, 9), 11
#: A cell may be of a grip's arm if their distributions of bearings overlap this much. Equal ones give about 0.3.
MIN_OVERLAP = 0.08
#: The unit vector of each bearing.
DIRECTIONS = np.exp(2j * math.pi * np.arange(BEARINGS) / BEARINGS) * -1j
#: (BEARINGS, BEARINGS): 1 for a bearing and its two neighbours.
ADJACENT = (abs(DIRECTIONS[:, None] - DIRECTIONS) < 0.3).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Hand:
    """`grip` is in the frame's pixels."""

    grip: complex
    bearings: np.ndarray
    """(BEARINGS,): the distribution of its player's seat."""


def segment_hands(tick: Tick) -> Iterator[Hand]:
    """Group the cells of hands and arms by bearing and then by contact, so that overlapping hands come apart."""
    rows, columns = np.nonzero((tick.segmentation[HAND] > 0) | (tick.segmentation[ARM] > 0))
    on_hand = tick.segmentation[HAND, rows, columns] > tick.segmentation[ARM, rows, columns]
    bearings, cells = softmax(tick.arms[1:, rows // 2, columns // 2].T), columns + 1j * rows
    votes = bearings[on_hand].sum(0) @ (ADJACENT + np.eye(BEARINGS, dtype=np.float32)) / 2
    modes = np.flatnonzero((votes >= np.roll(votes, 1)) & (votes > np.roll(votes, -1)) & (votes > MIN_HAND_CELLS / 2))
    for group, mode in enumerate(modes):
        mask = np.zeros((CELLS, CELLS), np.uint8)
        mask[rows, columns] = (bearings @ ADJACENT[:, modes]).argmax(1) == group
        count, labels = cv2.connectedComponents(mask)
        for own in (labels[rows, columns] == label for label in range(1, count)):
            if (hand := own & on_hand).sum() >= MIN_HAND_CELLS:
                arm, points = own & ~on_hand, cells[hand]
                to_elbow = cells[arm].mean() - points.mean() if arm.any() else DIRECTIONS[mode]
                along = (points * np.conj(to_elbow)).real / (abs(to_elbow) + 1e-6)
                grip = complex(points[along < along.min() + FINGER_CELLS].mean() + 0.5 + 0.5j) / CELLS
                yield Hand(tick.window.pixel(grip), bearings[own].mean(0))


def holder_colours(held: Sequence[Tick], token: int, bearings: np.ndarray) -> np.ndarray:
    """(2, 3): CIE Lab of the skin and the sleeve of the arm with those bearings that holds a figure. NaN if unseen."""
    skin, sleeve = [np.empty((0, 3))], [np.empty((0, 3))]
    for tick in held:
        rows, columns = np.nonzero((clear := tick.segmentation[[HAND, ARM]] > CLEAR_LOGIT).any(0))
        logits, (on_hand, on_arm) = tick.arms[:, rows // 2, columns // 2].T, clear[:, rows, columns]
        own = (logits[:, 0] > 0) & (softmax(logits[:, 1:]) @ bearings > MIN_OVERLAP)
        cells = abs(columns + 0.5 + 1j * (rows + 0.5) - tick.positions[token, 0] * CELLS)
        colours = to_lab(cv2.resize(tick.image, (CELLS, CELLS)))[rows, columns]
        skin.append(colours[own & on_hand & (SKIN_CELLS[0] < cells) & (cells < SKIN_CELLS[1])])
        sleeve.append(colours[own & on_arm & (cells > SLEEVE_CELLS)])
    parts = map(np.concatenate, (skin, sleeve))
    return np.array([np.median(part, 0) if len(part) >= MIN_HAND_CELLS else np.full(3, np.nan) for part in parts])
