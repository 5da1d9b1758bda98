"""Hands, as functions of time."""

import json
import math
from bisect import bisect_right
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from .arm_model import ArmModel, Pose
from .grips import CLAW, GripStyle
from .meshes import Instance, rotation, translation

#: Tremor is updated at this interval, so that a resting hand need not be drawn for every frame.
TREMOR_S = 0.4


def eased(share: float) -> float:
    """The minimum-jerk profile that people's reaches follow."""
    share = min(max(share, 0), 1)
    return share**3 * (10 - 15 * share + 6 * share**2)


class SmoothNoise:
    """Smooth noise over time, in several dimensions, with an amplitude of about 1."""

    def __init__(self, rng: Generator, dimensions: int, hertz: tuple[float, float]) -> None:
        self._rates = 2 * np.pi * rng.uniform(*hertz, (3, dimensions))
        self._phases = rng.uniform(0, 2 * np.pi, (3, dimensions))

    def __call__(self, time: float) -> np.ndarray:
        return np.sin(self._rates * time + self._phases).sum(0) * 0.8


@cache
def real_paths() -> dict[str, np.ndarray]:
    """Load real "reach" and "lift" paths as (n, 2, samples): progress along and across the straight line."""
    paths = json.loads(Path(__file__).with_name("paths.json").read_text())
    return {kind: np.array(measured) for kind, measured in paths.items()}


class Keyframe(NamedTuple):
    """A target pose and the path to it. `state` is the grip, closure, roll, pitch, yaw and anchor."""

    state: np.ndarray
    bow: np.ndarray
    style: GripStyle
    path: np.ndarray | None = None


class HandMotion:
    """A hand's keyframes: poses to be reached at given times, each along a slightly curved path.

    It waits at `rest`, and brings what it takes to `lap`. Somebody who does not play has the name "".
    """

    def __init__(self, player: str, arm: ArmModel, shoulder: np.ndarray, rest: np.ndarray, rng: Generator) -> None:
        self.player, self.arm, self.shoulder, self.rest, self.lap, self._rng = player, arm, shoulder, rest, rest, rng
        self._elbow_out = rng.choice([0, rng.uniform(30, 180)])
        self._roll = rng.normal(0, 0.12) if rng.random() < 0.7 else rng.uniform(0.2, 1.0)
        self._tremor = SmoothNoise(rng, 3, (0.2, 1.2))
        self._times = [-100.0]
        self._keys = [Keyframe(np.array([*rest, 0.1, 0, 0, 0, *CLAW.point]), np.zeros(10), CLAW)]
        self._cached: tuple[object, list[Instance], np.ndarray] = (None, [], rest)

    @property
    def free_at(self) -> float:
        return self._times[-1]

    def rest_at(self, spot: np.ndarray) -> None:
        """Wait somewhere else all through the game."""
        self.rest = self._keys[0].state[:3] = spot

    def move(
        self,
        start: float,
        seconds: float,
        grip: np.ndarray | None,
        closure: float,
        arc: float = 0,
        style: GripStyle | None = None,
        path: np.ndarray | None = None,
    ) -> float:
        """Wait until `start`, or until free, then go to `grip` (None: stay). Returns the time of arrival.

        The hand takes up `style` on the way, and keeps it for as long as it is closed.
        """
        rng, last = self._rng, self._keys[-1]
        if start > self.free_at:
            self._times.append(start)
            self._keys.append(Keyframe(last.state, np.zeros(10), last.style))
        state, bow = last.state.copy(), np.zeros(10)
        state[3] = closure
        if grip is not None:
            if style:
                state[4:7] = style.angles(rng, self.arm.side)
            elif closure == 1 and last.style is not CLAW:
                style = last.style
                state[4:7] += rng.normal(0, 1, 3) * (0.3, 0.12, 0.15)
            else:
                style = CLAW
                state[4:7] = self._roll + rng.normal(0, 0.1), rng.uniform(0, 0.35), rng.normal(0, 0.08)
            state[:3], state[7:] = grip, style.point
            bow[:3] = *(rng.normal(0, 0.06, 2) * np.linalg.norm(grip - last.state[:3])), arc
        self._times.append(self.free_at + seconds)
        self._keys.append(Keyframe(state, bow, style or last.style, path))
        return self.free_at

    def withdraw(self, start: float, seconds: float, closure: float) -> float:
        return self.move(start, seconds, self.rest + self._rng.normal(0, 1, 3) * (16, 16, 4), closure, arc=45)

    def moves(self, time: float) -> bool:
        index = bisect_right(self._times, time)
        return index < len(self._times) and self._keys[index].state is not self._keys[index - 1].state

    def pose(self, time: float) -> Pose:
        index = bisect_right(self._times, time)
        state, _, style, _ = self._keys[index - 1]
        if self.moves(time):
            key, (start, end) = self._keys[index], self._times[index - 1 : index + 1]
            span, elapsed = key.state - state, (time - start) / (end - start)
            share, across = eased(elapsed), 0.0
            if key.path is not None:
                share, across = (float(np.interp(elapsed, np.linspace(0, 1, len(row)), row)) for row in key.path)
            state = state + span * share + key.bow * 4 * max(share * (1 - share), 0)
            state[:2] += across * span[1], -across * span[0]
            state[2] -= span[2] * min(share, 0)  # A path that starts backwards does not go through the table.
            style = style if key.style is CLAW else key.style
        closure, roll, pitch, yaw = state[3:7].tolist()
        return Pose(state[:3] + self._tremor(time // TREMOR_S * TREMOR_S), closure, roll, pitch, yaw, style, state[7:])

    def frame(self, time: float) -> np.ndarray:
        """Return the transform of an object that rotates with the hand."""
        pose = self.pose(time)
        x, y, _ = pose.grip - self.shoulder
        orientation = (
            rotation(z=math.atan2(y, x) + pose.yaw) @ rotation(y=pose.pitch) @ rotation(x=self.arm.side * pose.roll)
        )
        return translation(pose.grip) @ orientation

    def _draw(self, time: float) -> tuple[list[Instance], np.ndarray]:
        moment = bisect_right(self._times, time), time if self.moves(time) else time // TREMOR_S
        if moment != self._cached[0]:
            pose = self.pose(time)
            span = pose.grip - self.shoulder
            shoulder = self.shoulder + span * max(0, 1 - 720 * self.arm.size / math.hypot(*span))
            parts = self.arm.reach(pose, shoulder, self._elbow_out)
            self._cached = (
                moment,
                parts,
                np.array([pose.grip, parts[1].matrix[:3, 3], parts[-1].matrix[:3, 3], shoulder]),
            )
        return self._cached[1:]

    def placed(self, time: float) -> list[Instance]:
        return self._draw(time)[0]

    def joints(self, time: float) -> np.ndarray:
        """The (4, 3) grip, wrist, elbow and shoulder."""
        return self._draw(time)[1]
