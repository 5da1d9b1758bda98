"""Figures and cards, with their transforms as functions of time."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from .hand_motion import HandMotion, eased
from .meshes import Instance, Mesh, rotation, translation

State = Callable[[float], np.ndarray | None]


@dataclass(eq=False)
class Prop:
    """A figure or a card. `matrix` is where the script so far leaves it; None is out of sight."""

    mesh: Mesh
    matrix: np.ndarray | None
    reverse: Mesh | None = None
    _times: list[float] = field(default_factory=list)
    _states: list[State] = field(default_factory=list)
    _holders: list[HandMotion | None] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.put(-100, self.matrix)

    @property
    def position(self) -> np.ndarray:
        assert self.matrix is not None
        return self.matrix[:3, 3]

    @property
    def free_at(self) -> float:
        return self._times[-1]

    def follow(self, time: float, state: State, hand: HandMotion | None = None) -> None:
        """From this time on, take the transform from `state`."""
        assert not self._times or time >= self.free_at, "a prop's script must be written in order"
        self._times.append(time)
        self._states.append(state)
        self._holders.append(hand)

    def put(self, time: float, matrix: np.ndarray | None, hand: HandMotion | None = None) -> None:
        """Stay at a matrix from now on, perhaps held there by a hand."""
        self.follow(time, lambda _: matrix, hand)
        self.matrix = matrix

    def hold(self, time: float, hand: HandMotion, turning: bool = False) -> None:
        """Follow a hand's position from this time on, and with `turning` its rotation too."""

        def frame(now: float) -> np.ndarray:
            return hand.frame(now) if turning else translation(hand.pose(now).grip)

        offset = np.linalg.inv(frame(time)) @ self.at(time)
        self.follow(time, lambda now: frame(now) @ offset, hand)

    def travel(self, start: float, end: float, to: np.ndarray, hand: HandMotion | None = None) -> None:
        """Go to the matrix `to`: in a hand whose moves are already scripted, or else by itself."""
        origin = self.at(start)
        assert origin is not None
        spin = cv2.Rodrigues(origin[:3, :3].T @ to[:3, :3])[0].ravel()

        def grip(time: float) -> np.ndarray:
            return hand.pose(time).grip if hand else np.zeros(3)

        first, last = origin[:3, 3] - grip(start), to[:3, 3] - grip(end)

        def state(time: float) -> np.ndarray:
            share = eased((time - start) / (end - start))
            return (
                translation(grip(time) + first + (last - first) * share - origin[:3, 3])
                @ origin
                @ rotation(*spin * share)
            )

        self.follow(start, state, hand)
        self.put(end, to)

    def at(self, time: float) -> np.ndarray | None:
        return self._states[bisect_right(self._times, time) - 1](time)

    def holder(self, time: float) -> HandMotion | None:
        return self._holders[bisect_right(self._times, time) - 1]

    def placed(self, time: float, eye: np.ndarray) -> list[Instance]:
        if (matrix := self.at(time)) is None:
            return []
        if self.reverse is not None and matrix[:3, 2] @ (eye - matrix[:3, 3]) < 0:
            return [Instance(self.reverse, matrix @ rotation(y=np.pi))]
        lying = self.reverse is not None and matrix[2, 3] < 4 and matrix is self.at(time + 1e-3)
        return [Instance(self.mesh, matrix, flat=lying)]
