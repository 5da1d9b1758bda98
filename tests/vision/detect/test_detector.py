import math

import numpy as np
import pytest

from referee.media import Frame, Video
from referee.rules import Figure
from referee.vision.detect import channels, detector
from referee.vision.detect.figure_search import find_figures
from referee.vision.detect.observation import HAND, Observation
from referee.vision.exposure import apply_gains, white_balance_gains
from referee.vision.geometry import Similarity
from tests.samples import GAME

GRIP = 20.5 + 20.5j


@pytest.mark.parametrize("tint", [(0.7, 0.85, 1), (1, 0.7, 1), (0.4, 0.55, 0.4)], ids=["warm", "pink", "dim green"])
def test_the_figures_score_the_same_under_a_tinted_lamp(tint):
    with Video(GAME) as video:
        picture = next(iter(video.frames())).crop((0, 0, *video.size_wh), video.size_wh)
    white, tinted = (
        find_figures(Frame.from_picture(apply_gains(picture, np.array(gains)), 0), {}, (330, 1800))
        for gains in ((1, 1, 1), tint)
    )
    for figure in Figure:
        assert tinted.figures[figure].score == pytest.approx(white.figures[figure].score, abs=0.1)


def test_a_picture_with_no_white_keeps_its_colour():
    gains = white_balance_gains(Frame.from_picture(np.full((90, 160, 3), (20, 200, 20), np.uint8), 0))
    assert apply_gains(np.array([[(20, 200, 20)]], np.uint8), gains)[0, 0].tolist() == pytest.approx(
        [32, 214, 32], abs=2
    )


@pytest.mark.parametrize(("at", "radius", "occlusion"), [(300, 10, 0), (300, 50, 1), (400, 0, 1)])
def test_what_is_beyond_the_picture_is_occluded(at, radius, occlusion):
    bare, to_cells = np.zeros((48, 48)), Similarity(1 / 14, 24 + 24j)
    assert Observation(0, (), bare, bare, to_cells, Similarity()).occlusion(at, radius) == occlusion


@pytest.fixture
def hands(monkeypatch):
    """Detect hands, in cells, from a network that outputs parts: (channel, cell, score, grip, shoulder's direction)."""

    def detect(*parts):
        maps, side = np.zeros((channels.COUNT, 48, 48), np.float32), 48 * channels.STRIDE
        maps[channels.HEAT] = maps[channels.ARM] = -9
        for channel, cell, score, grip, direction in parts:
            values, offset = maps[:, int(cell.imag), int(cell.real)], (grip - cell) / channels.GRIP_OFFSET_CELLS
            values[channel] = math.log(score / (1 - score))
            values[channels.HAND_ATTRIBUTES[channel]][:4] = offset.real, offset.imag, direction.real, direction.imag
        monkeypatch.setattr(detector, "run_network", lambda *_: maps)
        frame = Frame.from_picture(np.zeros((side, side, 3), np.uint8))
        seen = detector.detect(frame, (0, 0, side, side), channels.PX_PER_MM, np.ones(3), {})
        return seen.transformed(seen.to_cells).of(HAND)

    return detect


def fingers(score, direction, grip=GRIP):
    return channels.HAND, grip, score, grip, direction


def wrist(score, direction, grip=GRIP):
    return channels.WRIST, grip + 8 * direction, score, grip, direction


def test_fingers_and_their_wrist_are_one_hand_that_is_surer_than_either(hands):
    (hand,) = hands(wrist(0.6, 1, GRIP + 2), fingers(0.5, 1))
    assert hand.score == pytest.approx(0.8)
    assert abs(hand.at - GRIP) < 1


def test_a_hand_under_another_is_found_by_its_wrist(hands):
    upper, lower = hands(fingers(0.7, 1), wrist(0.7, 1), wrist(0.5, 1j))
    assert (upper.to_shoulder, lower.to_shoulder) == pytest.approx((1, 1j))
    assert lower.at == pytest.approx(GRIP)


def test_a_cuff_further_up_the_arm_is_no_second_hand(hands):
    assert len(hands(wrist(0.7, 1), wrist(0.3, 1, GRIP + 10))) == 1


def test_two_arms_side_by_side_are_two_hands(hands):
    assert len(hands(wrist(0.7, 1), wrist(0.6, 1, GRIP + 5j))) == 2
