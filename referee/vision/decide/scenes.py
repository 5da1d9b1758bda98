"""What is on the table at one moment: the detector's cards, joined with the spotter's figures and hands."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from referee.rules import Figure
from referee.vision.detect.card_tracker import MIN_FACE_SCORE
from referee.vision.detect.figure_colours import to_lab
from referee.vision.detect.observation import BACK, FACE, LIKELY, Detection, Observation
from referee.vision.inference import sigmoid, softmax
from referee.vision.spot.outputs import ARM, BEARINGS, CELLS, HAND, HELD
from referee.vision.spot.peaks import TOKEN
from referee.vision.spot.spotter import Tick, Window

#: A figure is visible from this segmentation logit up. A faint one gets little more.
VISIBLE_LOGIT = -1.0
#: A hand covers at least so many cells, each 17 mm across. Its grip point is within so many of the fingertips.
MIN_HAND_CELLS, FINGER_CELLS = 6, 2.5
#: The unit vector of each bearing.
DIRECTIONS = np.exp(2j * math.pi * np.arange(BEARINGS) / BEARINGS) * -1j
#: (BEARINGS, BEARINGS): 1 for a bearing and its two neighbours.
_ADJACENT = (abs(DIRECTIONS[:, None] - DIRECTIONS) < 0.3).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Hand:
    """`grip` is in the frame's pixels. `holding` is the probability that it holds a figure."""

    grip: complex
    bearings: np.ndarray
    """(BEARINGS,): the distribution of its player's seat."""
    colours: np.ndarray
    """CIE Lab of the hand, and then of the arm, which is NaN if that is out of view."""
    holding: float


@dataclass(frozen=True, eq=False)
class Scene:
    """Points are the frame's pixels, except in `observation`, which is in the table's millimetres."""

    time: float
    window: Window
    standing: dict[Figure, complex]
    hands: list[Hand]
    faces: list[Detection]
    pile: complex | None
    observation: Observation

    @classmethod
    def of(cls, seen: Observation, tick: Tick, previous: "Scene | None") -> "Scene":
        """A figure under an arm stands where it did in the `previous` scene, unless it is held."""

        def classes_at(pixel: complex) -> np.ndarray:
            cell = tick.window.fraction(pixel) * CELLS
            row, column = (min(max(int(value), 1), CELLS - 2) for value in (cell.imag, cell.real))
            return tick.segmentation[:, row - 1 : row + 2, column - 1 : column + 2].max((1, 2))

        standing, before = {}, previous.standing if previous else {}
        for figure, token in (pair for pair in TOKEN.items() if tick.logits[pair[1], HELD] < 0):
            if classes_at(tick.position(token))[token] > VISIBLE_LOGIT:
                standing[figure] = tick.position(token)
            elif figure in before and classes_at(before[figure])[[HAND, ARM]].max() > 0:
                standing[figure] = before[figure]
        faces = [face.transformed(seen.to_pixels) for face in seen.of(FACE, MIN_FACE_SCORE)]
        pile = next((seen.to_pixels(back.at) for back in seen.of(BACK, LIKELY)), previous.pile if previous else None)
        return cls(seen.time, tick.window, standing, list(segment_hands(tick)), faces, pile, seen)

    def mm(self, pixels: complex) -> float:
        return abs(pixels) / self.window.px_per_mm

    def is_occluded(self, pixel: complex) -> bool:
        return self.observation.occlusion(self.observation.to_pixels.inverse(pixel), 15) > LIKELY


def segment_hands(tick: Tick) -> Iterator[Hand]:
    """Group the cells of hands and arms by bearing and then by contact, so that overlapping hands come apart."""
    rows, columns = np.nonzero((tick.segmentation[HAND] > 0) | (tick.segmentation[ARM] > 0))
    on_hand = tick.segmentation[HAND, rows, columns] > tick.segmentation[ARM, rows, columns]
    if on_hand.sum() < MIN_HAND_CELLS:
        return
    logits, cells = tick.arms[:, rows // 2, columns // 2].T, columns + 1j * rows
    bearings = softmax(logits[:, 1:])
    votes = bearings[on_hand].sum(0) @ (_ADJACENT + np.eye(BEARINGS, dtype=np.float32)) / 2
    modes = np.flatnonzero((votes >= np.roll(votes, 1)) & (votes > np.roll(votes, -1)) & (votes > MIN_HAND_CELLS / 2))
    colours = to_lab(cv2.resize(tick.image, (CELLS, CELLS))[rows, columns][None])[0]
    for group, mode in enumerate(modes):
        mask = np.zeros((CELLS, CELLS), np.uint8)
        mask[rows, columns] = (bearings @ _ADJACENT[:, modes]).argmax(1) == group
        count, labels = cv2.connectedComponents(mask)
        for own in (labels[rows, columns] == label for label in range(1, count)):
            if (hand := own & on_hand).sum() >= MIN_HAND_CELLS:
                arm, points = own & ~on_hand, cells[hand]
                to_elbow = cells[arm].mean() - points.mean() if arm.any() else DIRECTIONS[mode]
                along = (points * np.conj(to_elbow)).real / (abs(to_elbow) + 1e-6)
                grip = tick.window.pixel((points[along < along.min() + FINGER_CELLS].mean() + 0.5 + 0.5j) / CELLS)
                sleeve = np.median(colours[arm], 0) if arm.sum() >= MIN_HAND_CELLS else np.full(3, np.nan)
                appearance = np.concatenate([np.median(colours[hand], 0), sleeve])
                yield Hand(complex(grip), bearings[own].mean(0), appearance, float(sigmoid(logits[hand, 0]).mean()))
