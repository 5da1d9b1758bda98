"""A cut-out arm over a rendered table. A drawn arm stands in for a real one, which cannot be part of the project."""

import json
import subprocess
import sys

import cv2
import numpy as np
import pytest

from sample_videos.grafts.grafting import graft
from sample_videos.grafts.real_arm import RealArm
from sample_videos.simulator.drawn_deck import drawn_deck
from sample_videos.simulator.renderer import Light, PinholeCamera

LIGHT = Light((0, 0, 1), (1, 1, 1), (0, 0, 0), 0.5, 0)


@pytest.fixture
def cutout(tmp_path):
    """An arm comes down from the top, waits on an object, and goes back with it."""
    heights = [60, 100, 140, 140, 140, 120, 100, 80]
    pictures = np.zeros((len(heights), 200, 200, 4), np.uint8)
    for picture, height in zip(pictures, heights, strict=True):
        cv2.line(picture, (100, 0), (100, height), (130, 160, 210, 255), 60)
    path = [(100.0, height) for height in [140] * 5 + heights[5:]]
    np.savez(tmp_path / "arm.npz", pictures=pictures, path=path, elbow=(100, 20))
    return tmp_path / "arm.npz"


@pytest.mark.parametrize("seed", range(4))
def test_the_figure_lies_still_until_it_is_taken_and_then_stays_in_the_hand(cutout, seed):
    camera, target = PinholeCamera((640, 480), 0.4, 900, tilt=0.6), np.array([30.0, -20, 20])
    arm = RealArm(cutout, camera, target, np.array([600.0, 0, 200]), np.random.default_rng(seed))
    arm.taken_at = 2
    assert not arm.carried(arm.taken_at - 0.005).any()
    for time in arm.taken_at + np.array([0.005, 0.5]):
        point, picture = target + arm.carried(time), arm.over(np.zeros((480, 640, 3), np.uint8), time, 0, LIGHT)
        x, y = camera.project(point).round().astype(int)
        assert point[0] > target[0] and point[2] >= target[2] - 1e-6
        assert picture[y, x].any() and picture[:, -1].any() and not picture[:, 0].any()


def test_a_graft_has_a_truth_of_one_round_that_somebody_wins(cutout, tmp_path):
    graft(tmp_path / "round.mp4", 1, [cutout] * 2, drawn_deck(), [])
    truth = json.loads((tmp_path / "round.json").read_text(encoding="utf-8"))
    [played] = truth["rounds"]
    assert played["winner"] in truth["seats"]
    assert played["revealed_at"] < played["attempts"][0]["at"] < truth["seconds"] - 1


@pytest.mark.parametrize(("options", "cause"), [([], ".npz"), (["--cards=missing"], "labels.tsv")])
def test_the_command_explains_a_missing_input(tmp_path, pytestconfig, options, cause):
    command = [sys.executable, "-m", "sample_videos.grafts", "missing", tmp_path, *options]
    result = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert result.returncode == 2
    assert cause in result.stderr
