"""Decides whether a burst of sound holds names at all, or is talk.

The weights were adjusted from a regression, which calibration/voice_odds.py repeats and compares with them. It hears
ceaseless talk and comes out stricter. These are for a room where nobody talks, and TALK_ODDS allows for talk.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from referee.rules import Cause, Doubt, Reason, Shout

from .bursts import Burst
from .calling import call, chances
from .matching import Lexicon, Reading
from .spectrum import SILENCE, STEP_S, decibels


class Signs(NamedTuple):
    """What the log odds depend on that a sound holds names, in a room where nobody talks."""

    constant: float
    strength: float
    outside: float
    """The log of the share of the sound that lies outside the words, as in a sentence."""
    missing: float
    """The steps that are missing from the start of the best word."""


WEIGHTS = Signs(constant=-5.4, strength=1.3, outside=-0.9, missing=-0.55)
#: No word accounts for all of a sound. A short word must fit better than a long one, as if it had so many more steps.
OUTSIDE, SHRINK_STEPS = 0.02, 2
#: The odds fall with a power of how often, lately, people talked about as loudly: one remark divides them by six.
TALK_ODDS, TALK_WITHIN_DB, TALK_MEMORY_S = 2.5, 3.0, 60.0
#: From these log odds on, a sound may be a name, is one if it is the right answer, and is one even if that is a fault.
POSSIBLE, LIKELY, SURE = -3.0, 0.0, 3.0
#: A voice is heard for this long at least, and so is a further one beside a shout.
VOICE_S, OTHER_VOICE_S = 0.06, 0.12
#: No name is longer than this when it is shouted.
LONGEST_CALL_S = 1.0


class Weigher:
    """`strangers` are the players who have no words in the lexicon."""

    def __init__(self, lexicon: Lexicon, strangers: Sequence[str]) -> None:
        self._lexicon, self._strangers = lexicon, strangers
        self._talk: deque[tuple[float, float]] = deque(maxlen=64)  # When speech held no name, and how loud it was.

    def weigh(self, burst: Burst, time: float) -> list[Shout | Doubt]:
        """`time` is that of the burst's first step."""
        wordless, readings = self._lexicon.read(burst.power)
        ranked = chances(readings)
        own = float(np.dot(WEIGHTS, signs(ranked[0][0], burst.power))) if ranked else -math.inf
        peak = float(decibels(burst.power.sum(axis=1).max()))
        talk = sum(time - at < TALK_MEMORY_S and level > peak - TALK_WITHIN_DB for at, level in self._talk)
        odds = own - TALK_ODDS * math.log(1 + talk)
        if own < LIKELY and wordless.left_s > VOICE_S:
            self._talk.append((time, peak))
        if odds < POSSIBLE:
            if self._strangers and VOICE_S < wordless.left_s < LONGEST_CALL_S:
                asked = Reason(Cause.MAYBE_UNKNOWN_VOICE, players=self._strangers)
                return [Doubt(round(time + STEP_S * wordless.left_at, 3), asked)]
            return []
        events = call(ranked, time, unsure=odds < LIKELY, faint=odds < SURE)
        if (best := ranked[0][0]).left_s > OTHER_VOICE_S:
            asked = Reason(Cause.OTHER_VOICE)
            events.append(Doubt(round(time + STEP_S * best.left_at, 3), asked))
        if self._strangers:
            asked = Reason(Cause.UNKNOWN_VOICE, players=self._strangers)
            events = [replace(event, doubt=asked) if isinstance(event, Shout) else event for event in events]
        return sorted(events, key=lambda event: event.at)


def signs(reading: Reading, power: np.ndarray) -> Signs:
    strength = sum(match.score for match in reading.matches) / (reading.steps + SHRINK_STEPS)
    loudness = power.sum(axis=1)
    loudness = (loudness - np.percentile(loudness, 25)).clip(0)
    outside = loudness.copy()
    for match in reading.matches:
        outside[max(match.start - 1, 0) : match.end + 3] = 0  # With its first echo.
    share = outside.sum() / (loudness.sum() + SILENCE)
    return Signs(1, strength, math.log(OUTSIDE + share), max(reading.matches, key=lambda match: match.score).path[0])
