"""What a killed referee leaves in the data folder."""

from contextlib import suppress

from referee.storage.locks import sweep
from referee.storage.outputs import data_folder, exports_folder, games_folder


def sweep_leftovers() -> None:
    """Delete half-sent uploads, exports and drafts. An empty record is a name that was only reserved."""
    data = data_folder()
    sweep([*data.glob("videos/*.part"), *exports_folder().glob("*")])
    for path in [*data.glob(".*.part"), *data.glob("*/.*.part"), *games_folder().glob("*.jsonl")]:
        with suppress(OSError):
            if path.suffix == ".part" or not path.stat().st_size:
                path.unlink()
