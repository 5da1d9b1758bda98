"""Weighs the evidence about a figure that left its place: was it taken, by which hand, and when."""

import math
from dataclasses import dataclass, field

import numpy as np

from referee.rules import Figure

from .finder import CLEAR, HAND, Sighting, Thing
from .hands import LEAST_SCORE, Track, tracks

#: A figure found this near its place has not left it.
IN_PLACE_MM = 18
#: A figure in its place may fade to this share of its usual score.
FADED = 0.6
#: A held figure is this near the grip, and a hand that takes it comes this near its place.
IN_HAND_MM = 50
#: A grip within this of its nearest approach has not begun to leave. It takes about LEAVING_S to get that far.
DWELL_MM, LEAVING_S = 9, 0.06
#: A hand that stays longer has clamped the figure, which takes about CLOSING_S from its arrival.
CLAMP_S, CLOSING_S = 0.4, 0.13
#: Two hands at the figure for this long are a tug of war.
TUG_S = 0.4
#: A place is in plain sight if an arm over it is less likely than this.
UNCOVERED = 0.3
#: Glimpses closer together than this say little more than one does.
GLIMPSE_S = 0.06


@dataclass
class Suspect:
    """A hand that may have the figure. `carried` counts clear glimpses of the figure in it, away from the place."""

    track: Track
    nearest: float = math.inf
    arrived: float = 0.0
    left: float = 0.0
    gap: float = 0.0
    carried: float = 0.0

    @property
    def log_odds(self) -> float:
        """Against other suspects: the taker comes right to the place, and is seen with the figure."""
        return -min((self.nearest / 22) ** 2 / 2, 4.5) + 2.5 * min(self.carried, 4)

    @property
    def moment(self) -> tuple[float, float]:
        """When it had the figure, and the uncertainty of that."""
        lifted = self.left - LEAVING_S
        if self.left - self.arrived < CLAMP_S:
            return max(lifted, self.arrived), 0.03 + self.gap / 2
        return self.arrived + CLOSING_S, (lifted - self.arrived - CLOSING_S + self.gap) / 2


@dataclass
class Finding:
    """The suspects, likeliest first. `loose` counts clear glimpses of the figure elsewhere, in nobody's hand."""

    suspects: list[Suspect] = field(default_factory=list)
    loose: float = 0.0
    empty: float = 0.0
    tug: bool = False

    @property
    def carried(self) -> float:
        return sum(suspect.carried for suspect in self.suspects)

    @property
    def taken(self) -> float:
        """The probability that somebody took the figure, and did not just knock it away or hide it."""
        reached = any(suspect.nearest < IN_HAND_MM for suspect in self.suspects)
        odds = (
            (0.7 if reached else -2) + 0.9 * min(self.empty, 4) + 2 * min(self.carried, 6) - 3.5 * min(self.loose, 3.5)
        )
        return 1 / (1 + math.exp(-odds))


def weigh(home: Thing, since: float, sightings: list[Sighting], decoys: list[complex]) -> Finding:
    """`home` is the figure as it stood, and `since` when it was last seen there; `decoys` are where its look-alikes stand."""
    figure, place, finding = Figure(home.kind), home.at, Finding()
    suspects = [Suspect(track) for track in tracks(sightings)]
    previous, gone = -math.inf, math.inf
    for sighting in (sighting for sighting in sightings if sighting.time > since):
        weight, previous = min((sighting.time - previous) / GLIMPSE_S, 1), sighting.time
        glimpses = [thing for thing in sighting.of(figure) if all(abs(thing.at - at) > IN_PLACE_MM for at in decoys)]
        if there := sighting.near(figure, place, IN_PLACE_MM, min(home.score * FADED, CLEAR)):
            if there.score >= min(home.score, CLEAR) and finding.empty < 1.5:
                since, gone = sighting.time, math.inf
            continue
        clear = next((thing for thing in glimpses if thing.score >= CLEAR), None)
        empty = sighting.cover(place) < UNCOVERED
        finding.empty += weight * empty
        gone = min(gone, sighting.time) if clear or empty else gone
        if clear and sighting.near(HAND, clear.at, 0.7 * IN_HAND_MM, LEAST_SCORE) is None:
            finding.loose += weight * (1 - clear.held) ** 2
        hands = [(suspect, hand) for suspect in suspects if (hand := suspect.track.seen.get(sighting.time))]
        for suspect, hand in hands:
            if abs(hand.at - place) > 0.6 * IN_HAND_MM:
                crowded = any(other is not hand and abs(other.at - hand.at) < IN_HAND_MM for _, other in hands)
                suspect.carried += weight * _shows(figure, hand, glimpses) * (0.25 if crowded else 1)
    for suspect in suspects:
        _visit(suspect, place, since, min(gone, sightings[-1].time))
    finding.suspects = sorted(
        (suspect for suspect in suspects if suspect.nearest < 1.6 * IN_HAND_MM or suspect.carried > 0.5),
        key=lambda suspect: -suspect.log_odds,
    )
    if len(finding.suspects) > 1:
        finding.tug = _together(finding.suspects[0], finding.suspects[1:], place) > TUG_S
    return finding


def _shows(figure: Figure, hand: Thing, glimpses: list[Thing]) -> float:
    """How clearly the figure shows in a hand, from 0 to 1. Any hand gives a faint sign, which counts for nothing."""
    seen = [thing.score * thing.held for thing in glimpses if abs(thing.at - hand.at) < IN_HAND_MM]
    return min(max(hand.holds.get(figure, 0) - 0.12, *(sign - 0.2 for sign in seen), 0) * 2, 1)


def _visit(suspect: Suspect, place: complex, since: float, gone: float) -> None:
    """Find the hand's stay at the place, while the figure could still have been there."""
    times, distances = suspect.track.distances(place)
    possible = (times >= since - 0.15) & (times <= gone)
    if not possible.any():
        suspect.arrived, suspect.left, suspect.gap = since, min(since + CLAMP_S / 2, gone), gone - since
        return
    first = last = int(np.where(possible, distances, np.inf).argmin())
    suspect.nearest = float(distances[first])
    grips = [hand.at for hand in suspect.track.seen.values()]
    dwelling = [
        abs(grip - grips[first]) < DWELL_MM or d < suspect.nearest + DWELL_MM / 2
        for grip, d in zip(grips, distances, strict=True)
    ]
    while first > 0 and dwelling[first - 1]:
        first -= 1
    while last + 1 < len(times) and dwelling[last + 1]:
        last += 1
    suspect.gap = float(
        min(times[last + 1], max(gone, times[last])) if last + 1 < len(times) else max(gone, times[last])
    ) - float(times[last])
    suspect.arrived, suspect.left = float(times[first]), float(times[last]) + suspect.gap / 2


def _together(taker: Suspect, rivals: list[Suspect], place: complex) -> float:
    """For how long the taker and some other hand were both at the place."""

    def stay(suspect: Suspect) -> tuple[float, float]:
        times, distances = suspect.track.distances(place)
        there = times[distances < 1.3 * IN_HAND_MM]
        return (float(there[0]), float(there[-1])) if len(there) else (0, 0)

    start, end = stay(taker)
    return max(min(end, rival_end) - max(start, rival_start) for rival_start, rival_end in map(stay, rivals))
