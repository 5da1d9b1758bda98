"""Pauses, drops, crashes, rematches and recordings."""

import shutil
import threading
from dataclasses import replace

import pytest

from referee.app.cameras import Cameras
from referee.errors import InputError
from referee.live.game.scorebook import Scorebook
from referee.live.recording import footage
from referee.live.setup.plan import Plan
from referee.live.setup.profile import remembered_table
from referee.media import Frame, Video
from referee.record import find_video, read_record
from referee.rules import Figure, Flip, Grab, Settings, play
from tests.live.rig import BOLD, BOTTLE, GAME, GHOST, MOUSE, SEATS, plan, rigged, wait_for
from tests.live.test_verdicts import calls, recorded
from tests.media.clips import number_of, numbered


@pytest.fixture
def record(tmp_path):
    return tmp_path / "game.jsonl"


def test_a_card_that_lay_there_through_a_drop_is_no_new_round(record):
    after = [Flip(9.0, MOUSE), Grab(10.0, "Ana", Figure.MOUSE), Flip(12.0, BOTTLE), Grab(13.0, "Ana", Figure.BOTTLE)]
    with rigged(record, GAME[:2] + after) as rig:
        rig.run_to(3)
        rig.skip_to(9)
        assert calls(rig.run_to(14)) == [("Ben", [], "decided"), ("Ana", [], "decided")]


@pytest.mark.parametrize("until", [1.5, 2.2])
def test_a_round_that_a_drop_cuts_into_is_for_review(record, until):
    with rigged(record, GAME[:2]) as rig:
        rig.run_to(until)
        rig.camera.lost = "It is unplugged."
        wait_for(lambda: rig.state["problems"] == {"camera": "It is unplugged."})
        assert calls(rig.state) == []
        rig.camera.lost = None
        rig.skip_to(6)
        assert calls(rig.run_to(6)) == [("Ben", [], "review")]


def test_a_won_card_is_doubted_by_witnesses_who_never_saw_it(record):
    with rigged(record, [*GAME[:2], Flip(12.0, MOUSE), Grab(13.0, "Ana", Figure.MOUSE)]) as rig:
        rig.run_to(3)
        rig.skip_to(9)
        assert rig.run_to(14)["game"]["rounds"][1]["doubts"] == ["This card has been flipped before."]


def test_nothing_is_judged_during_a_pause(record):
    with rigged(record, GAME) as rig:
        rig.run_to(3)
        rig.session.do(rig.session.pause)
        state = rig.run_to(6)
        assert (state["phase"], state["in_play"], len(calls(state))) == ("paused", None, 1)
        rig.session.do(rig.session.playing().resume)
        assert rig.run_to(9)["game"]["rounds"][-1]["answer"] == "ghost"


@pytest.mark.parametrize(("crash_at", "rounds"), [(0.5, []), (2.2, ["review"]), (2.5, ["decided"]), (3.5, ["decided"])])
def test_a_game_is_carried_on_from_what_a_crash_left(tmp_path, record, crash_at, rounds):
    with rigged(tmp_path / "first.jsonl", GAME) as rig:
        before = rig.run_to(crash_at)
        shutil.copy(tmp_path / "first.jsonl", record)
    with record.open("a") as torn:
        torn.write('{"type": "gra')
    with rigged(record, [Flip(20.0, GHOST), Grab(21.0, "Ana", Figure.GHOST)], begin="resume") as rig:
        assert calls(rig.state) == calls(before)
        state = rig.run_to(22)
    assert calls(state) == recorded(record) == [*(("Ben", [], status) for status in rounds), ("Ana", [], "decided")]


def test_two_referees_cannot_share_a_record(record):
    with rigged(record, GAME), pytest.raises(InputError, match="Another referee is writing"):
        Scorebook(record)


def test_the_end_stops_the_judging_and_a_rematch_has_its_own_record(record):
    with rigged(record, GAME, table=plan(deck_size=5, starting_scores={"Ben": 3}, exempt={"Ben"})) as rig:
        with pytest.raises(InputError, match="End it first"):
            rig.session.do(rig.session.rematch)
        state = rig.run_to(9)
        assert (state["phase"], state["game"]["scores"]) == ("end", {"Ana": 1, "Ben": 4, BOLD: 0})
        rig.session.do(rig.session.rematch)
        state = rig.state
        assert (state["phase"], state["game"]["pile"], calls(state)) == ("play", 5, [])
    assert len(recorded(record)) == 2
    assert read_record(record.with_name("game-2.jsonl")).settings.exempt == {"Ben"}


def test_players_may_end_a_game_early_or_play_past_its_end(record):
    with rigged(record, GAME, table=plan(deck_size=2)) as rig:
        rig.run_to(3)
        rig.session.do(rig.session.playing().end)
        assert (rig.state["phase"], rig.state["game"]["over"]) == ("end", False)
        rig.session.do(rig.session.playing().resume)
        assert rig.run_to(6)["phase"] == "end"
        rig.session.do(rig.session.playing().resume)
        assert len(calls(rig.run_to(9))) == 3


def test_an_unfinished_game_is_offered_and_the_table_remembered():
    with rigged(None, GAME, table=Plan(Settings(())), begin="setup") as rig:
        assert rig.state["setup"]["unfinished"] is None
        with pytest.raises(InputError, match="Ben has no seat"):
            rig.session.do(lambda: rig.session.start_from(plan().form() | {"seats": {"Ana": 6}}))
        rig.session.do(lambda: rig.session.start_from(plan().form()))
        rig.run_to(3)
    assert remembered_table().players == SEATS
    with rigged(None, [], begin="setup") as rig:
        assert rig.state["setup"]["unfinished"] == list(SEATS)
        Cameras(rig.session).resume_game(None)
        assert calls(rig.state) == [("Ben", [], "decided")]


def test_the_saved_video_runs_on_the_records_clock_through_a_restart(record):
    with rigged(record, GAME, table=replace(plan(), save_video=True)) as rig:
        rig.skip_to(10)
        rig.run_to(13)
    with rigged(record, [], begin="resume") as rig:
        rig.skip_to(50)
        rig.run_to(51)
        resumed_at = rig.session.playing().now - 1
    with Video(find_video(record, read_record(record))) as video:
        times = {number_of(frame): frame.time for frame in video.frames()}
    assert (times[100], times[120], times[505]) == pytest.approx((0, 2, resumed_at + 0.5), abs=0.001)


def test_the_saved_video_is_known_under_another_name_and_told_from_another_games(tmp_path, record):
    for path in (record, tmp_path / "other.jsonl"):
        with rigged(path, GAME, table=replace(plan(), save_video=True)) as rig:
            rig.run_to(1)
    renamed = record.with_suffix(".ts").rename(tmp_path / "sunday.ts")
    with rigged(record, [], begin="resume") as rig:
        rig.run_to(1)
    assert (find_video(record, read_record(record)), record.with_suffix(".ts").exists()) == (renamed, False)
    renamed.unlink()
    shutil.copy(tmp_path / "other.ts", record.with_suffix(".ts"))
    with pytest.raises(InputError, match="wrong video"):
        find_video(record, read_record(record))
    with pytest.raises(InputError, match="Move it away"), rigged(record, [], begin="resume"):
        pass


def test_a_video_is_never_overwritten_unasked(record):
    record.with_suffix(".ts").write_text("precious")
    with pytest.raises(InputError, match="already exists"), rigged(record, [], table=replace(plan(), save_video=True)):
        pass
    assert (record.with_suffix(".ts").read_text(), record.exists()) == ("precious", False)


def test_frames_do_not_wait_while_a_round_is_written(monkeypatch, tmp_path):
    disk_ready = threading.Event()
    monkeypatch.setattr(footage.Recorder, "write", lambda *_: disk_ready.wait())
    events = [event for at in (0, 3) for event in (Flip(at, MOUSE), Grab(at + 1, "Ana", Figure.MOUSE))]
    rounds, kept = play(plan().settings, events).rounds, footage.Footage(None, excerpts=tmp_path / "rounds.ts")
    for number in range(50):
        kept.add(Frame.from_picture(numbered(number), number / 10), rounds)
        kept.save(rounds[:1], number / 10)
    try:
        wait_for(lambda: len(kept.pictures.of(rounds[1])) > 10)
    finally:
        disk_ready.set()
        kept.close()


def test_the_pictures_in_memory_are_bounded_and_the_latest_rounds_stay(monkeypatch):
    monkeypatch.setattr(footage, "KEPT_BYTES", 40_000)
    monkeypatch.setattr(footage, "QUEUED_FRAMES", 0)
    events = [event for at in range(0, 200, 5) for event in (Flip(at, MOUSE), Grab(at + 1, "Ana", Figure.MOUSE))]
    rounds, kept = play(plan().settings, events).rounds, footage.Footage(None)
    for number in range(2000):
        kept.add(Frame.from_picture(numbered(number), number / 10), rounds)
    kept.close()
    assert [len(kept.pictures.of(rounds[index])) > 10 for index in (0, 30, 35, 39)] == [False, False, True, True]
