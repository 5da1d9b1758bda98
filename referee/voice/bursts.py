"""Cuts a stream of spectra into bursts: stretches that stand out from the room."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from .matcher import MARGIN
from .spectrum import STEP_S, decibels

#: The room is each band's median over this long, which outlasts any chorus.
ROOM_STEPS = round(4.0 / STEP_S)
#: The room is measured anew this often.
REFRESH_STEPS = round(0.2 / STEP_S)
#: Steady noise never rises this far above its own median.
RISE_DB = 4.0
#: Music and a crowd's murmur do. How far is measured by the peaks of spells this long.
SPELL_STEPS = round(0.5 / STEP_S)
#: So many of the latest are kept.
SPELLS = 16
#: The players leave at least this share of them to the room.
QUIET_SHARE = 0.3
#: A burst rises this much further than the room does in those.
CLEAR_DB = 2.0
#: It never has to rise further than this, or people who talk without pause would hide a shout.
MOST_DB = 14.0
#: Once a burst has a peak, its echo and the room's murmur do not prolong it: it needs this share of the peak's rise.
HOLD_SHARE = 0.4
#: A longer pause than any inside a word ends a burst.
PAUSE_STEPS = round(0.2 / STEP_S)
#: For this long after that, its echo does not begin another.
ECHO_STEPS = round(0.3 / STEP_S)
#: No word is loud for less than this.
SHORTEST_STEPS = round(0.06 / STEP_S)
#: Sound that goes on for this long is cut at its quietest.
LONGEST_STEPS = round(1.8 / STEP_S)
#: The quietest moment is measured over this long.
LULL_STEPS = round(0.14 / STEP_S)


@dataclass(frozen=True)
class Burst:
    """(steps, BANDS) spectra from step `first` of the stream, with a margin of the room on each side."""

    first: int
    lead: int
    """The steps of the first margin."""
    power: np.ndarray


class Bursts:
    def __init__(self) -> None:
        self._recent: deque[np.ndarray] = deque(maxlen=ROOM_STEPS)
        self._room, self._least = np.ones(1), RISE_DB
        self._swings: deque[float] = deque(maxlen=SPELLS * SPELL_STEPS)
        self._rises: list[float] = []  # Of each step of the open burst.
        self._echo, self._echo_until = 0.0, 0
        self.steps = 0

    @property
    def open_since(self) -> int | None:
        """The first step that a burst still to come could hold, if one has begun."""
        return self.steps - len(self._rises) - MARGIN if self._rises else None

    def feed(self, power: np.ndarray) -> Burst | None:
        """Take one step's spectrum."""
        rise = self._rise(power)
        if not self._rises and rise < max(self._least, self._echo * (self.steps < self._echo_until)):
            return None
        self._rises.append(rise)
        if len(self._rises) - self._loud()[-1] > PAUSE_STEPS:
            return self.finish()
        if len(self._rises) < LONGEST_STEPS:
            return None
        lulls = np.convolve(self._rises, np.ones(LULL_STEPS), "same")
        earliest = LONGEST_STEPS // 3
        burst = self._cut(length := earliest + int(lulls[earliest:-MARGIN].argmin()))
        self._rises = self._rises[length:] if max(self._rises[length:]) >= self._least else []
        return burst

    def finish(self) -> Burst | None:
        """End the open burst."""
        burst = self._cut(self._loud()[-1] + 1) if self._rises and len(self._loud()) >= SHORTEST_STEPS else None
        if burst:
            self._echo, self._echo_until = HOLD_SHARE * max(self._rises), self.steps + ECHO_STEPS
        self._rises = []
        return burst

    def _rise(self, power: np.ndarray) -> float:
        """How many decibels a step stands above the room, which is measured as it goes."""
        self._recent.append(power)
        if self.steps % REFRESH_STEPS == 0 or self.steps < REFRESH_STEPS:
            room = np.median(self._recent, axis=0)
            self._room = room + room.max() * 1e-3  # A band that a codec left empty is no measure.
        self.steps += 1
        self._swings.append(rise := float(decibels((power / self._room).mean())))
        if self.steps % SPELL_STEPS == 0 and self.steps >= ROOM_STEPS:
            peaks = np.reshape(self._swings, (-1, SPELL_STEPS)).max(axis=1)
            self._least = float(np.clip(np.quantile(peaks, QUIET_SHARE) + CLEAR_DB, RISE_DB, MOST_DB))
        return rise

    def _loud(self) -> list[int]:
        peak = max(self._rises)
        least = min(max(self._least, HOLD_SHARE * peak), peak)
        return [step for step, rise in enumerate(self._rises) if rise >= least]

    def _cut(self, length: int) -> Burst:
        recent = np.array(self._recent)
        start = len(recent) - len(self._rises)
        first = max(start - MARGIN, 0)
        return Burst(self.steps - len(recent) + first, start - first, recent[first : start + length + MARGIN])
