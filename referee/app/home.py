"""All that goes on behind the home page: one live table, the videos that are judged, and the games that are kept."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.app.judging.cache import JudgingOptions
from referee.app.judging.jobs import Job, Jobs
from referee.app.judging.video import SAMPLE_PLAYERS
from referee.app.library.games import all_records, kept_game, kept_games, record_of, sweep_leftovers
from referee.app.library.league import exclusions, with_rivals
from referee.app.library.uploads import SAMPLE_ID, Uploads, kept_videos, remove_video, video_of
from referee.app.review.players import history_of
from referee.app.sharing.exports import exports_of
from referee.errors import InputError, writing
from referee.live.game.unfinished import Unfinished, end_mark, ended_this_evening, may_go_on, unfinished_games
from referee.live.inputs import NoCamera
from referee.live.session import Session
from referee.live.setup.plan import rounds_beside, video_beside
from referee.live.setup.profile import remembered_table, table_path
from referee.rules import Variant
from referee.storage.locks import claim
from referee.storage.trash import trash

from .play import Cameras, new_plan, table_voices

#: The home page lists so many games at a time. Only those are read, so it opens as quickly with any number.
PAGE_GAMES = 12
#: How often it is checked whether the camera is still needed.
REST_EVERY_S = 2.0


class Evening:
    """The camera stays off until a page asks for it. `run` blocks until the session is stopped."""

    def __init__(self, camera: str = "0", microphone: str | None = None, **options: Any) -> None:
        sweep_leftovers()
        plan, voices = new_plan(None, None, {}, lambda _: None), table_voices({}, None, (), remembered=True)
        self.session = Session(NoCamera(camera), plan, voices=voices, microphone=microphone, lasting=True, **options)
        self.cameras, self.uploads, self.jobs = Cameras(self.session), Uploads(), Jobs()

    def run(self) -> None:
        with closing(self.uploads), closing(self.jobs), self._resting():
            self.session.run()

    def state(self) -> dict[str, Any]:
        """What is going on just now."""
        live, match = self.session.board.state, self.session.match
        playing = None
        if match and live.get("phase") in ("play", "paused"):
            playing = {"id": match.book.path.stem, "scores": live["game"]["scores"], "pile": live["game"]["pile"]}
        return {"playing": playing, "jobs": [job.state() for job in self.jobs.listed]}

    def in_play(self) -> Path | None:
        """The record of the game at the table, until it has a result."""
        match = self.session.match
        return match.book.path if match and (match.phase != "end" or not match.book.told.rounds) else None

    def games(self, count: int = PAGE_GAMES) -> dict[str, Any]:
        """The latest games, how many there are in all, and those of this evening that were cut off."""
        match, hidden = self.session.match, self.in_play()
        own = match and match.book.path
        kept = [game for game in kept_games() if game.path != hidden]
        digested = with_rivals(kept[:count], kept)
        excluded, shown = exclusions(digested), []
        for game in kept[:count]:
            summary = digest["summary"] if (digest := digested[game.id][1]) else None
            open_ended = bool(summary and summary["rounds"] and not summary["over"] and game.path != own)
            known = {
                "id": game.id,
                "date": game.date.isoformat(),
                "video": next((file.path.name for file in game.files[:1] if not file.mark), None),
                "unfinished": open_ended and may_go_on(game.path),
                "resumable": open_ended and (may_go_on(game.path) or ended_this_evening(game.path)),
                "excluded": excluded.get(game.id),
            }
            shown.append(known | (summary or {"damaged": True}))
        unfinished = [game.state() for game in unfinished_games() if game.path != own]
        return {"games": shown, "count": count, "total": len(kept), "unfinished": unfinished}

    def play(self, id: str | None = None) -> None:
        """Make set-up ready, with that game offered for carrying on. A game that is being played goes on."""
        session, game = self.session, Unfinished.read(record_of(id)) if id else None

        def prepare() -> None:
            if not session.match or session.match.phase == "end":
                session.set_up()
            if game:
                session.offer(game)

        session.do(prepare)

    def put_away(self, path: Path) -> None:
        """If that game has ended at the table, close it, so that its record may be rewritten or removed."""
        if (match := self.session.match) and match.book.path == path:
            self.play()

    def videos(self) -> list[dict[str, Any]]:
        used, listed = self._used_videos(), []
        for id, path in kept_videos().items():
            with suppress(OSError):
                listed.append({"id": id, "name": path.name, "bytes": path.stat().st_size, "used": id in used})
        return listed

    def judge(self, ids: Sequence[str], wishes: JudgingOptions) -> Job:
        """Shouts are told by the voices that the players have recorded or kept at the table."""
        if not ids:
            raise InputError("No video is given. Choose a recording of the game.")
        if list(ids) == [SAMPLE_ID] and not wishes.players:
            wishes = replace(wishes, players=SAMPLE_PLAYERS)
        if wishes.variant not in (None, Variant.ONE) and wishes.players and remembered_table().voiced:
            wishes = replace(wishes, profile=table_path())
        return self.jobs.submit([video_of(id) for id in dict.fromkeys(ids)], wishes)

    def remove_game(self, id: str) -> None:
        """To the system's bin, with its recording, and the copies of its video that no other game needs."""
        path = record_of(id)
        self.put_away(path)
        with writing(path), claim(path):
            exports_of(path).clear()
            videos = kept_game(path).uploads
            for file in (path, video_beside(path), rounds_beside(path), end_mark(path), history_of(path)):
                trash(file)
        for job in self.jobs.listed:
            if job.record == path:
                self.jobs.dismiss(job.id)
        for video in videos:
            self.remove_video(video)

    def remove_video(self, id: str) -> None:
        """Unless a game needs it."""
        if id not in self._used_videos():
            remove_video(id)

    def _used_videos(self) -> set[str]:
        open_now = [video for job in self.jobs.listed if job.active for video in job.videos]
        open_now += filter(None, [self.session.source.path])
        return {video for game in all_records() for video in game.uploads} | {path.parent.name for path in open_now}

    @contextmanager
    def _resting(self) -> Iterator[None]:
        over = threading.Event()

        def watch() -> None:
            while not over.wait(REST_EVERY_S):
                self.cameras.rest()

        threading.Thread(target=watch, name="rest", daemon=True).start()
        try:
            yield
        finally:
            over.set()
