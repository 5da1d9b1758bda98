"""Whose arm covers which part of the table. An arm shows even where its hand is under another, or is not found."""

import math

import numpy as np

from referee.rules import MAX_PLAYERS
from referee.vision.detect.observation import UNCOVERED, Observation

from .seats import bearings, log_likelihood


class Silhouettes:
    """`seats` are the directions of the seats. Each answer has a value for each of MAX_PLAYERS seats."""

    def __init__(self, seen: Observation, seats: np.ndarray) -> None:
        rows, columns = np.nonzero(abs(seen.to_shoulder) > UNCOVERED)
        ways, to_mm = seen.to_shoulder[rows, columns], seen.to_cells.inverse
        self._at, self._cell_mm = to_mm.factor * (columns + 0.5 + 1j * (rows + 0.5)) + to_mm.shift, abs(to_mm.factor)
        degrees = np.angle(np.outer(bearings(self._at, ways, seen.squash), seats.conj()), deg=True)
        odds = np.exp(log_likelihood(degrees))
        self._shares = np.zeros((len(ways), MAX_PLAYERS), np.float32)
        self._shares[:, : len(seats)] = abs(ways)[:, None] * odds / odds.sum(1, keepdims=True)

    def around(self, point: complex, reach_mm: float) -> np.ndarray:
        """The share of the table within about `reach_mm` of a point that each seat's arms cover."""
        weights = np.exp(-((abs(self._at - point) / reach_mm) ** 2))
        return weights @ self._shares * self._cell_mm**2 / (math.pi * reach_mm**2)

    def nearness(self, point: complex, reach_mm: float) -> np.ndarray:
        """How near each seat's arms come to a point: 1 over it, and a third of that `reach_mm` away."""
        return (np.exp(-abs(self._at - point) / reach_mm)[:, None] * self._shares).max(0, initial=0)
