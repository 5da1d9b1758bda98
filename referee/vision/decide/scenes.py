"""What is on the table at each look: the detector's cards, joined with the spotter's figures and hands."""

from dataclasses import dataclass

import numpy as np

from referee.rules import Figure
from referee.vision.detect.card_tracker import LEAST_SCORE
from referee.vision.detect.observation import BACK, CLEAR, FACE, Detection, Observation
from referee.vision.spot.hands import Hand, hands_in
from referee.vision.spot.outputs import ARM, CELLS, HAND, HELD
from referee.vision.spot.spotter import Tick
from referee.vision.spot.window import Window

#: A figure shows at its place if the segmentation gives it this logit there. A faint one gets little more.
SHOWS = -1.0


@dataclass(frozen=True, eq=False)
class Scene:
    """Points are pixels of the frame."""

    time: float
    window: Window
    standing: dict[Figure, complex]
    hands: list[Hand]
    faces: list[Detection]
    pile: complex | None
    seen: Observation
    """In the table's millimetres."""

    def mm(self, pixels: complex) -> float:
        return abs(pixels) / self.window.px_per_mm

    def hides(self, pixel: complex) -> bool:
        return self.seen.cover(self.seen.to_pixels.inverse(pixel), 15) > CLEAR


def scene_of(seen: Observation, tick: Tick, before: Scene | None) -> Scene:
    """A figure that is under an arm stands where it did `before`, unless it is held."""

    def around(pixel: complex) -> np.ndarray:
        cell = tick.window.fraction(pixel) * CELLS
        row, column = (min(max(int(value), 1), CELLS - 2) for value in (cell.imag, cell.real))
        return tick.classes[:, row - 1 : row + 2, column - 1 : column + 2].max((1, 2))

    standing = {}
    for token, figure in enumerate(Figure):
        last = before.standing.get(figure) if before else None
        if tick.logits[token, HELD] < 0 and around(tick.place(token))[token] > SHOWS:
            standing[figure] = tick.place(token)
        elif tick.logits[token, HELD] < 0 and last is not None and around(last)[[HAND, ARM]].max() > 0:
            standing[figure] = last
    faces = [face.moved(seen.to_pixels) for face in seen.of(FACE, LEAST_SCORE)]
    piles = [seen.to_pixels(back.at) for back in seen.of(BACK, CLEAR)]
    pile = piles[0] if piles else before.pile if before else None
    return Scene(seen.time, tick.window, standing, hands_in(tick), faces, pile, seen)
