import json
import os
import re
import signal
import subprocess
import sys
from dataclasses import replace
from queue import Queue
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener
from zipfile import ZipFile

import pytest

from referee.app.judging import video as judging
from referee.app.review.game import ReviewedGame
from referee.app.sample import SAMPLE_PLAYERS
from referee.cli import main
from referee.cli.browser import open_page
from referee.record import identify_video, read_record
from referee.web.routes.review import review_routes
from referee.web.server import Server
from tests.media.clips import write_clip
from tests.samples import opening
from tests.voice.speech import recital, saved
from tests.web.games import BOLD, EVENTS, FORMULA, TIMES, correct, fetch, get, write_game

VOID = {"type": "void", "at": TIMES[10]}


@pytest.fixture
def record(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
    (tmp_path / "input").mkdir()
    return write_game(tmp_path / "input")


@pytest.fixture
def referee(monkeypatch, capsys):
    """Runs a command. A review serves for as long as `visit` takes, and is then interrupted."""

    def run(*arguments, visit=get):
        result = SimpleNamespace()

        def serve_once(server):
            with server.in_background():
                result.seen = visit(server.url)
            raise KeyboardInterrupt

        monkeypatch.setattr(Server, "serve_forever", serve_once)
        quietly = ["--no-browser", "--port", "0"] if arguments[0] == "review" else []
        monkeypatch.setattr(sys, "argv", ["referee", arguments[0], *quietly, *map(str, arguments[1:])])
        with pytest.raises(SystemExit) as stop:
            main()
        result.status, (result.out, result.err) = stop.value.code, capsys.readouterr()
        return result

    return run


@pytest.fixture
def judged(record, monkeypatch):
    """The videos that were judged, by a fake judge that finds the typed game in any of them."""
    videos, seen = [], read_record(record)

    def judge(files, *_, **__):
        videos.append(video := files[0])
        return SimpleNamespace(record=replace(seen, video=identify_video(video)), warnings=())

    monkeypatch.setattr(judging, "judge", judge)
    return videos


def test_corrections_to_a_video_are_kept_elsewhere_and_found_again(referee, record, judged, tmp_path):
    video = record.with_suffix(".mp4")
    first = referee("review", video, "--players", "Ana@6,Ben@12", visit=lambda url: correct(url, VOID))
    [kept] = (tmp_path / "data").rglob("*.jsonl")
    assert (first.status, str(kept) in first.out) == (0, True)
    assert sorted(record.parent.iterdir()) == [record, video]

    moved = video.rename(tmp_path / "moved.mp4")
    assert referee("review", moved).seen["voided"]
    assert referee("review", moved, "--players", "Ana @ 6, Ben @ 12", "--variant", "1").seen["voided"]
    assert judged == [video]

    anew = referee("review", moved, "--players", "Ana@12,Ben@6")
    assert (anew.seen["voided"], str(kept) in anew.err) == ([], True)
    assert referee("review", kept).seen["voided"]


def test_a_named_record_is_written_once_and_then_read(referee, record, judged, tmp_path):
    video, named = record.with_suffix(".mp4"), tmp_path / "named.jsonl"
    referee("review", video, "--record", named, visit=lambda url: correct(url, VOID))
    again = referee("review", video, "--record", named, "--variant", "2")
    assert again.seen["voided"]
    assert "exists" in again.err
    assert (judged, (tmp_path / "data").exists()) == ([video], False)
    assert "wrong video" in referee("review", write_clip(tmp_path / "other.mp4"), "--record", named).err


def test_a_record_opens_with_its_video_or_without(referee, record):
    typed = record.with_name("typed.txt")
    typed.write_text(record.read_text(), encoding="utf-16")
    assert referee("review", typed, visit=lambda url: get(url, "/api/about")).seen["film"]["width"] == 96
    record.with_suffix(".mp4").unlink()
    lost = referee("review", record, visit=lambda url: get(url, "/api/about"))
    assert (lost.status, lost.seen["film"]) == (0, None)
    assert "no longer at" in lost.err


def test_a_report_holds_sound_and_voices_only_on_request(referee, tmp_path):
    record = write_game(tmp_path, [*EVENTS, VOID], sound=10)
    sample = saved(tmp_path / "ana.wav", recital("Ana"))
    result = referee("report", record, "-o", tmp_path / "a.zip", "--sound", "--voice", f"Ana={sample}")
    assert result.status == 0, result.err
    assert ("all that was said" in result.out, "with the players' voices" in result.out) == (True, True)
    with ZipFile(tmp_path / "a.zip") as archive:
        assert list(json.loads(archive.read("profile.json"))["voices"]) == ["Ana"]


def test_a_report_on_a_game_with_shouts_is_heard_and_opens_again(referee, tmp_path):
    record, packed = write_game(tmp_path, [*EVENTS, VOID], sound=10), tmp_path / "a.zip"
    record.write_text(record.read_text().replace('"game", ', '"game", "variant": 2, '))
    assert "all that was said" in referee("report", record, "-o", packed).out
    assert "no sound" in referee("report", record, "-o", tmp_path / "b.zip", "--no-sound").out
    opened = referee("review", packed, visit=lambda url: (get(url, "/api/about"), get(url)))
    about, game = opened.seen
    assert (about["film"]["sound_s"], len(game["voided"]), opened.err) == (20, 1, "")
    packed.write_bytes(packed.read_bytes()[:-99])
    assert "is not a whole report" in referee("review", packed).err


def test_the_browser_gets_a_link_that_works_once_and_lacks_the_servers_token(record, monkeypatch):
    links = Queue()
    monkeypatch.setattr("webbrowser.open", links.put)
    with Server(0) as server, server.in_background():
        server.routes = review_routes(ReviewedGame(record), None)
        open_page(server)
        link = links.get()
        assert server.url.split("token=")[1] not in link
        browser, other_user = (build_opener(ProxyHandler({}), HTTPCookieProcessor()) for _ in range(2))
        with browser.open(link) as page, browser.open(urljoin(link, "/api/game")) as game:
            assert (page.url, json.load(game)["players"][0]) == (server.url, "Ana")
        for url in (link, urljoin(link, "/api/game")):
            with pytest.raises(HTTPError):
                other_user.open(url)


def test_a_port_in_use_is_named_before_any_judging(referee, record, judged):
    with Server(0) as other:
        result = referee("review", record.with_suffix(".mp4"), "--port", other.port)
    assert (result.status, "is in use" in result.err, judged) == (2, True, [])


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("review missing.mp4", "does not exist"),
        ("review .", "is a folder"),
        ("review game.jsonl --players A@1,B@6", "is a record already"),
        ("review game.mp4 --record game.mp4", "the video itself"),
        ("review game.mp4 --voice Ana", "not a player's voice sample"),
        ("report game.jsonl -o a.zip --voice Ana=ana.wav", "Add --sound"),
        ("stats game.mp4", "not a text file"),
        ("stats game.jsonl --csv game.jsonl --overwrite", "the input itself"),
        ("stats game.jsonl --csv game.mp4", "already exists"),
        ("report game.jsonl -o a.zip", "No round is corrected"),
        ("report game.jsonl -o a.zip --round 1", "has no correction"),
        ("report game.jsonl -o a.zip --round 0", "no round 0"),
        ("report game.jsonl -o a.zip --at 99", "No round is played"),
        ("report game.jsonl -o a.zip --at 1 --round 1", "Give one of them"),
        ("report game.jsonl -o game.mp4 --round 1 --overwrite", "the input itself"),
    ],
)
def test_unusable_input_is_explained(referee, record, monkeypatch, command, message):
    monkeypatch.chdir(record.parent)
    result = referee(*command.split())
    assert result.status == 2
    assert message in result.err


def test_stats(referee, record, tmp_path):
    table = referee("stats", record).out
    assert BOLD in table
    assert f"{TIMES[30] - TIMES[10]:.2f} s" in table
    figures = json.loads(referee("stats", record, "--json", "--csv", tmp_path / "game.csv").out)
    assert [player["name"] for player in figures["players"]] == ["Ana", BOLD, FORMULA]
    assert f",'{FORMULA}," in (tmp_path / "game.csv").read_text(encoding="utf-8-sig")


@pytest.mark.parametrize(
    ("choice", "winner"),
    [([], "Ana"), (["--round", "2"], FORMULA), (["--at", "0:01"], "Ana"), (["--at", "6"], FORMULA)],
)
def test_report_takes_the_round_asked_for_or_the_one_corrected_last(referee, record, tmp_path, choice, winner):
    lines = [{"type": "set_winner", "at": TIMES[100], "player": None}, VOID]
    record.write_text(record.read_text() + "".join(json.dumps(line) + "\n" for line in lines))
    assert "Nothing was sent" in referee("report", record, "-o", tmp_path / "a.zip", *choice).out
    with ZipFile(tmp_path / "a.zip") as archive:
        assert json.loads(archive.read("report.json"))["camera_call"]["winner"] == winner


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_the_sample_game_is_judged_served_and_stopped_with_ctrl_c(tmp_path):
    # A test run in the background would ignore SIGINT, and the command would inherit that.
    script = "import signal as s; s.signal(s.SIGINT, s.default_int_handler); from referee.cli import main; main()"
    options = ["--players", SAMPLE_PLAYERS, "--record", tmp_path / "game.jsonl", "--port", "0", "--no-browser"]
    command = [sys.executable, "-c", script, "review", opening(tmp_path / "game.mp4", 6), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            url = next(match[0] for line in process.stdout if (match := re.search(r"http://\S+", line)))
            assert get(url)["rounds"]
            assert all(get(url, "/api/overlays").values())
            assert fetch(url, "/api/frames?number=4")[0] == 200
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == ("", 0)
