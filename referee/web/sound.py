"""A video's sound in stretches and a round's in one piece, as WAV. A shout can only be reviewed by ear."""

import io
import wave
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus

import av
import numpy as np

from referee.media import Block, Video
from referee.media.files.container import open_container

from .routes import Reply

#: Longer than most rounds, so that the join between two stretches is seldom heard.
STRETCH_S = 20
#: Enough for speech.
RATE = 24_000
#: A decoder needs a run-up, and some formats seek late.
RUN_UP_S = 1.0
#: A round is turned up to this share of full scale, since a microphone across the table is faint; but only so far.
PEAK, MOST_GAIN = 0.9, 20.0


def stretch(video: Video, number: int) -> bytes:
    """Mono sound from `number * STRETCH_S` seconds on, with silence wherever the file has none."""
    start = video.origin + number * STRETCH_S
    samples = np.zeros(STRETCH_S * RATE, "<i2")
    resampler = av.AudioResampler("s16", "mono", RATE)
    with open_container(video.path) as container, suppress(av.FFmpegError, ValueError):
        if number:
            container.seek(int((start - RUN_UP_S) * av.time_base))
        at = None
        for frame in (part for whole in container.decode(audio=0) for part in resampler.resample(whole)):
            stamped = round(((frame.time or 0) - start) * RATE)
            # Timestamps are coarser than samples, so following each one would crackle. Only a gap is followed.
            at = stamped if at is None or stamped - at > frame.samples else at
            if at >= len(samples):
                break
            part = frame.to_ndarray()[0, max(-at, 0) : len(samples) - at]
            samples[max(at, 0) :][: len(part)] = part
            at += frame.samples
    return _wav(samples, RATE)


def excerpt(blocks: Sequence[Block]) -> Reply:
    """The blocks one after the other, or no content if there are none."""
    if not blocks:
        return Reply(b"", status=HTTPStatus.NO_CONTENT)
    samples = np.concatenate([block.samples for block in blocks if block.rate == blocks[0].rate])
    gain = PEAK / max(abs(samples).max(), PEAK / MOST_GAIN)
    return Reply(_wav((samples * gain * (1 << 15)).astype("<i2"), blocks[0].rate), "audio/wav")


def _wav(samples: np.ndarray, rate: int) -> bytes:
    packed = io.BytesIO()
    with wave.open(packed, "wb") as file:
        file.setparams((1, samples.itemsize, rate, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    return packed.getvalue()
