from fractions import Fraction

import av
import numpy as np

from tests.voice.speech import RATE


def _packets(stream, sound, first_s):
    for start in range(0, len(sound), 1024):
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(sound[None, start : start + 1024]), "flt", "mono")
        frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), round(first_s * RATE) + start
        yield from stream.encode(frame)
    yield from stream.encode()


def encoded(path, sound, codec, rate, layout="mono"):
    with av.open(str(path), "w") as container:
        for packet in _packets(container.add_stream(codec, rate, layout=layout), sound, 0):
            container.mux(packet)
    return path


def dubbed(path, video, sound, offset_s=0, late_s=0, codec="aac", seconds=1e9):
    """The video's pictures from the timestamp `offset_s`, with this sound from `late_s` into them."""
    with av.open(str(video)) as source, av.open(str(path), "w") as container:
        pictures = container.add_stream_from_template(source.streams.video[0])
        track = container.add_stream(codec, 48000, layout="stereo")
        packets = list(_packets(track, sound[round(late_s * RATE) :], offset_s + late_s))
        for packet in source.demux(video=0):
            if packet.dts is not None and packet.dts * packet.time_base < seconds:
                shift = round(offset_s / packet.time_base)
                packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, pictures
                packets.append(packet)
        for packet in sorted(packets, key=lambda packet: packet.dts * packet.time_base):
            container.mux(packet)
    return path
