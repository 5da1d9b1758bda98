"""Before a game: checks the microphone, and takes a player's five words from it one after the other."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from referee.errors import InputError
from referee.live.inputs import open_microphone
from referee.media import Block
from referee.media.devices.capture import Source
from referee.media.devices.microphone import CameraAudio, Microphone
from referee.rules import Figure, Settings
from referee.voice import Word, enrol_word

from .profile import Voices

#: A word's amplitude is this many times the room's (14 dB).
ABOVE_ROOM = 5.0
#: A pause's amplitude is this many times below the word's peak (15 dB).
BELOW_PEAK = 5.6
#: The word is over after a pause this long.
PAUSE_S = 0.5
#: The tap that starts the recording, and the echo of the word before, have died away after this long.
DEAF_S = 0.3
#: This much audio is searched for a word.
KEPT_S = 4.0
#: A shorter sound is a click, and is ignored.
CLICK_S = 0.08
#: The page's meter has this many steps.
METER_STEPS = 8
#: Its lowest is this far below full scale.
METER_DB = 56.0


class RollCall:
    """The microphone is open only from `open` to `close`."""

    def __init__(self, voices: Voices, device: int | str | None, camera: Source) -> None:
        self._voices, self._device, self._camera = voices, device, camera
        self._microphone: Microphone | CameraAudio | None = None
        self._refusal: str | None = None
        self._player: str | None = None
        self._words: dict[Figure, Word] = {}
        self._blocks: list[Block] = []
        self._ignore_s, self._level = 0.0, 0
        self._rejection: str | None = None

    def open(self) -> None:
        try:
            self._microphone, self._refusal = self._microphone or open_microphone(self._device, self._camera), None
        except InputError as error:
            self._refusal = str(error)

    def close(self) -> None:
        if self._microphone:
            self._microphone.close()
        self._microphone = self._refusal = self._player = None

    def switch(self, camera: Source) -> None:
        """Voices are recorded by the microphone that will hear the game, which may be the camera's."""
        was_open, self._camera = self._microphone or self._refusal, camera
        self.close()
        if was_open:
            self.open()

    def record(self, player: str | None) -> None:
        """Start recording that player's words. None stops, and discards the words so far."""
        if player is not None:
            Settings((player,))  # Refuses a name that no player may have.
            self.open()
            if self._refusal:
                raise InputError(self._refusal)
        self._player, self._words, self._rejection = player, {}, None
        self._blocks, self._ignore_s = [], DEAF_S

    def step(self) -> None:
        for block in self._microphone.read() if self._microphone else ():
            if self._player is not None:
                self._hear(self._player, block)

    def state(self) -> dict[str, Any]:
        """`fault` says why the last try at the word was not taken."""
        recording = self._player and {
            "player": self._player,
            "said": len(self._words),
            "level": self._level,
            "fault": self._rejection,
        }
        problem = self._microphone.problem if self._microphone else self._refusal
        return {"voices": self._voices.names, "microphone": problem, "recording": recording}

    def _hear(self, player: str, block: Block) -> None:
        decibels = 20 * np.log10(max(block.samples.std(), 1e-9))
        self._level = round(METER_STEPS * min(max(1 + float(decibels) / METER_DB, 0), 1))
        self._ignore_s -= block.end - block.time
        if self._ignore_s > 0:
            return
        self._blocks = [*(kept for kept in self._blocks if block.end - kept.time < KEPT_S), block]
        if (seconds := _finished_sound(self._blocks)) is None:
            return
        samples, self._blocks = np.concatenate([kept.samples for kept in self._blocks]), []
        if seconds < CLICK_S:
            return
        try:
            words = self._words | {list(Figure)[len(self._words)]: enrol_word(samples, block.rate)}
            if len(words) == len(Figure):
                self._voices.change(player, words)
                self._player = None
            self._words, self._rejection = words, None
        except InputError as error:
            self._rejection = str(error)


def _finished_sound(blocks: Sequence[Block]) -> float | None:
    """The length in seconds of a sound above the room's level, once a pause has followed it."""
    levels = np.array([block.samples.std() for block in blocks])
    loud = np.flatnonzero(levels > max(ABOVE_ROOM * np.percentile(levels, 20), levels.max() / BELOW_PEAK)).tolist()
    if not loud or blocks[-1].end - blocks[loud[-1]].end < PAUSE_S:
        return None
    return sum(blocks[index].end - blocks[index].time for index in loud)
