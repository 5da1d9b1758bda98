"""A clip whose pictures say which frame they are, and whose sound says when it is."""

from fractions import Fraction

import av
import numpy as np

from tests.media.clips import numbered

RATE, BEEPS = 48_000, (0.5, 2.5)


def write_beeping(path, codec="aac", starts=0.0, times=None):
    """Its sound beeps at BEEPS. Its pictures come at `times`, or ten a second for 3 s from `starts`."""
    clock = np.arange(3 * RATE) / RATE
    wave = sum((at <= clock) & (clock < at + 0.1) for at in BEEPS) * np.sin(2 * np.pi * 1000 * clock) * 20_000
    with av.open(path, "w") as container:
        video = container.add_stream("libx264", 10, {"preset": "ultrafast"})
        video.width, video.height, video.codec_context.time_base = 96, 64, Fraction(1, 1000)
        audio = container.add_stream(codec, RATE, layout="mono")
        sound = av.AudioFrame.from_ndarray(wave.astype(np.int16)[None], "s16", "mono")
        sound.sample_rate, sound.pts, sound.time_base = RATE, 0, Fraction(1, RATE)
        packets = audio.encode(sound) + audio.encode()
        for number, time in enumerate(times or np.arange(30) / 10 + starts):
            frame = av.VideoFrame.from_ndarray(numbered(number), "bgr24")
            frame.pts, frame.time_base = round(time * 1000), Fraction(1, 1000)
            packets += video.encode(frame)
        container.mux(packets + video.encode())
    return path


def beeps_in(path):
    with av.open(path) as container:
        frames = container.decode(audio=0)
        loud = np.concatenate([f.time + np.flatnonzero(f.to_ndarray()[0] > 0.2) / f.sample_rate for f in frames])
    return list(loud[np.diff(loud, prepend=-1) > 0.05])
