"""Statistics over many games: wins, reaction times and kinds of mistake, in all and over time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from referee.record.statistics import KINDS, player_tally, statistics, summary
from referee.rules import Game
from referee.rules.mistakes import Mistake, faults_of
from referee.rules.settings import plain_name

#: A game in the small hours belongs to the evening before.
SMALL_HOURS = timedelta(hours=5)
#: A plot takes the finest of these periods that gives it no more than so many points.
MOST_POINTS = 24
COUNTS = ("score", "wins", "faults", "cards_paid")


class Result(NamedTuple):
    """When a game was played, and its `tally`."""

    date: datetime
    tally: dict[str, Any]

    @property
    def evening(self) -> datetime:
        return (self.date - SMALL_HOURS).replace(hour=0, minute=0, second=0, microsecond=0)


PERIODS: dict[str, Callable[[datetime], datetime]] = {
    "evening": lambda day: day,
    "week": lambda day: day - timedelta(days=day.weekday()),
    "month": lambda day: day.replace(day=1),
    "year": lambda day: day.replace(month=1, day=1),
}


def tally(game: Game) -> dict[str, Any]:
    """All that a league needs of one game, as JSON data. It is won by the leaders, unless nobody has a card.

    Nobody wins a practice.
    """
    faults = [fault for played in game.rounds for fault in faults_of(played, game.settings)]
    players = [
        player_tally(game, name)
        | {
            "won": name in game.leaders and game.scores[name] > 0 and not game.settings.practice,
            "wait": game.settings.waits.get(name, 0),
            "mistakes": Counter(fault.mistake.value for fault in faults if fault.player == name),
        }
        for name in game.settings.players
    ]
    counts = {"rounds": len(game.rounds), "for_review": sum(bool(played.doubts) for played in game.rounds)}
    return counts | {"players": players, "practice": game.settings.practice}


def league(results: Iterable[Result]) -> dict[str, Any]:
    """Plain JSON data. A name is the same player in every game, whatever its case, and is spelt as in the latest."""
    results = sorted(results, key=lambda result: result.date)
    names = {plain_name(p["name"]): p["name"] for result in results for p in result.tally["players"]}
    spelling = {name: names[plain_name(name)] for name in {p["name"] for r in results for p in r.tally["players"]}}
    period, groups = _periods(results)
    return {
        "games": len(results),
        "evenings": len({result.evening for result in results}),
        **{count: sum(result.tally[count] for result in results) for count in ("rounds", "for_review")},
        "players": _players(results, spelling),
        "period": period,
        "over_time": [
            {"date": start.isoformat(timespec="minutes"), "games": len(group), "players": _players(group, spelling)}
            for start, group in groups
        ],
    }


def league_report(games: Sequence[tuple[datetime, Game]]) -> dict[str, Any]:
    """The league of games with their dates. One game alone has its `timeline` too."""
    if games[1:]:
        return league(Result(date, tally(game)) for date, game in games)
    [(date, game)] = games
    return league([Result(date, tally(game) | {"practice": False})]) | {"timeline": statistics(game)["timeline"]}


def _periods(results: Sequence[Result]) -> tuple[str, list[tuple[datetime, list[Result]]]]:
    if len(results) <= MOST_POINTS:
        return "game", [(result.date, [result]) for result in results]
    for period, start_of in PERIODS.items():  # noqa: B007
        groups = defaultdict(list)
        for result in results:
            groups[start_of(result.evening)].append(result)
        if len(groups) <= MOST_POINTS:
            break
    return period, list(groups.items())


def _players(results: Sequence[Result], spelling: dict[str, str]) -> list[dict[str, Any]]:
    """In the order in which they first played. Practice adds times and mistakes, but no games, cards or wins."""
    games = defaultdict(list)
    for result in results:
        for player in result.tally["players"]:
            counted = {"games": 0, "score": 0, "wins": 0} if result.tally.get("practice") else {"games": 1}
            games[spelling[player["name"]]].append((result.tally["rounds"], player | counted))
    return [
        {
            "name": name,
            "games": sum(player["games"] for _, player in own),
            "games_won": sum(player["won"] for _, player in own),
            "rounds": sum(rounds for rounds, _ in own),
            **{count: sum(player[count] for _, player in own) for count in COUNTS},
            **{kind: summary([time for _, player in own for time in player[kind]]) for kind in KINDS},
            "mistakes": {kind.value: sum(player["mistakes"].get(kind, 0) for _, player in own) for kind in Mistake},
        }
        for name, own in games.items()
    ]
