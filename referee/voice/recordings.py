"""Hears a video's sound track, and calls its shouts once its pictures have been watched."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from referee.errors import Notice
from referee.media import Video
from referee.media.audio import SILENCE_LEVEL
from referee.rules import Cause, Doubt, Event, Reason, Settings, Shout

from .delay import Knocks, delay
from .hearing import Heard, Hearing
from .interpreting import Interpreter
from .likeness import likeness_warnings
from .names import everyday
from .round_context import GivenRuling
from .samples import Voice

#: Sound and pictures of a whole file begin and end this close together.
SHORTFALL_S = 0.3
NO_SOUND = (
    "The video has no sound. Grabs are judged, but rounds that call for a shout are for review, and a shout in place "
    "of a grab goes unnoticed. Film with the microphone on."
)
#: Who may have shouted, if the camera found too few players.
STRANGERS = ("a player", "another player")


class Recording:
    """The sound from `start` to `end`. The `players` are those named beforehand, of whom any may have `voices`.

    They may also have shouts that were `learnt` in earlier games.
    """

    def __init__(
        self,
        video: Video,
        voices: Mapping[str, Voice],
        players: Sequence[str],
        start: float = 0.0,
        end: float | None = None,
        learnt: Mapping[str, Voice] | None = None,
    ) -> None:
        self._voices, self._learnt, self._players, self._knocks = voices, learnt, players, Knocks()
        hearing = Hearing(voices if set(players) <= set(voices) else {})
        self._found: list[Heard | Doubt] = []
        first, last, loudest = math.inf, start, 0.0
        for block in video.sound(start, end, stereo=True):
            self._found += hearing.feed(block)
            self._knocks.feed(block)
            first, last, loudest = min(first, block.time), block.end, max(loudest, abs(block.samples).max())
        self._found += hearing.finish()
        if first - start > SHORTFALL_S:
            self._found.append(Doubt(start, Reason(Cause.SOUND_NOT_BEGUN), first))
        if (stop := min(math.inf if end is None else end, video.duration or math.inf)) - last > SHORTFALL_S:
            self._found.append(Doubt(last, Reason(Cause.SOUND_ENDED), stop if stop < math.inf else last + 3600))
        #: What can be said before the pictures are watched.
        self.warnings: list[str] = [*likeness_warnings(voices)]
        if loudest < SILENCE_LEVEL:
            self._found, self.warnings = [], [NO_SOUND]

    def shouts(
        self, settings: Settings, seats: Mapping[str, float], seen: Sequence[Event], language: str, warnings: list[str]
    ) -> list[Shout | Doubt]:
        """The events in the sound, on the clock of the pictures. It adds to the `warnings`."""
        if late := delay(self._knocks.times(), seen):
            said = f"By the knocks of the figures, the sound is {abs(late):.2f} s {'late' if late > 0 else 'early'}."
            warnings.append(Notice(f"{said} The times of shouts allow for that.", cause="sound_shifted"))
        interpreter = self._interpreter(settings, seats, seen, language)
        return [*interpreter.recall(self._bursts(late), seats), *(one for one in self._found if isinstance(one, Doubt))]

    def learnt(
        self,
        settings: Settings,
        seats: Mapping[str, float],
        seen: Sequence[Event],
        language: str,
        answers: Mapping[float, GivenRuling],
    ) -> dict[str, Voice]:
        """The shouts that are sure enough to be kept, given the `answers` by the times of their flips."""
        interpreter = self._interpreter(settings, seats, seen, language)
        interpreter.recall(self._bursts(delay(self._knocks.times(), seen)), seats, answers)
        return interpreter.learnt(answers)

    def _interpreter(
        self, settings: Settings, seats: Mapping[str, float], seen: Sequence[Event], language: str
    ) -> Interpreter:
        players = (*(self._players if self._voices else seats),)
        table = Settings(players + STRANGERS[len(players) :], settings.variant, settings.close_after)
        interpreter = Interpreter(table, self._voices, everyday(language), self._learnt)
        interpreter.notice(seen)
        return interpreter

    def _bursts(self, late: float) -> list[Heard]:
        return [replace(heard, time=heard.time - late) for heard in self._found if isinstance(heard, Heard)]
