"""Choose what a replay shows: which rounds, which parts of each, and at what speed."""

import math
import re
from collections.abc import Sequence

from referee.errors import InputError
from referee.media.cuts import Cut
from referee.record import Record
from referee.rules import Round

from .captions import ANSWER_S, MAX_VERDICT_S, Segment
from .margin import Margin, closeness

#: Slow motion shows this long before and after the deciding attempts, which is most of a hurried reach.
SLOW_PADDING_S = 0.25
#: A hand that came too late has begun to withdraw by this long after the grab.
WITHDRAWAL_S = 0.55
#: A highlight starts this long before the flip, and skips any idle time from `MAX_IDLE_S` after it.
BEFORE_FLIP_S, MAX_IDLE_S = 0.5, 1.5
#: A shout and its echo are over this long after it began.
SHOUT_S = 1.0
#: Attempts this near the deciding one are shown with it.
DECIDING_WINDOW_S = 1.0
#: At this slowdown, 30 frames a second still look like motion, and each frame can be made out.
SLOWDOWN = 5
#: The slowdown of a cut that is shown as a freeze frame.
FREEZE = 100


def parse_rounds(text: str) -> list[int]:
    """Parse a list of round numbers such as "2,5-7". Each is returned once, in the order given."""
    numbers: list[int] = []
    for part in re.split(r"[,;\s]+", re.sub(r"\s*-\s*", "-", text).strip(",; ")):
        match = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
            raise InputError(f"{text!r} is not a list of rounds. Count from 1, and write it as in 3 or 2,5-7.")
        numbers += range(int(match[1]), int(match[2] or match[1]) + 1)
    return list(dict.fromkeys(numbers))


def closest(segments: Sequence[Segment], count: int) -> list[Segment]:
    """Return the closest finishes, closest first. Races for the answer come before rounds with only a wrong rival."""
    ranks = {index: closeness(one.margin) for index, one in enumerate(segments) if one.margin and one.played.number}
    if not ranks:
        raise InputError(
            "No round had both a right answer and a rival, so none was close. Leave out --closest.", cause="none_close"
        )
    return [segments[index] for index in sorted(ranks, key=ranks.__getitem__)[:count]]


def deciding_times(played: Round, margin: Margin | None) -> Sequence[float]:
    """Return the time of the right answer, or else of the last attempt, with the attempts and arrivals near it."""
    if not played.attempts:
        return ()
    decided_at = (played.right or played.attempts[-1]).at
    times = [attempt.at for attempt in played.attempts] + ([*margin.arrivals.values()] if margin else [])
    return sorted(time for time in times if abs(time - decided_at) <= DECIDING_WINDOW_S)


def slow_cut(played: Round, margin: Margin | None, default_times: Sequence[float] = ()) -> Cut:
    """Return the slow motion of the deciding attempts. With none, it shows `default_times` or the round's start."""
    times = deciding_times(played, margin) or default_times or (played.revealed_at, played.revealed_at + ANSWER_S)
    withdrawn_at = max(margin.right.at, margin.rival_at) + WITHDRAWAL_S if margin and margin.left_empty else 0
    return Cut(max(times[0] - SLOW_PADDING_S, 0), max(times[-1] + SLOW_PADDING_S, withdrawn_at), SLOWDOWN)


def highlight_cuts(segment: Segment, heard: bool, default_times: Sequence[float] = ()) -> list[Cut]:
    """Return three cuts: the flip at full speed, the slow motion, and a freeze frame for the verdict.

    Slowed speech cannot be understood, so a round that must be `heard` first plays to its last shout at full speed.
    """
    played, verdict_at = segment.played, segment.captions[-1].at
    slow, flipped_at = slow_cut(played, segment.margin, default_times), played.revealed_at
    idle = all(attempt.at >= slow.start for attempt in played.attempts)
    end = max(min(slow.start, flipped_at + MAX_IDLE_S) if idle else slow.start, flipped_at)
    if heard:
        end = (played.attempts[-1].at if played.attempts else flipped_at + ANSWER_S) + SHOUT_S
    flip = Cut(max(flipped_at - BEFORE_FLIP_S, segment.cut.start), end)
    return [flip, slow, Cut(verdict_at, verdict_at + MAX_VERDICT_S / FREEZE, FREEZE)]


def whole_cut(record: Record) -> Cut:
    """Return the part of the record's video that was judged."""
    return Cut(record.video.start, record.video.end or math.inf) if record.video else Cut()
