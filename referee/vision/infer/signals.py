"""The clues of all the looks around a disturbance, sorted by player, as the grab network takes them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from referee.rules import MAX_PLAYERS, Figure
from referee.vision.track.arms import Arm
from referee.vision.track.figures import IN_PLACE_MM, STILL_MM, Disturbance
from referee.vision.track.tracker import Scene

from .clues import NEAR_MM, OF_FIGURE, OF_HAND, OF_SEAT, Clues, clues
from .stains import Stains

#: Evidence is taken from this long before the figure was first touched or hidden.
LEAD_S = 0.45
#: So many looks are weighed at most, the latest.
MOST_LOOKS = 72
#: So many players are suspected at most: those who came nearest.
MOST_SUSPECTS = 4
#: A figure that has stood this long has surely been put down.
STOOD_S = 3.0
#: A hand that is less likely than this to be a player's is not counted as theirs.
LEAST_SHARE = 0.04

#: The signals of a player's nearest hand, before and after its clues.
OF_NEAREST = (
    "owner",  # That it is this player's, by this look.
    "arm_owner",  # The same by all looks at its arm.
    *OF_HAND,
    "at_rest",  # Where the figure is put down again.
    "same_arm",  # As in the look before.
)
#: The best of these clues in any hand of a player's.
OF_ANY_HAND = ("holds", "at_glimpse", "stained", "closed", "clutches")
#: Where a look lies in the disturbance: outside it, and the seconds to the last look. And what the card then asks.
OF_MOMENT = ("before", "gone", "after", "left", "wanted")
#: The signals of the whole disturbance, in order. The last three compare its end with its start.
OF_WHOLE = (
    *("stood", "clear"),  # A figure that had only just stopped, among fingers, may never have been let go.
    *("usual", "colourful", "outlying", "squash", "vacated", "ended", "moved", "alike", "altered"),
)
OF_PLAYER = (*OF_NEAREST, *(f"any_{name}" for name in OF_ANY_HAND), *OF_SEAT)
NAMES = OF_PLAYER + OF_FIGURE + OF_MOMENT + OF_WHOLE


@dataclass(frozen=True)
class Signals:
    """`values` is (seats, looks, NAMES). `distances` is (seats, looks): how far that seat's nearest grip was, in mm."""

    seats: list[int]
    times: np.ndarray
    values: np.ndarray
    distances: np.ndarray


class Evidence:
    """The clues to one disturbance. Each look is examined once, however often they are asked for."""

    def __init__(self, spell: Disturbance) -> None:
        self._spell = spell
        self._stains: Stains | None = None
        self._looks: list[Clues] = []

    def signals(self, scenes: Sequence[Scene], wanted: Callable[[float], Figure | None]) -> Signals:
        """`wanted` gives the figure that the card in play at a time asks to be grabbed."""
        spell, looks = self._spell, self._examined(scenes)
        times, seats = np.array([look.scene.time for look in looks]), len(looks[-1].scene.seats)
        hands, arms, owners = _hands(spell, looks)
        shares = owners.mean(-1) * (owners.mean(-1) > LEAST_SHARE)
        scores, distances = hands[..., OF_HAND.index("score")], np.hypot(hands[..., 0], hands[..., 1])
        of_seats = np.array([look.seats for look in looks]).transpose(1, 0, 2)
        nearness = (shares * scores * np.exp(-((distances / 1.5) ** 2))).sum((1, 2)) + of_seats[..., 0].sum(1) / 4
        suspects = np.argsort(-nearness[:seats])[:MOST_SUSPECTS]
        shares, each = shares[suspects], np.arange(len(looks))
        nearest = (shares * scores * np.exp(-distances)).argmax(2)
        seen = shares.max(2) > 0
        arm = np.where(seen, arms[each, nearest], -1)
        last = np.take_along_axis(arm, np.maximum.accumulate(np.where(seen, each, 0), 1), 1)
        same = arm == np.pad(last[:, :-1], ((0, 0), (1, 0)), constant_values=-1)
        of_nearest = np.dstack([owners[suspects[:, None], each, nearest], hands[each, nearest], same]) * seen[..., None]
        of_any = (shares[..., None] * hands[..., [OF_HAND.index(name) for name in OF_ANY_HAND]]).max(2)
        figure = np.array([look.figure for look in looks], np.float32)
        moments = [times <= spell.since, times >= spell.vacated_at, times >= spell.until]
        moments += [np.minimum(times[-1] - times, 1), np.array([wanted(time) is spell.figure for time in times])]
        whole = np.broadcast_to(self._of_whole(looks[-1].scene, figure[moments[2]]), (len(looks), len(OF_WHOLE)))
        common = np.column_stack([figure, *moments, whole])
        values = np.dstack([of_nearest, of_any, of_seats[suspects], common + np.zeros((len(suspects), 1, 1))])
        reach = np.where(seen, distances[each, nearest] * NEAR_MM, np.inf)
        return Signals(suspects.tolist(), times, values.astype(np.float32), reach)

    def _examined(self, scenes: Sequence[Scene]) -> list[Clues]:
        spell, looks = self._spell, self._looks
        after = looks[-1].scene.time if looks else spell.since - LEAD_S
        if self._stains is None:
            before = [scene for scene in scenes if scene.time <= spell.since] or scenes
            self._stains = Stains(spell.origin, next((s for s in before if s.time > after), before[-1]))
        for scene in [scene for scene in scenes if scene.time > after][-MOST_LOOKS:]:
            looks.append(clues(spell, self._stains, scene, looks[-1].scene if looks else scene))
        del looks[:-MOST_LOOKS]
        return looks

    def _of_whole(self, last: Scene, after: np.ndarray) -> list[float]:
        """`after` has the figure's clues since it stands free again."""
        spell, origin = self._spell, self._spell.origin
        vacated = math.log1p(4 * max(min(spell.until, last.time) - spell.vacated_at, 0))
        colourful = self._stains.strength if self._stains else 0
        stood = math.log1p(4 * min(max(spell.since - origin.since, 0), STOOD_S)) / 2
        clear = 1 - origin.looked.cover(origin.at, IN_PLACE_MM) if origin.looked else 0
        whole = [stood, clear, origin.score, colourful, min(abs(origin.at) / 200, 2), last.seen.squash, vacated]
        if spell.rest is None or not len(after):
            return [*whole, 0, 0, 0, 0]
        shifted, likeness, changed = (after[:, OF_FIGURE.index(name)] for name in ("shifted", "likeness", "changed"))
        moved = max(abs(spell.rest - origin.at), STILL_MM * shifted.min())
        return [*whole, 1, math.log1p(moved / 1.5) / 1.5, -math.log(1.02 - likeness.max()) / 2, 2 * changed.min()]


def _hands(spell: Disturbance, looks: Sequence[Clues]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every hand in every look, padded with zeros.

    Returns (looks, hands, OF_HAND and at_rest); (looks, hands), which numbers their arms; and (MAX_PLAYERS, looks,
    hands, 2), the probability of each owner by that look and by all looks at that arm.
    """
    shape = len(looks), max(1, *(len(look.hands) for look in looks))
    hands, arms, owners = np.zeros((*shape, len(OF_HAND) + 1)), np.zeros(shape, int), np.zeros((*shape, MAX_PLAYERS))
    numbers: dict[Arm, int] = {}
    for index, look in enumerate(looks):
        back = spell.rest is not None and look.scene.time >= spell.vacated_at
        for place, (hand, row) in enumerate(zip(look.scene.hands, look.hands, strict=True)):
            at_rest = math.exp(-((abs(hand.seen.at - (spell.rest or 0)) / NEAR_MM) ** 2)) if back else 0
            hands[index, place], owners[index, place] = [*row, at_rest], hand.owners
            arms[index, place] = numbers.setdefault(hand.arm, len(numbers) + 1)
    sums = np.zeros((len(numbers) + 1, MAX_PLAYERS))
    np.add.at(sums, arms, owners * hands[..., OF_HAND.index("score"), None])
    of_arms = (sums / (sums.sum(1, keepdims=True) + 1e-6))[arms]
    return hands, arms, np.stack([owners, of_arms], -1).transpose(2, 0, 1, 3)
