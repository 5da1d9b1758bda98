"""The game on a review page. Corrections are appended to its record."""

import math
import threading
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.live.game.scorebook import page_report
from referee.record import Record, encode_card
from referee.record.corrections import STALE_MESSAGE, identity_of, read_correction, revision_of
from referee.record.writer import SharedRecord
from referee.rules import ALL_CARDS, Game, play


class ReviewedGame:
    """A record file and its rulings. It picks up other programs' changes to the file, and is thread-safe."""

    def __init__(self, path: Path) -> None:
        self.path, self._file = path, SharedRecord(path)
        self._lock = threading.RLock()
        self._cached: tuple[int, Game] | None = None

    @property
    def record(self) -> Record:
        with self._lock:
            self._file.refresh()
            return self._file.record

    @property
    def game(self) -> Game:
        with self._lock:
            self._file.refresh()
            if not self._cached or self._cached[0] != self._file.version:
                self._cached = self._file.version, play(self._file.header.settings, self._file.events)
            return self._cached[1]

    def close(self) -> None:
        """Wait for a correction that is being saved."""
        with self._lock:
            pass

    def state(self) -> dict[str, Any]:
        """Return the report, with the game's `id` and the `revision` that a correction must be sent with."""
        with self._lock:
            return page_report(self.game) | {"id": identity_of(self._file), "revision": revision_of(self._file)}

    def correct(self, line: Any, revision: str, length: float | None = None) -> None:
        """Append a correction, given as a line of the record. It is on the disk when this returns.

        `length` is the video's, in seconds. A game that is still being played may have events after that.
        """
        with self._lock, self._file.locked():
            if revision != revision_of(self._file):
                raise InputError(STALE_MESSAGE, cause="stale")
            latest = max([length or math.inf, *(event.at for event in self._file.events)])
            if event := read_correction(line, self.game, latest):
                self._file.append(event)


def legal_cards() -> list[dict[str, Any]]:
    """List every card of the deck with its answer, for correcting a card that was misread."""
    return [{"card": encode_card(card), "answer": card.answer} for card in ALL_CARDS]
