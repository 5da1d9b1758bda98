"""Write a game record, whole or one event at a time. Nothing is written that could not be read back."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

from referee.errors import InputError, writing
from referee.record.model import Record, VideoIdentity
from referee.record.reader import encode_checked, flip_times
from referee.record.serialisation import decode_header, encode_header
from referee.record.shared import SharedRecord
from referee.record.text import format_line
from referee.record.video import identify_video
from referee.rules import Event, Settings
from referee.storage.locks import claim, take_turn
from referee.storage.outputs import check_folder, drafting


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
    with writing(path), drafting(target, _reserve(target, overwrite)) as draft:
        draft.write_bytes("".join(f"{format_line(line)}\n" for line in lines).encode())


@contextmanager
def _reserve(target: Path, overwrite: bool) -> Iterator[None]:
    if overwrite:
        with take_turn(target), claim(target):
            yield
    else:
        target.touch(exist_ok=False)  # Another program may have taken the name since the check.
        yield


class RecordWriter:
    """Start a record and append to it. Each event is on the disk, as a whole line, when `append` returns.

    Any number of writers, in any threads and programs, may append to one record.
    """

    _claim: ExitStack | None = None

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

    def claim(self) -> None:
        """Mark the record as a game in play until `close`. Raises `InputError` if another writer has done so."""
        with writing(self._file.path):
            self._claim = self._claim or claim(self._file.path)

    def close(self) -> None:
        if self._claim:
            self._claim.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, path: Path) -> None:
        self._file = SharedRecord(path.absolute(), views=False, one_game=True)
        self._file.repair()
