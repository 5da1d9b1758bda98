"""The games in the user's data folder: every live game, and every video that was opened in the browser."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from referee.errors import InputError
from referee.record import Record, VideoIdentity, identify_video, read_record
from referee.record.reader import read_header
from referee.rules import Game, play
from referee.storage import data_folder, delete_unclaimed, exports_folder, games_folder, make_folder, write_output

#: Hexadecimal digits of a hash in a file's name: enough to keep a lifetime's games apart.
HASH_DIGITS = 12
HASH = re.compile(rf"[0-9a-f]{{{HASH_DIGITS}}}")
#: A video's record is named by a hash of the video and a hash of the options that it was judged with.
VIDEO_NAME = re.compile(rf"({HASH.pattern})-{HASH.pattern}")
LIVE_NAME = re.compile(r"live-(\d{4}-\d\d-\d\d-\d{4})")
#: A date outside these years is a mistake, and some systems cannot work with it.
YEARS = range(1971, 3000)
#: The size of the cache of headers: more than a lifetime's games.
CACHED_HEADERS = 20_000


@dataclass(frozen=True)
class SavedGame:
    """A record file in the library, of which only the header has been read."""

    path: Path
    date: datetime
    """When it was played, in local time."""
    modified: float
    stamp: str
    """Changes whenever the file does."""
    header: Record | None
    """None if the file is damaged."""

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def files(self) -> tuple[VideoIdentity, ...]:
        return self.header.video.files if self.header and self.header.video else ()

    @property
    def uploads(self) -> set[str]:
        """The ids of the uploaded videos that the game may need. A damaged record's is read from its name."""
        return {_file_key(file)[:HASH_DIGITS] for file in self.files} if self.header else set(HASH.findall(self.id)[:1])


def saved_game(path: Path) -> SavedGame:
    status = path.stat()
    return _load_header(path, status.st_mtime, f"{status.st_size} {status.st_mtime_ns} {status.st_ino}")


def all_records(pattern: str = "*.jsonl") -> list[SavedGame]:
    """List the records in the library, the most recently modified first."""
    games = []
    for path in games_folder().glob(pattern):
        with suppress(OSError):
            games.append(saved_game(path))
    return sorted(games, key=lambda game: -game.modified)


def saved_games() -> list[SavedGame]:
    """List the games, the latest first. Of several records of one video, only the last modified is listed."""
    games: dict[str, SavedGame] = {}
    for game in all_records():
        video = VIDEO_NAME.fullmatch(game.id)
        games.setdefault(video[1] if video else game.id, game)
    return sorted(games.values(), key=lambda game: game.date, reverse=True)


def find_record(id: str) -> Path:
    path = games_folder() / f"{id}.jsonl"
    with suppress(OSError):
        if path.stem == id and path.is_file():
            return path
    raise InputError("This game is no longer kept. Choose another on the home page.", cause="no_such_game")


def read_game(path: Path) -> Game:
    record = read_record(path, views=False)
    return play(record.settings, record.events)


def read_games(paths: Sequence[Path], warn: Callable[[str], None] = lambda _: None) -> list[tuple[str, datetime, Game]]:
    """Return each game's name, date and rulings, the earliest first. A record that is given twice is read once."""
    games = []
    for path in {path.resolve(): path for path in paths}.values():
        record = read_record(path, views=False)
        games.append((path.stem, _date_played(path, record), play(record.settings, record.events)))
        for warning in record.warnings:
            warn(warning)
    return sorted(games, key=lambda game: game[1])


def video_key(videos: Sequence[Path], start: float = 0.0, end: float | None = None) -> str:
    """Return the hash that names the records of this part of a video. It does not depend on the files' names."""
    keys = sorted(_file_key(identify_video(video)) for video in videos)
    return keys[0][:HASH_DIGITS] if len(videos) == 1 and not (start or end) else _hash((keys, start, end))


def records_of_video(key: str) -> list[Path]:
    """List the records of a video, the most recently modified first."""
    return [game.path for game in all_records(f"{key}-*.jsonl")]


def record_path_for(key: str, options: object) -> Path:
    """Return the path for the record of a video that is judged with these options, and make its folder."""
    make_folder(games_folder())
    return games_folder() / f"{key}-{_hash(options)}.jsonl"


def parse_date(text: object) -> datetime | None:
    with suppress(ValueError):
        if (date := datetime.fromisoformat(str(text))).year in YEARS:
            return date.replace(tzinfo=None)
    return None


def save_json(path: Path, document: object) -> None:
    make_folder(path.parent)
    write_output(path, json.dumps(document, default=str).encode())


def delete_partial_files() -> None:
    """Delete what a killed referee left: partial uploads, exports, temporary files and empty records."""
    data = data_folder()
    delete_unclaimed([*data.glob("videos/*.part"), *exports_folder().glob("*")])
    for path in [*data.glob(".*.part"), *data.glob("*/.*.part"), *games_folder().glob("*.jsonl")]:
        with suppress(OSError):
            if path.suffix == ".part" or not path.stat().st_size:
                path.unlink()


@lru_cache(CACHED_HEADERS)
def _load_header(path: Path, modified: float, stamp: str) -> SavedGame:
    header = None
    with suppress(InputError):
        header = read_header(path)
    return SavedGame(path, _date_played(path, header), modified, stamp, header)


def _date_played(path: Path, header: Record | None) -> datetime:
    """Take the date from the header, from a live game's name, or else from the file's modification time."""
    if date := parse_date(header.date if header else None):
        return date
    with suppress(ValueError):
        if (live := LIVE_NAME.match(path.stem)) and (date := parse_date(datetime.strptime(live[1], "%Y-%m-%d-%H%M"))):
            return date
    return datetime.fromtimestamp(path.stat().st_mtime)


def _file_key(file: VideoIdentity) -> str:
    """Return a video file's fingerprint, or its upload id if another upload had the same fingerprint."""
    folder, fingerprint = file.path.parent, file.fingerprint or ""
    uploaded = folder.parent.name == "videos" and HASH.fullmatch(folder.name)
    return folder.name if uploaded and not fingerprint.startswith(folder.name) else fingerprint


def _hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:HASH_DIGITS]
