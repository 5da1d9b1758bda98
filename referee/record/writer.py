"""Write a game record, whole or one event at a time. Nothing is written that could not be read back."""

import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from referee.errors import InputError
from referee.record.lines import decode_event, decode_header, encode_event, encode_header
from referee.record.model import Record, Video
from referee.record.reader import check_address, flip_times, parse_record
from referee.record.text import read_text
from referee.record.video import identify_video
from referee.rules import Event, Settings


def check_writable(path: Path | str, overwrite: bool = False, video: Path | None = None) -> None:
    """Raise now the `InputError` that writing a record of `video` to `path` would raise after the long work."""
    path = Path(path)
    with _writing(path):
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
        if not os.access(folder, os.W_OK | os.X_OK):
            raise InputError(f"The folder {folder} is read-only. Put the record somewhere else.")


def write_record(path: Path | str, record: Record, overwrite: bool = False) -> None:
    """Write a whole record. A failure leaves the file as it was."""
    check_writable(path, overwrite, record.video.path if record.video else None)
    target = Path(os.path.realpath(path))
    header = encode_header(record, target.parent)
    decode_header(header, target.parent)
    times = flip_times(record.events)
    lines = [header, *(_checked(event, record.settings, times) for event in record.events)]
    draft = target.with_name(f".{uuid4().hex}.tmp")
    with _writing(path):
        try:
            with draft.open("xb") as file:
                file.writelines(_bytes(line, "utf-8") for line in lines)
                file.flush()
                os.fsync(file.fileno())
            if not overwrite:
                target.touch(exist_ok=False)  # Another program may have taken the name since the check.
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


class RecordWriter:
    """Start a record and append to it. Each event is on the disk, as a whole line, when `append` returns."""

    _flip_times: list[float]

    def __init__(
        self,
        path: Path | str,
        settings: Settings,
        video: Path | Video | None = None,
        overwrite: bool = False,
        seats: Mapping[str, float] | None = None,
    ) -> None:
        identity = identify_video(video) if isinstance(video, Path) else video
        write_record(path, Record(settings, video=identity, seats=seats or {}), overwrite)
        self._open(Path(path))

    @classmethod
    def reopen(cls, path: Path | str) -> Self:
        """Carry on with an existing record. A torn last line is dropped and every other byte is kept."""
        writer = cls.__new__(cls)
        writer._open(Path(path))
        return writer

    def append(self, event: Event, sync: bool = True) -> None:
        """Without `sync`, a power cut may lose the line, until a later one is synced."""
        times = sorted([*self._flip_times, *flip_times([event])])
        self._write(_bytes(_checked(event, self._settings, times), self._encoding), sync)
        self._flip_times = times

    def claim(self) -> None:
        """Refuse if another writer has claimed this record and is still open. Windows cannot tell."""
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(
                    f"Another referee is writing {self._path}. Stop that one, or choose another record."
                ) from None
            except OSError:
                pass  # Some network drives have no locks.

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, path: Path) -> None:
        text = read_text(path)
        record = parse_record(path, text)
        self._path, self._encoding = path, text.encoding
        self._settings = record.settings
        self._flip_times = flip_times(record.events)
        with _writing(path):
            self._file = path.open("ab", buffering=0)
            self._file.truncate(len(text.intact.encode(text.encoding)))
        if not text.intact.endswith("\n"):
            self._write("\n".encode(text.encoding))

    def _write(self, data: bytes, sync: bool = True) -> None:
        with _writing(self._path):
            start = self._file.seek(0, os.SEEK_END)
            try:
                while data:
                    data = data[self._file.write(data) :]
                if sync:
                    os.fsync(self._file.fileno())
            except OSError:
                self._file.truncate(start)  # Half a line would spoil the next one too.
                raise


def _checked(event: Event, settings: Settings, times: Sequence[float]) -> dict[str, Any]:
    line = encode_event(event)
    try:
        check_address(decode_event(line, settings), times)
    except InputError as error:
        raise InputError(f"The {line['type']} at {event.at} s cannot be recorded: {error}") from None
    return line


def _bytes(line: dict[str, Any], encoding: str) -> bytes:
    try:
        return f"{json.dumps(line, ensure_ascii=False)}\n".encode(encoding)
    except UnicodeEncodeError:
        return f"{json.dumps(line)}\n".encode(encoding)


@contextmanager
def _writing(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Free some space, or use another path."
        ) from None
