import json
from dataclasses import replace
from importlib.metadata import distributions, version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import pytest

from referee.app.review.bug_report import pack_report, ruling_of
from referee.app.review.rejudge import SAME_ROUND_S
from referee.app.sample import SAMPLE, SAMPLE_PLAYERS
from referee.errors import InputError
from referee.media import Video
from referee.parsing.players import parse_players
from referee.pipeline.detection import detect_events
from referee.pipeline.profile import Profile, read_profile
from referee.record import Record, fields, find_video, read_record
from referee.rules import Flip, Grab, Settings, SetWinner, Undo, Void, play
from tests.media.clips import number_of
from tests.samples import TRUTH
from tests.voice.files import dubbed
from tests.voice.speech import room, shout, voice
from tests.web.games import BOLD, TIMES, write_game

ROOT = Path(__file__).parents[2]
REPORTS = ROOT / "tests" / "reports"
STILL_WRONG = pytest.mark.xfail(reason="the judge still gets this wrong", strict=True, raises=AssertionError)
CASES = [
    *(pytest.param(path, id=path.stem) for path in sorted(REPORTS.glob("*.zip"))),
    *(pytest.param(path, id=path.stem, marks=STILL_WRONG) for path in sorted(REPORTS.glob("open/*.zip"))),
]


def write_report(path, record, video, *corrections):
    record = replace(record, events=(*record.events, *corrections))
    game = play(record.settings, record.events)
    [played] = [played for played in (*game.rounds, *game.voided) if played.revealed_at == corrections[0].at]
    path.write_bytes(pack_report(record, played, Video(video), "a note"))
    return path


def judge_report(path):
    """Judge a report's clip. Return the call and the right one, where None means no round at that moment."""
    with TemporaryDirectory() as name, ZipFile(path) as archive:
        archive.extractall(folder := Path(name))
        summary, record = json.loads(archive.read("report.json")), read_record(folder / "record.jsonl")
        profile = read_profile(folder / "profile.json") if "profile.json" in archive.namelist() else Profile()
        table = replace(profile, players={player: record.seats.get(player) for player in record.settings.players})
        try:
            with Video(folder / "clip.mp4") as clip:
                seen = detect_events(clip, table, record.settings)
        except InputError:  # The clip shows no flip, which is the right call on a round that was invented.
            return None, summary["right_call"]
    rounds = play(seen.settings, seen.events).rounds
    call = ruling_of(next((r for r in rounds if abs(r.revealed_at - summary["flipped_at"]) <= SAME_ROUND_S), None))
    right = summary["right_call"]
    if call and right and right["card"] is None:
        call["card"] = None  # Nobody said what the card was, so any reading will do.
    return call, right


@pytest.fixture(scope="module")
def sample_report(tmp_path_factory):
    """From the sample game, as if the camera had given its second round to the wrong player."""
    truth = json.loads((ROOT / "sample_videos" / "game.json").read_text(encoding="utf-8"))["rounds"][1]
    seats, flip = parse_players(SAMPLE_PLAYERS), Flip(truth["revealed_at"], fields.card(truth["card"]))
    loser = next(name for name in seats if name != truth["winner"])
    record = Record(
        Settings(tuple(seats)), (flip, Grab(truth["attempts"][0]["at"], loser, flip.card.answer)), seats=seats
    )
    path = tmp_path_factory.mktemp("report") / "sample.zip"
    return write_report(path, record, SAMPLE, SetWinner(flip.at, truth["winner"]))


@pytest.mark.parametrize("path", [pytest.param(None, id="sample"), *CASES])
def test_a_reported_call_is_now_right(path, request):
    call, right = judge_report(path or request.getfixturevalue("sample_report"))
    assert call == right


def test_a_report_that_the_judge_still_gets_wrong_is_noticed(sample_report, tmp_path):
    with ZipFile(sample_report) as original, ZipFile(tmp_path / "wrong.zip", "w") as changed:
        summary = json.loads(original.read("report.json"))
        changed.writestr("report.json", json.dumps(summary | {"right_call": summary["camera_call"]}))
        for name in ("clip.mp4", "record.jsonl"):
            changed.writestr(name, original.read(name))
    call, right = judge_report(tmp_path / "wrong.zip")
    assert call["card"] == right["card"]
    assert call["winner"] != right["winner"]


def test_a_report_holds_the_seconds_the_correction_and_the_versions_but_no_path(tmp_path):
    record, at = read_record(write_game(tmp_path, sound=10)), TIMES[100]
    corrections = SetWinner(at, "Ana"), Undo(at), SetWinner(at, BOLD), Void(TIMES[10])
    with ZipFile(write_report(tmp_path / "report.zip", record, record.video.path, *corrections)) as archive:
        assert archive.namelist() == ["clip.mp4", "record.jsonl", "report.json"]
        for name in archive.namelist():
            assert not any(part.encode() in archive.read(name) for part in (tmp_path.name, "game.mp4", str(ROOT)))
        archive.extractall(tmp_path / "unpacked")

    summary = json.loads((tmp_path / "unpacked" / "report.json").read_text())
    assert (summary["camera_call"]["winner"], summary["right_call"]["winner"]) == ("=1+1", BOLD)
    assert {"referee", "python", "av", "opencv", "mediapipe"} <= set(summary["versions"])
    excerpt = read_record(tmp_path / "unpacked" / "record.jsonl")
    played = play(excerpt.settings, excerpt.events).rounds[-1]
    assert (played.revealed_at, played.winner, len(played.corrections)) == (summary["flipped_at"], BOLD, 1)
    with Video(find_video(tmp_path / "unpacked" / "record.jsonl", excerpt)) as clip:
        assert not clip.has_sound
        assert number_of(next(clip.frames(played.revealed_at - 0.001))) == 100
        assert played.revealed_at == pytest.approx(3, abs=0.15)


def test_a_call_on_a_shout_is_judged_again_from_the_sound_and_the_players_voices(tmp_path):
    first, seats = TRUTH["rounds"][0], {"Ana": 6, "Ben": 10}
    flip = Flip(first["revealed_at"], fields.card(first["card"]))
    video = dubbed(tmp_path / "game.mp4", SAMPLE, room(5, (flip.at + 0.3, shout("Ben", "chair"))), seconds=5)
    record = Record(Settings(tuple(seats), "2"), (flip, SetWinner(flip.at, "Ben")), seats=seats)
    table = Profile(voices={name: voice(name) for name in ("Ana", "Ben", "Chloé")})
    table = table.with_learnt(table.voices)
    for sound, voices in ((False, []), (True, ["Ana", "Ben"])):
        packed = pack_report(record, play(record.settings, record.events).rounds[0], Video(video), "", table, sound)
        (tmp_path / "report.zip").write_bytes(packed)
        with ZipFile(tmp_path / "report.zip") as archive:
            content = json.loads(archive.read("profile.json"))
        assert list(content.get("voices", [])) == list(content.get("learnt", [])) == voices
    call, right = judge_report(tmp_path / "report.zip")
    assert call == right


def test_a_report_is_packed_without_mediapipe(tmp_path, monkeypatch):
    def without_mediapipe(name):
        return () if name == "mediapipe" else distributions(name=name)

    monkeypatch.setattr("referee.app.review.bug_report.distributions", without_mediapipe)
    record = read_record(write_game(tmp_path))
    with ZipFile(write_report(tmp_path / "report.zip", record, record.video.path, Void(TIMES[10]))) as archive:
        versions = json.loads(archive.read("report.json"))["versions"]
    assert (versions["mediapipe"], versions["referee"]) == (None, version("referee"))


def test_a_void_round_is_right_when_the_judge_sees_none(tmp_path):
    record = read_record(write_game(tmp_path))
    path = write_report(tmp_path / "report.zip", record, record.video.path, Void(TIMES[10]))
    assert judge_report(path) == (None, None)


def test_a_round_beyond_the_video_cannot_be_reported(tmp_path):
    record = read_record(write_game(tmp_path, [{"type": "card", "at": 60, "card": None}]))
    with pytest.raises(InputError, match="ends before this round"):
        write_report(tmp_path / "report.zip", record, record.video.path, Void(60))
