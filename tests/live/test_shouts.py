"""Variant 2 with the real listener and made-up voices. What the camera sees is given."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from referee.app.play import load_voices
from referee.errors import InputError
from referee.live.setup.plan import Plan
from referee.live.setup.profile import TableFile, Voices, remembered_table
from referee.media import Video
from referee.pipeline.profile import Profile, read_profile, write_profile
from referee.record import read_record
from referee.rules import Figure, Flip, Grab, Removal, Settings, Shout
from referee.voice.soundtrack import Soundtrack
from tests.live.rig import BOTTLE, GHOST, MOUSE, rigged, wait_for
from tests.live.test_verdicts import calls, recorded
from tests.voice.speech import RATE, WORDS, recital, room, say, shout, spoken, voice

SEATS = {"Ana": 6, "Ben": 12}
TABLE = Plan(Settings(tuple(SEATS), "2"), SEATS)
SEEN = [Flip(1.0, MOUSE), Removal(3.5), Flip(4.0, BOTTLE), Grab(5.5, "Ana", Figure.BOTTLE)]
HEARD = [("Ben", [], "decided"), ("Ana", ["Ben"], "decided")]


@pytest.fixture
def record(tmp_path):
    return tmp_path / "game.jsonl"


@cache
def sound():
    return room(8, (2, shout("Ben", Figure.MOUSE)), (5, shout("Ben", Figure.BOTTLE)))


@cache
def spoken_game():
    return room(8, (2, spoken("mouse", "en+m3")), (5, spoken("mouse", "en+m3")))


def known(*players):
    return Voices({player: voice(player) for player in players or SEATS})


def test_shouts_are_ruled_on_the_games_clock_and_saved_with_the_video(air, record):
    with rigged(record, SEEN, table=replace(TABLE, save_video=True), voices=known()) as rig:
        air.sounds(sound(), at=100)
        rig.skip_to(100)
        state = rig.run_to(107.5)
        assert (calls(state), state["problems"]) == (HEARD, {})
    assert (recorded(record), air.opened) == (HEARD, 0)
    live = [event.at for event in read_record(record).events if isinstance(event, Shout)]
    with Video(record.with_suffix(".ts")) as video:
        again = Soundtrack(video, known().of(SEATS), list(SEATS), end=7).shouts(TABLE.settings, SEATS, SEEN, "en", [])
    assert live == pytest.approx([2, 5], abs=0.06)
    assert [event.at for event in again] == pytest.approx(live, abs=0.03)


def test_variant_1_opens_no_microphone(air, record):
    with rigged(record, SEEN) as rig:
        assert (rig.run_to(1)["hears"], air.opened) == (False, 0)


def test_a_verdict_waits_for_sound_that_is_a_little_late(air, record):
    with rigged(record, SEEN, table=TABLE, voices=known()) as rig:
        air.sounds(sound()[: int(5.9 * RATE)])
        assert rig.run_to(6.2)["in_play"] == {"number": 2, "checking": True}
        air.sounds(sound()[int(5.9 * RATE) :], at=5.9)
        assert calls(rig.run_to(6.3)) == HEARD


def test_a_missing_microphone_is_said_at_once_and_grabs_are_still_judged(air, record):
    air.refusal = "No microphone was found. Plug one in."
    with rigged(record, SEEN, table=TABLE) as rig:
        assert list(rig.state["problems"]) == ["microphone"]
        assert rig.state["problems"]["microphone"].startswith(air.refusal)
        assert calls(rig.run_to(7)) == [(None, [], "review"), ("Ana", [], "decided")]


@pytest.mark.parametrize(("problem", "status"), [(None, "review"), ("It has stopped.", "decided")])
def test_sound_that_stops_casts_doubt_until_the_players_are_told(air, record, problem, status):
    with rigged(record, SEEN, table=TABLE, voices=known()) as rig:
        air.sounds(sound()[: 2 * RATE])
        rig.run_to(2.9)
        air.problem = problem
        assert calls(rig.run_to(7)) == [(None, [], "review"), ("Ana", [], status)]


def test_without_samples_one_answer_teaches_a_voice(air, record):
    with rigged(record, SEEN, table=TABLE) as rig:
        air.sounds(spoken_game())
        state = rig.run_to(3.9)
        assert ([question["shouter"] for question in state["questions"]], state["problems"]) == (["first"], {})
        line = {"type": "set_winner", "at": 1.0, "player": "Ben"}
        rig.session.do(lambda: rig.session.playing().correct(line, state["game"]["revision"]))
        assert calls(rig.run_to(7)) == HEARD
    assert remembered_table().voiced == []


def test_an_answer_about_faults_does_not_confirm_a_guessed_voice(air, record):
    with rigged(record, SEEN[:3], table=TABLE) as rig:
        air.sounds(spoken_game())
        rig.run_to(3.9)
        rig.correct(type="set_faults", at=1.0, players=[])
        rig.run_to(7)
    assert [bool(event.doubt) for event in read_record(record).events if isinstance(event, Shout)] == [True, True]


def answered(rig, air):
    """Ben shouts in the first round, and the players say so."""
    air.sounds(spoken_game()[: 4 * RATE])
    rig.run_to(3.9)
    rig.correct(type="set_winner", at=1.0, player="Ben")
    rig.session.do(rig.session.playing().end)


def test_voices_are_kept_if_set_up_asks_and_known_the_next_evening(air, record):
    with rigged(record, SEEN[:2], begin="setup") as rig:
        rig.session.do(lambda: rig.session.start_from(TABLE.form() | {"keep_voices": True}))
        answered(rig, air)
    assert {player: list(voice) for player, voice in remembered_table().learnt.items()} == {"Ben": ["mouse"]}
    voices = load_voices({}, None, (), remembered=True)
    assert (voices.names, voices.learnt_of(SEATS)) == (["Ben"], remembered_table().learnt)
    voices.change("Ben", None)
    assert remembered_table().voiced == []


def test_recording_samples_again_leaves_the_kept_shouts():
    voices, shouts = Voices(), {"Ana": {Figure.MOUSE: voice("Ana")[Figure.MOUSE]}}
    voices.learn(shouts)
    voices.change("Ana", voice("Chloé"))
    voices.change("ANA", voice("Ana"))
    assert (remembered_table().learnt, voices.learnt_of(SEATS)) == (shouts, shouts)
    assert (remembered_table().voices, voices.names) == ({"ANA": voice("Ana")}, ["ANA"])


def test_a_seat_keeps_no_voice():
    voices = Voices()
    voices.learn({"6 o'clock": voice("Ana"), "Ben": voice("Ben")})
    assert (voices.names, remembered_table().voiced) == (["Ben"], ["Ben"])


def test_a_rematch_begins_with_the_voices_even_if_they_cannot_be_saved(air, record):
    voices = Voices({}, record.with_name("gone.json"))
    with rigged(record, SEEN[:2], table=replace(TABLE, keep_voices=True), voices=voices) as rig:
        answered(rig, air)
        rig.session.do(rig.session.rematch)
        assert (voices.names, "could not be kept" in rig.state["problems"]["table"]) == (["Ben"], True)


@pytest.mark.parametrize(("until", "call"), [(5.4, ("Ana", [], "review")), (4.2, HEARD[1])])
def test_the_referees_own_voice_is_no_shout(air, record, until, call):
    with rigged(record, SEEN, table=TABLE, voices=known()) as rig:
        air.sounds(sound())
        rig.run_to(3)
        for moment, over in ((3, False), (until, True)):
            rig.session.playing().shout_source.speaking("a verdict", moment, over)
        assert calls(rig.run_to(7)) == [HEARD[0], call]


@pytest.mark.parametrize(("flipped_at", "status"), [(1.9, "review"), (1.5, "decided")])
def test_a_round_that_the_cameras_delay_could_turn_is_for_review(air, record, monkeypatch, flipped_at, status):
    monkeypatch.setattr("tests.live.rig.Crank.skew", 0.2)
    with rigged(record, [Flip(flipped_at, MOUSE)], table=TABLE, voices=known()) as rig:
        air.sounds(sound())
        assert calls(rig.run_to(3.5)) == [("Ben", [], status)]


def test_shouts_during_a_pause_are_not_heard_later(air, record):
    with rigged(record, [Flip(6.0, GHOST), Removal(7.0)], table=TABLE, voices=known()) as rig:
        air.sounds(sound())
        rig.session.do(rig.session.pause)
        rig.run_to(5.8)
        rig.session.do(rig.session.playing().resume)
        rig.run_to(7.5)
    assert not any(isinstance(event, Shout) for event in read_record(record).events)


def recording(rig, air, samples):
    air.sounds(samples)
    wait_for(lambda: not air.blocks)
    return rig.state["setup"]["recording"]


def test_a_voice_is_taken_word_by_word_through_a_click_and_a_bad_try(air):
    click, drone = np.full(100, 0.5) * (-1) ** np.arange(100), say("Ana", "aa", seconds=2.2)
    with rigged(None, [], begin="setup") as rig:
        rig.session.do(lambda: rig.session.roll_call().record("Ana"))
        heard = recording(rig, air, room(2, (1, click)))
        assert (heard["said"], heard["fault"]) == (0, None)
        assert "too long for a name" in recording(rig, air, room(4, (1, drone)))["fault"]
        assert recording(rig, air, recital("Ana", list(WORDS.values())[:2], every=1.5))["said"] == 2
        assert remembered_table().voices == {}
        assert recording(rig, air, recital("Ana", list(WORDS.values())[2:], every=1.5)) is None
        assert rig.state["setup"]["voices"] == ["Ana"]
    assert air.opened == 0
    TableFile().change(TABLE.remembered_in)
    assert list(remembered_table().voices["Ana"]) == list(Figure)


def test_voices_are_changed_in_the_named_profile_and_nothing_else_is(tmp_path):
    path = tmp_path / "mine.json"
    write_profile(path, Profile(SEATS, voices={"Ben": voice("Ben")}), voices=True)
    voices = Voices(read_profile(path).voices | {"Guest": voice("Chloé")}, path)
    voices.change("Ana", voice("Ana"))
    voices.change("BEN", None)
    assert (read_profile(path), voices.names) == (Profile(SEATS, voices={"Ana": voice("Ana")}), ["Guest", "Ana"])
    path.unlink()
    with pytest.raises(InputError, match="cannot be read"):
        voices.change("Ana", None)
    assert (voices.names, remembered_table()) == (["Guest", "Ana"], Profile())
