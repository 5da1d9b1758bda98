"""The game behind a page: read from its record, corrected by appending to it, and ruled by the rules."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.record import Record, RecordWriter, encode_card, read_record, report
from referee.record.correcting import STALE, read_correction, revision_of
from referee.record.statistics import statistics
from referee.rules import ALL_CARDS, Game, play


class Ledger:
    """A record file and its rulings. It follows changes that others make to the file, and threads may share it."""

    record: Record
    game: Game

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._writer: RecordWriter | None = None
        self._read()

    def close(self) -> None:
        with self._lock:
            if self._writer:
                self._writer.close()
            self._writer = None

    def state(self) -> dict[str, Any]:
        """The report and the statistics, with the `revision` that a correction must quote."""
        with self._lock:
            self._refresh()
            return report(self.game) | {"statistics": statistics(self.game), "revision": self._revision()}

    def correct(self, line: Any, revision: str) -> None:
        """Append a correction, given as a line of the record. It is on the disk when this returns."""
        with self._lock:
            self._refresh()
            if revision != self._revision():
                raise InputError(STALE)
            event = read_correction(line, self.game)
            self._writer = self._writer or RecordWriter.reopen(self.path)
            self._writer.append(event)
            self._keep(replace(self.record, events=(*self.record.events, event)), self._stamp())

    def _revision(self) -> str:
        return revision_of(self.path, self.record.events)

    def _refresh(self) -> None:
        if self._stamp() != self._kept_stamp:
            self.close()
            self._read()

    def _read(self) -> None:
        stamp = self._stamp()
        self._keep(read_record(self.path), stamp)

    def _keep(self, record: Record, stamp: tuple[int, ...]) -> None:
        self.record, self.game, self._kept_stamp = record, play(record.settings, record.events), stamp

    def _stamp(self) -> tuple[int, ...]:
        try:
            status = self.path.stat()
        except OSError:
            return ()  # Reading it will say what is wrong.
        return status.st_ino, status.st_size, status.st_mtime_ns


def legal_cards() -> list[dict[str, Any]]:
    """What a person may change a card to, each with its answer."""
    return [{"card": encode_card(card), "answer": card.answer} for card in ALL_CARDS]
