"""Notices slow motion that nobody declared.

Each sign alone is ordinary play: a calm reach, a long think, a figure that is kept for a while. Slow motion shows
several at once, and round after round.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from referee.rules import Cause, Doubt, Event, Flip, Grab, Reason, Release

#: Around a rendered grab, the quickest hand reaches 520 to 2000 mm a second. Four times slower, with jitter, up to 660.
QUICK_MM_PER_S = 750
#: The quickest answers take 0.8 s, and four times that is more than this.
LATE_ANSWER_S = 3.0
#: An answer that takes this long counts as two signs.
VERY_LATE_ANSWER_S = 4.5
#: The briskest players put a figure back after a second, and four times that is more than this.
LONG_HOLD_S = 3.8
#: A second grab this long after the first is too late to count, unless the video is up to eight times too slow.
LATE_GRAB_S = 0.5, 4.0
#: So many slow rounds together are no chance.
RUN_ROUNDS = 3
#: Nor are fewer, if they are this share of a short video's rounds.
RUN_SHARE = 0.25
#: A round at the speed of life has closed this long after its grab.
CLOSED_S = 2.0


@dataclass(frozen=True)
class Tempo:
    """How the first grab after a flip went. `held_s` is None if the figure was not seen to come back."""

    flipped_at: float
    grabbed_at: float
    quick_hand: bool
    held_s: float | None
    late_grab: bool

    @property
    def lifelike(self) -> bool:
        return self.quick_hand or (self.held_s is not None and self.held_s < LONG_HOLD_S)

    @property
    def slow(self) -> bool:
        answer_s = self.grabbed_at - self.flipped_at
        signs = answer_s >= LATE_ANSWER_S, answer_s >= VERY_LATE_ANSWER_S, self.held_s is not None, self.late_grab
        return not self.lifelike and sum(signs) >= 2


def slow_stretches(events: Iterable[Event], until: float) -> Iterator[Doubt]:
    """A doubt for each stretch that looks slow, from the last round that was lifelike to the next."""
    tempos = list(_tempos(sorted((e for e in events if isinstance(e, Flip | Grab | Release)), key=lambda e: e.at)))
    for lifelike, group in groupby(enumerate(tempos), lambda numbered: numbered[1].lifelike):
        run = list(group)
        slow = [tempo for _, tempo in run if tempo.slow]
        if lifelike or not slow:
            continue
        # A late grab is a fault at one speed and none at the other, so its round is asked about by itself.
        if len(slow) >= min(RUN_ROUNDS, RUN_SHARE * len(tempos)) or any(tempo.late_grab for tempo in slow):
            before, after = tempos[: run[0][0]], tempos[run[-1][0] + 1 :]
            start = min(before[-1].grabbed_at + CLOSED_S, run[0][1].flipped_at) if before else 0.0
            end = after[0].flipped_at - 1e-3 if after else until
            yield Doubt(round(start, 3), Reason(Cause.SLOW_MOTION), round(end, 3))


def _tempos(events: list[Flip | Grab | Release]) -> Iterator[Tempo]:
    flips = [event.at for event in events if isinstance(event, Flip)]
    for flipped_at, next_at in pairwise([*flips, math.inf]):
        grabs = [event for event in events if isinstance(event, Grab) and flipped_at <= event.at < next_at]
        if grabs:
            first, *others = grabs
            releases = (e.at - first.at for e in events if isinstance(e, Release) and e.figure is first.figure)
            yield Tempo(
                flipped_at,
                first.at,
                first.evidence.get("speed", 0) > QUICK_MM_PER_S,
                next((held for held in releases if held > 0), None),
                any(LATE_GRAB_S[0] < other.at - first.at < LATE_GRAB_S[1] for other in others),
            )
