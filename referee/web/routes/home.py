"""The routes of `referee app`: the home page, with the live page, the league and each game's review mounted below."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from referee.app.home import PAGE_GAMES, Home
from referee.app.judging.cache import JudgingOptions
from referee.app.library.games import find_record, saved_game
from referee.app.library.league import league_attempts, league_entry, library_league, update_league_entry
from referee.app.library.uploads import MAX_BYTES
from referee.app.review.game import ReviewedGame
from referee.errors import InputError, Notice
from referee.live.recording.round_clips import has_footage, open_footage
from referee.live.setup.plan import rounds_beside, video_beside
from referee.parsing.players import parse_waits
from referee.record import fields
from referee.rules import Variant
from referee.web.phones.viewers import Guests
from referee.web.playback import ChunkedVideo
from referee.web.routing import MOUNT, Reply, Routes, command, number_in, page, text_in

from .files import upload_routes
from .live import live_routes, scoreboard_routes
from .review import review_routes

#: This many games stay open for review, each with a decoder.
OPEN_GAMES = 4


def app_routes(home: Home, guests: Guests) -> Routes:
    """Return the host's routes, and set those of `guests`, who cannot see the camera, remove files or invite."""
    reviews = _Reviews(home)
    shared = _home_routes(home) | {(MOUNT, "/games/{id}"): reviews.routes}
    scoreboard = scoreboard_routes(home.session, {})
    guests.routes = shared | {(MOUNT, "/play"): lambda _: scoreboard, ("GET", "/api/about"): lambda _: {"host": False}}

    @cache
    def live(phones: str | None) -> Routes:
        return live_routes(home.session, {}, phones, home.cameras, home.uploads, guests.address)

    return {
        **shared,
        **guests.host_routes(),
        ("POST", "/api/play"): lambda body: home.play(fields.read_object(body, {}, {"id": fields.text}).get("id")),
        ("POST", "/api/games/remove"): command(reviews.remove, "id"),
        ("POST", "/api/videos/remove"): command(home.remove_video, "id"),
        (MOUNT, "/play"): lambda _: live(guests.url),
        ("GET", "/api/about"): lambda _: {"host": True},
    }


def _home_routes(home: Home) -> dict[tuple[str, str], Any]:
    def games(query: Mapping[str, str]) -> Any:
        return home.games(int(number_in(query, "count")) if "count" in query else PAGE_GAMES)

    def judge(body: Any) -> Any:
        texts = dict.fromkeys(("players", "start", "end"), fields.text)
        more: dict[str, fields.Reader] = {"slow_motion": fields.text, "one_try": fields.flag, "deck_size": fields.count}
        more["waits"] = lambda value: parse_waits([fields.text(value)])
        optional: dict[str, fields.Reader] = {"variant": partial(fields.choice, Variant), **texts, **more}
        given = fields.read_object(body, {"videos": fields.list_of(fields.text)}, optional)
        videos, rest = given.pop("videos"), {name: given.pop(name) for name in more if name in given}
        return home.judge(videos, JudgingOptions(**given, more=rest)).state()

    return {
        ("GET", "/"): page("home/home.html"),
        ("GET", "/api/home"): lambda _: home.state(),
        ("GET", "/api/games"): games,
        ("GET", "/api/videos"): lambda _: {"videos": home.videos(), "max_bytes": MAX_BYTES},
        ("POST", "/api/jobs"): judge,
        ("POST", "/api/jobs/dismiss"): command(home.jobs.dismiss, "id"),
        ("POST", "/api/jobs/retry"): lambda body: home.jobs.retry(text_in(body, "id")).state(),
        ("POST", "/api/jobs/split"): lambda body: [job.state() for job in home.jobs.split(text_in(body, "id"))],
        **upload_routes(home.uploads),
        **league_routes(home.in_play),
    }


class _Reviews:
    """An LRU cache of the routes of games under review, each with its open video."""

    def __init__(self, home: Home) -> None:
        self._home, self._lock = home, threading.Lock()
        self._open: OrderedDict[tuple[Path, int], tuple[Routes, ChunkedVideo | None]] = OrderedDict()

    def routes(self, found: Mapping[str, str]) -> Routes:
        try:
            return self._routes(find_record(found["id"]))
        except InputError as error:
            failure = error if error.cause else InputError(str(error), cause="unreadable_game")

        def fail(_: Any) -> None:
            raise failure

        anything = {(method, "/api/{rest:path}"): fail for method in ("GET", "POST")}
        return {("GET", "/"): page("review/review.html"), **anything}

    def remove(self, id: str) -> None:
        """Close the game first, since Windows cannot delete a video that is open."""
        with self._lock:
            for key in [key for key in self._open if key[0].stem == id]:
                self._close(key)
        self._home.remove_game(id)

    def _close(self, key: tuple[Path, int]) -> None:
        if frames := self._open.pop(key)[1]:
            frames.close()

    def _routes(self, path: Path) -> Routes:
        # A live game's recording grows when the game is resumed.
        key = path, sum(file.stat().st_size for file in (video_beside(path), rounds_beside(path)) if file.exists())
        with self._lock:
            if key not in self._open:
                self._open[key] = self._review(path)
            self._open.move_to_end(key)
            if len(self._open) > OPEN_GAMES:
                self._close(next(iter(self._open)))
            return self._open[key][0]

    def _review(self, path: Path) -> tuple[Routes, ChunkedVideo | None]:
        reviewed, frames = ReviewedGame(path), None
        warnings = list(self._home.jobs.warnings.get(path, ()))
        if has_footage(path, reviewed.record):
            try:
                frames = ChunkedVideo(open_footage(path, reviewed.record))
                warnings += frames.video.warnings
            except InputError as error:
                warnings.append(Notice(str(error), cause="video_lost"))
        routes = dict(review_routes(reviewed, frames, warnings, date=lambda: saved_game(path).date.isoformat()))

        def update_entry(body: Any) -> Any:
            update_league_entry(path, **fields.read_object(body, {}, {"date": fields.text, "league": fields.flag}))
            return league_entry(path)

        def closing_first(route: Callable[[Any], Any]) -> Callable[[Any], Any]:
            def rewrite(body: Any) -> Any:
                self._home.close_ended_game(path)
                return route(body)

            return rewrite

        routes |= {("GET", "/api/league"): lambda _: league_entry(path), ("POST", "/api/league"): update_entry}
        # These rewrite the record, so the live session must not have it open.
        rewriting = [("POST", f"/api/{name}") for name in ("league", "players", "players/undo")]
        return routes | {key: closing_first(routes[key]) for key in rewriting}, frames


def league_routes(in_play: Callable[[], Path | None] = lambda: None) -> Routes:
    def league(query: Mapping[str, str]) -> Any:
        return library_league(query.get("span", "all"), "more" in query, in_play())

    def attempts(query: Mapping[str, str]) -> Reply:
        return Reply(league_attempts(query.get("span", "all"), in_play()), "text/csv; charset=utf-8")

    return {
        ("GET", "/league/"): page("league/league.html"),
        ("GET", "/league/api/league"): league,
        ("GET", "/league/api/attempts.csv"): attempts,
    }
