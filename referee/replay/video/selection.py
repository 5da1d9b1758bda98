"""Which rounds a person means."""

import re
from collections.abc import Sequence

from referee.errors import InputError
from referee.replay.margin import closeness

from .captions import Chapter

_RANGE = re.compile(r"(\d{1,6})(?:-(\d{1,6}))?")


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
        raise InputError(
            "No round had both a right answer and a rival, so none was close. Leave out --closest.", cause="none_close"
        )
    return [chapter for _, chapter in sorted(finishes, key=lambda finish: finish[0])[:count]]
