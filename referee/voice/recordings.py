"""Hears a video's sound track."""

import math
from collections.abc import Mapping, Sequence

from referee.errors import Notice
from referee.media import Video
from referee.media.block import MUTE
from referee.rules import Cause, Doubt, Reason, Shout

from .likeness import likeness_warnings
from .listener import Listener
from .samples import NAMES, Voice

#: Sound and pictures of a whole file begin and end this close together.
SHORTFALL_S = 0.3


def hear(
    video: Video,
    voices: Mapping[str, Voice],
    players: Sequence[str],
    start: float = 0.0,
    end: float | None = None,
    language: str = "en",
) -> tuple[list[Shout | Doubt], list[str]]:
    """The events in the sound from `start` to `end`, and warnings about what cannot be heard."""
    listener = Listener(voices, players or ["a player"])
    events: list[Shout | Doubt] = []
    first, last, loudest = math.inf, start, 0.0
    for block in video.sound(start, end):
        events += listener.feed(block)
        first, last, loudest = min(first, block.time), block.end, max(loudest, abs(block.samples).max())
    events += listener.finish()
    if loudest < MUTE:
        return [], [
            "The video has no sound. Grabs are judged, but rounds that call for a shout are for review, and a shout "
            "in place of a grab goes unnoticed. Film with the microphone on."
        ]
    warnings: list[str] = [*likeness_warnings(voices)]
    if first - start > SHORTFALL_S:
        events.append(Doubt(start, Reason(Cause.SOUND_NOT_BEGUN), first))
    if (stop := min(math.inf if end is None else end, video.duration or math.inf)) - last > SHORTFALL_S:
        events.append(Doubt(last, Reason(Cause.SOUND_ENDED), stop if stop < math.inf else last + 3600))
    if (unknown := [player for player in players if player not in voices]) or not voices:
        said = (
            f"There is no voice sample of {' or '.join(unknown) or 'any player'}. Grabs are judged, but rounds with a "
            f'shout are for review. Record each player saying "{", ".join(NAMES[language])}" with pauses, and give '
            "the file as --voice NAME=FILE."
        )
        warnings.append(Notice(said, cause="no_voice_sample"))
    return events, warnings
