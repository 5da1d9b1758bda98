"""Videos that come from a browser, in parts, and are kept in the user's data folder."""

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

from referee.app.judging.video import SAMPLE
from referee.errors import InputError, remedy
from referee.media import Video, is_picture
from referee.media.files.container import open_container
from referee.storage.locks import claim
from referee.storage.outputs import data_folder
from referee.storage.trash import trash

from .games import DIGITS, name_of

#: Half an hour of a phone's best: 4K at 60 frames a second.
MAX_BYTES = 16 * 10**9
#: Only one part is in memory at a time, and only one is sent again when the Wi-Fi drops.
PART_BYTES = 4 << 20
#: So much is left free, for the records of games and for the rest of the computer.
SPARE_BYTES = 200 * 10**6
#: An upload that has stood still for this long was given up.
GIVEN_UP_S = 3600
#: An MP4 or MOV may have its index last, so its first part alone cannot be opened.
INDEX_MAY_FOLLOW = re.compile(rb"....(ftyp|mdat|moov|wide|free|skip)", re.DOTALL)
#: Of a file's name, this many letters are kept. In any script they fit what disks allow.
NAME_LETTERS = 60
SAMPLE_ID = "sample"


@dataclass
class _Draft:
    path: Path
    size: int
    filmed_at: float | None
    kept_as: str | None = None
    claim: ExitStack = field(default_factory=ExitStack)


class Uploads:
    """Nothing is kept of one that is refused or cancelled. Any step may be repeated, if its answer was lost."""

    def __init__(self) -> None:
        self._drafts: dict[str, _Draft] = {}

    def begin(self, name: str, size: int, filmed_at: float | None = None) -> str:
        """The ticket for the parts."""
        name = re.sub(r"[^\w .()+-]", "_", name)[-NAME_LETTERS:].strip(". ") or "video"
        if size > MAX_BYTES:
            raise InputError(
                f"{name} has {size / 1e9:.1f} GB, and the limit is {MAX_BYTES / 1e9:g} GB. "
                "Trim it, or film at a lower resolution.",
                cause="too_large",
                name=name,
                gb=size / 1e9,
                limit_gb=MAX_BYTES / 1e9,
            )
        ticket = secrets.token_hex(8)
        draft = _Draft(_folder() / f"{ticket}.part" / name, size, filmed_at)
        self._drop_given_up()
        with _writing(draft):
            draft.claim = claim(draft.path.parent)
            draft.path.parent.mkdir(parents=True)
            _check_room(draft.path.parent, size)
            draft.path.touch()
        self._drafts[ticket] = draft
        return ticket

    def check(self, ticket: str) -> None:
        """Refuse an unknown ticket, before a part is read."""
        self._draft(ticket)

    def add(self, ticket: str, offset: int, part: bytes) -> None:
        draft = self._draft(ticket)
        with _writing(draft), draft.path.open("r+b") as file:
            if offset > file.seek(0, os.SEEK_END) or offset + len(part) > draft.size:
                raise _broke_off()
            _check_room(draft.path.parent, len(part))
            file.seek(offset)
            file.write(part)
        if offset == 0 and len(part) == PART_BYTES and (is_picture(draft.path) or not INDEX_MAY_FOLLOW.match(part)):
            with _writing(draft), _as_a_video(draft):
                open_container(draft.path).close()

    def finish(self, ticket: str) -> str:
        """The video's id. One that is kept already stays as it is."""
        draft = self._draft(ticket)
        if draft.kept_as:
            return draft.kept_as
        with _writing(draft):
            with draft.path.open("r+b") as file:
                if file.seek(0, os.SEEK_END) != draft.size:
                    raise _broke_off()
                os.fsync(file.fileno())
            with _as_a_video(draft):
                Video(draft.path).close()
            if draft.filmed_at:
                os.utime(draft.path, (time.time(), draft.filmed_at))
            if (id := _id_of(draft.path)) not in kept_videos():
                (_folder() / id).mkdir(exist_ok=True)
                draft.path.rename(_folder() / id / draft.path.name)
        _discard(draft)
        draft.kept_as = id
        return id

    def cancel(self, ticket: str) -> None:
        if draft := self._drafts.pop(ticket, None):
            _discard(draft)

    def close(self) -> None:
        for ticket in list(self._drafts):
            self.cancel(ticket)

    def _drop_given_up(self) -> None:
        for ticket, draft in list(self._drafts.items()):
            with suppress(OSError):
                if time.time() - draft.path.stat().st_mtime > GIVEN_UP_S:
                    self.cancel(ticket)

    def _draft(self, ticket: str) -> _Draft:
        if ticket not in self._drafts:
            raise _broke_off()
        return self._drafts[ticket]


def kept_videos() -> dict[str, Path]:
    """By id, the latest first."""
    came = {}
    for path in _folder().glob(f"{'[0-9a-f]' * DIGITS}/[!.]*"):
        with suppress(OSError):
            came[path] = path.parent.stat().st_mtime_ns
    return {path.parent.name: path for path in sorted(came, key=lambda path: -came[path])}


def video_of(id: str) -> Path:
    if not (path := SAMPLE if id == SAMPLE_ID else kept_videos().get(id)):
        raise InputError("This video is no longer kept. Choose its file again.", cause="no_such_video")
    return path


def remove_video(id: str) -> None:
    if path := kept_videos().get(id):
        trash(path.parent)


def _folder() -> Path:
    return data_folder() / "videos"


def _id_of(path: Path) -> str:
    """That of a kept video with the very same bytes, or else a free one. A fingerprint samples only some of them."""
    kept, name = kept_videos(), name_of([path])
    same = (id for id, other in kept.items() if filecmp.cmp(path, other, shallow=False))
    return next(same, secrets.token_hex(DIGITS // 2) if name in kept else name)


def _discard(draft: _Draft) -> None:
    shutil.rmtree(draft.path.parent, ignore_errors=True)
    draft.claim.close()


def _check_room(folder: Path, size: int) -> None:
    if shutil.disk_usage(folder).free < size + SPARE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _broke_off() -> InputError:
    return InputError("The upload broke off. Choose the file again.", cause="upload_broke_off")


@contextmanager
def _writing(draft: _Draft) -> Iterator[None]:
    """A failure ends the upload."""
    try:
        yield
    except (OSError, InputError) as error:
        _discard(draft)
        name, needed = draft.path.name, (draft.size + SPARE_BYTES) / 1e9
        if not isinstance(error, OSError):
            raise
        if error.errno == errno.ENOENT:
            raise _broke_off() from None
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise InputError(f"{name} cannot be saved in {_folder()} ({error.strerror}). {remedy(error)}") from None
        message = f"The computer's disk has no room for {name}. Make {needed:.1f} GB free, then choose it again."
        raise InputError(message, cause="disk_full", name=name, gb=needed) from None


@contextmanager
def _as_a_video(draft: _Draft) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        name = draft.path.name
        raise InputError(str(error).replace(str(draft.path), name), cause="not_a_video", name=name) from None
