"""What players do after a flip. Each situation scripts hands and figures, and its name goes into the ground truth."""

from collections.abc import Callable

from . import pieces
from .grabbing import Grabbing
from .meshes import UP, normalised

#: A figure knocked off the table ends this far from the middle.
FLOOR_MM = 900


def clean(action: Grabbing) -> None:
    action.take(action.hands[0], action.answer, action.at)


def _chased(action: Grabbing, lag: float) -> None:
    spot = action.aim_at(action.answer, 28)
    action.miss(
        action.hands[1],
        spot,
        action.take(action.hands[0], action.answer, action.at) + lag,
        action.rng.uniform(0.08, 0.3),
    )


def race(action: Grabbing) -> None:
    """A second hand arrives 100 to 250 ms after the lift."""
    _chased(action, action.rng.uniform(0.1, 0.25))


def photo(action: Grabbing) -> None:
    """A second hand arrives within 50 ms of the lift."""
    _chased(action, action.rng.uniform(0, 0.05))


def stolen(action: Grabbing) -> None:
    """The first hand over the figure leaves without it."""
    action.miss(action.hands[1], action.aim_at(action.answer, 45), action.at - 0.1, action.rng.uniform(0.15, 0.5))
    action.take(action.hands[0], action.answer, action.at + action.rng.uniform(0.1, 0.35))


def feint(action: Grabbing) -> None:
    """A hand hovers over a wrong figure."""
    action.miss(action.hands[1], action.aim_at(action.decoys[0], 35), action.at - 0.1, action.rng.uniform(0.1, 0.9))
    action.take(action.hands[0], action.answer, action.at + action.rng.uniform(0.2, 0.6))


def _knocked(action: Grabbing, distance: float, seconds: float) -> None:
    figure, hand = action.decoys[0], action.hands[1]
    prop, spot = action.stage.figures[figure], action.aim_at(figure, 14)
    struck = action.miss(hand, spot, action.at, 0.1) - 0.06
    direction = normalised((spot - hand.rest) * (1, 1, 0) + spot * (2, 2, 0) + action.rng.normal(0, 60, 3))
    fallen = pieces.resting_pose(
        prop.mesh, prop.position + direction * distance, pieces.orientation(figure, action.rng, lying=True)
    )
    prop.travel(struck, struck + seconds, fallen)
    action.toppled.append(figure)
    action.take(action.hands[0], action.answer, struck + 0.06 + action.rng.uniform(0.15, 0.5))


def knock(action: Grabbing) -> None:
    """A wrong figure is toppled."""
    _knocked(action, action.rng.uniform(15, 70), action.rng.uniform(0.15, 0.3))


def off(action: Grabbing) -> None:
    """A wrong figure is knocked off the table."""
    _knocked(action, FLOOR_MM, action.rng.uniform(0.9, 1.4))


def wrong(action: Grabbing) -> None:
    action.take(action.hands[1], action.decoys[0], action.at)
    action.take(action.hands[0], action.answer, action.at + action.rng.uniform(0.1, 0.7))


def late(action: Grabbing) -> None:
    """A wrong grab just after the right one, while the round is still open."""
    action.take(
        action.hands[1],
        action.decoys[0],
        action.take(action.hands[0], action.answer, action.at) + action.rng.uniform(0.1, 0.3),
    )


def tardy(action: Grabbing) -> None:
    """A wrong grab after the round has closed, which is no fault."""
    action.take(
        action.hands[1],
        action.decoys[0],
        action.take(action.hands[0], action.answer, action.at) + action.rng.uniform(0.75, 1.1),
    )


def straggle(action: Grabbing) -> None:
    """Wrong grabs up to a second late, on either side of the round's close."""
    at = action.take(action.hands[0], action.answer, action.at)
    for hand, decoy in zip(action.hands[1 : action.rng.integers(2, 4)], action.decoys, strict=False):
        action.take(hand, decoy, at + action.rng.uniform(0.1, 1.0))


def nobody(action: Grabbing) -> None:
    for hand, decoy in zip(action.hands[:3], action.decoys, strict=False):
        action.take(hand, decoy, action.at + action.rng.uniform(0, 0.3))


def clamp(action: Grabbing) -> None:
    """The figure is held on the table before it is lifted."""
    spot = action.aim_at(action.answer, 30)
    at = action.grip(action.hands[0], action.answer, action.at)
    action.carry_off(action.hands[0], action.answer, at + action.rng.uniform(0.4, 1.0))
    if action.rng.random() < 0.5:
        action.miss(action.hands[1], spot, at + action.rng.uniform(0.15, 0.3), 0.15)


def swap(action: Grabbing) -> None:
    """A wrong figure is put down for the right one."""
    hand = action.hands[0]
    action.take(hand, action.decoys[0], action.at)
    action.take(hand, action.answer, action.put_back(hand, action.decoys[0], 0, action.rng.uniform(0.3, 0.45)) + 0.45)


def double(action: Grabbing) -> None:
    """One player holds two figures at once, if they have two hands in play."""
    others = [
        hand for hand in action.stage.hands[action.hands[0].player] if hand not in (action.hands[0], *action.busy)
    ]
    for hand in others:
        action.take(hand, action.decoys[0], action.at)
    action.take(action.hands[0], action.answer, action.at + action.rng.uniform(0.05, 0.3))


def tug(action: Grabbing) -> None:
    """Two hands pull at the figure, and either may come away with it."""
    first, second = action.hands[:2]
    spot = action.aim_at(action.answer)
    at = action.grip(first, action.answer, action.at)
    second.move(action.reach(second, spot + normalised(second.rest - spot) * 20 + UP * 10, at), 0.05, None, 1)
    action.hold(first, action.answer, at)
    for pull in range(action.rng.integers(2, 5)):
        to = spot + normalised(action.hands[pull % 2].rest - spot) * action.rng.uniform(15, 40) + UP * 15
        at = first.move(at, 0.22, to, 1)
        second.move(0, max(at - second.free_at, 0.05), to + normalised(second.rest - spot) * 20 + UP * 10, 1)
    keeper, loser = (first, second) if action.rng.random() < 0.6 else (second, first)
    action.held.clear()
    at = max(at, keeper.free_at)
    action.carry_off(keeper, action.answer, at)
    loser.withdraw(at, 0.5, 0.3)


Situation = Callable[[Grabbing], None]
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
