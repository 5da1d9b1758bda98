"""Sharing a game and naming its players, through the server."""

import io
import json
import threading
from urllib.parse import urlencode

import av
import pytest
from PIL import Image

from referee.app.library.games import delete_partial_files
from referee.app.sharing import exports
from referee.record import read_record
from referee.storage import exports_folder
from tests.app.harness import running_app, save_game
from tests.live.rig import GAME, PATIENCE_S, plan, rigged, wait_for
from tests.web.games import BOLD, FORMULA, TIMES, correct, fetch, get, serving


def frame_times(packed):
    return [time for time, _ in json.loads(packed.split(b"\n")[0])]


def post(url, path, **body):
    status, answer, _ = fetch(url, path, body)
    return status, json.loads(answer)


def made(url, below="", **order):
    """The finished export, and its files by name."""
    status, listed = post(url, f"{below}/api/exports", **order)
    assert status == 200, listed
    export = wait_for(lambda: (last := get(url, f"{below}/api/exports")[-1])["stage"] != "working" and last)
    queries = {file["name"]: urlencode({"id": export["id"], "name": file["name"]}) for file in export["files"]}
    return export, {name: fetch(url, f"{below}/api/exports/file?{query}")[1] for name, query in queries.items()}


def seconds_of(mp4):
    with av.open(io.BytesIO(mp4)) as container:
        return container.duration / av.time_base


def test_a_sheet_is_made_once_and_again_when_the_game_is_corrected(url):
    export, files = made(url, kind="round", at=TIMES[10], language="de")
    assert list(files) == ["runde-1.mp4", "runde-1.png"]
    assert Image.open(io.BytesIO(files["runde-1.png"])).width == 1080
    assert made(url, kind="round", at=TIMES[10], language="de")[0]["id"] == export["id"]
    assert fetch(url, f"/api/exports/file?id={export['id']}&name=../game.jsonl")[0] == 400
    correct(url, {"type": "set_winner", "at": TIMES[10], "player": BOLD})
    assert fetch(url, f"/api/exports/file?id={export['id']}&name=runde-1.png")[0] == 400
    [again] = get(url, "/api/exports")
    assert (again["at"], again["id"] == export["id"]) == (TIMES[10], False)
    assert made(url, kind="round", at=TIMES[10], language="de")[1]["runde-1.png"] != files["runde-1.png"]


def test_players_without_names_are_called_after_their_seats_in_the_language_of_the_pictures(url):
    changes = [{"old": "Ana", "new": "6 o'clock"}, {"old": BOLD, "new": "9 o'clock"}, {"old": FORMULA, "new": "9 Uhr"}]
    post(url, "/api/players", id=get(url)["id"], changes=changes)
    assert "6 Uhr 1, 9 o'clock 1, 9 Uhr 1" in made(url, kind="replay", language="de")[1]["replay.vtt"].decode()


def test_a_failure_names_its_cause(url):
    assert made(url, kind="highlights")[0]["cause"] == "none_close"
    assert post(url, "/api/exports", kind="replay", language="xx")[0] == 400


def test_work_shows_its_progress_can_be_cancelled_and_is_limited(url, monkeypatch):
    folders = []

    def endless(order, video, record, folder, progress):
        folders.append(folder)
        while True:
            progress(1, 4)
            threading.Event().wait(0.01)

    monkeypatch.setattr(exports, "_make", endless)
    statuses = [post(url, "/api/exports", kind="round", at=at)[0] for at in range(exports.MAX_RUNNING + 1)]
    assert statuses == [200] * exports.MAX_RUNNING + [400]
    for export in wait_for(
        lambda: all(e["share"] == 0.25 for e in get(url, "/api/exports")) and get(url, "/api/exports")
    ):
        post(url, "/api/exports/cancel", id=export["id"])
    assert (get(url, "/api/exports"), any(folder.exists() for folder in folders)) == ([], False)


@pytest.mark.parametrize("save_video", [False, True])
def test_a_live_game_is_shared_at_its_end_without_the_round_that_is_still_open(tmp_path, save_video):
    table = plan()
    with rigged(
        tmp_path / "live.jsonl", GAME, table=type(table)(table.settings, table.seats, save_video=save_video)
    ) as rig:
        rig.run_to(7.5)
        assert post(rig.url, "/api/exports", kind="replay")[0] == 400
        post(rig.url, "/api/end")
        assert "round-1.png" in made(rig.url, kind="round", at=1)[1]
        _, files = made(rig.url, kind="replay", language="fr")
        subtitles = files["replay.vtt"].decode()
        assert ("Ana gagne la carte" in subtitles, "fantôme ✓" in subtitles or "Manche 3" in subtitles) == (True, False)
        assert seconds_of(files["replay.mp4"]) > 3


def test_players_are_merged_and_that_can_be_undone_after_corrections_and_a_restart(url, record):
    def merge():
        changes = [{"old": BOLD, "new": "Ben", "seat": 3}, {"old": FORMULA, "new": "ben"}]
        return post(url, "/api/players", id=get(url)["id"], changes=changes)[1]

    correct(url, {"type": "set_winner", "at": TIMES[10], "player": BOLD})
    before, stale = record.read_bytes(), get(url)["id"]
    assert (merge()["undoable"], get(url)["scores"], read_record(record).seats) == (
        True,
        {"Ana": 0, "Ben": 3},
        {"Ben": 3},
    )
    assert post(url, "/api/players", id=stale, changes=[{"old": "Ana", "new": "Zoé"}])[1]["cause"] == "stale_players"
    assert (post(url, "/api/players/undo")[0], record.read_bytes()) == (200, before)
    merge()
    correct(url, {"type": "set_faults", "at": TIMES[100], "players": ["Ben"]})
    post(url, "/api/players", id=get(url)["id"], changes=[{"old": "Ana", "new": "Zoé"}])
    with serving(record) as later:
        assert [post(later, "/api/players/undo")[0] for _ in range(3)] == [200, 200, 400]
    assert (get(url)["players"], get(url)["rounds"][2]["faults"]) == (["Ana", BOLD, FORMULA], [FORMULA])


def test_a_player_who_was_seen_has_a_picture(url):
    post(url, "/api/players", id=get(url)["id"], changes=[{"new": "Dev", "seat": 9}])
    seen, unseen = (fetch(url, f"/api/players/picture?{urlencode({'name': n, 'number': 7})}") for n in (BOLD, "Dev"))
    assert (Image.open(io.BytesIO(seen[1])).size, unseen[0]) == ((320, 320), 204)


def test_a_live_game_that_was_not_filmed_is_shared_after_a_restart():
    with running_app() as app:
        app.plug_in()
        fetch(app.url, "/play/api/start", plan().form())
        for seconds in range(1, 10):  # Frames that come much faster than a camera's would be dropped.
            app.run_to(seconds)
            app.session.match.footage.wait()
    with running_app() as app:
        review = f"/games/{app.get('games')['games'][0]['id']}"
        about, players = (get(app.url, f"{review}/api/{name}") for name in ("about", "players"))
        assert (about["whole"], about["warnings"], players["rejudgeable"]) == (False, [], False)
        reels = [frame_times(fetch(app.url, f"{review}/api/frames?number={number}")[1]) for number in (6, 10)]
        assert (reels[0][0], reels[1][0]) == (pytest.approx(3.35, abs=0.06), 5.0)  # From just before the flip at 4 s.
        assert "round-2.png" in made(app.url, review, kind="round", at=4)[1]
        assert seconds_of(made(app.url, review, kind="replay")[1]["replay.mp4"]) > 4


def test_a_share_outlives_a_rematch_going_home_and_other_games(monkeypatch):
    go_on = threading.Event()
    monkeypatch.setattr(exports, "_make", lambda *given: go_on.wait(PATIENCE_S) and (given[3] / "a.png").touch())
    with running_app() as app:
        app.plug_in()
        fetch(app.url, "/play/api/start", plan(deck_size=3).form())
        match = app.run_to(9)["match"]
        review = f"/games/{app.get('games')['games'][0]['id']}"
        [export] = post(app.url, "/play/api/exports", kind="replay")[1]
        fetch(app.url, "/play/api/rematch", {})
        assert get(app.url, f"/play/api/exports?match={match}") == [export] == get(app.url, f"{review}/api/exports")
        fetch(app.url, "/play/api/setup", {})
        for number in range(5):
            save_game(f"other-{number}")
            get(app.url, f"/games/other-{number}/api/game")
        (exports_folder() / "killed").mkdir()
        delete_partial_files()
        go_on.set()
        assert made(app.url, review, kind="replay")[0]["id"] == export["id"]
        assert len(list(exports_folder().iterdir())) == 1
