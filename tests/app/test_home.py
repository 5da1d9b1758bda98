"""What the home page asks of the server."""

import errno
import json
import os
import re
import signal
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

from referee.app import home
from referee.app.judging import video as judging
from referee.app.library import digests
from referee.app.library.games import read_game
from referee.app.library.uploads import saved_videos
from referee.errors import InputError
from referee.live.game.unfinished import unfinished_games
from referee.live.inputs import NoCamera
from referee.storage import games_folder
from tests.app.games import DECK, rounds
from tests.app.harness import FakeJudge, running_app, save_game
from tests.cli.running import raising
from tests.live.rig import BOLD, GAME, plan, wait_for
from tests.web.games import fetch, get

pytestmark = pytest.mark.usefixtures("library_folder")


def test_an_upload_is_judged_into_a_dated_game_that_is_reviewed_and_removed(app, clip, monkeypatch):
    judge = FakeJudge(monkeypatch)
    video = app.upload("Sunday.mp4", clip.read_bytes(), filmed_at=1e9)["video"]
    for _ in range(2):
        app.post("jobs", videos=[video], variant="2", deck_size=30)
        id = app.outcomes()[0]["game"]
    assert [(names, options["variant"], options["deck_size"]) for names, *_, options in judge.calls] == [
        (["Sunday.mp4"], "2", 30)
    ]
    [game] = app.get("games")["games"]
    assert (game["id"], game["date"][:7], game["video"], game["for_review"]) == (id, "2001-09", "Sunday.mp4", 1)
    assert get(app.url, f"/games/{id}/api/about")["film"]
    app.post("videos/remove", id=video)
    assert list(saved_videos()) == [video]
    app.post("games/remove", id=id)
    assert (app.get("games")["total"], saved_videos(), app.get("home")["jobs"]) == (0, {}, [])
    assert (fetch(app.url, f"/games/{id}/")[0], get(app.url, f"/games/{id}/api/game")["cause"]) == (200, "no_such_game")


def test_a_game_on_a_read_only_disk_says_why_it_stays(app, monkeypatch):
    save_game("friday")
    with monkeypatch.context() as patched:
        patched.setattr("send2trash.send2trash", raising(OSError(errno.EROFS, "Refused")))
        assert "read-only" in app.post("games/remove", id="friday")["error"]
    assert app.get("games")["total"] == 1


def test_a_video_opens_as_it_was_left_and_other_options_say_where_that_game_is(app, clip, monkeypatch):
    FakeJudge(monkeypatch)
    video = app.upload("a.mp4", clip.read_bytes())["video"]

    def judged(**options):
        app.post("jobs", videos=[video], **options)
        id = app.outcomes()[-1]["game"]
        return id, [warning["cause"] for warning in get(app.url, f"/games/{id}/api/about")["causes"]]

    first = judged(deck_size=30)
    assert judged() == first
    second, causes = judged(deck_size=40)
    app.post("games/remove", id=second)
    assert (causes, [game["id"] for game in app.get("games")["games"]]) == (["judged_before"], [first[0]])


@pytest.mark.parametrize("rematch", [False, True])
def test_a_game_that_has_just_ended_can_be_renamed_and_the_table_stops_asking_under_the_old_names(app, rematch):
    def rename():
        body = {"id": get(app.url, f"{review}/game")["id"], "changes": [{"old": "Ana", "new": "Zoé"}]}
        return json.loads(fetch(app.url, f"{review}/players", body)[1])

    app.plug_in()
    fetch(app.url, "/play/api/start", plan().form())
    app.run_to(9)
    review = f"/games/{app.get('home')['playing']['id']}/api"
    assert rename()["cause"] == "playing"
    for command in ["end", "rematch"][: 1 + rematch]:
        fetch(app.url, f"/play/api/{command}", {})
    assert rename()["players"][0]["name"] == "Zoé"
    wait_for(lambda: not app.state["earlier"])
    assert app.state["phase"] == ("play" if rematch else "setup")


def test_a_job_shows_its_progress_and_a_cancelled_one_leaves_only_its_video(app, clip, monkeypatch):
    judge = FakeJudge(monkeypatch)
    judge.held, video = True, app.upload("a.mp4", clip.read_bytes())["video"]
    first, again, waiting = (app.post("jobs", videos=[video], start=start)["id"] for start in ("0", "0", "0.1"))
    wait_for(lambda: [job["share"] for job in app.get("home")["jobs"]] == [0.5, None])
    for id in (waiting, first):
        app.post("jobs/dismiss", id=id)
    wait_for(lambda: not judge.running)
    assert (first, len(judge.calls), app.get("games")["total"]) == (again, 1, 0)
    assert [(video["name"], video["used"]) for video in app.get("videos")["videos"]] == [("a.mp4", False)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"players": "Ana@6,ana@12"}, "same_name"),
        ({"players": "Ana@6,Ben@x"}, "bad_players"),
        ({"start": "soon"}, "bad_time"),
        ({"start": "1:00", "end": "30"}, "empty_part"),
        ({"slow_motion": "very"}, "bad_slow_motion"),
        ({"videos": ["../games"]}, "no_such_video"),
    ],
)
def test_a_mistake_in_the_form_is_named_before_any_judging(app, options, cause):
    assert (app.post("jobs", **{"videos": ["sample"]} | options)["cause"], app.get("home")["jobs"]) == (cause, [])


def test_a_video_with_no_game_fails_under_its_own_name_and_stays(app, clip, monkeypatch):
    def refuse(videos, *_, **__):
        raise InputError(f"{videos[0]} shows no game.", cause="no_flip")

    monkeypatch.setattr(judging, "judge", refuse)
    app.post("jobs", videos=[app.upload("a.mp4", clip.read_bytes())["video"]])
    [job] = app.outcomes()
    assert (job["stage"], job["error"], job["cause"], len(saved_videos())) == (
        "failed",
        "a.mp4 shows no game.",
        "no_flip",
        1,
    )


@pytest.mark.parametrize(("events", "at"), [(GAME[:2], 1.0), (GAME[2:], 7.0), (GAME, None)])
def test_a_short_clip_leads_to_the_round_in_dispute(app, monkeypatch, events, at):
    FakeJudge(monkeypatch, events)
    app.post("jobs", videos=["sample"])
    assert app.outcomes()[0]["dispute_at"] == at


def test_two_games_in_one_video_become_two_in_the_library(app, monkeypatch):
    FakeJudge(monkeypatch, rounds(DECK[:5]) + rounds(DECK[:4], 100))
    app.post("jobs", videos=["sample"])
    [job] = app.outcomes()
    app.post("jobs/split", id=job["id"])
    assert (job["second_game_at"], [part["second_game_at"] for part in app.outcomes()]) == (97, [None, None])
    assert [game["rounds"] for game in app.get("games")["games"]] == [4, 5]


def test_the_list_reads_only_the_games_it_shows_and_only_once(app, monkeypatch):
    read = []
    monkeypatch.setattr(digests, "read_game", lambda path: read.append(path) or read_game(path))
    for day in range(1, 16):
        save_game(f"typed-{day}", date=f"2020-03-{day:02}T20:00")
    (games_folder() / "torn.jsonl").write_text("{")
    for _ in range(2):
        listed = app.get("games")
    assert (listed["total"], len(read)) == (16, home.PAGE_GAMES)
    assert [(game["id"], "damaged" in game) for game in listed["games"][:2]] == [("torn", True), ("typed-15", False)]
    assert len(app.get("games?count=40")["games"]) == 16


def test_a_game_that_was_cut_off_is_offered_until_its_players_end_it(app):
    save_game("live-2020-03-01-2000", GAME[:2])
    save_game("live-2020-02-01-2000", GAME[:5])
    os.utime(games_folder() / "live-2020-02-01-2000.jsonl", (0, 0))

    def offered():
        listed = app.get("games")
        return [game["rounds"] for game in listed["unfinished"]], [game["unfinished"] for game in listed["games"]]

    assert offered() == ([1], [True, True])
    assert app.get("games")["unfinished"] == [game.state() for game in unfinished_games()]
    app.plug_in()
    fetch(app.url, "/play/api/start", plan().form())
    app.run_to(3)
    assert (app.get("home")["playing"]["scores"], offered()) == ({"Ana": 0, "Ben": 1, BOLD: 0}, ([1], [True, True]))
    assert app.post("games/remove", id=app.get("home")["playing"]["id"])["cause"] == "playing"
    fetch(app.url, "/play/api/end", {})
    app.post("play", id="live-2020-02-01-2000")
    assert [game["rounds"] for game in app.state["setup"]["resumable"]] == [2, 1]
    fetch(app.url, "/play/api/continue", {"id": "live-2020-03-01-2000"})
    fetch(app.url, "/play/api/end", {})
    app.post("play")
    assert offered() == ([], [False, False, True])


def test_a_file_that_ends_leaves_the_page_alive_and_the_camera_is_off_when_no_page_needs_it(clip):
    with running_app([replace(event, at=event.at / 10) for event in GAME[:1]], camera=str(clip)) as app:
        assert json.loads(fetch(app.url, "/play/api/start", plan().form())[1])["cause"] == "choose_camera"
        app.home.cameras.turn_off_if_idle()
        assert app.state["setup"]["no_camera"]
        app.session.states.after("")
        fetch(app.url, "/play/api/camera/wake", {})
        for command, body in (("start", plan().form()), ("rematch", {})):
            assert fetch(app.url, f"/play/api/{command}", body)[0] == 200
            wait_for(lambda: app.state["phase"] == "end" and app.state["ran_out"])
        assert (app.get("games")["total"], app.get("games")["unfinished"]) == (2, [])
        app.session.states = SimpleNamespace(state=app.state, unwatched_s=1e6, watched=False, post=lambda _: False)
        app.home.cameras.turn_off_if_idle()
        assert (app.session.match, app.session.source) == (None, NoCamera(str(clip)))


def test_phones_are_let_in_only_on_request_and_get_no_camera(app, clip):
    assert app.guests.url is None
    url = app.post("phones")["url"]
    assert [fetch(url, path, Cookie="")[0] for path in ("/", "/api/games", "/play/api/live", "/games/x/")] == [403] * 4
    assert fetch(url, "/api/upload/part", b"x", Content_Type="application/octet-stream", Cookie="")[0] == 403
    for link in (url, app.post("phones", edit=True)["url"]):
        assert [fetch(link, path)[0] for path in ("/", "/api/videos", "/play/api/live")] == [200] * 3
        assert [fetch(link, path)[0] for path in ("/play/api/picture", "/api/phones.svg")] == [404] * 2
        assert [fetch(link, path, {})[0] for path in ("/play/api/camera/wake", "/api/phones")] == [404] * 2
    app.post("phones/close")
    assert app.post("phones")["url"] != url


def test_the_command_serves_the_home_page_until_it_is_stopped(tmp_path):
    command = [sys.executable, "-m", "referee", "app", "--no-browser", "--port", "0"]
    folders = {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    with subprocess.Popen(
        command, env=os.environ | folders, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            assert get(re.findall(r"http://\S+", run.stdout.readline())[0], "/api/games")["total"] == 0
        finally:
            run.send_signal(signal.SIGTERM)
        assert (run.communicate()[1], run.returncode) == ("", 0)
