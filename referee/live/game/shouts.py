"""Feeds a live game's audio to the listener, frame by frame, on the game's clock."""

import math
from collections.abc import Iterator, Sequence

from referee.live.inputs import SoundSource
from referee.live.setup.profile import Voices
from referee.media import Block
from referee.pipeline.voices import given_rulings
from referee.rules import Cause, Doubt, Event, Game, Reason, Settings, Shout, play
from referee.rules.events import shifted
from referee.voice import Listener, Voice

#: A verdict waits this long for audio that lags the video. After that, the audio counts as lost.
LATE_S = 0.5
#: Lost audio is recorded as doubts of this length, until the problem is reported to the players.
DEAF_S = 1.0
#: The timeout of the referee's own speech, for a page that is closed before it reports the end.
LONGEST_SPEECH_S = 15.0


class ShoutSource:
    """`heard` is the audio that came with the last frame. Close it after use."""

    def __init__(self, sound: SoundSource, voices: Voices, settings: Settings) -> None:
        self.sound = sound
        self._listener = Listener(voices.of(settings.players), settings, voices.learnt_of(settings.players))
        self.heard: list[Block] = []
        self._offset, self._now = 0.0, -math.inf
        self._heard_until: float | None = None
        self._doubted_until = -math.inf
        self._speeches: dict[str, float] = {}

    @property
    def pending_since(self) -> float:
        """The earliest time of a shout that may still be reported."""
        if self._heard_until is None or self._now - self._heard_until > LATE_S:
            return math.inf
        return min(self._listener.pending_since, self._heard_until)

    def read(self, time: float, offset: float) -> None:
        """Read the audio up to `time` on the source's clock. The game's clock is `offset` ahead of that."""
        self._offset, self._now = offset, time + offset
        self.heard = [block._replace(time=block.time + offset) for block in self.sound.until(time)]

    def listen(self) -> list[Event]:
        """The events in the audio that was just read."""
        events: list[Event] = [event for block in self.heard for event in self._listener.feed(block)]
        if self.heard:
            self._heard_until = self.heard[-1].end
        elif self._heard_until is None:
            self._heard_until = None if self.sound.problem else self._now
        elif self._now - self._heard_until > LATE_S:
            events += self._listener.finish()
            if not self.sound.problem and self._now >= self._doubted_until:
                since, self._doubted_until = max(self._heard_until, self._doubted_until), self._now + DEAF_S
                events.append(Doubt(since, Reason(Cause.SOUND_LOST), self._doubted_until))
        return events

    def observe(self, seen: Sequence[Event], game: Game) -> None:
        """Update the speaker model from the camera's new events and the players' corrections."""
        self._listener.observe(seen, given_rulings(game))

    def learnt(self, game: Game) -> dict[str, Voice]:
        """The shouts that are sure enough to be kept, once the game has ended."""
        return self._listener.learnt(given_rulings(game))

    def finish(self) -> list[Event]:
        """Flush the listener before an interruption."""
        self._heard_until = None
        return list(self._listener.finish())

    def speaking(self, speech: str, moment: float, over: bool) -> None:
        """The referee's own speech with that ID begins or ends, at that `time.monotonic` value."""
        if (time := self.sound.time_of(moment)) is None:
            return
        time += self._offset
        self._speeches = {name: since for name, since in self._speeches.items() if time - since < LONGEST_SPEECH_S}
        if not over:
            self._speeches[speech] = time
            self._listener.speaking(time, time + LONGEST_SPEECH_S)
        elif speech in self._speeches:
            self._listener.speaking(self._speeches.pop(speech), time)

    def close(self) -> None:
        self.sound.close()


def out_of_step(settings: Settings, events: Sequence[Event], skew: float) -> Iterator[Doubt]:
    """Doubts about the rounds whose ruling changes if the audio is shifted by `skew` seconds either way."""

    def rulings(shift: float) -> dict[float, tuple[str | None, tuple[str, ...]]]:
        moved = (shifted(event, shift) if isinstance(event, Shout) else event for event in events)
        return {played.revealed_at: (played.winner, played.faults) for played in play(settings, moved).rounds}

    if skew:
        early, timed, late = map(rulings, (-skew, 0, skew))
        for at, ruling in timed.items():
            if not early[at] == ruling == late[at]:
                yield Doubt(at, Reason(Cause.SOUND_OUT_OF_STEP))
