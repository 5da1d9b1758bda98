"""Writes the small files that users ask for, whole or not at all."""

import secrets
from contextlib import suppress
from pathlib import Path

from .errors import InputError


def check_output(path: Path, overwrite: bool, source: Path | None = None) -> None:
    """Refuse now a path that could not be written after the long work, or that holds something precious."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of the file to write.")
    if not path.absolute().parent.is_dir():
        raise InputError(f"The folder {path.absolute().parent} does not exist. Create it, or choose another.")
    if path.exists() and source and source.exists() and path.samefile(source):
        raise InputError(f"{path} is the input itself. Choose another name.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or add --overwrite to replace it.")


def write_output(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Choose another folder, or free some space."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink(missing_ok=True)
