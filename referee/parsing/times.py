"""Times in a video, as people type them."""

import re

from referee.errors import InputError

_NUMBER = r"\d{1,9}(?:\.\d+)?"
_CLOCK = re.compile(rf"(?:(?:(\d{{1,9}}):)?(\d{{1,9}}):)?({_NUMBER}|\.\d+)")
_UNITS = re.compile(
    rf"(?:({_NUMBER}) ?h(?:rs?|ours?)? ?)?"
    rf"(?:({_NUMBER}) ?(?:m(?:ins?|inutes?)?|') ?)?"
    rf"(?:({_NUMBER}) ?(s(?:ecs?|econds?)?|\")?)?"
)
_SECONDS_IN = (3600, 60, 1)
# A decimal comma, and the curly quotation marks and primes that phones put for ' and ".
_PLAIN_SIGNS = str.maketrans(",\u2019\u2032\u201d\u2033", ".''\"\"")


def parse_time(text: str) -> float:
    """The seconds meant by text such as 83, 1:23, 0:01:23.5 or 1m23s."""
    plain = " ".join(text.lower().translate(_PLAIN_SIGNS).split())
    match = _CLOCK.fullmatch(plain) or _UNITS.fullmatch(plain)
    if not plain or not match:
        raise InputError(
            f"{text!r} is not a time in the video. Write it as in 83, 1:23, 0:01:23.5 or 1m23s.",
            cause="bad_time",
            typed=text,
        )
    hours, minutes, seconds, *unit = match.groups()
    if hours and not minutes and unit == [None]:  # As in 1h05.
        minutes, seconds = seconds, None
    parts = [(float(part), size) for part, size in zip((hours, minutes, seconds), _SECONDS_IN, strict=True) if part]
    if any(count >= 60 for count, _ in parts[1:]):
        raise InputError(
            f"{text!r} is not a time: minutes and seconds run up to 59. Write it as in 1:23 or 83.",
            cause="bad_time",
            typed=text,
        )
    return sum(count * size for count, size in parts)
