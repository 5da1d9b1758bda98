"""Pieces of sound, from a file or a microphone."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import av
import numpy as np

#: Timestamps are rounded, by Matroska to 1 ms. A step of more than this is a real gap or overlap.
SLACK_SECONDS = 0.02
#: No microphone in a room stays below this share of full scale (-80 dB), but a muted track does.
MUTE = 1e-4


class Block(NamedTuple):
    """float32 `samples` from -1 to 1, at `rate` a second, the first of which sounded at `time`.

    They are mono, of shape (n,), unless stereo was asked for, which is (n, 2).
    """

    time: float
    samples: np.ndarray
    rate: int

    @property
    def end(self) -> float:
        return self.time + len(self.samples) / self.rate


def samples_of(frame: av.AudioFrame, stereo: bool = False) -> np.ndarray:
    """As a block holds them."""
    data = frame.to_ndarray()
    channels = data if frame.format.is_planar else data.reshape(frame.samples, -1).T
    samples = channels.mean(axis=0, dtype=np.float32)
    if stereo:
        samples = np.stack(list(channels) if len(channels) == 2 else [samples, samples], axis=1).astype(np.float32)
    if data.dtype.kind == "f":
        return np.nan_to_num(samples, posinf=0, neginf=0)
    return samples / 2 ** (8 * data.itemsize - 1) - (data.dtype.kind == "u")


def resampled(blocks: Iterable[Block], rate: int) -> Iterator[Block]:
    """The same sound at that rate."""
    blocks = iter(blocks)
    block = next(blocks, None)
    while block:  # Once for each unbroken run of one rate.
        time, shape = block.time, (-1, *block.samples.shape[1:])
        layout = "stereo" if shape[1:] else "mono"
        resampler, unbroken = av.AudioResampler("flt", layout, rate), True
        while block and unbroken:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block.samples).reshape(1, -1), "flt", layout)
            frame.sample_rate, due, block = block.rate, block.end, next(blocks, None)
            unbroken = bool(block and block.rate == frame.sample_rate and abs(block.time - due) < SLACK_SECONDS)
            for made in resampler.resample(frame) + ([] if unbroken else resampler.resample(None)):
                yield Block(time, made.to_ndarray().reshape(shape), rate)
                time += made.samples / rate


def unbroken(
    blocks: Iterable[Block], rate: int, start: float, end: float, stereo: bool = False
) -> Iterator[np.ndarray]:
    """Pieces that last exactly from `start` to `end`, which may be infinite, with silence where there is no block."""
    second = np.zeros((rate, 2) if stereo else rate, np.float32)
    wanted, done = round((end - start) * rate) if end < np.inf else None, 0

    def silence(count: int) -> Iterator[np.ndarray]:
        return (second[: count - made] for made in range(0, count, rate))

    for block in resampled(blocks, rate):
        step = round((block.time - start) * rate) - done
        step = 0 if done and abs(step) < SLACK_SECONDS * rate else step
        for piece in (*silence(step), block.samples[max(-step, 0) :]):
            if len(piece := piece if wanted is None else piece[: wanted - done]):
                done += len(piece)
                yield piece
    yield from silence((wanted or 0) - done)
