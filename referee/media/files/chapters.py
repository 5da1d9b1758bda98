"""Join the chapters of a video: their order, when each begins, and where the filming was interrupted.

Only the frames at the ends of each file are used. Names are unreliable, and a file's date is often that of a copy.
"""

import filecmp
from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise, permutations
from typing import NamedTuple

import cv2
import numpy as np

from referee.errors import InputError, Notice
from referee.media.files.container import MAX_SHORTFALL_S
from referee.media.files.video_file import VideoFile
from referee.media.frame import Frame

MAX_CHAPTERS = 100  # Five hours in a dashcam's three-minute files. Every pair of chapters is compared.
THUMBNAIL_WH = (96, 96)  # Frames are compared at this size, at which a figure covers a few pixels.
CHANGED_LEVELS = 14  # A pixel has changed if it differs by more grey levels than this.
NOISE_PIXELS = 4  # Two encodings of one frame differ in no more pixels than this.
MOTION_S = 0.2  # Motion at a file's end is measured over this long, which allows for dropped frames.
MAX_OVERLAP_S = 10.0  # A file cut without re-encoding begins at the previous key frame, at most this much earlier.
OVERLAP_PROBES = 5  # How many frames of an overlap are compared.
MISMATCH_RATIO = 2  # A join is false if this many times more pixels change at it than at any other.

Thumbnails = list[tuple[float, np.ndarray]]


class Chapters(NamedTuple):
    """Files in order, and when each starts in playback seconds. `breaks` are the starts after an interruption."""

    files: list[VideoFile]
    starts: list[float]
    breaks: Sequence[float] = ()
    warnings: Sequence[str] = ()


class Chapter:
    """A file with thumbnails of its first and last frames."""

    def __init__(self, file: VideoFile) -> None:
        self.file = file
        self._head, self._tail = _thumbnails(file.frames(0, MOTION_S)), _thumbnails(file.last_frames(MOTION_S))
        self.first, self.last = self._head[0][1], self._tail[-1][1]
        filmed = self._tail[-1][0] + 1 / file.frame_rate
        # A truncated file still took the time that its header states.
        self.length = file.duration if file.duration and file.duration > filmed + MAX_SHORTFALL_S else filmed

    def jump_to(self, other: "Chapter") -> float:
        """The change from this file's end to the other's start. Up to 1, the motion in them explains it."""
        motion = max(_changed(self._tail[0][1], self.last), _changed(other.first, other._head[-1][1]))
        return _changed(self.last, other.first) / (motion + NOISE_PIXELS)

    def duplicates(self, other: "Chapter") -> bool:
        """Whether it is the other file, or a copy of it in another encoding."""
        if abs(self.length - other.length) > MOTION_S:
            return False
        alike = max(_changed(self.first, other.first), _changed(self.last, other.last)) <= NOISE_PIXELS
        return alike and (self.jump_to(other) > 1 or filecmp.cmp(self.file.path, other.file.path, shallow=False))


def join_chapters(files: Sequence[VideoFile]) -> Chapters:
    """The given order is kept, unless the frames prove another."""
    if len(files) == 1:
        return Chapters(list(files), [0.0])
    if len(files) > MAX_CHAPTERS:
        raise InputError(f"{len(files)} files are given, and a game may have {MAX_CHAPTERS}. Join some of them first.")
    given = [Chapter(file) for file in files]
    for one, other in combinations(given, 2):
        _check_pair(one, other)
    (chapters, sure), starts, breaks = _break_cycle(_in_order(given)), [0.0], []
    warnings: list[str] = []
    order = ", ".join(chapter.file.path.name for chapter in chapters)
    if not sure:
        text = f"The pictures fit more than one order. Is this the right one: {order}? If not, judge again in order."
        warnings.append(Notice(text, cause="chapters_unsure", order=order))
    elif chapters != given:
        text = f"The files were put in the order in which their pictures carry on: {order}."
        warnings.append(Notice(text, cause="chapters_sorted", order=order))
    for one, other in pairwise(chapters):
        start = one.length if one.jump_to(other) <= 1 else _overlap(one, other)
        starts.append(round(starts[-1] + (start or one.length), 6))
        if start is None:
            breaks.append(starts[-1])
            text = (
                f"{other.file.path.name} does not carry on where {one.file.path.name} stops, so a round at that cut "
                "is for review. If the camera was not stopped there, a file is missing or out of order."
            )
            warnings.append(Notice(text, cause="chapters_apart", name=other.file.path.name))
    return Chapters([chapter.file for chapter in chapters], starts, breaks, warnings)


def _check_pair(one: Chapter, other: Chapter) -> None:
    first, second = one.file.path, other.file.path
    if one.duplicates(other):
        twice = f"{first} is given twice" if first == second else f"{first} and {second} are the same video"
        raise InputError(f"{twice}. Give each chapter once.", cause="same_chapter")
    (width, height), (other_width, other_height) = one.file.size_wh, other.file.size_wh
    if (width - height) * (other_width - other_height) < 0:
        upright, sideways = (first, second) if width < height else (second, first)
        raise InputError(
            f"{upright} is filmed upright and {sideways} sideways, so the seats are not in the same places. "
            "Judge each by itself, or turn one of them.",
            cause="turned_chapter",
        )


def _in_order(given: list[Chapter]) -> list[Chapter]:
    """Link chapters that continue one another into runs. The runs stay in the order given."""
    jumps = {(one, other): one.jump_to(other) for one, other in permutations(given, 2)}
    as_given = set(pairwise(given))
    if all(jumps[pair] <= 1 for pair in as_given):
        return given
    runs = [[chapter] for chapter in given]
    # A table at rest may look the same at several joins. Then the order given decides.
    for one, other in sorted((pair for pair in jumps if jumps[pair] <= 1), key=lambda p: (p not in as_given, jumps[p])):
        before = next((run for run in runs if run[-1] is one), None)
        after = next((run for run in runs if run[0] is other), None)
        if before and after and before is not after:
            before += after
            runs.remove(after)
    return [chapter for run in sorted(runs, key=lambda run: min(map(given.index, run))) for chapter in run]


def _break_cycle(chapters: list[Chapter]) -> tuple[list[Chapter], bool]:
    """If the last chapter also fits before the first, start at the worst join. False if none is clearly worst."""
    joins = list(pairwise([chapters[-1], *chapters]))
    if any(one.jump_to(other) > 1 for one, other in joins):
        return chapters, True
    changes = [_changed(one.last, other.first) for one, other in joins]
    *_, second, worst = sorted(changes)
    if worst <= MISMATCH_RATIO * second + NOISE_PIXELS:
        return chapters, False
    first = changes.index(worst)
    return chapters[first:] + chapters[:first], True


def _overlap(one: Chapter, other: Chapter) -> float | None:
    """The time in `one` at which `other` begins, if `other` repeats the end of `one`."""
    tail, head = _thumbnails(one.file.last_frames(MAX_OVERLAP_S)), _thumbnails(other.file.frames(0, MAX_OVERLAP_S))
    times = np.array([time for time, _ in head])

    def difference(index: int) -> tuple[int, float]:
        probes = (tail[probe] for probe in np.linspace(index, len(tail) - 1, OVERLAP_PROBES).astype(int))
        pairs = [(image, head[abs(times - (time - tail[index][0])).argmin()][1]) for time, image in probes]
        return max(_changed(*pair) for pair in pairs), sum(cv2.norm(*pair, cv2.NORM_L1) for pair in pairs)

    best = min(range(len(tail)), key=difference)
    return tail[best][0] if difference(best)[0] <= NOISE_PIXELS and tail[best][0] > 0 else None


def _thumbnails(frames: Iterable[Frame | None]) -> Thumbnails:
    return [(f.time, cv2.resize(f.thumbnail(), THUMBNAIL_WH, interpolation=cv2.INTER_AREA)) for f in frames if f]


def _changed(one: np.ndarray, other: np.ndarray) -> int:
    """How many pixels differ, after matching the brightness of the two pictures."""
    matched = cv2.convertScaleAbs(one, alpha=(cv2.mean(other)[0] + 1) / (cv2.mean(one)[0] + 1))
    return int(np.count_nonzero(cv2.absdiff(matched, other) > CHANGED_LEVELS))
