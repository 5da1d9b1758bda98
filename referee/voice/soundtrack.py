"""Finds the utterances in a video's sound track, and rules on them once its pictures have been judged."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from referee.errors import Notice
from referee.media import Video
from referee.media.audio import SILENCE_LEVEL
from referee.rules import Cause, Doubt, Event, Reason, Settings, Shout

from .delay import Knocks, delay
from .detector import UtteranceDetector
from .enrolment import likeness_warnings
from .names import default_lexicon
from .recogniser import ShoutRecogniser, UserRulings
from .utterances import Utterance, Voice

#: Sound and pictures of a whole file begin and end this close together.
SHORTFALL_S = 0.3
NO_SOUND = (
    "The video has no sound. Grabs are judged, but rounds that call for a shout are for review, and a shout in place "
    "of a grab goes unnoticed. Film with the microphone on."
)
#: Who may have shouted, if the camera found too few players.
PLACEHOLDER_PLAYERS = ("a player", "another player")


class Soundtrack:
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
        detector = UtteranceDetector()
        self._found: list[Utterance | Doubt] = []
        first, last, loudest = math.inf, start, 0.0
        for block in video.sound(start, end, stereo=True):
            self._found += detector.feed(block)
            self._knocks.feed(block)
            first, last, loudest = min(first, block.time), block.end, max(loudest, abs(block.samples).max())
        self._found += detector.finish()
        if first - start > SHORTFALL_S:
            self._found.append(Doubt(start, Reason(Cause.SOUND_NOT_BEGUN), first))
        if (stop := min(math.inf if end is None else end, video.duration or math.inf)) - last > SHORTFALL_S:
            self._found.append(Doubt(last, Reason(Cause.SOUND_ENDED), stop if stop < math.inf else last + 3600))
        #: These are known before the pictures are judged.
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
        recogniser = self._recogniser(settings, seats, seen, language)
        gaps = [one for one in self._found if isinstance(one, Doubt)]  # Each is widened to cover both clocks.
        gaps = [Doubt(max(gap.at - max(late, 0), 0), gap.reason, (gap.until or gap.at) - min(late, 0)) for gap in gaps]
        return [*recogniser.judge_all(self._utterances(late)), *gaps]

    def learnt(
        self,
        settings: Settings,
        seats: Mapping[str, float],
        seen: Sequence[Event],
        language: str,
        user_rulings: UserRulings,
    ) -> dict[str, Voice]:
        """The shouts that are sure enough to be kept, given the `user_rulings` by the times of their flips."""
        recogniser = self._recogniser(settings, seats, seen, language)
        recogniser.judge_all(self._utterances(delay(self._knocks.times(), seen)), user_rulings)
        return recogniser.learnt(user_rulings)

    def _recogniser(
        self, settings: Settings, seats: Mapping[str, float], seen: Sequence[Event], language: str
    ) -> ShoutRecogniser:
        players = (*(self._players if self._voices else seats),)
        players += PLACEHOLDER_PLAYERS[len(players) :]
        waits = {player: wait for player, wait in settings.waits.items() if player in players}
        table = replace(settings, players=players, starting_scores={}, exempt=frozenset(), waits=waits)
        recogniser = ShoutRecogniser(table, self._voices, default_lexicon(language), self._learnt)
        recogniser.observe(seen)
        return recogniser

    def _utterances(self, late: float) -> list[Utterance]:
        return [replace(one, at=one.at - late) for one in self._found if isinstance(one, Utterance)]
