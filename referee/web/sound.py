"""A video's sound in stretches of WAV, which every browser plays. A shout can only be reviewed by ear."""

import io
import wave
from contextlib import suppress

import av
import numpy as np

from referee.media import Video
from referee.media.container import open_container

#: Longer than most rounds, so that the join between two stretches is seldom heard.
STRETCH_S = 20
#: Enough for speech.
RATE = 24_000
#: A decoder needs a run-up, and some formats seek late.
RUN_UP_S = 1.0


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
    packed = io.BytesIO()
    with wave.open(packed, "wb") as file:
        file.setparams((1, samples.itemsize, RATE, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    return packed.getvalue()
