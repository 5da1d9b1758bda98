"""The game behind a page: read from its record, corrected by appending to it, and ruled by the rules."""

import math
import threading
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.live.game.scorebook import page_report
from referee.record import Record, encode_card
from referee.record.corrections import STALE, identity_of, read_correction, revision_of
from referee.record.shared import SharedRecord
from referee.rules import ALL_CARDS, Game, play


class Ledger:
    """A record file and its rulings. It follows changes that others make to the file, and threads may share it."""

    def __init__(self, path: Path) -> None:
        self.path, self._file = path, SharedRecord(path)
        self._lock = threading.RLock()
        self._ruled: tuple[int, Game] | None = None

    @property
    def record(self) -> Record:
        with self._lock:
            self._file.follow()
            return self._file.record

    @property
    def game(self) -> Game:
        with self._lock:
            self._file.follow()
            if not self._ruled or self._ruled[0] != self._file.version:
                self._ruled = self._file.version, play(self._file.header.settings, self._file.events)
            return self._ruled[1]

    def close(self) -> None:
        """Wait for a correction that is being saved."""
        with self._lock:
            pass

    def state(self) -> dict[str, Any]:
        """The report, with the game's `id` and the `revision` that a correction must quote."""
        with self._lock:
            return page_report(self.game) | {"id": identity_of(self._file), "revision": revision_of(self._file)}

    def correct(self, line: Any, revision: str, length: float | None = None) -> None:
        """Append a correction, given as a line of the record. It is on the disk when this returns.

        `length` is that of the video. A game that is still being played may have gone past it.
        """
        with self._lock, self._file.turn():
            if revision != revision_of(self._file):
                raise InputError(STALE, cause="stale")
            latest = max([length or math.inf, *(event.at for event in self._file.events)])
            if event := read_correction(line, self.game, latest):
                self._file.append(event)


def legal_cards() -> list[dict[str, Any]]:
    """What a person may change a card to, each with its answer."""
    return [{"card": encode_card(card), "answer": card.answer} for card in ALL_CARDS]
