"""--keep-voices for a video, with real speech recognition on synthetic voices. The camera's events are faked."""

import shutil
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import pytest

from referee.media import Video
from referee.pipeline import detection
from referee.pipeline.profile import read_profile
from referee.record import read_record, write_record
from referee.rules import Figure, SetWinner
from referee.vision.decide.seats import Seats
from referee.vision.freezes import FreezeDetector
from referee.web.server import Server
from tests.cli.running import referee, referee_json, refusal
from tests.pipeline.test_profile import FORMAT_1
from tests.samples import GAME
from tests.voice.files import dubbed
from tests.voice.speech import room, spoken
from tests.voice.test_recogniser import DIRECT, fetches, flips

FLIPS = flips(DIRECT[Figure.GHOST], DIRECT[Figure.MOUSE])
SHOUTING = "--players", "Ana@6,Ben@12", "--variant", "2"


@pytest.fixture
def seen(monkeypatch):
    events = [*FLIPS]

    @contextmanager
    def open_engine(seats, *_, **__):
        found = Seats(seats or {"6 o'clock": 6, "12 o'clock": 12})
        yield SimpleNamespace(freezes=FreezeDetector(), saw_greyscale=False, finish=lambda: events, seats=found)

    monkeypatch.setattr(detection, "open_engine", open_engine)
    monkeypatch.setattr(Video, "frames", lambda *_: iter(()))
    return events


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    said = room(8, (1.5, spoken("ghost", "en+f2")), (5.5, spoken("mouse", "en+m3")))
    return dubbed(tmp_path_factory.mktemp("video") / "game.mp4", GAME, said, seconds=8)


@pytest.fixture
def profile(tmp_path):
    return shutil.copy(FORMAT_1, tmp_path / "table.json")


def kept(profile):
    return {player: list(voice) for player, voice in read_profile(profile).learnt.items()}


def test_a_review_keeps_what_the_answers_taught_and_a_later_game_knows_it(seen, video, profile, monkeypatch):
    def statuses():
        report = referee_json("judge", video, *SHOUTING, "--profile", profile)
        return [played["status"] == "decided" and played["winner"] for played in report["rounds"]]

    record, before = profile.with_name("game.jsonl"), read_profile(profile)
    done = referee("judge", video, *SHOUTING, "--profile", profile, "--keep-voices", "--record", record)
    assert ("No voice is kept" in done.stderr, statuses()) == (True, [False, False])
    saved, answers = read_record(record), map(SetWinner, (flip.at for flip in FLIPS), ("Ana", "Ben"))
    write_record(record, replace(saved, events=(*saved.events, *answers)), overwrite=True)
    monkeypatch.setattr(Server, "serve_forever", lambda _: None)
    review = "review", record, "--profile", profile, "--no-browser", "--port", "0"
    assert (referee(*review).returncode, profile.read_bytes()) == (0, FORMAT_1.read_bytes())
    assert "Ana (ghost) and Ben (mouse)" in referee(*review, "--keep-voices").stderr
    assert (replace(read_profile(profile), learnt={}), statuses()) == (before, ["Ana", "Ben"])


def test_a_judged_film_leaves_its_voices_only_if_asked_and_until_they_are_forgotten(seen, video, profile):
    seen += fetches("Ana", "Ben")
    referee_json("judge", video, *SHOUTING, "--profile", profile)
    assert profile.read_bytes() == FORMAT_1.read_bytes()
    referee_json("judge", video, *SHOUTING, "--profile", profile, "--keep-voices")
    assert kept(profile) == {"Ana": ["ghost"], "Ben": ["mouse"]}
    left = referee_json("calibrate", "--profile", profile, "--forget-voice", "ana", "--save", profile)
    assert (left["voices"], kept(profile)) == (["Ben"], {"Ben": ["mouse"]})


def test_a_seat_has_no_voice(seen, video, profile):
    seen += fetches("6 o'clock", "12 o'clock")
    profile.write_text('{"type": "table", "format": 1}')
    report = referee_json("judge", video, "--variant", "2", "--profile", profile, "--keep-voices")
    assert (report["scores"], kept(profile)) == ({"6 o'clock": 1, "12 o'clock": 1}, {})


def test_a_review_of_variant_1_says_that_there_is_nothing_to_keep(seen, video, profile, monkeypatch):
    monkeypatch.setattr(Server, "serve_forever", lambda _: None)
    said = referee("review", video, "--profile", profile, "--keep-voices", "--no-browser", "--port", "0").stderr
    assert ("Nobody shouts" in said, "answer the questions" in said) == (True, False)


def test_it_is_refused_at_once_without_a_profile_or_shouts(profile):
    assert "--profile" in refusal("judge", "absent.mp4", *SHOUTING, "--keep-voices")
    assert "--variant 2" in refusal("judge", "absent.mp4", "--profile", profile, "--keep-voices")
