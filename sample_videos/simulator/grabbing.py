"""One round's reaching, gripping and carrying, with the ground truth of its grabs."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from referee.rules import Figure, Grab

from .conditions import weighted_choice
from .grips import GripStyle, random_style
from .hand_motion import HandMotion, real_paths
from .meshes import UP, clock_point, normalised
from .stage import Stage

#: Nobody starts for a figure sooner than this after the card shows.
REACTION_S = 0.12
#: This share of hovering hands hang still over one figure.
STILL_HOVER_SHARE = 0.6


@dataclass(frozen=True)
class GrabTiming:
    """The ranges, in seconds, of a grab's three parts."""

    reach: tuple[float, float]
    close: tuple[float, float]
    carry: tuple[float, float]


NORMAL = GrabTiming((0.24, 0.42), (0.04, 0.11), (0.3, 0.55))
FAST = GrabTiming((0.11, 0.2), (0.01, 0.03), (0.11, 0.22))
SLOW = GrabTiming((0.5, 1.0), (0.2, 0.5), (0.6, 1.3))
PACES = {NORMAL: 0.55, FAST: 0.2, SLOW: 0.25}
#: Where a figure is carried to, with the weight of each.
DESTINATIONS = {"player": 0.3, "dragged": 0.12, "nearby": 0.17, "up": 0.12, "lens": 0.13, "out": 0.16}


class Reach(NamedTuple):
    """A hand's move towards a figure, whether or not it takes it."""

    hand: HandMotion
    figure: Figure
    ends_at: float
    lunge: bool


@dataclass(eq=False)
class Grabbing:
    """`hands` belong to different players; the first is the one that gets it right, at about `at`.

    `busy` hands hold something else, and take no part.
    """

    stage: Stage
    hands: list[HandMotion]
    answer: Figure
    decoys: list[Figure]
    revealed: float
    at: float
    busy: list[HandMotion] = field(default_factory=list)
    grabs: list[Grab] = field(default_factory=list)
    held: list[tuple[HandMotion, Figure]] = field(default_factory=list)
    toppled: list[Figure] = field(default_factory=list)
    reaches: list[Reach] = field(default_factory=list)
    _paces: dict[HandMotion, GrabTiming] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.rng, self._hard = self.stage.rng, self.stage.conditions.hard
        self._target, self._lunging = self.answer, False

    def aim_at(self, figure: Figure, height: float = 0) -> np.ndarray:
        """Make this figure the target of the next reaches, and return a point about `height` above it."""
        self._target = figure
        return self.stage.figures[figure].position + self.rng.normal(0, 1, 3) * (6, 6, 3) + UP * (height + 6)

    def _path(self, kind: str) -> np.ndarray | None:
        if not self._hard or self.rng.random() > 0.3:
            return None
        paths = real_paths()[kind]
        return paths[self.rng.integers(len(paths))] * [[1], [self.rng.uniform(-1, 1)]]

    def _style(self) -> GripStyle | None:
        return random_style(self.rng) if self._hard else None

    def _time_for(self, hand: HandMotion, arrival: float) -> float:
        return arrival - max(hand.free_at, self.revealed + REACTION_S)

    def reach(self, hand: HandMotion, to: np.ndarray, arrival: float, pace: GrabTiming = NORMAL) -> float:
        seconds = min(self.rng.uniform(*pace.reach), max(self._time_for(hand, arrival), 0.24))
        start = max(arrival - seconds, self.revealed + REACTION_S)
        closure, arc = self.rng.uniform(-0.05, 0.25), self.rng.uniform(25, 60)
        end = hand.move(start, seconds, to, closure, arc, self._style(), self._path("reach"))
        self.reaches.append(Reach(hand, self._target, end, self._lunging))
        return end

    def grip(self, hand: HandMotion, figure: Figure, at: float) -> float:
        pace = weighted_choice(self.rng, PACES) if self._hard else NORMAL
        if pace is SLOW and self._time_for(hand, at) < 0.7:
            pace = NORMAL
        self._paces[hand] = pace
        closing = self.rng.uniform(*pace.close)
        arrival = self.reach(hand, self.aim_at(figure), at - closing, pace)
        if pace is SLOW:  # The fingers are on the figure for a while before they take its weight.
            arrival, closing = hand.move(arrival, 0.1, None, 0.85), closing - 0.1
        at = hand.move(arrival, closing, None, 1)
        prop = self.stage.figures[figure]
        prop.put(at, prop.matrix, hand)
        self.grabs.append(Grab(at, hand.player, figure))
        return at

    def _destination(self, kind: str, hand: HandMotion, grip: np.ndarray) -> np.ndarray:
        rng, camera, back = self.rng, self.stage.camera, normalised((hand.shoulder - grip) * (1, 1, 0))
        if kind == "nearby":
            direction = normalised(back + rng.normal(0, 0.5, 3) * (1, 1, 0) + UP * rng.uniform(0.2, 2))
            return grip + direction * rng.uniform(20, 60)
        if kind == "up":
            return grip + UP * rng.uniform(60, 220) + rng.normal(0, 8, 3)
        if kind == "lens":
            return grip + (camera.pose[:3, 3] - grip) * min(rng.uniform(0.15, 0.45), 380 / camera.distance)
        if kind == "out":
            to = grip + UP * rng.uniform(30, 130)
            while camera.sees(to, -90) and (hand.shoulder - to) @ back > 60:
                to = to + back * 25
            return to
        to = hand.lap * (1, 1, 0) + rng.normal(0, 18, 3) * (1, 1, 0)
        to[2] = grip[2] if kind == "dragged" else rng.uniform(50, 130)
        return grip + (to - grip) * (rng.uniform(0.35, 1) if self._hard else 1)

    def carry_off(self, hand: HandMotion, figure: Figure, at: float) -> None:
        rng, pace = self.rng, self._paces.get(hand, NORMAL)
        kind = weighted_choice(rng, DESTINATIONS) if self._hard else "dragged" if rng.random() < 0.15 else "player"
        to, seconds = self._destination(kind, hand, hand.pose(at).grip), rng.uniform(*pace.carry)
        arc = rng.uniform(20, 60) if kind in ("player", "out") else 0
        hand.move(at, seconds, to, 1, arc, path=None if kind == "dragged" else self._path("lift"))
        self.hold(hand, figure, at, turning=self._hard and kind != "dragged" and rng.random() < 0.65)

    def hold(self, hand: HandMotion, figure: Figure, since: float, turning: bool = False) -> None:
        self.stage.figures[figure].hold(since, hand, turning)
        self.held.append((hand, figure))

    def take(self, hand: HandMotion, figure: Figure, at: float) -> float:
        at = self.grip(hand, figure, at)
        self.carry_off(hand, figure, at)
        return at

    def miss(self, hand: HandMotion, spot: np.ndarray, arrival: float, linger: float) -> float:
        """Reach for a spot and come away empty, perhaps with a closed fist. Returns the time of arrival."""
        arrival = self.reach(hand, spot + normalised(hand.rest - spot) * self.rng.uniform(0, 45), arrival)
        closure = self.rng.uniform(0.1, 1.1)
        hand.move(arrival, 0.08, None, closure)
        hand.withdraw(arrival + linger, self.rng.uniform(0.35, 0.6), closure * self.rng.random())
        return arrival

    def put_back(
        self, hand: HandMotion, figure: Figure, start: float, seconds: float, near: np.ndarray | None = None
    ) -> float:
        place = self.stage.place_for(figure, near)
        start = max(start, hand.free_at)
        down = hand.move(start, seconds, place[:3, 3] + UP * 6, 1, arc=40)
        self.stage.figures[figure].travel(start, down, place, hand)
        self.grabs = [replace(g, until=down) if g.figure is figure and g.until is None else g for g in self.grabs]
        self.held.remove((hand, figure))
        return hand.move(down, 0.08, None, 0.2)

    def hover(self, hand: HandMotion, card: np.ndarray) -> None:
        """Let a hand wander over the figures, or hang over one, until it is time to grab. It leaves the card clear."""
        rng, start = self.rng, max(self.revealed + self.rng.uniform(-0.8, 0.25), hand.free_at)
        seat, still = math.atan2(*hand.shoulder[:2]) * 6 / math.pi, rng.random() < STILL_HOVER_SHARE
        while (seconds := rng.uniform(0.3, 0.6)) < self.at - 0.4 - start:
            spot = clock_point(
                seat + rng.normal(0, 1.2), self.stage.radius * rng.uniform(0.3, 1.5), rng.uniform(70, 140)
            )
            if still:
                below = min(self.stage.figures.values(), key=lambda prop: np.linalg.norm(prop.position - spot)).position
                spot = below + rng.normal(0, 15, 3) * (1, 1, 0) + UP * rng.uniform(45, 120)
            back, offset = normalised((hand.shoulder - spot)[:2]), (card - spot)[:2]
            if np.linalg.norm(offset - back * max(offset @ back, -60)) > 90:
                hand.move(start, seconds, spot, rng.uniform(0, 0.5), 10, self._style())
                if still:
                    return
            start += seconds + rng.uniform(0, 0.25)

    def lunge(self, hand: HandMotion) -> None:
        """Reach for a figure too late, or stop short of it."""
        self._lunging = True  # Lunges are scripted after the round's other reaches.
        rng, first = self.rng, min(grab.at for grab in self.grabs)
        spot = self.aim_at(self.answer if rng.random() < 0.75 else self.decoys[-1], rng.uniform(30, 70))
        short = 0 if rng.random() < 0.5 else rng.uniform(20, 110)
        self.miss(
            hand, spot + normalised(hand.lap - spot) * short, first + rng.uniform(0.03, 0.45), rng.uniform(0.08, 0.35)
        )
