"""Reads events off the spotter's outputs. Each keeps its probability, and its distribution over time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from referee.rules import Figure
from referee.vision.inference import sigmoid, softmax

from .outputs import ASIDE_TICKS, FLIP, HELD, NEAR, NEAR_TICKS, RATE, SEAT, TIDYING, TUG, WHEN
from .spotter import Tick

#: A less likely event is dropped.
LEAST_CHANCE = 0.01
#: Training spreads an event's rate over two ticks, which makes its time look less certain by about this.
SPREAD_S = 0.04
#: The arm that holds a figure still says whose it is, for so many ticks after the grip.
HOLDING_TICKS = RATE


@dataclass(frozen=True, eq=False)
class Peak:
    """An event that may have happened. `when` is its distribution over `ticks`."""

    chance: float
    ticks: Sequence[Tick]
    when: np.ndarray

    @cached_property
    def at(self) -> float:
        return float(self._blurred(np.array(0.5)))

    @property
    def tick(self) -> Tick:
        return self.ticks[int(self.when.argmax())]

    def quantiles(self, shares: np.ndarray) -> np.ndarray:
        """The times by which the event has happened with those probabilities."""
        gaps = self._blurred(shares) - self.at
        return self.at + gaps - gaps.clip(-SPREAD_S, SPREAD_S)

    def _blurred(self, shares: np.ndarray) -> np.ndarray:
        return np.interp(shares, self.when.cumsum() - self.when / 2, [tick.time for tick in self.ticks])


@dataclass(frozen=True, eq=False)
class Grip:
    """A hand may have closed on a figure. `chance` leaves out tidying up."""

    figure: Figure
    peak: Peak
    chance: float
    tugged: float
    bearings: np.ndarray
    """(BEARINGS,): where its player sits."""
    held: Sequence[Tick]
    """The ticks just after it in which the figure is held."""
    until: float
    """When the figure was let go, or infinity."""


def _peaks(ticks: Sequence[Tick], logits: np.ndarray) -> Iterator[tuple[Peak, slice]]:
    """Non-maximum suppression over one token's (ticks, outputs) logits."""
    near, rate = sigmoid(logits[:, NEAR]), np.exp(logits[:, WHEN].clip(-30, 3))
    merit = near * np.convolve(rate, np.ones(3))[1:-1] * (near > LEAST_CHANCE)
    while merit.max(initial=0) > 0:
        index = int(merit.argmax())
        span = slice(max(index - ASIDE_TICKS, 0), index + ASIDE_TICKS + 1)
        when = rate[span] * (merit[span] > 0)
        # The flank of a stronger peak is no event of its own.
        summit = rate[max(index - NEAR_TICKS, 0) : index + NEAR_TICKS + 1].max() <= rate[span][when > 0].max()
        merit[span] = 0
        if summit:
            yield Peak(float(near[max(index - 1, 0) : index + 2].mean()), ticks[span], when / when.sum()), span


def events_in(ticks: Sequence[Tick]) -> tuple[list[Peak], list[Grip]]:
    """The flips and the grips, each in time order."""
    logits, grips = np.array([tick.logits for tick in ticks]), []
    for token, figure in enumerate(Figure):
        for peak, span in _peaks(ticks, own := logits[:, token]):
            mean, first = peak.when @ own[span], span.start + int(peak.when.argmax()) + 2
            free = first + np.flatnonzero((own[first:, HELD] < 0) & (np.arange(len(own[first:])) > 0))
            held = slice(first, min([first + HOLDING_TICKS, *free[:1]]))
            seat = (mean[SEAT] + own[held, SEAT].mean(0)) / 2 if ticks[held] else mean[SEAT]
            until = ticks[free[0]].time - 0.5 / RATE if free.size else math.inf
            chance = float(peak.chance * sigmoid(-mean[TIDYING]))
            grips.append(Grip(figure, peak, chance, float(sigmoid(mean[TUG])), softmax(seat), ticks[held], until))
    flips = sorted((peak for peak, _ in _peaks(ticks, logits[:, FLIP])), key=lambda peak: peak.at)
    return flips, sorted(grips, key=lambda grip: grip.peak.at)
