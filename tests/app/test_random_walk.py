"""A seeded walk over the app's actions. After each, nothing acknowledged is lost, the pages agree, and none fails."""

import json
import random
import shutil
from collections import Counter
from contextlib import ExitStack

import pytest

from referee.app.sharing import exports
from referee.storage import data_folder
from tests.app.games import DECK, rounds
from tests.app.harness import FakeJudge, running_app
from tests.live.rig import wait_for
from tests.media.clips import write_clip
from tests.web.games import fetch

STEPS = 70
ONE_GAME, TWO_GAMES = rounds(DECK[:5]), rounds(DECK[:5]) + rounds(DECK[:4], 100)


class Walk:
    def __init__(self, seed, folder, monkeypatch):
        self.random, self.folder, self.monkeypatch = random.Random(seed), folder, monkeypatch
        self.clips = [write_clip(folder / f"{count}.mp4", count).read_bytes() for count in (4, 5, 6)]
        self.judging, self.stack = FakeJudge(monkeypatch), ExitStack()
        #: What the app has acknowledged: uploads, and each game's players and winners.
        self.videos, self.games = set(), {}
        self.shared, self.done = set(), Counter()
        self.app = self.stack.enter_context(running_app())

    def ask(self, path, body=None):
        status, answer, _ = fetch(self.app.url, path, body)
        assert status == 200, (path, answer)
        return json.loads(answer)

    def game(self):
        id = self.random.choice(sorted(self.games))
        return id, self.ask(f"/games/{id}/api/game")

    def note(self, id):
        game = self.ask(f"/games/{id}/api/game")
        self.games[id] = game["players"], [played["winner"] for played in game["rounds"]]

    def submit(self):
        self.judging.events = self.random.choice([ONE_GAME, TWO_GAMES])
        options = self.random.choice([{}, {"deck_size": 30}, {"end": "20"}])
        return self.ask("/api/jobs", {"videos": [self.random.choice(sorted(self.videos))], **options})

    def collect(self):
        """Remember the jobs' new games. A game that is known already is left for `check` to compare."""
        for job in self.app.outcomes():
            if job["stage"] == "done" and job["game"] not in self.games:
                self.note(job["game"])

    def upload(self):
        self.videos.add(self.app.upload("a.mp4", self.random.choice(self.clips))["video"])

    def judge(self):
        self.submit()
        self.collect()

    def correct(self):
        id, game = self.game()
        index, player = self.random.randrange(len(game["rounds"])), self.random.choice(game["players"])
        line = {"type": "set_winner", "at": game["rounds"][index]["revealed_at"], "player": player}
        self.ask(f"/games/{id}/api/corrections", {"correction": line, "revision": game["revision"]})
        self.games[id][1][index] = player

    def rename(self):
        id, game = self.game()
        old, new = self.random.choice(game["players"]), f"Player {self.done.total()}"
        self.ask(f"/games/{id}/api/players", {"id": game["id"], "changes": [{"old": old, "new": new}]})
        self.games[id] = tuple([new if name == old else name for name in names] for names in self.games[id])

    def split(self):
        job = self.random.choice(self.doubles())
        game = self.ask(f"/games/{job['game']}/api/game")
        changed = any(played["corrections"] for played in game["rounds"]) or "Player" in str(game["players"])
        self.judging.events = TWO_GAMES
        self.ask("/api/jobs/split", {"id": job["id"]})
        if not changed and fetch(self.app.url, f"/games/{job['game']}/api/game")[0] != 200:
            self.forget(job["game"])
        self.collect()

    def doubles(self):
        return [job for job in self.ask("/api/home")["jobs"] if job.get("second_game_at") and job["game"] in self.games]

    def remove(self):
        id, _ = self.game()
        self.ask("/api/games/remove", {"id": id})
        self.forget(id)
        self.videos &= {video["id"] for video in self.ask("/api/videos")["videos"]}

    def forget(self, id):
        del self.games[id]
        self.shared.discard(id)

    def share(self):
        id, _ = self.game()
        self.ask(f"/games/{id}/api/exports", {"kind": "replay"})
        self.shared.add(id)

    def restart(self):
        self.stack.close()
        self.monkeypatch.setattr(exports, "_by_record", {})
        self.shared.clear()
        self.app = self.stack.enter_context(running_app())

    def kill(self):
        """Start again from the folder as it is in the middle of an upload and of a job, with no chance to tidy up."""
        self.judging.held = True
        self.ask("/api/upload/begin", {"name": "half.mp4", "size": 99})
        job = self.submit()
        wait_for(lambda: self.judging.running or not any(other.active for other in self.app.home.jobs.listed))
        with self.app.home.jobs._save_lock:
            left = shutil.copytree(data_folder(), self.folder / "left", ignore=shutil.ignore_patterns("a.png"))
        self.stack.close()
        shutil.rmtree(data_folder())
        left.rename(data_folder())
        self.judging.held = False
        self.restart()
        [found] = (other for other in self.ask("/api/home")["jobs"] if other["id"] == job["id"])
        assert not list(data_folder().rglob("*.part"))
        if found["stage"] != "done":
            self.ask("/api/jobs/retry", {"id": job["id"]})
        self.collect()

    def step(self):
        possible = ["upload", "restart", *["judge", "judge", "kill"] * bool(self.videos)]
        possible += ["correct", "correct", "rename", "share", "remove"] * bool(self.games)
        action = self.random.choice(possible + ["split"] * bool(self.doubles()))
        getattr(self, action)()
        self.done[action] += 1

    def check(self):
        assert self.videos <= {video["id"] for video in self.ask("/api/videos")["videos"]}
        reviews = {id: self.ask(f"/games/{id}/api/game") for id in self.games}
        assert {id: (g["players"], [r["winner"] for r in g["rounds"]]) for id, g in reviews.items()} == self.games
        assert all(self.ask(f"/games/{id}/api/exports") for id in self.shared)
        wins, flips = Counter(), []
        for listed in self.ask("/api/games?count=99")["games"]:
            review = reviews[listed["id"]]
            assert (listed["scores"], listed["leaders"]) == (review["scores"], review["leaders"])
            assert listed["excluded"] == self.ask(f"/games/{listed['id']}/api/league")["excluded"]
            assert self.ask(f"/games/{listed['id']}/api/about")["film"]
            if not listed["excluded"]:
                wins.update(review["leaders"])
                length = self.ask(f"/games/{listed['id']}/api/about")["film"]["last_frame_at"]
                flips += [(length, played["revealed_at"]) for played in review["rounds"]]
        league = self.app.league()
        assert +Counter({player["name"]: player["games_won"] for player in league["players"]}) == wins
        assert league["rounds"] == len(flips) == len(set(flips))


@pytest.mark.usefixtures("library_folder")
def test_a_walk_over_the_apps_actions(tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "_make", lambda *given: (given[1].close(), (given[3] / "a.png").touch()))
    walk = Walk(21, tmp_path, monkeypatch)
    with walk.stack:
        for _ in range(STEPS):
            walk.step()
            walk.check()
    assert len(walk.done) == 9
