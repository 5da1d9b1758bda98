"""The league's page."""

from collections.abc import Callable, Mapping
from pathlib import Path

from referee.app.standings import kept_league

from .routes import Reply, Routes, page


def league_routes(in_play: Callable[[], Path | None] = lambda: None) -> Routes:
    def league(query: Mapping[str, str]) -> Reply:
        return Reply.json(kept_league(query.get("span", "all"), "more" in query, in_play()))

    return {("GET", "/league/"): page("league.html"), ("GET", "/league/api/league"): league}
