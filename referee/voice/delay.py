"""Measures how far a video's sound lags its pictures, from the knocks of figures on the table."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from referee.media import Block
from referee.rules import Event, Grab, Release

from .model import SILENCE

TICK_S = 0.005
#: A knock rises this much above the ticks before it.
RISE_DB = 8.0
#: A knock has fallen by this much in the ticks after it.
FALL_DB = 7.0
#: The rise is measured against this many ticks, or 40 ms.
_BEFORE = 8
#: The fall is measured this many ticks later, or 60 ms.
_AFTER = 12
#: Delays are sought up to this, either way.
MAX_DELAY_S = 0.5
#: The camera times a knock to within this.
TOLERANCE_S = 0.07
#: A delay needs this many knocks, and twice as many as any other delay has.
MIN_KNOCKS = 3
#: It also needs a knock at this share of the moments that the camera saw.
MIN_SHARE = 0.5
#: A smaller delay is within the camera's own error.
MIN_DELAY_S = 0.1


class Knocks:
    def __init__(self) -> None:
        self._times: list[np.ndarray] = []
        self._sharpness: list[np.ndarray] = []

    def feed(self, block: Block) -> None:
        steps = np.diff(block.samples.reshape(len(block.samples), -1), axis=0).mean(axis=1) ** 2
        if ticks := round(len(steps) / block.rate / TICK_S):
            firsts = np.arange(ticks) * len(steps) // ticks
            self._times.append(block.time + firsts / block.rate)
            self._sharpness.append(np.add.reduceat(steps, firsts) * ticks / len(steps))

    def times(self) -> np.ndarray:
        level = 10 * np.log10(np.concatenate([[], *self._sharpness]) + SILENCE)
        if len(level) < (size := _BEFORE + _AFTER + 3):
            return np.zeros(0)
        around = sliding_window_view(level, size)
        peak = around[:, _BEFORE : _BEFORE + 2].max(axis=1)
        sharp = (peak > around[:, :_BEFORE].max(axis=1) + RISE_DB) & (peak > around[:, -3:].max(axis=1) + FALL_DB)
        return np.concatenate(self._times)[_BEFORE + 1 + np.flatnonzero(sharp & ~np.roll(sharp, 1))]


def delay(knocks: np.ndarray, seen: Sequence[Event]) -> float:
    """By how many seconds the sound is late, or zero if the knocks do not clearly show it.

    Figures knock as they are put back, and at some tables also as they are grabbed.
    """
    for kind in Release, Grab:
        moments = [event.at for event in seen if isinstance(event, kind)]
        if len(moments) < MIN_KNOCKS or not len(knocks):
            continue
        gaps = [knocks[abs(knocks - at) < MAX_DELAY_S] - at for at in moments]
        delays = np.arange(-MAX_DELAY_S, MAX_DELAY_S, TICK_S)
        votes = np.sum([(abs(own - delays[:, None]) < TOLERANCE_S).any(axis=1) for own in gaps], axis=0)
        best = delays[votes.argmax()]
        rival = votes[abs(delays - best) > 2.5 * TOLERANCE_S].max()
        if votes.max() >= max(MIN_KNOCKS, MIN_SHARE * len(moments), 2 * rival):
            every = np.concatenate(gaps)
            found = float(np.median(every[abs(every - best) < TOLERANCE_S]))
            return round(found, 2) if abs(found) >= MIN_DELAY_S else 0.0
    return 0.0
