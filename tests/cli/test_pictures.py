import json

import cv2
import numpy as np
import pytest

import referee as library
from referee.media import Video, VideoWriter
from referee.record import report
from referee.rules import ALL_CARDS
from sample_videos.simulator.decks import bordered
from sample_videos.simulator.drawn_deck import drawn_face
from tests.cli.running import referee, referee_json, refusal
from tests.samples import GAME, PLAYERS, TRUTH, rulings
from tests.voice import speech


@pytest.fixture(scope="module")
def table():
    with Video(GAME) as video:
        return next(video.frames()).picture()


def saved(path, picture):
    cv2.imwrite(str(path), picture)
    return path


def test_card_gives_one_entry_a_picture(tmp_path):
    card = ALL_CARDS[40]
    paths = [saved(tmp_path / "a.png", bordered(drawn_face(card))), saved(tmp_path / "b.png", np.zeros((90, 60), "u1"))]
    first, second = referee_json("card", *paths)
    assert first["card"] == [{"shape": item.shape, "colour": item.colour} for item in card]
    assert (first["file"], first["answer"], first["status"]) == (str(paths[0]), card.answer, "decided")
    assert (second["card"], second["answer"], second["status"]) == (None, None, "review")


def test_a_good_table_is_ready(tmp_path):
    done = referee("calibrate", GAME, "--draw", tmp_path / "seen.png")
    assert done.stdout.splitlines()[-1] == "The table is ready."
    assert cv2.imread(str(tmp_path / "seen.png")).shape == (788, 1400, 3)
    assert "--overwrite" in refusal("calibrate", GAME, "--draw", tmp_path / "seen.png")


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        (lambda picture: picture // 3, "too dark for fast hands"),
        (lambda picture: cv2.resize(picture, (512, 288), interpolation=cv2.INTER_AREA), "cards are too small"),
        (lambda picture: picture[110:], "Move the camera back"),
        (lambda picture: picture[150:], "Move the camera back"),  # The edge cuts the ghost in half.
        (lambda picture: picture[:, :830], "Move the camera back"),  # The mouse is beyond it.
        (lambda picture: np.zeros_like(picture), "The mouse is not in view."),
    ],
)
def test_advice(tmp_path, table, change, advice):
    assert advice in " ".join(referee_json("calibrate", saved(tmp_path / "table.png", change(table)))["warnings"])


def test_a_low_camera_is_told_to_rise(tmp_path):
    from sample_videos.simulator.filming import simulate

    simulate(tmp_path / "low.mp4", 3, {}, rounds=0, tilt_degrees=68, size_wh=(960, 540))
    assert "Raise the camera" in " ".join(referee_json("calibrate", tmp_path / "low.mp4")["warnings"])


@pytest.mark.parametrize(
    ("point", "cause"), [("mouse", "mouse=612,274"), ("frog=1,2", "frog"), ("mouse=9000,2", "outside")]
)
def test_bad_points_are_named(tmp_path, table, point, cause):
    assert cause in refusal("calibrate", saved(tmp_path / "table.png", table), "--point", point)


def test_a_stand_in_figure_is_learnt_from_one_point(tmp_path):
    """The red chair is lost, and a violet block of the same size takes its place."""
    chair = referee_json("calibrate", GAME)["figures"]["chair"]
    with Video(GAME) as video, VideoWriter(tmp_path / "game.mp4", (1280, 720), preset="ultrafast") as writer:
        for frame in video.frames():
            picture = frame.picture()
            blue, green, red = cv2.split(below := picture[chair["y"] - 75 :])  # The card keeps its red.
            painted = cv2.morphologyEx(
                (red // 3 > np.maximum(green, blue)).view("u1"), cv2.MORPH_CLOSE, np.ones((9, 9))
            )
            below[painted > 0] = (200, 30, 170)
            writer.write(picture, frame.time)
    with Video(tmp_path / "game.mp4") as video:
        still = saved(tmp_path / "table.png", next(video.frames()).picture())
    assert referee_json("calibrate", still)["warnings"] == ["The chair is not in view."]

    profile = tmp_path / "table.json"
    referee_json(
        "calibrate", still, "--point", "chair={x},{y}".format(**chair), "--players", PLAYERS, "--save", profile
    )
    assert json.loads(profile.read_text(encoding="utf-8"))["figures"]["chair"]["pointed"]
    assert rulings(report(library.judge(tmp_path / "game.mp4", profile=profile).game)) == rulings(TRUTH)


def test_calibrate_keeps_and_forgets_voices(tmp_path, table):
    sample, profile = speech.saved(tmp_path / "ana.wav", speech.recital("Ana")), tmp_path / "table.json"
    voices = "--voice", f"Ana={sample}", "--voice", f"Ben={sample}"
    checked = referee_json(
        "calibrate", saved(tmp_path / "a.png", table), "--players", PLAYERS, *voices, "--save", profile
    )
    assert "Ana and Ben sound alike" in checked["warnings"][-1]
    assert "--save" in refusal("calibrate", "--profile", profile, "--forget-voice", "Ben")
    left = referee_json("calibrate", "--profile", profile, "--forget-voice", "Ben", "--save", profile)
    assert left == {"voices": ["Ana"], "warnings": []}
    kept = json.loads(profile.read_text(encoding="utf-8"))
    assert (list(kept["voices"]), len(kept["figures"])) == (["Ana"], 5)
