"""One connection to a camera, as frames and sound with the times at which they were taken."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from statistics import fmean
from typing import Any

import av
from av.video.reformatter import VideoReformatter

from referee.media.audio import Block
from referee.media.conversion import FrameMaker
from referee.media.devices.cameras import Camera
from referee.media.devices.connection import Connection
from referee.media.devices.stream_audio import LONGEST_PERIOD_S
from referee.media.devices.timestamps import capture_times
from referee.media.files.decoder import FALLBACK_RATE
from referee.media.frame import Frame
from referee.media.timing import Clock

#: These carry no timestamps, and FFmpeg makes some up.
UNSTAMPED = {"mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc"}
#: What cameras give besides planes. Sorting it into planes takes a tenth of the time of converting its colours.
INTERLEAVED = {"nv12", "nv21", "yuyv422", "uyvy422"}
#: The frame rate is measured over this many frames: cameras slow down in dim light, whatever they state.
RATE_FRAMES = 30


class FrameRate:
    """Measures a camera's rate, and keeps every n-th frame so as to come nearest `max_rate`."""

    def __init__(self, max_rate: float) -> None:
        self.rate, self._max_rate, self._skipped = FALLBACK_RATE, max_rate, 0
        self._times: deque[float] = deque(maxlen=RATE_FRAMES)

    def keeps(self, time: float) -> bool:
        self._times.append(time)
        if len(self._times) == RATE_FRAMES:
            periods = [later - earlier for earlier, later in pairwise(self._times)]
            self.rate = 1 / fmean([period for period in periods if period < LONGEST_PERIOD_S] or periods)
        self._skipped += 1
        if self._skipped < round(self.rate / self._max_rate):
            return False
        self._skipped = 0
        return True


class Stream:
    """Opening one that cannot be used raises InputError. Close it after use, from any thread."""

    def __init__(self, camera: Camera, max_rate: float) -> None:
        self._connection = connection = Connection(camera)
        connection.picture_decoder.thread_type = "SLICE"  # Frame threads would hold frames back.
        self._stamped = connection.format not in UNSTAMPED
        #: Whether this is a recording served over the network, which ends for good.
        self.finite = camera.is_stream and self._stamped and connection.duration > 0
        self.has_sound = connection.sound_decoder is not None
        self._rate = FrameRate(max_rate)

    @property
    def frame_rate(self) -> float:
        return self._rate.rate

    def close(self) -> None:
        self._connection.close()

    def __iter__(self) -> Iterator[Frame | Block]:
        """Frames and sound, timed from the first frame, until the camera drops."""
        clock = make_frame = origin = None
        reformatter, mixer = VideoReformatter(), av.AudioResampler("flt", "mono")
        for stamp, decoded in self._decoded():
            if isinstance(decoded, av.AudioFrame):
                if origin is not None and stamp is not None:
                    with suppress(ValueError):  # Sound that changes its format is heard as lost.
                        for mono in mixer.resample(decoded):
                            yield Block(stamp - origin, mono.to_ndarray()[0], mono.sample_rate)
                continue
            clock = clock or Clock(stamp or 0.0, FALLBACK_RATE)
            at = clock.time(stamp)
            origin = origin if stamp is None else stamp - at
            if self._rate.keeps(at):
                if decoded.format.name in INTERLEAVED:
                    decoded = reformatter.reformat(decoded, format="yuv420p")
                make_frame = make_frame or FrameMaker(decoded, self._connection.pixel_aspect)
                yield make_frame(decoded, at)

    def _decoded(self) -> Iterator[tuple[float | None, av.VideoFrame | av.AudioFrame]]:
        """Each with its timestamp in seconds."""
        pictures, sound = self._connection.picture_decoder, self._connection.sound_decoder
        if self._stamped:
            for _, packet, is_sound in self._connection:
                yield from ((decoded.time, decoded) for decoded in _decode(sound if is_sound else pictures, packet))
            yield from ((picture.time, picture) for picture in _decode(pictures, None))
            return
        for taken, packet in capture_times((moment, packet) for moment, packet, _ in self._connection):
            decoded = _decode(pictures, packet)  # Even if it is not timed: later ones may build on it.
            yield from ((taken, picture) for picture in decoded if taken is not None)


def _decode(decoder: Any, packet: av.Packet | None) -> list[Any]:
    """What is damaged is left out, as the last picture is when a connection breaks. None flushes the decoder."""
    with suppress(av.FFmpegError, ValueError):
        decoded = decoder.decode(packet)
        return [] if packet is not None and packet.is_corrupt else decoded
    return []
