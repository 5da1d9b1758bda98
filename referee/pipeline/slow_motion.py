"""Detects slow motion that nobody declared.

Each sign alone is ordinary play: a calm reach, a long think, a figure that is kept for a while. Slow motion shows
several at once, in round after round.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from referee.rules import Cause, Doubt, Event, Flip, Grab, Reason, Release

#: Around a rendered grab, the fastest hand reaches 520 to 2000 mm a second. Four times slower, with jitter, up to 660.
FAST_MM_PER_S = 750
#: The fastest answers take 0.8 s. One after LATE_ANSWER_S is a sign of slow motion, and after VERY_LATE_ANSWER_S two.
LATE_ANSWER_S, VERY_LATE_ANSWER_S = 3.0, 4.5
#: The fastest players put a figure back after a second, and after more than this at a quarter speed.
LONG_HOLD_S = 3.8
#: A second grab this long after the first is too late to count, unless the video is up to eight times too slow.
LATE_GRAB_S = 0.5, 4.0
#: So many slow rounds together are no coincidence. Nor are fewer, if they are this fraction of a short video's.
MIN_ROUNDS, MIN_FRACTION = 3, 0.25
#: At normal speed, a round has closed this long after its grab.
CLOSED_S = 2.0


@dataclass(frozen=True)
class _Timing:
    """The signs in one round. `normal` means that something in it was too fast for slow motion."""

    flipped_at: float
    grabbed_at: float
    normal: bool
    slow: bool
    late_grab: bool


def slow_stretches(events: Iterable[Event], until: float) -> Iterator[Doubt]:
    """Yield a doubt for each stretch that looks slow, from the last round at normal speed to the next."""
    rounds = list(_timings(sorted((e for e in events if isinstance(e, Flip | Grab | Release)), key=lambda e: e.at)))
    for _, group in groupby(enumerate(rounds), lambda numbered: numbered[1].normal):
        run = list(group)
        slow = [timing for _, timing in run if timing.slow]
        # A late grab is a fault at one speed and none at the other, so one such round is enough.
        if len(slow) >= min(MIN_ROUNDS, MIN_FRACTION * len(rounds)) or any(timing.late_grab for timing in slow):
            before, after = rounds[: run[0][0]], rounds[run[-1][0] + 1 :]
            start = min(before[-1].grabbed_at + CLOSED_S, run[0][1].flipped_at) if before else 0.0
            end = after[0].flipped_at - 1e-3 if after else until
            yield Doubt(round(start, 3), Reason(Cause.SLOW_MOTION), round(end, 3))


def _timings(events: list[Flip | Grab | Release]) -> Iterator[_Timing]:
    for flipped_at, next_at in pairwise([*(event.at for event in events if isinstance(event, Flip)), math.inf]):
        if grabs := [event for event in events if isinstance(event, Grab) and flipped_at <= event.at < next_at]:
            first, answer_s = grabs[0], grabs[0].at - flipped_at
            releases = (e.at - first.at for e in events if isinstance(e, Release) and e.figure is first.figure)
            held_s = next((seconds for seconds in releases if seconds > 0), math.inf)
            late_grab = any(LATE_GRAB_S[0] < other.at - first.at < LATE_GRAB_S[1] for other in grabs)
            normal = any(grab.evidence.get("speed", 0) > FAST_MM_PER_S for grab in grabs) or held_s < LONG_HOLD_S
            signs = answer_s >= LATE_ANSWER_S, answer_s >= VERY_LATE_ANSWER_S, held_s < math.inf, late_grab
            yield _Timing(flipped_at, first.at, normal, not normal and sum(signs) >= 2, late_grab)
