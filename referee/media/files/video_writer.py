"""Write an MP4 that plays everywhere."""

import math
from contextlib import ExitStack, suppress
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Self

import av
import numpy as np

from referee.errors import InputError, writing
from referee.media.canvas import Canvas, even
from referee.media.files.audio_writer import Sound
from referee.media.resize import Size
from referee.storage.outputs import drafting

TICKS_PER_SECOND = 90_000  # MPEG's clock, which the usual frame rates divide.
# The matrix is the pictures' own; the primaries and the curve are those of HD video.
COLOUR_TAGS = {"color_range": "tv", "color_primaries": "bt709", "color_trc": "bt709"}
CRF, PRESET = 23, "veryfast"


def encoder_options(crf: int = CRF, preset: str = PRESET) -> dict[str, str]:
    # No B-frames: with them an MP4 of variable rate states too short a length.
    return {"crf": str(crf), "preset": preset, "bf": "0", **COLOUR_TAGS}


class VideoWriter:
    """Writes H.264 to `path`, where the file appears only once the `with` block has ended without an error.

    H.264 needs even sides, so an odd side grows by one repeated row or column.
    """

    def __init__(
        self,
        path: str | Path,
        size_wh: Size,
        rate: float = 30,
        crf: int = CRF,
        preset: str = PRESET,
        sound: Sound | None = None,
    ) -> None:
        self.path = Path(path)
        self.size_wh = size_wh
        if self.path.is_dir():
            raise InputError(f"{self.path} is a folder. Give the name of the video to write, such as replay.mp4.")
        self._first_time: float | None = None
        self._tick = -1
        self._frame_ticks = round(TICKS_PER_SECOND / rate)
        with writing(self.path), ExitStack() as stack:
            draft = stack.enter_context(drafting(self.path))
            self._container = av.open(
                f"file:{draft.absolute()}", "w", format="mp4", container_options={"movflags": "+faststart"}
            )
            stack.callback(self._release)
            self._stack = stack.pop_all()
        options = encoder_options(crf, preset)
        self._stream = self._container.add_stream("libx264", Fraction(rate).limit_denominator(1001), options)
        self._stream.width, self._stream.height = map(even, size_wh)
        self._stream.pix_fmt = "yuv420p"
        self._stream.thread_type = "AUTO"
        self._stream.time_base = self._stream.codec_context.time_base = Fraction(1, TICKS_PER_SECOND)
        self._canvas = Canvas(size_wh)
        self._sound = sound.packets(self._container) if sound else None
        self._sound_seconds = -math.inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if error:
            self._stack.__exit__(type(error), error, traceback)
        else:
            with writing(self.path), self._stack:
                self._finish()

    def write(self, bgr: np.ndarray, time: float) -> None:
        """Add an (h, w, 3) uint8 picture at `time` seconds. The video starts at the first picture's time."""
        if bgr.shape != (self.size_wh[1], self.size_wh[0], 3):
            raise ValueError(f"a picture of shape {bgr.shape} does not fit a video of size {self.size_wh}")
        self._canvas.fill(bgr)
        self.write_canvas(self._canvas, time)

    def write_canvas(self, canvas: Canvas, time: float) -> None:
        """Add a canvas of the video's size, which may be drawn on again at once."""
        if self._first_time is None:
            self._first_time = time
            self._stream.codec_context.colorspace = canvas.matrix
        self._tick = max(round((time - self._first_time) * TICKS_PER_SECOND), self._tick + 1)
        frame = av.VideoFrame.from_numpy_buffer(canvas.yuv, format="yuv420p")
        frame.pts, frame.time_base = self._tick, Fraction(1, TICKS_PER_SECOND)
        with writing(self.path):
            self._write_sound(time - self._first_time)  # First, since no stream can be added after a packet.
            self._encode(frame)

    def _write_sound(self, seconds: float) -> None:
        """Keep the sound up with the pictures, so that the file can be played while it loads."""
        while self._sound and self._sound_seconds < seconds and (packet := next(self._sound, None)) is not None:
            self._sound_seconds = float((packet.pts or 0) * (packet.time_base or 0))
            self._container.mux(packet)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._frame_ticks  # It counts only for the last frame, which players would drop.
            self._container.mux(packet)

    def _finish(self) -> None:
        if self._first_time is None:
            raise InputError(
                f"There are no pictures to write to {self.path}. Choose a part of the video that has some."
            )
        self._encode(None)
        self._write_sound(math.inf)
        self._container.close()

    def _release(self) -> None:
        if self._sound:
            self._sound.close()
        with suppress(OSError, av.FFmpegError):
            self._container.close()
