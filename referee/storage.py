"""Files on the user's disk: the data folder, atomic writes, locks and the system's bin.

Locks are the operating system's, so they are released when a process is killed. Their files are in the user's cache,
so a locked file can still be read. Libraries are imported where they are used, since reading a record needs none.
"""

import hashlib
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from referee.errors import InputError, wrap_os_errors, writing

LOCK_TIMEOUT_S = 10.0  # A writer holds the lock for one line. After this long it is suspended, or its disk is stuck.
LOCK_POLL_S = 0.002


def data_folder() -> Path:
    """Where games and the table are kept when no file is named. It may not exist yet."""
    import platformdirs

    return platformdirs.user_data_path("referee", appauthor=False)


def games_folder() -> Path:
    return data_folder() / "games"


def exports_folder() -> Path:
    return data_folder() / "exports"


def check_output(path: Path, overwrite: bool, source: Path | None = None) -> None:
    """Fail before a long job if its output cannot be written, or would replace a file that must be kept."""
    with writing(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of the file to write.")
        if not path.absolute().parent.is_dir():
            raise InputError(f"The folder {path.absolute().parent} does not exist. Create it, or choose another.")
        with suppress(OSError):  # One of them may not exist. An unusable input is reported when it is read.
            if source and path.samefile(source):
                raise InputError(f"{path} is the input itself. Choose another name.")
        if path.exists() and not overwrite:
            raise InputError(f"{path} already exists. Choose another name, or add --overwrite to replace it.")
        _new_draft(path.parent).unlink()


def check_folder(folder: Path) -> None:
    """Fail before a long job if its output folder cannot be created or written to."""
    with writing(folder):
        nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, so the folder {folder} cannot be made. Choose another.")
        _new_draft(nearest).unlink()


def make_folder(folder: Path) -> None:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)


def write_output(path: Path, content: bytes) -> None:
    with writing(path), atomic_write(path) as draft:
        draft.write_bytes(content)


@contextmanager
def atomic_write(path: Path, guard: AbstractContextManager[object] | None = None) -> Iterator[Path]:
    """A new, empty file that becomes `path` if the block ends without an error. `guard` is held for the rename."""
    draft = _new_draft(path.parent)
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())  # Otherwise a power cut could leave an empty file in place of the older one.
        with guard or nullcontext():
            try:
                draft.replace(path)
            except PermissionError:  # Windows cannot replace a file that is open.
                if path.is_relative_to(data_folder()):  # The library would list the second copy.
                    raise
                kept = draft.rename(path.with_stem(f"{path.stem}-{secrets.token_hex(2)}"))
                raise InputError(
                    f"{path} cannot be replaced, as when another program has it open. The new file is {kept}."
                ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _new_draft(folder: Path) -> Path:
    draft = folder / f".{secrets.token_hex(6)}.part"
    draft.touch(exist_ok=False)
    return draft


def trash(path: Path) -> None:
    """Move a file or a folder, if it exists, to the system's bin. If there is no bin, it stays."""
    import send2trash

    if path.exists():
        with wrap_os_errors(f"{path} cannot be moved to the bin"):
            send2trash.send2trash(path)


def write_lock(path: Path, timeout: float = LOCK_TIMEOUT_S) -> AbstractContextManager[object]:
    """A re-entrant lock for a `with` block, which makes writers in other threads and processes wait."""
    from filelock import FileLock, Timeout

    try:
        return FileLock(_lock_file(path, "turn"), is_singleton=True).acquire(timeout, LOCK_POLL_S)
    except Timeout:
        raise InputError(f"Another program is keeping {path} locked. Stop it, or try again.") from None


def claim(path: Path) -> ExitStack:
    """Own a file or folder until the result is closed, or fail at once. Others can still take its `write_lock`."""
    from filelock import FileLock, Timeout

    held = ExitStack()
    try:
        held.enter_context(FileLock(_lock_file(path, "claim"), timeout=0, thread_local=False))
    except Timeout:
        message = f"Another referee is writing {path}. Stop that one, or choose another record."
        raise InputError(message, cause="playing") from None
    return held


def delete_unclaimed(folders: Iterable[Path]) -> None:
    """Delete the working folders that killed processes have left behind."""
    for folder in list(folders):
        with suppress(InputError, OSError), claim(folder):
            shutil.rmtree(folder)


def _lock_file(path: Path, kind: str) -> Path:
    import platformdirs

    # Many file systems ignore case.
    name = f"{hashlib.sha256(os.fsencode(os.path.realpath(path).casefold())).hexdigest()[:32]}.{kind}"
    folder = platformdirs.user_cache_path("referee", appauthor=False) / "locks"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder / name if os.access(folder, os.W_OK) else Path(tempfile.gettempdir(), f"referee-{name}")
