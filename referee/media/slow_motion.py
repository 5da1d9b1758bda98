"""Slow motion: which parts of a video are slowed and by how much, from typed text or from metadata."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from referee.errors import InputError
from referee.parsing.times import parse_time

MAX_FACTOR = 40  # Phones film at up to 960 frames a second, and play that at 24 or 30.
CAPTURE_RATE_TAG = "com.android.capture.fps"  # Android writes it in ordinary videos too.
MIN_TAGGED_FACTOR = 1.8  # In poor light a camera falls short of its tagged rate, but by less than this factor.
HIGH_SPEED_RATE, TIME_LAPSE_RATE = 100, 10  # Ordinary video is captured between these frame rates.
RATE_TOLERANCE = 0.03  # The relative error of an average rate. A factor this near a whole number is rounded to it.

EXAMPLES = "Write how many times slower it plays, as in 4, or with the slow part, as in 8@0:03-0:41."
_TEXT = re.compile(
    r"(?P<over>1 ?/ ?)?[x\xd7]? ?(?P<factor>\d{0,9}[.,]?\d{1,9}) ?[x\xd7]?"
    r"(?: ?@(?P<start>[^-\u2013\u2014]*)[-\u2013\u2014](?P<end>.*))?"
)


class SlowMotion(NamedTuple):
    """From `start` to `end`, in seconds as a player shows them, the video is slowed `factor` times."""

    factor: float
    start: float = 0.0
    end: float = math.inf


# One part or several, each as a factor, as text such as "8@0:03-0:41", or as the three numbers.
SlowMotionSpec = str | float | Sequence[str | tuple[float, float, float]]


def read_slow_motion(spec: SlowMotionSpec) -> tuple[SlowMotion, ...]:
    """The slow parts, in order."""
    parts = [str(spec)] if isinstance(spec, str | int | float) else spec
    spans = sorted((_parse(p) if isinstance(p, str) else _checked(*p) for p in parts), key=lambda span: span.start)
    if any(one.end > other.start for one, other in pairwise(spans)):
        raise InputError("Two parts in slow motion overlap. Give each its own times, as in 8@0:03-0:41.")
    return tuple(spans)


def tagged_factor(tag: str | None, frame_rate: float, has_full_audio: bool) -> float:
    """How many times a file is slowed, according to its capture-rate tag."""
    try:
        capture_rate = float(tag or 0)
    except ValueError:
        return 1.0
    factor = capture_rate / frame_rate
    if 1 / MAX_FACTOR**2 < factor < 1 / MIN_TAGGED_FACTOR and capture_rate <= TIME_LAPSE_RATE:
        return factor
    # A phone set to 60 may drop to 30 in dim light. Unlike slow motion, such a video has sound for its whole length.
    if not MIN_TAGGED_FACTOR <= factor <= MAX_FACTOR or (capture_rate < HIGH_SPEED_RATE and has_full_audio):
        return 1.0
    return round(factor) if abs(factor / round(factor) - 1) < RATE_TOLERANCE else factor


def split_by_speed(spans: Iterable[SlowMotion], start: float, end: float) -> Iterator[SlowMotion]:
    """Split the time from `start` to `end` into parts of constant speed, including those at normal speed."""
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
    return sum((part.end - part.start) / part.factor for part in split_by_speed(spans, 0, played))


def _checked(factor: float, start: float, end: float) -> SlowMotion:
    if not (0 < factor <= MAX_FACTOR and 0 <= start < end):
        raise InputError(f"{(factor, start, end)} is not a factor, a start and an end of slow motion. {EXAMPLES}")
    return SlowMotion(factor, start, end)


def _parse(text: str) -> SlowMotion:
    match = _TEXT.fullmatch(" ".join(text.lower().split()))
    if not match or not (number := float(match["factor"].replace(",", "."))):
        raise InputError(f"{text!r} is not a slow motion. {EXAMPLES}")
    factor = max(number, 1 / number)  # Phones label it as a speed, such as 1/4 or 0.25.
    if factor > MAX_FACTOR:
        raise InputError(
            f"{text!r} is slower than any phone films. Divide the rate of filming by that of playing: "
            "240 frames a second, played at 30, is 8."
        )
    start, end = (parse_time(time) if time and time.strip() else None for time in match.group("start", "end"))
    if end is not None and end <= (start or 0):
        raise InputError(f"In {text!r} the slow part ends before it begins. {EXAMPLES}")
    return SlowMotion(factor, start or 0.0, end or math.inf)
