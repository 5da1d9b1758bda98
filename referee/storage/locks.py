"""Locks on a file that several programs write. They are the system's, so they end with a program that is killed.

The lock files are in the user's cache, so nothing is left beside the file, and it can be read while it is locked.
The libraries are imported only when a lock is taken: reading a record needs none.
"""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

from referee.errors import InputError

#: A writer holds the lock for one line. One that has held it for this long is suspended, or its disk is stuck.
PATIENCE_S = 10.0
RETRY_S = 0.002


def take_turn(path: Path, patience: float = PATIENCE_S) -> AbstractContextManager[object]:
    """Keep other writers, in any thread or program, waiting for the length of a `with` block. Blocks may be nested."""
    from filelock import FileLock, Timeout

    try:
        return FileLock(_lock_file(path, "turn"), is_singleton=True).acquire(patience, RETRY_S)
    except Timeout:
        raise InputError(f"Another program is keeping {path} locked. Stop it, or try again.") from None


def claim(path: Path) -> ExitStack:
    """Be the one referee who fills this file or folder, until the result is closed. Others may still correct a game."""
    from filelock import FileLock, Timeout

    held = ExitStack()
    try:
        held.enter_context(FileLock(_lock_file(path, "claim"), timeout=0, thread_local=False))
    except Timeout:
        message = f"Another referee is writing {path}. Stop that one, or choose another record."
        raise InputError(message, cause="playing") from None
    return held


def sweep(folders: Iterable[Path]) -> None:
    """Delete the working folders that nobody claims, as a killed program leaves them."""
    for folder in list(folders):
        with suppress(InputError, OSError), claim(folder):
            shutil.rmtree(folder)


def _lock_file(path: Path, kind: str) -> Path:
    import platformdirs

    # Many disks take names that differ only in case for the same file.
    name = f"{hashlib.sha256(os.fsencode(os.path.realpath(path).casefold())).hexdigest()[:32]}.{kind}"
    folder = platformdirs.user_cache_path("referee", appauthor=False) / "locks"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder / name if os.access(folder, os.W_OK) else Path(tempfile.gettempdir(), f"referee-{name}")
