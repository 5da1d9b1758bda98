"""A record that several programs read and append to at once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from referee.errors import InputError, writing
from referee.record.model import Record
from referee.record.reader import encode_checked, flip_times, parse_events, parse_header
from referee.record.text import Text, format_line, read_text
from referee.rules import Event, View
from referee.storage.locks import PATIENCE_S, take_turn


class SharedRecord:
    """The `header` and the `events` of the file at `path`, as of the last `refresh`. Not thread-safe.

    A writer takes a lock, and reads what the others added before it appends. Readers take no lock: they skip a
    half-written line. The file is never held open, so an editor may change or replace it.
    Without `views`, views are left out of `events`. With `one_game`, a change to the header is refused.
    """

    header: Record
    _flip_times: list[float]
    _encoding: str

    def __init__(self, path: Path, views: bool = True, one_game: bool = False) -> None:
        self.path, self._views, self._one_game = path, views, one_game
        self.events: list[Event] = []
        #: Rises whenever the header or the events change.
        self.version = 0
        self._line_hashes: list[int] = []  # They tell a file that was only appended to from one that was edited.
        self._signature: tuple[int, ...] | None = None
        self._error: str | None = None
        self.refresh()

    @property
    def record(self) -> Record:
        return replace(self.header, events=tuple(self.events))

    def refresh(self) -> None:
        """Read any changes to the file. If it has a mistake, raise `InputError` and keep what was last read."""
        if (signature := self._current_signature()) is None or signature != self._signature:
            text = read_text(self.path)
            try:
                self._parse(text)
            except InputError as error:
                self._signature, self._error = signature, str(error)
            else:
                self._error = None
                self._remember(signature)
        if self._error:
            raise InputError(self._error)

    @contextmanager
    def locked(self, patience: float = PATIENCE_S) -> Iterator[None]:
        """Hold the write lock, waiting up to `patience` seconds for it, and refresh."""
        with writing(self.path), take_turn(self.path, patience):
            self.refresh()
            yield

    def append(self, event: Event, sync: bool = True) -> None:
        """Append an event and flush it to disk. Without `sync`, a power cut before the next sync may lose it."""
        with self.locked():
            times = sorted([*self._flip_times, *flip_times([event])])
            line = format_line(encode_checked(event, self.header.settings, times))
            self._write(f"{line}\n", sync)
            self._line_hashes.append(hash(line))
            self._flip_times = times
            if self._is_wanted(event):
                self.events.append(event)
                self.version += 1

    def repair(self) -> None:
        """Drop a last line that a crash truncated. `append` does this too."""
        with self.locked():
            self._write("", sync=False)

    def _parse(self, text: Text) -> None:
        lines = text.lines()
        hashes = [hash(line) for _, line in lines]
        header = parse_header(self.path, lines)
        if self._one_game and self._line_hashes and replace(header, warnings=()) != replace(self.header, warnings=()):
            raise InputError(f"{self.path} now holds another game, or other settings. Put back its first line.")
        if hashes != self._line_hashes:
            known = len(self._line_hashes) if hashes[: len(self._line_hashes)] == self._line_hashes else 0
            earlier = self.events if known else []
            added = parse_events(self.path, lines[known or 1 :], header.settings, earlier)
            self.events = [*earlier, *filter(self._is_wanted, added)]
            self._line_hashes, self._flip_times = hashes, flip_times(self.events)
            self.version += 1
        self.header, self._encoding = replace(header, warnings=(*header.warnings, *text.warnings)), text.encoding
        self._size = len(text.content.encode(text.encoding))
        self._truncated, self._needs_newline = text.size > self._size, not text.content.endswith("\n")

    def _write(self, text: str, sync: bool) -> None:
        data = rest = ("\n" * self._needs_newline + text).encode(self._encoding)
        if self._truncated:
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
        self._size, self._needs_newline, self._truncated = self._size + len(data), False, False
        self._remember(self._current_signature())

    def _remember(self, signature: tuple[int, ...] | None) -> None:
        # A file with a truncated line is always reread: a whole line of equal size may replace it with the same mtime.
        self._signature = signature if signature and signature[0] == self._size else None

    def _is_wanted(self, event: Event) -> bool:
        return self._views or not isinstance(event, View)

    def _current_signature(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None  # `read_text` reports the error.
        return status.st_size, status.st_ino, status.st_mtime_ns
