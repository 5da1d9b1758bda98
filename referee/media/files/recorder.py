"""Save a camera's frames and sound in MPEG-TS, which has no index to lose in a crash and can be appended to."""

import errno
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import av
import numpy as np
from av.video.frame import PictureType

from referee.errors import InputError, remedy
from referee.media.audio import Block
from referee.media.canvas import Canvas
from referee.media.conversion import ASPECT_TOLERANCE
from referee.media.files.video import Video
from referee.media.files.writer import SAMPLE_RATE, TIME_BASE, add_h264_stream, encoder_options, to_av_frame
from referee.media.frame import Frame
from referee.media.timing import MAX_STEP_FORWARD_S

SUFFIX = ".ts"
PACKET_BYTES = 188
# Processor time matters more than file size. No frame is buffered, so a crash loses none.
ENCODER_OPTIONS = encoder_options(preset="ultrafast") | {"tune": "zerolatency", "g": "30"}
MUXER_OPTIONS = {"flush_packets": "1", "max_interleave_delta": "1"}  # Frames do not wait for sound that may never come.
AUDIO_BIT_RATE = 96_000
AUDIO_START_S = 0.05  # AAC begins before its first sample. Before the first frame, that would shift every timestamp.
MAX_OVERLAP_S = 0.005  # A microphone's blocks overlap by less than this while its clock is being corrected.
KEY_FRAME_GAP_S = 0.5  # The frame after a longer gap is a key frame, so that a reader can begin there.
RESERVE_BYTES = 200 * 1024 * 1024  # The disk space that is left free for game records.


def recorded_seconds(path: Path) -> float:
    """How long a recording lasts, or 0 if a crash left no picture of it."""
    with suppress(InputError):
        return Video(path).duration or 0.0
    return 0.0


class Recorder:
    """Appends frames to a file, at their own times. Raises InputError when it cannot. Close it after use.

    `mark` is written at the start as the service name. It identifies the file, whose hash changes as it grows.
    """

    def __init__(self, path: Path, with_sound: bool = False, mark: str = "") -> None:
        self.path, self._with_sound = path, with_sound
        self._last = recorded_seconds(path) or None
        self._canvas: Canvas | None = None
        self._sound_end, self._wrote_sound = (self._last or 0.0) + AUDIO_START_S, False
        with self._wrap_errors():
            self._file = path.open("ab", buffering=0)
            size = path.stat().st_size if self._last else 0
            self._file.truncate(size - size % PACKET_BYTES)
        self._container = av.open(self._file, "w", format="mpegts", container_options=MUXER_OPTIONS)
        self._container.metadata["service_name"] = mark

    def write(self, frame: Frame, sound: Sequence[Block] = ()) -> None:
        with self._wrap_errors():
            if shutil.disk_usage(self.path.parent).free < RESERVE_BYTES:
                raise OSError(errno.ENOSPC, "the disk is nearly full")
            canvas = self._canvas = self._canvas or self._start(frame)
            _letterbox(canvas, frame)
            if self._last is None:  # Readers count from the first picture.
                self._encode(canvas, 0.0)
            while (last := self._last or 0.0) < frame.time:  # Repeats keep a long pause from looking like a reset.
                self._encode(canvas, min(frame.time, last + MAX_STEP_FORWARD_S / 2))
            for block in sound if self._with_sound else ():
                while (filler := self._sound_end + MAX_STEP_FORWARD_S / 2) < block.time - 1:  # Likewise.
                    self._encode_sound(Block(filler, np.zeros(block.rate // 10, np.float32), block.rate))
                if block.time > self._sound_end - MAX_OVERLAP_S:
                    self._encode_sound(block)

    def close(self) -> None:
        with suppress(OSError, av.FFmpegError):
            if self._wrote_sound:
                self._container.mux(self._track.encode(None))
            self._container.close()
        self._file.close()

    def _start(self, frame: Frame) -> Canvas:
        canvas = Canvas(frame.size_wh)
        canvas.show(frame, (0, 0, *frame.size_wh), canvas.size_wh)
        self._stream = add_h264_stream(self._container, canvas.size_wh, 30, ENCODER_OPTIONS)
        self._stream.codec_context.colorspace = canvas.matrix
        if self._with_sound:
            self._track = self._container.add_stream("aac", SAMPLE_RATE, layout="mono", bit_rate=AUDIO_BIT_RATE)
        return canvas

    def _encode(self, canvas: Canvas, time: float) -> None:
        picture = to_av_frame(canvas, round(time / TIME_BASE))
        if time - (self._last or 0.0) > KEY_FRAME_GAP_S:
            picture.pict_type = PictureType.I
        self._container.mux(self._stream.encode(picture))
        self._last = time

    def _encode_sound(self, block: Block) -> None:
        self._container.mux(self._track.encode(block.to_av_frame()))
        self._sound_end, self._wrote_sound = block.end, True

    @contextmanager
    def _wrap_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, av.FFmpegError) as error:
            raise InputError(
                f"The video is no longer saved: {self.path} cannot be written ({error.strerror}). "
                f"What it holds is kept. {remedy(error)}"
            ) from None


def _letterbox(canvas: Canvas, frame: Frame) -> None:
    """With black bars if its aspect ratio differs from the canvas's, as when a phone has been turned."""
    (width, height), aspect = frame.size_wh, canvas.size_wh[0] / canvas.size_wh[1]
    if abs(width / height / aspect - 1) <= ASPECT_TOLERANCE:
        canvas.show(frame, (0, 0, width, height), canvas.size_wh)
    else:
        x, y = round(max(height * aspect - width, 0) / 2), round(max(width / aspect - height, 0) / 2)
        canvas.fill(frame.crop((-x, -y, width + x, height + y), canvas.size_wh))
