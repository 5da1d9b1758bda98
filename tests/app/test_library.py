"""The library of games, and which of them the league counts."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from referee.app.library.uploads import saved_videos
from referee.errors import InputError
from referee.record import read_record, reader
from referee.storage import data_folder, games_folder
from tests.app.games import DECK, rounds
from tests.app.harness import FakeJudge, running_app, save_game
from tests.live.rig import GAME, plan, wait_for
from tests.media.clips import write_clip
from tests.web.games import fetch, get

pytestmark = pytest.mark.usefixtures("library_folder")


def listed(app, field):
    return {game["id"]: game.get(field) for game in app.get("games")["games"]}


def test_a_removed_game_comes_back_whole_from_the_bin(app, clip, monkeypatch, system_bin):
    FakeJudge(monkeypatch)
    id = app.judged(app.upload("a.mp4", clip.read_bytes())["video"])
    (games_folder() / f"{id}.ts").write_bytes(b"recording")
    app.post("games/remove", id=id)
    assert (list(games_folder().iterdir()), saved_videos()) == ([], {})
    for home, binned in system_bin.items():
        binned.rename(home)
    assert (games_folder() / f"{id}.ts").read_bytes() == b"recording"
    assert get(app.url, f"/games/{id}/api/about")["film"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no bin that a test can choose")
def test_the_bin_is_the_systems(tmp_path):
    (tmp_path / "game.ts").touch()
    script = "from pathlib import Path; from referee.storage import trash; trash(Path.home() / 'game.ts')"
    home = dict.fromkeys(("HOME", "XDG_DATA_HOME"), str(tmp_path))
    subprocess.run([sys.executable, "-c", script], env=os.environ | home, check=True)
    assert (tmp_path / "Trash" / "files" / "game.ts").exists()


@pytest.mark.parametrize(
    "resave",
    [
        lambda typed: typed.encode("utf-8-sig"),
        lambda typed: typed.encode("utf-16"),
        lambda typed: typed.replace("\n", "\r").encode(),
        lambda typed: typed.replace('"date"', '"Date"').replace('"fingerprint"', '"Fingerprint"').encode(),
        lambda typed: ("\n" + typed.replace("{", "{" + " " * 9000, 1)).encode(),
    ],
    ids=["bom", "utf-16", "cr", "capitals", "long"],
)
def test_a_record_from_any_editor_keeps_its_date_and_its_video(app, clip, monkeypatch, resave):
    FakeJudge(monkeypatch)
    id = app.judged(video := app.upload("a.mp4", clip.read_bytes(), filmed_at=1.1e9)["video"])
    (games_folder() / "copy.jsonl").write_bytes(resave((games_folder() / f"{id}.jsonl").read_text()))
    app.post("games/remove", id=id)
    assert (listed(app, "date")["copy"][:7], list(saved_videos())) == ("2004-11", [video])


def test_odd_records_break_no_page(app):
    (games_folder() / "deep.jsonl").write_text("[" * 16_000)
    for name, date in {"first": "0001-01-01", "last": "9999-12-31T23:59", "live-0001-01-01-0000": None}.items():
        save_game(name, date=date)
    assert [id for id, damaged in listed(app, "damaged").items() if damaged] == ["deep"]
    assert app.league()["games"] == 3
    for id in listed(app, "id"):
        assert {fetch(app.url, f"/games/{id}/api/{name}")[0] for name in ("about", "game", "league")} <= {200, 400}


@pytest.mark.parametrize(
    ("content", "limit"),
    [("{}\n" * 500_001, "500,000 lines"), ("{}" * 500_001, "1,000,000 characters"), ("[{},{}]\n" * 300_000, "values")],
    ids=["lines", "characters", "values"],
)
def test_a_record_past_a_limit_is_refused_before_it_is_parsed(tmp_path, monkeypatch, content, limit):
    monkeypatch.setattr(reader, "MAX_VALUES", 10**6)
    (tmp_path / "big.jsonl").write_text(content)
    with pytest.raises(InputError, match=limit):
        read_record(tmp_path / "big.jsonl")


def test_a_videos_warning_stays_with_its_record(tmp_path, monkeypatch):
    FakeJudge(monkeypatch)
    whole = write_clip(tmp_path / "a.mp4", 60, container_options={"movflags": "frag_keyframe+empty_moov"}).read_bytes()
    with running_app() as app:
        id = app.judged(app.upload("a.mp4", whole[: whole.rindex(b"mdat")])["video"])
    [said] = read_record(games_folder() / f"{id}.jsonl").warnings
    shutil.rmtree(data_folder() / "videos")
    with running_app() as app:
        causes = get(app.url, f"/games/{id}/api/about")["causes"]
    assert {"text": said, "cause": "video_damaged", "details": {"name": "a.mp4"}} in causes


def test_a_job_that_was_cut_off_says_so_and_partial_files_are_deleted(clip, monkeypatch):
    judge = FakeJudge(monkeypatch)
    judge.held = True
    with running_app() as app:
        app.post("jobs", videos=[app.upload("a.mp4", clip.read_bytes())["video"]], variant="2", deck_size=30)
        wait_for(lambda: judge.running)
    partial = [games_folder() / ".0123.part", games_folder() / "reserved.jsonl", data_folder() / ".4567.part"]
    for path in partial:
        path.touch()
    judge.held = False
    with running_app() as app:
        [job] = app.get("home")["jobs"]
        assert (job["names"], job["cause"], any(map(Path.exists, partial))) == (["a.mp4"], "cut_off", False)
        app.post("jobs/retry", id=job["id"])
        assert ([job["stage"] for job in app.outcomes()], judge.calls[0]) == (["done"], judge.calls[1])


def test_only_real_games_count_and_each_round_once(app, clip, tmp_path, monkeypatch):
    FakeJudge(monkeypatch, rounds(DECK[:8]))
    video = app.upload("a.mp4", clip.read_bytes())["video"]
    other = app.upload("b.mp4", write_clip(tmp_path / "b.mp4", 9).read_bytes())["video"]
    third, sixth = (str(event.at - 0.1) for event in rounds(DECK[:8])[4:11:6])
    expected = {
        app.judged("sample"): "sample",
        app.judged(video, end=sixth): "repeat",
        app.judged(video): None,
        app.judged(other, end=third): "clip",
    }
    app.plug_in()
    fetch(app.url, "/play/api/start", plan().form())
    app.run_to(9)
    assert listed(app, "excluded") == expected
    assert [app.league()[count] for count in ("games", "rounds", "excluded")] == [1, 8, 3]


def test_a_corrected_record_of_two_games_is_kept_but_only_they_count(app, clip, monkeypatch):
    FakeJudge(monkeypatch, rounds(DECK[:5]) + rounds(DECK[:4], 100))
    id = app.judged(app.upload("a.mp4", clip.read_bytes())["video"])
    game = get(app.url, f"/games/{id}/api/game")
    confirm = {"type": "confirm", "at": game["rounds"][0]["revealed_at"]}
    fetch(app.url, f"/games/{id}/api/corrections", {"correction": confirm, "revision": game["revision"]})
    app.post("jobs/split", id=app.outcomes()[0]["id"])
    app.outcomes()
    assert (listed(app, "excluded")[id], app.league()["games"], app.league()["rounds"]) == ("left_out", 2, 9)


def test_a_game_is_left_out_put_back_and_given_another_date(app):
    def update(**changes):
        return json.loads(fetch(app.url, "/games/live-2020-03-01-2000/api/league", changes)[1])

    save_game("live-2020-03-01-2000")
    assert (update(league=False), app.league()["games"]) == ({"date": "2020-03-01T20:00:00", "excluded": "left_out"}, 0)
    assert update(date="0001-01-01")["cause"] == "bad_date"
    update(league=True, date="2019-12-24T18:00")
    assert [point["date"] for point in app.league()["over_time"]] == ["2019-12-24T18:00"]
    assert list(read_record(games_folder() / "live-2020-03-01-2000.jsonl").events) == GAME


def test_jobs_saved_by_the_first_release_are_listed():
    options = {"players": None, "profile": None, "variant": "2", "voices": {}, "start": None, "end": "9", "more": {}}
    job = {"videos": ["a.mp4"], "wishes": options, "id": "1", "stage": "judging", "dismissed": False, "share": 0.5}
    job |= {"progressed": True, "record": None, "outcome": {}, "stamp": None}
    (data_folder() / "jobs.json").write_text(json.dumps([job]))
    with running_app() as app:
        [listed] = app.get("home")["jobs"]
    assert (listed["names"], listed["part"], listed["cause"]) == (["a.mp4"], [0, 9], "cut_off")


def test_the_version_that_is_opened_is_the_one_that_is_listed_and_counted(app, clip, monkeypatch):
    FakeJudge(monkeypatch)
    video = app.upload("a.mp4", clip.read_bytes())["video"]
    first, second, again = (app.judged(video, players=seats) for seats in ("A@6,B@12", "A@12,B@6", "A@6,B@12"))
    assert (again, list(listed(app, "id")), app.league()["games"]) == (first, [first], 1)
    assert get(app.url, f"/games/{second}/api/league")["excluded"] == "repeat"


def test_the_data_folder_of_the_first_release_opens_whole(monkeypatch):
    judge = FakeJudge(monkeypatch)
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "data-0.1", data_folder(), dirs_exist_ok=True)
    then = json.loads((data_folder() / "listed.json").read_bytes())
    with running_app() as app:
        now = app.get("games")["games"]
        assert [{key: game[key] for key in old} for old, game in zip(then, now, strict=True)] == then
        [(video, path)] = saved_videos().items()
        assert app.upload("again.mp4", path.read_bytes())["video"] == video
        assert get(app.url, f"/games/{app.judged(video)}/api/about")["film"]
        assert (judge.calls, app.league()["games"], app.state["setup"]["form"]["seats"]["Ana"]) == ([], 2, 6)
