"""Assigns a hand to a seat, by the bearing that the spotter gives it and by the colours of each seat's arms."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from referee.rules import MAX_PLAYERS
from referee.vision.geometry import degrees_between, from_hour, to_hour

from .scenes import DIRECTIONS, Hand

#: A player's bearing is a mixture of two Gaussians around their seat: a narrow one, and a wide one with this weight.
SPREAD_DEGREES, OUTLIER_DEGREES, OUTLIER_WEIGHT = 7, 30, 0.02
#: A hand this far from every seat that was found belongs to a new one. Grips' bearings are better, so they need less.
NEW_SEAT_DEGREES, NEW_GRIP_DEGREES = 45, 26
#: A bearing is clear if its distribution's mean vector is this long. So many clear sightings find a seat.
MIN_CONCENTRATION, MIN_SIGHTINGS = 0.9, 5
#: The spread of one arm's colours in CIE Lab, for the hand and then the sleeve. Shade changes lightness most.
COLOUR_SPREAD = np.array([9.0, 3.5, 4.0, 10.0, 5.0, 5.0])
#: The colours' likelihood is raised to this power, since overlapping hands mix their colours.
COLOUR_POWER = 0.6
#: A seat's colours are a moving average over about this many sightings, so that they follow the light.
COLOUR_SIGHTINGS = 300
#: A user's correction counts as so many sightings, and has this weight beside the seat's stated bearing.
CORRECTION_SIGHTINGS, CORRECTION_WEIGHT = 50, 0.5
#: A correction is learnt from if it is to one of this many latest rounds.
MAX_ROUNDS = 100


@dataclass(eq=False)
class _Seat:
    direction: complex
    """For a seat that was found, the sum over its clear grips, or over its sightings until it has `gripped`."""
    name: str = ""
    gripped: bool = False
    sums: np.ndarray = field(default_factory=lambda: np.zeros((2, len(COLOUR_SPREAD))))
    """The weighted sum of its hands' colours, and the sum of the weights."""


class Seats:
    """Seats are numbered from 0. With none stated, they are found as hands come in, and named by clock position."""

    def __init__(self, hours: Mapping[str, float] | None = None) -> None:
        self._discovering = not hours
        self._seats = [_Seat(from_hour(hour), name) for name, hour in (hours or {}).items()]
        self._tentative: list[_Seat] = []
        self._winning_grips: dict[float, tuple[np.ndarray, Sequence[Hand]]] = {}
        self._corrections: dict[float, tuple[int, np.ndarray, Sequence[Hand]]] = {}
        self._update_likelihoods()

    @property
    def hours(self) -> dict[str, float]:
        """Each player's clock position, as stated or as found."""
        return {seat.name: round(to_hour(seat.direction), 1) or 12 for seat in self._seats}

    def name(self, seat: int | str) -> str:
        return self._seats[int(seat)].name

    def merged(self) -> dict[str, str]:
        """The seat that each belongs to. Found seats that end up close together are one player's two hands."""
        ranked, names = sorted(self._seats, key=lambda s: (not s.gripped, -abs(s.direction))), dict[str, str]()
        for seat in ranked:
            first = next(s for s in ranked if degrees_between(s.direction, seat.direction) < NEW_GRIP_DEGREES)
            names[seat.name] = names.get(first.name, seat.name)
        return names

    def observe(self, hands: Iterable[Hand]) -> None:
        """Learn seats and colours. Only bearings assign these hands, so that a mistake cannot reinforce itself."""
        for hand in hands:
            if self._discovering and abs(mean := complex(hand.bearings @ DIRECTIONS)) > MIN_CONCENTRATION:
                self._discover(mean / abs(mean))
            for seat, probability in zip(self._seats, self.probabilities(hand.bearings), strict=True):
                seat.sums += probability**2 * (_colour_sums(hand) - seat.sums / COLOUR_SIGHTINGS)

    def observe_grip(self, bearings: np.ndarray) -> None:
        """Whoever takes a figure is a player, and gets a seat at once."""
        if self._discovering:
            mode, clear = complex(bearings**2 @ DIRECTIONS), abs(bearings @ DIRECTIONS) > MIN_CONCENTRATION
            self._discover(MIN_SIGHTINGS * mode / abs(mode), clear_grip=clear)

    def observe_win(self, flipped_at: float, bearings: np.ndarray, hands: Sequence[Hand]) -> None:
        """Keep the grip that took a round's answer, for `correct`."""
        self._winning_grips = dict([*self._winning_grips.items(), (flipped_at, (bearings, hands))][-MAX_ROUNDS:])

    def correct(self, flipped_at: float, winner: str | None) -> None:
        """Update the priors from a user's answer on who won a round. It replaces any earlier one on that round."""
        if grip := self._winning_grips.get(flipped_at):
            self._corrections.pop(flipped_at, None)
            for number, probability in enumerate(self.probabilities(grip[0])):
                if self.name(number) == winner and probability > OUTLIER_WEIGHT:  # Or else it was another's grip.
                    self._corrections[flipped_at] = number, *grip
            self._update_likelihoods()

    def probabilities(self, bearings: np.ndarray, hands: Sequence[Hand] = ()) -> np.ndarray:
        """Each seat's probability, for a hand with those bearings of which `hands` are sightings."""
        odds = self._likelihoods @ bearings
        if hands and len(odds) > 1:
            sums = np.array([seat.sums for seat in self._seats])
            for number, _, sightings in self._corrections.values():
                sums[number] += sum(map(_colour_sums, sightings)) * CORRECTION_SIGHTINGS / max(len(sightings), 1)
            with np.errstate(invalid="ignore"):
                errors = np.array([hand.colours for hand in hands])[:, None] - sums[:, 0] / sums[:, 1]
            distances = np.square(errors / COLOUR_SPREAD).reshape(len(hands), -1, 2, 3).sum(-1)
            densities = np.nan_to_num((1 + distances / 3) ** -3, nan=0.05).prod(-1) + 1e-5  # Student's t.
            shares = densities / densities.sum(1, keepdims=True) + 0.03
            odds = odds * np.exp(COLOUR_POWER * np.log(shares).sum(0) / max(len(hands), 3))
        return odds / odds.sum() if odds.size else odds

    def _discover(self, direction: complex, clear_grip: bool = False) -> None:
        gaps = {seat: degrees_between(direction, seat.direction) for seat in self._seats + self._tentative}
        near = (s for s in gaps if gaps[s] < (NEW_GRIP_DEGREES if clear_grip and s.gripped else NEW_SEAT_DEGREES))
        if not (seat := min(near, key=lambda seat: (seat in self._tentative, gaps[seat]), default=None)):
            self._tentative.append(seat := _Seat(0j))
        if clear_grip == seat.gripped:
            seat.direction += direction
        elif clear_grip:
            seat.direction, seat.gripped = direction, True
        if not seat.name and round(abs(seat.direction)) >= MIN_SIGHTINGS and len(self._seats) < MAX_PLAYERS:
            hours = sorted(range(1, 13), key=lambda hour: degrees_between(from_hour(hour), seat.direction))
            seat.name = next(name for hour in hours if (name := f"{hour} o'clock") not in self.hours)
            self._tentative.remove(seat)
            self._seats.append(seat)
        self._update_likelihoods()

    def _update_likelihoods(self) -> None:
        """Compute the (seats, BEARINGS) distribution of each seat's bearings. A merged seat gets no more hands."""
        degrees = np.angle(np.outer([seat.direction for seat in self._seats], DIRECTIONS.conj()), deg=True)
        near, far = (np.exp(-((degrees / spread) ** 2) / 2) for spread in (SPREAD_DEGREES, OUTLIER_DEGREES))
        mixture = near / near.sum(1, keepdims=True) + OUTLIER_WEIGHT * far / far.sum(1, keepdims=True) + 1e-4
        for number, bearings, _ in self._corrections.values():
            mixture[number] += CORRECTION_WEIGHT * bearings
        self._likelihoods = mixture / mixture.sum(1, keepdims=True)
        merged = self.merged() if self._discovering else {}
        self._likelihoods[[merged.get(seat.name, seat.name) != seat.name for seat in self._seats]] = 0


def _colour_sums(hand: Hand) -> np.ndarray:
    return np.array([np.nan_to_num(hand.colours), ~np.isnan(hand.colours)])
