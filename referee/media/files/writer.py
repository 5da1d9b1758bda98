"""Write an MP4 that plays everywhere, with the sound of the source video."""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

import av
import numpy as np
from av.container import InputContainer, OutputContainer

from referee.errors import InputError, writing
from referee.media.audio import Block, gapless
from referee.media.canvas import Canvas
from referee.media.files.audio_reader import sound_stream
from referee.media.files.container import open_container
from referee.media.files.video import Video
from referee.media.frame import Size
from referee.media.timing import Cut
from referee.storage import atomic_write

TIME_BASE = Fraction(1, 90_000)  # MPEG's clock, which the usual frame rates divide.
# The matrix is that of the frames. The primaries and the transfer curve are those of HD video.
COLOUR_TAGS = {"color_range": "tv", "color_primaries": "bt709", "color_trc": "bt709"}
CRF, PRESET = 23, "veryfast"
COPYABLE_FORMATS = {"mov", "matroska"}  # Their AAC packets fit an MP4 as they are, and their clocks never reset.
SAMPLE_RATE, AUDIO_BIT_RATE = 48_000, 160_000
PRIMING_S = 0.2  # A decoder needs the packet before the first audible one, and no packet is longer than this.


def encoder_options(crf: int = CRF, preset: str = PRESET) -> dict[str, str]:
    # No B-frames: with them an MP4 of variable rate states too short a length.
    return {"crf": str(crf), "preset": preset, "bf": "0", **COLOUR_TAGS}


def add_h264_stream(output: OutputContainer, size_wh: Size, rate: float, options: dict[str, str]) -> av.VideoStream:
    stream = output.add_stream("libx264", Fraction(rate).limit_denominator(1001), options)
    stream.width, stream.height = size_wh
    stream.pix_fmt = "yuv420p"
    stream.time_base = stream.codec_context.time_base = TIME_BASE
    return stream


def to_av_frame(canvas: Canvas, ticks: int) -> av.VideoFrame:
    frame = av.VideoFrame.from_numpy_buffer(canvas.yuv, format="yuv420p")
    frame.pts, frame.time_base = ticks, TIME_BASE
    return frame


@dataclass(frozen=True)
class Sound:
    """The sound of these cuts of a video. Slowed cuts are silent. A whole AAC track is not encoded again."""

    video: Video
    cuts: Sequence[Cut] = (Cut(),)

    def packets(self, output: OutputContainer) -> Generator[av.Packet, None, None]:
        """The packets of a new stream of `output`, which is added when the first is asked for. There may be none."""
        if not self.video.has_sound:
            return
        if self.video.as_filmed and list(self.cuts) == [Cut()]:
            with open_container(self.video.path) as container:
                source, formats = sound_stream(container), container.format.name.split(",")
                if source and source.codec_context.name == "aac" and COPYABLE_FORMATS.intersection(formats):
                    yield from self._copied(container, source, output.add_stream_from_template(source))
                    return
        stream, done = output.add_stream("aac", SAMPLE_RATE, layout="stereo", bit_rate=AUDIO_BIT_RATE), 0
        for samples in self._samples():
            yield from stream.encode(Block(done / SAMPLE_RATE, samples, SAMPLE_RATE).to_av_frame())
            done += len(samples)
        yield from stream.encode(None)

    def peaks(self, count: int) -> np.ndarray:
        """(count,) float32: the loudest sample, from 0 to 1, in each equal slice of cuts that all have an end."""
        peaks, done = np.zeros(count, np.float32), 0
        total = sum(round(cut.seconds * SAMPLE_RATE) for cut in self.cuts)
        for samples in self._samples():
            np.maximum.at(peaks, (done + np.arange(len(samples))) * count // total, np.abs(samples).max(1))
            done += len(samples)
        return peaks

    def _copied(self, container: InputContainer, source: av.AudioStream, stream: av.AudioStream) -> Iterator[av.Packet]:
        tick = float(source.time_base or 1)
        shift, last = round(self.video.files[0].origin / tick), -PRIMING_S / tick
        with suppress(av.FFmpegError):  # A truncated file is copied as far as it goes.
            for packet in container.demux(source):
                if packet.size and packet.pts is not None and packet.pts - shift > last:
                    last = packet.pts = packet.dts = packet.pts - shift
                    packet.stream = stream
                    yield packet

    def _samples(self) -> Iterator[np.ndarray]:
        """(n, 2) float32 pieces that last exactly as long as the cuts."""
        for cut in self.cuts:
            blocks = self.video.sound(cut.start, cut.end, stereo=True) if cut.slowdown == 1 else ()
            yield from gapless(blocks, SAMPLE_RATE, cut.start, cut.start + cut.seconds, stereo=True)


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
        self._frame_ticks = round(1 / rate / TIME_BASE)
        with writing(self.path), ExitStack() as stack:
            draft = stack.enter_context(atomic_write(self.path))
            self._container = av.open(
                f"file:{draft.absolute()}", "w", format="mp4", container_options={"movflags": "+faststart"}
            )
            stack.callback(self._release)
            self._stack = stack.pop_all()
        self._canvas = Canvas(size_wh)
        self._stream = add_h264_stream(self._container, self._canvas.size_wh, rate, encoder_options(crf, preset))
        self._stream.thread_type = "AUTO"
        self._sound = sound.packets(self._container) if sound else None
        self._sound_seconds = -math.inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        if error[0]:
            self._stack.__exit__(*error)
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
        self._tick = max(round((time - self._first_time) / TIME_BASE), self._tick + 1)
        with writing(self.path):
            self._write_sound(time - self._first_time)  # First, since no stream can be added after a packet.
            self._encode(to_av_frame(canvas, self._tick))

    def _write_sound(self, seconds: float) -> None:
        """Interleave the sound with the frames, so that the file can be played while it loads."""
        while self._sound and self._sound_seconds < seconds and (packet := next(self._sound, None)) is not None:
            self._sound_seconds = float((packet.pts or 0) * (packet.time_base or 0))
            self._container.mux(packet)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._frame_ticks  # Without a duration, players drop the last frame.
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
