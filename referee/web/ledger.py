"""The game behind a page: read from its record, corrected by appending to it, and ruled by the rules."""

import hashlib
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.record import Record, RecordWriter, encode_card, read_record, report
from referee.record.lines import decode_event
from referee.record.statistics import statistics
from referee.rules import ALL_CARDS, AddRound, Correction, Game, Round, Undo, find_round, play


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
                raise InputError("The game was changed elsewhere, so this was not saved. Look again, then repeat it.")
            event = decode_event(line, self.record.settings)
            if not isinstance(event, Correction):
                raise InputError("Only corrections can be made here. Type other events into the record.")
            played = self.round_at(event.at)
            if isinstance(event, AddRound) and played:
                raise InputError("There is a round at this time already. Correct that one, or choose another time.")
            if isinstance(event, Undo) and not (played and played.corrections):
                raise InputError("This round has no correction to undo.")
            self._writer = self._writer or RecordWriter.reopen(self.path)
            self._writer.append(event)
            self._keep(replace(self.record, events=(*self.record.events, event)), self._stamp())

    def round_at(self, at: float) -> Round | None:
        """The round, void or not, that was flipped at that time."""
        rounds = {played.revealed_at: played for played in (*self.game.rounds, *self.game.voided)}
        time = find_round(sorted(rounds), at)
        return None if time is None else rounds[time]

    def _revision(self) -> str:
        """Tells this game from another on the same port, and from itself before somebody else's correction."""
        corrections = [event for event in self.record.events if isinstance(event, Correction)]
        return hashlib.sha256(ascii((self.path.resolve(), corrections)).encode()).hexdigest()[:16]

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
