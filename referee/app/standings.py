"""The league of the games in the library, or of any records."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.parsing.players import is_seat
from referee.record import Record, read_record
from referee.record.league import Result, league
from referee.rules import Game, play

from .eligibility import exclusions
from .library import date_of, digests, kept_games

#: Games that have never been counted are read for this long at first, so that the page is there at once.
READING_S = 0.05
#: And for this long each time that it asks for more.
READING_MORE_S = 1.0
SPANS = ("all", "month", "evening")
MONTH = timedelta(days=30)


def kept_league(span: str = "all", more: bool = False, in_play: Path | None = None) -> dict[str, Any]:
    """The league of all time, of the last 30 days, or of the latest evening. While some are `unread`, ask for `more`.

    A player who is only called after a seat is somebody else in each game. They are left out, and their games are
    listed as `unnamed`. The game `in_play` does not count yet.
    """
    if span not in SPANS:
        raise InputError(f"{span!r} is not a span of time. Use one of {', '.join(SPANS)}.")
    games = [game for game in kept_games() if game.path != in_play]
    tallies = digests(games, READING_MORE_S if more else READING_S)
    digested = {game.id: (game, digest) for game, digest in zip(games, tallies, strict=False) if digest}
    excluded = exclusions(digested)
    read = {
        id: Result(game.date, digest["tally"])
        for id, (game, digest) in digested.items()
        if digest["tally"]["rounds"] and id not in excluded
    }
    latest = max((result.evening for result in read.values()), default=None)
    since = {"month": datetime.now() - MONTH, "evening": latest}.get(span)
    chosen = {id: result for id, result in read.items() if not since or result.evening >= since}
    unnamed = [id for id, result in chosen.items() if any(is_seat(p["name"]) for p in result.tally["players"])]
    named = [
        Result(date, counted | {"players": players})
        for date, counted in reversed(chosen.values())
        if (players := [player for player in counted["players"] if not is_seat(player["name"])])
    ]
    return league(named) | {
        "kept": len(read),
        "excluded": len(excluded),
        "unread": len(games) - len(tallies),
        "unnamed": [{"id": id, "date": read[id].date.isoformat(timespec="minutes")} for id in unnamed],
    }


def read_games(paths: Sequence[Path]) -> list[tuple[Path, datetime, Record, Game]]:
    """Each record once, however often it is named, in the order in which they were played."""
    games = []
    for path in {path.resolve(): path for path in paths}.values():
        record = read_record(path, views=False)
        games.append((path, date_of(path, record), record, play(record.settings, record.events)))
    return sorted(games, key=lambda game: game[1])
