"""Which rounds a person means."""

import re
from collections.abc import Sequence

from referee.errors import InputError
from referee.media.timing import minutes
from referee.rules import Round

from .margin import closeness
from .story import Chapter

#: A player's clock shows 1:23 until 1:24, so a time up to this long before a flip means that flip.
EARLY_S = 1.0
#: A time means the round flipped up to this long before it, as people argue for a while; or else one just after it.
BACK_S, AHEAD_S = 40.0, 5.0
_RANGE = re.compile(r"(\d{1,6})(?:-(\d{1,6}))?")


def round_at(rounds: Sequence[Round], time: float) -> Round | None:
    """The round that was being played at that time, or had just been, among rounds in time order."""
    for played in rounds:
        if played.attempts and played.revealed_at <= time <= played.attempts[-1].at:
            return played
    begun = [played for played in rounds if time - BACK_S <= played.revealed_at <= time + EARLY_S]
    coming = [played for played in rounds if time < played.revealed_at <= time + AHEAD_S]
    return begun[-1] if begun else next(iter(coming), None)


def chapter_at(chapters: Sequence[Chapter], time: float) -> Chapter:
    played = round_at([chapter.played for chapter in chapters], time)
    for chapter in chapters:
        if chapter.played is played:
            return chapter
    raise InputError(f"No round is played at {minutes(time)}. Give a time at which the card is face up, or --round.")


def numbered(chapters: Sequence[Chapter], number: int) -> Chapter:
    counted = [chapter for chapter in chapters if chapter.played.number]
    if not 1 <= number <= len(counted):
        remedy = f"Choose one from 1 to {len(counted)}" if counted else "Check that the record has a line for each card"
        raise InputError(f"This game has no round {number}. {remedy}.")
    return counted[number - 1]


def parse_rounds(text: str) -> list[int]:
    """The numbers in text such as "2,5-7", each once, in the order given."""
    numbers: list[int] = []
    for part in re.split(r"[,;\s]+", re.sub(r"\s*-\s*", "-", text).strip(",; ")):
        match = _RANGE.fullmatch(part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
            raise InputError(f"{text!r} is not a list of rounds. Count from 1, and write it as in 3 or 2,5-7.")
        numbers += range(int(match[1]), int(match[2] or match[1]) + 1)
    return list(dict.fromkeys(numbers))


def closest(chapters: Sequence[Chapter], count: int) -> list[Chapter]:
    """The closest finishes, closest first. Races for the answer come before rounds in which the rival was wrong."""
    finishes = [
        (closeness(chapter.margin), chapter) for chapter in chapters if chapter.margin and chapter.played.number
    ]
    if not finishes:
        raise InputError("No round had both a right answer and a rival, so none was close. Leave out --closest.")
    return [chapter for _, chapter in sorted(finishes, key=lambda finish: finish[0])[:count]]
