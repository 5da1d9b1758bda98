"""Timestamped sound from a microphone, or from a camera that sends its own."""

import queue
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any, Self

import numpy as np

from referee.errors import InputError
from referee.media.audio import Block
from referee.media.devices.timestamps import MAX_PERIOD_S

BLOCK_S = 0.02
QUEUED_S = 10.0  # A microphone's sound is dropped if it is not read for this long, which leaves a gap.
CAMERA_QUEUED_S, CAMERA_QUEUED_BLOCKS = 30.0, 3000  # A camera's sound waits longer, for its frames to be judged.
MAX_JITTER_S = 0.06  # A camera's block that starts further from the end of the last one follows a real gap.
# Blocks arrive late by varying amounts, never early. So each starts where the last one ended, corrected towards the
# clock by at most these shares of its length: quickly backwards, and forwards only as fast as two clocks drift.
SLEW_BACK, SLEW_FORWARD = 0.05, 0.001
MAX_SILENCE_S = 2.0  # A working microphone is never digitally silent, or without a block, for this long.
PERMISSION = {
    "darwin": "Allow your terminal to use it in System Settings > Privacy & Security > Microphone",
    "win32": "Allow desktop apps to use it in Settings > Privacy & security > Microphone",
}.get(sys.platform, "Check that it is not muted, and that your user may use it (the audio group)")


class Microphone:
    """The default input, or the `device` with that number or part of its name. Raises InputError if it cannot be used.

    Blocks are stamped by `clock`, which should be the one that stamps the frames.
    """

    def __init__(self, device: int | str | None = None, clock: Callable[[], float] = time.monotonic) -> None:
        sounddevice = _sounddevice()
        self._clock = clock
        self._blocks: queue.Queue[Block] = queue.Queue(round(QUEUED_S / BLOCK_S))
        self._next_start: float | None = None
        self._last_block_at = self._last_sound_at = clock()
        try:
            chosen = _find_by_name(sounddevice, device) if isinstance(device, str) else device
            found = sounddevice.query_devices(chosen, "input")
        except (ValueError, sounddevice.PortAudioError):
            names = dict.fromkeys(entry["name"] for entry in _inputs(sounddevice))
            cause = "No microphone was found" if device is None else f"{device!r} does not name one microphone"
            raise InputError(f"{cause}. {'Choose from: ' + ', '.join(names) if names else 'Plug one in'}.") from None
        self.name, self.rate = str(found["name"]), round(found["default_samplerate"])
        self._stream = None
        try:
            self._stream = sounddevice.InputStream(
                device=chosen,
                samplerate=self.rate,
                blocksize=round(self.rate * BLOCK_S),
                channels=1,
                dtype="float32",
                callback=self._on_block,
            )
            self._stream.start()
        except sounddevice.PortAudioError as error:
            self.close()
            raise InputError(
                f"The microphone {self.name} cannot be opened ({error.args[0]}). {PERMISSION}, and close other "
                "programs that record."
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._stream is not None:
            self._stream.close()
            self._stream = None

    def read(self) -> list[Block]:
        """The blocks that came since the last call. It never waits."""
        return [self._blocks.get_nowait() for _ in range(self._blocks.qsize())]

    @property
    def problem(self) -> str | None:
        """Why there is no sound, with the remedy. A denied permission shows as silence on macOS."""
        if self._clock() - self._last_block_at > MAX_SILENCE_S:
            return f"The microphone {self.name} has stopped. Plug it in again, and restart the referee."
        if self._clock() - self._last_sound_at > MAX_SILENCE_S:
            return f"The microphone {self.name} gives only silence. {PERMISSION}."
        return None

    def _on_block(self, samples: np.ndarray, count: int, times: Any, status: Any) -> None:
        """PortAudio calls this on its own thread, and reuses `samples` afterwards."""
        self._last_block_at, seconds = self._clock(), count / self.rate
        age = times.currentTime - times.inputBufferAdcTime  # Some drivers leave these at zero.
        start = self._last_block_at - (age if times.inputBufferAdcTime and seconds <= age < 1 else seconds)
        if self._next_start is not None and not status.input_overflow and start - self._next_start < MAX_SILENCE_S:
            start = self._next_start + min(max(start - self._next_start, -SLEW_BACK * seconds), SLEW_FORWARD * seconds)
        self._next_start = start + seconds
        if samples.any():
            self._last_sound_at = self._last_block_at
        with suppress(queue.Full):
            self._blocks.put_nowait(Block(start, samples[:, 0].copy(), self.rate))


class CameraAudio:
    """A camera's own sound, read like a `Microphone`. It is kept only from `open` to `close`. Thread-safe.

    `remedy` is what to do if the camera called `name` sends none.
    """

    skew = 0.05  # Seconds by which a device's audio and video timestamps may differ. A typical value, not measured.

    def __init__(self, name: str, remedy: str) -> None:
        self._name, self._remedy = name, remedy
        self.is_open = False
        self._blocks: deque[Block] = deque(maxlen=CAMERA_QUEUED_BLOCKS)
        self._lock = threading.Lock()
        self._next_start: float | None = None
        self._last_frame_at = self._last_sound_at = self._silent_s = 0.0

    def open(self) -> "CameraAudio":
        self.is_open, self._silent_s = True, 0.0
        return self

    def close(self) -> None:
        self.is_open = False
        self.read()

    def read(self) -> list[Block]:
        """The blocks that came since the last call. It never waits."""
        with self._lock:
            blocks = list(self._blocks)
            self._blocks.clear()
        return blocks

    @property
    def problem(self) -> str | None:
        return f"{self._name} sends no sound. {self._remedy}." if self._silent_s > MAX_SILENCE_S else None

    def put(self, block: Block) -> None:
        if self._next_start is not None and abs(ahead := block.time - self._next_start) < MAX_JITTER_S:
            slew = SLEW_BACK * (block.end - block.time)
            block = block._replace(time=self._next_start + min(max(ahead, -slew), slew))
        self._next_start = block.end
        if block.samples.any():
            self._last_sound_at, self._silent_s = block.end, 0.0
        if self.is_open:
            with self._lock:
                self._blocks.append(block)
                while block.time - self._blocks[0].time > CAMERA_QUEUED_S:
                    self._blocks.popleft()

    def note_frame(self, time: float) -> None:
        """Note a frame's time. Silence is measured in frame times, so that a stalled stream does not count."""
        if time > self._last_sound_at:
            self._silent_s += min(time - self._last_frame_at, MAX_PERIOD_S)
        self._last_frame_at = time


def _inputs(sounddevice: ModuleType) -> list[dict[str, Any]]:
    return [entry for entry in sounddevice.query_devices() if entry["max_input_channels"]]


def _find_by_name(sounddevice: ModuleType, wanted: str) -> int:
    """The number of the one microphone whose name has those words.

    Windows lists each microphone once for each of its host APIs, so only the first API with a match counts.
    That may not be the first API of all, MME, which truncates names.
    """
    words = wanted.casefold().split()
    matches = [entry for entry in _inputs(sounddevice) if all(word in entry["name"].casefold() for word in words)]
    matches = [entry for entry in matches if entry["name"].casefold().split() == words] or matches
    (only,) = (entry["index"] for entry in matches if entry["hostapi"] == matches[0]["hostapi"])
    return int(only)


def _sounddevice() -> ModuleType:
    try:
        import sounddevice
    except OSError:
        raise InputError(
            "A microphone needs the PortAudio library, which is missing. Install it: `sudo apt install libportaudio2` "
            "on Debian or Ubuntu, `sudo dnf install portaudio` on Fedora."
        ) from None
    return sounddevice
