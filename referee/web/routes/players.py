"""What the review page can ask of the server about a game's players."""

import threading
from collections import Counter
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from referee.app.library.league import library_league
from referee.app.review import players as naming
from referee.app.review import players as naming_history
from referee.app.review.game import ReviewedGame
from referee.app.review.rejudge import judge_again
from referee.app.tasks import Task
from referee.errors import InputError
from referee.media import Video
from referee.parsing.players import is_seat
from referee.record import fields
from referee.replay.thumbnails import arm_thumbnail
from referee.rules import MAX_PLAYERS
from referee.web.routing import Reply, Routes, number_in


class _Players:
    def __init__(self, reviewed: ReviewedGame, video: Video | None, whole: bool) -> None:
        self._reviewed, self._video, self._lock = reviewed, video, threading.Lock()
        self._judging: Task | None = None
        #: Only a whole video can be judged again.
        self._whole = video if whole else None

    def state(self, _: Any) -> Reply:
        record, game = self._reviewed.record, self._reviewed.game
        tries = Counter(attempt.player for played in game.rounds for attempt in played.attempts)
        players = [
            {"name": name, "named": not is_seat(name), "seat": record.seats.get(name), "attempts": tries[name]}
            for name in record.settings.players
        ]
        return Reply.json(
            {
                "players": players,
                "most": MAX_PLAYERS,
                "filmed": self._video is not None,
                "rejudgeable": self._whole is not None,
                "undoable": naming_history.is_undoable(self._reviewed.path),
                "judging": self._judging and self._judging.state(),
            }
        )

    def picture(self, query: Mapping[str, str]) -> Reply:
        record = self._reviewed.record
        player, number = record.settings.player(query.get("name", "")), int(number_in(query, "number"))
        jpeg = self._video and arm_thumbnail(self._video, record, player, number)
        return Reply(jpeg, "image/jpeg") if jpeg else Reply(b"", status=HTTPStatus.NO_CONTENT)

    def change(self, body: Any) -> Reply:
        def one(value: Any) -> naming.Change:
            given = fields.read_object(value, {"new": fields.text}, {"old": fields.text, "seat": fields.hour})
            return naming.Change(given.get("old"), given["new"], given.get("seat"))

        given = fields.read_object(body, {"id": fields.text, "changes": fields.list_of(one)}, {"judge": fields.flag})
        with self._lock:
            if given["id"] != self._reviewed.state()["id"]:
                raise InputError("The players were changed meanwhile. Look again.", cause="stale_players")
            self._stop()
            naming_history.rename_undoably(self._reviewed.path, given["changes"])
            if given.get("judge") and self._whole:
                paths = self._whole.paths
                self._judging = Task(lambda progress: judge_again(self._reviewed.path, progress, paths))
        return self.state(None)

    def undo(self, _: Any) -> Reply:
        with self._lock:
            self._stop()
            naming_history.undo(self._reviewed.path)
        return self.state(None)

    def dismiss(self, _: Any) -> Reply:
        with self._lock:
            self._stop()
        return self.state(None)

    def _stop(self) -> None:
        if self._judging:
            self._judging.cancel()
        self._judging = None


def naming_routes(reviewed: ReviewedGame, video: Video | None, whole: bool) -> Routes:
    players = _Players(reviewed, video, whole)
    return {
        ("GET", "/api/players"): players.state,
        ("GET", "/api/players/picture"): players.picture,
        ("GET", "/api/players/known"): lambda _: Reply.json([player["name"] for player in library_league()["players"]]),
        ("POST", "/api/players"): players.change,
        ("POST", "/api/players/undo"): players.undo,
        ("POST", "/api/players/dismiss"): players.dismiss,
    }
