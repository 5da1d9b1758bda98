"""The review page's routes: the game and its corrections, the video, and the players."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from referee.app.library.league import library_league
from referee.app.review.bug_report import pack_report
from referee.app.review.game import ReviewedGame, legal_cards
from referee.app.review.players import Change, is_undoable, rename_undoably, undo
from referee.app.review.rejudge import judge_again
from referee.app.sharing.exports import exports_of
from referee.app.tasks import Task
from referee.errors import InputError
from referee.live.recording.footage import sound_span_of
from referee.live.recording.round_clips import RoundClipsVideo
from referee.media import Video
from referee.parsing.players import is_seat
from referee.pipeline.profile import Profile
from referee.record import fields
from referee.record.csv_export import game_csv
from referee.replay.thumbnails import arm_thumbnail
from referee.rules import MAX_PLAYERS, Round
from referee.rules.game import round_flipped
from referee.web.playback import SOUND_CHUNK_S, ChunkedVideo, overlays, round_sound, sound_chunk
from referee.web.routing import Reply, Routes, number_in, page

from .files import export_routes


def _video_routes(reviewed: ReviewedGame, frames: ChunkedVideo, profile: Profile | None) -> Routes:
    """The video's frames, sound and overlays, bug reports and exports."""

    def round_at(query: Mapping[str, str]) -> Round:
        if not (played := round_flipped(reviewed.game, number_in(query, "at"))):
            raise InputError("No card was flipped at that time. Reload the page.")
        return played

    def bug_report(query: Mapping[str, str]) -> Reply:
        return Reply(pack_report(reviewed.record, round_at(query), frames.video, profile=profile), "application/zip")

    def shouts(query: Mapping[str, str]) -> Reply:
        return round_sound(list(frames.video.sound(*sound_span_of(round_at(query)))))

    def sound(query: Mapping[str, str]) -> Reply:
        return Reply(sound_chunk(frames.video, int(number_in(query, "number"))), "audio/wav")

    return {
        ("GET", "/api/frames"): lambda query: Reply(frames.chunk(int(number_in(query, "number")))),
        ("GET", "/api/overlays"): lambda _: overlays(reviewed.record.events),
        ("GET", "/api/report.zip"): bug_report,
        **export_routes(lambda _: exports_of(reviewed.path), frames.video.paths),
        **({("GET", "/api/sound"): sound, ("GET", "/api/shouts"): shouts} if frames.video.has_sound else {}),
    }


def review_routes(
    reviewed: ReviewedGame,
    frames: ChunkedVideo | None,
    warnings: Sequence[str] = (),
    profile: Profile | None = None,
    date: Callable[[], str | None] = lambda: None,
) -> Routes:
    """The whole review page. `warnings` are shown before the record's own."""
    whole = not (frames and isinstance(frames.video, RoundClipsVideo))

    def correct(body: Any) -> Any:
        given = fields.read_object(body, {"correction": fields.mapping, "revision": fields.text}, {})
        reviewed.correct(given["correction"], given["revision"], frames.video.duration if frames and whole else None)
        return reviewed.state()

    def about(_: Any) -> Any:
        texts = list(dict.fromkeys([*warnings, *reviewed.record.warnings]))
        causes = [{"text": s, "cause": getattr(s, "cause", None), "details": getattr(s, "details", {})} for s in texts]
        return {
            "title": (frames.video.path if frames else reviewed.path).name,
            "date": date(),
            "warnings": texts,
            "causes": causes,
            "film": frames and frames.describe() | {"sound_s": SOUND_CHUNK_S if frames.video.has_sound else None},
            "whole": whole,
        }

    return {
        ("GET", "/"): page("review/review.html"),
        ("GET", "/api/game"): lambda _: reviewed.state(),
        ("GET", "/api/cards"): lambda _: legal_cards(),
        ("GET", "/api/game.csv"): lambda _: Reply(game_csv(reviewed.game), "text/csv; charset=utf-8"),
        ("POST", "/api/corrections"): correct,
        **(_video_routes(reviewed, frames, profile) if frames else {}),
        **_Players(reviewed, frames.video if frames else None, whole).routes(),
        ("GET", "/api/about"): about,
    }


class _Players:
    """Renames and reseats the players, and runs the task that judges the video again with new seats."""

    def __init__(self, reviewed: ReviewedGame, video: Video | None, whole: bool) -> None:
        self._reviewed, self._video, self._lock = reviewed, video, threading.RLock()
        self._judging: Task | None = None
        #: Only a whole video can be judged again.
        self._whole = video if whole else None

    def routes(self) -> Routes:
        return {
            ("GET", "/api/players"): self.state,
            ("GET", "/api/players/picture"): self.picture,
            ("GET", "/api/players/known"): lambda _: [player["name"] for player in library_league()["players"]],
            ("POST", "/api/players"): self.change,
            ("POST", "/api/players/undo"): lambda _: self._stop_judging(then=undo),
            ("POST", "/api/players/dismiss"): lambda _: self._stop_judging(),
        }

    def state(self, _: Any) -> Any:
        record, game = self._reviewed.record, self._reviewed.game
        attempts = Counter(attempt.player for played in game.rounds for attempt in played.attempts)
        players = [
            {"name": name, "named": not is_seat(name), "seat": record.seats.get(name), "attempts": attempts[name]}
            for name in record.settings.players
        ]
        return {
            "players": players,
            "most": MAX_PLAYERS,
            "filmed": self._video is not None,
            "rejudgeable": self._whole is not None,
            "undoable": is_undoable(self._reviewed.path),
            "judging": self._judging and self._judging.state(),
        }

    def picture(self, query: Mapping[str, str]) -> Reply:
        record = self._reviewed.record
        player, number = record.settings.player(query.get("name", "")), int(number_in(query, "number"))
        return Reply(arm_thumbnail(self._video, record, player, number) if self._video else None, "image/jpeg")

    def change(self, body: Any) -> Any:
        def one_change(value: Any) -> Change:
            given = fields.read_object(value, {"new": fields.text}, {"old": fields.text, "seat": fields.hour})
            return Change(given.get("old"), given["new"], given.get("seat"))

        changes = fields.list_of(one_change)
        given = fields.read_object(body, {"id": fields.text, "changes": changes}, {"judge": fields.flag})
        with self._lock:
            if given["id"] != self._reviewed.state()["id"]:
                raise InputError("The players were changed meanwhile. Look again.", cause="stale_players")
            self._stop_judging(then=lambda path: rename_undoably(path, given["changes"]))
            if given.get("judge") and self._whole:
                paths = self._whole.paths
                self._judging = Task(lambda progress: judge_again(self._reviewed.path, progress, paths))
        return self.state(None)

    def _stop_judging(self, then: Callable[[Path], object] = lambda _: None) -> Any:
        """Cancel any judging, call `then` with the record's path, and return the new state."""
        with self._lock:
            if self._judging:
                self._judging.cancel()
            self._judging = None
            then(self._reviewed.path)
        return self.state(None)
