"""A replay's story as WebVTT."""

import html
import math
from collections.abc import Iterator, Sequence

from referee.languages import isolated
from referee.media.cuts import Cut, in_sequence

from .story import Beat, Story

#: A verdict stays up for this long, which is time enough to read it; the panel keeps it until the next card.
LONGEST_CUE_S = 5.0


def webvtt(story: Story, cuts: Sequence[Cut]) -> str:
    """Subtitles timed for the replay that is made of these cuts."""
    return "\n\n".join(["WEBVTT", *_cues(story, cuts)]) + "\n"


def _cues(story: Story, cuts: Sequence[Cut]) -> Iterator[str]:
    ends = [beat.at for beat in story.beats[1:]] + [math.inf]
    for offset, cut in in_sequence(cuts):
        for beat, until in zip(story.beats, ends, strict=True):
            start, end = max(beat.at, cut.start), min(until, cut.end, beat.at + LONGEST_CUE_S)
            if beat.played and round(end, 3) > round(start, 3):
                timing = f"{_stamp(offset + cut.played(start))} --> {_stamp(offset + cut.played(end))}"
                yield "\n".join([timing, *map(_plain, _lines(story, beat))])


def _lines(story: Story, beat: Beat) -> Iterator[str]:
    yield story.words.say("titled", title=beat.title, headline=beat.headline)
    if beat.detail:
        yield beat.detail
    if beat.settled and beat.scores:
        scores = ", ".join(f"{isolated(name)} {cards}" for name, cards in beat.scores.items())
        yield story.words.say("score", scores=scores)


def _plain(text: str) -> str:
    """One line that no player takes for markup or for a cue's timing."""
    return html.escape(" ".join(text.split()), quote=False)


def _stamp(seconds: float) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{milliseconds:03}"
