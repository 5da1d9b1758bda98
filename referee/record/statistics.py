"""Statistics of one game, and the league of many: wins, reaction times and kinds of mistake."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from statistics import fmean, median
from typing import Any, NamedTuple

from referee.rules import Game, Round, SetShouter, Variant
from referee.rules.rounds import Mistake, faults_of
from referee.rules.settings import normalise_name

CARD_KINDS = ("direct", "exclusion")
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


def statistics(game: Game) -> dict[str, Any]:
    """Return JSON data: each player's statistics, and the scores at the start and after every round."""
    players = [_player_totals(game, player) for player in game.settings.players]
    return {
        "rounds": len(game.rounds),
        "for_review": sum(played.status == "review" for played in game.rounds),
        "players": [totals | {kind: _summary(totals[kind]) for kind in CARD_KINDS} for totals in players],
        "timeline": [
            {"round": 0, "at": 0.0, "scores": game.settings.initial_scores},
            *({"round": r.number, "at": round(r.revealed_at, 3), "scores": dict(r.scores)} for r in game.rounds),
        ],
    }


def card_kind(played: Round) -> str | None:
    return None if played.card is None else "direct" if played.card.direct else "exclusion"


def is_timed(played: Round) -> bool:
    """Whether the times of the flip and of the attempts were measured."""
    return played.flip.flip_seen and not played.has_correction(SetShouter)


def reaction_time(played: Round, player: str, variant: Variant) -> float | None:
    """Return the seconds from the flip to the player's first right answer, or None if that is unknown or unreliable.

    It is unreliable if the round is for review, if its flip was not seen, or if a correction named the shouter or
    took the win from the player who was seen first.
    """
    unreliable = played.doubts or played.is_overruled or not is_timed(played)
    if unreliable or not (played.card and played.right) or player in played.early:
        return None
    wanted = (player, variant.action(played.card), played.answer)
    times = (attempt.at for attempt in played.attempts if (attempt.player, attempt.action, attempt.figure) == wanted)
    return next((round(at - played.revealed_at, 3) for at in times), None)


def _player_totals(game: Game, player: str) -> dict[str, Any]:
    """Return a player's counts, and their reaction times on each kind of card."""
    times = [(card_kind(played), reaction_time(played, player, game.settings.variant)) for played in game.rounds]
    return {
        "name": player,
        "score": game.scores[player],
        "wins": sum(played.winner == player for played in game.rounds),
        "faults": sum(player in played.faults for played in game.rounds),
        "cards_paid": sum(payer == player for played in game.rounds for payer, _ in played.payments),
        **{kind: [time for of, time in times if of == kind and time is not None] for kind in CARD_KINDS},
    }


def _summary(times: Sequence[float]) -> dict[str, Any]:
    if not times:
        return {"count": 0, "median": None, "mean": None, "best": None}
    return {"count": len(times), "median": round(median(times), 3), "mean": round(fmean(times), 3), "best": min(times)}


class Result(NamedTuple):
    """When a game was played, and its `game_totals`."""

    date: datetime
    totals: dict[str, Any]

    @property
    def evening(self) -> datetime:
        return (self.date - DAY_STARTS_AT).replace(hour=0, minute=0, second=0, microsecond=0)


def game_totals(game: Game) -> dict[str, Any]:
    """Summarise a game for the league, as JSON data. The leaders win it, unless they have no card or it is practice."""
    faults = [fault for played in game.rounds for fault in faults_of(played, game.settings)]
    players = [
        _player_totals(game, name)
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
    names = {normalise_name(p["name"]): p["name"] for result in results for p in result.totals["players"]}
    spelling = {name: names[normalise_name(name)] for name in {p["name"] for r in results for p in r.totals["players"]}}
    period, groups = _group_by_period(results)
    return {
        "games": len(results),
        "evenings": len({result.evening for result in results}),
        **{count: sum(result.totals[count] for result in results) for count in ("rounds", "for_review")},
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
        return league(Result(date, game_totals(game)) for date, game in games)
    [(date, game)] = games
    return league([Result(date, game_totals(game) | {"practice": False})]) | {"timeline": statistics(game)["timeline"]}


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
        for player in result.totals["players"]:
            counted = {"games": 0, "score": 0, "wins": 0} if result.totals.get("practice") else {"games": 1}
            games[spelling[player["name"]]].append((result.totals["rounds"], player | counted))
    return [
        {
            "name": name,
            "games": sum(player["games"] for _, player in own),
            "games_won": sum(player["won"] for _, player in own),
            "rounds": sum(rounds for rounds, _ in own),
            **{count: sum(player[count] for _, player in own) for count in COUNTS},
            **{kind: _summary([time for _, player in own for time in player[kind]]) for kind in CARD_KINDS},
            "mistakes": {kind.value: sum(player["mistakes"].get(kind, 0) for _, player in own) for kind in Mistake},
        }
        for name, own in games.items()
    ]
