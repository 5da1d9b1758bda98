"""The games in the user's data folder: every live game, and every video that was opened in the browser."""

import hashlib
import json
import math
import re
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.record import Record, VideoIdentity, identify_video, read_record
from referee.record.league import tally
from referee.record.reader import read_header
from referee.rules import Game, play
from referee.storage.locks import sweep
from referee.storage.outputs import data_folder, exports_folder, games_folder, make_folder, write_output

#: Hexadecimal digits of a hash in a file's name: enough to keep a lifetime's games apart.
DIGITS = 12
#: A video's record is named after the video, and then after the options that it was judged with.
VIDEO_NAME = re.compile(rf"([0-9a-f]{{{DIGITS}}})-[0-9a-f]{{{DIGITS}}}")
LIVE_NAME = re.compile(r"live-(\d{4}-\d\d-\d\d-\d{4})")
UPLOAD_ID = re.compile(rf"[0-9a-f]{{{DIGITS}}}")
#: A date outside these years is a mistake, and some systems cannot work with it.
YEARS = range(1971, 3000)
#: So many headers are cached: more than a lifetime's games.
CACHED_HEADERS = 20_000

_digesting = threading.Lock()


@dataclass(frozen=True)
class KeptGame:
    path: Path
    date: datetime
    """When it was played, in local time."""
    stamp: str
    """Changes whenever the record does."""
    header: Record | None
    """None if it cannot be read."""

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def files(self) -> tuple[VideoIdentity, ...]:
        return self.header.video.files if self.header and self.header.video else ()

    @property
    def uploads(self) -> set[str]:
        """The ids of the uploaded videos that it may need."""
        ids = {_identity(file)[:DIGITS] for file in self.files}
        return ids if self.header else set(UPLOAD_ID.findall(self.id)[:1])


def all_records() -> list[KeptGame]:
    """The one changed last comes first."""
    games = []
    for path in _by_change("*.jsonl"):
        with suppress(OSError):
            games.append(kept_game(path))
    return games


def kept_game(path: Path) -> KeptGame:
    status = path.stat()
    return _kept_game(path, f"{status.st_size} {status.st_mtime_ns} {status.st_ino}")


def kept_games() -> list[KeptGame]:
    """The latest first. Of a video's records with several sets of options, it has the one opened or changed last."""
    games: dict[str, KeptGame] = {}
    for game in all_records():
        video = VIDEO_NAME.fullmatch(game.id)
        games.setdefault(video[1] if video else game.id, game)
    return sorted(games.values(), key=lambda game: game.date, reverse=True)


def record_of(id: str) -> Path:
    """Where the record of the game with that id is."""
    path = games_folder() / f"{id}.jsonl"
    with suppress(OSError):
        if path.stem == id and path.is_file():
            return path
    raise InputError("This game is no longer kept. Choose another on the home page.", cause="no_such_game")


def digests(games: Iterable[KeptGame], seconds: float = math.inf) -> list[Any]:
    """All that the list and the league need of each game, as JSON data, or None for a record that cannot be read.

    Results are kept until the record or referee's version changes, so that few games are ever read.
    After `seconds`, the list ends at the first game that would still have to be read.
    """
    store, fresh, results = data_folder() / "digests" / "games.json", {}, []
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
                    result = json.loads(json.dumps(_digest(play(record.settings, record.events))))
                fresh[game.id] = [stamp, result]
        results.append(result)
    if fresh:
        with _digesting, suppress(InputError):  # On a full disk they are only made again.
            make_folder(store.parent)
            write_output(store, json.dumps(_read_digests(store) | fresh).encode())
    return results


def name_of(videos: Sequence[Path], start: float = 0.0, end: float | None = None) -> str:
    """What the records of that part of a video go by, whatever its files are called now."""
    fingerprints = sorted(_identity(identify_video(video)) for video in videos)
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


def date_of(path: Path, header: Record | None) -> datetime:
    """In local time: from the header, from a live game's name, or else from when the file was last changed."""
    if date := parse_date(header.date if header else None):
        return date
    with suppress(ValueError):
        if (live := LIVE_NAME.match(path.stem)) and (date := parse_date(datetime.strptime(live[1], "%Y-%m-%d-%H%M"))):
            return date
    return datetime.fromtimestamp(path.stat().st_mtime)


def parse_date(text: object) -> datetime | None:
    with suppress(ValueError):
        if (date := datetime.fromisoformat(str(text))).year in YEARS:
            return date.replace(tzinfo=None)
    return None


@lru_cache(CACHED_HEADERS)
def _kept_game(path: Path, stamp: str) -> KeptGame:
    header = None
    with suppress(InputError):
        header = read_header(path)
    return KeptGame(path, date_of(path, header), stamp, header)


def _identity(file: VideoIdentity) -> str:
    """Its fingerprint, or the id of an upload that shares its fingerprint with another."""
    folder, fingerprint = file.path.parent, file.fingerprint or ""
    uploaded = folder.parent.name == "videos" and UPLOAD_ID.fullmatch(folder.name)
    return folder.name if uploaded and not fingerprint.startswith(folder.name) else fingerprint


def _digest(game: Game) -> dict[str, Any]:
    flips = [played.revealed_at for played in game.rounds]
    return {
        "tally": tally(game),
        "flips": flips[:1] + flips[-1:],
        "summary": {
            "players": game.settings.players,
            "scores": dict(game.scores),
            "leaders": game.leaders,
            "rounds": len(game.rounds),
            "over": game.over,
            "for_review": sum(bool(played.doubts) for played in game.rounds),
        },
    }


def _read_digests(store: Path) -> dict[str, Any]:
    with suppress(OSError, TypeError, ValueError):
        return dict(json.loads(store.read_bytes()))
    return {}


@cache
def _version() -> str:
    return version("referee")


def _hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:DIGITS]


def sweep_leftovers() -> None:
    """Delete half-sent uploads, exports and drafts. An empty record is a name that was only reserved."""
    data = data_folder()
    sweep([*data.glob("videos/*.part"), *exports_folder().glob("*")])
    for path in [*data.glob(".*.part"), *data.glob("*/.*.part"), *games_folder().glob("*.jsonl")]:
        with suppress(OSError):
            if path.suffix == ".part" or not path.stat().st_size:
                path.unlink()
