"""Rivals and arrivals, from hands that move as people's do."""

from dataclasses import replace

import numpy as np
import pytest

from referee.rules import Figure
from referee.vision.decide.reaches import grab_evidence
from referee.vision.decide.seats import Seats
from referee.vision.geometry import from_hour, gaussian
from referee.vision.spot.arms import ARM_DEGREES, DIRECTIONS, Hand
from referee.vision.spot.outputs import BEARINGS
from tests.vision.decide.test_draws import grip

SEATS = {"Ana": 6, "Ben": 12}
#: The ghost is taken from the middle, at 2 s.
PLACES = np.array([0, 90, -90, 70j, -70j, 0])


def reach(to, ends_at, stays=0.4):
    """From 250 mm away in 0.3 s, at minimum jerk, and back."""

    def place(time, way):
        share = np.clip(min(time - ends_at + 0.3, ends_at + stays + 0.3 - time) / 0.3, 0, 1)
        return to + 250 * way * (1 - share**3 * (10 - 15 * share + 6 * share**2))

    return place


def evidence(ben, first_tick=0.0):
    def seen(name, move, time):
        pointing = gaussian(np.array(way := from_hour(SEATS[name])), DIRECTIONS, ARM_DEGREES)
        return Hand(move(time, way), way, pointing, np.ones(BEARINGS))

    moves, times = {"Ana": reach(0, 1.95), "Ben": ben}, np.arange(1 + first_tick, 2.6, 1 / 15).tolist()
    hands = {t: [hand for one in moves.items() if abs((hand := seen(*one, t)).at) < 195] for t in times}
    return grab_evidence(replace(grip(Figure.GHOST, 2), places=PLACES), "Ana", hands, Seats(SEATS))


@pytest.mark.parametrize("first_tick", [0, 1 / 60, 1 / 30, 1 / 20])
@pytest.mark.parametrize("margin", [-0.3, 0.05, 0.25])
def test_a_margin_is_the_true_one_wherever_the_clip_was_cut(first_tick, margin):
    said = evidence(reach(-20j, 1.95 + margin), first_tick)
    assert said["rivals"]["Ben"] - said["arrived"] == pytest.approx(margin, abs=0.015)
    assert 0.09 < said["arrival_error"] < 0.13


@pytest.mark.parametrize(
    "ben",
    [reach(70j, 2.1), reach(-90j, 2.1), reach(75, 2.1), lambda time, way: 20 * way],
    ids=["passing over", "for the figure before it", "for the one beside it", "hovering"],
)
def test_a_hand_that_did_not_go_for_the_figure_is_no_rival(ben):
    assert evidence(ben)["rivals"] == {}
