"""The simulator's scripts: the ground truth matches what the hands and figures do."""

import json
import subprocess
import sys
from functools import cache
from itertools import pairwise

import cv2
import numpy as np
import pytest

from referee.errors import InputError
from referee.rules import Figure
from sample_videos.simulator import situations
from sample_videos.simulator.conditions import Conditions, Habits
from sample_videos.simulator.decks import photographed_deck
from sample_videos.simulator.drawn_deck import drawn_deck
from sample_videos.simulator.filming import scripted
from sample_videos.simulator.rooms import photos_in
from sample_videos.simulator.tracks import Tracks

#: A held figure's centre is no further than this from the grip.
IN_HAND_MM = 70
deck = cache(drawn_deck)


def lively(rounds=4, **habits):
    return scripted(1, deck(), rounds, lively=True, habits=Habits(**habits), players=3)


@pytest.mark.parametrize(("seed", "hard", "is_lively"), [(1, False, False), (2, True, False), (4, True, True)])
def test_a_figure_is_in_the_hand_that_the_truth_names(seed, hard, is_lively):
    script = scripted(seed, deck(), 6, hard, is_lively)
    truth = json.loads(json.dumps(script.truth()))
    for grab in truth["grabs"] + truth["handlings"]:
        prop = script.stage.figures[Figure(grab["figure"])]
        times = script.start + np.linspace(grab["at"] + 0.002, (grab["until"] or truth["seconds"]) - 0.002, 4)
        assert prop.holder(times[0]).player == grab["player"]
        for time in times:
            assert np.linalg.norm(prop.holder(time).pose(time).grip - prop.at(time)[:3, 3]) < IN_HAND_MM
    counted = {(attempt["player"], attempt["at"]) for played in truth["rounds"] for attempt in played["attempts"]}
    assert counted <= {(grab["player"], grab["at"]) for grab in truth["grabs"]}


def test_a_seed_plays_the_same_game_at_any_size_and_rate():
    assert scripted(3, deck(), 2, True).truth() == scripted(3, deck(), 2, True, height=432, rate=15).truth()


@pytest.mark.parametrize(("size", "smaller"), [((1280, 720), (768, 432)), ((540, 960), (432, 768))])
def test_the_height_is_the_shorter_side(size, smaller):
    assert Conditions(2, 0, size).at_height(432).size_wh == smaller


def test_a_late_grab_is_listed_but_is_no_fault():
    truth = scripted(1, deck(), [(situations.tardy, "")]).truth()
    assert (len(truth["grabs"]), len(truth["rounds"][0]["attempts"]), truth["rounds"][0]["faults"]) == (2, 1, [])


def test_the_next_card_may_be_flipped_while_a_figure_is_going_back():
    truth = lively(overlapping=True).truth()
    flips = [played["revealed_at"] for played in truth["rounds"]]
    assert any(grab["at"] < flip < (grab["until"] or 0) for grab in truth["grabs"] for flip in flips)


def test_tidying_happens_between_rounds():
    truth = lively(helpful=True, straightening=True, untidy=True).truth()
    assert truth["handlings"]
    for played in truth["rounds"]:
        closed = played["attempts"][-1]["at"] + 0.5
        assert not any(played["revealed_at"] < handling["at"] < closed for handling in truth["handlings"])


def test_a_dealer_flips_cards_that_stay_side_by_side():
    script = lively(2, dealer=True, cards_spread=True)
    tracks, truth = Tracks(script, script.stage.camera), script.truth()
    for time in (0, *(played["revealed_at"] - 0.01 for played in truth["rounds"])):
        tracks.add(time, np.eye(2, 3))
    found = tracks.arrays()
    assert np.isnan(found["cards"][0]).all()
    assert found["hand_player"][found["card_holder"][1, 0]] == ""
    assert found["card_up"][2].all()
    first, second = found["cards"][2]
    assert np.linalg.norm(first.mean(0) - second.mean(0)) / found["px_per_mm"][2] > 45
    assert cv2.contourArea(first, oriented=True) > 0  # Clockwise, with y down.


def test_a_whole_game_flips_every_card_once():
    truth = scripted(5, deck(), 60, lively=True, players=2).truth()
    assert len({json.dumps(played["card"]) for played in truth["rounds"]}) == 60
    assert all(one["revealed_at"] < other["revealed_at"] for one, other in pairwise(truth["rounds"]))


def test_labelled_photos_are_not_rooms(tmp_path):
    for name in ("labelled.jpg", "labelled.json"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match="photos of rooms"):
        photos_in(tmp_path)
    cv2.imwrite(str(tmp_path / "room.jpg"), np.full((30, 40, 3), 99, np.uint8))
    backdrop, _ = scripted(1, {}, 0, rooms=photos_in(tmp_path)).stage.ground
    assert (backdrop.mesh.texture == 99).all()


def test_the_command_renders_only_the_games_that_are_missing(tmp_path, pytestconfig):
    (tmp_path / "easy-1.json").touch()
    command = [sys.executable, "-m", "sample_videos.simulator", tmp_path, "--games=2", "--rounds=1", "--rate=2"]
    subprocess.run([*command, "--height=64"], check=True, cwd=pytestconfig.rootpath, capture_output=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "easy-1.json",
        "easy-2.json",
        "easy-2.mp4",
        "easy-2.npz",
    ]
    assert len(np.load(tmp_path / "easy-2.npz")["times"]) == cv2.VideoCapture(str(tmp_path / "easy-2.mp4")).get(
        cv2.CAP_PROP_FRAME_COUNT
    )


def test_a_reach_that_takes_nothing_is_recorded_with_its_figure():
    [action] = scripted(1, deck(), [(situations.feint, "")]).grabbings
    reaches = [(reach.hand, reach.figure) for reach in action.reaches]
    assert reaches == [(action.hands[1], action.decoys[0]), (action.hands[0], action.answer)]


def test_a_mistyped_label_names_its_line(tmp_path):
    rows = ["file shape1 colour1 shape2 colour2", "a.jpg ghost purple mouse red"]
    (tmp_path / "labels.tsv").write_text("\n".join(rows).replace(" ", "\t"))
    with pytest.raises(InputError, match="line 2"):
        photographed_deck(tmp_path)
