"""The styles in which a hand grips a figure."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from .conditions import weighted_choice

Bends = tuple[float, float, float]


@dataclass(frozen=True)
class GripStyle:
    """A closed hand's shape, and the ranges of its angles in radians."""

    name: str
    point: tuple[float, float, float]
    """Where the figure sits, from the wrist: x along the fingers, y towards the thumb, z out of the hand's back."""
    thumb: float
    """How far the thumb comes across, from 0 (flat) to 1 (under the index finger) or more."""
    fingers: tuple[Bends, Bends, Bends, Bends]
    """From the index to the little finger, the bend at each joint from the knuckle outwards."""
    roll: tuple[float, float]
    pitch: tuple[float, float]
    yaw: tuple[float, float] = (-0.15, 0.15)
    """Positive towards the thumb."""

    def angles(self, rng: Generator, side: int = 1) -> tuple[float, float, float]:
        """A roll, pitch and yaw for a right (1) or left (-1) hand. With `side` 0 the yaw suits either."""
        yaw = rng.uniform(*self.yaw) * side if side else rng.normal(0, 0.15)
        return rng.uniform(*self.roll), rng.uniform(*self.pitch), yaw

    @property
    def anchor(self) -> np.ndarray:
        return np.array(self.point, float)


HOOKED, REACHING, TUCKED, LOOSE = (0.6, 0.95, 0.6), (0.6, 0.55, 0.3), (1.15, 1.5, 0.8), (0.2, 0.35, 0.2)
CUPPED = (0.45, 0.6, 0.4)

CLAW = GripStyle("claw", (100, 10, -40), 1, (HOOKED, HOOKED, HOOKED, HOOKED), (-0.2, 0.5), (0, 0.35))
PINCH = GripStyle("pinch", (121, 23, -73), 0.85, (REACHING, REACHING, TUCKED, TUCKED), (0, 0.6), (0.3, 0.9))
OPEN_PINCH = GripStyle("open pinch", (121, 24, -73), 0.85, (REACHING, CUPPED, LOOSE, LOOSE), (0.1, 0.8), (0.15, 0.7))
SIDE = GripStyle("side", (104, 28, -52), 0.7, (HOOKED, HOOKED, TUCKED, TUCKED), (0.95, 1.5), (0, 0.3), (-0.4, 0.1))
SCOOP = GripStyle("scoop", (112, 2, -36), 0.3, (CUPPED, CUPPED, CUPPED, CUPPED), (1.5, 2.5), (0, 0.25), (0, 0.55))
FIST = GripStyle("fist", (76, 2, -36), 1.15, (TUCKED, TUCKED, TUCKED, TUCKED), (-0.15, 0.4), (-0.1, 0.2))
STYLES = {CLAW: 0.22, PINCH: 0.2, OPEN_PINCH: 0.16, SIDE: 0.17, SCOOP: 0.08, FIST: 0.17}


def random_style(rng: Generator) -> GripStyle:
    return weighted_choice(rng, STYLES)
