"""Points are complex numbers, x + yj with y down, so that a distance is `abs` and a turn is a product."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Similarity:
    """A turn and a scaling, then a shift."""

    factor: complex = 1
    shift: complex = 0

    def __call__(self, point: complex) -> complex:
        return self.factor * point + self.shift

    def then(self, other: "Similarity") -> "Similarity":
        return Similarity(other.factor * self.factor, other(self.shift))

    @property
    def inverse(self) -> "Similarity":
        return Similarity(1 / self.factor, -self.shift / self.factor)


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 0j


def mean(points: Sequence[complex]) -> complex:
    return sum(points) / len(points)


def median(points: Sequence[complex]) -> complex:
    """Of x and of y apart."""
    return complex(np.median(np.real(points)), np.median(np.imag(points)))


def degrees_between(one: complex, other: complex) -> float:
    return abs(math.degrees(cmath.phase(one * other.conjugate())))


def from_hour(hour: float) -> complex:
    """The direction of a clock position; 12 is up."""
    return cmath.rect(1, (hour - 3) * math.pi / 6)


def to_hour(direction: complex) -> float:
    return (cmath.phase(direction) * 6 / math.pi + 3) % 12


def as_array(points: Sequence[complex]) -> np.ndarray:
    """(n, 2) float32, as OpenCV takes points."""
    return np.array([(point.real, point.imag) for point in points], np.float32)


def as_json(point: complex) -> list[int]:
    return [round(point.real), round(point.imag)]
