"""What the review page can ask of the server."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from referee.app.review.bug_report import pack_report
from referee.app.review.game import ReviewedGame, legal_cards
from referee.errors import InputError
from referee.live.recording.footage import sound_span_of
from referee.live.recording.round_clips import KeptVideo
from referee.pipeline.profile import Profile
from referee.record import fields
from referee.record.csv_export import game_csv
from referee.rules import Round
from referee.rules.game import round_flipped
from referee.web.playback import audio as wav
from referee.web.playback.frames import Film
from referee.web.playback.overlays import overlays
from referee.web.routing import Reply, Routes, number_in, page

from .players import naming_routes
from .sharing import sharing_routes


def game_routes(reviewed: ReviewedGame, length: float | None) -> Routes:
    """Read the game, and correct it. `length` is that of its video."""

    def correct(body: Any) -> Reply:
        given = fields.read_object(body, {"correction": fields.mapping, "revision": fields.text}, {})
        reviewed.correct(given["correction"], given["revision"], length)
        return Reply.json(reviewed.state())

    return {
        ("GET", "/api/game"): lambda _: Reply.json(reviewed.state()),
        ("GET", "/api/cards"): lambda _: Reply.json(legal_cards()),
        ("GET", "/api/game.csv"): lambda _: Reply(game_csv(reviewed.game), "text/csv; charset=utf-8"),
        ("POST", "/api/corrections"): correct,
    }


def film_routes(reviewed: ReviewedGame, film: Film, profile: Profile | None = None) -> Routes:
    """See and hear the game's video, and pack a part of it into a report."""

    def chosen(query: Mapping[str, str]) -> Round:
        if not (played := round_flipped(reviewed.game, number_in(query, "at"))):
            raise InputError("No card was flipped at that time. Reload the page.")
        return played

    def wrong_call(query: Mapping[str, str]) -> Reply:
        return Reply(pack_report(reviewed.record, chosen(query), film.video, profile=profile), "application/zip")

    def shouts(query: Mapping[str, str]) -> Reply:
        return wav.excerpt(list(film.video.sound(*sound_span_of(chosen(query)))))

    def hear(query: Mapping[str, str]) -> Reply:
        return Reply(wav.stretch(film.video, int(number_in(query, "number"))), "audio/wav")

    return {
        ("GET", "/api/reel"): lambda query: Reply(film.reel(int(number_in(query, "number")))),
        ("GET", "/api/overlays"): lambda _: Reply.json(overlays(reviewed.record.events)),
        ("GET", "/api/report.zip"): wrong_call,
        **sharing_routes(reviewed.path, film.video.paths),
        **({("GET", "/api/sound"): hear, ("GET", "/api/shouts"): shouts} if film.video.has_sound else {}),
    }


def review_routes(
    reviewed: ReviewedGame,
    film: Film | None,
    warnings: Sequence[str] = (),
    profile: Profile | None = None,
    date: Callable[[], str | None] = lambda: None,
) -> Routes:
    """The whole review page. With no `film`, it has no pictures. It shows the record's warnings after `warnings`."""
    whole = not (film and isinstance(film.video, KeptVideo))

    def about(_: Any) -> Reply:
        said = list(dict.fromkeys([*warnings, *reviewed.record.warnings]))
        causes = [{"text": s, "cause": getattr(s, "cause", None), "details": getattr(s, "details", {})} for s in said]
        return Reply.json(
            {
                "title": (film.video.path if film else reviewed.path).name,
                "date": date(),
                "warnings": said,
                "causes": causes,
                "film": film and film.describe() | {"sound_s": wav.STRETCH_S if film.video.has_sound else None},
                "whole": whole,
            }
        )

    return {
        ("GET", "/"): page("review.html"),
        **game_routes(reviewed, film.video.duration if film and whole else None),
        **(film_routes(reviewed, film, profile) if film else {}),
        **naming_routes(reviewed, film.video if film else None, whole),
        ("GET", "/api/about"): about,
    }
