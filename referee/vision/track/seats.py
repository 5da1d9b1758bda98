"""Where the players sit, as they said or as their arms show."""

import math
from collections.abc import Mapping

import numpy as np

from referee.rules import MAX_PLAYERS
from referee.vision.detect.observation import Detection
from referee.vision.geometry import degrees_between, from_hour, to_hour, unit

#: How far shoulders are from the middle of the figures.
SHOULDERS_MM = 620
#: The spread of a player's arms about their seat: either shoulder, a bent elbow, and a seat given to the hour.
SPREAD_DEGREES = 13
#: Most people reach from the right shoulder, which is a little anticlockwise of their seat.
RIGHT_HANDED_HOURS = 0.2
#: An arm further than this from every seat that was found is somebody else's.
STRANGER_DEGREES = 37
#: A seat that nobody stated is believed once an arm has been seen there this often.
SIGHTINGS_FOR_A_SEAT = 12


def bearing(hand: Detection, squash: float) -> complex:
    """The direction, from the middle of the figures, of the shoulder that a hand belongs to."""
    return complex(bearings(np.array(hand.at), np.array(hand.to_shoulder), squash))


def bearings(at: np.ndarray, to_shoulder: np.ndarray, squash: float) -> np.ndarray:
    """The same for any points of arms, given the way along each."""
    at, way = at.real + 1j / squash * at.imag, to_shoulder.real + 1j / squash * to_shoulder.imag
    way = way / (abs(way) + 1e-9)
    along = (at * way.conj()).real
    reach = np.maximum(np.sqrt(np.maximum(along**2 + SHOULDERS_MM**2 - abs(at) ** 2, 0)) - along, 200)
    # From a low camera, people name a seat by the picture or by the table. Halfway between serves both.
    shoulder = at + reach * way
    shoulder = shoulder.real + 1j * math.sqrt(squash) * shoulder.imag
    return shoulder / (abs(shoulder) + 1e-9)


def log_likelihood(degrees: np.ndarray) -> np.ndarray:
    """Of an arm that points so far from its seat. It is Student's t, since arms do stray."""
    return -4.5 * np.log1p((degrees / SPREAD_DEGREES) ** 2 / 8)


class Seats:
    """Seats are numbered from 0. With none stated, they are found as arms come in, and named by clock position."""

    def __init__(self, hours: Mapping[str, float] | None = None) -> None:
        self._finding = not hours
        self._sums = [from_hour(hour) for hour in (hours or {}).values()]
        self._names = dict(enumerate(hours or {}))

    def __len__(self) -> int:
        return len(self._sums)

    @property
    def hours(self) -> dict[str, float]:
        """Each player's clock position, as stated or as found."""
        return {name: round(to_hour(self._sums[seat]), 1) or 12 for seat, name in self._names.items()}

    @property
    def directions(self) -> np.ndarray:
        return np.array([unit(total) for total in self._sums], complex)

    def degrees_from(self, direction: complex | np.ndarray) -> np.ndarray:
        """(..., seats): how far clockwise of each seat the directions are."""
        return np.angle(np.multiply.outer(direction, self.directions.conj()), deg=True)

    def notice(self, direction: complex) -> None:
        """Learn from an arm seen in that direction."""
        if not self._finding:
            return
        seat = min(range(len(self)), key=lambda seat: degrees_between(direction, self._sums[seat]), default=None)
        if seat is not None and degrees_between(direction, self._sums[seat]) < STRANGER_DEGREES:
            self._sums[seat] += direction
            if abs(self._sums[seat]) >= SIGHTINGS_FOR_A_SEAT:
                self.name(seat)
        elif len(self) < MAX_PLAYERS:
            self._sums.append(direction)

    def known(self, seat: int) -> str | None:
        return self._names.get(seat)

    def name(self, seat: int) -> str:
        """The player at a seat. Asking makes it a player's, however seldom an arm was seen there."""
        if seat not in self._names:
            hour = to_hour(self._sums[seat])
            hours = sorted(range(1, 13), key=lambda h: abs((h - hour + 6) % 12 - 6))
            self._names[seat] = next(name for h in hours if (name := f"{h} o'clock") not in self._names.values())
        return self._names[seat]
