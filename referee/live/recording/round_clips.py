"""Reads the excerpts of a live game that was not filmed whole as one video."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import median

from referee.live.setup.plan import rounds_beside
from referee.media import Cut, Frame, Video
from referee.media.files.container import open_container
from referee.media.files.video_file import ROUNDING_S
from referee.pipeline.videos import open_video
from referee.record import Record


class RoundClipsVideo(Video):
    """It has the game's clock, but frames only around each round. Its gaps are not reported as damage."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.warnings = []
        with open_container(path) as container:
            stamps = (float(p.pts * p.time_base) for p in container.demux(video=0) if p.pts is not None and p.time_base)
            self._times = sorted(stamp - self.files[0].origin for stamp in stamps)
        if gaps := [later - earlier for earlier, later in pairwise(self._times[1:])]:
            self.frame_rate = 1 / median(gaps)

    def __str__(self) -> str:
        return "The game"

    @property
    def as_filmed(self) -> bool:
        return False

    def frames(self, start: float = 0.0, end: float | None = None, max_rate: float | None = None) -> Iterator[Frame]:
        """Start at the next stored frame, since a seek into a gap would go back to the start of the file."""
        first = self._first_from(start)
        return iter(()) if first is None else super().frames(first, end, max_rate)

    def narrowed(self, cuts: Iterable[Cut]) -> list[Cut]:
        """The cuts that have pictures, each from its first one. The last is held until the cut ends."""
        firsts = ((cut, self._first_from(cut.start)) for cut in cuts)
        return [replace(cut, start=first) for cut, first in firsts if first is not None and first < cut.end]

    def _first_from(self, start: float) -> float | None:
        index = bisect_left(self._times, start - ROUNDING_S)
        return self._times[index] if index < len(self._times) else None


def has_footage(path: Path, record: Record) -> bool:
    return bool(record.video) or rounds_beside(path).exists()


def open_footage(path: Path, record: Record, given: Sequence[Path] = ()) -> Video:
    """As `open_video`, but a record that names no video may have its rounds beside it."""
    kept = rounds_beside(path)
    if not record.video and list(given) in ([], [kept]) and kept.exists():
        return RoundClipsVideo(kept)
    return open_video(path, record, given)
