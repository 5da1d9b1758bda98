"""Frames as they happen: from a camera, which cannot wait for its reader, or from a file played at its own speed."""

import math
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Protocol

import cv2

from referee.errors import InputError
from referee.media.audio import Block
from referee.media.devices.cameras import Camera, find_camera
from referee.media.devices.stream import Stream
from referee.media.devices.stream_audio import Soundtrack
from referee.media.files.game_video import Video
from referee.media.frame import Frame

#: A reader this far behind gets fewer of the frames in which nothing moves.
BEHIND_S = 0.5
#: A reader this far behind loses the oldest frames.
FURTHEST_BEHIND_S = 6.0
#: Still frames are kept this often, which is too often to pass for a gap in the video.
STILL_EVERY_S = 0.2
#: Something moves if this many of a thumbnail's pixels change. A fingertip covers more.
MOVING_PIXELS = 3
#: A pixel has changed if it differs by this many levels.
MOVING_LEVELS = 10
#: A camera that is silent for this long has dropped.
SILENT_S = 2.0
#: One that has dropped is tried again this often.
RETRY_S = 0.5
#: A camera may begin with a burst of what it had buffered. Only a recording gets further ahead, and is held back.
BURST_S = 3.0
#: A recording can wait for its reader, and does so before any frame would be shed.
WAITING_FRAMES = 3
#: How long after it was taken a picture arrives, and give or take how much. These are typical values, not measured.
DEVICE_DELAY_S, STREAM_DELAY_S = (0.08, 0.06), (0.25, 0.2)
#: A camera's clock loses at most this share against the computer's.
DRIFT = 0.001
UNMUTE = "Switch the sound on in its app, or choose a --microphone"


class Source(Protocol):
    """`latest` is the newest frame, even if the reader has not come to it. `path` is set for a file.

    `time_of` is known to within `skew` seconds either way. `sound` is set for a camera that sends its own.
    """

    name: str
    path: Path | None
    latest: Frame | None
    skew: float
    sound: Soundtrack | None

    @property
    def warnings(self) -> Sequence[str]:
        """The damage that was met in a file."""

    @property
    def frame_rate(self) -> float: ...

    @property
    def ended(self) -> bool: ...

    @property
    def lost(self) -> str | None:
        """Why there are no pictures just now, with the remedy."""

    @property
    def now(self) -> float:
        """The time of the frame that the reader would have if it kept up."""

    def time_of(self, moment: float) -> float:
        """The time of the frame that shows that moment of `time.monotonic`."""

    def next(self, patience: float) -> Frame | None:
        """The next frame, or None if there is none within that many seconds."""

    def rewind(self, hurry_until: float = 0.0) -> None:
        """Start a file again, without waiting for its frames before that time. A camera carries on."""

    def close(self) -> None: ...


def open_source(wanted: str, max_rate: float) -> Source:
    """A camera by its number, name or URL, or a video file. Raises InputError if it gives no pictures."""
    is_file = not wanted.isdecimal() and "://" not in wanted and Path(wanted).is_file()
    camera = None if is_file else find_camera(wanted)
    return Capture(camera, max_rate) if camera else Playback(Path(wanted), max_rate)


def is_idle(frame: Frame, last: Frame) -> bool:
    """Whether a frame can be left out, because it comes soon after the last one kept and nothing has moved."""
    if frame.time - last.time >= STILL_EVERY_S or frame.size_wh != last.size_wh:
        return False
    return int((cv2.absdiff(frame.thumbnail(), last.thumbnail()) > MOVING_LEVELS).sum()) < MOVING_PIXELS


class Backlog:
    """The frames that a reader has yet to take. Threads may share it."""

    def __init__(self) -> None:
        self._frames: deque[Frame] = deque()
        self._filled = threading.Condition()

    def __len__(self) -> int:
        return len(self._frames)

    def put(self, frame: Frame) -> None:
        with self._filled:
            frames = self._frames
            if frames and frame.time - frames[0].time > BEHIND_S and is_idle(frame, frames[-1]):
                return
            frames.append(frame)
            while frame.time - frames[0].time > FURTHEST_BEHIND_S:
                frames.popleft()
            self._filled.notify()

    def take(self, patience: float) -> Frame | None:
        with self._filled:
            return self._frames.popleft() if self._filled.wait_for(lambda: self._frames, patience) else None


class Capture:
    """Reads a camera on its own thread, and connects again whenever it drops. The clock runs on through a drop."""

    path: Path | None = None
    warnings: Sequence[str] = ()
    latest: Frame | None = None

    def __init__(self, camera: Camera, max_rate: float) -> None:
        self.name, self._camera, self._max_rate = camera.name, camera, max_rate
        self._stream = Stream(camera, max_rate)
        self.sound = Soundtrack(camera.name, UNMUTE) if self._stream.has_sound else None
        self._backlog, self._closed = Backlog(), threading.Event()
        self._heard = time.monotonic()
        self._refusal: str | None = None
        self._delay, self.skew = STREAM_DELAY_S if camera.is_stream else DEVICE_DELAY_S
        self._epoch = self._heard
        self._thread = threading.Thread(target=self._run, name="capture", daemon=True)
        self._thread.start()

    @property
    def frame_rate(self) -> float:
        return self._stream.frame_rate

    @property
    def ended(self) -> bool:
        return not self._thread.is_alive() and not self._backlog

    @property
    def lost(self) -> str | None:
        if time.monotonic() - self._heard < SILENT_S or (self._stream.finite and self._backlog):
            return None
        return self._refusal or f"{self.name} sends no pictures. Check its cable, or its app and the Wi-Fi."

    @property
    def now(self) -> float:
        return self.latest.time if self.latest else 0.0

    def time_of(self, moment: float) -> float:
        return moment + self._delay - self._epoch

    def next(self, patience: float) -> Frame | None:
        return self._backlog.take(patience)

    def rewind(self, hurry_until: float = 0.0) -> None:
        pass

    def close(self) -> None:
        self._closed.set()
        self._stream.close()

    def _run(self) -> None:
        while True:
            with closing(self._stream):
                self._capture()
            if self._stream.finite or not self._reconnect():
                return

    def _capture(self) -> None:
        start, began, epoch = None, 0.0, math.inf
        for frame in self._stream:
            if start is None:
                began = time.monotonic()
                start = self.latest.time + began - self._heard if self.latest else 0.0
            if isinstance(frame, Block):
                if self.sound:
                    self.sound.put(frame._replace(time=frame.time + start))
                continue
            if self._closed.wait(frame.time - (time.monotonic() - began) - BURST_S):
                return
            while self._stream.finite and len(self._backlog) > WAITING_FRAMES:
                if self._closed.wait(1 / self.frame_rate):
                    return
            frame.time += start
            # Pictures are held up by varying amounts, so the promptest one tells when the camera's clock began.
            now = time.monotonic()
            self._epoch = epoch = min(now - frame.time, epoch + DRIFT * (now - self._heard))
            self.latest, self._heard, self._refusal = frame, now, None
            self._backlog.put(frame)
            if self.sound:
                self.sound.filmed(frame.time)

    def _reconnect(self) -> bool:
        while not self._closed.wait(RETRY_S):
            try:
                self._stream = Stream(self._camera, self._max_rate)
            except InputError as error:
                self._refusal = str(error)
            else:
                return True
        return False


class Playback:
    """A file at its own speed. It waits for a slow reader, who therefore sees the very frames that a fast one does."""

    latest: Frame | None = None
    lost: str | None = None
    sound: Soundtrack | None = None
    skew = 0.0
    _ahead: Frame | None
    _began: float | None
    _hurry_until: float

    def __init__(self, path: Path, max_rate: float) -> None:
        self._video, self._max_rate = Video(path), max_rate
        self.path: Path | None = path
        self.name, self.frame_rate, self.warnings = path.name, self._video.frame_rate, self._video.warnings
        self.rewind()

    @property
    def ended(self) -> bool:
        return self._ahead is None

    @property
    def now(self) -> float:
        if self._began is None:
            return self.latest.time if self.latest else 0.0
        return time.monotonic() - self._began

    def time_of(self, moment: float) -> float:
        return self.now + moment - time.monotonic()

    def next(self, patience: float) -> Frame | None:
        if (frame := self._ahead) is None:
            return None
        if self._began is None and frame.time >= self._hurry_until:
            self._began = time.monotonic() - frame.time
        if self._began is not None and (early := frame.time - self.now) > 0:
            time.sleep(min(early, patience))
            if early > patience:
                return None
        self.latest, self._ahead = frame, next(self._frames, None)
        return frame

    def hold(self) -> None:
        """Stop its clock until the next frame is asked for."""
        self._began = None

    def rewind(self, hurry_until: float = 0.0) -> None:
        self._video.close()
        self._frames = self._video.frames(max_rate=self._max_rate)
        self._ahead, self._hurry_until = next(self._frames, None), hurry_until
        self._began = self.latest = None

    def close(self) -> None:
        self._video.close()
