"""One connection to a camera, as frames with the times at which they were taken."""

import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing, suppress

import av

from referee.errors import InputError
from referee.media.devices.cameras import EXAMPLE_URL, READ_TIMEOUT_S, Camera
from referee.media.files.decoder import FALLBACK_RATE
from referee.media.frame import Frame
from referee.media.planes import FrameMaker
from referee.media.prefetch import Prefetch
from referee.media.timing import Clock

#: These carry no timestamps, and FFmpeg makes some up. The time of arrival is nearer the truth.
UNSTAMPED = {"mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc"}
#: Packets are read on a thread of their own, so that a slow decoder does not change when they seem to arrive.
QUEUED_PACKETS = 120
#: Frames that arrive together were still taken one after the other, by a camera no faster than this.
SHORTEST_PERIOD_S = 1 / 120
#: The frame rate is measured over this many frames: cameras slow down in dim light, whatever they state.
RATE_FRAMES = 30
#: AVFoundation does not wait for a frame, so it is asked again after this long.
POLL_S = 0.002


class Stream:
    """Opening one that cannot be used raises InputError. Close it after use."""

    def __init__(self, camera: Camera) -> None:
        self._container = camera.open()
        pictures = [stream for stream in self._container.streams.video if stream.codec_context is not None]
        if not pictures:
            self._container.close()
            raise InputError(f"{camera.name} sends no video. Use the address of its pictures, such as {EXAMPLE_URL}.")
        self._stream = pictures[0]
        self._stream.thread_type = "SLICE"  # Frame threads would hold frames back.
        self._stamped = self._container.format.name not in UNSTAMPED
        #: Whether this is a recording served over the network, which ends for good.
        self.finite = camera.is_stream and self._stamped and (self._container.duration or 0) > 0
        self.frame_rate = FALLBACK_RATE
        self._packets = Prefetch(self._read(), QUEUED_PACKETS)

    def close(self) -> None:
        self._packets.close()
        self._container.close()

    def frames(self, max_rate: float) -> Iterator[Frame]:
        """Frames timed from the first, until the camera drops. Every n-th is kept, so as to come nearest the rate."""
        times: deque[float] = deque(maxlen=RATE_FRAMES)
        make_frame, skipped = None, 0
        for at, picture in self._timed():
            times.append(at)
            if len(times) == RATE_FRAMES:
                self.frame_rate = (RATE_FRAMES - 1) / (at - times[0])
            skipped += 1
            if skipped >= round(self.frame_rate / max_rate):
                make_frame, skipped = make_frame or FrameMaker(picture, self._stream.sample_aspect_ratio), 0
                yield make_frame(picture, at)

    def _timed(self) -> Iterator[tuple[float, av.VideoFrame]]:
        clock, stamp = None, -float("inf")
        for arrived, packet in self._packets:
            with suppress(av.FFmpegError):  # A damaged picture is left out.
                for picture in self._stream.decode(packet):
                    if self._stamped and picture.pts is not None and self._stream.time_base:
                        stamp = float(picture.pts * self._stream.time_base)
                    else:
                        stamp = max(arrived, stamp + SHORTEST_PERIOD_S)
                    clock = clock or Clock(stamp, FALLBACK_RATE)
                    if not packet.is_corrupt:  # As the last one is when a connection breaks.
                        yield clock.time(stamp), picture

    def _read(self) -> Generator[tuple[float, av.Packet] | None, None, None]:
        heard = time.monotonic()
        while time.monotonic() - heard < READ_TIMEOUT_S:
            try:
                with closing(self._container.demux(self._stream)) as packets:  # type: ignore[type-var]
                    for packet in packets:
                        heard = time.monotonic()
                        yield heard, packet  # The last one is empty, and flushes the decoder.
                return
            except av.BlockingIOError:
                time.sleep(POLL_S)
                yield None
            except av.FFmpegError:
                yield heard, av.Packet()  # A connection that breaks leaves pictures in the decoder too.
                return
