"""Join the chapters of a video: their order, when each begins, and where the filming was interrupted.

It goes by the pictures at the ends of each file. Names say nothing, and a file's date is often that of a copy.
"""

import filecmp
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise, permutations

import cv2
import numpy as np

from referee.errors import InputError, Notice
from referee.media.files.video_file import SHORTFALL_SECONDS, VideoFile
from referee.media.frame import Frame

#: An evening in a dashboard camera's files of three minutes. Each pair of chapters is compared.
MAX_CHAPTERS = 100
#: Pictures are compared at this size, whatever their own. A figure covers a few pixels.
SKETCH_WH = (96, 96)
#: A pixel has changed if it differs by this many levels.
CHANGED_LEVELS = 14
#: Two encodings of one picture differ in no more pixels than this.
NOISE_PIXELS = 4
#: Motion at a file's end is measured over this long. One frame's worth is less, unless frames were dropped.
MOTION_SECONDS = 0.2
#: A cut that is made without encoding again begins at the key frame before it, which is at most this early.
OVERLAP_SECONDS = 10.0
#: An overlap is checked at this many of its moments.
PROBES = 5
#: Of two cuts that both fit, one is no cut at all if this many times more pixels change at it.
PLAINLY_WORSE = 2

Sketches = list[tuple[float, np.ndarray]]


@dataclass(frozen=True)
class Joined:
    """Files in order, and when each starts in a player's seconds. The `breaks` follow an interruption."""

    files: list[VideoFile]
    starts: list[float]
    breaks: list[float] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Ends:
    """How a file begins and ends."""

    def __init__(self, file: VideoFile) -> None:
        self.file = file
        self._head, self._tail = _sketches(file.frames(0, MOTION_SECONDS)), _sketches(file.last_frames(MOTION_SECONDS))
        self.first, self.last = self._head[0][1], self._tail[-1][1]
        filmed = self._tail[-1][0] + 1 / file.frame_rate
        #: The end of a file that breaks off was lost, but its time passed.
        self.length = file.duration if file.duration and file.duration > filmed + SHORTFALL_SECONDS else filmed

    def step_to(self, other: "Ends") -> float:
        """How much changes from this file to the other, where 1 is the most that their own motion explains."""
        motion = max(_changed(self._tail[0][1], self.last), _changed(other.first, other._head[-1][1]))
        return _changed(self.last, other.first) / (motion + NOISE_PIXELS)

    def repeats(self, other: "Ends") -> bool:
        """Whether it is the other file, or a copy of it in another encoding."""
        if abs(self.length - other.length) > MOTION_SECONDS:
            return False
        alike = max(_changed(self.first, other.first), _changed(self.last, other.last)) <= NOISE_PIXELS
        return alike and (self.step_to(other) > 1 or filecmp.cmp(self.file.path, other.file.path, shallow=False))


def join(files: Sequence[VideoFile]) -> Joined:
    """The order given stands, unless the pictures prove another."""
    if len(files) == 1:
        return Joined(list(files), [0.0])
    if len(files) > MAX_CHAPTERS:
        raise InputError(f"{len(files)} files are given, and a game may have {MAX_CHAPTERS}. Join some of them first.")
    given = [Ends(file) for file in files]
    for one, other in combinations(given, 2):
        _check_pair(one, other)
    (chapters, sure), starts, breaks = _opened_loop(_in_order(given)), [0.0], []
    warnings: list[str] = []
    order = ", ".join(chapter.file.path.name for chapter in chapters)
    if not sure:
        said = f"The pictures fit more than one order. Is this the right one: {order}? If not, judge again in order."
        warnings.append(Notice(said, cause="chapters_unsure", order=order))
    elif chapters != given:
        said = f"The files were put in the order in which their pictures carry on: {order}."
        warnings.append(Notice(said, cause="chapters_sorted", order=order))
    for one, other in pairwise(chapters):
        start = one.length if one.step_to(other) <= 1 else _overlap(one, other)
        starts.append(round(starts[-1] + (start or one.length), 6))
        if start is None:
            breaks.append(starts[-1])
            said = (
                f"{other.file.path.name} does not carry on where {one.file.path.name} stops, so a round at that cut "
                "is for review. If the camera was not stopped there, a file is missing or out of order."
            )
            warnings.append(Notice(said, cause="chapters_apart", name=other.file.path.name))
    return Joined([chapter.file for chapter in chapters], starts, breaks, warnings)


def _check_pair(one: Ends, other: Ends) -> None:
    first, second = one.file.path, other.file.path
    if one.repeats(other):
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


def _in_order(given: list[Ends]) -> list[Ends]:
    """Runs of chapters that carry on from one another, in the order in which they were given."""
    steps = {(one, other): one.step_to(other) for one, other in permutations(given, 2)}
    as_given = set(pairwise(given))
    if all(steps[pair] <= 1 for pair in as_given):
        return given
    runs = [[chapter] for chapter in given]
    # A table at rest may look the same at several cuts. Then the order given decides.
    for one, other in sorted((pair for pair in steps if steps[pair] <= 1), key=lambda p: (p not in as_given, steps[p])):
        before = next((run for run in runs if run[-1] is one), None)
        after = next((run for run in runs if run[0] is other), None)
        if before and after and before is not after:
            before += after
            runs.remove(after)
    return [chapter for run in sorted(runs, key=lambda run: min(map(given.index, run))) for chapter in run]


def _opened_loop(chapters: list[Ends]) -> tuple[list[Ends], bool]:
    """If the last chapter also seems to lead to the first, the game begins at the worst cut. False if none is."""
    cuts = list(pairwise([chapters[-1], *chapters]))
    if any(one.step_to(other) > 1 for one, other in cuts):
        return chapters, True
    changes = [_changed(one.last, other.first) for one, other in cuts]
    *_, second, worst = sorted(changes)
    if worst <= PLAINLY_WORSE * second + NOISE_PIXELS:
        return chapters, False
    first = changes.index(worst)
    return chapters[first:] + chapters[:first], True


def _overlap(one: Ends, other: Ends) -> float | None:
    """When, in one file, the other begins, if it begins by repeating that file's end."""
    tail, head = _sketches(one.file.last_frames(OVERLAP_SECONDS)), _sketches(other.file.frames(0, OVERLAP_SECONDS))
    times = np.array([time for time, _ in head])

    def unlikeness(index: int) -> tuple[int, float]:
        probes = (tail[probe] for probe in np.linspace(index, len(tail) - 1, PROBES).astype(int))
        pairs = [(sketch, head[abs(times - (time - tail[index][0])).argmin()][1]) for time, sketch in probes]
        return max(_changed(*pair) for pair in pairs), sum(cv2.norm(*pair, cv2.NORM_L1) for pair in pairs)

    best = min(range(len(tail)), key=unlikeness)
    return tail[best][0] if unlikeness(best)[0] <= NOISE_PIXELS and tail[best][0] > 0 else None


def _sketches(frames: Iterable[Frame | None]) -> Sketches:
    return [(f.time, cv2.resize(f.thumbnail(), SKETCH_WH, interpolation=cv2.INTER_AREA)) for f in frames if f]


def _changed(one: np.ndarray, other: np.ndarray) -> int:
    """How many pixels differ, once the two pictures are as bright as each other."""
    evened = cv2.convertScaleAbs(one, alpha=(cv2.mean(other)[0] + 1) / (cv2.mean(one)[0] + 1))
    return int(np.count_nonzero(cv2.absdiff(evened, other) > CHANGED_LEVELS))
