"""Reads a camera on a thread that can be left behind.

FFmpeg's timeouts apply only to the network. A call into a driver may never return, and nothing can interrupt it.
"""

import queue
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, suppress
from typing import NamedTuple

import av
from av.container import InputContainer

from referee.errors import InputError
from referee.media.devices.cameras import EXAMPLE_URL, POLL_S, READ_TIMEOUT_S, STUCK_S, Camera

#: Packets wait here, so that a slow decoder does not change when they seem to arrive.
QUEUED_PACKETS = 240
#: A driver that works lets go within this long.
CLOSING_S = 1.0


class Arrival(NamedTuple):
    """A packet of pictures or of sound, and the moment of `time.monotonic` at which it came."""

    moment: float
    packet: av.Packet
    is_sound: bool


class Connection:
    """Opening one that cannot be used raises InputError. Close it after use.

    One thread opens, reads and closes the camera, as DirectShow wants. The decoders outlive it.
    """

    def __init__(self, camera: Camera) -> None:
        self._camera, self._closed = camera, threading.Event()
        self._arrivals: queue.Queue[Arrival | None] = queue.Queue(QUEUED_PACKETS)
        opened: Future[None] = Future()
        self._thread = threading.Thread(target=self._run, args=(opened,), name="camera", daemon=True)
        self._thread.start()
        try:
            opened.result(STUCK_S)
        except TimeoutError:
            raise InputError(f"{camera.name} does not respond. Plug it in again, or restart its app.") from None
        finally:
            if not opened.done():
                self._closed.set()

    def __iter__(self) -> Iterator[Arrival]:
        """Until the camera ends, drops or falls silent."""
        with suppress(queue.Empty):
            while not self._closed.is_set() and (arrival := self._arrivals.get(timeout=READ_TIMEOUT_S)):
                yield arrival

    def close(self) -> None:
        self._closed.set()
        with suppress(queue.Full):
            self._arrivals.put_nowait(None)
        self._thread.join(CLOSING_S)

    def _run(self, opened: Future[None]) -> None:
        try:
            with self._camera.open() as container:
                streams = self._describe(container)
                opened.set_result(None)
                self._read(container, streams)
        except Exception as error:
            if opened.done():
                raise
            opened.set_exception(error)
        finally:
            self._put(None)

    def _describe(self, container: InputContainer) -> list[av.stream.Stream]:
        """Note what is in the container, and return the streams to read."""
        pictures = next((stream for stream in container.streams.video if stream.codec_context is not None), None)
        sound = next((stream for stream in container.streams.audio if stream.codec_context is not None), None)
        if pictures is None:
            advice = f"Use the address of its pictures, such as {EXAMPLE_URL}"
            raise InputError(f"{self._camera.name} sends no video. {advice}.")
        self.format, self.duration = container.format.name, container.duration or 0
        self.pixel_aspect = pictures.sample_aspect_ratio
        self.picture_decoder, self.sound_decoder = pictures.codec_context, sound and sound.codec_context
        return [pictures, sound] if sound else [pictures]

    def _read(self, container: InputContainer, streams: list[av.stream.Stream]) -> None:
        while not self._closed.is_set():
            try:
                with closing(container.demux(streams)) as packets:  # type: ignore[type-var]
                    while not self._closed.is_set():
                        self._take(next(packets))
            except av.BlockingIOError:
                time.sleep(POLL_S)
            except (av.FFmpegError, StopIteration):
                return

    def _take(self, packet: av.Packet) -> None:
        if packet.size:  # Linux gives an empty one for a damaged frame, and a decoder would take it for the end.
            kept = packet if self._camera.is_stream else _copy(packet)
            self._put(Arrival(time.monotonic(), kept, packet.stream.type == "audio"))

    def _put(self, arrival: Arrival | None) -> None:
        while not self._closed.is_set():
            with suppress(queue.Full):
                self._arrivals.put(arrival, timeout=CLOSING_S / 10)
                return


def _copy(packet: av.Packet) -> av.Packet:
    """A device's packet is its driver's memory, which is gone once it closes. Frames decoded from it may share it."""
    copy = av.Packet(packet.size)
    copy.update(packet)  # type: ignore[arg-type]
    copy.pts, copy.dts, copy.time_base = packet.pts, packet.dts, packet.time_base
    return copy
