"""A video as short reels of JPEG frames with their true times.

A browser's own player knows few codecs, and cannot say which frame it shows. These are the frames that the judge saw.
"""

import math
import threading
from collections import deque
from collections.abc import Iterator
from typing import Any

from referee.media import Frame, Video
from referee.media.files.video_file import ROUNDING_SECONDS
from referee.media.jpeg import pack, to_jpeg

#: Short enough for the first frame to come at once, and long enough that stepping seldom waits.
REEL_S = 0.5
#: Fills a laptop's screen, and two cores encode it faster than it plays.
LONG_SIDE_PX = 1280
JPEG_QUALITY = 88
#: A whole file's last frame lies within this of the length in its header.
TAIL_S = 1.0


class Film:
    """Threads may share it. Close it after use, which closes the video."""

    def __init__(self, video: Video) -> None:
        self.video = video
        self._lock = threading.Lock()
        self._last_time = self._find_last_time()
        # Where the decoder stands, so that playing on does not go back to a key frame for every reel.
        self._frames: Iterator[Frame] = iter(())
        self._ahead: Frame | None = None
        self._next_reel: int | None = None

    def close(self) -> None:
        self.video.close()

    def describe(self) -> dict[str, Any]:
        width, height = self.video.size_wh
        return {"width": width, "height": height, "last_frame_at": self._last_time, "reel_s": REEL_S}

    def reel(self, number: int) -> bytes:
        """The frames from `number * REEL_S` seconds on, packed."""
        pictures = []
        with self._lock:
            if number <= _reel_of(self._last_time):
                if number != self._next_reel:
                    self._frames = self.video.frames(number * REEL_S)
                    self._ahead = next(self._frames, None)
                self._next_reel = None
                while self._ahead and _reel_of(self._ahead.time) <= number:
                    pictures.append((self._ahead.time, to_jpeg(self._ahead, LONG_SIDE_PX, JPEG_QUALITY)))
                    self._ahead = next(self._frames, None)
                self._next_reel = number + 1
        return pack(pictures)

    def _find_last_time(self) -> float:
        """A file that breaks off, or that states no length, is read through."""
        for start in (max((self.video.duration or 0) - TAIL_S, 0), 0):
            if last := deque(self.video.frames(start), maxlen=1):
                return last[0].time
        return 0.0


def _reel_of(time: float) -> int:
    return math.floor((time + ROUNDING_SECONDS) / REEL_S)
