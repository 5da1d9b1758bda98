"""A cache on disk of what the home page and the league need of each game, so that few records are ever read in full."""

import json
import math
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.record.statistics import game_totals
from referee.storage import data_folder

from .games import SavedGame, read_game, save_json

VERSION = version("referee")

_save_lock = threading.Lock()


@dataclass(frozen=True)
class Digest:
    """One game's cached figures, as JSON data. They are all empty if its record is damaged."""

    game: SavedGame
    summary: dict[str, Any] = field(default_factory=dict)
    """For the home page's list."""
    tally: dict[str, Any] = field(default_factory=dict)
    """For the league."""
    flips: list[float] = field(default_factory=list)
    """The times of the first and the last flip."""

    @property
    def has_cards_left(self) -> bool:
        """Whether the game has begun and its pile is not empty."""
        return bool(self.flips and not self.summary["over"])


def load_digests(games: Iterable[SavedGame], time_limit_s: float = math.inf) -> list[Digest]:
    """Return each game's digest. It is computed again if the record or referee's version has changed.

    Once the time limit has passed, the list ends before the first game that is not in the cache.
    """
    file, new, digests = data_folder() / "digests" / "games.json", {}, []
    cache, deadline = _load_cache(file), time.monotonic() + time_limit_s
    for game in games:
        stamp = f"{VERSION} {game.stamp}"
        match cache.get(game.id):
            case [cached_stamp, figures] if cached_stamp == stamp:
                pass
            case _ if time.monotonic() > deadline:
                break
            case _:
                figures = _compute(game.path)
                new[game.id] = [stamp, figures]
        digests.append(Digest(game, **figures or {}))
    if new:
        with _save_lock, suppress(InputError):  # On a full disk, they are simply computed again next time.
            save_json(file, _load_cache(file) | new)
    return digests


def _compute(path: Path) -> dict[str, Any] | None:
    try:
        game = read_game(path)
    except InputError:
        return None
    flips = [played.revealed_at for played in game.rounds]
    summary = {
        "players": list(game.settings.players),
        "scores": dict(game.scores),
        "leaders": list(game.leaders),
        "rounds": len(game.rounds),
        "over": game.over,
        "for_review": sum(bool(played.doubts) for played in game.rounds),
    }
    return {"summary": summary, "tally": game_totals(game), "flips": flips[:1] + flips[-1:]}


def _load_cache(file: Path) -> dict[str, Any]:
    with suppress(OSError, TypeError, ValueError):
        return _parse_cache(file.read_bytes())
    return {}


@lru_cache(1)
def _parse_cache(content: bytes) -> dict[str, Any]:
    return dict(json.loads(content))
