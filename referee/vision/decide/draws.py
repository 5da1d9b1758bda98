"""The one decision: draw who took what and when, run the rules on each draw, and count."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from referee.rules import Grab, Settings
from referee.rules.timeline import Turn
from referee.rules.verdict import Verdict, judge
from referee.vision.spot.peaks import Grip

from .flips import EARLY_S

DRAWS = 400
#: The spotter does not know the card. Knowing it, a grip on another figure has these odds of what the spotter says,
#: and a round in which nobody takes the answer has these.
WRONG_FIGURE, NOBODY_RIGHT = 0.5, 0.1
#: One player takes two figures within this time so much more seldom than two players do.
ONE_HAND_S, TWO_AT_ONCE = 0.7, 0.1
#: The scale of the error in a grip's time that is left when the spotter is sure of it.
JITTER_S = 0.01
#: A figure is let go within about this of when the spotter says.
LET_GO_S = 0.1

#: Who won, and who is at fault.
Ruling = tuple[str | None, frozenset[str]]


@dataclass(frozen=True)
class Draw:
    """`seats` has each grip's seat, or -1 if that grip never happened. Players are named by their seats' numbers."""

    seats: tuple[int, ...]
    verdict: Verdict
    weight: float

    @property
    def ruling(self) -> Ruling:
        return ruling_of(self.verdict)


def ruling_of(verdict: Verdict) -> Ruling:
    return verdict.winner, frozenset(verdict.faults)


def grab_of(grip: Grip, seat: int, at: float, turn: Turn, late_s: float = 0.0) -> Grab:
    """Whoever takes a figure as the card lands has seen the card."""
    at = max(at, turn.flip.at + 0.005) if at > turn.flip.at - EARLY_S else at
    return Grab(at, str(seat), grip.figure, max(grip.until + late_s, at))


def draws_of(
    settings: Settings, turn: Turn, grips: Sequence[Grip], owners: Sequence[np.ndarray], heed_answer: bool
) -> list[Draw]:
    """`owners` has each grip's probability of each seat. The weights add up to 1, and are the same on every run."""
    card, rng = turn.flip.card, np.random.default_rng(0)
    answer = card.answer if heed_answer and card and settings.variant.action(card) == "grab" else None
    columns = []
    for grip, chances in zip(grips, owners, strict=True):
        happens, who, when = (rng.permuted(np.tile(np.arange(DRAWS), (3, 1)), axis=1) + 0.5) / DRAWS  # Stratified.
        odds = grip.chance * (WRONG_FIGURE if answer and grip.figure is not answer else 1)
        seats = np.where(happens < odds / (odds + 1 - grip.chance), np.searchsorted(chances.cumsum(), who), -1)
        times = grip.peak.quantiles(when) + rng.logistic(0, JITTER_S, DRAWS)
        columns.append(zip(seats.tolist(), times.tolist(), rng.normal(0, LET_GO_S, DRAWS).tolist(), strict=True))
    draws = []
    for row in zip(*columns, strict=True) if grips else [()]:
        grabs = [
            grab_of(grip, seat, at, turn, late) for grip, (seat, at, late) in zip(grips, row, strict=True) if seat >= 0
        ]
        verdict = judge(settings, turn, grabs)
        twice = sum(a.player == b.player and abs(a.at - b.at) < ONE_HAND_S for a, b in combinations(grabs, 2))
        weight = TWO_AT_ONCE**twice * (NOBODY_RIGHT if answer and not verdict.right else 1)
        draws.append((tuple(seat for seat, *_ in row), verdict, weight))
    total = sum(weight for *_, weight in draws)
    return [Draw(seats, verdict, weight / total) for seats, verdict, weight in draws]


def likeliest(draws: Sequence[Draw]) -> Draw:
    """A draw with the likeliest ruling, and with the likeliest seats among those."""
    rulings: dict[Ruling, float] = defaultdict(float)
    seatings: dict[tuple[Ruling, tuple[int, ...]], float] = defaultdict(float)
    for draw in draws:
        rulings[draw.ruling] += draw.weight
        seatings[draw.ruling, draw.seats] += draw.weight
    return max(draws, key=lambda draw: (rulings[draw.ruling], seatings[draw.ruling, draw.seats]))
