"""What programs get from `import referee`. docs/reference/python.md has the usual calls, and runs as a test too."""

import logging
from fractions import Fraction
from pathlib import Path, PurePath

import numpy as np
import pytest

import referee
from referee import InputError, Referee
from referee.media import Video
from referee.record import read_record, report, write_record
from referee.rules import Cause, Figure, Flip, Grab, Reason, Shout, play
from tests.cli.running import referee_json
from tests.samples import GAME, PLAYERS, TRUTH, rulings

BLACK = np.zeros((48, 64, 3), np.uint8)
RECORD = Path(__file__).parent / "fixtures" / "record-format-1.jsonl"
FIRST, SECOND = TRUTH["rounds"][:2]


def fed(table, end):
    """The events until `end`, from one array that is filled again for each frame, as a camera's loop may do."""
    picture = np.empty((720, 1280, 3), np.uint8)
    with Video(GAME) as video:
        for frame in video.frames(end=end):
            picture[:] = frame.picture()
            yield from ((frame.time, event) for event in table.feed(picture, frame.time))


def test_frames_give_events_then_rulings_and_a_record_that_scores_alike(tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "referee")
    table, seen = Referee(PLAYERS), []
    for now, event in fed(table, SECOND["attempts"][0]["at"] + 0.8):
        if isinstance(event, Flip | Grab):
            seen.append((type(event), len(table.game.rounds)))
            assert 0 <= now - event.at < 3.5  # An unsure flip waits for its answer, and 1.5 s more.
    assert [kind for kind, _ in seen] == [Flip, Grab, Flip, Grab]
    assert seen[2] == (Flip, 1)  # The round in play is not yet in the game.
    judged = table.finish()
    assert rulings(report(judged.game)) == rulings(TRUTH)[:2]
    write_record(tmp_path / "game.jsonl", judged.record)
    saved = read_record(tmp_path / "game.jsonl")
    assert (report(play(saved.settings, saved.events)), saved.seats) == (report(judged.game), TRUTH["seats"])
    assert [line[:7] for line in caplog.messages if "first and wins" in line] == ["round 1", "round 2"]
    assert any("sure so far, and is for review below" in line for line in caplog.messages)
    with pytest.raises(InputError, match="finished"):
        table.feed(BLACK, 60)


@pytest.mark.parametrize(("shouts", "ruling"), [(True, ("Ben", False)), (False, (None, True))])
def test_a_shout_is_the_programs_to_hear(shouts, ruling):
    table = Referee(PLAYERS, variant=2)
    if shouts:
        table.add(Shout(FIRST["attempts"][0]["at"] - 0.2, "ben", Figure(FIRST["answer"])))
    list(fed(table, FIRST["attempts"][0]["at"] + 1))
    (played,) = table.finish().game.rounds
    assert (played.winner, Reason(Cause.NO_SHOUT) in played.doubts) == ruling


def test_players_who_are_not_named_are_found():
    table = Referee()
    list(fed(table, FIRST["attempts"][0]["at"] + 1))
    assert table.finish().game.rounds[0].winner == f"{TRUTH['seats'][FIRST['winner']]:g} o'clock"


def test_other_libraries_numbers_and_paths_will_do():
    with Referee({"Ana": np.int64(6), "Ben": np.float32(12)}, deck_size=np.uint8(10)) as table:
        assert table.feed(BLACK[:, ::-1], Fraction(1, 30)) == []
    assert (table.finish().game.rounds, table.game.pile) == ((), 10)
    assert referee.statistics(PurePath(RECORD)) == referee_json("stats", RECORD)


def test_a_picture_with_no_card_gives_none():
    assert referee.read_card(BLACK) is None


def after_a_frame():
    table = Referee(PLAYERS)
    table.feed(BLACK, 1.0)
    return table


WRONG = [
    (lambda: referee.judge(None), "`video` cannot be None"),
    (lambda: referee.judge([GAME, 2]), "`video` cannot be"),
    (lambda: referee.judge("a\0.mp4"), "`video` cannot be"),
    (lambda: referee.judge(GAME, ["Ana", "Ben"]), "`players` cannot be"),
    (lambda: referee.judge(GAME, {"Ana": 6, "Ben": "12"}), "`players` cannot be"),
    (lambda: referee.judge(GAME, {"Ana": 6, "Ben": float("nan")}), "not on a clock"),
    (lambda: referee.judge(GAME, variant=3), "not a variant"),
    (lambda: referee.judge(GAME, language="it"), "not a language"),
    (lambda: referee.judge(GAME, PLAYERS, exempt=[1]), "`exempt` cannot be"),
    (lambda: referee.judge(GAME, PLAYERS, voices=["ana.wav"]), "`voices` cannot be"),
    (lambda: referee.judge(GAME, progress=lambda: None), "`progress` cannot be"),
    (lambda: referee.judge(GAME, start=-1), "not a time"),
    (lambda: referee.judge(GAME, slow_motion=[(0, 1, 2)]), "slow"),
    (lambda: referee.judge(GAME, slow_motion=[(4, 2, 1)]), "slow"),
    (lambda: Referee("Ana,Ben"), "no seats"),
    (lambda: Referee(PLAYERS, close_after=-1), "0 or more"),
    (lambda: after_a_frame().feed(None, 2), "`picture` cannot be None"),
    (lambda: after_a_frame().feed(BLACK[..., 0], 2), "shape"),
    (lambda: after_a_frame().feed(BLACK / 255, 2), "float64"),
    (lambda: after_a_frame().feed(BLACK[:0], 2), "shape"),
    (lambda: after_a_frame().feed(BLACK[:9], 2), "size has changed"),
    (lambda: after_a_frame().feed(BLACK, 1), "after 1"),
    (lambda: after_a_frame().feed(BLACK, float("nan")), "at nan"),
    (lambda: after_a_frame().feed(BLACK, "2"), "`time` cannot be"),
    (lambda: after_a_frame().add("ghost"), "`attempt` cannot be"),
    (lambda: after_a_frame().add(Shout(1, "Zoe", Figure.BOOK)), "not a player"),
    (lambda: after_a_frame().add(Shout(1, "Ana", "frog")), "frog"),
    (lambda: after_a_frame().add(Shout("soon", "Ana", Figure.BOOK)), "soon"),
    (lambda: referee.read_card(b"\xff\xd8"), "`picture` cannot be"),
    (lambda: referee.read_card(GAME), "not a picture"),
    (lambda: referee.dispute(GAME, "out", round="2"), "`round` cannot be"),
    (lambda: referee.dispute(GAME, "out", round=0), "counted from 1"),
    (lambda: referee.dispute(GAME, "out", round=1, at=3), "only one"),
    (lambda: referee.dispute(GAME, "out", at=3, language="it"), "not a language"),
    (lambda: referee.statistics(), "No game"),
    (lambda: referee.statistics([RECORD]), "`games` cannot be"),
    (lambda: referee.statistics("absent.jsonl"), "cannot be read"),
]


@pytest.mark.parametrize(("call", "message"), WRONG, ids=[message for _, message in WRONG])
def test_a_wrong_argument_is_an_input_error(monkeypatch, tmp_path, call, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        call()
    assert list(tmp_path.iterdir()) == []
