"""Buffers the last rounds' video and audio in memory, and writes the game or its excerpts to disk, on threads."""

import math
import queue
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Lock, Thread
from typing import Generic, TypeVar

from referee.errors import InputError
from referee.media import Block, Frame
from referee.media.devices.capture import is_idle
from referee.media.files.recorder import Recorder
from referee.media.frame import from_jpeg, to_jpeg
from referee.record import VideoIdentity
from referee.rules import Round

#: Enough to show fingers on a figure, at a few milliseconds a frame.
LONG_SIDE_PX, JPEG_QUALITY = 960, 75
#: Everything is kept this long, by when it is known whether it belongs to a round.
RECENT_S = 20.0
#: The memory for older rounds: about a dozen in video, and more in audio.
KEPT_BYTES, KEPT_SOUND_BYTES = 64 * 1024 * 1024, 16 * 1024 * 1024
#: A round's slow motion shows the reach before its first attempt, and the hand leaving after its last.
MARGIN_S = 0.7
#: With no attempt seen, it shows this long after the flip. It never shows more than this.
LONGEST_S = 6.0
#: A round is heard from its flip, for as long as the slowest players think.
LONGEST_SOUND_S = 10.0
#: Beyond this many queued frames, frames are dropped so that no verdict is delayed.
QUEUED_FRAMES = 90

Picture = tuple[float, bytes]
Span = tuple[float, float]
Jobs = queue.Queue[Callable[[], None] | None]
Item = TypeVar("Item", Picture, Block)


def span_of(played: Round) -> Span:
    """The seconds that decide a round."""
    if not played.attempts:
        return played.revealed_at, played.revealed_at + LONGEST_S
    end = played.attempts[-1].at + MARGIN_S
    return max(played.attempts[0].at - MARGIN_S, end - LONGEST_S), end


def kept_span_of(played: Round) -> Span:
    """The seconds that decide a round, extended back to its flip."""
    start, end = span_of(played)
    return max(min(start, played.revealed_at - MARGIN_S), end - LONGEST_SOUND_S, 0), end


def sound_span_of(played: Round) -> Span:
    """The seconds in which a shout would count, understood or not."""
    last = played.revealed_at + LONGEST_SOUND_S
    end = min(played.closed_at or last, max([last, *(attempt.at for attempt in played.attempts)])) + MARGIN_S
    return max(played.revealed_at - MARGIN_S, end - 2 * LONGEST_SOUND_S, 0), end


def _bytes(item: Picture | Block) -> int:
    return item.samples.nbytes if isinstance(item, Block) else len(item[1])


class _RoundBuffer(Generic[Item]):
    """A thread-safe buffer of all recent items, and of as many older ones within a round's span as fit."""

    def __init__(self, span: Callable[[Round], Span], room_bytes: int) -> None:
        self._span, self._free = span, room_bytes
        self._recent: deque[Item] = deque()
        self._kept: deque[Item] = deque()
        self._lock = Lock()

    def put(self, item: Item, rounds: Sequence[Round]) -> None:
        with self._lock:
            self._recent.append(item)
            while item[0] - self._recent[0][0] > RECENT_S:
                old = self._recent.popleft()
                if any(start <= old[0] <= end for start, end in map(self._span, rounds)):
                    self._kept.append(old)
                    self._free -= _bytes(old)
            while self._free < 0:
                self._free += _bytes(self._kept.popleft())

    def of(self, played: Round, span: Span | None = None) -> list[Item]:
        """The buffered items of that round, or of `span`."""
        start, end = span or self._span(played)
        with self._lock:
            return [item for item in self._kept + self._recent if start <= item[0] <= end]


class Footage:
    """Saves the whole `video`, or else each round's seconds in `excerpts`. Close it after use.

    `problem` says why nothing more is saved.
    """

    def __init__(self, video: VideoIdentity | None, with_sound: bool = False, excerpts: Path | None = None) -> None:
        self.problem: str | None = None
        self.pictures = _RoundBuffer[Picture](kept_span_of, KEPT_BYTES)
        self.sound = _RoundBuffer[Block](sound_span_of, KEPT_SOUND_BYTES)
        self._recorder = Recorder(video.path, with_sound, video.mark or "") if video else None
        self._excerpts, self._with_sound, self._saved_flip = excerpts, with_sound, -math.inf
        self._rounds: Sequence[Round] = ()
        self._last: Frame | None = None
        # An excerpt takes seconds to write. Uncompressed frames that waited behind it would fill the memory.
        self._frame_jobs, self._excerpt_jobs = Jobs(QUEUED_FRAMES), Jobs()
        queues = self._frame_jobs, self._excerpt_jobs
        self._threads = {jobs: Thread(target=self._work, args=(jobs,), name="footage", daemon=True) for jobs in queues}
        for thread in self._threads.values():
            thread.start()

    @property
    def frame_wh(self) -> tuple[int, int] | None:
        return self._last.size_wh if self._last else None

    def take_over(self, earlier: "Footage") -> None:
        """Adopt the buffers of the same game's earlier footage."""
        self.pictures, self.sound = earlier.pictures, earlier.sound
        self._last, self._saved_flip = earlier._last, earlier._saved_flip

    def add(self, frame: Frame, latest_rounds: Sequence[Round], sound: Sequence[Block] = ()) -> None:
        self._rounds = latest_rounds
        for block in sound:
            self.sound.put(block, latest_rounds)
        with suppress(queue.Full):
            self._frame_jobs.put_nowait(partial(self._take, frame, sound))

    def save(self, announced: Sequence[Round], now: float = math.inf) -> None:
        """Append to the excerpts each round whose span has ended."""
        for played in (played for played in announced if self._excerpts and played.revealed_at > self._saved_flip):
            if span_of(played)[1] > now:
                return
            self._saved_flip = played.revealed_at
            self._frame_jobs.put(partial(self._excerpt_jobs.put, partial(self._save, played)))  # After its last frame.

    def wait(self) -> None:
        """Block until the queued work is on disk."""
        for jobs in self._threads:
            jobs.join()

    def close(self) -> None:
        for jobs, thread in self._threads.items():
            jobs.put(None)
            thread.join()
        if self._recorder:
            self._recorder.close()

    def _work(self, jobs: Jobs) -> None:
        for job in iter(jobs.get, None):
            try:
                job()
            except InputError as error:
                self.problem = str(error)
            finally:
                jobs.task_done()
        jobs.task_done()

    def _take(self, frame: Frame, sound: Sequence[Block]) -> None:
        if not (self._last and is_idle(frame, self._last)):
            self._last = frame
            self.pictures.put((frame.time, to_jpeg(frame, LONG_SIDE_PX, JPEG_QUALITY)), self._rounds)
        if self._recorder and not self._excerpts and not self.problem:
            self._recorder.write(frame, sound)

    def _save(self, played: Round) -> None:
        """Write a round's excerpt at the camera's resolution, to which the record's positions refer."""
        pictures, sound = self.pictures.of(played), deque(self.sound.of(played))
        if not (pictures and self._last and self._excerpts) or self.problem:
            return
        self._recorder = self._recorder or Recorder(self._excerpts, self._with_sound)
        for time, jpeg in pictures:
            due = [sound.popleft() for block in list(sound) if block.time <= time or time == pictures[-1][0]]
            self._recorder.write(from_jpeg(jpeg, self._last.size_wh, time), due)
