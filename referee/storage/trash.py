"""Removes files so that their owner can have them back."""

from pathlib import Path

from referee.errors import explaining


def trash(path: Path) -> None:
    """Move a file or a folder, if it exists, to the system's bin. If there is no bin, it stays."""
    import send2trash  # Here, since a record is read with nothing installed.

    if path.exists():
        with explaining(f"{path} cannot be moved to the bin"):
            send2trash.send2trash(path)
