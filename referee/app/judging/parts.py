"""Judge only as much of a video as a dispute needs."""

import math
from dataclasses import dataclass

from referee.app.tasks import Progress
from referee.errors import InputError
from referee.media import Video, format_time
from referee.pipeline import detection
from referee.pipeline.profile import Profile
from referee.record import Record
from referee.rules import Settings, play
from referee.rules.game import CLOCK_SLACK_S, LOOK_AHEAD_S, LOOK_BACK_S, round_at

from .video import with_doubts

#: The widening windows that are judged before and after a time. Most rounds fit the first, but some take ten seconds.
BEFORE_S, AFTER_S = (8.0, 20.0, LOOK_BACK_S + 4), (LOOK_AHEAD_S + 1, 20.0, 60.0)
#: A flip this soon after a window's start may only be a card that was lying face up already.
WARM_UP_S = 1.5
#: Every grab has been detected once this much video after the round's close has been processed.
DETECTION_DELAY_S = 1.0
#: A round seldom takes longer, including the time to put the figures back.
ROUND_S = 12.0


@dataclass(frozen=True)
class PartJudge:
    """A video, and the settings with which to judge parts of it."""

    video: Video
    table: Profile
    settings: Settings
    progress: Progress | None = None
    language: str = "en"
    use_answer_prior: bool = True

    def between(self, start: float = 0, end: float = math.inf) -> Record:
        arguments = self.video, self.table, self.settings, self.progress, start, end, self.language
        return with_doubts(detection.detect_events(*arguments, use_answer_prior=self.use_answer_prior))

    def through(self, number: int) -> Record:
        """Judge from the start until after the round with this number. Finding unknown seats takes the whole video."""
        end = (number + 1) * ROUND_S
        while self.table.players and None not in self.table.players.values() and end < (self.video.duration or 0):
            if (record := self._try_between(0, end)) and len(play(record.settings, record.events).rounds) > number:
                return record
            end *= 2
        return self.between()

    def around(self, time: float) -> tuple[Record, bool]:
        """Judge the round at a time. Also return whether the record begins at 0, so that its rounds can be numbered."""
        before, after = list(BEFORE_S), list(AFTER_S)
        while True:
            start, end = max(time - before[0], 0), time + after[0]
            record = self._try_between(start, end)
            played = round_at(play(record.settings, record.events), time) if record else None
            has_flip = played and start + WARM_UP_S < played.revealed_at <= time + CLOCK_SLACK_S
            still_open = played and (played.closed_at or end) > end - DETECTION_DELAY_S
            if not has_flip and start and before[1:]:
                del before[0]
            elif still_open and end < (self.video.duration or math.inf) and after[1:]:
                del after[0]
            elif record:
                return record, not start
            else:
                raise InputError(
                    f"{self.video} shows no round from {format_time(start)} to {format_time(end)}. Give a time at "
                    "which the card is face up, and check the picture with `referee calibrate`."
                )

    def _try_between(self, start: float, end: float) -> Record | None:
        """Judge a part, or return None if it shows no game."""
        try:
            return self.between(start, end)
        except InputError:
            return None
