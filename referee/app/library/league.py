"""The league over the library's games. It counts real games only, and each round of a video once."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any, Literal

from referee.app.sample import SAMPLE
from referee.errors import InputError
from referee.live.game.unfinished import may_go_on
from referee.parsing.players import is_seat
from referee.record import identify_video
from referee.record.csv_export import attempts_csv
from referee.record.renaming import amend_header
from referee.record.statistics import CARD_KINDS, Result, league
from referee.rules.settings import LONGEST_WAIT_S, normalise_name

from .digests import Digest, load_digests
from .games import LIVE_NAME, SavedGame, find_record, parse_date, read_games, saved_game, saved_games

#: A video with no more rounds than this was cut out to settle one of them. A live game as short was a false start.
CLIP_ROUNDS = 2
#: Time limits for reading games that are not cached: short for the page's first request, and longer for each next one.
FIRST_READ_S, LATER_READ_S = 0.05, 1.0
SPANS = ("all", "month", "evening")
MONTH = timedelta(days=30)
#: A player's usual reaction time is the median over this many latest games, given at least this many right answers.
RECENT_GAMES, MIN_ANSWERS = 10, 3
#: A reach takes this long. Waits are that much shorter than the slowest player's time, so that all arrive together.
REACH_S = 0.4

Exclusion = Literal["left_out", "sample", "clip", "repeat"]


def library_league(span: str = "all", more: bool = False, in_play: Path | None = None) -> dict[str, Any]:
    """Compute the league of all time, the last 30 days or the latest evening. While games are `unread`, ask for `more`.

    A player named after a seat is somebody else in each game, so such players are left out, and their games are listed
    as `unnamed`. The game `in_play` does not count yet.
    """
    results, counts = _counted_games(in_play, LATER_READ_S if more else FIRST_READ_S)
    named, unnamed = [], []
    for id, (date, tally) in _within(span, results).items():
        players = [player for player in tally["players"] if not is_seat(player["name"])]
        if players:
            named.append(Result(date, tally | {"players": players}))
        if len(players) < len(tally["players"]):
            unnamed.append({"id": id, "date": date.isoformat(timespec="minutes")})
    return league(reversed(named)) | counts | {"kept": len(results), "unnamed": unnamed}


def league_attempts(span: str = "all", in_play: Path | None = None) -> bytes:
    """Return a CSV of every attempt in the games that the league counts."""
    return attempts_csv(read_games([find_record(id) for id in _within(span, _counted_games(in_play, math.inf)[0])]))


def best_times_and_waits(players: Sequence[str], in_play: Path | None = None) -> dict[str, Any]:
    """Return each player's `best` time on each kind of card, and the `waits` that would make their game even."""
    results = _counted_games(in_play, LATER_READ_S)[0].values()
    tallies = [(normalise_name(player["name"]), player) for result in results for player in result.totals["players"]]
    best, usual = {}, {}
    for name in players:
        games = [player for plain, player in tallies if plain == normalise_name(name)]
        best[name] = {kind: min((time for game in games for time in game[kind]), default=None) for kind in CARD_KINDS}
        # A wait lengthens its player's times, and a child gets quicker, so only recent games without a wait count.
        recent = [game for game in games if not game.get("wait")][:RECENT_GAMES]
        if len(times := [time for game in recent for kind in CARD_KINDS for time in game[kind]]) >= MIN_ANSWERS:
            usual[name] = median(times)
    wait = round(max(usual.values(), default=0) - REACH_S, 1)
    return {"best": best, "waits": {name: min(wait, LONGEST_WAIT_S) for name, time in usual.items() if time < wait}}


def league_entry(path: Path) -> dict[str, Any]:
    """Return a game's date, and the reason if it is `excluded` from the league."""
    game, games = saved_game(path), saved_games()
    listed = any(other.id == game.id for other in games)
    excluded = exclusions_among([game], games).get(game.id) if listed else "repeat"
    return {"date": game.date.isoformat(), "excluded": excluded}


def update_league_entry(path: Path, date: str | None = None, league: bool | None = None) -> None:
    """Change a game's date, or put it in the league or leave it out."""
    if date is not None and not parse_date(date):
        raise InputError(f"{date!r} is not a date. Write it as 2025-03-14T20:30.", cause="bad_date")
    # The date is always written, or a game that is dated by its file's modification time would move to today.
    date = date or saved_game(path).date.isoformat(timespec="seconds")
    amend_header(path, date=date, **({} if league is None else {"league": league}))


def exclusions_among(chosen: Sequence[SavedGame], games: Sequence[SavedGame]) -> dict[str, Exclusion]:
    """Find why any of the `chosen` games is excluded. Of the other `games`, read only those that share a video."""
    uses = Counter(file.fingerprint for game in games for file in game.files if file.fingerprint)
    sharing = [game for game in games if any(uses[file.fingerprint or ""] > 1 for file in game.files)]
    return _exclusions(load_digests({game.id: game for game in (*chosen, *sharing)}.values()))


def _exclusions(digests: Sequence[Digest]) -> dict[str, Exclusion]:
    """Map the id of each game that does not count to the reason.

    Of games that share rounds of a video, one counts: the one that a person put in the league, or else the longest.
    """
    readable = [(digest, digest.game.header.league) for digest in digests if digest.game.header and digest.summary]
    readable.sort(key=lambda pair: (not pair[1], -pair[0].summary["rounds"], pair[0].game.id))
    reasons: dict[str, Exclusion] = {}
    counted: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for digest, put_in in readable:
        game, summary, spans = digest.game, digest.summary, list(_time_spans(digest))
        filmed = game.files or LIVE_NAME.match(game.id)
        if put_in is False:
            reasons[game.id] = "left_out"
        elif not put_in and _is_sample(game):
            reasons[game.id] = "sample"
        elif not put_in and filmed and summary["rounds"] <= CLIP_ROUNDS and not summary["over"]:
            reasons[game.id] = "clip"
        elif any(first <= end and start <= last for file, first, last in spans for start, end in counted[file]):
            reasons[game.id] = "repeat"
        else:
            for file, first, last in spans:
                counted[file].append((first, last))
    return reasons


def _time_spans(digest: Digest) -> Iterator[tuple[str, float, float]]:
    """For each file that shows any of a game's rounds, yield its fingerprint and the first and last flip's times."""
    files, flips = digest.game.files, digest.flips
    for file, end in zip(files, [*(later.at for later in files[1:]), math.inf], strict=False):
        if file.fingerprint and flips and flips[0] < end and file.at <= flips[-1]:
            yield file.fingerprint, flips[0] - file.at, flips[-1] - file.at


def _is_sample(game: SavedGame) -> bool:
    """Recognise the sample by its fingerprint, or an earlier release's sample by its path in the package."""
    return any(f.fingerprint == _sample_fingerprint() or f.path.parts[-3:] == SAMPLE.parts[-3:] for f in game.files)


@cache
def _sample_fingerprint() -> str | None:
    return identify_video(SAMPLE).fingerprint


def _counted_games(in_play: Path | None, time_limit_s: float) -> tuple[dict[str, Result], dict[str, int]]:
    """Return the games that count, by id and the latest first, and how many others are `excluded` or `unread`."""
    games = [game for game in saved_games() if game.path != in_play]
    digests = load_digests(games, time_limit_s)
    excluded = _exclusions(digests)
    results = {digest.game.id: _result(digest) for digest in digests if digest.flips and digest.game.id not in excluded}
    return results, {"excluded": len(excluded), "unread": len(games) - len(digests)}


def _result(digest: Digest) -> Result:
    """Return a game's result. A live game that was cut off has no winner until it is resumed and ended."""
    tally = digest.tally
    if digest.has_cards_left and may_go_on(digest.game.path):
        tally = tally | {"players": [player | {"won": False} for player in tally["players"]]}
    return Result(digest.game.date, tally)


def _within(span: str, results: dict[str, Result]) -> dict[str, Result]:
    if span not in SPANS:
        raise InputError(f"{span!r} is not a span of time. Use one of {', '.join(SPANS)}.")
    latest = max((result.evening for result in results.values()), default=None)
    since = {"month": datetime.now() - MONTH, "evening": latest}.get(span)
    return {id: result for id, result in results.items() if not since or result.evening >= since}
