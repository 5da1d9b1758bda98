"""The league's page."""

from collections.abc import Callable, Mapping
from pathlib import Path

from referee.app.standings import kept_league, league_attempts

from .routes import Reply, Routes, page


def league_routes(in_play: Callable[[], Path | None] = lambda: None) -> Routes:
    def league(query: Mapping[str, str]) -> Reply:
        return Reply.json(kept_league(query.get("span", "all"), "more" in query, in_play()))

    def attempts(query: Mapping[str, str]) -> Reply:
        return Reply(league_attempts(query.get("span", "all"), in_play()), "text/csv; charset=utf-8")

    return {
        ("GET", "/league/"): page("league.html"),
        ("GET", "/league/api/league"): league,
        ("GET", "/league/api/attempts.csv"): attempts,
    }
