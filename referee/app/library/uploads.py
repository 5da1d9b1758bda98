"""Receive videos from a browser, in parts, and save them in the user's data folder."""

import errno
import filecmp
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from referee.app.sample import SAMPLE
from referee.errors import InputError, remedy
from referee.media import Video, is_picture
from referee.media.files.container import open_container
from referee.storage import claim, data_folder

from .games import HASH_DIGITS, video_key

#: Half an hour of 4K at 60 frames a second.
MAX_BYTES = 16 * 10**9
#: Only one part is in memory at a time, and only one is sent again when the Wi-Fi drops.
PART_BYTES = 4 << 20
#: Disk space that is left free, for game records and for the rest of the computer.
SPARE_BYTES = 200 * 10**6
#: An upload that has received nothing for this long is cancelled.
STALLED_S = 3600
#: An MP4 or MOV may have its index last, so its first part alone cannot be opened.
INDEX_MAY_FOLLOW = re.compile(rb"....(ftyp|mdat|moov|wide|free|skip)", re.DOTALL)
#: File names are cut to this many characters, which fit the limit of 255 bytes in any script.
MAX_NAME_LENGTH = 60
SAMPLE_ID = "sample"


@dataclass
class _Upload:
    path: Path
    size: int
    filmed_at: float | None
    video_id: str | None = None
    claim: ExitStack = field(default_factory=ExitStack)


class Uploads:
    """The uploads in progress. One that fails leaves no file. Any step may be repeated if its response was lost."""

    def __init__(self) -> None:
        self._uploads: dict[str, _Upload] = {}

    def begin(self, name: str, size: int, filmed_at: float | None = None) -> str:
        """Start an upload, and return the ticket that identifies it in the later steps."""
        name = re.sub(r"[^\w .()+-]", "_", name)[-MAX_NAME_LENGTH:].strip(". ") or "video"
        if size > MAX_BYTES:
            gb, limit_gb = size / 1e9, MAX_BYTES / 1e9
            advice = "Trim it, or film at a lower resolution."
            message = f"{name} has {gb:.1f} GB, and the limit is {limit_gb:g} GB. {advice}"
            raise InputError(message, cause="too_large", name=name, gb=gb, limit_gb=limit_gb)
        ticket = secrets.token_hex(8)
        upload = _Upload(_folder() / f"{ticket}.part" / name, size, filmed_at)
        self._cancel_stalled()
        with _discarding_on_error(upload):
            upload.claim = claim(upload.path.parent)
            upload.path.parent.mkdir(parents=True)
            _check_free_space(upload.path.parent, size)
            upload.path.touch()
        self._uploads[ticket] = upload
        return ticket

    def check(self, ticket: str) -> _Upload:
        """Return the upload with this ticket, or refuse an unknown ticket."""
        if ticket not in self._uploads:
            raise _interrupted()
        return self._uploads[ticket]

    def add(self, ticket: str, offset: int, part: bytes) -> None:
        upload = self.check(ticket)
        with _discarding_on_error(upload), upload.path.open("r+b") as file:
            if offset > file.seek(0, os.SEEK_END) or offset + len(part) > upload.size:
                raise _interrupted()
            _check_free_space(upload.path.parent, len(part))
            file.seek(offset)
            file.write(part)
        if offset == 0 and len(part) == PART_BYTES and (is_picture(upload.path) or not INDEX_MAY_FOLLOW.match(part)):
            with _discarding_on_error(upload), _opening(upload):
                open_container(upload.path).close()

    def finish(self, ticket: str) -> str:
        """Save the video, unless the same file is saved already, and return its id."""
        upload = self.check(ticket)
        if upload.video_id:
            return upload.video_id
        with _discarding_on_error(upload):
            with upload.path.open("r+b") as file:
                if file.seek(0, os.SEEK_END) != upload.size:
                    raise _interrupted()
                os.fsync(file.fileno())
            with _opening(upload):
                Video(upload.path).close()
            if upload.filmed_at:
                os.utime(upload.path, (time.time(), upload.filmed_at))
            if (id := _choose_id(upload.path)) not in saved_videos():
                (_folder() / id).mkdir(exist_ok=True)
                upload.path.rename(_folder() / id / upload.path.name)
        _discard(upload)
        upload.video_id = id
        return id

    def cancel(self, ticket: str) -> None:
        if upload := self._uploads.pop(ticket, None):
            _discard(upload)

    def close(self) -> None:
        for ticket in list(self._uploads):
            self.cancel(ticket)

    def _cancel_stalled(self) -> None:
        for ticket, upload in list(self._uploads.items()):
            with suppress(OSError):
                if time.time() - upload.path.stat().st_mtime > STALLED_S:
                    self.cancel(ticket)


def saved_videos() -> dict[str, Path]:
    """Map each uploaded video's id to its file, the latest upload first."""
    uploaded_at = {}
    for path in _folder().glob(f"{'[0-9a-f]' * HASH_DIGITS}/[!.]*"):
        with suppress(OSError):
            uploaded_at[path] = path.parent.stat().st_mtime_ns
    return {path.parent.name: path for path in sorted(uploaded_at, key=lambda path: -uploaded_at[path])}


def saved_video(id: str) -> Path:
    if not (path := SAMPLE if id == SAMPLE_ID else saved_videos().get(id)):
        raise InputError("This video is no longer kept. Choose its file again.", cause="no_such_video")
    return path


def _folder() -> Path:
    return data_folder() / "videos"


def _choose_id(path: Path) -> str:
    """Return the id of a saved video with the same bytes, or else a new id. Different files can share a fingerprint."""
    saved, key = saved_videos(), video_key([path])
    same = (id for id, other in saved.items() if filecmp.cmp(path, other, shallow=False))
    return next(same, secrets.token_hex(HASH_DIGITS // 2) if key in saved else key)


def _discard(upload: _Upload) -> None:
    shutil.rmtree(upload.path.parent, ignore_errors=True)
    upload.claim.close()


def _check_free_space(folder: Path, size: int) -> None:
    if shutil.disk_usage(folder).free < size + SPARE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _interrupted() -> InputError:
    return InputError("The upload broke off. Choose the file again.", cause="upload_broke_off")


@contextmanager
def _discarding_on_error(upload: _Upload) -> Iterator[None]:
    """Discard the upload if the block fails, and turn an error of the disk into an `InputError`."""
    try:
        yield
    except (OSError, InputError) as error:
        _discard(upload)
        name, needed = upload.path.name, (upload.size + SPARE_BYTES) / 1e9
        if not isinstance(error, OSError):
            raise
        if error.errno == errno.ENOENT:
            raise _interrupted() from None
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise InputError(f"{name} cannot be saved in {_folder()} ({error.strerror}). {remedy(error)}") from None
        message = f"The computer's disk has no room for {name}. Make {needed:.1f} GB free, then choose it again."
        raise InputError(message, cause="disk_full", name=name, gb=needed) from None


@contextmanager
def _opening(upload: _Upload) -> Iterator[None]:
    """Report a failure to open the file as "not a video", under the name that the user knows."""
    try:
        yield
    except InputError as error:
        name = upload.path.name
        raise InputError(str(error).replace(str(upload.path), name), cause="not_a_video", name=name) from None
