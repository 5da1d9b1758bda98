"""The games in the user's data folder: every live game, and every video that was opened in the browser."""

import hashlib
import json
import math
import re
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.record import Record, identify_video, read_record
from referee.rules import Game, play
from referee.storage.outputs import data_folder, games_folder, make_folder, write_output

#: Hexadecimal digits of a hash in a file's name: enough to keep a lifetime's games apart.
DIGITS = 12
#: A video's record is named after the video, and then after the options that it was judged with.
VIDEO_NAME = re.compile(rf"([0-9a-f]{{{DIGITS}}})-[0-9a-f]{{{DIGITS}}}")
LIVE_NAME = re.compile(r"live-(\d{4}-\d\d-\d\d-\d{4})")
FINGERPRINT = re.compile(rf'"fingerprint": *"([0-9a-f]{{{DIGITS}}})')
#: No header is longer.
HEADER_BYTES = 1 << 14

_digesting = threading.Lock()


@dataclass(frozen=True)
class KeptGame:
    path: Path
    date: datetime
    """When it was played, in local time."""
    stamp: str
    """Changes whenever the record does."""
    videos: tuple[str, ...]
    """What `name_of` makes of each file of its video."""

    @property
    def id(self) -> str:
        return self.path.stem


def kept_games() -> list[KeptGame]:
    """The latest first. A video that was judged with several sets of options counts once, as it was last changed."""
    games: dict[str, KeptGame] = {}
    for path in _by_change("*.jsonl"):
        with suppress(OSError):
            status, video = path.stat(), VIDEO_NAME.fullmatch(path.stem)
            videos = tuple(FINGERPRINT.findall(_header(path)))
            game = KeptGame(path, date_of(path), f"{status.st_size} {status.st_mtime_ns}", videos)
            games.setdefault(video[1] if video else path.stem, game)
    return sorted(games.values(), key=lambda game: game.date, reverse=True)


def record_of(id: str) -> Path:
    """Where the record of the game with that id is."""
    path = games_folder() / f"{id}.jsonl"
    with suppress(OSError):
        if path.stem == id and path.is_file():
            return path
    raise InputError("This game is no longer kept. Choose another on the home page.", cause="no_such_game")


def digests(
    name: str, digest: Callable[[Record, Game], Any], games: Iterable[KeptGame], seconds: float = math.inf
) -> list[Any]:
    """What `digest` makes of each game, as JSON data, or None for a record that cannot be read.

    Results are kept under `name` until the record or referee's version changes, so that few games are ever read.
    After `seconds`, the list ends at the first game that would still have to be read.
    """
    store, fresh, results = data_folder() / "digests" / f"{name}.json", {}, []
    known, deadline = _read_digests(store), time.monotonic() + seconds
    for game in games:
        stamp = f"{_version()} {game.stamp}"
        match known.get(game.id):
            case [kept_stamp, result] if kept_stamp == stamp:
                pass
            case _ if time.monotonic() > deadline:
                break
            case _:
                result = None
                with suppress(InputError):
                    record = read_record(game.path, views=False)
                    result = json.loads(json.dumps(digest(record, play(record.settings, record.events))))
                fresh[game.id] = [stamp, result]
        results.append(result)
    if fresh:
        with _digesting, suppress(InputError):  # On a full disk they are only made again.
            make_folder(store.parent)
            write_output(store, json.dumps(_read_digests(store) | fresh).encode())
    return results


def name_of(videos: Sequence[Path], start: float = 0.0, end: float | None = None) -> str:
    """What the records of that part of a video go by, whatever its files are called now."""
    fingerprints = sorted(str(identify_video(video).fingerprint) for video in videos)
    return fingerprints[0][:DIGITS] if len(videos) == 1 and not (start or end) else _hash((fingerprints, start, end))


def kept_records(name: str) -> list[Path]:
    """The records of the video of that name. The one changed last comes first."""
    return _by_change(f"{name}-*.jsonl")


def place_for(name: str, options: object) -> Path:
    """Where a video's record belongs when it is judged with these options. Others never replace it."""
    make_folder(games_folder())
    return games_folder() / f"{name}-{_hash(options)}.jsonl"


def _by_change(pattern: str) -> list[Path]:
    changed = {}
    for path in games_folder().glob(pattern):
        with suppress(OSError):
            changed[path] = path.stat().st_mtime_ns
    return sorted(changed, key=lambda path: -changed[path])


def date_of(path: Path) -> datetime:
    """From a live game's name, from the header alone, or else from when the file was last changed."""
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        if live := LIVE_NAME.match(path.stem):
            return datetime.strptime(live[1], "%Y-%m-%d-%H%M")
        return datetime.fromisoformat(json.loads(_header(path))["date"]).replace(tzinfo=None)
    return datetime.fromtimestamp(path.stat().st_mtime)


def _header(path: Path) -> str:
    with path.open("rb") as file:
        return file.readline(HEADER_BYTES).decode(errors="replace")


def _read_digests(store: Path) -> dict[str, Any]:
    with suppress(OSError, TypeError, ValueError):
        return dict(json.loads(store.read_bytes()))
    return {}


@cache
def _version() -> str:
    return version("referee")


def _hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:DIGITS]
