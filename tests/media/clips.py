"""Tiny clips made with PyAV, whose pictures say which frame they are."""

from fractions import Fraction

import av
import numpy as np

SIZE = (96, 64)
BITS = 12
# In BGR: red, green, blue, yellow, skin, white, grey and nearly black.
PATCHES = np.array(
    [(40, 30, 200), (60, 170, 40), (190, 80, 30), (40, 210, 240), (130, 160, 220), (250,) * 3, (128,) * 3, (20,) * 3],
    np.uint8,
).reshape(2, 4, 3)
QUICK = {
    "libx264": {"preset": "veryfast", "g": "10"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:keyint=10:pools=none"},
    "libvpx": {"deadline": "realtime", "g": "10"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "g": "10"},
}


def numbered(number, size=SIZE):
    """A picture that shows the number in binary, as stripes."""
    bits = number >> (np.arange(size[0]) * BITS // size[0]) & 1
    return np.broadcast_to((40 + 180 * bits).astype(np.uint8)[None, :, None], (size[1], size[0], 3)).copy()


def number_of(frame):
    stripes = frame.crop((0, 0, *frame.size_wh), (BITS, 1))[0, :, 1]
    return sum(int(level > 128) << bit for bit, level in enumerate(stripes))


def chart(size=SIZE):
    return PATCHES[np.arange(size[1]) * 2 // size[1]][:, np.arange(size[0]) * 4 // size[0]].copy()


def patches_of(bgr, rows=2, columns=4):
    ys, xs = (
        (np.arange(count) * 2 + 1) * side // (2 * count)
        for count, side in zip((rows, columns), bgr.shape, strict=False)
    )
    return bgr[ys][:, xs].astype(int)


def write_clip(
    path,
    pictures=30,
    codec="libx264",
    *,
    rate=30,
    times=None,
    pix_fmt="yuv420p",
    options=None,
    sound=0,
    setup=None,
    **muxer,
):
    """`pictures` is a count of numbered ones, or a list of BGR arrays or PyAV frames. `sound` is in seconds."""
    if isinstance(pictures, int):
        pictures = [numbered(number) for number in range(pictures)]
    frames = [av.VideoFrame.from_ndarray(p, "bgr24") if isinstance(p, np.ndarray) else p for p in pictures]
    with av.open(f"file:{path}", "w", **muxer) as container:
        stream = container.add_stream(codec, rate, QUICK.get(codec, {}) | (options or {}))
        stream.width, stream.height, stream.pix_fmt = frames[0].width, frames[0].height, pix_fmt
        tick = stream.codec_context.time_base = Fraction(1, 1000 if times else rate)
        if setup:
            setup(stream)
        if sound:
            add_sound(container, sound)
        for index, frame in enumerate(frames):
            frame.pts, frame.time_base = round(times[index] * 1000) if times else index, tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def add_sound(container, seconds, codec="aac"):
    stream = container.add_stream(codec, 8000, layout="mono")
    silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * seconds), np.int16), "s16", "mono")
    silence.sample_rate, silence.pts = 8000, 0
    container.mux(stream.encode(silence) + stream.encode())


def packet_spans(path):
    """Where each picture's data lies in the file: (position, size)."""
    with av.open(path) as container:
        return [(packet.pos, packet.size) for packet in container.demux(video=0) if packet.size]
