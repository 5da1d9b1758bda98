"""Several rounds from a file. media/test_same_rulings.py has one round in every kind of file."""

import os

import av
import pytest

import referee
from referee.media import Video
from referee.record import report
from tests.media.clips import write_clip
from tests.samples import GAME, PLAYERS, TRUTH, rulings

# The first three rounds: a clean one, a race, and a wrong grab.
SECONDS = TRUTH["rounds"][3]["revealed_at"] - 1.0
EXPECTED = rulings(TRUTH)[:3]
RATE = 30


@pytest.fixture(scope="module")
def frames():
    """As a messenger shrinks them, and ready for an encoder."""
    with Video(GAME) as video:
        pictures = (frame.crop((0, 0, *frame.size_wh), (848, 480)) for frame in video.frames(end=SECONDS))
        return [av.VideoFrame.from_ndarray(picture, "bgr24").reformat(format="yuv420p") for picture in pictures]


@pytest.fixture
def transcode(frames):
    def transcode(path, keep=lambda index, time: True):
        kept = [index for index in range(len(frames)) if keep(index, index / RATE)]
        times = [index / RATE for index in kept]
        write_clip(path, [frames[index] for index in kept], times=times, options={"preset": "ultrafast", "crf": "20"})
        return path

    return transcode


@pytest.mark.parametrize(
    "keep",
    [lambda index, _: index % 7 not in (2, 5), lambda index, _: index % 2 == 0],
    ids=["at a variable rate", "at 15 a second"],
)
def test_fewer_frames_change_no_ruling(tmp_path, transcode, keep):
    judged = referee.judge(transcode(tmp_path / "fewer.mp4", keep), PLAYERS)
    assert (rulings(report(judged.game)), judged.warnings) == (EXPECTED, ())
    assert judged.game.rounds[0].revealed_at == pytest.approx(TRUTH["rounds"][0]["revealed_at"], abs=0.25)


def test_a_grab_that_falls_between_frames_is_referred(tmp_path, transcode):
    grab = TRUTH["rounds"][1]["attempts"][0]["at"]
    game = referee.judge(transcode(tmp_path / "gap.mp4", keep=lambda _, time: abs(time - grab) > 0.4), PLAYERS).game
    assert [played.status for played in game.rounds] == ["decided", "review", "decided"]


def test_a_file_that_breaks_off_is_judged_as_far_as_it_goes(tmp_path, transcode):
    path = transcode(tmp_path / "cut.mkv")
    os.truncate(path, int(path.stat().st_size * (TRUTH["rounds"][2]["revealed_at"] - 0.7) / SECONDS))
    judged = referee.judge(path, PLAYERS)
    assert rulings(report(judged.game))[:2] == EXPECTED[:2]
    assert "breaks off" in judged.warnings[0]


def test_a_table_where_nobody_plays_is_no_game(tmp_path, transcode):
    with pytest.raises(referee.InputError, match="no card is flipped"):
        referee.judge(transcode(tmp_path / "idle.mp4", keep=lambda _, time: time < 0.7))


def test_seats_are_found_and_named_by_position():
    judged = referee.judge(GAME, end=SECONDS)
    nearest = {
        seat: min(TRUTH["seats"], key=lambda name: abs((TRUTH["seats"][name] - hour + 6) % 12 - 6))
        for seat, hour in judged.record.seats.items()
    }
    assert all(seat.endswith(" o'clock") for seat in nearest)
    assert sorted(nearest.values()) == sorted(TRUTH["seats"])
    assert [nearest[played.winner] for played in judged.game.rounds] == [winner for _, winner, *_ in EXPECTED]


def test_names_without_seats_go_clockwise_from_the_bottom():
    judged = referee.judge(GAME, "Ana, Ben, Chloé", end=SECONDS)
    assert rulings(report(judged.game)) == EXPECTED  # Each player wins one.
    assert "clockwise" in judged.warnings[0]


def test_rounds_that_call_for_a_shout_are_referred():
    rounds = referee.judge(GAME, PLAYERS, variant="2", end=TRUTH["rounds"][2]["revealed_at"] - 1).game.rounds
    assert [(played.card.direct, played.status) for played in rounds] == [(True, "review"), (False, "decided")]
