"""Whose a hand is: by the bearing that the spotter gives it, and by how each seat's arms look in this game."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from referee.rules import MAX_PLAYERS
from referee.vision.geometry import degrees_between, from_hour, to_hour
from referee.vision.spot.hands import DIRECTIONS, Hand

#: A player's bearing is mostly within the first of these of their seat, and with this share within the second.
SPREAD_DEGREES, STRAY_DEGREES, STRAY_SHARE = 7, 30, 0.02
#: A hand further than this from every seat that was found is somebody else's.
STRANGER_DEGREES = 28
#: A hand shows a seat if the mean of its bearings, as unit vectors, is this long.
PLAIN = 0.87
#: A seat that nobody stated is a player's once a hand has been seen from there this often: for about a second.
SIGHTINGS_FOR_A_SEAT = 5
#: One arm's colours vary this much, in CIE Lab, for the hand and then the sleeve. Shade changes lightness most.
COLOUR_SPREAD = np.array([9.0, 3.5, 4.0, 10.0, 5.0, 5.0])
#: Colours count to this power. More is too sure, since overlapping hands mix their colours.
COLOUR_POWER = 0.6
#: A seat's colours are the mean of about so many sightings, so that they follow the light.
REMEMBERED = 300
#: A person's word on whose a hand was counts as so many sightings, and as this share of the seat's stated bearing.
TOLD_SIGHTINGS, TOLD_SHARE = 50, 0.5


@dataclass
class _Seat:
    direction: complex
    """For a seat that was found, the sum over its sightings."""
    name: str | None = None
    sums: np.ndarray = field(default_factory=lambda: np.zeros((2, len(COLOUR_SPREAD))))
    """Of its hands' colours, and of their weights."""


class Seats:
    """Seats are numbered from 0. With none stated, they are found as hands come in, and named by clock position."""

    def __init__(self, hours: Mapping[str, float] | None = None) -> None:
        self._finding = not hours
        self._seats = [_Seat(from_hour(hour), name) for name, hour in (hours or {}).items()]
        self._unproven: list[_Seat] = []
        self._told: dict[Hashable, tuple[int, np.ndarray, Sequence[Hand]]] = {}
        self._kernels = self._expected()

    @property
    def hours(self) -> dict[str, float]:
        """Each player's clock position, as stated or as found."""
        return {seat.name: round(to_hour(seat.direction), 1) or 12 for seat in self._seats if seat.name}

    def name(self, seat: int | str) -> str:
        return self._seats[int(seat)].name or ""

    def notice(self, hands: Iterable[Hand]) -> None:
        """Learn from the hands in a look. Only their bearings say whose they are, so a mistake cannot feed itself."""
        for hand in hands:
            if self._finding and abs(direction := complex(hand.bearings @ DIRECTIONS)) > PLAIN:
                self._find(direction, 1)
            for seat, chance in zip(self._seats, self.chances(hand.bearings), strict=True):
                seat.sums += chance**2 * (_summed(hand) - seat.sums / REMEMBERED)

    def expect(self, bearings: np.ndarray) -> None:
        """Somebody with those bearings has taken a figure, and so plays."""
        if self._finding:
            self._find(complex(DIRECTIONS[bearings.argmax()]) / 10, SIGHTINGS_FOR_A_SEAT)

    def tell(self, occasion: Hashable, player: str, bearings: np.ndarray, hands: Sequence[Hand]) -> None:
        """Take a person's word for whose a grip was, in place of any earlier word on that occasion."""
        self._told.pop(occasion, None)
        for number, (seat, chance) in enumerate(zip(self._seats, self.chances(bearings), strict=True)):
            if seat.name == player and chance > STRAY_SHARE:  # Otherwise the grip that was seen was another one.
                self._told[occasion] = number, bearings, hands
        self._kernels = self._expected()

    def chances(self, bearings: np.ndarray, hands: Sequence[Hand] = ()) -> np.ndarray:
        """Each seat's probability, for a hand with those bearings of which `hands` are sightings."""
        odds = self._kernels @ bearings
        if hands and len(odds) > 1:
            sums = np.array([seat.sums for seat in self._seats])
            for number, _, told in self._told.values():
                sums[number] += sum(map(_summed, told)) * TOLD_SIGHTINGS / max(len(told), 1)
            with np.errstate(invalid="ignore"):
                steps = (np.array([hand.colours for hand in hands])[:, None] - sums[:, 0] / sums[:, 1]) / COLOUR_SPREAD
            distances = np.square(steps).reshape(len(hands), -1, 2, 3).sum(-1)
            alike = np.nan_to_num((1 + distances / 3) ** -3, nan=0.05).prod(-1) + 1e-5  # Student's t.
            shares = alike / alike.sum(1, keepdims=True) + 0.03
            odds = odds * np.exp(COLOUR_POWER * np.log(shares).sum(0) / max(len(hands), 3))
        return odds / odds.sum() if odds.size else odds

    def _find(self, direction: complex, sightings: int) -> None:
        def nearest(seats: list[_Seat]) -> _Seat | None:
            near = (seat for seat in seats if degrees_between(direction, seat.direction) < STRANGER_DEGREES)
            return min(near, key=lambda seat: degrees_between(direction, seat.direction), default=None)

        if not (seat := nearest(self._seats) or nearest(self._unproven)):
            self._unproven.append(seat := _Seat(0j))
        seat.direction += direction * sightings
        proven = sightings >= SIGHTINGS_FOR_A_SEAT or abs(seat.direction) > PLAIN * SIGHTINGS_FOR_A_SEAT
        if not seat.name and proven and len(self._seats) < MAX_PLAYERS:
            hours = sorted(range(1, 13), key=lambda hour: degrees_between(from_hour(hour), seat.direction))
            seat.name = next(name for hour in hours if (name := f"{hour} o'clock") not in self.hours)
            self._unproven = [other for other in self._unproven if other is not seat]
            self._seats.append(seat)
        self._kernels = self._expected()

    def _expected(self) -> np.ndarray:
        """(seats, BEARINGS): the distribution of each seat's bearings."""
        degrees = np.angle(np.outer([seat.direction for seat in self._seats], DIRECTIONS.conj()), deg=True)
        near, far = (np.exp(-((degrees / spread) ** 2) / 2) for spread in (SPREAD_DEGREES, STRAY_DEGREES))
        kernels = near / near.sum(1, keepdims=True) + STRAY_SHARE * far / far.sum(1, keepdims=True) + 1e-4
        for number, bearings, _ in self._told.values():
            kernels[number] += TOLD_SHARE * bearings
        return kernels / kernels.sum(1, keepdims=True)


def _summed(hand: Hand) -> np.ndarray:
    return np.array([np.nan_to_num(hand.colours), ~np.isnan(hand.colours)])
