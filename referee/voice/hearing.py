"""From timestamped sound to what each burst of it is like, before anything is known of the game."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from referee.media import Block
from referee.rules import Cause, Doubt, Reason

from .bursts import Burst, Bursts
from .direction import direction
from .matcher import KEY_SIZE, MARGIN, ask, encode
from .matching import Hypothesis, Lexicon
from .phones import Speech, inputs, speech, voice_print
from .samples import Voice, Word, as_word
from .spectrum import HOP, RATE, STEP_S, Resampler, decibels, spectra

#: In a longer gap between blocks, enough of a word could be lost to hide it.
LONGEST_GAP_S = 0.1
#: A voice counts if it comes this near to the burst's peak.
VOICE_WITHIN_DB = 20.0
#: A burst has a voice if one is heard for this long at least.
VOICE_S = 0.06
#: A word's first consonant comes no longer than this before its voice.
CONSONANT_STEPS = 8


@dataclass(frozen=True, eq=False)
class Heard:
    """A burst in which there is a voice, from step `start` to step `end`. Its first step is at `time`."""

    time: float
    start: int
    end: int
    power: np.ndarray
    speech: Speech
    print: np.ndarray
    """Of the voice that begins first."""
    direction: np.ndarray
    readings: list[Hypothesis]
    """In terms of the samples, if there are any to compare with."""
    word: Word | None = None
    """Its sound, if it could be kept as a sample."""

    @property
    def at(self) -> float:
        return self.time + self.start * STEP_S


def heard_again(word: Word) -> Heard:
    """A sample, or a shout that was kept from an earlier game."""
    power, (said, own) = spectra(word.samples), _recognised(word.samples)
    return Heard(-math.inf, MARGIN, len(power) - MARGIN, power, said, own, np.zeros(2), [], word)


def _recognised(samples: np.ndarray) -> tuple[Speech, np.ndarray]:
    """A burst's speech sounds, and the print of its first voice."""
    given = inputs(samples)
    said = speech(given.steps)
    return said, voice_print(given.pooled(said.joined_at, said.two))


class Hearing:
    """Feed it blocks of any size and rate, of one channel or two, in time order. Then call `finish`."""

    def __init__(self, voices: Mapping[str, Voice]) -> None:
        self._lexicon = Lexicon(voices)
        self._stream: _Stream | None = None
        _recognised(np.ones(RATE, np.float32))  # Loads the weights, so that no shout waits for them.

    @property
    def pending_since(self) -> float:
        """The earliest time of a sound that has not ended, or infinity."""
        if self._stream is None or (step := self._stream.bursts.open_since) is None:
            return math.inf
        return self._stream.time(step)

    def feed(self, block: Block) -> list[Heard | Doubt]:
        found: list[Heard | Doubt] = []
        if self._stream:
            gap = block.time - self._stream.end
            if gap > LONGEST_GAP_S:
                found.append(Doubt(self._stream.end, Reason(Cause.NO_SOUND, seconds=round(gap, 1)), block.time))
            if abs(gap) > LONGEST_GAP_S or (block.rate, block.samples.ndim) != self._stream.form:
                found = [*self.finish(), *found]
        stream = self._stream = self._stream or _Stream(block.rate, block.samples.ndim)
        return found + [heard for burst in stream.feed(block) if (heard := self._heard(burst, stream))]

    def finish(self) -> list[Heard]:
        stream, self._stream = self._stream, None
        heard = self._heard(burst, stream) if stream and (burst := stream.bursts.finish()) else None
        return [heard] if heard else []

    def _heard(self, burst: Burst, stream: "_Stream") -> Heard | None:
        level = decibels(burst.power.sum(axis=1))
        voiced = ask(encode(burst.power), np.zeros(KEY_SIZE, np.float32)).voiced > 0.5
        steps = np.flatnonzero(voiced & (level > level.max() - VOICE_WITHIN_DB))
        if len(steps) * STEP_S < VOICE_S:
            return None
        start = int(np.clip(burst.lead, steps[0] - CONSONANT_STEPS, steps[0]))
        channels = stream.samples(burst)
        (said, own), end = _recognised(samples := channels.mean(axis=0)), int(steps[-1]) + 1
        alone_until = max(said.joined_at, start + CONSONANT_STEPS) if said.two > 0.5 else end
        return Heard(
            stream.time(burst.first),
            start,
            end,
            burst.power,
            said,
            own,
            direction(channels[:, start * HOP : alone_until * HOP]),
            self._lexicon.read(burst.power),
            as_word(samples),
        )


class _Stream:
    """Sound without a gap, on its way to bursts."""

    #: The samples of so many steps are kept, which is more than any burst needs.
    KEPT_STEPS = 160

    def __init__(self, rate: int, channels: int) -> None:
        self.form, self.bursts = (rate, channels), Bursts()
        self._resamplers = [Resampler(rate) for _ in range(channels)]
        self.end, self._fed, self._first = 0.0, 0, 0
        self._kept = np.zeros((channels, 0), np.float32)

    def time(self, step: int) -> float:
        """When a sound that first fills this step began. It counts back from the latest block, so clocks may drift."""
        return round(self.end - self._fed / self.form[0], 6) + (step + 0.5) * HOP / RATE

    def samples(self, burst: Burst) -> np.ndarray:
        """(channels, samples) of a burst that the latest block completed."""
        return self._kept[:, (burst.first - self._first) * HOP :][:, : (len(burst.power) + 1) * HOP]

    def feed(self, block: Block) -> list[Burst]:
        self.end, self._fed = block.end, self._fed + len(block.samples)
        given = np.atleast_2d(np.nan_to_num(np.asarray(block.samples, np.float32), posinf=0, neginf=0).T)
        fresh = [resampler.feed(channel) for resampler, channel in zip(self._resamplers, given, strict=True)]
        first = max(self.bursts.steps - self.KEPT_STEPS, 0)
        self._kept, self._first = np.hstack([self._kept[:, (first - self._first) * HOP :], fresh]), first
        steps = spectra(self._kept[:, (self.bursts.steps - first) * HOP :].mean(axis=0))
        return [burst for power in steps if (burst := self.bursts.feed(power))]
