"""Write a game record, whole or one event at a time. Nothing is written that could not be read back."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from referee.errors import InputError, writing
from referee.record.model import Record, VideoIdentity
from referee.record.reader import Text, encode_checked, flip_times, parse_events, parse_header, read_text
from referee.record.serialisation import decode_header, encode_header
from referee.record.video import identify_video
from referee.rules import Event, Settings, View
from referee.storage import LOCK_TIMEOUT_S, atomic_write, check_folder, claim, write_lock


def format_line(value: Any, encoding: str = "utf-8") -> str:
    """Format a JSON value as one line. It is escaped to ASCII only if the encoding cannot hold it."""
    line = json.dumps(value, ensure_ascii=False)
    return line if line.encode(encoding, "replace").decode(encoding) == line else json.dumps(value)


def check_writable(path: Path | str, overwrite: bool = False, video: Path | None = None) -> None:
    """Raise `InputError` if a record of `video` cannot be written to `path`. Call it before long work."""
    path = Path(path)
    with writing(path):
        folder = Path(os.path.realpath(path)).parent
        if not folder.is_dir():
            raise InputError(f"The folder {folder} does not exist. Create it, or put the record somewhere else.")
        if path.exists():
            if not path.is_file():
                raise InputError(f"{path} is not an ordinary file. Give a file name, such as game.jsonl.")
            if video and video.exists() and path.samefile(video):
                raise InputError(f"{path} is the video itself. Give the record a name of its own, such as game.jsonl.")
            if not overwrite:
                raise InputError(f"{path} already exists. Choose another name, or add --overwrite to replace it.")
            claim(path).close()  # A game in play is never replaced.
    check_folder(folder)


def write_record(path: Path | str, record: Record, overwrite: bool = False) -> None:
    """Write a whole record. A failure leaves the file as it was."""
    for video in [file.path for file in record.video.files] if record.video else [None]:
        check_writable(path, overwrite, video)
    target = Path(os.path.realpath(path))
    header = encode_header(record, target.parent)
    decode_header(header, target.parent)
    times = flip_times(record.events)
    lines = [header, *(encode_checked(event, record.settings, times) for event in record.events)]
    with writing(path), atomic_write(target, _reserve(target, overwrite)) as draft:
        draft.write_bytes("".join(f"{format_line(line)}\n" for line in lines).encode())


@contextmanager
def _reserve(target: Path, overwrite: bool) -> Iterator[None]:
    if overwrite:
        with write_lock(target), claim(target):
            yield
    else:
        target.touch(exist_ok=False)  # Another program may have taken the name since the check.
        yield


class RecordWriter(AbstractContextManager["RecordWriter"]):
    """Start a record and append to it. Each event is on the disk, as a whole line, when `append` returns.

    Any number of writers, in any threads and programs, may append to one record.
    """

    def __init__(
        self,
        path: Path | str,
        settings: Settings,
        video: Path | VideoIdentity | None = None,
        overwrite: bool = False,
        seats: Mapping[str, float] | None = None,
    ) -> None:
        identity = identify_video(video) if isinstance(video, Path) else video
        write_record(path, Record(settings, video=identity, seats=seats or {}), overwrite)
        self._open(Path(path))

    @classmethod
    def reopen(cls, path: Path | str) -> Self:
        """Append to an existing record. A truncated last line is dropped, and every other byte is kept."""
        writer = cls.__new__(cls)
        writer._open(Path(path))
        return writer

    def append(self, event: Event, sync: bool = True) -> None:
        """Append an event. Without `sync`, a power cut before the next sync may lose it."""
        self._file.append(event, sync)

    def close(self) -> None:
        """Do nothing, since the file is not held open between appends."""

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, path: Path) -> None:
        self._file = SharedRecord(path.absolute(), views=False, one_game=True)
        self._file.repair()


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
    def locked(self, patience: float = LOCK_TIMEOUT_S) -> Iterator[None]:
        """Hold the write lock, waiting up to `patience` seconds for it, and refresh."""
        with writing(self.path), write_lock(self.path, patience):
            self.refresh()
            yield

    def append(self, event: Event, sync: bool = True) -> None:
        """Append an event and flush it to disk. Without `sync`, a power cut before the next sync may lose it."""
        with self.locked():
            times = sorted([*self._flip_times, *flip_times([event])])
            line = format_line(encode_checked(event, self.header.settings, times), self._encoding)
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
