"""Scores whole rounds: joins the readings of their disturbances, and adds up those that give the same ruling."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import TypeVar

from referee.rules import Figure, Flip, Grab, Settings
from referee.rules.timeline import Turn
from referee.rules.verdict import judge
from referee.vision.fitted import weights

from .grabs import Readings, Take

Key = TypeVar("Key")

#: A reading less likely than this is not followed up. Its probability counts against the ruling.
NEGLIGIBLE = 0.003
#: So many disturbances of one round keep their rival readings: the least sure.
MOST_RIVALLED = 4
#: One player seldom takes two figures within this time of each other. How seldom is fitted.
ONE_HAND_S = 0.7


@dataclass(frozen=True)
class Call:
    """The reading of one disturbance in the likeliest account of its round, which is None if nobody took the figure.

    `chance` is that reading's probability, and `risk` the probability that it is wrong and the ruling with it.
    `rival` is the likeliest reading that would rule otherwise.
    """

    take: Take | None
    chance: float
    risk: float
    rival: Take | None


def call(flip: Flip, end: float, settings: Settings, readings: Mapping[Key, Readings]) -> tuple[dict[Key, Call], float]:
    """The call on each disturbance of a round that cannot go past `end`, and when the round closes."""
    doubtful = sorted(readings.values(), key=_surest)[:MOST_RIVALLED]
    options = [_options(one, any(one is other for other in doubtful)) for one in readings.values()]
    chances, rulings, closes = {}, {}, {}
    for account in product(*options):
        takes = [take for take in account if take]
        chances[account] = math.prod(option[take] for option, take in zip(options, account, strict=True)) * _prior(
            takes
        )
        verdict = judge(settings, Turn(flip, end), [Grab(take.at, str(take.seat), take.figure) for take in takes])
        rulings[account], closes[account] = (verdict.winner, frozenset(verdict.faults)), verdict.closed_at
    total = sum(chances.values())
    agreed = {ruling: sum(chances[a] for a in chances if rulings[a] == ruling) for ruling in rulings.values()}
    best = max(chances, key=lambda account: (agreed[rulings[account]], chances[account]))
    calls = {}
    for index, (key, one) in enumerate(readings.items()):
        same = sum(chance for account, chance in chances.items() if account[index] == best[index]) / total
        # An account is held against a disturbance only if putting back that one reading would change its ruling.
        against = [
            account
            for account in chances
            if rulings[best] != rulings[account] != rulings[(*account[:index], best[index], *account[index + 1 :])]
        ]
        unweighed = 1 - sum(options[index].values())
        counts = bool(one.takes) and one.takes[0].at - one.takes[0].uncertainty < closes[best]
        risk = sum(chances[account] for account in against) / total * (1 - unweighed) + unweighed * counts
        rival = max(against, key=lambda account: chances[account], default=best)[index]
        calls[key] = Call(best[index], same * (1 - unweighed), risk, rival)
    return calls, closes[best]


def wanted(flip: Flip, settings: Settings) -> Figure | None:
    """The figure that a card asks to be grabbed."""
    return flip.card.answer if flip.card and settings.variant.action(flip.card) == "grab" else None


def second_figure() -> float:
    """How much less likely a player is to take a figure if they have just taken another."""
    return float(weights("grabs")["two_at_once"])


def _surest(readings: Readings) -> float:
    return max([readings.untaken, *(take.chance for take in readings.takes)])


def _options(readings: Readings, rivalled: bool) -> dict[Take | None, float]:
    """A tug of war is no reading that can be ruled on, so its probability is left out."""
    options: dict[Take | None, float] = {None: readings.untaken, **{take: take.chance for take in readings.takes}}
    least = min(NEGLIGIBLE, _surest(readings)) if rivalled else _surest(readings)
    return {take: chance for take, chance in options.items() if chance >= least}


def _prior(takes: Sequence[Take]) -> float:
    pairs = combinations(takes, 2)
    twice = sum(one.seat == other.seat and abs(one.at - other.at) < ONE_HAND_S for one, other in pairs)
    return second_figure() ** twice
