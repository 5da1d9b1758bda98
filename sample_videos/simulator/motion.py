"""Hands and the things they carry, as functions of time."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

from .arms import Arm, Pose
from .meshes import Mesh, Placed, shift, turn

#: A hand trembles in steps this long, so that a resting one need not be drawn for every frame.
TREMOR_S = 0.4


def eased(share: float) -> float:
    """The minimum-jerk profile that people's reaches follow."""
    share = min(max(share, 0), 1)
    return share**3 * (10 - 15 * share + 6 * share**2)


class Drift:
    """Smooth wandering in some dimensions, of about unit size."""

    def __init__(self, rng: Generator, dimensions: int, hertz: tuple[float, float]) -> None:
        self._rates = 2 * np.pi * rng.uniform(*hertz, (3, dimensions))
        self._phases = rng.uniform(0, 2 * np.pi, (3, dimensions))

    def __call__(self, time: float) -> np.ndarray:
        return np.sin(self._rates * time + self._phases).sum(0) * 0.8


class Hand:
    """A hand's script: a list of poses to be reached at given times, each by a path that bows a little."""

    def __init__(self, player: str, arm: Arm, shoulder: np.ndarray, rest: np.ndarray, rng: Generator) -> None:
        self.player, self.arm, self.shoulder, self.rest, self._rng = player, arm, shoulder, rest, rng
        self._elbow_out = rng.choice([0, rng.uniform(30, 180)])
        self._roll = rng.normal(0, 0.12) if rng.random() < 0.7 else rng.uniform(0.2, 1.0)
        self._tremor = Drift(rng, 3, (0.2, 1.2))
        self._times = [-100.0]
        self._keys = [(np.array([*rest, 0.1, 0, 0, 0]), np.zeros(7))]

    @property
    def free_at(self) -> float:
        return self._times[-1]

    def move(self, start: float, seconds: float, grip: np.ndarray | None, closure: float, arc: float = 0) -> float:
        """Wait until `start`, or until free, then go to `grip` (None: stay). Returns the time of arrival."""
        rng, last = self._rng, self._keys[-1][0]
        if start > self.free_at:
            self._times.append(start)
            self._keys.append((last, np.zeros(7)))
        key, bow = last.copy(), np.zeros(7)
        key[3] = closure
        if grip is not None:
            key[:3], key[4:] = grip, (self._roll + rng.normal(0, 0.1), rng.uniform(0, 0.35), rng.normal(0, 0.08))
            bow[:3] = *(rng.normal(0, 0.06, 2) * np.linalg.norm(grip - last[:3])), arc
        self._times.append(self.free_at + seconds)
        self._keys.append((key, bow))
        return self.free_at

    def withdraw(self, start: float, seconds: float, closure: float) -> float:
        return self.move(start, seconds, self.rest + self._rng.normal(0, 1, 3) * (16, 16, 4), closure, arc=45)

    def moves(self, time: float) -> bool:
        index = bisect_right(self._times, time)
        return index < len(self._times) and self._keys[index][0] is not self._keys[index - 1][0]

    def pose(self, time: float) -> Pose:
        index = bisect_right(self._times, time)
        state = self._keys[index - 1][0]
        if index < len(self._times):
            (key, bow), (start, end) = self._keys[index], self._times[index - 1 : index + 1]
            share = eased((time - start) / (end - start))
            state = state + (key - state) * share + bow * 4 * share * (1 - share)
        return Pose(state[:3] + self._tremor(time // TREMOR_S * TREMOR_S), *state[3:])

    def placed(self, time: float) -> list[Placed]:
        pose = self.pose(time)
        span = pose.grip - self.shoulder
        lean = span * max(0, 1 - 720 * self.arm.size / np.linalg.norm(span))
        return self.arm.reach(pose, self.shoulder + lean, self._elbow_out)


@dataclass(eq=False)
class Prop:
    """A figure or a card. `matrix` is where the script so far leaves it; None is out of sight."""

    mesh: Mesh
    matrix: np.ndarray | None
    reverse: Mesh | None = None
    _times: list[float] = field(default_factory=list)
    _states: list[Callable[[float], np.ndarray | None]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.put(-100, self.matrix)

    @property
    def position(self) -> np.ndarray:
        assert self.matrix is not None
        return self.matrix[:3, 3]

    def put(self, time: float, matrix: np.ndarray | None) -> None:
        self._times.append(time)
        self._states.append(lambda _: matrix)
        self.matrix = matrix

    def hold(self, time: float, hand: Hand) -> None:
        """Follow a hand from now on."""
        offset = shift(-hand.pose(time).grip) @ self.at(time)
        self._times.append(time)
        self._states.append(lambda now: shift(hand.pose(now).grip) @ offset)

    def travel(self, start: float, end: float, to: np.ndarray, hand: Hand | None = None) -> None:
        """Go to the matrix `to`: in a hand whose moves are already scripted, or else by itself."""
        origin = self.at(start)
        assert origin is not None
        spin = cv2.Rodrigues(origin[:3, :3].T @ to[:3, :3])[0].ravel()

        def grip(time: float) -> np.ndarray:
            return hand.pose(time).grip if hand else np.zeros(3)

        first, last = origin[:3, 3] - grip(start), to[:3, 3] - grip(end)

        def state(time: float) -> np.ndarray:
            share = eased((time - start) / (end - start))
            return shift(grip(time) + first + (last - first) * share - origin[:3, 3]) @ origin @ turn(*spin * share)

        self._times.append(start)
        self._states.append(state)
        self.put(end, to)

    def at(self, time: float) -> np.ndarray | None:
        return self._states[bisect_right(self._times, time) - 1](time)

    def placed(self, time: float, eye: np.ndarray) -> list[Placed]:
        if (matrix := self.at(time)) is None:
            return []
        if self.reverse is not None and matrix[:3, 2] @ (eye - matrix[:3, 3]) < 0:
            return [Placed(self.reverse, matrix @ turn(y=np.pi))]
        lying = self.reverse is not None and matrix[2, 3] < 4 and matrix is self.at(time + 1e-3)
        return [Placed(self.mesh, matrix, flat=lying)]
