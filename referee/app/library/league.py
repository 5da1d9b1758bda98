"""Which games of the library count in the league: real ones, and each round once."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any, Literal

from referee.app.judging.video import SAMPLE
from referee.errors import InputError
from referee.parsing.players import is_seat
from referee.record import Record, identify_video, read_record
from referee.record.csv_export import attempts_csv
from referee.record.league import Result, league
from referee.record.renaming import amend_header
from referee.record.statistics import KINDS
from referee.rules import Game, play
from referee.rules.settings import LONGEST_WAIT_S, plain_name

from .games import LIVE_NAME, KeptGame, date_of, digests, kept_game, kept_games, parse_date, record_of

#: A video with no more rounds than this was cut out to settle one of them. A live game as short was a false start.
CLIP_ROUNDS = 2

Exclusion = Literal["left_out", "sample", "clip", "repeat"]


def exclusions(digested: Mapping[str, tuple[KeptGame, Any]]) -> dict[str, Exclusion]:
    """Why games do not count, by id, given each with its digest.

    Of games that share rounds of a video, one counts: that which a person has put in, or else the longest.
    """
    readable = [(game, game.header, digest) for game, digest in digested.values() if game.header and digest]
    ranked = sorted(readable, key=lambda one: (not one[1].league, -one[2]["summary"]["rounds"], one[0].id))
    reasons: dict[str, Exclusion] = {}
    counted: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for game, header, digest in ranked:
        summary, spans = digest["summary"], list(_spans(game, digest["flips"]))
        filmed = game.files or LIVE_NAME.match(game.id)
        if header.league is False:
            reasons[game.id] = "left_out"
        elif not header.league and _is_sample(game):
            reasons[game.id] = "sample"
        elif not header.league and filmed and summary["rounds"] <= CLIP_ROUNDS and not summary["over"]:
            reasons[game.id] = "clip"
        elif any(first <= end and start <= last for file, first, last in spans for start, end in counted[file]):
            reasons[game.id] = "repeat"
        else:
            for file, first, last in spans:
                counted[file].append((first, last))
    return reasons


def with_rivals(chosen: Sequence[KeptGame], games: Sequence[KeptGame]) -> dict[str, tuple[KeptGame, Any]]:
    """The chosen games with their digests, and those of `games` that decide whether they count."""
    files = Counter(file.fingerprint for game in games for file in game.files if file.fingerprint)
    sharing = [game for game in games if any(files[file.fingerprint or ""] > 1 for file in game.files)]
    needed = list({game.id: game for game in (*chosen, *sharing)}.values())
    return {game.id: (game, digest) for game, digest in zip(needed, digests(needed), strict=True)}


def league_entry(path: Path) -> dict[str, Any]:
    """A game's date, and why it is `excluded`, if it is."""
    game, games = kept_game(path), kept_games()
    listed = any(other.id == game.id for other in games)
    excluded = exclusions(with_rivals([game], games)).get(game.id) if listed else "repeat"
    return {"date": game.date.isoformat(), "excluded": excluded}


def amend_entry(path: Path, date: str | None = None, league: bool | None = None) -> None:
    """Give a game another date, put it in the league or leave it out."""
    if date is not None and not parse_date(date):
        raise InputError(f"{date!r} is not a date. Write it as 2025-03-14T20:30.", cause="bad_date")
    # A game that is dated by its file's last change would move to today.
    date = date or kept_game(path).date.isoformat(timespec="seconds")
    amend_header(path, date=date, **({} if league is None else {"league": league}))


def _spans(game: KeptGame, flips: Sequence[float]) -> Iterator[tuple[str, float, float]]:
    """Each file that shows any of its rounds, with the seconds of that file from the first flip to the last."""
    for file, end in zip(game.files, [*(later.at for later in game.files[1:]), math.inf], strict=False):
        if file.fingerprint and flips and flips[0] < end and file.at <= flips[-1]:
            yield file.fingerprint, flips[0] - file.at, flips[-1] - file.at


def _is_sample(game: KeptGame) -> bool:
    """An earlier release's sample is known by its place in the package."""
    return any(file.fingerprint == _sample() or file.path.parts[-3:] == SAMPLE.parts[-3:] for file in game.files)


@cache
def _sample() -> str | None:
    return identify_video(SAMPLE).fingerprint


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
