"""The league of the games in the library, or of any records."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from typing import Any

from referee.errors import InputError
from referee.parsing.players import is_seat
from referee.record import Record, read_record
from referee.record.league import Result, league
from referee.record.spreadsheet import attempts_csv
from referee.record.statistics import KINDS
from referee.rules import Game, play
from referee.rules.settings import LONGEST_WAIT_S, plain_name

from .eligibility import exclusions
from .library import date_of, digests, kept_games, record_of

#: Games that have never been counted are read for this long at first, so that the page is there at once.
READING_S = 0.05
#: And for this long each time that it asks for more.
READING_MORE_S = 1.0
SPANS = ("all", "month", "evening")
MONTH = timedelta(days=30)
#: A player's usual time is the median of so many latest games, if those have this many right answers.
RECENT_GAMES, FEWEST_TIMES = 10, 3
#: A hand that starts as its wait ends has the figure this much later, which is when the slowest player usually has.
REACH_S = 0.4


def kept_league(span: str = "all", more: bool = False, in_play: Path | None = None) -> dict[str, Any]:
    """The league of all time, of the last 30 days, or of the latest evening. While some are `unread`, ask for `more`.

    A player who is only called after a seat is somebody else in each game. They are left out, and their games are
    listed as `unnamed`. The game `in_play` does not count yet.
    """
    read, counts = _counted(in_play, READING_MORE_S if more else READING_S)
    chosen = _within(span, read)
    unnamed = [id for id, result in chosen.items() if any(is_seat(p["name"]) for p in result.tally["players"])]
    named = [
        Result(date, counted | {"players": players})
        for date, counted in reversed(chosen.values())
        if (players := [player for player in counted["players"] if not is_seat(player["name"])])
    ]
    dates = [{"id": id, "date": read[id].date.isoformat(timespec="minutes")} for id in unnamed]
    return league(named) | counts | {"kept": len(read), "unnamed": dates}


def league_attempts(span: str = "all", in_play: Path | None = None) -> bytes:
    """The CSV of every attempt in the games that the league counts."""
    games = read_games([record_of(id) for id in _within(span, _counted(in_play, math.inf)[0])])
    return attempts_csv((path.stem, date, game) for path, date, _, game in games)


def paces(players: Sequence[str], in_play: Path | None = None) -> dict[str, Any]:
    """What the league knows of these players: each one's `best` time on each kind of card, and the `waits` to give."""
    results = _counted(in_play, READING_MORE_S)[0].values()
    tallies = [(plain_name(player["name"]), player) for result in results for player in result.tally["players"]]
    best, usual = {}, {}
    for name in players:
        own = [player for plain, player in tallies if plain == plain_name(name)]
        best[name] = {kind: min((time for game in own for time in game[kind]), default=None) for kind in KINDS}
        # A wait lengthens its player's times, and a child gets quicker, so only the latest free games count.
        free = [game for game in own if not game.get("wait")][:RECENT_GAMES]
        if len(times := [time for game in free for kind in KINDS for time in game[kind]]) >= FEWEST_TIMES:
            usual[name] = median(times)
    wait = round(max(usual.values(), default=0) - REACH_S, 1)
    return {"best": best, "waits": {name: min(wait, LONGEST_WAIT_S) for name, time in usual.items() if time < wait}}


def _counted(in_play: Path | None, reading_s: float) -> tuple[dict[str, Result], dict[str, int]]:
    """The games that count, by id and the latest first, and how many others are `excluded` or still `unread`."""
    games = [game for game in kept_games() if game.path != in_play]
    tallies = digests(games, reading_s)
    digested = {game.id: (game, digest) for game, digest in zip(games, tallies, strict=False) if digest}
    excluded = exclusions(digested)
    read = {
        id: Result(game.date, digest["tally"])
        for id, (game, digest) in digested.items()
        if digest["tally"]["rounds"] and id not in excluded
    }
    return read, {"excluded": len(excluded), "unread": len(games) - len(tallies)}


def _within(span: str, results: dict[str, Result]) -> dict[str, Result]:
    if span not in SPANS:
        raise InputError(f"{span!r} is not a span of time. Use one of {', '.join(SPANS)}.")
    latest = max((result.evening for result in results.values()), default=None)
    since = {"month": datetime.now() - MONTH, "evening": latest}.get(span)
    return {id: result for id, result in results.items() if not since or result.evening >= since}


def read_games(paths: Sequence[Path]) -> list[tuple[Path, datetime, Record, Game]]:
    """Each record once, however often it is named, in the order in which they were played."""
    games = []
    for path in {path.resolve(): path for path in paths}.values():
        record = read_record(path, views=False)
        games.append((path, date_of(path, record), record, play(record.settings, record.events)))
    return sorted(games, key=lambda game: game[1])
