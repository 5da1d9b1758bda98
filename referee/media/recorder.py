"""Save a camera's frames as H.264 in MPEG-TS, which has no index to lose in a crash and can be added to after one."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import av

from referee.errors import InputError
from referee.media.canvas import Canvas
from referee.media.frame import Frame
from referee.media.timing import LEAP_SECONDS
from referee.media.video import Video
from referee.media.writer import COLOUR_TAGS, TICKS_PER_SECOND

SUFFIX = ".ts"
PACKET_BYTES = 188
#: The judge needs the processor more than the file needs to be small. No frame is held back, so a crash loses none.
ENCODER = {"preset": "ultrafast", "tune": "zerolatency", "crf": "23", "g": "30", **COLOUR_TAGS}
#: The video stops short of filling the disk, which leaves room for every game record of the evening.
RESERVE_BYTES = 200 * 1024 * 1024


def recorded_seconds(path: Path) -> float:
    """How long a recording lasts, or 0 if a crash left no picture of it."""
    try:
        with Video(path) as video:
            return video.duration or 0.0
    except InputError:
        return 0.0


class Recorder:
    """Adds frames to the end of a file, at their own times. Raises InputError when it cannot. Close it after use."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._last = recorded_seconds(path) or None
        self._canvas: Canvas | None = None
        with self._explaining():
            self._file = path.open("ab", buffering=0)
            size = path.stat().st_size if self._last else 0
            self._file.truncate(size - size % PACKET_BYTES)
        self._container = av.open(self._file, "w", format="mpegts", container_options={"flush_packets": "1"})

    def write(self, frame: Frame) -> None:
        with self._explaining():
            if shutil.disk_usage(self.path.parent).free < RESERVE_BYTES:
                raise OSError(0, "the disk is nearly full")
            canvas = self._canvas = self._canvas or self._start(frame)
            canvas.show(frame, (0, 0, *frame.size_wh), canvas.size_wh)
            if self._last is None:  # Readers count from the first picture.
                self._encode(canvas, 0.0)
            while (last := self._last or 0.0) < frame.time:  # They would take a very long pause for a new clock.
                self._encode(canvas, min(frame.time, last + LEAP_SECONDS / 2))

    def close(self) -> None:
        with suppress(OSError, av.FFmpegError):
            self._container.close()
        self._file.close()

    def _start(self, frame: Frame) -> Canvas:
        canvas = Canvas(frame.size_wh)
        canvas.show(frame, (0, 0, *frame.size_wh), canvas.size_wh)
        self._stream = self._container.add_stream("libx264", 30, ENCODER)
        self._stream.width, self._stream.height = canvas.size_wh
        self._stream.pix_fmt = "yuv420p"
        self._stream.time_base = self._stream.codec_context.time_base = Fraction(1, TICKS_PER_SECOND)
        self._stream.codec_context.colorspace = canvas.matrix
        return canvas

    def _encode(self, canvas: Canvas, time: float) -> None:
        picture = av.VideoFrame.from_numpy_buffer(canvas.yuv, format="yuv420p")
        picture.pts, picture.time_base = round(time * TICKS_PER_SECOND), Fraction(1, TICKS_PER_SECOND)
        self._container.mux(self._stream.encode(picture))
        self._last = time

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (OSError, av.FFmpegError) as error:
            raise InputError(
                f"The video is no longer saved: {self.path} cannot be written ({error.strerror}). "
                "What it holds is kept. Free some space before the next game."
            ) from None
