"""The audio for a video source, on that source's clock: a file's track, a camera's own sound, or a microphone."""

import time
from collections import deque
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from referee.errors import InputError
from referee.media import Block, Video
from referee.media.audio import SILENCE_LEVEL
from referee.media.devices.capture import Source
from referee.media.devices.microphone import CameraAudio, Microphone

#: Audio that has waited this long for a frame is from a time when the camera was disconnected, and is dropped.
STALE_S = 2.5
UNHEARD = "Grabs are judged, but rounds that call for a shout are for review."


class SoundSource(Protocol):
    """It is `absent` if there is no track or no microphone at all."""

    absent: bool

    @property
    def problem(self) -> str | None:
        """Why nothing is heard, with the remedy."""

    @property
    def skew(self) -> float:
        """The largest possible offset between audio and video, in seconds."""

    def until(self, time: float) -> list[Block]:
        """The new blocks that begin by that time on the source's clock."""

    def time_of(self, moment: float) -> float | None:
        """Convert a `time.monotonic` value to the source's clock. None if the audio is not from this room."""

    def close(self) -> None: ...


class TrackSound:
    """A video file's audio, in the same blocks that `judge` gets."""

    skew = 0.0

    def __init__(self, path: Path) -> None:
        with Video(path) as video, closing(video.sound()) as blocks:
            self.absent = all(abs(block.samples).max() < SILENCE_LEVEL for block in blocks)
        self.problem = f"The video has no sound. {UNHEARD} Film with the microphone on." if self.absent else None
        self._blocks = iter(()) if self.absent else video.sound()
        self._ahead = next(self._blocks, None)

    def until(self, time: float) -> list[Block]:
        due = []
        while self._ahead and self._ahead.time <= time:
            due.append(self._ahead)
            self._ahead = next(self._blocks, None)
        return due

    def time_of(self, moment: float) -> None:
        return None

    def close(self) -> None:
        self._blocks, self._ahead = iter(()), None


class RoomSound:
    """A microphone's audio, aligned to `camera`. If none can be opened, `problem` says why."""

    def __init__(self, device: int | str | None, camera: Source) -> None:
        self._camera, self._waiting = camera, deque[Block]()
        self._microphone: Microphone | CameraAudio | None = None
        try:
            self._microphone = open_microphone(device, camera)
        except InputError as error:
            self._refusal = str(error)
        self.absent, self._own = self._microphone is None, isinstance(self._microphone, CameraAudio)

    @property
    def problem(self) -> str | None:
        cause = self._microphone.problem if self._microphone else self._refusal
        return cause and f"{cause} {UNHEARD}"

    @property
    def skew(self) -> float:
        return CameraAudio.skew if self._own else self._camera.skew

    def until(self, time: float) -> list[Block]:
        self._waiting += self._microphone.read() if self._microphone else []
        due = []
        while self._waiting and (at := self._time_of(self._waiting[0])) <= time:
            block = self._waiting.popleft()
            if at > time - STALE_S:
                due.append(block._replace(time=at))
        return due

    def time_of(self, moment: float) -> float:
        return self._camera.time_of(moment)

    def close(self) -> None:
        if self._microphone:
            self._microphone.close()
        self._microphone, self._refusal = None, ""  # The next game may have opened the camera's sound again.

    def _time_of(self, block: Block) -> float:
        return block.time if self._own else self.time_of(block.time)


def open_microphone(device: int | str | None, camera: Source) -> Microphone | CameraAudio:
    """Open the given microphone, or else the camera's own, or else the system's default."""
    return camera.sound.open() if camera.sound and device is None else Microphone(device)


def open_sound(source: Source, microphone: int | str | None) -> SoundSource:
    return TrackSound(source.path) if source.path else RoomSound(microphone, source)


@dataclass
class NoCamera(Source):
    """A placeholder source. `wanted` is the camera to try when a page needs one."""

    wanted: str
    name, ended, lost, frame_rate, now = "", False, None, 0.0, 0.0

    def time_of(self, moment: float) -> float:
        return 0.0

    def next(self, timeout: float) -> None:
        time.sleep(timeout)

    def close(self) -> None:
        pass
