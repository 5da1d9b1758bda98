"""Fingerprint a record's video, and find it again after it was moved or renamed."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from referee.errors import InputError, wrap_os_errors
from referee.record.model import Record, VideoIdentity

# One megabyte spread over the file tells any two videos apart, and costs the same for an hour as for a minute.
SAMPLES = 16
SAMPLE_BYTES = 64 * 1024
#: A mark is stored as the MPEG-TS programme name, which is in the file's first packets.
MARK_WITHIN_BYTES, TS_SYNC = 1024, b"G"


def identify_video(path: Path) -> VideoIdentity:
    """Return the identity of a video file, for a record's header."""
    digest = hashlib.sha256()
    with wrap_os_errors(f"{path} cannot be read"), path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        for index in range(SAMPLES):
            file.seek(max(size - SAMPLE_BYTES, 0) * index // (SAMPLES - 1))
            digest.update(file.read(SAMPLE_BYTES))
    return VideoIdentity(path.parent.resolve() / path.name, size, digest.hexdigest())


def check_video(path: Path, record: Record) -> None:
    """Refuse a file other than those that the record was made from. A record that names none accepts any."""
    if record.video and not any(_matches(path, file) for file in record.video.files):
        raise _wrong_video(path, record.video.files)


def find_video(record_path: Path, record: Record) -> Path:
    """Find the record's video, or its first chapter: at its path, or under any name there or beside the record."""
    return _find(record_path, _require_video(record_path, record), ())


def find_videos(record_path: Path, record: Record, given: Sequence[Path] = ()) -> list[Path]:
    """Find every chapter, in order. Each `given` file must be one, and their folders are searched too."""
    for path in given:
        check_video(path, record)
    if given and (record.video is None or not (record.video.chapters or given[1:])):
        return list(given)
    return [_find(record_path, file, given) for file in _require_video(record_path, record).files]


def _require_video(record_path: Path, record: Record) -> VideoIdentity:
    if record.video is None:
        raise InputError(f"{record_path} names no video. Give the path of the video too.")
    return record.video


def _find(record_path: Path, video: VideoIdentity, given: Sequence[Path]) -> Path:
    same_name = [video.path, *(path.parent / video.path.name for path in (record_path.resolve(), *given))]
    for path in chain(given, same_name, _files_beside(same_name)) if video.fingerprint or video.mark else same_name:
        with suppress(OSError, InputError):
            if path.is_file() and video.size in (None, path.stat().st_size) and _matches(path, video):
                return path
    for path in filter(os.path.isfile, same_name):
        if not _matches(path, video):
            raise _wrong_video(path, [video])
    raise InputError(f"The video of {record_path} is no longer at {video.path}. Put it beside the record.")


def _wrong_video(path: Path, wanted: Sequence[VideoIdentity]) -> InputError:
    names = " and ".join(file.path.name for file in wanted)
    return InputError(
        f"{path} is the wrong video: its contents differ from the {names} that the record was made from. "
        "Use the original file, or judge this one again."
    )


def _files_beside(paths: Sequence[Path]) -> Iterator[Path]:
    for folder in dict.fromkeys(path.parent for path in paths):
        with suppress(OSError):
            yield from sorted(folder.iterdir())


def _matches(path: Path, wanted: VideoIdentity) -> bool:
    found = identify_video(path)
    if wanted.mark:
        with path.open("rb") as file:
            head = file.read(MARK_WITHIN_BYTES)
        return head.startswith(TS_SYNC) and wanted.mark.encode() in head  # The record's own file has the mark too.
    return wanted.size in (None, found.size) and wanted.fingerprint in (None, found.fingerprint)
