"""What an end, a rematch and a set-up must keep, and what they must not show."""

from dataclasses import replace

import pytest

from referee.app.cameras import Cameras
from referee.errors import InputError
from referee.live.session import Session
from referee.live.setup.profile import Voices, remembered_table, table_path
from referee.media import Frame
from referee.pipeline.profile import Profile, read_profile, write_profile
from referee.record import read_record
from referee.rules import Figure, View, play
from tests.live.rig import GAME, SEATS, Crank, plan, rigged, wait_for
from tests.live.test_verdicts import calls, recorded
from tests.media.clips import numbered
from tests.web.games import fetch


@pytest.fixture
def record(tmp_path):
    return tmp_path / "game.jsonl"


def test_ending_or_stopping_in_an_open_round_does_not_give_away_its_answer(record):
    with rigged(record, GAME) as rig:
        rig.run_to(4.5)
        rig.session.do(rig.session.playing().end)
        assert (rig.state["phase"], "bottle" in str(rig.state)) == ("end", False)
        rig.session.do(rig.session.playing().resume)
        assert rig.run_to(6)["game"]["rounds"][1]["winner"] == "Ana"
        rig.run_to(7.5)
    assert "ghost" not in [played["answer"] for played in rig.session.states.state["game"]["rounds"]]
    assert len(rig.session.result.rounds) == len(recorded(record)) == 2


def test_ending_just_after_the_right_answer_counts_it(record):
    with rigged(record, GAME) as rig:
        rig.run_to(2.1)
        rig.session.do(rig.session.playing().end)
        assert [winner for winner, *_ in calls(rig.state)] == ["Ben"]


def test_a_question_outlives_a_rematch_with_its_pictures_and_is_answered_in_its_own_record(record):
    with rigged(record, GAME, table=plan(deck_size=3)) as rig:
        rig.run_to(9)
        rig.session.do(rig.session.rematch)
        [earlier] = rig.state["earlier"]
        assert ([question["at"] for question in earlier["questions"]], rig.state["questions"]) == ([7.0], [])
        assert len(fetch(rig.url, f"/api/clip?at=7&match={earlier['match']}")[1]) > 1000
        body = {"correction": {"type": "set_winner", "at": 7, "player": "Ben"}, "revision": earlier["game"]["revision"]}
        assert fetch(rig.url, "/api/corrections", body)[0] == 400
        assert fetch(rig.url, "/api/corrections", body | {"match": earlier["match"]})[0] == 200
        wait_for(lambda: not rig.state["earlier"])
    saved = read_record(record)
    assert play(saved.settings, saved.events).rounds[2].winner == "Ben"


def test_a_rematch_of_a_game_that_was_carried_on_is_filmed_too():
    with rigged(None, GAME, table=replace(plan(), save_video=True)) as rig:
        rig.run_to(3)
    with rigged(None, [], begin="setup") as rig:
        Cameras(rig.session).resume_game(None)
        rig.session.do(rig.session.playing().end)
        rig.session.do(rig.session.rematch)
        rig.run_to(0.5)
        path = rig.session.playing().scorebook.path
    assert read_record(path).video.path.stat().st_size


def test_the_table_is_saved_in_the_profile_that_was_named(tmp_path):
    write_profile(mine := tmp_path / "mine.json", Profile())
    with rigged(None, [], begin="setup", voices=Voices({}, mine)) as rig:
        rig.session.do(lambda: rig.session.start_from(plan().form()))
    assert (read_profile(mine).players, table_path().exists()) == (SEATS, False)


def test_a_damaged_table_is_set_aside_and_the_page_says_so_until_the_first_card():
    table_path().parent.mkdir(parents=True, exist_ok=True)
    for damaged in ('{"type": "table", "voices": {"Ana"', '{"type": "table", "format": 2}'):
        table_path().write_text(damaged)
        with rigged(None, GAME, begin="setup") as rig:
            rig.session.do(lambda: rig.session.start_from(plan().form()))
            aside = table_path().parent / rig.state["problems"]["set_aside"]
            assert rig.run_to(1)["problems"] == {}
        assert (aside.read_text(), remembered_table().players) == (damaged, SEATS)
    assert len(list(aside.parent.glob("table-damaged-*"))) == 2


def test_a_command_that_resumes_a_game_in_a_turned_picture_stops_and_names_the_seats(record, monkeypatch):
    stood = dict(zip(Figure, [(48, 12), (67, 26), (60, 48), (36, 48), (29, 26)], strict=True))
    with rigged(record, [View(0.5, {"px_per_mm": 1.0, "figures": stood, "hands": [], "card": None}), *GAME]) as rig:
        rig.run_to(3)
    monkeypatch.setattr("referee.live.session.layout_in", lambda *_: {f: -complex(*at) for f, at in stood.items()})
    session = Session(Crank(), plan(), record, event_sources=lambda *_: [])
    session.resume(record, plan())
    session.source.frames.put(Frame.from_picture(numbered(0), 0.0))
    with pytest.raises(InputError, match='--players "Ana@12,Ben@6,'):
        session.run()
    assert len(read_record(record).events) >= 2
