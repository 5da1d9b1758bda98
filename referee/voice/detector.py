"""Finds the utterances in a stream of sound.

The network scans overlapping windows for onsets. It then runs once more for each onset, on a window that is aligned to
it, to describe that utterance.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import av
import numpy as np

from referee.media import Block
from referee.rules import Cause, Doubt, Reason

from .model import ANCHOR, RATE, STEP, STEP_S, STEPS, WINDOW, describe, find_onsets, levels_db
from .utterances import Utterance, decode_outputs, second_voice

#: In a longer gap between blocks, enough of a word could be lost to hide it.
MAX_GAP_S = 0.1
#: Each scan finds the onsets in HOP steps, which end LOOKAHEAD steps before the end of its window.
HOP, LOOKAHEAD = 4, 4
#: An onset with a lower logit is not described, and an utterance with a lower one is not reported.
MIN_ONSET_LOGIT, MIN_LOGIT = -2.5, -4.0
#: The network cannot tell apart two utterances that start this close together.
TIE_S = 0.1
#: An utterance that starts within this time of another joins it.
JOINS_S = 0.36
#: Only an utterance with a higher logit than this can be joined.
LEADER_LOGIT = 1.0
#: The network is not run where nothing rises this far above the quietest fifth of the last ROOM_STEPS steps.
RISE_DB, ROOM_STEPS = 5.0, 100
#: An utterance is described before its window is full if it has had EARLY_STEPS steps, and has died away by ENDED_DB.
EARLY_STEPS, ENDED_DB = 14, 15.0


class UtteranceDetector:
    """Feed it blocks of any size and rate, of one channel or two, in time order. Then call `finish`."""

    def __init__(self) -> None:
        self._stream: _Stream | None = None
        describe(np.zeros(WINDOW))  # Loads the network, so that no shout waits for it.

    @property
    def pending_since(self) -> float:
        """The earliest time of an utterance that may yet be reported in the sound so far, or infinity."""
        return self._stream.pending_since if self._stream else math.inf

    def feed(self, block: Block) -> list[Utterance | Doubt]:
        found: list[Utterance | Doubt] = []
        if self._stream:
            gap = block.time - self._stream.end
            if gap > MAX_GAP_S:
                found.append(Doubt(self._stream.end, Reason(Cause.NO_SOUND, seconds=round(gap, 1)), block.time))
            if abs(gap) > MAX_GAP_S or (block.rate, block.samples.ndim) != self._stream.format:
                found = [*self.finish(), *found]
        self._stream = self._stream or _Stream(block.rate, block.samples.ndim)
        return [*found, *self._stream.feed(block)]

    def finish(self) -> list[Utterance]:
        stream, self._stream = self._stream, None
        return list(stream.finish()) if stream else []


class _Stream:
    """Sound without a gap. `_samples` begins with the window that ends at step `_steps`. Silence precedes step 0."""

    def __init__(self, rate: int, channels: int) -> None:
        self.format, self.end, self._fed = (rate, channels), 0.0, 0
        self._resampler = av.AudioResampler("fltp", rate=RATE)
        self._samples, self._steps = np.zeros((channels, WINDOW), np.float32), 0
        self._levels: deque[float] = deque(maxlen=ROOM_STEPS)
        self._onsets = [-math.inf] * 2  # The logits of the last two steps that were scanned.
        self._waiting: dict[int, Utterance | None] = {}  # Onsets to describe, with any second voice that is expected.
        self._reported: deque[Utterance] = deque(maxlen=8)

    @property
    def pending_since(self) -> float:
        unscanned = self._steps % HOP + LOOKAHEAD + 1
        steps = [*self._waiting, *[self._steps - unscanned] * self._is_active(unscanned)]
        return self._time_of(min(steps, default=math.inf)) - 2 * STEP_S

    def feed(self, block: Block) -> Iterator[Utterance]:
        self.end, self._fed = block.end, self._fed + len(block.samples)
        if len(block.samples):
            frame = Block(0, np.nan_to_num(block.samples, posinf=0, neginf=0), block.rate).to_av_frame()
            frame.pts = None
            self._samples = np.hstack([self._samples, *(made.to_ndarray() for made in self._resampler.resample(frame))])
        return self._advance()

    def finish(self) -> Iterator[Utterance]:
        self._samples = np.pad(self._samples, ((0, 0), (0, WINDOW)))
        return self._advance()

    def _time_of(self, step: float) -> float:
        """A step's time, anchored to the latest block so that clock drift does not accumulate."""
        return round(self.end - self._fed / self.format[0], 6) + step * STEP_S

    def _advance(self) -> Iterator[Utterance]:
        while self._samples.shape[1] >= WINDOW + STEP:
            self._samples, self._steps = self._samples[:, STEP:], self._steps + 1
            self._levels.append(float(levels_db(self._samples[:, WINDOW - STEP : WINDOW].mean(axis=0))[0]))
            if self._steps % HOP == 0:
                self._scan()
            while self._waiting and self._is_complete(step := min(self._waiting)):
                for utterance in self._describe(step, self._waiting.pop(step)):
                    self._reported.append(utterance)
                    yield utterance

    def _is_active(self, steps: int) -> bool:
        """Whether anything stands out from the room in that many of the latest steps."""
        levels = list(self._levels)
        return bool(levels) and max(levels[-steps:]) > sorted(levels)[len(levels) // 5] + RISE_DB

    def _scan(self) -> None:
        """Queue the local maxima of the onset logits."""
        onsets = [-math.inf] * HOP
        if self._is_active(HOP + LOOKAHEAD):
            onsets = find_onsets(self._samples[:, :WINDOW].mean(axis=0))[-HOP - LOOKAHEAD : -LOOKAHEAD].tolist()
        onsets, first = self._onsets + onsets, self._steps - LOOKAHEAD - HOP - 2
        peaks = (i for i in range(1, HOP + 1) if onsets[i] >= max(onsets[i - 1], onsets[i + 1], MIN_ONSET_LOGIT))
        self._waiting = dict.fromkeys(first + index for index in peaks) | self._waiting
        self._onsets = onsets[-2:]

    def _is_complete(self, step: int) -> bool:
        if (heard := self._steps - step) < EARLY_STEPS:
            return False
        levels = list(self._levels)[-heard:]
        return heard >= STEPS - ANCHOR // STEP or max(levels[-3:]) < max(levels) - ENDED_DB

    def _describe(self, step: int, expected: Utterance | None) -> Iterator[Utterance]:
        """The utterance at that step, unless it was reported before, and any second one that is tied with it."""
        skipped = max(WINDOW - ANCHOR - (self._steps - step) * STEP, 0)
        window = np.pad(self._samples[:, skipped:WINDOW], ((0, 0), (0, skipped)))
        outputs = describe(window.mean(axis=0))
        found = decode_outputs(outputs, window, self._time_of(step))
        if same := [
            old for old in self._reported if abs(found.at - old.at) < TIE_S and old.logit > min(found.logit, 1) - 1
        ]:
            if expected and all(old.second_logit == expected.logit for old in same):  # It found the first voice again.
                yield expected
            return
        if leaders := [old for old in self._reported if old.logit > LEADER_LOGIT and 0 < found.at - old.at < JOINS_S]:
            found = replace(found, joining_logit=leaders[-1].second_logit, sound=None)
        if max(found.logit, found.joining_logit or -math.inf) < MIN_LOGIT:
            return
        yield found
        if found.logit > LEADER_LOGIT and found.second_logit > MIN_LOGIT:
            second = second_voice(outputs, found, self._time_of(step))
            if second.at - found.at < TIE_S:
                yield second
            else:
                self._waiting[step + max(round(outputs.second[1]), 2)] = second
