"""The records that `review` keeps in the user's data folder, so that corrections outlive the page."""

import hashlib
from pathlib import Path

from referee.errors import InputError
from referee.outputs import data_folder
from referee.record import identify_video

#: Hexadecimal digits of a hash in a file's name: enough to keep a lifetime's games apart.
DIGITS = 12


def kept_records(video: Path) -> list[Path]:
    """This video's records, whatever it is called now. The one changed last comes first."""
    return sorted(_folder().glob(f"{_name(video)}-*.jsonl"), key=lambda path: -path.stat().st_mtime_ns)


def place_for(video: Path, options: object) -> Path:
    """Where the video's record belongs when it is judged with these options. Others never replace it."""
    path = _folder() / f"{_name(video)}-{hashlib.sha256(ascii(options).encode()).hexdigest()[:DIGITS]}.jsonl"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path.parent} cannot be made ({error.strerror}). Name a file with --record.") from None
    return path


def _folder() -> Path:
    return data_folder() / "games"


def _name(video: Path) -> str:
    return str(identify_video(video).fingerprint)[:DIGITS]
