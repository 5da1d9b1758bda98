"""Keeps pictures of a game, on a thread of its own: the last rounds in memory, and on request all of it on disk."""

import queue
import threading
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from referee.errors import InputError
from referee.media import Frame
from referee.media.capture import is_idle
from referee.media.jpegs import to_jpeg
from referee.media.recorder import Recorder
from referee.rules import Round

#: Shows fingers on a figure, at a few milliseconds a frame.
LONG_SIDE_PX, JPEG_QUALITY = 960, 75
#: Every picture is kept this long, by when it is known whether it belongs to a round.
RECENT_S = 20.0
#: The rounds before that, about a dozen.
KEPT_BYTES = 48 * 1024 * 1024
#: A round's slow motion shows the reach before its first attempt, and the hand leaving after its last.
MARGIN_S = 0.7
#: With no attempt seen, it shows this long after the flip. It never shows more than this.
LONGEST_S = 6.0
#: Beyond this many waiting frames, pictures are lost so that no verdict waits.
QUEUED_FRAMES = 90

Picture = tuple[float, bytes]


def span_of(played: Round) -> tuple[float, float]:
    """The seconds that decide a round."""
    if not played.attempts:
        return played.revealed_at, played.revealed_at + LONGEST_S
    end = played.attempts[-1].at + MARGIN_S
    return max(played.attempts[0].at - MARGIN_S, end - LONGEST_S), end


class Footage:
    """`trouble` says why the video is no longer saved. Close it after use."""

    def __init__(self, video: Path | None) -> None:
        self.trouble: str | None = None
        self._recorder = Recorder(video) if video else None
        self._recent: deque[Picture] = deque()
        self._kept: deque[Picture] = deque()
        self._kept_bytes = 0
        self._spans: list[tuple[float, float]] = []
        self._lock = threading.Lock()
        self._frames: queue.Queue[Frame | None] = queue.Queue(QUEUED_FRAMES)
        self._thread = threading.Thread(target=self._work, name="footage", daemon=True)
        self._thread.start()

    def add(self, frame: Frame, latest_rounds: Iterable[Round]) -> None:
        self._spans = [span_of(played) for played in latest_rounds]
        with suppress(queue.Full):
            self._frames.put_nowait(frame)

    def of(self, played: Round) -> list[Picture]:
        """What is left of a round's deciding seconds."""
        start, end = span_of(played)
        with self._lock:
            return [picture for picture in (*self._kept, *self._recent) if start <= picture[0] <= end]

    def close(self) -> None:
        self._frames.put(None)
        self._thread.join()
        if self._recorder:
            self._recorder.close()

    def _work(self) -> None:
        last = None
        while frame := self._frames.get():
            if not (last and is_idle(frame, last)):
                last = frame
                self._keep((frame.time, to_jpeg(frame, LONG_SIDE_PX, JPEG_QUALITY)))
            if self._recorder and not self.trouble:
                try:
                    self._recorder.write(frame)
                except InputError as error:
                    self.trouble = str(error)

    def _keep(self, picture: Picture) -> None:
        with self._lock:
            self._recent.append(picture)
            while picture[0] - self._recent[0][0] > RECENT_S:
                time, jpeg = old = self._recent.popleft()
                if any(start <= time <= end for start, end in self._spans):
                    self._kept.append(old)
                    self._kept_bytes += len(jpeg)
            while self._kept_bytes > KEPT_BYTES:
                self._kept_bytes -= len(self._kept.popleft()[1])
