"""Decode one video file to frames, timed as a player shows them. Damage is skipped, with a warning."""

import math
import re
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from os import PathLike
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from referee.errors import InputError, Notice
from referee.media.conversion import MAX_STORED_PIXELS, FrameConverter
from referee.media.files.audio_reader import sound_stream
from referee.media.files.container import MAX_SHORTFALL_S, REMEDY, missing_fragments, open_container
from referee.media.frame import Frame, Size
from referee.media.slow_motion import CAPTURE_RATE_TAG, tagged_factor
from referee.media.timing import Clock, format_time

MAX_PIXELS = 8192 * 8192  # Twice the area of 8K, the most that phones record.
MAX_HOURS = 12  # Longer than anybody plays.
FALLBACK_RATE = 30.0  # For a file that states no plausible frame rate.
MAX_RATE = 999.0  # Slow motion reaches 960. A stated rate of 1000 or more is the file's time base.
RAW_STREAMS = {"h264", "hevc", "m4v", "mpegvideo"}  # These have no timestamps to seek by or to average.
LARGE_PICTURE_THREADS = 3  # Each decoding thread holds its own frames, which at 4K are most of the memory in use.
MAX_BAD_PACKETS_AT_START = 1000  # More than lie between two key frames, so no picture will follow.
SEEK_MARGINS_S = (0.0, 2.0, 20.0)  # If a seek lands after the time that was asked for, the next margin is tried.
TAIL_S = 1.0  # A complete file's last frame lies within this of the duration in its header.
MAX_GAP_S = 1.0  # No camera waits this long between frames, and a whole grab fits in it.
SAME_DAMAGE_S = 5.0  # Damage spreads to the next key frame, which is about this far at most.
MAX_DAMAGE_WARNINGS = 5  # More would bury the report.
ROUNDING_S = 1e-6

Pictures = Iterator[av.VideoFrame | None]


class Decoder:
    """One pass over the video stream of an open file: the largest one, so neither cover art nor a preview."""

    def __init__(self, container: InputContainer, path: Path, threaded: bool = False) -> None:
        streams = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
        if not streams and container.streams.audio:
            raise InputError(f"{path} holds only sound, no video. {REMEDY}")
        if not streams:
            raise InputError(f"{path} holds no video, or is cut off before it starts. Copy it from the camera again.")
        streams = [stream for stream in streams if stream.codec_context is not None]
        if not streams:
            raise InputError(f"{path} uses a video codec that cannot be decoded. Convert it to H.264 in an MP4 file.")
        self.stream = max(streams, key=lambda stream: stream.width * stream.height)
        if threaded:
            self.stream.thread_type = "AUTO"
            if self.stream.width * self.stream.height > MAX_STORED_PIXELS:
                self.stream.thread_count = LARGE_PICTURE_THREADS
        self.sound_until = 0.0  # The latest audio timestamp that has been read, in seconds.
        self._container, self._format = container, container.format.name
        self._time_base = float(self.stream.time_base or 1)

    def frame_rate(self) -> float:
        stated = self.stream.codec_context.framerate if self._format in RAW_STREAMS else self.stream.average_rate
        rates = (stated, self.stream.guessed_rate)
        return next((float(rate) for rate in rates if rate and rate <= MAX_RATE), FALLBACK_RATE)

    def duration(self, origin: float) -> float | None:
        """The seconds that the header states after the first frame, whose timestamp is `origin`."""
        if self._format == "avi" and self.stream.frames:  # FFmpeg shortens a truncated AVI's duration, but not this.
            return self.stream.frames * self._time_base
        if self.stream.duration:
            return self.stream.duration * self._time_base
        seconds = (self._container.duration or 0) / av.time_base
        return (seconds - origin if seconds > origin else seconds) if seconds else None  # Matroska may state the end.

    def stamp(self, frame: av.VideoFrame) -> float | None:
        """The frame's timestamp in seconds. AVI stores only decoding times, and FFmpeg's `pts` is out of order."""
        ticks = frame.dts if self._format == "avi" else frame.pts
        return None if ticks is None else ticks * self._time_base

    def seek(self, stamp: float) -> bool:
        """Go to a key frame near that timestamp, usually before it. False if the file does not allow it."""
        with suppress(av.FFmpegError):
            if self._format not in RAW_STREAMS:
                self._container.seek(int(stamp / self._time_base), stream=self.stream)
                return True
        return False

    def pictures(self) -> Pictures:
        """The decoded frames in order, and None wherever data was damaged."""
        try:
            for packet in self._container.demux(self.stream, *self._container.streams.audio):
                if packet.stream.type == "audio":
                    if packet.pts is not None and packet.time_base:
                        self.sound_until = max(self.sound_until, float(packet.pts * packet.time_base))
                elif packet.size:
                    yield from self._decode(packet)
        except av.FFmpegError:
            yield None
        yield from self._decode(None)

    def _decode(self, packet: av.Packet | None) -> Pictures:
        try:
            frames = self.stream.decode(packet)
        except av.FFmpegError:
            yield None
            return
        for frame in frames:
            if frame.is_corrupt:
                yield None
            yield frame


class VideoFile:
    """A video file. Opening one that cannot be used raises InputError.

    `size_wh` is that of the upright picture, `duration` is from the header (None if it does not say), and `origin` is
    the first frame's timestamp in seconds. Damage is added to `warnings`, with the file's name unless it is `alone`.
    """

    def __init__(self, path: str | PathLike[str], warnings: list[str], alone: bool = True) -> None:
        self.path = Path(path)
        self._warnings, self._name = warnings, "The video" if alone else self.path.name
        self._damage_times: list[float] = []
        with open_container(self.path) as container:
            decoder = Decoder(container, self.path)
            stream = decoder.stream
            self._check_size(stream.width, stream.height)
            first = next(filter(None, islice(decoder.pictures(), MAX_BAD_PACKETS_AT_START)), None)
            if first is None:
                raise InputError(
                    f"{self.path} is damaged or cut off: no picture in it can be decoded. "
                    "Copy it from the camera again."
                )
            self.origin = decoder.stamp(first) or 0.0
            self.duration = decoder.duration(self.origin)
            self.frame_rate = decoder.frame_rate()
            sound = sound_stream(container)
            self.has_sound, self.sound_rate = sound is not None, sound.rate if sound else 0
            self.sound_seconds = _track_duration(sound) if sound else None
            full_audio = self.has_sound and (self.sound_seconds or math.inf) > (self.duration or 0) - MAX_SHORTFALL_S
            tags = {key.lower(): value for key, value in (stream.metadata | container.metadata).items()}
            self.tagged_factor = tagged_factor(tags.get(CAPTURE_RATE_TAG), self.frame_rate, full_audio)
            check_length(str(self.path), self.duration or 0.0)
            self._convert = FrameConverter(first, stream.sample_aspect_ratio)
            self.size_wh = self._convert.size_wh
            self._check_size(*self.size_wh)
            if missing := missing_fragments(self.path, (container.duration or 0) / av.time_base):
                self._warn(f"breaks off: {missing}.")

    def frames(
        self, start: float = 0.0, end: float = math.inf, max_rate: float | None = None, size_wh: Size | None = None
    ) -> Generator[Frame | None, None, None]:
        """Every n-th frame, for the n that comes nearest `max_rate`, letterboxed into `size_wh`. None for the rest."""
        stride = round(self.frame_rate / max_rate) if max_rate else 1
        min_gap, due = (stride - 0.5) / self.frame_rate if stride > 1 else 0.0, start - ROUNDING_S
        with self._decode_from(start) as (decoder, pictures):
            for time, picture in self._timed(decoder, pictures):
                if time >= end - ROUNDING_S:
                    return
                if picture is None or time < due:
                    yield None
                else:
                    due = time + min_gap
                    yield self._convert(picture, time, size_wh)

    def last_frames(self, seconds: float) -> Iterator[Frame]:
        """The frames of its last seconds. A file that is truncated, or states no duration, is read from the start."""
        for start in (max((self.duration or 0) - TAIL_S, 0), 0):
            if last := deque(filter(None, self.frames(start)), maxlen=1):
                yield from filter(None, self.frames(max(last[0].time - seconds, 0)))
                return

    @contextmanager
    def _decode_from(self, start: float) -> Iterator[tuple[Decoder, Pictures]]:
        """A decoder and its pictures, the first of which is no later than `start`."""
        for margin in (margin for margin in SEEK_MARGINS_S if margin < start):
            with open_container(self.path) as container:
                decoder = Decoder(container, self.path, threaded=True)
                if decoder.seek(self.origin + min(start, MAX_HOURS * 3600) - margin):
                    first = next(filter(None, pictures := decoder.pictures()), None)
                    stamp = decoder.stamp(first) if first else None
                    if stamp is not None and stamp - self.origin <= start + ROUNDING_S:
                        yield decoder, chain([first], pictures)
                        return
        with open_container(self.path) as container:
            decoder = Decoder(container, self.path, threaded=True)
            yield decoder, decoder.pictures()

    def _timed(self, decoder: Decoder, pictures: Pictures) -> Iterator[tuple[float, av.VideoFrame | None]]:
        """The pictures with their times, with warnings of damage, gaps and an early end."""
        clock = Clock(self.origin, self.frame_rate)
        max_gap = max(MAX_GAP_S, 3 / self.frame_rate)
        time: float | None = None
        damaged = False
        for picture in pictures:
            if picture is None:
                damaged = True
                yield time or 0.0, None
                continue
            before, time = time, clock.time(decoder.stamp(picture))
            check_length(str(self.path), time)
            if before is not None and time - before > max_gap:
                self._warn_of_damage(before, f"has no pictures from {format_time(before)} to {format_time(time)}.")
            elif damaged:
                self._warn_of_damage(time, f"is damaged near {format_time(time)}: pictures are lost or garbled.")
            damaged = False
            yield time, picture
        end = (time or 0.0) + 1 / self.frame_rate
        # The stated duration may be that of a sound track that outlasts the pictures.
        if self.duration and max(end, decoder.sound_until - self.origin) < self.duration - MAX_SHORTFALL_S:
            self._warn(f"breaks off at {format_time(end)} of {format_time(self.duration)}.")
        elif damaged:
            self._warn(f"breaks off at {format_time(end)}.")

    def _warn_of_damage(self, time: float, warning: str) -> None:
        if any(abs(time - known) < SAME_DAMAGE_S for known in self._damage_times):
            return
        if len(self._damage_times) == MAX_DAMAGE_WARNINGS:
            self._warn("is damaged in more places.")
        else:
            self._damage_times.append(time)
            self._warn(warning)

    def _warn(self, warning: str) -> None:
        if (sentence := f"{self._name} {warning}") not in self._warnings:
            self._warnings.append(Notice(sentence, cause="video_damaged", name=self.path.name))

    def _check_size(self, width: int, height: int) -> None:
        if width * height > MAX_PIXELS:
            raise InputError(
                f"{self.path} is too large: {width} x {height} pixels, and the limit is "
                f"{MAX_PIXELS // 10**6} megapixels. Export it at 4K or less."
            )


def check_length(name: str, seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(
            f"{name} is too long: {seconds / 3600:.1f} hours, and the limit is {MAX_HOURS}. "
            "Cut out the game that you want judged."
        )


def _track_duration(stream: Stream) -> float | None:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    match = re.fullmatch(r"(\d{1,9}):(\d\d):(\d\d\.\d+)", stream.metadata.get("DURATION", ""))  # Matroska's tag.
    return int(match[1]) * 3600 + int(match[2]) * 60 + float(match[3]) if match else None
