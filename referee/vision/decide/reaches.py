"""Tracks the hands around a grip, for the margins and to recognise slow motion. No ruling depends on it.

It runs the detector on the ticks' images, since the detector can place a hand that lies under another by its wrist.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from referee.media import Frame
from referee.rules import Figure
from referee.rules.evidence import GrabEvidence
from referee.vision.detect import channels
from referee.vision.detect.detector import detect
from referee.vision.geometry import Similarity, as_json, median
from referee.vision.spot.arms import Hand, find_hands
from referee.vision.spot.outputs import PX_PER_MM, RATE, SIDE
from referee.vision.spot.peaks import TOKEN, Grip
from referee.vision.spot.spotter import Tick

from .seats import Seats

#: Hands are tracked from and to so many seconds after a grip, within a radius of the figure that takes in a wrist.
SINCE_S, UNTIL_S, RADIUS_MM = -1.0, 0.6, 195
#: A hand is named from this probability of its seat up, and as a rival only if its sightings average the second.
MIN_SEAT_PROBABILITY, MIN_RIVAL_PROBABILITY = 0.7, 0.85
#: A hand has arrived within the first of the end of its reach. Among other hands, a still one jitters by the second.
ARRIVED_MM, JITTER_MM = 30, 50
#: A reach ends where a hand is seen so many times within this long. A hand that passes over a figure is seen less.
STOP_SIGHTINGS, STOP_S = 3, 0.28
#: The hand that takes a figure is seen on it within this long before the grip.
CLOSING_S = 0.4
#: A hand that stops longer before the grip than this is hovering, and not racing.
HOVERING_S = 0.65
#: A hand that misses a figure stops about this far short of it, and this far above it.
SHORT_MM, ABOVE_MM = 20, 25
#: A hand went for the figure if it was aimed within AIMED_MM of it, and NEARER_MM closer than to any other.
AIMED_MM, NEARER_MM = 85, 10
#: An arrival's error has three parts: this time, the time to cover this distance, and any tick that missed the hand.
ERROR_S, ERROR_MM = 0.07, 15


class Sighting(NamedTuple):
    """`at` is in millimetres from where the figure stood. `probability` is that of the seat it was assigned to."""

    at: complex
    to_shoulder: complex
    probability: float


#: One player's hand that is nearest to the figure, at each time when there is one.
Track = dict[float, Sighting]


class Reaches:
    """Keeps the hands around each grip for as long as that is in use, so that its ticks' images can be dropped."""

    def __init__(self) -> None:
        self._in_tick: WeakKeyDictionary[Tick, dict[Figure, list[Hand]]] = WeakKeyDictionary()
        self._around: WeakKeyDictionary[Grip, dict[float, list[Hand]]] = WeakKeyDictionary()

    def observe(self, grip: Grip, ticks: Sequence[Tick]) -> None:
        around = {t: self._in_tick.setdefault(t, {}) for t in ticks if SINCE_S <= t.time - grip.at <= UNTIL_S}
        for tick in (tick for tick, hands in around.items() if grip.figure not in hands):
            around[tick][grip.figure] = _detect_hands(tick, grip.origin)
        self._around[grip] = {tick.time: hands[grip.figure] for tick, hands in around.items()}

    def evidence(self, grip: Grip, player: str, seats: Seats) -> GrabEvidence:
        return grab_evidence(grip, player, self._around.get(grip, {}), seats)


def _detect_hands(tick: Tick, origin: complex) -> list[Hand]:
    at, radius, window = SIDE * tick.window.fraction(origin), RADIUS_MM * PX_PER_MM, tick.window
    box = at.real - radius, at.imag - radius, at.real + radius, at.imag + radius
    seen = detect(Frame.from_picture(tick.image), box, channels.PX_PER_MM, np.ones(3), {})
    in_mm = seen.transformed(Similarity(PX_PER_MM, SIDE * (0.5 + 0.5j)).inverse)
    return find_hands(replace(in_mm, to_pixels=Similarity(window.px_per_mm, window.centre)), tick)


def grab_evidence(grip: Grip, player: str, hands: Mapping[float, Sequence[Hand]], seats: Seats) -> GrabEvidence:
    """Where the figure stood, when each hand that went for it arrived, and the speed of the fastest hand."""
    tracks, times = _tracks(grip, hands, seats), list(hands)
    speed = round(max(map(_speed, tracks.values()), default=0))
    evidence, own = GrabEvidence(place=as_json(grip.origin), speed=speed, rivals={}), tracks.pop(player, {})
    closing = {at: seen.at for at, seen in own.items() if -CLOSING_S < at - grip.at < 1 / RATE}
    if abs(nearest := min(closing.values(), key=abs, default=RADIUS_MM)) > AIMED_MM:
        return evidence  # Any rival may then be this very hand, assigned to another seat.
    rivals = {name: arrival for name, track in tracks.items() if (arrival := _rival_arrival(track, times, grip))}
    evidence["rivals"] = {name: round(at, 3) for name, (at, _) in rivals.items()}
    on_figure = {at: point for at, point in closing.items() if abs(point - nearest) < ARRIVED_MM}
    if arrival := _arrival(own, times, min(on_figure), median(on_figure.values())):
        evidence["arrived"] = round(min(arrival[0], grip.at), 3)
        if rivals:
            evidence["arrival_error"] = round(math.hypot(arrival[1], max(error for _, error in rivals.values())), 2)
    return evidence


def _tracks(grip: Grip, hands: Mapping[float, Sequence[Hand]], seats: Seats) -> dict[str, Track]:
    tracks: dict[str, Track] = {}
    for time, found in hands.items():
        for hand in sorted(found, key=lambda hand: -abs(hand.at - grip.origin)):
            seat, probability = seats.likeliest(hand)
            at = (hand.at - grip.origin) / grip.window.px_per_mm
            tracks.setdefault(seat, {})[time] = Sighting(at, hand.to_shoulder, probability)
    return tracks


def _rival_arrival(track: Track, times: Sequence[float], grip: Grip) -> tuple[float, float] | None:
    """The arrival of a hand whose first reach for any figure was for this one."""
    positions = [grip.places[token] for figure, token in TOKEN.items() if figure is not grip.figure]
    others = (np.array(positions) - grip.origin) / grip.window.px_per_mm
    down = 1j * ABOVE_MM * math.sqrt(max(1 - grip.window.cos_tilt**2, 0))
    for start, first in track.items():
        stop = [seen for at, seen in track.items() if 0 <= at - start < STOP_S and abs(seen.at - first.at) < JITTER_MM]
        if len(stop) < STOP_SIGHTINGS or np.mean([seen.probability for seen in stop]) < MIN_RIVAL_PROBABILITY:
            continue
        end = median([seen.at for seen in stop])
        if (arrival := _arrival(track, times, start, end)) and arrival[0] > grip.at - HOVERING_S:
            aim = end + down - SHORT_MM * median([seen.to_shoulder for seen in stop])
            if abs(aim) < min(AIMED_MM, abs(others - aim).min() - NEARER_MM):
                return arrival
            if abs(others - aim).min() < min(JITTER_MM, abs(aim)):
                break
    return None


def _arrival(track: Track, times: Sequence[float], there_at: float, end: complex) -> tuple[float, float] | None:
    """When a hand that was at `end` by `there_at` arrived, and that time's error. None if it was not seen to come."""
    distances = np.array([abs(track[at].at - end) if at in track else RADIUS_MM for at in times])
    index = times.index(there_at)
    while (earlier := np.flatnonzero(distances[max(index - 2, 0) : index] < JITTER_MM)).size:  # One tick may miss it.
        index = max(index - 2, 0) + int(earlier[0])
    if not index or distances[max(index - 3, 0) : index].max() < 2 * ARRIVED_MM:
        return None
    step, (before, after) = times[index] - times[index - 1], distances[[index - 1, index]]
    # A reach slows down as it ends, so that the cube root of the distance left falls evenly.
    far, arrived, near = np.cbrt([before, ARRIVED_MM, max(after, ERROR_MM)])
    at = times[index - 1] + step * min((far - arrived) / (far - near), 1.5)
    missed = 0 if times[index - 1] in track else step / 2
    return float(at), math.hypot(ERROR_S, missed, ERROR_MM * step / max(before - after, ERROR_MM / 2))


def _speed(track: Track) -> float:
    """The top speed over two steps in one direction, since a single false detection jumps there and back."""
    path = [(at, seen.at) for at, seen in track.items() if seen.probability > MIN_SEAT_PROBABILITY]
    steps = [(after - before) / (end - start) for (start, before), (end, after) in pairwise(path)]
    return max((min(abs(one), abs(other), abs(one + other) / 2) for one, other in pairwise(steps)), default=0)
