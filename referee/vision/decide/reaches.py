"""How the hands moved around a grip. It gives the margins and shows slow motion, and decides nothing.

The finder looks for them in the ticks' pictures, since it can place a hand that lies under another by its wrist.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from referee.media import Frame
from referee.rules import Figure
from referee.rules.evidence import GrabEvidence
from referee.vision.detect import channels
from referee.vision.detect.detector import look
from referee.vision.detect.hands import bearing
from referee.vision.detect.observation import HAND, Detection
from referee.vision.geometry import Similarity, as_json, median
from referee.vision.inference import softmax
from referee.vision.spot.hands import DIRECTIONS
from referee.vision.spot.outputs import PX_PER_MM, RATE, SIDE
from referee.vision.spot.peaks import Grip
from referee.vision.spot.spotter import Tick

from .seats import Seats

#: Hands are followed from and to so many seconds after a grip.
SINCE_S, UNTIL_S = -1.0, 0.6
#: They are sought this far around the figure, which takes in a wrist. One that is not found is taken to be that far.
AROUND_MM = 195
#: Half of the hands that score less are none.
LEAST_SCORE = 0.32
#: An arm points to within about this of its seat. The spotter's bearing is read along it, this far from its grip.
ARM_DEGREES, ALONG_ARM_MM = 18, np.array([80, 120, 160, 200])
#: A hand is named from this probability of its seat up, and as a rival only if its sightings average the second.
NAMED, RIVAL_NAMED = 0.7, 0.85
#: A hand has arrived once it is this near to where its reach ends.
ARRIVED_MM = 30
#: Among other hands, one that is still seems to move by up to this.
JITTER_MM = 50
#: A reach ends where a hand is seen so many times within this long. One that passes over a figure is not.
STOP_SIGHTINGS, STOP_S = 3, 0.28
#: The hand that takes a figure is seen on it within this long before the grip.
CLOSING_S = 0.4
#: A hand that stops longer before the grip than this is hovering, and not racing.
HOVERING_S = 0.65
#: A hand that misses a figure stops about this far short of it, and this far above it.
SHORT_MM, ABOVE_MM = 20, 25
#: It went for the figure if it was aimed within the first of these of it, and the second nearer than to any other.
AIMED_MM, NEARER_MM = 85, 10
#: An arrival is out by about this, by the time that the hand takes for this distance, and by a tick that missed it.
ERROR_S, ERROR_MM = 0.07, 15


class Sighting(NamedTuple):
    """`at` is in millimetres from the figure's place. `chance` is that of the seat which it was given to."""

    at: complex
    to_shoulder: complex
    chance: float


class Arrival(NamedTuple):
    at: float
    error: float


Track = dict[float, Sighting]
"""One player's hand that is nearest to the figure, at each time when there is one."""


def hands_around(grip: Grip, ticks: Sequence[Tick]) -> dict[Tick, list[Detection]]:
    """In millimetres from the middle of the window. Each tick is searched once for each figure."""
    around = [tick for tick in ticks if SINCE_S <= tick.time - grip.peak.at <= UNTIL_S]
    for tick in (tick for tick in around if grip.figure not in tick.hands_at):
        at, reach = SIDE * tick.window.fraction(_place(grip)), AROUND_MM * PX_PER_MM
        box = at.real - reach, at.imag - reach, at.real + reach, at.imag + reach
        seen = look(Frame.from_picture(tick.picture), box, channels.PX_PER_MM, np.ones(3), {})
        to_mm = Similarity(PX_PER_MM, SIDE * (0.5 + 0.5j)).inverse
        tick.hands_at[grip.figure] = [hand.moved(to_mm) for hand in seen.of(HAND, LEAST_SCORE)]
    return {tick: tick.hands_at[grip.figure] for tick in around}


def evidence_on(grip: Grip, player: str, ticks: Sequence[Tick], seats: Seats) -> GrabEvidence:
    """Where the figure stood, when each hand that went for it got there, and how quick the quickest hand was."""
    hands = hands_around(grip, ticks)
    tracks, times = _tracks(grip, hands, seats), [tick.time for tick in hands]
    speed = round(max(map(_speed, tracks.values()), default=0))
    evidence, own = GrabEvidence(place=as_json(_place(grip)), speed=speed, rivals={}), tracks.pop(player, {})
    closing = {at: seen.at for at, seen in own.items() if -CLOSING_S < at - grip.peak.at < 1 / RATE}
    if abs(nearest := min(closing.values(), key=abs, default=AROUND_MM)) > AIMED_MM:
        return evidence  # Any rival may then be this very hand, under another name.
    rivals = {name: came for name, track in tracks.items() if (came := _rival_arrival(track, times, grip))}
    evidence["rivals"] = {name: round(came.at, 3) for name, came in rivals.items()}
    on_it = {at: point for at, point in closing.items() if abs(point - nearest) < ARRIVED_MM}
    if came := _arrival(own, times, min(on_it), median([*on_it.values()])):
        evidence["arrived"] = round(min(came.at, grip.peak.at), 3)
        if rivals:
            evidence["arrival_error"] = round(math.hypot(came.error, max(one.error for one in rivals.values())), 2)
    return evidence


def _place(grip: Grip) -> complex:
    return grip.peak.tick.place(list(Figure).index(grip.figure), origin=True)


def _tracks(grip: Grip, hands: dict[Tick, list[Detection]], seats: Seats) -> dict[str, Track]:
    tracks: dict[str, Track] = {}
    for tick, found in hands.items():
        place = (_place(grip) - tick.window.middle) / tick.window.px_per_mm
        for hand in sorted(found, key=lambda hand: -abs(hand.at - place)):
            chances = _seat_chances(hand, tick, seats)
            sighting = Sighting(hand.at - place, hand.to_shoulder, float(chances.max()))
            tracks.setdefault(seats.name(int(chances.argmax())), {})[tick.time] = sighting
    return tracks


def _seat_chances(hand: Detection, tick: Tick, seats: Seats) -> np.ndarray:
    """By the way that the finder says its arm points, and by the bearing that the spotter gives that arm."""
    degrees = np.angle(DIRECTIONS / bearing(hand, tick.window.squash), deg=True)
    arm = (hand.at + ALONG_ARM_MM * hand.to_shoulder) * PX_PER_MM / SIDE + 0.5 + 0.5j
    rows, columns = (np.array([arm.imag, arm.real]).clip(0, 0.99) * len(tick.arms[0])).astype(int)
    odds = np.sqrt(seats.chances(np.exp(-((degrees / ARM_DEGREES) ** 2) / 2)))
    odds *= seats.chances(softmax(tick.arms[1:, rows, columns].T).mean(0))
    return odds / odds.sum()


def _rival_arrival(track: Track, times: Sequence[float], grip: Grip) -> Arrival | None:
    """That of a hand whose first reach for any figure was for this one."""
    tick, window = grip.peak.tick, grip.peak.tick.window
    places = [tick.place(token, origin=True) for token, figure in enumerate(Figure) if figure is not grip.figure]
    others = (np.array(places) - _place(grip)) / window.px_per_mm
    down = 1j * ABOVE_MM * math.sqrt(max(1 - window.squash**2, 0))
    for start, first in track.items():
        stop = [seen for at, seen in track.items() if 0 <= at - start < STOP_S and abs(seen.at - first.at) < JITTER_MM]
        if len(stop) < STOP_SIGHTINGS or np.mean([seen.chance for seen in stop]) < RIVAL_NAMED:
            continue
        end = median([seen.at for seen in stop])
        if (came := _arrival(track, times, start, end)) and came.at > grip.peak.at - HOVERING_S:
            aim = end + down - SHORT_MM * median([seen.to_shoulder for seen in stop])
            if abs(aim) < min(AIMED_MM, abs(others - aim).min() - NEARER_MM):
                return came
            if abs(others - aim).min() < min(JITTER_MM, abs(aim)):
                break
    return None


def _arrival(track: Track, times: Sequence[float], there_at: float, end: complex) -> Arrival | None:
    """When a hand that was at `end` by `there_at` came. None if it was not seen to come."""
    gaps = np.array([abs(track[at].at - end) if at in track else AROUND_MM for at in times])
    index = times.index(there_at)
    while (earlier := np.flatnonzero(gaps[max(index - 2, 0) : index] < JITTER_MM)).size:  # One tick may miss it.
        index = max(index - 2, 0) + int(earlier[0])
    if not index or gaps[max(index - 3, 0) : index].max() < 2 * ARRIVED_MM:
        return None
    step, (before, after) = times[index] - times[index - 1], gaps[[index - 1, index]]
    # A reach slows down as it ends, so that the cube root of the distance left falls evenly.
    far, arrived, near = np.cbrt([before, ARRIVED_MM, max(after, ERROR_MM)])
    at = times[index - 1] + step * min((far - arrived) / (far - near), 1.5)
    missed = 0 if times[index - 1] in track else step / 2
    return Arrival(float(at), math.hypot(ERROR_S, missed, ERROR_MM * step / max(before - after, ERROR_MM / 2)))


def _speed(track: Track) -> float:
    """Over two steps the same way, since a hand that is once found in the wrong place jumps there and back."""
    path = [(at, seen.at) for at, seen in track.items() if seen.chance > NAMED]
    steps = [(after - before) / (end - start) for (start, before), (end, after) in pairwise(path)]
    return max((min(abs(one), abs(other), abs(one + other) / 2) for one, other in pairwise(steps)), default=0)
