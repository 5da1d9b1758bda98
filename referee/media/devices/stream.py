"""One connection to a camera, as frames and sound with their capture times.

It is read on a thread that can be abandoned, since FFmpeg's timeouts apply only to the network. A call into a driver
may never return, and nothing can interrupt it.
"""

import queue
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, suppress
from typing import Any

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from referee.errors import InputError
from referee.media.audio import Block, samples_of
from referee.media.conversion import FrameConverter
from referee.media.devices.cameras import DRIVER_TIMEOUT_S, EXAMPLE_URL, READ_TIMEOUT_S, Camera, poll_packets
from referee.media.devices.timestamps import RateLimiter, capture_times
from referee.media.files.video_file import FALLBACK_RATE
from referee.media.frame import Frame
from referee.media.timing import Clock

UNSTAMPED = {"mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc"}  # These have no timestamps, and FFmpeg invents some.
INTERLEAVED = {"nv12", "nv21", "yuyv422", "uyvy422"}  # Making these planar is ten times faster than making them BGR.
QUEUED_PACKETS = 240  # Packets are queued, so that a slow decoder does not change their arrival times.
CLOSE_TIMEOUT_S = 1.0  # A working driver closes within this long.

Arrival = tuple[float, av.Packet, bool]  # The `time.monotonic` of arrival, the packet, and whether it is audio.


class Stream:
    """Opening one that cannot be used raises InputError. Close it after use, from any thread.

    One thread opens, reads and closes the camera, as DirectShow requires. The decoders outlive it.
    `finite` is whether this is a recording served over the network, which is not reopened when it ends.
    """

    def __init__(self, camera: Camera, max_rate: float) -> None:
        self.limiter = RateLimiter(max_rate)
        self._camera, self._closed = camera, threading.Event()
        self._queue: queue.Queue[Arrival | None] = queue.Queue(QUEUED_PACKETS)
        opened: Future[None] = Future()
        self._thread = threading.Thread(target=self._run, args=(opened,), name="camera", daemon=True)
        self._thread.start()
        try:
            opened.result(DRIVER_TIMEOUT_S)
        except TimeoutError:
            raise InputError(f"{camera.name} does not respond. Plug it in again, or restart its app.") from None
        finally:
            if not opened.done():
                self._closed.set()

    def close(self) -> None:
        self._closed.set()
        with suppress(queue.Full):
            self._queue.put_nowait(None)
        self._thread.join(CLOSE_TIMEOUT_S)

    def __iter__(self) -> Iterator[Frame | Block]:
        """Frames and sound, timed from the first frame, until the camera ends, disconnects or times out."""
        clock = convert = origin = None
        reformatter = VideoReformatter()
        for stamp, decoded in self._decoded():
            if isinstance(decoded, av.AudioFrame):
                if origin is not None and stamp is not None:
                    yield Block(stamp - origin, samples_of(decoded), decoded.sample_rate)
                continue
            clock = clock or Clock(stamp or 0.0, FALLBACK_RATE)
            at = clock.time(stamp)
            origin = origin if stamp is None else stamp - at
            if self.limiter.keeps(at):
                if decoded.format.name in INTERLEAVED:
                    decoded = reformatter.reformat(decoded, format="yuv420p")
                convert = convert or FrameConverter(decoded, self._pixel_aspect)
                yield convert(decoded, at)

    def _decoded(self) -> Iterator[tuple[float | None, av.VideoFrame | av.AudioFrame]]:
        """Each with its timestamp in seconds."""
        video, audio = self._video_decoder, self._audio_decoder
        if self._stamped:
            for _, packet, is_audio in self._arrivals():
                yield from ((decoded.time, decoded) for decoded in _decode(audio if is_audio else video, packet))
            yield from ((picture.time, picture) for picture in _decode(video, None))
            return
        for captured, packet in capture_times((arrived, packet) for arrived, packet, _ in self._arrivals()):
            decoded = _decode(video, packet)  # Even without a time, since later frames may depend on it.
            yield from ((captured, picture) for picture in decoded if captured is not None)

    def _arrivals(self) -> Iterator[Arrival]:
        with suppress(queue.Empty):
            while not self._closed.is_set() and (arrival := self._queue.get(timeout=READ_TIMEOUT_S)):
                yield arrival

    def _run(self, opened: Future[None]) -> None:
        try:
            with self._camera.open() as container:
                streams = self._select_streams(container)
                opened.set_result(None)
                with closing(poll_packets(container, streams, self._closed.is_set)) as packets:
                    for packet in packets:
                        kept = packet if self._camera.is_stream else _copy(packet)
                        self._put((time.monotonic(), kept, packet.stream.type == "audio"))
        except Exception as error:
            if opened.done():
                raise
            opened.set_exception(error)
        finally:
            self._put(None)

    def _select_streams(self, container: InputContainer) -> list[av.stream.Stream]:
        video = next((stream for stream in container.streams.video if stream.codec_context is not None), None)
        audio = next((stream for stream in container.streams.audio if stream.codec_context is not None), None)
        if video is None:
            advice = f"Use the address of its pictures, such as {EXAMPLE_URL}"
            raise InputError(f"{self._camera.name} sends no video. {advice}.")
        self._stamped, self._pixel_aspect = container.format.name not in UNSTAMPED, video.sample_aspect_ratio
        self.finite = self._camera.is_stream and self._stamped and (container.duration or 0) > 0
        self.has_sound = audio is not None
        self._video_decoder, self._audio_decoder = video.codec_context, audio and audio.codec_context
        self._video_decoder.thread_type = "SLICE"  # Frame threading would delay frames.
        return [video, audio] if audio else [video]

    def _put(self, arrival: Arrival | None) -> None:
        while not self._closed.is_set():
            with suppress(queue.Full):
                self._queue.put(arrival, timeout=CLOSE_TIMEOUT_S / 10)
                return


def _copy(packet: av.Packet) -> av.Packet:
    """A device's packets, and raw frames decoded from them, are the driver's memory, which is freed when it closes."""
    copy = av.Packet(packet.size)
    copy.update(packet)  # type: ignore[arg-type]
    copy.pts, copy.dts, copy.time_base = packet.pts, packet.dts, packet.time_base
    return copy


def _decode(decoder: Any, packet: av.Packet | None) -> list[Any]:
    """Damaged packets, such as the last one of a broken connection, give no frames. None flushes the decoder."""
    with suppress(av.FFmpegError, ValueError):
        decoded = decoder.decode(packet)
        return [] if packet is not None and packet.is_corrupt else decoded
    return []
