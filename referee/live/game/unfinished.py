"""Live games that were interrupted, and can be continued.

A record does not say whether its players stopped on purpose. An empty `.ended` file beside it does.
"""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.record import Record, read_record
from referee.rules import Game, play
from referee.storage import games_folder

#: Set-up does not offer a game that was left longer ago than this. The list of games still does.
SAME_EVENING_S = 6 * 3600
#: No evening has more crashes than this.
MAX_OFFERED = 5


@dataclass(frozen=True)
class Unfinished:
    path: Path
    record: Record
    game: Game

    @classmethod
    def read(cls, path: Path) -> "Unfinished":
        record = read_record(path, views=False)
        return cls(path, record, play(record.settings, record.events))

    def state(self) -> dict[str, Any]:
        players, seats = list(self.record.settings.players), dict(self.record.seats)
        return {"id": self.path.stem, "players": players, "seats": seats, "rounds": len(self.game.rounds)}


def unfinished_games() -> list[Unfinished]:
    """The recently interrupted games, the latest first."""
    changed, games = {}, []
    for path in games_folder().glob("live-*.jsonl"):
        with suppress(OSError):
            changed[path] = path.stat().st_mtime
    recent = [path for path, at in changed.items() if time.time() - at < SAME_EVENING_S and may_go_on(path)]
    for path in sorted(recent, key=lambda path: -changed[path])[:MAX_OFFERED]:
        with suppress(InputError):
            games.append(Unfinished.read(path))
    return [found for found in games if found.game.rounds and not found.game.over]


def may_go_on(record: Path) -> bool:
    """Whether it is the record of a live game that its players did not end."""
    return record.name.startswith("live-") and not end_mark(record).exists()


def ended_this_evening(record: Path) -> bool:
    """Whether it is the record of a live game that its players ended recently, and may still resume."""
    with suppress(OSError):
        return time.time() - end_mark(record).stat().st_mtime < SAME_EVENING_S
    return False


def mark_ended(record: Path, ended: bool) -> None:
    with suppress(OSError):
        if ended and record.parent.samefile(games_folder()):
            end_mark(record).touch()
        elif record.parent.samefile(games_folder()):
            end_mark(record).unlink()


def end_mark(record: Path) -> Path:
    return record.with_suffix(".ended")
