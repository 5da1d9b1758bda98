"""The state behind the home page: the live table, the videos being judged, and the library of games."""

import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.errors import InputError, writing
from referee.live.game.unfinished import (
    MAX_OFFERED,
    SAME_EVENING_S,
    Unfinished,
    end_mark,
    ended_this_evening,
    may_go_on,
)
from referee.live.inputs import NoCamera
from referee.live.session import Session
from referee.live.setup.plan import rounds_beside, video_beside
from referee.live.setup.profile import remembered_table, table_path
from referee.rules import Variant
from referee.storage import claim, trash

from .cameras import Cameras
from .judging.cache import JudgingOptions
from .judging.jobs import Job, Jobs
from .library.digests import Digest, load_digests
from .library.games import all_records, delete_partial_files, find_record, saved_game, saved_games
from .library.league import exclusions_among
from .library.uploads import SAMPLE_ID, Uploads, saved_video, saved_videos
from .play import load_voices, new_plan
from .review.players import history_folder
from .sample import SAMPLE_PLAYERS
from .sharing.exports import exports_of

#: Games listed at a time. Only those are read in full, so the page opens quickly with a library of any size.
PAGE_GAMES = 12
#: Seconds between checks of whether the camera is still needed.
IDLE_CHECK_S = 2.0


class Home:
    """The camera stays off until a page asks for it. `options` go to the live `Session`."""

    def __init__(self, camera: str = "0", microphone: str | None = None, **options: Any) -> None:
        delete_partial_files()
        plan, voices = new_plan(None, None, {}, lambda _: None), load_voices({}, None, (), remembered=True)
        self.session = Session(
            NoCamera(camera), plan, voices=voices, microphone=microphone, keep_running=True, **options
        )
        self.cameras, self.uploads, self.jobs = Cameras(self.session), Uploads(), Jobs()

    def run(self) -> None:
        """Block until the session is stopped."""
        stopped = threading.Event()
        threading.Thread(target=self._housekeeping, args=(stopped,), name="housekeeping", daemon=True).start()
        with closing(self.uploads), closing(self.jobs):
            try:
                self.session.run()
            finally:
                stopped.set()

    def state(self) -> dict[str, Any]:
        """Describe the live game, if there is one, and the judging jobs."""
        live, match = self.session.states.state, self.session.match
        playing = None
        if match and live.get("phase") in ("play", "paused"):
            playing = {"id": match.scorebook.path.stem, "scores": live["game"]["scores"], "pile": live["game"]["pile"]}
        return {"playing": playing, "jobs": [job.state() for job in self.jobs.listed]}

    def in_play(self) -> Path | None:
        """Return the record of the live game, until that game has a result."""
        match = self.session.match
        return (
            match.scorebook.path if match and (match.phase != "end" or not match.scorebook.announced.rounds) else None
        )

    def games(self, count: int = PAGE_GAMES) -> dict[str, Any]:
        """List the latest games, and the live games of this evening that were cut off."""
        match, in_play = self.session.match, self.in_play()
        at_table = match.scorebook.path if match else None
        games = [game for game in saved_games() if game.path != in_play]
        excluded = exclusions_among(games[:count], games)
        listed = [_list_entry(d, at_table) | {"excluded": excluded.get(d.game.id)} for d in load_digests(games[:count])]
        recent = [game for game in games if time.time() - game.modified < SAME_EVENING_S and may_go_on(game.path)]
        unfinished = [
            {"id": d.game.id, "seats": d.game.header.seats} | {key: d.summary[key] for key in ("players", "rounds")}
            for d in load_digests(sorted(recent, key=lambda game: -game.modified)[:MAX_OFFERED])
            if d.game.header and d.has_cards_left and d.game.path != at_table
        ]
        return {"games": listed, "count": count, "total": len(games), "unfinished": unfinished}

    def play(self, id: str | None = None) -> None:
        """Open set-up, and offer to resume the game with this id. A game that is being played is not disturbed."""
        session, game = self.session, Unfinished.read(find_record(id)) if id else None

        def prepare() -> None:
            if not session.match or session.match.phase == "end":
                session.set_up()
            if game:
                session.offer(game)

        session.do(prepare)

    def close_ended_game(self, path: Path) -> None:
        """Close the live game if it has ended and `path` is its record, so that the file may be changed or removed."""
        if (match := self.session.match) and match.scorebook.path == path:
            self.play()

    def videos(self) -> list[dict[str, Any]]:
        used, listed = self._used_videos(), []
        for id, path in saved_videos().items():
            with suppress(OSError):
                listed.append({"id": id, "name": path.name, "bytes": path.stat().st_size, "used": id in used})
        return listed

    def judge(self, ids: Sequence[str], options: JudgingOptions) -> Job:
        """Start judging uploaded videos as one game. Shouts are matched to the voices saved at the live table."""
        if not ids:
            raise InputError("No video is given. Choose a recording of the game.")
        if list(ids) == [SAMPLE_ID] and not options.players:
            options = replace(options, players=SAMPLE_PLAYERS)
        if options.variant not in (None, Variant.ONE) and options.players and remembered_table().voiced:
            options = replace(options, profile=table_path())
        return self.jobs.submit([saved_video(id) for id in dict.fromkeys(ids)], options)

    def remove_game(self, id: str) -> None:
        """Move a game to the system's bin, with its recording and any uploaded video that no other game uses."""
        path = find_record(id)
        self.close_ended_game(path)
        with writing(path), claim(path):
            exports_of(path).clear()
            videos = saved_game(path).uploads
            for file in (path, video_beside(path), rounds_beside(path), end_mark(path), history_folder(path)):
                trash(file)
        for job in self.jobs.listed:
            if job.record == path:
                self.jobs.dismiss(job.id)
        for video in videos:
            self.remove_video(video)

    def remove_video(self, id: str) -> None:
        """Move an uploaded video to the system's bin, unless a game uses it."""
        if id not in self._used_videos() and (path := saved_videos().get(id)):
            trash(path.parent)

    def _used_videos(self) -> set[str]:
        open_now = [video for job in self.jobs.listed if job.active for video in job.videos]
        open_now += filter(None, [self.session.source.path])
        return {video for game in all_records() for video in game.uploads} | {path.parent.name for path in open_now}

    def _housekeeping(self, stopped: threading.Event) -> None:
        all_records()  # Fill the cache of headers while the browser starts.
        while not stopped.wait(IDLE_CHECK_S):
            self.cameras.turn_off_if_idle()


def _list_entry(digest: Digest, at_table: Path | None) -> dict[str, Any]:
    game = digest.game
    is_open = digest.has_cards_left and game.path != at_table
    return {
        "id": game.id,
        "date": game.date.isoformat(),
        "video": next((file.path.name for file in game.files[:1] if not file.mark), None),
        "unfinished": is_open and may_go_on(game.path),
        "resumable": is_open and (may_go_on(game.path) or ended_this_evening(game.path)),
        **(digest.summary or {"damaged": True}),
    }
