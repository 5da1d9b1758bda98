"""A particle filter over whose each grip of a game is, by its bearing and by its arm's colours.

Each particle has a seating and a seat for every grip. Together they learn where each player's arm really comes from,
what it looks like, and how far bearings stray at this table.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from referee.rules import MAX_PLAYERS
from referee.vision.geometry import gaussian
from referee.vision.inference import softmax
from referee.vision.spot.arms import DIRECTIONS
from referee.vision.spot.peaks import Grip

#: The number of particles with stated seats, and without.
PARTICLES, SEATLESS_PARTICLES = 128, 768
#: Equally likely spreads in degrees: of a player's bearings around their mean, and of that around the stated seat.
#: Rendered arms have the narrowest, and real ones up to the widest.
SPREADS_DEGREES = np.array([5, 5, 8, 14])
#: Training blurs a bearing's label, so each mode is sharpened by this power. The odds between modes stay.
SHARPENING = 2
#: This share of the bearings have a wide spread instead, and this share say nothing.
OUTLIER_DEGREES, OUTLIER_RATE, NOISE_RATE = 30, 0.02, 0.001
#: Unstated seats are evenly spaced, to within this share of a gap, around at least this share of the table.
SPACING_ERROR, MIN_ARC = 0.15, 0.7
#: Such a seat counts as having had so many grips already. A spare seat, which may be anywhere, has the second.
PRIOR_GRIPS, SPARE_GRIPS = 10, 0.04
#: Together, all sightings of hands say as much of the seating as so many grips.
SIGHTINGS_WORTH = 7
#: How much two measurements of one arm differ in CIE Lab, for the skin and the sleeve. It is three times what
#: rendered arms show, since real ones are shaded more.
COLOUR_SPREAD = np.array([[4.2, 1.5, 1.8], [4.5, 6.0, 6.6]])
#: Equal colours have these log odds of being one arm's, which fall with these powers of their difference.
COLOUR_LOG_ODDS, COLOUR_POWERS = np.array([2.3, 1.7]), np.array([1.2, 0.9])
#: The weight, in grips, of an arm's looking unlike any seen before.
NEW_LOOK_GRIPS = 0.1
#: The odds that a user's answer names the player of the grip that seemed to win.
ANSWER_ODDS = 50

#: The directions that a seat may have.
_GRID = np.exp(2j * np.pi * np.arange(48) / 48)


def bearing_likelihoods(seats: np.ndarray, degrees: float) -> np.ndarray:
    """(seats, BEARINGS): the distribution of the bearings of an arm from each of those directions."""
    outliers = OUTLIER_RATE * gaussian(seats, DIRECTIONS, OUTLIER_DEGREES) + NOISE_RATE / len(DIRECTIONS)
    return gaussian(seats, DIRECTIONS, degrees) + outliers


_BLUR = gaussian(DIRECTIONS, DIRECTIONS, 25)
_LIKELIHOODS = np.array([bearing_likelihoods(_GRID, degrees) for degrees in SPREADS_DEGREES])


class SeatFilter:
    """`stated` has the seats' directions. If it is empty, `sightings` of hands at each bearing help to find them.

    `answers` has the seats that users have given to some grips.
    """

    def __init__(
        self, stated: np.ndarray, sightings: np.ndarray, grips: Sequence[Grip], answers: Mapping[Grip, int]
    ) -> None:
        rng, count = np.random.default_rng(0), PARTICLES if stated.size else SEATLESS_PARTICLES
        self._answers, self._learns_rates = answers, not stated.size
        self._index = {grip: index for index, grip in enumerate(grips)}
        self._colours = np.reshape([grip.colours for grip in grips], (-1, 2, 3))
        self._spreads, self._particles = np.arange(count) % len(SPREADS_DEGREES), np.arange(count)
        self._seats, log_weights = np.full((count, len(grips)), -1), np.zeros(count)
        if stated.size:
            self._directions = gaussian(stated, _GRID, SPREADS_DEGREES[self._spreads, None, None])
            self._rates = np.ones((count, len(stated)))
        else:
            self._directions, self._rates = _random_seatings(count, grips[-1].window.cos_tilt if grips else 1, rng)
            expected = (softmax(np.log(self._rates))[..., None] * self._directions).sum(1) @ _LIKELIHOODS[-2]
            log_weights += SIGHTINGS_WORTH * np.log(expected) @ np.sqrt(sightings) / (np.sqrt(sightings).sum() + 1)
        for index, grip in enumerate(grips):
            odds = self._odds(grip)
            seats = (odds.cumsum(1) < rng.random((count, 1)) * odds.sum(1, keepdims=True)).sum(1)
            self._seats[:, index] = seats
            updated = self._directions[self._particles, seats] * self._likelihood(grip)
            self._directions[self._particles, seats] = updated / updated.sum(1, keepdims=True) + 1e-20
            weights = softmax(log_weights := log_weights + np.log(odds.sum(1)))
            if weights @ weights > 2 / count or grip is grips[-1]:
                self._resample(np.searchsorted(weights.cumsum(), (self._particles + 0.5) / count))
                log_weights = np.zeros(count)

    def owner(self, grip: Grip) -> np.ndarray:
        """The probability of each stated seat, given all the other grips."""
        return softmax(np.log(self._odds(grip))).mean(0)

    def same_player(self, grip: Grip, others: Sequence[Grip]) -> np.ndarray:
        """The probability that a grip is of the same player as each of the `others`, which were filtered."""
        seats = self._seats[:, [self._index[other] for other in others]]
        together = np.take_along_axis(softmax(np.log(self._odds(grip))), seats, 1).mean(0)
        return np.where([other is grip for other in others], 1, together)

    def _resample(self, kept: np.ndarray) -> None:
        self._seats, self._directions = self._seats[kept], self._directions[kept]
        self._spreads, self._rates = self._spreads[kept], self._rates[kept]

    def _likelihood(self, grip: Grip) -> np.ndarray:
        """(particles, directions): the likelihood of a grip's bearings for a seat in each direction."""
        bearings = grip.bearings * (grip.bearings / (_BLUR @ grip.bearings)) ** SHARPENING
        return (_LIKELIHOODS @ (bearings / bearings.sum()))[self._spreads]

    def _odds(self, grip: Grip) -> np.ndarray:
        """(particles, seats): the joint probability of a seat and of what was seen of a grip, which is left out."""
        likelihood, members = self._likelihood(grip), self._seats[:, None] == np.arange(self._rates.shape[1])[:, None]
        fit = (self._directions @ likelihood[..., None])[..., 0]
        if (index := self._index.get(grip)) is not None and (own := members[..., index]).any():
            fit[own], members[..., index] = 1 / (self._directions[own] / likelihood).sum(1), False
        differences = np.square((self._colours - grip.colours) / COLOUR_SPREAD).sum(-1)
        alike = np.exp(np.nan_to_num(COLOUR_LOG_ODDS - COLOUR_POWERS * np.log1p(differences)).sum(-1))
        counts = members.sum(-1)
        looks = (members @ alike + NEW_LOOK_GRIPS) / (counts + NEW_LOOK_GRIPS)
        rates = self._rates + counts * self._learns_rates
        odds = fit * looks * rates / rates.sum(1, keepdims=True)
        return odds * np.where(np.arange(odds.shape[1]) == self._answers.get(grip), ANSWER_ODDS, 1)


def _random_seatings(count: int, cos_tilt: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each seat's (count, MAX_PLAYERS, directions) distribution in the picture, and its prior number of grips."""
    players, seats = rng.integers(2, MAX_PLAYERS + 1, (count, 1)), np.arange(MAX_PLAYERS)
    gap_turns = np.minimum(rng.uniform(MIN_ARC, 2 - MIN_ARC, (count, 1)), 1) / players
    centres = np.exp(2j * np.pi * (rng.random((count, 1)) + gap_turns * seats))
    on_table = _GRID.real + 1j * _GRID.imag / cos_tilt
    spread = np.where(seats < players, 360 * SPACING_ERROR * gap_turns, np.inf)[..., None]
    directions = softmax(np.log(gaussian(centres, on_table, spread) / abs(on_table) ** 2 + 1e-9))
    return directions, np.where(seats < players, PRIOR_GRIPS, SPARE_GRIPS)
