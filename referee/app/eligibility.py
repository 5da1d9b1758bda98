"""Which games of the library count in the league: real ones, and each round once."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

from referee.errors import InputError
from referee.record import identify_video
from referee.record.renaming import amend_header

from .library import LIVE_NAME, KeptGame, digests, kept_game, kept_games, parse_date
from .sample import SAMPLE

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
