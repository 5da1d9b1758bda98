"""Keeps a game's pictures and sound, on a thread of its own: the last rounds in memory, and on request all on disk."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Generic, TypeVar

from referee.errors import InputError
from referee.media import Block, Frame
from referee.media.devices.capture import is_idle
from referee.media.files.recorder import Recorder
from referee.media.jpegs import to_jpeg
from referee.record import VideoIdentity
from referee.rules import Round

#: Shows fingers on a figure, at a few milliseconds a frame.
LONG_SIDE_PX, JPEG_QUALITY = 960, 75
#: Everything is kept this long, by when it is known whether it belongs to a round.
RECENT_S = 20.0
#: The rounds before that: about a dozen in pictures, and more in sound.
KEPT_BYTES, KEPT_SOUND_BYTES = 48 * 1024 * 1024, 16 * 1024 * 1024
#: A round's slow motion shows the reach before its first attempt, and the hand leaving after its last.
MARGIN_S = 0.7
#: With no attempt seen, it shows this long after the flip. It never shows more than this.
LONGEST_S = 6.0
#: A round is heard from its flip, for as long as the slowest players think.
LONGEST_SOUND_S = 10.0
#: Beyond this many waiting frames, pictures are lost so that no verdict waits.
QUEUED_FRAMES = 90

Picture = tuple[float, bytes]
Span = tuple[float, float]
Item = TypeVar("Item", Picture, Block)


def span_of(played: Round) -> Span:
    """The seconds that decide a round."""
    if not played.attempts:
        return played.revealed_at, played.revealed_at + LONGEST_S
    end = played.attempts[-1].at + MARGIN_S
    return max(played.attempts[0].at - MARGIN_S, end - LONGEST_S), end


def sound_span_of(played: Round) -> Span:
    """The seconds in which a shout would count, understood or not."""
    last = played.revealed_at + LONGEST_SOUND_S
    end = min(played.closed_at or last, max([last, *(attempt.at for attempt in played.attempts)])) + MARGIN_S
    return max(played.revealed_at - MARGIN_S, end - 2 * LONGEST_SOUND_S, 0), end


def _bytes(item: Picture | Block) -> int:
    return item.samples.nbytes if isinstance(item, Block) else len(item[1])


class _Shelf(Generic[Item]):
    """Timed items: all the recent ones, and as many of those in a round's span as fit. Threads may share it."""

    def __init__(self, span: Callable[[Round], Span], room_bytes: int) -> None:
        self._span, self._free = span, room_bytes
        self._recent: deque[Item] = deque()
        self._kept: deque[Item] = deque()
        self._lock = threading.Lock()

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

    def of(self, played: Round) -> list[Item]:
        """What is left of that round."""
        start, end = self._span(played)
        with self._lock:
            return [item for item in self._kept + self._recent if start <= item[0] <= end]


class Footage:
    """`trouble` says why the video is no longer saved. Close it after use."""

    def __init__(self, video: VideoIdentity | None, with_sound: bool = False) -> None:
        self.trouble: str | None = None
        self.pictures = _Shelf[Picture](span_of, KEPT_BYTES)
        self.sound = _Shelf[Block](sound_span_of, KEPT_SOUND_BYTES)
        self._recorder = Recorder(video.path, with_sound, video.mark or "") if video else None
        self._rounds: Sequence[Round] = ()
        self._frames: queue.Queue[tuple[Frame, Sequence[Block]] | None] = queue.Queue(QUEUED_FRAMES)
        self._thread = threading.Thread(target=self._work, name="footage", daemon=True)
        self._thread.start()

    def add(self, frame: Frame, latest_rounds: Sequence[Round], sound: Sequence[Block] = ()) -> None:
        self._rounds = latest_rounds
        for block in sound:
            self.sound.put(block, latest_rounds)
        with suppress(queue.Full):
            self._frames.put_nowait((frame, sound))

    def close(self) -> None:
        self._frames.put(None)
        self._thread.join()
        if self._recorder:
            self._recorder.close()

    def _work(self) -> None:
        last = None
        for frame, sound in iter(self._frames.get, None):
            if not (last and is_idle(frame, last)):
                last = frame
                self.pictures.put((frame.time, to_jpeg(frame, LONG_SIDE_PX, JPEG_QUALITY)), self._rounds)
            if self._recorder and not self.trouble:
                try:
                    self._recorder.write(frame, sound)
                except InputError as error:
                    self.trouble = str(error)
