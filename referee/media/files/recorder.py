"""Save a camera's frames and sound in MPEG-TS, which has no index to lose in a crash and can be added to after one."""

import errno
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.frame import PictureType

from referee.errors import InputError, remedy
from referee.media.audio import Block
from referee.media.canvas import Canvas
from referee.media.conversion import SHAPE_TOLERANCE
from referee.media.files.game_video import Video
from referee.media.files.video_writer import COLOUR_TAGS, TICKS_PER_SECOND
from referee.media.frame import Frame
from referee.media.timing import LEAP_SECONDS

SUFFIX = ".ts"
PACKET_BYTES = 188
#: The judge needs the processor more than the file needs to be small. No frame is held back, so a crash loses none.
ENCODER = {"preset": "ultrafast", "tune": "zerolatency", "crf": "23", "g": "30", **COLOUR_TAGS}
#: Nor does a picture wait for its sound, which may never come.
MUXER = {"flush_packets": "1", "max_interleave_delta": "1"}
SAMPLE_RATE, SOUND_BITS_PER_SECOND = 48_000, 96_000
#: AAC begins a little before its first sample. If that were before the first picture, every timestamp would be moved.
FIRST_SOUND_S = 0.05
#: A microphone's blocks overlap by less than this while its clock is being corrected.
OVERLAP_S = 0.005
#: The picture after a longer gap is a key frame, so that a reader can begin there.
GAP_S = 0.5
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
    """Adds frames to the end of a file, at their own times. Raises InputError when it cannot. Close it after use.

    The `mark` stands at the file's start as the programme's name, so that it can be recognised while it grows.
    """

    def __init__(self, path: Path, with_sound: bool = False, mark: str = "") -> None:
        self.path, self._with_sound = path, with_sound
        self._last = recorded_seconds(path) or None
        self._canvas: Canvas | None = None
        self._sounded_until, self._rate = (self._last or 0.0) + FIRST_SOUND_S, 0
        with self._explaining():
            self._file = path.open("ab", buffering=0)
            size = path.stat().st_size if self._last else 0
            self._file.truncate(size - size % PACKET_BYTES)
        self._container = av.open(self._file, "w", format="mpegts", container_options=MUXER)
        self._container.metadata["service_name"] = mark

    def write(self, frame: Frame, sound: Sequence[Block] = ()) -> None:
        with self._explaining():
            if shutil.disk_usage(self.path.parent).free < RESERVE_BYTES:
                raise OSError(errno.ENOSPC, "the disk is nearly full")
            canvas = self._canvas = self._canvas or self._start(frame)
            _show_whole(canvas, frame)
            if self._last is None:  # Readers count from the first picture.
                self._encode(canvas, 0.0)
            while (last := self._last or 0.0) < frame.time:  # They would take a very long pause for a new clock.
                self._encode(canvas, min(frame.time, last + LEAP_SECONDS / 2))
            for block in sound if self._with_sound else ():
                while (filler := self._sounded_until + LEAP_SECONDS / 2) < block.time - 1:  # As for the pictures.
                    self._encode_sound(Block(filler, np.zeros(block.rate // 10, np.float32), block.rate))
                if block.time > self._sounded_until - OVERLAP_S:
                    self._encode_sound(block)

    def close(self) -> None:
        with suppress(OSError, av.FFmpegError):
            if self._rate:
                self._container.mux(self._track.encode(None))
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
        if self._with_sound:
            self._track = self._container.add_stream("aac", SAMPLE_RATE, layout="mono", bit_rate=SOUND_BITS_PER_SECOND)
        return canvas

    def _encode(self, canvas: Canvas, time: float) -> None:
        picture = av.VideoFrame.from_numpy_buffer(canvas.yuv, format="yuv420p")
        picture.pts, picture.time_base = round(time * TICKS_PER_SECOND), Fraction(1, TICKS_PER_SECOND)
        if time - (self._last or 0.0) > GAP_S:
            picture.pict_type = PictureType.I
        self._container.mux(self._stream.encode(picture))
        self._last = time

    def _encode_sound(self, block: Block) -> None:
        sound = av.AudioFrame.from_ndarray(np.ascontiguousarray(block.samples[None], np.float32), "flt", "mono")
        sound.sample_rate = self._rate = block.rate
        sound.pts, sound.time_base = round(block.time * block.rate), Fraction(1, block.rate)
        self._container.mux(self._track.encode(sound))
        self._sounded_until = block.end

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (OSError, av.FFmpegError) as error:
            raise InputError(
                f"The video is no longer saved: {self.path} cannot be written ({error.strerror}). "
                f"What it holds is kept. {remedy(error)}"
            ) from None


def _show_whole(canvas: Canvas, frame: Frame) -> None:
    """Between bars if its shape is not the first frame's, as when a phone has been turned."""
    (width, height), shape = frame.size_wh, canvas.size_wh[0] / canvas.size_wh[1]
    if abs(width / height / shape - 1) <= SHAPE_TOLERANCE:
        canvas.show(frame, (0, 0, width, height), canvas.size_wh)
    else:
        x, y = round(max(height * shape - width, 0) / 2), round(max(width / shape - height, 0) / 2)
        canvas.fill(frame.crop((-x, -y, width + x, height + y), canvas.size_wh))
