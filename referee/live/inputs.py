"""The sound that goes with a source's pictures, on their clock: a file's or a camera's own, or a microphone's."""

import time
from collections import deque
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from referee.errors import InputError
from referee.media import Block, Frame, Video
from referee.media.devices.capture import Source
from referee.media.devices.microphone import Microphone
from referee.media.devices.stream_audio import Soundtrack

#: No microphone in a room stays below this share of full scale (-80 dB), but a muted track does.
MUTE = 1e-4
#: Sound that waited this long for its pictures belongs to a time when the camera was away.
STALE_S = 2.5
UNHEARD = "Grabs are judged, but rounds that call for a shout are for review."


class SoundSource(Protocol):
    """It is `absent` if there is no track or no microphone at all."""

    absent: bool

    @property
    def trouble(self) -> str | None:
        """Why nothing is heard, with the remedy."""

    @property
    def skew(self) -> float:
        """By how many seconds it may be out of step with the pictures, either way."""

    def until(self, time: float) -> list[Block]:
        """The blocks that begin by that time of the source's, and were not given before."""

    def time_of(self, moment: float) -> float | None:
        """When a noise in this room at that moment of `time.monotonic` is in the sound, if it is."""

    def close(self) -> None: ...


class TrackSound:
    """A video file's sound, in the very blocks that `judge` hears."""

    skew = 0.0

    def __init__(self, path: Path) -> None:
        with Video(path) as video, closing(video.sound()) as blocks:
            self.absent = all(abs(block.samples).max() < MUTE for block in blocks)
        self.trouble = f"The video has no sound. {UNHEARD} Film with the microphone on." if self.absent else None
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
    """What a microphone hears while the `camera` films. Without one, it has only its `trouble`."""

    def __init__(self, device: int | str | None, camera: Source) -> None:
        self._camera, self._waiting = camera, deque[Block]()
        self._microphone: Microphone | Soundtrack | None = None
        try:
            self._microphone = open_microphone(device, camera)
        except InputError as error:
            self._refusal = str(error)
        self.absent, self._own = self._microphone is None, isinstance(self._microphone, Soundtrack)

    @property
    def trouble(self) -> str | None:
        cause = self._microphone.trouble if self._microphone else self._refusal
        return cause and f"{cause} {UNHEARD}"

    @property
    def skew(self) -> float:
        return Soundtrack.skew if self._own else self._camera.skew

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


def open_microphone(device: int | str | None, camera: Source) -> Microphone | Soundtrack:
    """The one that was asked for, or else the camera's own, or else the system's."""
    return camera.sound.open() if camera.sound and device is None else Microphone(device)


def open_sound(source: Source, microphone: int | str | None) -> SoundSource:
    return TrackSound(source.path) if source.path else RoomSound(microphone, source)


@dataclass
class NoCamera:
    """`wanted` is the camera to try when a page needs one."""

    wanted: str
    name: str = ""
    path: Path | None = None
    latest: Frame | None = None
    sound: Soundtrack | None = None
    lost: str | None = None
    warnings: Sequence[str] = ()
    ended: bool = False
    skew: float = 0.0
    frame_rate: float = 0.0
    now: float = 0.0

    def time_of(self, moment: float) -> float:
        return 0.0

    def next(self, patience: float) -> None:
        time.sleep(patience)

    def rewind(self, hurry_until: float = 0.0) -> None:
        pass

    def close(self) -> None:
        pass
