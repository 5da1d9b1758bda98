"""The command itself, with the real engine, on the first two rounds of the rendered sample game."""

import json
import re
import resource
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from referee.media import Video
from tests.cli.running import referee, referee_json, refusal
from tests.live.rig import wait_for
from tests.live.streams import phone
from tests.samples import GAME, PLAYERS, TRUTH, opening, rulings
from tests.voice.files import dubbed
from tests.voice.speech import recital, room, saved, shout
from tests.web.games import get

SECONDS = 10.5
PATIENCE_S = 180  # Only a failing test waits this long.
QUIET = ("--no-browser", "--port", 0)


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    for name in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "data"))


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return opening(tmp_path_factory.mktemp("live") / "clip.mkv", SECONDS)


@contextmanager
def running(*arguments, **options):
    command = [sys.executable, "-m", "referee", "live", *map(str, (*QUIET, *arguments))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options) as process:
        watchdog = threading.Timer(PATIENCE_S, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def reads(process, pattern):
    found = next(filter(None, (re.search(pattern, line) for line in process.stdout)), None)
    assert found, f"it ended without saying {pattern}"
    return found[0]


def test_a_killed_game_keeps_its_announced_rounds_and_ends_with_the_judges_rulings(clip, tmp_path):
    record, judged = tmp_path / "game.jsonl", referee_json("judge", clip, "--players", PLAYERS)
    arguments = ("--camera", clip, "--players", PLAYERS, "--record", record)
    with running(*arguments) as process:
        reads(process, "Round 1, blue bottle, red chair: the chair. Ana took")
    assert rulings(referee_json("score", record))[0] == rulings(judged)[0]
    resumed = referee_json("live", *QUIET, *arguments)
    assert resumed["rounds"] == referee_json("score", record)["rounds"]
    assert rulings(resumed) == rulings(judged) == rulings(TRUTH)[:2]
    # Live, a grab is timed as soon as it is certain, and by `judge` with hindsight.
    live, filed = ([a["at"] for played in game["rounds"] for a in played["attempts"]] for game in (resumed, judged))
    assert live == pytest.approx(filed, abs=0.04)


def test_a_stream_is_judged_and_saved_so_that_a_dispute_can_follow(clip, tmp_path):
    record = tmp_path / "game.jsonl"
    with phone(clip=clip.read_bytes()) as app:
        played = referee_json(
            "live", *QUIET, "--camera", f"{app.url}/clip", "--players", PLAYERS, "--record", record, "--save-video"
        )
    assert rulings(played) == rulings(TRUTH)[:2]
    disputed = referee_json("dispute", tmp_path / "game.ts", "--record", record, "--round", 1, "-o", tmp_path / "out")
    assert disputed["winner"] == "Ana"


def test_a_stream_that_drops_and_returns_is_reported_and_invents_no_round(tmp_path):
    with Video(GAME) as video:
        card_on_the_table = next(video.frames(2.2)).picture()[::2, ::2].copy()
    record = tmp_path / "game.jsonl"
    with (
        phone(card_on_the_table) as app,
        running("--camera", f"{app.url}/video", "--players", PLAYERS, "--record", record) as process,
    ):
        url = reads(process, r"http://\S+")
        wait_for(lambda: get(url, "/api/clock")["judged"] > 1)
        app.on = False
        reads(process, f"{app.url}/video (does not answer|sends no pictures)")
        app.on = True
        reads(process, "The camera is back")
        since = get(url, "/api/clock")["judged"]
        wait_for(lambda: get(url, "/api/clock")["judged"] > since + 4)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    assert referee_json("score", record)["rounds"] == []


def test_a_disk_that_stays_full_is_named_and_the_game_is_put_elsewhere(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))

    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    arguments = (
        "--camera",
        opening(tmp_path / "clip.mkv", 4),
        "--players",
        PLAYERS,
        "--record",
        tmp_path / "game.jsonl",
    )
    with running(*arguments, preexec_fn=small_files) as process:
        said = process.stdout.read()
        assert process.wait() == 2
    assert "limits the size of a file" in said
    assert "Round 1" not in said
    assert "Traceback" not in said
    assert rulings(referee_json("score", re.search(r"now in (\S+)\.$", said)[1])) == rulings(TRUTH)[:1]


def test_a_file_with_no_flip_is_refused_and_leaves_no_record(tmp_path):
    arguments = (
        "--camera",
        opening(tmp_path / "clip.mkv", 0.5),
        "--players",
        PLAYERS,
        "--record",
        tmp_path / "game.jsonl",
    )
    assert "shows no game" in refusal("live", *QUIET, *arguments)
    assert not (tmp_path / "game.jsonl").exists()


def test_without_seats_a_file_still_ends_the_command(tmp_path):
    done = referee("live", *QUIET, "--camera", opening(tmp_path / "clip.mkv", 0.5), "--players", "Ana,Ben")
    assert (done.returncode, "set-up comes first" in done.stderr, "No game was started" in done.stderr) == (
        0,
        True,
        True,
    )


def test_a_port_in_use_is_refused_before_anything_is_written(clip, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        message = refusal("live", "--camera", clip, "--players", PLAYERS, "--record", tmp_path / "r", "--port", port)
    assert f"Port {port} is in use. Choose another" in message
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--players", "Cleo@6,Dev@12"], "holds a game of Ana, Ben, not of these players"),
        (["--variant", "2"], "other rules"),
        ([], "does not say where its players sit"),
        (["--scores", "Ana:3"], "not a list of scores"),
        (["--players", "Ana@6,Ben@12", "--camera", "no such clip.mp4"], "does not exist"),
    ],
)
def test_bad_input_is_refused_and_the_record_is_kept(tmp_path, arguments, message):
    record, header = tmp_path / "game.jsonl", json.dumps({"type": "game", "players": ["Ana", "Ben"]}) + "\n"
    record.write_text(header)
    assert message in refusal("live", *QUIET, "--record", record, *arguments)
    assert record.read_text() == header


def test_a_files_shouts_get_the_judges_rulings(tmp_path):
    # The first card, a red chair, calls for a shout. Ben gives it before Ana grabs.
    sound = room(5, (TRUTH["rounds"][0]["revealed_at"] + 0.3, shout("Ben", "chair")))
    video = dubbed(tmp_path / "game.mp4", GAME, sound, seconds=5)
    voices = [f"--voice={name}={saved(tmp_path / f'{name}.wav', recital(name))}" for name in TRUTH["seats"]]
    table = ("--players", PLAYERS, "--variant", 2, *voices)
    played = referee_json("live", *QUIET, "--camera", video, *table)
    judged = referee_json("judge", video, *table)
    assert rulings(played) == rulings(judged)
    live, file = ([attempt["at"] for attempt in report["rounds"][0]["attempts"]] for report in (played, judged))
    assert live == pytest.approx(file, abs=0.03)
    assert (played["rounds"][0]["winner"], played["rounds"][0]["doubts"]) == ("Ben", [])
    assert not (tmp_path / "data" / "referee" / "table.json").exists()


def test_a_file_without_sound_is_named_at_the_start(tmp_path):
    with running("--camera", GAME, "--players", PLAYERS, "--variant", 2) as process:
        assert reads(process, "Round 1|The video has no sound") == "The video has no sound"
