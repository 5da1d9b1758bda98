"""Weighs the evidence about a figure that left its place: was it taken, by which hand, and when."""

import math
from dataclasses import dataclass, field

import numpy as np

from referee.rules import Figure

from .finder import CLEAR, HAND, Sighting, Thing
from .hands import LEAST_SCORE, Track, tracks

#: A figure found this near its place has not left it.
IN_PLACE_MM = 18
#: A held figure is this near the grip, and a hand that takes it comes this near its place.
IN_HAND_MM = 50
#: A grip within this of its nearest approach has not begun to leave. It takes about LEAVING_S to get that far.
DWELL_MM, LEAVING_S = 9, 0.06
#: A hand that stays longer has clamped the figure, which takes about CLOSING_S from its arrival.
CLAMP_S, CLOSING_S = 0.4, 0.13
#: Two hands at the figure for this long are a tug of war.
TUG_S = 0.4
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
    def taken(self) -> float:
        """The probability that somebody took the figure, and did not just knock it away or hide it."""
        carried = sum(suspect.carried for suspect in self.suspects)
        reached = any(suspect.nearest < IN_HAND_MM for suspect in self.suspects)
        odds = (0.7 if reached else -2) + 0.9 * min(self.empty, 4) + 2 * min(carried, 6) - 3.5 * min(self.loose, 3.5)
        return 1 / (1 + math.exp(-odds))


def weigh(figure: Figure, place: complex, since: float, sightings: list[Sighting], decoys: list[complex]) -> Finding:
    """`since` is when the figure was last seen in its place; `decoys` are where its look-alikes stand."""
    finding = Finding()
    suspects = [Suspect(track) for track in tracks(sightings)]
    previous, gone = -math.inf, math.inf
    for sighting in (sighting for sighting in sightings if sighting.time > since):
        weight, previous = min((sighting.time - previous) / GLIMPSE_S, 1), sighting.time
        glimpse = next((t for t in sighting.of(figure) if all(abs(t.at - at) > IN_PLACE_MM for at in decoys)), None)
        if glimpse and abs(glimpse.at - place) < IN_PLACE_MM:
            if glimpse.score >= CLEAR:
                since, gone = sighting.time, math.inf
            continue
        if sighting.cover(place) < 0.3:
            finding.empty += weight
            gone = min(gone, sighting.time)
        if glimpse:
            gone = min(gone, sighting.time) if glimpse.score >= CLEAR else gone
            _credit(glimpse, sighting, weight * min(glimpse.score / CLEAR, 1) ** 2, suspects, finding)
    for suspect in suspects:
        _visit(suspect, place, since, min(gone, sightings[-1].time))
    finding.suspects = sorted(
        (suspect for suspect in suspects if suspect.nearest < 1.6 * IN_HAND_MM or suspect.carried > 0.3),
        key=lambda suspect: -suspect.log_odds,
    )
    if len(finding.suspects) > 1:
        finding.tug = _together(finding.suspects[0], finding.suspects[1:], place) > TUG_S
    return finding


def _credit(glimpse: Thing, sighting: Sighting, weight: float, suspects: list[Suspect], finding: Finding) -> None:
    """Count a glimpse of the figure for the hand that holds it, or as loose."""
    hands = [(s, hand) for s in suspects if (hand := s.track.seen.get(sighting.time))]
    fits = [math.exp(-((abs(hand.at - glimpse.at) / 30) ** 2) / 2) for _, hand in hands]
    for (suspect, _), fit in zip(hands, fits, strict=True):
        # While two hands overlap, a glimpse could be either's.
        suspect.carried += weight * glimpse.held * max(2 * fit - sum(fits), 0) / (sum(fits) + 0.05)
    if sighting.near(HAND, glimpse.at, IN_HAND_MM, LEAST_SCORE) is None:
        finding.loose += weight * (1 - glimpse.held) ** 2 * (glimpse.score >= CLEAR)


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
