"""Judge only as much of a video as a dispute needs."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from referee.errors import InputError
from referee.media import Video
from referee.media.timing import minutes
from referee.pipeline import detection as watching
from referee.pipeline.profile import Profile
from referee.record import Record
from referee.rules import Game, Settings, play
from referee.rules.lookup import AHEAD_S, BACK_S, EARLY_S, round_at

#: The seconds judged before and after a time. Most rounds fit the first; some people think for ten seconds.
BEFORE_S, AFTER_S = (8.0, 20.0, BACK_S + 4), (AHEAD_S + 1, 20.0, 60.0)
#: A card that lay face up when the judging began is reported within this time, and is no proof of a flip.
SETTLING_S = 1.5
#: A grab is reported for certain once this much has been seen after the round's close.
AFTERMATH_S = 1.0
#: A round with its putting back and its argument seldom takes longer.
ROUND_S = 12.0


@dataclass(frozen=True)
class Excerpts:
    """A video, and how to judge it."""

    video: Video
    table: Profile
    settings: Settings
    progress: Callable[[float, float | None], None] | None = None
    language: str = "en"
    heed_answers: bool = True

    def whole(self) -> Record:
        return self._watch(0, math.inf)

    def through(self, number: int) -> Record:
        """The game from its start to beyond that round. Unseated players are named from the whole of it."""
        end = (number + 1) * ROUND_S
        while self.table.players and None not in self.table.players.values() and end < (self.video.duration or 0):
            if (record := self._try(0, end)) and len(_game(record).rounds) > number:
                return record
            end *= 2
        return self.whole()

    def around(self, time: float) -> tuple[Record, bool]:
        """The round at that time, and whether the record runs from the start, so that rounds can be counted."""
        before, after = list(BEFORE_S), list(AFTER_S)
        while True:
            start, end = max(time - before[0], 0), time + after[0]
            record = self._try(start, end)
            played = round_at(_game(record), time) if record else None
            begun = played and start + SETTLING_S < played.revealed_at <= time + EARLY_S
            unfinished = played and (played.closed_at or end) > end - AFTERMATH_S
            if not begun and start and before[1:]:
                del before[0]
            elif unfinished and end < (self.video.duration or math.inf) and after[1:]:
                del after[0]
            elif record:
                return record, not start
            else:
                raise InputError(
                    f"{self.video} shows no round from {minutes(start)} to {minutes(end)}. Give a time at which "
                    "the card is face up, and check the picture with `referee calibrate`."
                )

    def _try(self, start: float, end: float) -> Record | None:
        """None if that part shows no game."""
        try:
            return self._watch(start, end)
        except InputError:
            return None

    def _watch(self, start: float, end: float) -> Record:
        record = watching.watch(
            self.video,
            self.table,
            self.settings,
            self.progress,
            start,
            end,
            self.language,
            heed_answers=self.heed_answers,
        )
        return replace(record, events=(*record.events, *watching.unvouched(record)))


def _game(record: Record) -> Game:
    return play(record.settings, record.events)
