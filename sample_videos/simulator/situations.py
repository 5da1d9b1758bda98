"""What players do once a card is up. Each situation scripts hands and figures, and notes who truly grabbed what."""

from collections.abc import Callable

from . import pieces
from .meshes import UP, unit
from .scramble import Scramble

#: A figure knocked off the table ends this far from the middle.
FLOOR_MM = 900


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
    struck = s.miss(hand, spot, s.at, 0.1) - 0.06
    way = unit((spot - hand.rest) * (1, 1, 0) + spot * (2, 2, 0) + s.rng.normal(0, 60, 3))
    fallen = pieces.resting(prop.mesh, prop.position + way * distance, pieces.attitude(figure, s.rng, lying=True))
    prop.travel(struck, struck + seconds, fallen)
    s.toppled.append(figure)
    s.take(s.hands[0], s.answer, struck + 0.06 + s.rng.uniform(0.15, 0.5))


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


def straggle(s: Scramble) -> None:
    """Wrong grabs up to a second late, on either side of the round's close."""
    at = s.take(s.hands[0], s.answer, s.at)
    for hand, decoy in zip(s.hands[1 : s.rng.integers(2, 4)], s.decoys, strict=False):
        s.take(hand, decoy, at + s.rng.uniform(0.1, 1.0))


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
    others = [hand for hand in s.stage.hands[s.hands[0].player] if hand not in (s.hands[0], *s.busy)]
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
        second.move(0, max(at - second.free_at, 0.05), to + unit(second.rest - spot) * 20 + UP * 10, 1)
    keeper, loser = (first, second) if s.rng.random() < 0.6 else (second, first)
    s.held.clear()
    at = max(at, keeper.free_at)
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
#: Rounds in which the players may disagree about who won.
CONTESTED = (race, photo, stolen, tug)
