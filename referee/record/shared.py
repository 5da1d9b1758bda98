"""A record that several programs follow and append to at once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from referee.errors import InputError, writing
from referee.record.model import Record
from referee.record.reader import checked_line, flip_times, parse_events, parse_header
from referee.record.text import Text, format_line, read_text
from referee.rules import Event, View
from referee.storage.locks import PATIENCE_S, take_turn


class SharedRecord:
    """The `header` and the `events` of the file at `path`, as of the last `follow`. It is for one thread at a time.

    Writers take turns, and each reads what the others added before it appends. Readers take no lock: they pass over
    a line that is half written. The file is never held open, so an editor may change or replace it.
    Without `views`, those are left out of `events`. With `one_game`, a file that has got another header is refused.
    """

    header: Record
    _flip_times: list[float]
    _encoding: str

    def __init__(self, path: Path, views: bool = True, one_game: bool = False) -> None:
        self.path, self._views, self._one_game = path, views, one_game
        self.events: list[Event] = []
        #: Rises whenever the header or the events change.
        self.version = 0
        self._lines: list[int] = []  # Their hashes, which tell a file that has only grown from one that was edited.
        self._stamp: tuple[int, ...] | None = None
        self._fault: str | None = None
        self.follow()

    @property
    def record(self) -> Record:
        return replace(self.header, events=tuple(self.events))

    def follow(self) -> None:
        """Catch up with the file. While it has a mistake, this raises InputError and keeps what was last read."""
        if (stamp := self._stamp_now()) is None or stamp != self._stamp:
            text = read_text(self.path)
            try:
                self._parse(text)
            except InputError as error:
                self._stamp, self._fault = stamp, str(error)
            else:
                self._fault = None
                self._vouch(stamp)
        if self._fault:
            raise InputError(self._fault)

    @contextmanager
    def turn(self, patience: float = PATIENCE_S) -> Iterator[None]:
        """A block that starts from the file as it is, and in which nobody else writes to it."""
        with writing(self.path), take_turn(self.path, patience):
            self.follow()
            yield

    def append(self, event: Event, sync: bool = True) -> None:
        """The event is on the disk when this returns. Without `sync`, a power cut may lose it, until the next one."""
        with self.turn():
            times = sorted([*self._flip_times, *flip_times([event])])
            line = format_line(checked_line(event, self.header.settings, times), self._encoding)
            self._write(f"{line}\n", sync)
            self._lines.append(hash(line))
            self._flip_times = times
            if self._kept(event):
                self.events.append(event)
                self.version += 1

    def mend(self) -> None:
        """Drop a last line that a crash cut short, as `append` does first."""
        with self.turn():
            self._write("", sync=False)

    def _parse(self, text: Text) -> None:
        lines = text.lines()
        hashes = [hash(line) for _, line in lines]
        header = parse_header(self.path, lines)
        if self._one_game and self._lines and replace(header, warnings=()) != replace(self.header, warnings=()):
            raise InputError(f"{self.path} now holds another game, or other settings. Put back its first line.")
        if hashes != self._lines:
            known = len(self._lines) if hashes[: len(self._lines)] == self._lines else 0
            earlier = self.events if known else []
            added = parse_events(self.path, lines[known or 1 :], header.settings, earlier)
            self.events = [*earlier, *filter(self._kept, added)]
            self._lines, self._flip_times = hashes, flip_times(self.events)
            self.version += 1
        self.header, self._encoding = replace(header, warnings=(*header.warnings, *text.warnings)), text.encoding
        self._size, self._line_is_open = len(text.intact.encode(text.encoding)), not text.intact.endswith("\n")
        self._torn = text.size > self._size

    def _write(self, text: str, sync: bool) -> None:
        data = rest = ("\n" * self._line_is_open + text).encode(self._encoding)
        if self._torn:
            os.truncate(self.path, self._size)
        with self.path.open("ab", buffering=0) as file:
            start = file.seek(0, os.SEEK_END)
            try:
                while rest:
                    rest = rest[file.write(rest) :]
                if sync:
                    os.fsync(file.fileno())
            except OSError:
                file.truncate(start)  # Half a line would spoil the next one too.
                raise
        self._size, self._line_is_open, self._torn = self._size + len(data), False, False
        self._vouch(self._stamp_now())

    def _vouch(self, stamp: tuple[int, ...] | None) -> None:
        # A file with a torn line is always read again: a whole one of that size may replace it within a clock's tick.
        self._stamp = stamp if stamp and stamp[0] == self._size else None

    def _kept(self, event: Event) -> bool:
        return self._views or not isinstance(event, View)

    def _stamp_now(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None  # Reading it will say what is wrong.
        return status.st_size, status.st_ino, status.st_mtime_ns
