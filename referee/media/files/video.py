"""A game's video, in one file or several, as frames and sound on one clock of real seconds."""

import atexit
import math
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from os import PathLike
from queue import SimpleQueue
from typing import NamedTuple, Self

from referee.errors import InputError
from referee.media.audio import Block, resampled
from referee.media.files.audio_reader import read_track
from referee.media.files.chapters import Chapters, join_chapters
from referee.media.files.video_file import ROUNDING_S, VideoFile, check_length
from referee.media.frame import Frame
from referee.media.slow_motion import SlowMotion, SlowMotionSpec, read_slow_motion, real_seconds, split_by_speed
from referee.media.timing import format_time

QUEUED_FRAMES = 8  # Keeps the decoder busy while the reader works, and takes 25 MB at full HD.

Paths = str | PathLike[str] | Sequence[str | PathLike[str]]


class Segment(NamedTuple):
    """A `part` of a file, in the file's own seconds, that plays at one speed and begins at the real time `at`."""

    file: VideoFile
    part: SlowMotion
    at: float

    def real(self, played: float) -> float:
        return self.at + (played - self.part.start) / self.part.factor

    def played(self, real: float) -> float:
        """Convert a real time to the file's own seconds, clamped to the part."""
        return min(self.part.start + max(real - self.at, 0) * self.part.factor, self.part.end)


class Prefetch:
    """Runs `source` on another thread. It should yield None while it skips frames, so that it can be stopped."""

    def __init__(self, source: Generator[Frame | None, None, None]) -> None:
        self._queue: SimpleQueue[Frame | Exception | None] = SimpleQueue()
        self._free_slots, self._closed = threading.Semaphore(QUEUED_FRAMES), False
        self._thread = threading.Thread(target=self._produce, args=(source,), name="decode", daemon=True)
        self._thread.start()
        atexit.register(self.close)  # After that, Python freezes the thread wherever it is.

    def __iter__(self) -> Iterator[Frame]:
        while (item := self._queue.get()) is not None and not self._closed:
            if isinstance(item, Exception):
                raise item
            self._free_slots.release()
            yield item

    def close(self) -> None:
        """Stop the thread and wait until it has closed the source."""
        atexit.unregister(self.close)
        self._closed = True
        self._free_slots.release()
        if threading.current_thread() is not self._thread:  # The garbage collector may call this on any thread.
            self._thread.join()

    def _produce(self, source: Generator[Frame | None, None, None]) -> None:
        try:
            with closing(source):
                for frame in source:
                    if frame:
                        self._free_slots.acquire()
                        self._queue.put(frame)
                    if self._closed:
                        break
        except Exception as error:
            self._queue.put(error)
        finally:
            self._queue.put(None)


class Video:
    """A video file, or several that are the chapters of one game. Opening what cannot be used raises InputError.

    Chapters are put in order by their pictures, unless `starts` says when each begins. `slow_motion` says where the
    video is slowed, in place of the files' tags. Those two are in playback seconds, counted across the chapters.
    All other times are real seconds from the first frame.

    `size_wh` is that of the first chapter's upright picture, and `duration` is None if a header does not say.
    `breaks` are the times at which a chapter does not continue the one before. `warnings` grows as damage is found.
    """

    def __init__(
        self, paths: Paths, slow_motion: SlowMotionSpec | None = None, starts: Sequence[float] | None = None
    ) -> None:
        given = [paths] if isinstance(paths, str | PathLike) else list(paths)
        if not given:
            raise InputError("No video is given. Name a recording of the game.")
        stated = None if slow_motion is None else read_slow_motion(slow_motion)
        self.warnings: list[str] = []
        self.files = [VideoFile(path, self.warnings, alone=len(given) == 1) for path in given]
        chapters = Chapters(self.files, list(starts)) if starts else join_chapters(self.files)
        self.files, self.starts = chapters.files, chapters.starts
        self.warnings += chapters.warnings
        self.paths = [file.path for file in self.files]
        self.path, self.size_wh = self.paths[0], self.files[0].size_wh
        self.has_sound = any(file.has_sound for file in self.files)

        spans = list(zip(self.files, self.starts, [*self.starts[1:], math.inf], strict=True))
        tagged = tuple(SlowMotion(file.tagged_factor, *span) for file, *span in spans if file.tagged_factor != 1)
        self.slow_motion = tagged if stated is None else stated
        real = partial(real_seconds, self.slow_motion)
        self._segments = [
            Segment(file, SlowMotion(part.factor, part.start - start, part.end - start), real(part.start))
            for file, start, end in spans
            for part in split_by_speed(self.slow_motion, start, end)
            if part.start == start or part.start - start < (file.duration or math.inf)
        ]
        self.breaks = [real(start) for start in chapters.breaks]
        self.frame_rate = min(segment.file.frame_rate * segment.part.factor for segment in self._segments)
        self.duration = real(self._played_length()) if self.files[-1].duration else None
        check_length(str(self), self.duration or 0.0)
        self._readers: set[Prefetch] = set()

    def __str__(self) -> str:
        return " + ".join(map(str, self.paths))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop whatever `frames` is still decoding."""
        for reader in list(self._readers):
            reader.close()

    @property
    def as_filmed(self) -> bool:
        """Whether it is one file, whose own timestamps are real."""
        return len(self._segments) == 1 and self._segments[0].part.factor == 1

    def frames(self, start: float = 0.0, end: float | None = None, max_rate: float | None = None) -> Iterator[Frame]:
        """The frames with `start <= time < end`, decoded ahead on another thread. Calls are independent.

        With `max_rate`, every n-th frame is kept, for the whole number n that comes nearest to that rate.
        """
        reader = Prefetch(self._frames(start, math.inf if end is None else end, max_rate))
        self._readers.add(reader)
        try:
            yield from reader
        finally:
            reader.close()
            self._readers.discard(reader)

    def sound(self, start: float = 0.0, end: float | None = None, stereo: bool = False) -> Generator[Block, None, None]:
        """The sound from `start` to `end`, at real speed. Damage and silent chapters leave gaps."""
        for segment, first, last in self._between(start, math.inf if end is None else end):
            file, factor = segment.file, segment.part.factor
            own = [other for other in self._segments if other.file is file]
            if not file.has_sound or factor < 1:
                continue
            if _sound_is_slowed(file, [other.part for other in own]):
                blocks = read_track(file.path, file.origin, first, last, stereo)
                sped_up = (
                    Block(segment.real(block.time), block.samples, round(block.rate * factor)) for block in blocks
                )
                yield from sped_up if factor == 1 else resampled(sped_up, file.sound_rate)
            else:
                first, last = (segment.real(time) - own[0].at for time in (first, last))
                for block in read_track(file.path, file.origin, first, last, stereo):
                    yield block._replace(time=own[0].at + block.time)

    def _frames(self, start: float, end: float, max_rate: float | None) -> Generator[Frame | None, None, None]:
        for segment, first, last in self._between(start, end):
            rate = max_rate and max_rate / segment.part.factor
            with closing(segment.file.frames(first, last, rate, self.size_wh)) as frames:
                for frame in frames:
                    if frame:
                        frame.time = segment.real(frame.time)
                    yield frame

    def _between(self, start: float, end: float) -> Iterator[tuple[Segment, float, float]]:
        """The segments that overlap that real time, each with the overlap in its file's own seconds."""
        for segment in self._segments:
            first, last = segment.played(start), segment.played(end)
            if last - first > ROUNDING_S:
                yield segment, first, last

    def _played_length(self) -> float:
        length = self.starts[-1] + (self.files[-1].duration or 0.0)
        if self.slow_motion and (begins := self.slow_motion[-1].start) >= length:
            raise InputError(
                f"{self} ends at {format_time(length)}, before the slow motion at {format_time(begins)}. "
                "Give the times that a player shows.",
                cause="bad_slow_motion",
            )
        return length


def _sound_is_slowed(file: VideoFile, parts: Sequence[SlowMotion]) -> bool:
    """Phones slow the sound too. A video editor may not, and then the sound is as short as the real scene."""
    if not file.duration or not file.sound_seconds:
        return True
    return file.sound_seconds >= (file.duration + real_seconds(parts, file.duration)) / 2
