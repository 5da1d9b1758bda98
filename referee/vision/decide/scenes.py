"""What is on the table at one moment: the detector's cards and hands, joined with the spotter's figures."""

from dataclasses import dataclass

import numpy as np

from referee.rules import Figure
from referee.vision.detect.card_tracker import MIN_FACE_SCORE
from referee.vision.detect.observation import BACK, FACE, LIKELY, Detection, Observation
from referee.vision.spot.arms import Hand, find_hands
from referee.vision.spot.outputs import ARM, CELLS, HAND, HELD
from referee.vision.spot.peaks import TOKEN
from referee.vision.spot.spotter import Tick, Window

#: A figure is visible from this segmentation logit up. A faint one gets little more.
VISIBLE_LOGIT = -1.0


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
        return cls(seen.time, tick.window, standing, find_hands(seen, tick), faces, pile, seen)

    def mm(self, pixels: complex) -> float:
        return abs(pixels) / self.window.px_per_mm

    def is_occluded(self, pixel: complex) -> bool:
        return self.observation.occlusion(self.observation.to_pixels.inverse(pixel), 15) > LIKELY
