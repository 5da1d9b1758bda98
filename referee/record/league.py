"""Statistics over many games: wins, reaction times and kinds of mistake, in all and over time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from referee.record.statistics import CARD_KINDS, player_tally, statistics, summary
from referee.rules import Game
from referee.rules.mistakes import Mistake, faults_of
from referee.rules.settings import normalise_name

#: A game before this hour of the morning belongs to the previous evening.
DAY_STARTS_AT = timedelta(hours=5)
#: A plot groups games by the shortest of `PERIODS` that gives at most this many points.
MAX_PLOT_POINTS = 24
PERIODS: dict[str, Callable[[datetime], datetime]] = {
    "evening": lambda day: day,
    "week": lambda day: day - timedelta(days=day.weekday()),
    "month": lambda day: day.replace(day=1),
    "year": lambda day: day.replace(month=1, day=1),
}
COUNTS = ("score", "wins", "faults", "cards_paid")


class Result(NamedTuple):
    """When a game was played, and its `tally`."""

    date: datetime
    tally: dict[str, Any]

    @property
    def evening(self) -> datetime:
        return (self.date - DAY_STARTS_AT).replace(hour=0, minute=0, second=0, microsecond=0)


def tally(game: Game) -> dict[str, Any]:
    """Summarise a game for the league, as JSON data. The leaders win it, unless they have no card or it is practice."""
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
    """Return the league as JSON data. Players are matched across games by name, and keep their latest spelling."""
    results = sorted(results, key=lambda result: result.date)
    names = {normalise_name(p["name"]): p["name"] for result in results for p in result.tally["players"]}
    spelling = {name: names[normalise_name(name)] for name in {p["name"] for r in results for p in r.tally["players"]}}
    period, groups = _group_by_period(results)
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
    """Return the league of (date, game) pairs. For a single game it includes the `timeline`."""
    if len(games) > 1:
        return league(Result(date, tally(game)) for date, game in games)
    [(date, game)] = games
    return league([Result(date, tally(game) | {"practice": False})]) | {"timeline": statistics(game)["timeline"]}


def _group_by_period(results: Sequence[Result]) -> tuple[str, list[tuple[datetime, list[Result]]]]:
    if len(results) <= MAX_PLOT_POINTS:
        return "game", [(result.date, [result]) for result in results]
    for period, start_of in PERIODS.items():  # noqa: B007
        groups = defaultdict(list)
        for result in results:
            groups[start_of(result.evening)].append(result)
        if len(groups) <= MAX_PLOT_POINTS:
            break
    return period, list(groups.items())


def _players(results: Sequence[Result], spelling: dict[str, str]) -> list[dict[str, Any]]:
    """Sum up each player, in order of first appearance. Practice adds times and mistakes, but no games or wins."""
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
            **{kind: summary([time for _, player in own for time in player[kind]]) for kind in CARD_KINDS},
            "mistakes": {kind.value: sum(player["mistakes"].get(kind, 0) for _, player in own) for kind in Mistake},
        }
        for name, own in games.items()
    ]
