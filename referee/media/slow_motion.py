"""Slow motion: which parts of a video are slowed and by how much, as a person types it or a phone tags it."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from referee.errors import InputError
from referee.parsing.times import parse_time

#: Phones film at up to 960 frames a second, and play that at 24 or 30.
MOST_FACTOR = 40
#: Android states its rate of filming in this tag, in ordinary videos too.
CAPTURE_RATE_TAG = "com.android.capture.fps"
#: In poor light a camera falls short of the rate in its tag, by less than this factor.
LEAST_TAGGED_FACTOR = 1.8
#: No ordinary video is filmed as fast as this.
HIGH_SPEED_RATE = 100
#: Nor as slowly as this. It is a time-lapse.
TIME_LAPSE_RATE = 10
#: An average rate is out by less than this share, so a tagged factor as near as that to a whole number is whole.
RATE_TOLERANCE = 0.03

EXAMPLES = "Write how many times slower it plays, as in 4, or with the slow part, as in 8@0:03-0:41."
_TEXT = re.compile(
    r"(?P<over>1 ?/ ?)?[x\xd7]? ?(?P<factor>\d{0,9}[.,]?\d{1,9}) ?[x\xd7]?"
    r"(?: ?@(?P<start>[^-\u2013\u2014]*)[-\u2013\u2014](?P<end>.*))?"
)


class SlowMotion(NamedTuple):
    """From `start` to `end`, in seconds as a player shows them, the video is `factor` times slower than life."""

    factor: float
    start: float = 0.0
    end: float = math.inf


#: One part or several, each as a factor, as text such as "8@0:03-0:41", or as the three numbers.
Stated = str | float | Sequence[str | tuple[float, float, float]]


def read_slow_motion(stated: Stated) -> tuple[SlowMotion, ...]:
    """The slow parts, in order."""
    parts = [str(stated)] if isinstance(stated, str | int | float) else stated
    spans = sorted((_parse(p) if isinstance(p, str) else _checked(*p) for p in parts), key=lambda span: span.start)
    if any(one.end > other.start for one, other in pairwise(spans)):
        raise InputError("Two parts in slow motion overlap. Give each its own times, as in 8@0:03-0:41.")
    return tuple(spans)


def tagged_factor(tag: str | None, frame_rate: float, sounds_throughout: bool) -> float:
    """How many times slower than life a file plays, by the rate of filming in its tag."""
    try:
        filmed_rate = float(tag or 0)
    except ValueError:
        return 1.0
    factor = filmed_rate / frame_rate
    if 1 / MOST_FACTOR**2 < factor < 1 / LEAST_TAGGED_FACTOR and filmed_rate <= TIME_LAPSE_RATE:
        return factor
    # A phone that is set to 60 may film at 30 in the evening. That video has its sound.
    if not LEAST_TAGGED_FACTOR <= factor <= MOST_FACTOR or (filmed_rate < HIGH_SPEED_RATE and sounds_throughout):
        return 1.0
    return round(factor) if abs(factor / round(factor) - 1) < RATE_TOLERANCE else factor


def even_parts(spans: Iterable[SlowMotion], start: float, end: float) -> Iterator[SlowMotion]:
    """The time from `start` to `end` in parts of one speed each, those at the speed of life included."""
    for span in spans:
        if start < span.end and span.start < end:
            if start < span.start:
                yield SlowMotion(1, start, span.start)
            yield SlowMotion(span.factor, max(start, span.start), min(end, span.end))
            start = span.end
    if start < end:
        yield SlowMotion(1, start, end)


def real_seconds(spans: Iterable[SlowMotion], played: float) -> float:
    """How much time had really passed when a player shows `played` seconds."""
    return sum((part.end - part.start) / part.factor for part in even_parts(spans, 0, played))


def _checked(factor: float, start: float, end: float) -> SlowMotion:
    if not (0 < factor <= MOST_FACTOR and 0 <= start < end):
        raise InputError(f"{(factor, start, end)} is not a factor, a start and an end of slow motion. {EXAMPLES}")
    return SlowMotion(factor, start, end)


def _parse(text: str) -> SlowMotion:
    match = _TEXT.fullmatch(" ".join(text.lower().split()))
    if not match or not (number := float(match["factor"].replace(",", "."))):
        raise InputError(f"{text!r} is not a slow motion. {EXAMPLES}")
    factor = max(number, 1 / number)  # Phones speak of 1/4 or 0.25 of the speed.
    if factor > MOST_FACTOR:
        raise InputError(
            f"{text!r} is slower than any phone films. Divide the rate of filming by that of playing: "
            "240 frames a second, played at 30, is 8."
        )
    start, end = (parse_time(time) if time and time.strip() else None for time in match.group("start", "end"))
    if end is not None and end <= (start or 0):
        raise InputError(f"In {text!r} the slow part ends before it begins. {EXAMPLES}")
    return SlowMotion(factor, start or 0.0, end or math.inf)
