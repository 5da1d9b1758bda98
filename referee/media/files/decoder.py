"""One pass over the pictures of a file, carrying on past damage."""

from collections.abc import Iterator
from pathlib import Path

import av

from referee.media.conversion import MAX_STORED_PIXELS
from referee.media.files.container import open_container, picture_stream

# Each decoding thread holds frames of its own, which at 4K and above is most of the memory in use.
LARGE_PICTURE_THREADS = 3
FALLBACK_RATE = 30.0  # For a file that states no believable frame rate.
MAX_RATE = 999.0  # Slow motion reaches 960. A stated 1000 or more is the tick of the file's clock.
# These have no timestamps to seek by or to average.
BARE_STREAMS = {"h264", "hevc", "m4v", "mpegvideo"}


class Decoder:
    """An open file and its picture stream. Close it after use."""

    def __init__(self, path: Path) -> None:
        self.container = open_container(path)
        try:
            self.stream = picture_stream(self.container, path)
        except BaseException:
            self.container.close()
            raise
        self.sound_until = 0.0  # The timestamp, in seconds, of the latest sound that was passed.
        self._time_base = float(self.stream.time_base or 1)
        # AVI stores only the order of decoding, and the presentation times that FFmpeg makes up are out of order.
        self._has_pts = self.container.format.name != "avi"

    def close(self) -> None:
        self.container.close()

    def use_threads(self) -> None:
        self.stream.thread_type = "AUTO"
        if self.stream.width * self.stream.height > MAX_STORED_PIXELS:
            self.stream.thread_count = LARGE_PICTURE_THREADS

    def frame_rate(self) -> float:
        bare = self.container.format.name in BARE_STREAMS
        rates = (self.stream.codec_context.framerate if bare else self.stream.average_rate, self.stream.guessed_rate)
        return next((float(rate) for rate in rates if rate and rate <= MAX_RATE), FALLBACK_RATE)

    def stamp(self, frame: av.VideoFrame) -> float | None:
        """The frame's timestamp in seconds, if it has one."""
        ticks = frame.pts if self._has_pts else frame.dts
        return None if ticks is None else ticks * self._time_base

    def seek(self, stamp: float) -> bool:
        """Go to a key frame at about that timestamp, usually before it. False if the file does not allow it."""
        if self.container.format.name in BARE_STREAMS:
            return False
        try:
            self.container.seek(int(stamp / self._time_base), stream=self.stream)
        except av.FFmpegError:
            return False
        return True

    def pictures(self) -> Iterator[av.VideoFrame | None]:
        """The decoded frames in order, and None wherever data was damaged."""
        try:
            for packet in self.container.demux(self.stream, *self.container.streams.audio):
                if packet.stream.type == "audio":
                    if packet.pts is not None and packet.time_base:
                        self.sound_until = max(self.sound_until, float(packet.pts * packet.time_base))
                elif packet.size:
                    yield from self._decode(packet)
        except av.FFmpegError:
            yield None
        yield from self._decode(None)

    def _decode(self, packet: av.Packet | None) -> Iterator[av.VideoFrame | None]:
        try:
            frames = self.stream.decode(packet)
        except av.FFmpegError:
            yield None
            return
        for frame in frames:
            if frame.is_corrupt:
                yield None
            yield frame
