"""The app behind its server, with a fake judge and a camera that the test advances frame by frame."""

import json
import threading
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import replace
from types import SimpleNamespace

from referee.app.home import Home
from referee.app.judging import video as judging
from referee.media import Video
from referee.pipeline.videos import identify
from referee.record import Record, write_record
from referee.rules import Settings
from referee.storage import games_folder
from referee.web.phones.viewers import Guests
from referee.web.routes.home import app_routes
from referee.web.server import Server
from tests.live.rig import GAME, SEATS, Crank, Rig, Script, wait_for
from tests.web.games import fetch, get


def save_game(name, events=GAME, **more):
    """Put a game with these events in the library."""
    games_folder().mkdir(parents=True, exist_ok=True)
    write_record(games_folder() / f"{name}.jsonl", Record(Settings(tuple(SEATS)), events, seats=SEATS, **more))


class FakeJudge:
    """Replaces `judge`, and finds `events` in any video. It pauses halfway for as long as `held` is set."""

    def __init__(self, monkeypatch, events=GAME):
        self.events, self.held, self.calls, self.running = events, False, [], False
        monkeypatch.setattr(judging, "judge", self)

    def __call__(self, videos, players, *, progress, start, end, **options):
        self.calls.append(([video.name for video in videos], players, start, end, options))
        try:
            self.running = True
            wait_for(lambda: progress(1, 2) or not self.held)
        finally:
            self.running = False
        with Video(videos) as video:
            first, last = float(start or 0), end and float(end)
            seen = [event for event in self.events if first <= event.at < (last or 1e9)]
            record = Record(Settings(tuple(SEATS)), seen, identify(video, first, last), seats=SEATS)
            record = replace(record, date=judging.date_of_video(video.path, first), warnings=tuple(video.warnings))
        return SimpleNamespace(record=record, warnings=())


class App(Rig):
    def __init__(self, home, guests, url):
        super().__init__(home.session, url)
        self.home, self.guests = home, guests

    def plug_in(self):
        self.camera = Crank()
        self.session.do(lambda: self.session.switch(self.camera))

    def get(self, path):
        return get(self.url, f"/api/{path}")

    def post(self, path, **body):
        return json.loads(fetch(self.url, f"/api/{path}", body)[1])

    def part(self, ticket, offset, content):
        address = f"/api/upload/part?ticket={ticket}&offset={offset}"
        return json.loads(fetch(self.url, address, content, Content_Type="application/octet-stream")[1])

    def upload(self, name, content, **more):
        """Upload a file. Return the last response, which has the `video` or the `error`."""
        begun = answer = self.post("upload/begin", name=name, size=len(content), **more)
        for offset in range(0, len(content), begun.get("part_bytes", 1)):
            if "error" not in answer:
                answer = self.part(begun["ticket"], offset, content[offset : offset + begun["part_bytes"]])
        return answer if "error" in answer else self.post("upload/finish", ticket=begun["ticket"])

    def judged(self, *videos, **options):
        """Judge the videos, and return the game's id."""
        self.post("jobs", videos=videos, **options)
        return self.outcomes()[-1]["game"]

    def league(self):
        return get(self.url, "/league/api/league?more=1")

    def outcomes(self):
        wait_for(lambda: not any(job.active for job in self.home.jobs.listed))
        return self.get("home")["jobs"]


@contextmanager
def running_app(script=GAME, camera="no such camera"):
    home = Home(camera, event_sources=lambda *_: [nullcontext(Script(script))])
    with ExitStack() as stack:
        server, guests = stack.enter_context(Server(0)), stack.enter_context(closing(Guests("127.0.0.1")))
        server.routes = app_routes(home, guests)
        stack.enter_context(server.in_background())
        thread = threading.Thread(target=home.run)
        thread.start()
        stack.callback(thread.join)
        stack.callback(home.session.stop)
        yield App(home, guests, server.url)
