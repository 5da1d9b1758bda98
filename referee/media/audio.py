"""Blocks of audio samples, from a file or a microphone."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

import av
import numpy as np

JITTER_S = 0.02  # Timestamps are rounded, by Matroska to 1 ms. A larger step is a real gap or overlap.
SILENCE_LEVEL = 1e-4  # -80 dB of full scale. A muted track stays below it, and a microphone in a room never does.


class Block(NamedTuple):
    """float32 `samples` from -1 to 1, (n,) for mono or (n, 2) for stereo, at `rate` Hz, starting at `time`."""

    time: float
    samples: np.ndarray
    rate: int

    @property
    def end(self) -> float:
        return self.time + len(self.samples) / self.rate

    def to_av_frame(self) -> av.AudioFrame:
        packed = np.ascontiguousarray(self.samples, np.float32).reshape(1, -1)
        frame = av.AudioFrame.from_ndarray(packed, "flt", "stereo" if self.samples.ndim > 1 else "mono")
        frame.sample_rate, frame.time_base, frame.pts = self.rate, Fraction(1, self.rate), round(self.time * self.rate)
        return frame


def samples_of(frame: av.AudioFrame, stereo: bool = False) -> np.ndarray:
    """A decoded frame's samples, in the format of `Block.samples`."""
    data = frame.to_ndarray()
    channels = data if frame.format.is_planar else data.reshape(frame.samples, -1).T
    samples = channels.mean(axis=0, dtype=np.float32)
    if stereo:
        samples = np.stack(list(channels) if len(channels) == 2 else [samples, samples], axis=1).astype(np.float32)
    if data.dtype.kind == "f":
        return np.nan_to_num(samples, posinf=0, neginf=0)
    return samples / 2 ** (8 * data.itemsize - 1) - (data.dtype.kind == "u")


def resampled(blocks: Iterable[Block], rate: int) -> Iterator[Block]:
    """The blocks at another sample rate."""
    blocks = iter(blocks)
    block = next(blocks, None)
    while block:  # Each contiguous run of one rate has its own resampler.
        time, shape = block.time, (-1, *block.samples.shape[1:])
        resampler, contiguous = av.AudioResampler("flt", rate=rate), True
        while block and contiguous:
            frame, end, block = block.to_av_frame(), block.end, next(blocks, None)
            contiguous = bool(block and block.rate == frame.sample_rate and abs(block.time - end) < JITTER_S)
            for output in resampler.resample(frame) + ([] if contiguous else resampler.resample(None)):
                yield Block(time, output.to_ndarray().reshape(shape), rate)
                time += output.samples / rate


def gapless(blocks: Iterable[Block], rate: int, start: float, end: float, stereo: bool = False) -> Iterator[np.ndarray]:
    """Samples from exactly `start` to `end`, which may be infinite, with silence where there is no block."""
    second = np.zeros((rate, 2) if stereo else rate, np.float32)
    wanted, done = round((end - start) * rate) if end < np.inf else None, 0

    def silence(count: int) -> Iterator[np.ndarray]:
        return (second[: count - made] for made in range(0, count, rate))

    for block in resampled(blocks, rate):
        step = round((block.time - start) * rate) - done
        step = 0 if done and abs(step) < JITTER_S * rate else step
        for piece in (*silence(step), block.samples[max(-step, 0) :]):
            if len(piece := piece if wanted is None else piece[: wanted - done]):
                done += len(piece)
                yield piece
    yield from silence((wanted or 0) - done)
