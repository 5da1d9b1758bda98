"""Weighs the evidence about a figure that left its place: was it taken, and by which hand."""

import math
from dataclasses import dataclass

from referee.rules import Figure

from .absence import Absence, absence
from .detect.finder import Detection, Observation
from .hands import Track, tracks
from .memory import IN_PLACE_MM, Memory
from .visits import NEAR_MM, Visit

#: The taker may arrive this long before the figure is last seen, and a rival this long after it has gone.
EARLY_S, TOO_LATE_S = 0.15, 0.5
#: The spread of a taker's grip about the figure.
AIM_MM = 24
#: The finder gives a hand this probability of holding the figure when nothing tells either way, and never less than
#: the second for a reason.
HOLDS_UNKNOWN, HOLDS_NOISE = 0.08, 0.02
#: A hand that was not seen at the place is suspected once its `holding` is this plain.
PLAINLY_HOLDING = 1.0


@dataclass(frozen=True)
class Suspect:
    """A hand that may have the figure. `holding` is above 0 if it looks so as it leaves, and below if it is empty."""

    visit: Visit
    holding: float

    @property
    def aim(self) -> float:
        """The log odds against a taker's grip coming no nearer to the figure than this one did."""
        return min((self.visit.nearest / AIM_MM) ** 2 / 2, 4.5)

    @property
    def log_odds(self) -> float:
        """Against other suspects: the taker stops right at the place, is well seen, and leaves with something."""
        fleeting = max(4 - len(self.visit.track.seen), 0)
        return 2.2 * self.holding - 0.7 * self.aim - 1.6 * fleeting - 2 * self.visit.passing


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
        holding = max((suspect.holding for suspect in self.suspects), default=0)
        aim = min((suspect.aim + 2 * suspect.visit.passing for suspect in self.suspects), default=4.5)
        log_odds = 1.5 + 1.2 * min(self.absence.unseen, 3) + 1.5 * min(holding, 2) + (self.bringer is not None)
        log_odds -= aim + 7 * min(self.absence.loose, 2) + 6 * self.absence.toppled
        return 1 / (1 + math.exp(-log_odds))


def weigh(
    home: Detection, since: float, sightings: list[Observation], memory: Memory, rest: Detection | None
) -> Finding:
    """`home` is the figure as it stood until `since`, and `rest` as it stands again."""
    gap, hands, now = absence(home, since, sightings, memory, rest), tracks(sightings), sightings[-1].time
    bringer = _bringer(hands, rest.at, gap.away, now) if rest and not gap.toppled and gap.away < now else None
    visits = [Visit.of(track, home.at, gap.since - EARLY_S, gap.gone + TOO_LATE_S) for track in hands]
    visits = [visit for visit in visits if visit.nearest < NEAR_MM]
    suspects = []
    for track in hands:
        if track is bringer or any(track is visit.track for visit in visits):
            visit = Visit.of(track, home.at, gap.since - EARLY_S, gap.gone)
            holding = _holding(home, visit, gap)
            if visit.nearest < NEAR_MM or holding > PLAINLY_HOLDING or track is bringer:
                suspects.append(Suspect(visit, holding))
    return Finding(gap, sorted(suspects, key=lambda suspect: -suspect.log_odds), visits, bringer)


def _bringer(hands: list[Track], spot: complex, start: float, end: float) -> Track | None:
    """The one hand that stopped at a spot after it was last seen bare."""
    visits = (Visit.of(track, spot, start, end) for track in hands)
    stops = sorted((v for v in visits if v.nearest < NEAR_MM and not v.passing), key=lambda visit: visit.nearest)
    return stops[0].track if stops and all(other.nearest > stops[0].nearest + AIM_MM for other in stops[1:]) else None


def _holding(home: Detection, visit: Visit, gap: Absence) -> float:
    """The mean log odds that the figure is in a hand after its visit. A few sightings count for less than many."""
    signs = [
        math.log((hand.holds[Figure(home.kind)] + HOLDS_NOISE) / HOLDS_UNKNOWN)
        for time, hand in visit.track.seen.items()
        if max(gap.since, visit.left - 0.03) < time <= gap.away and hand.holds and abs(hand.at - home.at) > IN_PLACE_MM
    ]
    return sum(signs) / (len(signs) + 1.5)
