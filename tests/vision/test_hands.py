import math

import numpy as np
import pytest

from referee.vision.detect import channels
from referee.vision.detect.hands import hands_at

CELLS_PER_MM = channels.PX_PER_MM / channels.STRIDE
GRIP = 20.5 + 20.5j


def hands(*parts):
    """Each part is (channel, cell, score, where it puts the grip, the way to the shoulder), surest first."""
    maps, peaks = np.zeros((channels.COUNT, 48, 48), np.float32), []
    for channel, cell, score, grip, way in parts:
        said, offset = maps[:, int(cell.imag), int(cell.real)], (grip - cell) / channels.REACH
        said[channel] = math.log(score / (1 - score))
        said[channels.OF_HAND[channel]][: channels.WAY.stop] = offset.real, offset.imag, way.real, way.imag
        peaks.append((channel, int(cell.imag), int(cell.real)))
    return hands_at(maps, peaks, CELLS_PER_MM)


def fingers(score, way, grip=GRIP):
    return channels.HAND, grip, score, grip, way


def wrist(score, way, grip=GRIP):
    return channels.WRIST, grip + 8 * way, score, grip, way


def test_fingers_and_their_wrist_are_one_hand_that_is_surer_than_either():
    (hand,) = hands(wrist(0.6, 1, GRIP + 2), fingers(0.5, 1))
    assert hand.score == pytest.approx(0.8)
    assert abs(hand.at - GRIP) < 1


def test_a_hand_under_another_is_found_by_its_wrist():
    upper, lower = hands(fingers(0.7, 1), wrist(0.7, 1), wrist(0.5, 1j))
    assert (upper.to_shoulder, lower.to_shoulder) == pytest.approx((1, 1j))
    assert lower.at == pytest.approx(GRIP)


def test_a_cuff_further_up_the_arm_is_no_second_hand():
    assert len(hands(wrist(0.7, 1), wrist(0.3, 1, GRIP + 10))) == 1


def test_two_arms_side_by_side_are_two_hands():
    assert len(hands(wrist(0.7, 1), wrist(0.6, 1, GRIP + 5j))) == 2
