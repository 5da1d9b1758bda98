"""The same game gives the same rulings, whatever the file."""

import os
import socket
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

import referee
from referee.media import Video
from referee.record import report
from tests.samples import GAME, PLAYERS, TRUTH, rulings

# The first three rounds: a clean one, a race, and a wrong grab.
SECONDS = TRUTH["rounds"][3]["revealed_at"] - 1.0
EXPECTED = rulings(TRUTH)[:3]


def transcode(
    path, codec="libx264", pixels="yuv420p", change=lambda picture: picture, keep=lambda index, time: True, **how
):
    """`how` may give a timestamp `offset`, a `rotation` tag, and how many `copies` of each frame to write."""
    copies, stream = how.get("copies", 1), None
    with Video(GAME) as video, av.open(str(path), "w") as container:
        for index, frame in enumerate(video.frames(end=SECONDS)):
            picture = np.ascontiguousarray(change(frame.crop((0, 0, 1280, 720), (848, 480))))
            if stream is None:
                options = {
                    "libx264": {"preset": "ultrafast"},
                    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none"},
                }
                fast = options.get(codec, {"deadline": "realtime", "cpu-used": "8"} if "vpx" in codec else {})
                stream = container.add_stream(codec, 30 * copies, fast)
                stream.height, stream.width, stream.pix_fmt, stream.bit_rate = *picture.shape[:2], pixels, 4_000_000
                stream.codec_context.time_base = Fraction(1, 1200)
                if "rotation" in how:
                    stream.set_display_rotation(how["rotation"])
            out = av.VideoFrame.from_ndarray(picture, "bgr24").reformat(format=pixels)
            for copy in range(copies * keep(index, frame.time)):
                out.pts, out.time_base = (
                    round((frame.time + how.get("offset", 0) + copy / copies / 30) * 1200),
                    Fraction(1, 1200),
                )
                container.mux(stream.encode(out))
        container.mux(stream.encode())
    return path


FILES = {
    "hevc-10-bit.mov": {"codec": "libx265", "pixels": "yuv420p10le"},
    "vp9.webm": {"codec": "libvpx-vp9"},
    "mjpeg-from-an-hour.mkv": {"codec": "mjpeg", "pixels": "yuvj420p", "offset": 3600},
    "rotated.mp4": {"change": lambda picture: np.rot90(picture, -1), "rotation": 90},
    "black-bars.mp4": {"change": lambda picture: cv2.copyMakeBorder(picture, 400, 400, 0, 0, cv2.BORDER_CONSTANT)},
    "variable-rate.mp4": {"keep": lambda index, time: index % 7 not in (2, 5)},
    "15-fps.mp4": {"keep": lambda index, time: index % 2 == 0},
    "120-fps.mp4": {"copies": 4},
}


@pytest.mark.parametrize("name", FILES)
def test_any_ordinary_file(tmp_path, name):
    judged = referee.judge(transcode(tmp_path / name, **FILES[name]), PLAYERS)
    assert (rulings(report(judged.game)), judged.warnings) == (EXPECTED, ())
    assert judged.game.rounds[0].revealed_at == pytest.approx(TRUTH["rounds"][0]["revealed_at"], abs=0.25)


def test_a_grab_that_falls_between_frames_is_referred(tmp_path):
    grab = TRUTH["rounds"][1]["attempts"][0]["at"]
    game = referee.judge(transcode(tmp_path / "gap.mp4", keep=lambda _, time: abs(time - grab) > 0.4), PLAYERS).game
    assert [played.status for played in game.rounds] == ["decided", "review", "decided"]


def test_a_file_that_breaks_off_is_judged_as_far_as_it_goes(tmp_path):
    path = transcode(tmp_path / "cut.mkv")
    os.truncate(path, int(path.stat().st_size * (TRUTH["rounds"][2]["revealed_at"] - 0.7) / SECONDS))
    judged = referee.judge(path, PLAYERS)
    assert rulings(report(judged.game))[:2] == EXPECTED[:2]
    assert "breaks off" in judged.warnings[0]


def test_a_table_where_nobody_plays_is_no_game(tmp_path):
    with pytest.raises(referee.InputError, match="no card is flipped"):
        referee.judge(transcode(tmp_path / "idle.mp4", keep=lambda _, time: time < 0.7))


def test_seats_are_found_and_named_by_position():
    judged = referee.judge(GAME)
    nearest = {
        seat: min(TRUTH["seats"], key=lambda name: abs((TRUTH["seats"][name] - hour + 6) % 12 - 6))
        for seat, hour in judged.record.seats.items()
    }
    assert all(seat.endswith(" o'clock") for seat in nearest)
    assert sorted(nearest.values()) == sorted(TRUTH["seats"])
    assert [nearest[played.winner] for played in judged.game.rounds] == [true["winner"] for true in TRUTH["rounds"]]


def test_names_without_seats_go_clockwise_from_the_bottom():
    judged = referee.judge(GAME, "Ana, Ben, Chloé")
    assert judged.game.scores == TRUTH["scores"]
    assert "clockwise" in judged.warnings[0]


def test_rounds_that_call_for_a_shout_are_referred():
    rounds = referee.judge(GAME, PLAYERS, variant="2").game.rounds
    assert [played.status == "review" for played in rounds] == [played.card.direct for played in rounds]


def test_without_the_hand_model_it_warns_and_goes_on(monkeypatch, tmp_path):
    monkeypatch.setenv("REFEREE_HAND_MODEL", str(tmp_path / "absent.task"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("judging opened a connection"))
    judged = referee.judge(GAME, PLAYERS)
    assert rulings(report(judged.game)) == rulings(TRUTH)
    assert "without landmarks" in judged.warnings[0]
