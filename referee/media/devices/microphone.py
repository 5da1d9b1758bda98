"""Timestamped sound from a microphone."""

import queue
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any, Self

import numpy as np

from referee.errors import InputError
from referee.media.audio import Block

BLOCK_SECONDS = 0.02
#: Sound that nobody reads for this long is dropped, which the reader sees as a gap.
QUEUED_SECONDS = 10.0
#: Blocks are delivered late by varying amounts, never early. So a block's time follows on from the one before, and
#: creeps towards the clock: by this share of its length if it is ahead.
CREEP_BACK = 0.05
#: Otherwise it creeps only as fast as two crystals can drift apart.
CREEP_ON = 0.001
#: A working microphone is never digitally silent, nor without a block, for this long.
DEAD_SECONDS = 2.0
PERMISSION = {
    "darwin": "Allow your terminal to use it in System Settings > Privacy & Security > Microphone",
    "win32": "Allow desktop apps to use it in Settings > Privacy & security > Microphone",
}.get(sys.platform, "Check that it is not muted, and that your user may use it (the audio group)")


class Microphone:
    """The default input, or the `device` with that number or part of its name. Raises InputError if it cannot be used.

    Blocks are stamped by `clock`, which should be the one that stamps the pictures.
    """

    def __init__(self, device: int | str | None = None, clock: Callable[[], float] = time.monotonic) -> None:
        sounddevice = _sounddevice()
        self._clock = clock
        self._blocks: queue.Queue[Block] = queue.Queue(round(QUEUED_SECONDS / BLOCK_SECONDS))
        self._due: float | None = None
        self._delivered = self._sounded = clock()
        try:
            chosen = _named(sounddevice, device) if isinstance(device, str) else device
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
                blocksize=round(self.rate * BLOCK_SECONDS),
                channels=1,
                dtype="float32",
                callback=self._take,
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
    def trouble(self) -> str | None:
        """Why nothing is being heard, with the remedy. A refused permission shows as silence on macOS."""
        if self._clock() - self._delivered > DEAD_SECONDS:
            return f"The microphone {self.name} has stopped. Plug it in again, and restart the referee."
        if self._clock() - self._sounded > DEAD_SECONDS:
            return f"The microphone {self.name} gives only silence. {PERMISSION}."
        return None

    def _take(self, samples: np.ndarray, count: int, times: Any, status: Any) -> None:
        """PortAudio calls this on its own thread, and uses `samples` again afterwards."""
        self._delivered, seconds = self._clock(), count / self.rate
        age = times.currentTime - times.inputBufferAdcTime  # Some drivers leave these at zero.
        start = self._delivered - (age if times.inputBufferAdcTime and seconds <= age < 1 else seconds)
        if self._due is not None and not status.input_overflow and start - self._due < DEAD_SECONDS:
            start = self._due + min(max(start - self._due, -CREEP_BACK * seconds), CREEP_ON * seconds)
        self._due = start + seconds
        if samples.any():
            self._sounded = self._delivered
        with suppress(queue.Full):
            self._blocks.put_nowait(Block(start, samples[:, 0].copy(), self.rate))


def _inputs(sounddevice: ModuleType) -> list[dict[str, Any]]:
    return [entry for entry in sounddevice.query_devices() if entry["max_input_channels"]]


def _named(sounddevice: ModuleType, wanted: str) -> int:
    """The number of the one microphone whose name has those words.

    Windows lists each microphone once for each of its host APIs, so only the first API that has a match is asked.
    That need not be its first, MME, which cuts names short.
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
