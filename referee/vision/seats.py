"""Whose arm it is, from the direction in which it leaves the table."""

import cmath
import math
from collections.abc import Mapping
from dataclasses import dataclass

from referee.rules import MAX_PLAYERS

from .detect.finder import Detection
from .geometry import degrees_between, from_hour, to_hour, unit

#: How far shoulders are from the middle of the figures.
SHOULDERS_MM = 620
#: The spread of a player's arms about their seat: either shoulder, a bent elbow, and a seat given to the hour.
SPREAD_DEGREES = 11
#: Most people reach from the right shoulder, which is a little anticlockwise of their seat.
RIGHT_HANDED_HOURS = 0.2
#: How much one frame's landmarks say about left and right, and how far any number of frames is believed.
SIDE_PER_FRAME, SIDE_TRUST = 0.6, 0.95
#: A shoulder is this far to one side of a seat. A player uses another arm than their usual one this often.
SHOULDER_DEGREES, OTHER_ARM = 20, 0.2
#: With these odds for one seat, it does not matter which hand it is.
PLAIN_ODDS = 100
#: An arm further than this from every seat is somebody else's.
STRANGER_DEGREES = 48
#: A seat follows its player's arms as if its stated position had been seen this many times, but only so far.
STATED_WEIGHT, MOST_DRIFT_DEGREES = 30, 22
#: A seat that nobody stated is believed once an arm has been seen there this often.
SIGHTINGS_FOR_A_SEAT = 8


def bearing(hand: Detection, squash: float) -> complex:
    """The direction, from the middle of the figures, of the shoulder that a hand belongs to."""

    def stretched(point: complex, factor: float) -> complex:
        return complex(point.real, point.imag * factor)

    at, way = stretched(hand.at, 1 / squash), unit(stretched(hand.to_shoulder, 1 / squash))
    along = (at * way.conjugate()).real
    reach = max(math.sqrt(max(along**2 + SHOULDERS_MM**2 - abs(at) ** 2, 0)) - along, 200)
    # From a low camera, people name a seat by the picture or by the table. Halfway between serves both.
    return unit(stretched(at + reach * way, math.sqrt(squash)))


def _likelihood(degrees: float) -> float:
    return (1 + (degrees / SPREAD_DEGREES) ** 2 / 12) ** -6.5  # Student's t: arms do stray.


@dataclass
class _Seat:
    name: str | None
    stated: complex | None
    total: complex

    @property
    def direction(self) -> complex:
        return unit(self.total)

    def likelihood(self, direction: complex, side: float) -> float:
        """Of an arm in that direction: a right one comes from anticlockwise of the seat, and a left from clockwise."""
        anticlockwise = math.degrees(cmath.phase((self.stated or self.total) / (direction or 1)))
        right = SIDE_TRUST * math.tanh(SIDE_PER_FRAME * side)
        usual = _likelihood(degrees_between(direction, self.direction))
        either = sum((1 + arm * right) * _likelihood(anticlockwise - arm * SHOULDER_DEGREES) for arm in (1, -1))
        return usual * (1 + right * math.tanh(anticlockwise / SPREAD_DEGREES)) + OTHER_ARM * abs(right) * either


class Seats:
    """The players' seats. With none stated, they are found as arms come in, and named by clock position."""

    def __init__(self, hours: Mapping[str, float] | None = None) -> None:
        self._finding = not hours
        self._seats = [
            _Seat(name, from_hour(h), STATED_WEIGHT * from_hour(h - RIGHT_HANDED_HOURS))
            for name, h in (hours or {}).items()
        ]

    @property
    def hours(self) -> dict[str, float]:
        """Each player's clock position, as stated or as found."""
        return {seat.name: round(to_hour(seat.stated or seat.total), 1) or 12 for seat in self._seats if seat.name}

    def notice(self, direction: complex) -> None:
        """Learn from an arm seen in that direction."""
        seat = self._nearest(direction)
        if seat and (not seat.stated or degrees_between(seat.total + direction, seat.stated) < MOST_DRIFT_DEGREES):
            seat.total += direction
            if abs(seat.total) >= SIGHTINGS_FOR_A_SEAT:
                self._name(seat)

    def owner(self, direction: complex, side: float = 0) -> tuple[str, float]:
        """The likeliest player with an arm in that direction, and the probability that it is theirs.

        `side` is how many more frames showed a right hand than a left one.
        """
        if seat := self._nearest(direction):
            self._name(seat)
        odds = {seat.name: seat.likelihood(direction, side) for seat in self._seats if seat.name}
        name = max(odds, key=lambda name: odds[name])
        return name, odds[name] / (sum(odds.values()) + _likelihood(STRANGER_DEGREES + SPREAD_DEGREES))

    def is_plain(self, direction: complex) -> bool:
        """Whether an arm in that direction could hardly be from two seats."""
        *others, best = sorted([0, *(seat.likelihood(direction, 0) for seat in self._seats)])
        return sum(others) <= best / PLAIN_ODDS

    def name_at(self, direction: complex) -> str | None:
        """The player who plainly sits in that direction, if any."""
        near = [seat for seat in self._seats if degrees_between(direction, seat.direction) < 2 * SPREAD_DEGREES]
        return near[0].name if len(near) == 1 else None

    def _nearest(self, direction: complex) -> _Seat | None:
        seat = min(self._seats, key=lambda seat: degrees_between(direction, seat.direction), default=None)
        if seat and degrees_between(direction, seat.direction) < STRANGER_DEGREES - SPREAD_DEGREES * self._finding:
            return seat
        if not self._finding or len(self._seats) >= MAX_PLAYERS:
            return None
        self._seats.append(_Seat(None, None, direction * 1e-3))
        return self._seats[-1]

    def _name(self, seat: _Seat) -> None:
        if seat.name is None:
            hour = to_hour(seat.direction)
            hours = sorted(range(1, 13), key=lambda h: abs((h - hour + 6) % 12 - 6))
            seat.name = next(name for h in hours if (name := f"{h} o'clock") not in self.hours)
