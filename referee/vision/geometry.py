"""Plane geometry. A point is the complex number x + yj, with y down: a distance is `abs`, a rotation is a product."""

import cmath
import math
import statistics
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from .inference import softmax


@dataclass(frozen=True)
class Similarity:
    """A similarity transform: rotate and scale by `factor`, then translate by `shift`."""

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


def mean(points: Collection[complex]) -> complex:
    return sum(points) / len(points)


def median(points: Collection[complex]) -> complex:
    """The median of each coordinate."""
    return complex(statistics.median(p.real for p in points), statistics.median(p.imag for p in points))


def within_factor(one: float, other: float, factor: float) -> bool:
    return 1 / factor < one / other < factor


def degrees_between(one: complex, other: complex) -> float:
    return abs(math.degrees(cmath.phase(one * other.conjugate())))


def gaussian(centres: np.ndarray, points: np.ndarray, degrees: float | np.ndarray) -> np.ndarray:
    """(*centres.shape, points): a distribution over the directions `points` around each of the `centres`."""
    return softmax(-((np.angle(centres[..., None] * points.conj(), deg=True) / degrees) ** 2) / 2)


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
