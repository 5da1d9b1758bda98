"""The league's page."""

from referee.app.standings import kept_league

from .routes import Reply, Routes, page


def league_routes() -> Routes:
    return {
        ("GET", "/league/"): page("league.html"),
        ("GET", "/league/api/league"): lambda query: Reply.json(kept_league(query.get("span", "all"), "more" in query)),
    }
