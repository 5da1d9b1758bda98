"""Weighs the evidence about a figure that left its place: was it taken, by which hand, and when."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from referee.rules import Figure

from .absence import Absence, absence, weighted
from .finder import CLEAR, HAND, Sighting, Thing
from .hands import LOST_S, Track, tracks
from .memory import Memory

#: A held figure is this near the grip, and a hand that takes it comes this near its place.
IN_HAND_MM = 50
#: A hand this near the place was after the figure, unless it came this long after it had gone.
NEAR_MM, TOO_LATE_S = 80, 0.5
#: Hands that pull at a figure stay within this of its place.
CLEAR_OF_MM = 110
#: A grip within this of its nearest approach has not begun to leave. It takes about LEAVING_S to get that far.
DWELL_MM, LEAVING_S = 9, 0.06
#: A hand that crosses the place this fast takes nothing. One may arrive this long before the figure is hidden.
THROUGH_MM_PER_S, LEAD_S = 900, 0.15
#: A hand that stays longer has clamped the figure, which takes about CLOSING_S from its arrival.
CLAMP_S, CLOSING_S = 0.4, 0.13


@dataclass
class Suspect:
    """A hand that may have the figure. `carried` counts clear glimpses of the figure in it, away from the place."""

    track: Track
    nearest: float = math.inf
    arrived: float = 0.0
    left: float = 0.0
    gap: float = 0.0
    carried: float = 0.0
    passing: bool = False

    @property
    def stopped(self) -> bool:
        """Whether it came to a stop at the figure."""
        return self.nearest < IN_HAND_MM and not self.passing

    def leaves(self, place: complex) -> float:
        """When the hand is first seen well away again. One that vanishes at the place is under another."""
        times, distances = self.track.distances(place)
        return float(times[(times > self.arrived) & (distances > CLEAR_OF_MM)].min(initial=times[-1] + LOST_S))

    @property
    def log_odds(self) -> float:
        """Against other suspects: the taker stops right at the place, is well seen, and is seen with the figure."""
        fleeting = max(4 - len(self.track.seen), 0)
        return -min((self.nearest / 24) ** 2 / 2, 4.5) - fleeting - 3 * self.passing + min(self.carried, 2.5)

    @property
    def moment(self) -> tuple[float, float]:
        """When it had the figure, and the uncertainty of that."""
        lifted = self.left - LEAVING_S
        if self.left - self.arrived < CLAMP_S:
            return max(lifted, self.arrived), 0.03 + self.gap / 2
        return self.arrived + CLOSING_S, (lifted - self.arrived - CLOSING_S + self.gap) / 2


@dataclass
class Finding:
    """The suspects, likeliest first; when each hand came to the place, if only too late; who put the figure down."""

    absence: Absence
    suspects: list[Suspect]
    visitors: dict[Track, float]
    bringer: Track | None

    @property
    def reached(self) -> bool:
        return any(suspect.nearest < NEAR_MM for suspect in self.suspects)

    @property
    def taken(self) -> float:
        """The probability that somebody took the figure, and did not just knock it away or hide it."""
        carried = max((suspect.carried for suspect in self.suspects), default=0)
        odds = 1.1 * min(self.absence.unseen, 5) + 1.5 * min(carried, 3) + 2 * (self.bringer is not None)
        odds -= 3 * (not self.reached) + 4.5 * min(self.absence.loose, 3) + 5 * self.absence.toppled
        return 1 / (1 + math.exp(-odds))


def weigh(home: Thing, since: float, sightings: list[Sighting], memory: Memory, rest: Thing | None) -> Finding:
    """`home` is the figure as it stood until `since`, and `rest` as it stands again."""
    gap, hands = absence(home, since, sightings, memory, rest), tracks(sightings)
    bringer = _bringer(hands, rest.at, gap.away) if rest and not gap.toppled and gap.away < sightings[-1].time else None
    suspects, visitors = [], {}
    for track in hands:
        times, distances = track.distances(home.at)
        if (nearest := distances[times < gap.gone + TOO_LATE_S].min(initial=math.inf)) < NEAR_MM:
            visitors[track] = float(times[np.argmax(distances < nearest + DWELL_MM)])
        if track in visitors or track is bringer:
            suspects.append(suspect := Suspect(track))
            _visit(suspect, home.at, gap.since, gap.gone)
    for look, weight in weighted(sightings, gap.since, gap.away):
        glimpses = memory.glimpses(look)
        for suspect in suspects:
            if (hand := suspect.track.seen.get(look.time)) and abs(hand.at - home.at) > 0.6 * IN_HAND_MM:
                crowded = sum(abs(other.at - hand.at) < IN_HAND_MM for other in look.of(HAND, CLEAR)) > 1
                suspect.carried += weight * _shows(Figure(home.kind), hand, glimpses) * (0.25 if crowded else 1)
    suspects = [s for s in suspects if s.nearest < NEAR_MM or s.carried > 1 or s.track is bringer]
    return Finding(gap, sorted(suspects, key=lambda suspect: -suspect.log_odds), visitors, bringer)


def _bringer(hands: list[Track], spot: complex, since: float) -> Track | None:
    """The one hand that stopped at a spot after it was last seen bare."""
    visits = [Suspect(track) for track in hands]
    for visit in visits:
        _visit(visit, spot, since + LEAD_S, math.inf)
    near = sorted(
        (visit for visit in visits if visit.nearest < NEAR_MM), key=lambda visit: visit.nearest + 40 * visit.passing
    )
    alone = (
        near
        and not near[0].passing
        and all(other.passing or other.nearest > near[0].nearest + 25 for other in near[1:])
    )
    return near[0].track if alone else None


def _shows(figure: Figure, hand: Thing, glimpses: list[Thing]) -> float:
    """How clearly the figure shows in a hand, from 0 to 1. Any hand gives a faint sign, which counts for nothing."""
    seen = [thing.score * thing.held for thing in glimpses if abs(thing.at - hand.at) < IN_HAND_MM]
    return min(max(hand.holds.get(figure, 0) - 0.12, *(sign - 0.2 for sign in seen), 0) * 2, 1)


def _visit(suspect: Suspect, place: complex, since: float, gone: float) -> None:
    """Find the hand's stay at the place, while the figure could still have been there."""
    times, distances = suspect.track.distances(place)
    possible = (times >= since - LEAD_S) & (times <= gone)
    if not (possible & (distances < NEAR_MM)).any():
        suspect.arrived = suspect.left = (since + gone) / 2
        suspect.gap = gone - since
        return
    first = last = int(np.where(possible, distances, np.inf).argmin())
    suspect.nearest = float(distances[first])
    grips = [hand.at for hand in suspect.track.seen.values()]
    outwards = -list(suspect.track.seen.values())[first].to_shoulder.conjugate()
    beyond = [
        ((grip - place) * outwards).real
        for grip, time in zip(grips, times, strict=True)
        if abs(time - times[first]) < CLAMP_S
    ]
    before, after = max(first - 1, 0), min(first + 1, len(times) - 1)
    through = abs(grips[after] - grips[before]) > THROUGH_MM_PER_S * (times[after] - times[before])
    suspect.passing = max(beyond) > IN_HAND_MM or through
    dwelling = [
        abs(grip - grips[first]) < DWELL_MM or d < suspect.nearest + DWELL_MM / 2
        for grip, d in zip(grips, distances, strict=True)
    ]
    while first > 0 and (dwelling[first - 1] or distances[first - 1] < suspect.nearest + DWELL_MM):
        first -= 1
    while last + 1 < len(times) and dwelling[last + 1]:
        last += 1
    suspect.gap = float(
        min(times[last + 1], max(gone, times[last])) if last + 1 < len(times) else max(gone, times[last])
    ) - float(times[last])
    suspect.arrived, suspect.left = float(times[first]), float(times[last]) + suspect.gap / 2


def struggled(suspect: Suspect, place: complex) -> bool:
    """Whether a hand stayed at the place and was pulled to and fro, as a clamping hand is not."""
    leaves = suspect.leaves(place)
    grips = [hand.at for time, hand in suspect.track.seen.items() if suspect.arrived <= time < leaves]
    path = sum(step for one, other in pairwise(grips) if (step := abs(other - one)) > DWELL_MM / 2)
    return leaves - suspect.arrived > 2 * CLAMP_S and path - abs(grips[-1] - grips[0]) > NEAR_MM if grips else False


def together(one: Suspect, other: Suspect, place: complex) -> float:
    """For how long two hands were both at a place."""
    return min(one.leaves(place), other.leaves(place)) - max(one.arrived, other.arrived)
