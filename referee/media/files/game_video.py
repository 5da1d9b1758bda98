"""A game's video, in one file or several, as frames and sound on one clock of real seconds."""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from os import PathLike
from typing import NamedTuple, Self

from referee.errors import InputError, Notice
from referee.media.audio import Block, resampled
from referee.media.files.audio_reader import read_track
from referee.media.files.chapters import Joined, join
from referee.media.files.container import ends_in_a_fragment
from referee.media.files.video_file import ROUNDING_SECONDS, VideoFile, check_length
from referee.media.frame import Frame
from referee.media.prefetch import Prefetch
from referee.media.slow_motion import SlowMotion, Stated, even_parts, read_slow_motion, real_seconds
from referee.media.timing import minutes

QUEUED_FRAMES = 8  # Keeps the decoder busy while the reader thinks, for 25 MB at full HD.

Paths = str | PathLike[str] | Sequence[str | PathLike[str]]


class Stretch(NamedTuple):
    """A `part` of a file, in the file's own seconds, that plays at one speed and begins at the real time `at`."""

    file: VideoFile
    part: SlowMotion
    at: float

    def real(self, played: float) -> float:
        return self.at + (played - self.part.start) / self.part.factor

    def played(self, real: float) -> float:
        """The nearest time within the part."""
        return min(self.part.start + max(real - self.at, 0) * self.part.factor, self.part.end)


class Video:
    """A video file, or several that are the chapters of one game. Opening what cannot be used raises InputError.

    Chapters are put in order by their pictures, unless `starts` says when each begins. `slow_motion` says where the
    video is slowed, in place of the files' tags. Those two count seconds as a player does, on through the chapters;
    all other times are real seconds from the first frame.

    `size_wh` is that of the first chapter's upright picture, and `duration` is None if a header does not say.
    `breaks` are the times at which a chapter does not carry on from the last. `warnings` grows as damage is met.
    """

    def __init__(self, paths: Paths, slow_motion: Stated | None = None, starts: Sequence[float] | None = None) -> None:
        given = [paths] if isinstance(paths, str | PathLike) else list(paths)
        if not given:
            raise InputError("No video is given. Name a recording of the game.")
        stated = None if slow_motion is None else read_slow_motion(slow_motion)
        self.warnings: list[str] = []
        self.files = [VideoFile(path, self.warnings, alone=len(given) == 1) for path in given]
        joined = Joined(self.files, list(starts)) if starts else join(self.files)
        self.files, self.starts = joined.files, joined.starts
        self.warnings += joined.warnings
        for path in (file.path for file in self.files if ends_in_a_fragment(file.path)):
            said = f"{path.name if given[1:] else 'The video'} breaks off: its last fragment is incomplete."
            self.warnings.append(Notice(said, cause="video_damaged", name=path.name))
        self.paths = [file.path for file in self.files]
        self.path, self.size_wh = self.paths[0], self.files[0].size_wh
        self.has_sound = any(file.has_sound for file in self.files)

        places = list(zip(self.files, self.starts, [*self.starts[1:], math.inf], strict=True))
        tagged = tuple(SlowMotion(file.tagged_factor, *span) for file, *span in places if file.tagged_factor != 1)
        self.slow_motion = tagged if stated is None else stated
        self._stretches = [
            Stretch(file, SlowMotion(part.factor, part.start - start, part.end - start), self._real(part.start))
            for file, start, end in places
            for part in even_parts(self.slow_motion, start, end)
            if part.start == start or part.start - start < (file.duration or math.inf)
        ]
        self.breaks = [self._real(start) for start in joined.breaks]
        self.frame_rate = min(stretch.file.frame_rate * stretch.part.factor for stretch in self._stretches)
        self.duration = self._real(self._played_length()) if self.files[-1].duration else None
        check_length(str(self), self.duration or 0.0)
        self._readers: set[Prefetch[Frame]] = set()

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
        return len(self._stretches) == 1 and self._stretches[0].part.factor == 1

    def frames(self, start: float = 0.0, end: float | None = None, max_rate: float | None = None) -> Iterator[Frame]:
        """The frames with `start <= time < end`, decoded ahead on another thread. Calls are independent.

        With `max_rate`, every n-th frame is kept, for the whole number n that comes nearest to that rate.
        """
        reader = Prefetch(self._frames(start, math.inf if end is None else end, max_rate), QUEUED_FRAMES)
        self._readers.add(reader)
        try:
            yield from reader
        finally:
            reader.close()
            self._readers.discard(reader)

    def sound(self, start: float = 0.0, end: float | None = None, stereo: bool = False) -> Generator[Block, None, None]:
        """The sound from `start` to `end`, at the speed of life. Damage and silent chapters leave gaps."""
        for stretch, first, last in self._between(start, math.inf if end is None else end):
            file, factor = stretch.file, stretch.part.factor
            own = [other for other in self._stretches if other.file is file]
            if not file.has_sound or factor < 1:
                continue
            if _slowed_with_the_pictures(file, [other.part for other in own]):
                blocks = read_track(file.path, file.origin, first, last, stereo)
                quick = (Block(stretch.real(block.time), block.samples, round(block.rate * factor)) for block in blocks)
                yield from quick if factor == 1 else resampled(quick, file.sound_rate)
            else:
                first, last = (stretch.real(time) - own[0].at for time in (first, last))
                for block in read_track(file.path, file.origin, first, last, stereo):
                    yield block._replace(time=own[0].at + block.time)

    def _frames(self, start: float, end: float, max_rate: float | None) -> Generator[Frame | None, None, None]:
        for stretch, first, last in self._between(start, end):
            rate = max_rate and max_rate / stretch.part.factor
            with closing(stretch.file.frames(first, last, rate, self.size_wh)) as frames:
                for frame in frames:
                    if frame:
                        frame.time = stretch.real(frame.time)
                    yield frame

    def _between(self, start: float, end: float) -> Iterator[tuple[Stretch, float, float]]:
        """The stretches that reach into that time, each with the seconds of its file that do."""
        for stretch in self._stretches:
            first, last = stretch.played(start), stretch.played(end)
            if last - first > ROUNDING_SECONDS:
                yield stretch, first, last

    def _real(self, played: float) -> float:
        return real_seconds(self.slow_motion, played)

    def _played_length(self) -> float:
        length = self.starts[-1] + (self.files[-1].duration or 0.0)
        if self.slow_motion and (begins := self.slow_motion[-1].start) >= length:
            raise InputError(
                f"{self} ends at {minutes(length)}, before the slow motion at {minutes(begins)}. "
                "Give the times that a player shows.",
                cause="bad_slow_motion",
            )
        return length


def _slowed_with_the_pictures(file: VideoFile, parts: Sequence[SlowMotion]) -> bool:
    """Phones slow the sound too. An editor may not, and then it lasts only as long as the scene really did."""
    if not file.duration or not file.sound_seconds:
        return True
    return file.sound_seconds >= (file.duration + real_seconds(parts, file.duration)) / 2
