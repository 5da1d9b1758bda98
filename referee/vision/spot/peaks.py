"""Decodes the spotter's outputs into flips and grips. Each keeps its probability and its distribution over time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from referee.rules import Figure
from referee.vision.inference import sigmoid, softmax

from .arms import holder_colours
from .outputs import FLIP, HELD, IGNORED_TICKS, NEAR, NEAR_TICKS, RATE, SEAT, TIDYING, TOKENS, TUG, WHEN
from .spotter import Tick, Window

MIN_PROBABILITY = 0.01
#: Training spreads an event's label over two ticks, which widens its distribution by about this.
LABEL_SPREAD_S = 0.04
#: The arm that holds a figure is evidence of the seat for up to this many ticks, which mostly see it put back.
HOLDING_TICKS = 5 * RATE
#: A grip above POSSIBLE_GRIP delays a verdict. One above PLAUSIBLE_GRIP may close a round, and shows a player's arm.
POSSIBLE_GRIP, PLAUSIBLE_GRIP = 0.05, 0.3
#: Two estimates of a grip on one figure that are this close are of the same grip.
SAME_GRIP_S = 0.5
TOKEN = {figure: token for token, figure in enumerate(Figure)}


@dataclass(frozen=True, eq=False)
class Peak:
    """An event that may have happened. `weights` is the distribution of its time over `times`."""

    probability: float
    times: np.ndarray
    weights: np.ndarray
    window: Window
    places: Sequence[complex]
    """The frame's pixel at which each figure last stood, and then that of the flipped card."""

    @cached_property
    def at(self) -> float:
        return float(self._raw_quantiles(np.array(0.5)))

    def quantiles(self, levels: np.ndarray) -> np.ndarray:
        """The times by which the event has happened with those probabilities."""
        offsets = self._raw_quantiles(levels) - self.at
        return self.at + offsets - offsets.clip(-LABEL_SPREAD_S, LABEL_SPREAD_S)

    def _raw_quantiles(self, levels: np.ndarray) -> np.ndarray:
        return np.interp(levels, self.weights.cumsum() - self.weights / 2, self.times)


@dataclass(frozen=True, eq=False)
class Grip(Peak):
    """A hand may have closed on a figure, other than to tidy up. It lets go at `until`, which may be infinity."""

    figure: Figure
    tug_probability: float
    bearings: np.ndarray
    """(BEARINGS,): the distribution of its player's seat."""
    colours: np.ndarray
    """(2, 3): those of its arm's skin and sleeve."""
    until: float

    @property
    def origin(self) -> complex:
        """The frame's pixel at which the figure stood."""
        return self.places[TOKEN[self.figure]]

    def is_at(self, figure: Figure, at: float) -> bool:
        """Whether this is the grip on that figure that was estimated to be at that time."""
        return self.figure is figure and abs(self.at - at) < SAME_GRIP_S


def find_events(ticks: Sequence[Tick]) -> tuple[list[Peak], list[Grip]]:
    """Return the flips and the grips, each in time order."""
    logits, grips = np.array([tick.logits for tick in ticks]), []
    for figure, token in TOKEN.items():
        for probability, span, weights in _peaks(own := logits[:, token]):
            mean, first = weights @ own[span], span.start + int(weights.argmax()) + 2
            released = first + 1 + np.flatnonzero(own[first + 1 :, HELD] < 0)
            held = slice(first, min([first + HOLDING_TICKS, *released[:1]]))
            bearings = softmax((mean[SEAT] + own[held, SEAT].mean(0)) / 2 if ticks[held] else mean[SEAT])
            until = ticks[released[0]].time - 0.5 / RATE if released.size else math.inf
            probability, tug = float(probability * sigmoid(-mean[TIDYING])), float(sigmoid(mean[TUG]))
            colours = holder_colours(ticks[held][::2] if probability > POSSIBLE_GRIP else (), token, bearings)
            grips.append(Grip(probability, *_located(ticks[span], weights), figure, tug, bearings, colours, until))
    flips = [Peak(chance, *_located(ticks[span], weights)) for chance, span, weights in _peaks(logits[:, FLIP])]
    return sorted(flips, key=lambda flip: flip.at), sorted(grips, key=lambda grip: grip.at)


def _located(ticks: Sequence[Tick], weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, Window, list[complex]]:
    """A peak's times, weights, window and places. It keeps no tick, so that a whole game's peaks are small."""
    tick, times = ticks[int(weights.argmax())], np.array([tick.time for tick in ticks])
    return times, weights, tick.window, [tick.position(token, origin=token != FLIP) for token in range(TOKENS)]


def _peaks(logits: np.ndarray) -> Iterator[tuple[float, slice, np.ndarray]]:
    """Non-maximum suppression over one token's (ticks, outputs) logits. Yields (probability, ticks, weights)."""
    near, rate = sigmoid(logits[:, NEAR]), np.exp(logits[:, WHEN].clip(-30, 3))
    scores = near * np.convolve(rate, np.ones(3))[1:-1] * (near > MIN_PROBABILITY)
    while scores.max(initial=0) > 0:
        index = int(scores.argmax())
        span = slice(max(index - IGNORED_TICKS, 0), index + IGNORED_TICKS + 1)
        weights = rate[span] * (scores[span] > 0)
        scores[span] = 0
        # The flank of a stronger peak is no event of its own.
        if rate[max(index - NEAR_TICKS, 0) : index + NEAR_TICKS + 1].max() <= weights.max():
            yield float(near[max(index - 1, 0) : index + 2].mean()), span, weights / weights.sum()
