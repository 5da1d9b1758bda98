"""Writes files whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from referee.errors import InputError, writing


def data_folder() -> Path:
    """Where games and the table are kept when no file is named. It may not exist yet."""
    import platformdirs  # Here, since a record is read with nothing installed.

    return platformdirs.user_data_path("referee", appauthor=False)


def games_folder() -> Path:
    return data_folder() / "games"


def exports_folder() -> Path:
    return data_folder() / "exports"


def check_output(path: Path, overwrite: bool, source: Path | None = None) -> None:
    """Refuse now a path that could not be written after the long work, or that holds something precious."""
    with writing(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of the file to write.")
        if not path.absolute().parent.is_dir():
            raise InputError(f"The folder {path.absolute().parent} does not exist. Create it, or choose another.")
        if path.exists() and source and _same(path, source):
            raise InputError(f"{path} is the input itself. Choose another name.")
        if path.exists() and not overwrite:
            raise InputError(f"{path} already exists. Choose another name, or add --overwrite to replace it.")
        with _draft(path.parent):
            pass


def check_folder(folder: Path) -> None:
    """Refuse now a folder that could not be made, or written in, after the long work."""
    with writing(folder):
        nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, so the folder {folder} cannot be made. Choose another.")
        with _draft(nearest):
            pass


def make_folder(folder: Path) -> None:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)


def write_output(path: Path, content: bytes) -> None:
    with writing(path), drafting(path) as draft:
        draft.write_bytes(content)


@contextmanager
def drafting(path: Path, guard: AbstractContextManager[object] | None = None) -> Iterator[Path]:
    """A new, empty file that becomes `path` if the block ends without an error. Otherwise `path` stays as it was.

    The `guard` is entered just for the renaming.
    """
    with _draft(path.parent) as draft:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())  # Or a power cut could leave an empty file in place of the older one.
        with guard or nullcontext():
            try:
                draft.replace(path)
            except PermissionError:  # Windows replaces no file that a program has open.
                if path.is_relative_to(data_folder()):  # The library would list the second copy.
                    raise
                kept = draft.rename(path.with_stem(f"{path.stem}-{secrets.token_hex(2)}"))
                raise InputError(
                    f"{path} cannot be replaced, as when another program has it open. The new file is {kept}."
                ) from None


def _same(path: Path, source: Path) -> bool:
    with suppress(OSError):  # What is wrong with an input is said when it is read.
        return path.samefile(source)
    return False


@contextmanager
def _draft(folder: Path) -> Iterator[Path]:
    """An empty file under a free name in the folder, of which nothing is left."""
    draft = folder / f".{secrets.token_hex(6)}.part"
    draft.touch(exist_ok=False)
    try:
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()
