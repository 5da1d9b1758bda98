"""Weighs the evidence about a figure that left its place: was it taken, and by which hand."""

import math
from dataclasses import dataclass

from referee.rules import Figure

from .absence import Absence, absence, weighted
from .finder import CLEAR, HAND, Sighting, Thing
from .hands import Track, tracks
from .memory import Memory
from .visits import IN_HAND_MM, NEAR_MM, Visit

#: The taker may arrive this long before the figure is last seen, and a rival this long after it has gone.
EARLY_S, TOO_LATE_S = 0.15, 0.5
#: The spread of a taker's grip about the figure.
AIM_MM = 24


@dataclass(frozen=True)
class Suspect:
    """A hand that may have the figure. `carried` counts clear glimpses of the figure in it, away from the place."""

    visit: Visit
    carried: float

    @property
    def log_odds(self) -> float:
        """Against other suspects: the taker stops right at the place, is well seen, and is seen with the figure."""
        aim, fleeting = min((self.visit.nearest / AIM_MM) ** 2 / 2, 4.5), max(4 - len(self.visit.track.seen), 0)
        return min(self.carried, 2.5) - aim - fleeting - 3 * self.visit.passing


@dataclass(frozen=True)
class Finding:
    """The suspects, likeliest first; every visit to the place, if only too late; the hand that put the figure down."""

    absence: Absence
    suspects: list[Suspect]
    visits: list[Visit]
    bringer: Track | None

    @property
    def taken(self) -> float:
        """The probability that somebody took the figure, and did not just knock it away or hide it."""
        carried = max((suspect.carried for suspect in self.suspects), default=0)
        reached = any(suspect.visit.nearest < NEAR_MM for suspect in self.suspects)
        log_odds = 1.1 * min(self.absence.unseen, 5) + 1.5 * min(carried, 3) + 2 * (self.bringer is not None)
        log_odds -= 3 * (not reached) + 4.5 * min(self.absence.loose, 3) + 5 * self.absence.toppled
        return 1 / (1 + math.exp(-log_odds))


def weigh(home: Thing, since: float, sightings: list[Sighting], memory: Memory, rest: Thing | None) -> Finding:
    """`home` is the figure as it stood until `since`, and `rest` as it stands again."""
    gap, hands, now = absence(home, since, sightings, memory, rest), tracks(sightings), sightings[-1].time
    bringer = _bringer(hands, rest.at, gap.away, now) if rest and not gap.toppled and gap.away < now else None
    visits = [Visit.of(track, home.at, gap.since - EARLY_S, gap.gone + TOO_LATE_S) for track in hands]
    visits = [visit for visit in visits if visit.nearest < NEAR_MM]
    glimpses = [(look, weight, memory.glimpses(look)) for look, weight in weighted(sightings, gap.since, gap.away)]
    suspects = []
    for track in hands:
        if track is bringer or any(track is visit.track for visit in visits):
            carried = sum(weight * _shows(home, track, look, seen) for look, weight, seen in glimpses)
            visit = Visit.of(track, home.at, gap.since - EARLY_S, gap.gone)
            if visit.nearest < NEAR_MM or carried > 1 or track is bringer:
                suspects.append(Suspect(visit, carried))
    return Finding(gap, sorted(suspects, key=lambda suspect: -suspect.log_odds), visits, bringer)


def _bringer(hands: list[Track], spot: complex, start: float, end: float) -> Track | None:
    """The one hand that stopped at a spot after it was last seen bare."""
    visits = (Visit.of(track, spot, start, end) for track in hands)
    stops = sorted((v for v in visits if v.nearest < NEAR_MM and not v.passing), key=lambda visit: visit.nearest)
    return stops[0].track if stops and all(other.nearest > stops[0].nearest + AIM_MM for other in stops[1:]) else None


def _shows(home: Thing, track: Track, look: Sighting, glimpses: list[Thing]) -> float:
    """How clearly the figure shows in a hand, from 0 to 1. Any hand gives a faint sign, which counts for nothing."""
    hand = track.seen.get(look.time)
    if hand is None or abs(hand.at - home.at) < 0.6 * IN_HAND_MM:
        return 0
    signs = [thing.score * thing.held - 0.2 for thing in glimpses if abs(thing.at - hand.at) < IN_HAND_MM]
    crowded = sum(abs(other.at - hand.at) < IN_HAND_MM for other in look.of(HAND, CLEAR)) > 1
    return min(2 * max(hand.holds.get(Figure(home.kind), 0) - 0.12, *signs, 0), 1) * (0.25 if crowded else 1)
