"""The streaming listener: timestamped sound in, events out."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from referee.media import Block
from referee.rules import Cause, Doubt, Reason, Shout

from .bursts import Burst, Bursts
from .matching import Lexicon
from .network import MARGIN
from .samples import Voice
from .spectrum import HOP, RATE, STEP_S, Resampler, spectra
from .weighing import Weigher

#: In a longer gap between blocks, enough of a word could be lost to hide it.
LONGEST_GAP_S = 0.1
#: The referee's own voice rings on for this long, in the loudspeaker's buffer and in the room.
OWN_ECHO_S = 0.3


class Listener:
    """Feed it blocks of any size and rate in time order, then call `finish`.

    If one of the `players` has no voice, it cannot know that a shout was not theirs, so every shout has a doubt.
    """

    def __init__(self, voices: Mapping[str, Voice], players: Iterable[str] = ()) -> None:
        self._weigher = Weigher(Lexicon(voices), [player for player in players if player not in voices])
        self._speeches: list[tuple[float, float]] = []
        self._stream: _Stream | None = None

    @property
    def pending_since(self) -> float:
        """The earliest time of a sound that is still being weighed, or infinity. Rulings before it will stand."""
        if self._stream is None or (step := self._stream.bursts.open_since) is None:
            return math.inf
        return self._stream.time(step)

    def speaking(self, since: float, until: float = math.inf) -> None:
        """The referee's own voice sounds at these times. Call again with the same `since` once `until` is known."""
        self._speeches = [*(speech for speech in self._speeches if speech[0] != since), (since, until + OWN_ECHO_S)]

    def feed(self, block: Block) -> list[Shout | Doubt]:
        events: list[Shout | Doubt] = []
        if self._stream:
            gap = block.time - self._stream.end
            if gap > LONGEST_GAP_S:
                events.append(Doubt(self._stream.end, Reason(Cause.NO_SOUND, seconds=round(gap, 1)), block.time))
            if abs(gap) > LONGEST_GAP_S or block.rate != self._stream.resampler.rate:
                events = self.finish() + events
        stream = self._stream = self._stream or _Stream(block.rate)
        for burst in stream.feed(block):
            events += self._weigh(burst, stream)
        settled = min(self.pending_since, block.end - (MARGIN + 2) * STEP_S)
        self._speeches = [speech for speech in self._speeches if speech[1] > settled]
        return events

    def finish(self) -> list[Shout | Doubt]:
        stream, self._stream = self._stream, None
        return self._weigh(burst, stream) if stream and (burst := stream.bursts.finish()) else []

    def _weigh(self, burst: Burst, stream: "_Stream") -> list[Shout | Doubt]:
        events: list[Shout | Doubt] = []
        for event in self._weigher.weigh(burst, stream.time(burst.first)):
            if not any(since <= event.at <= until for since, until in self._speeches):
                events.append(event)
            elif isinstance(event, Shout):
                events.append(Doubt(event.at, Reason(Cause.SHOUT_OVER_REFEREE, player=event.player)))
        return events


class _Stream:
    """Sound without a gap, on its way to bursts."""

    def __init__(self, rate: int) -> None:
        self.resampler, self.bursts = Resampler(rate), Bursts()
        self.end, self._fed = 0.0, 0
        self._held = np.zeros(0, np.float32)

    def time(self, step: int) -> float:
        """When a sound that first fills this step began. It counts back from the latest block, so clocks may drift."""
        return round(self.end - self._fed / self.resampler.rate, 6) + (step + 0.5) * HOP / RATE

    def feed(self, block: Block) -> list[Burst]:
        self.end, self._fed = block.end, self._fed + len(block.samples)
        samples = np.nan_to_num(np.asarray(block.samples, np.float32), posinf=0, neginf=0)
        self._held = np.concatenate([self._held, self.resampler.feed(samples)])
        steps = spectra(self._held)
        self._held = self._held[len(steps) * HOP :]
        return [burst for power in steps if (burst := self.bursts.feed(power))]
