"""The players' seats, as stated or as found, and whose each grip or hand is."""

from collections.abc import Iterable, Mapping

import numpy as np

from referee.rules import MAX_PLAYERS, Figure
from referee.vision.detect.observation import LIKELY
from referee.vision.geometry import degrees_between, from_hour, to_hour
from referee.vision.spot.arms import DIRECTIONS, Hand
from referee.vision.spot.peaks import PLAUSIBLE_GRIP, Grip

from .seat_filter import SeatFilter, bearing_likelihoods

#: The spread of a hand's bearing around its seat.
SPREAD_DEGREES = 7
#: A bearing is clear if its distribution's mean vector is this long.
MIN_CONCENTRATION = 0.9
#: A player who takes nothing is found by so many clear sightings, and this share of all, this far from every seat.
MIN_SIGHTINGS, MIN_SIGHTING_SHARE, NEW_SEAT_DEGREES = 4, 0.08, 55


class Seats:
    """Seats are numbered from 0. With none stated, `fit` finds them, and names them by clock position."""

    def __init__(self, hours: Mapping[str, float] | None = None) -> None:
        self._directions = {name: from_hour(hour) for name, hour in (hours or {}).items()}
        self._stated = np.array([*self._directions.values()])
        self._sightings = np.zeros(len(DIRECTIONS))  # How often a hand was clearly seen at each bearing.
        self._grips: list[Grip] = []
        self._filter: SeatFilter | None = None
        self._exemplars: dict[str, Grip] = {}  # A typical grip of each found seat.
        self._wins: dict[float, tuple[Figure, float]] = {}
        self._answers: dict[tuple[Figure, float], int] = {}

    @property
    def hours(self) -> dict[str, float]:
        """Each player's clock position."""
        return {name: round(to_hour(direction), 1) or 12 for name, direction in self._directions.items()}

    def name(self, seat: int | str) -> str:
        return list(self._directions)[int(seat)]

    def observe(self, hands: Iterable[Hand]) -> None:
        for hand in hands:
            self._sightings += hand.bearings * (abs(hand.bearings @ DIRECTIONS) > MIN_CONCENTRATION)

    def set_grips(self, grips: Iterable[Grip]) -> None:
        """Give the grips to learn from, in time order, in place of any earlier ones."""
        self._grips, self._filter = [grip for grip in grips if grip.probability > PLAUSIBLE_GRIP], None

    def observe_win(self, flipped_at: float, grip: Grip) -> None:
        """Note the grip that took a round's answer, for `correct`."""
        self._wins[flipped_at] = grip.figure, grip.at

    def correct(self, flipped_at: float, winner: str | None) -> None:
        """Learn from a user's answer on who won a round. It replaces any earlier one on that round."""
        if flipped_at in self._wins and self._stated.size:
            self._answers[self._wins[flipped_at]] = list(self.hours).index(winner) if winner in self.hours else -1
            self._filter = None

    def fit(self) -> SeatFilter:
        """Learn from the hands and the grips so far."""
        if self._filter is None:
            answers = {grip: seat for grip in self._grips for won, seat in self._answers.items() if grip.is_at(*won)}
            self._filter = SeatFilter(self._stated, self._sightings, self._grips, answers)
            if not self._stated.size:
                self._find_seats(self._filter)
        return self._filter

    def owner(self, grip: Grip) -> np.ndarray:
        """Each seat's probability of a grip. What is left of 1 is that of a player who has not been found."""
        if self._stated.size:
            return self.fit().owner(grip)
        fitted = self.fit()
        found = dict(zip(self._exemplars, fitted.same_player(grip, [*self._exemplars.values()]), strict=True))
        together = np.array([found.get(name, 0) for name in self._directions])
        odds = together + 1e-3 * self._probabilities(grip.bearings)  # For a grip that is unlike all of them.
        return odds / max(odds.sum(), 1)

    def likeliest(self, hand: Hand) -> tuple[str, float]:
        """A hand's likeliest player, and that probability."""
        odds = np.sqrt(self._probabilities(hand.pointing)) * self._probabilities(hand.bearings)
        return self.name(int(odds.argmax())), float(odds.max() / odds.sum())

    def _probabilities(self, bearings: np.ndarray) -> np.ndarray:
        odds = bearing_likelihoods(np.array([*self._directions.values()]), SPREAD_DEGREES) @ bearings
        return odds / odds.sum()

    def _find_seats(self, fitted: SeatFilter) -> None:
        """Cluster the grips around exemplars, and add the players who have only been seen."""
        means = np.array([grip.bearings @ DIRECTIONS for grip in self._grips], complex)
        same = np.reshape([fitted.same_player(grip, self._grips) for grip in self._grips], (len(means), len(means)))
        found: dict[int, complex] = {}
        for index in np.argsort(-np.square(same).sum(1) * abs(means)):
            if same[index, list(found)].sum() < LIKELY:
                found[index] = same[:, index] ** 2 @ means
        self._exemplars = {}
        for index in sorted(found, key=lambda index: min(self._gaps(found[index]).values(), default=180)):
            free = {name: gap for name, gap in self._gaps(found[index]).items() if name not in self._exemplars}
            if name := min(free, key=free.__getitem__, default=None) or self._new_name(found[index]):
                self._directions[name], self._exemplars[name] = found[index], self._grips[index]
        for near in sorted(self._sightings * (abs(DIRECTIONS[:, None] - DIRECTIONS) < 0.3), key=sum, reverse=True):
            enough = near.sum() >= max(MIN_SIGHTINGS, MIN_SIGHTING_SHARE * self._sightings.sum())
            if enough and not self._gaps(direction := near @ DIRECTIONS) and (name := self._new_name(direction)):
                self._directions[name] = direction

    def _gaps(self, direction: complex) -> dict[str, float]:
        """The degrees to each seat that a direction may belong to."""
        gaps = {name: degrees_between(direction, seat) for name, seat in self._directions.items()}
        return {name: gap for name, gap in gaps.items() if gap < NEW_SEAT_DEGREES}

    def _new_name(self, direction: complex) -> str | None:
        hours = sorted(range(1, 13), key=lambda hour: degrees_between(from_hour(hour), direction))
        names = (name for hour in hours if (name := f"{hour} o'clock") not in self._directions)
        return next(names) if len(self._directions) < MAX_PLAYERS else None
