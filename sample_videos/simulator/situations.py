"""What players do once a card is up. Each situation scripts hands and figures, and notes who truly grabbed what."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from referee.rules import Figure, Grab

from . import pieces
from .meshes import unit
from .motion import Hand
from .stage import Stage

UP = np.array([0, 0, 1.0])
#: A figure knocked off the table ends this far from the middle.
FLOOR_MM = 900


class Scramble:
    """One round's reaching. `hands` belong to different players; the first is the one that gets it right."""

    def __init__(self, stage: Stage, hands: list[Hand], answer: Figure, decoys: list[Figure], at: float) -> None:
        self.stage, self.rng, self.hands, self.answer, self.decoys, self.at = (
            stage,
            stage.rng,
            hands,
            answer,
            decoys,
            at,
        )
        self.grabs: list[Grab] = []
        self.held: list[tuple[Hand, Figure]] = []
        self.toppled: list[Figure] = []

    def over(self, figure: Figure, height: float = 0) -> np.ndarray:
        return self.stage.figures[figure].position + self.rng.normal(0, 1, 3) * (6, 6, 3) + UP * (height + 6)

    def reach(self, hand: Hand, to: np.ndarray, arrival: float) -> float:
        seconds = self.rng.uniform(0.24, 0.42)
        return hand.move(arrival - seconds, seconds, to, self.rng.uniform(-0.05, 0.25), arc=self.rng.uniform(25, 60))

    def grip(self, hand: Hand, figure: Figure, at: float) -> float:
        closing = self.rng.uniform(0.04, 0.11)
        at = hand.move(self.reach(hand, self.over(figure), at - closing), closing, None, 1)
        self.grabs.append(Grab(at, hand.player, figure))
        return at

    def carry_off(self, hand: Hand, figure: Figure, at: float) -> None:
        dragged = self.rng.random() < 0.15
        to = hand.rest * (1, 1, 0) + self.rng.normal(0, 18, 3) * (1, 1, 0)
        to[2] = hand.pose(at).grip[2] if dragged else self.rng.uniform(50, 130)
        hand.move(at, self.rng.uniform(0.3, 0.55), to, 1, arc=0 if dragged else self.rng.uniform(20, 60))
        self.hold(hand, figure, at)

    def hold(self, hand: Hand, figure: Figure, since: float) -> None:
        prop = self.stage.figures[figure]
        prop.hold(since, hand)
        self.held.append((hand, figure))

    def take(self, hand: Hand, figure: Figure, at: float) -> float:
        at = self.grip(hand, figure, at)
        self.carry_off(hand, figure, at)
        return at

    def miss(self, hand: Hand, spot: np.ndarray, arrival: float, linger: float) -> None:
        """Reach for a spot and come away empty, perhaps with a closed fist."""
        arrival = self.reach(hand, spot + unit(hand.rest - spot) * self.rng.uniform(0, 45), arrival)
        closure = self.rng.uniform(0.1, 1.1)
        hand.move(arrival, 0.08, None, closure)
        hand.withdraw(arrival + linger, self.rng.uniform(0.35, 0.6), closure * self.rng.random())

    def put_back(self, hand: Hand, figure: Figure, start: float, seconds: float) -> float:
        home = self.stage.near_home(figure)
        start = max(start, hand.free_at)
        down = hand.move(start, seconds, home[:3, 3] + UP * 6, 1, arc=40)
        self.stage.figures[figure].travel(start, down, home, hand)
        self.grabs = [replace(g, until=down) if g.figure is figure and g.until is None else g for g in self.grabs]
        self.held.remove((hand, figure))
        return hand.move(down, 0.08, None, 0.2)


def clean(s: Scramble) -> None:
    s.take(s.hands[0], s.answer, s.at)


def _chased(s: Scramble, lag: float) -> None:
    spot = s.over(s.answer, 28)
    s.miss(s.hands[1], spot, s.take(s.hands[0], s.answer, s.at) + lag, s.rng.uniform(0.08, 0.3))


def race(s: Scramble) -> None:
    """A second hand arrives 100 to 250 ms after the lift."""
    _chased(s, s.rng.uniform(0.1, 0.25))


def photo(s: Scramble) -> None:
    """A second hand arrives within 50 ms of the lift."""
    _chased(s, s.rng.uniform(0, 0.05))


def stolen(s: Scramble) -> None:
    """The first hand over the figure leaves without it."""
    s.miss(s.hands[1], s.over(s.answer, 45), s.at - 0.1, s.rng.uniform(0.15, 0.5))
    s.take(s.hands[0], s.answer, s.at + s.rng.uniform(0.1, 0.35))


def feint(s: Scramble) -> None:
    """A hand hovers over a wrong figure."""
    s.miss(s.hands[1], s.over(s.decoys[0], 35), s.at - 0.1, s.rng.uniform(0.1, 0.9))
    s.take(s.hands[0], s.answer, s.at + s.rng.uniform(0.2, 0.6))


def _knocked(s: Scramble, distance: float, seconds: float) -> None:
    figure, hand = s.decoys[0], s.hands[1]
    prop, spot = s.stage.figures[figure], s.over(figure, 14)
    s.miss(hand, spot, s.at, 0.1)
    way = unit((spot - hand.rest) * (1, 1, 0) + spot * (2, 2, 0) + s.rng.normal(0, 60, 3))
    fallen = pieces.resting(prop.mesh, prop.position + way * distance, pieces.attitude(figure, s.rng, lying=True))
    prop.travel(s.at - 0.06, s.at - 0.06 + seconds, fallen)
    s.toppled.append(figure)
    s.take(s.hands[0], s.answer, s.at + s.rng.uniform(0.15, 0.5))


def knock(s: Scramble) -> None:
    """A wrong figure is toppled."""
    _knocked(s, s.rng.uniform(15, 70), s.rng.uniform(0.15, 0.3))


def off(s: Scramble) -> None:
    """A wrong figure is knocked off the table."""
    _knocked(s, FLOOR_MM, s.rng.uniform(0.9, 1.4))


def wrong(s: Scramble) -> None:
    s.take(s.hands[1], s.decoys[0], s.at)
    s.take(s.hands[0], s.answer, s.at + s.rng.uniform(0.1, 0.7))


def late(s: Scramble) -> None:
    """A wrong grab just after the right one, while the round is still open."""
    s.take(s.hands[1], s.decoys[0], s.take(s.hands[0], s.answer, s.at) + s.rng.uniform(0.1, 0.3))


def tardy(s: Scramble) -> None:
    """A wrong grab after the round has closed, which is no fault."""
    s.take(s.hands[1], s.decoys[0], s.take(s.hands[0], s.answer, s.at) + s.rng.uniform(0.75, 1.1))


def nobody(s: Scramble) -> None:
    for hand, decoy in zip(s.hands[:3], s.decoys, strict=False):
        s.take(hand, decoy, s.at + s.rng.uniform(0, 0.3))


def clamp(s: Scramble) -> None:
    """The figure is held on the table before it is lifted."""
    spot = s.over(s.answer, 30)
    at = s.grip(s.hands[0], s.answer, s.at)
    s.carry_off(s.hands[0], s.answer, at + s.rng.uniform(0.4, 1.0))
    if s.rng.random() < 0.5:
        s.miss(s.hands[1], spot, at + s.rng.uniform(0.15, 0.3), 0.15)


def swap(s: Scramble) -> None:
    """A wrong figure is put down for the right one."""
    hand = s.hands[0]
    s.take(hand, s.decoys[0], s.at)
    s.take(hand, s.answer, s.put_back(hand, s.decoys[0], 0, s.rng.uniform(0.3, 0.45)) + 0.45)


def double(s: Scramble) -> None:
    """One player holds two figures at once, if they have two hands in play."""
    others = [hand for hand in s.stage.hands[s.hands[0].player] if hand is not s.hands[0]]
    for hand in others:
        s.take(hand, s.decoys[0], s.at)
    s.take(s.hands[0], s.answer, s.at + s.rng.uniform(0.05, 0.3))


def tug(s: Scramble) -> None:
    """Two hands pull at the figure, and either may come away with it."""
    first, second = s.hands[:2]
    spot = s.over(s.answer)
    at = s.grip(first, s.answer, s.at)
    second.move(s.reach(second, spot + unit(second.rest - spot) * 20 + UP * 10, at), 0.05, None, 1)
    s.hold(first, s.answer, at)
    for pull in range(s.rng.integers(2, 5)):
        to = spot + unit(s.hands[pull % 2].rest - spot) * s.rng.uniform(15, 40) + UP * 15
        at = first.move(at, 0.22, to, 1)
        second.move(0, at - second.free_at, to + unit(second.rest - spot) * 20 + UP * 10, 1)
    keeper, loser = (first, second) if s.rng.random() < 0.6 else (second, first)
    s.held.clear()
    s.carry_off(keeper, s.answer, at)
    loser.withdraw(at, 0.5, 0.3)


Situation = Callable[[Scramble], None]
EASY: dict[Situation, float] = {clean: 4, race: 2, feint: 1, wrong: 1.5, late: 1, nobody: 0.5, knock: 0.5}
HARD = EASY | {
    clean: 3,
    photo: 2,
    stolen: 1,
    knock: 1,
    off: 0.3,
    tardy: 0.4,
    clamp: 0.8,
    swap: 0.6,
    double: 0.5,
    tug: 0.4,
}
