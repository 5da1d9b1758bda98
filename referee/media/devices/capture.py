"""Live frame sources: a camera, which cannot wait for its reader, or a file played in real time."""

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
from referee.media.devices.microphone import CameraAudio
from referee.media.devices.stream import Stream
from referee.media.files.video import Video
from referee.media.frame import Frame

DROP_IDLE_LAG_S = 0.5  # A reader this far behind gets fewer of the frames in which nothing moves.
MAX_LAG_S = 6.0  # A reader this far behind loses the oldest frames.
IDLE_INTERVAL_S = 0.2  # Idle frames are kept this often, so that they do not look like a gap in the video.
MOVING_PIXELS = 3  # There is motion if this many thumbnail pixels change. A fingertip covers more.
MOVING_LEVELS = 10  # A pixel has changed if it differs by more grey levels than this.
LOST_AFTER_S = 2.0  # A camera that sends nothing for this long is reported as lost.
RETRY_S = 0.5  # The interval between attempts to reconnect.
MAX_BURST_S = 3.0  # A camera may begin with this much buffered video. Only a recording gets further ahead, and waits.
RECORDING_BACKLOG = 3  # A recording waits for its reader once this many frames are queued, so none is dropped.
DEVICE_LATENCY_S, STREAM_LATENCY_S = (0.08, 0.06), (0.25, 0.2)  # With their uncertainty. Typical values, not measured.
MAX_DRIFT = 0.001  # A camera's clock is slower than the computer's by at most this share.
UNMUTE = "Switch the sound on in its app, or choose a --microphone"


class Source(Protocol):
    """`latest` is the newest frame, even if it has not been read. `path` is set for a file, with `warnings` of damage.

    `time_of` is accurate to `skew` seconds either way. `sound` is set for a camera that sends its own.
    """

    name: str
    path: Path | None = None
    latest: Frame | None = None
    sound: CameraAudio | None = None
    warnings: Sequence[str] = ()
    skew: float = 0.0

    @property
    def frame_rate(self) -> float: ...

    @property
    def ended(self) -> bool: ...

    @property
    def lost(self) -> str | None:
        """Why there are no frames just now, with the remedy."""

    @property
    def now(self) -> float:
        """The time of the frame that the reader would have if it kept up."""

    def time_of(self, moment: float, /) -> float:
        """The time of the frame that shows that moment of `time.monotonic`."""

    def next(self, timeout: float, /) -> Frame | None:
        """The next frame, or None if there is none within that many seconds."""

    def rewind(self, fast_forward_to: float = 0.0, /) -> None:
        """Restart a file, giving the frames before that time without waiting. A camera ignores this."""
        return

    def close(self) -> None: ...


def open_source(wanted: str, max_rate: float) -> Source:
    """A camera by its number, name or URL, or a video file. Raises InputError if it gives no pictures."""
    is_file = not wanted.isdecimal() and "://" not in wanted and Path(wanted).is_file()
    camera = None if is_file else find_camera(wanted)
    return Capture(camera, max_rate) if camera else Playback(Path(wanted), max_rate)


def is_idle(frame: Frame, last: Frame) -> bool:
    """Whether a frame can be dropped, because it comes soon after the last one kept and nothing has moved."""
    if frame.time - last.time >= IDLE_INTERVAL_S or frame.size_wh != last.size_wh:
        return False
    return int((cv2.absdiff(frame.thumbnail(), last.thumbnail()) > MOVING_LEVELS).sum()) < MOVING_PIXELS


class Backlog:
    """The frames that have not been read yet. Thread-safe."""

    def __init__(self) -> None:
        self._frames: deque[Frame] = deque()
        self._not_empty = threading.Condition()

    def __len__(self) -> int:
        return len(self._frames)

    def put(self, frame: Frame) -> None:
        with self._not_empty:
            frames = self._frames
            if frames and frame.time - frames[0].time > DROP_IDLE_LAG_S and is_idle(frame, frames[-1]):
                return
            frames.append(frame)
            while frame.time - frames[0].time > MAX_LAG_S:
                frames.popleft()
            self._not_empty.notify()

    def take(self, timeout: float) -> Frame | None:
        with self._not_empty:
            return self._frames.popleft() if self._not_empty.wait_for(lambda: self._frames, timeout) else None


class Capture(Source):
    """Reads a camera on its own thread, and reconnects whenever it is lost. Its clock keeps running meanwhile."""

    def __init__(self, camera: Camera, max_rate: float) -> None:
        self.name, self._camera, self._max_rate = camera.name, camera, max_rate
        self._stream = Stream(camera, max_rate)
        self.sound = CameraAudio(camera.name, UNMUTE) if self._stream.has_sound else None
        self._backlog, self._closed = Backlog(), threading.Event()
        self._last_arrival = time.monotonic()
        self._error: str | None = None
        self._latency, self.skew = STREAM_LATENCY_S if camera.is_stream else DEVICE_LATENCY_S
        self._epoch = self._last_arrival
        self._thread = threading.Thread(target=self._run, name="capture", daemon=True)
        self._thread.start()

    @property
    def frame_rate(self) -> float:
        return self._stream.limiter.rate

    @property
    def ended(self) -> bool:
        return not self._thread.is_alive() and not self._backlog

    @property
    def lost(self) -> str | None:
        if time.monotonic() - self._last_arrival < LOST_AFTER_S or (self._stream.finite and self._backlog):
            return None
        return self._error or f"{self.name} sends no pictures. Check its cable, or its app and the Wi-Fi."

    @property
    def now(self) -> float:
        return self.latest.time if self.latest else 0.0

    def time_of(self, moment: float) -> float:
        return moment + self._latency - self._epoch

    def next(self, timeout: float) -> Frame | None:
        return self._backlog.take(timeout)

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
                start = self.latest.time + began - self._last_arrival if self.latest else 0.0
            if isinstance(frame, Block):
                if self.sound:
                    self.sound.put(frame._replace(time=frame.time + start))
                continue
            if self._closed.wait(frame.time - (time.monotonic() - began) - MAX_BURST_S):
                return
            while self._stream.finite and len(self._backlog) > RECORDING_BACKLOG:
                if self._closed.wait(1 / self.frame_rate):
                    return
            frame.time += start
            # Frames are delayed by varying amounts, so the least delayed one gives the offset of the camera's clock.
            now = time.monotonic()
            self._epoch = epoch = min(now - frame.time, epoch + MAX_DRIFT * (now - self._last_arrival))
            self.latest, self._last_arrival, self._error = frame, now, None
            self._backlog.put(frame)
            if self.sound:
                self.sound.note_frame(frame.time)

    def _reconnect(self) -> bool:
        while not self._closed.wait(RETRY_S):
            try:
                self._stream = Stream(self._camera, self._max_rate)
            except InputError as error:
                self._error = str(error)
            else:
                return True
        return False


class Playback(Source):
    """A file played in real time. It waits for a slow reader, so no frame is ever dropped."""

    lost, frame_rate = None, 0.0
    _next_frame: Frame | None
    _began: float | None
    _fast_forward_to: float

    def __init__(self, path: Path, max_rate: float) -> None:
        self._video, self._max_rate = Video(path), max_rate
        self.path, self.name = path, path.name
        self.frame_rate, self.warnings = self._video.frame_rate, self._video.warnings
        self.rewind()

    @property
    def ended(self) -> bool:
        return self._next_frame is None

    @property
    def now(self) -> float:
        if self._began is None:
            return self.latest.time if self.latest else 0.0
        return time.monotonic() - self._began

    def time_of(self, moment: float) -> float:
        return self.now + moment - time.monotonic()

    def next(self, timeout: float) -> Frame | None:
        if (frame := self._next_frame) is None:
            return None
        if self._began is None and frame.time >= self._fast_forward_to:
            self._began = time.monotonic() - frame.time
        if self._began is not None and (early := frame.time - self.now) > 0:
            time.sleep(min(early, timeout))
            if early > timeout:
                return None
        self.latest, self._next_frame = frame, next(self._frames, None)
        return frame

    def hold(self) -> None:
        """Pause the clock until the next frame is asked for."""
        self._began = None

    def rewind(self, fast_forward_to: float = 0.0) -> None:
        self._video.close()
        self._frames = self._video.frames(max_rate=self._max_rate)
        self._next_frame, self._fast_forward_to = next(self._frames, None), fast_forward_to
        self._began = self.latest = None

    def close(self) -> None:
        self._video.close()
