import math

import numpy as np
import pytest

from referee.rules import Card, Colour, Figure, Flip, Item, Settings
from referee.vision.infer import grabs, rulings
from referee.vision.infer.grabs import Readings, Take
from referee.vision.infer.signals import NAMES, OF_PLAYER, Signals

FLIP = Flip(1.0, Card(Item(Figure.GHOST, Colour.WHITE), Item(Figure.MOUSE, Colour.RED)))
AWAY = {"glimpse_towards": -0.5, "stain_towards": -0.5}


def readings(figure, at, *chances, tugged=0.0):
    takes = (Take(figure, seat, at, 0.03, chance) for seat, chance in enumerate(chances))
    return Readings(figure, 1 - sum(chances) - tugged, tugged, tuple(sorted(takes, key=lambda t: -t.chance)), 0, {})


def called(*all_readings):
    calls, _ = rulings.call(FLIP, math.inf, Settings(()), dict(enumerate(all_readings)))
    return [(call.take and call.take.seat, round(call.risk, 2)) for call in calls.values()]


def test_the_risk_is_that_of_the_rival_readings():
    assert called(readings(Figure.GHOST, 2, 0.7, 0.2)) == [(0, 0.3)]


def test_a_tug_of_war_is_all_risk():
    assert called(readings(Figure.GHOST, 2, 0.15, 0.05, tugged=0.8))[0][1] >= 0.8


@pytest.mark.parametrize(("at", "risk"), [(2.3, 0.4), (2.9, 0)], ids=["before the close", "after it"])
def test_a_doubtful_wrong_grab_matters_only_while_the_round_is_open(at, risk):
    assert called(readings(Figure.GHOST, 2, 1), readings(Figure.BOOK, at, 0, 0.6)) == [(0, 0), (1, risk)]


def test_readings_that_give_the_same_ruling_add_up():
    """The player is at fault for the book, whether or not they went on to take the chair."""
    book, chair = readings(Figure.BOOK, 2, 0, 1), readings(Figure.CHAIR, 3.5, 0, 0.5)
    assert [risk for _, risk in called(book, chair, readings(Figure.GHOST, 4, 1))] == [0, 0, 0]


def test_a_player_who_has_one_figure_is_less_likely_to_have_the_other():
    assert called(readings(Figure.GHOST, 2, 1), readings(Figure.BOOK, 2.1, 0.55, 0.45))[1][0] == 1


def test_the_grab_network_treats_all_seats_alike_and_its_readings_add_up():
    values = np.random.default_rng(1).random((3, 20, len(NAMES)), np.float32)
    values[..., len(OF_PLAYER) :] = values[0, :, len(OF_PLAYER) :]  # The figure is the same for all.
    times, distances = np.arange(20) / 15, np.full((3, 20), np.inf)
    one, other = (
        grabs.read(Figure.GHOST, Signals(order, times, values[order], distances)) for order in ([0, 1, 2], [2, 0, 1])
    )
    assert {t.seat: t.chance for t in one.takes} == pytest.approx({t.seat: t.chance for t in other.takes}, abs=1e-4)
    assert one.untaken + one.tugged + sum(take.chance for take in one.takes) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(("near_s", "span"), [((1.4, 1.7), (1.45, 1.55)), ((1.0, 2.2), (1.45, 2.15))])
def test_a_grab_may_have_been_at_any_moment_while_the_hand_hung_still(near_s, span):
    times = np.arange(30) / 10
    distances = np.where((near_s[0] < times) & (times < near_s[1]), 15.0, 150)[None]
    at, uncertainty = grabs._unhurried(Signals([0], times, np.zeros(0), distances), 0, 1.5, 0.05)
    assert (at - uncertainty, at + uncertainty) == pytest.approx(span)


@pytest.mark.parametrize(
    ("signs", "doubted"),
    [
        (AWAY, True),
        (AWAY | {"glimpse_towards": 0}, False),
        (AWAY | {"stain_towards": 0.5}, False),
        ({}, False),
        (AWAY | {"any_holds": 0.5}, False),
        (AWAY | {"wanted": 1}, False),
    ],
)
def test_a_wrong_figure_that_leaves_an_empty_hand_behind_may_have_been_knocked_away(monkeypatch, signs, doubted):
    def sure_of_a_take(_, weights, values, real):
        each = np.zeros((1, *values.shape[:3], 4))
        each[:, :, :, 5, 0] = 20
        return each, np.zeros((1, 1, 1)), np.array([[[-20.0, -20, 0]]])

    monkeypatch.setattr(grabs, "network", sure_of_a_take)
    values = np.tile([signs.get(name, 0.0) for name in NAMES], (1, 30, 1))
    read = grabs.read(Figure.BOOK, Signals([0], np.arange(30) / 15, values, np.full((1, 30), np.inf)))
    assert (read.untaken > 0.1, read.untaken + read.takes[0].chance) == (doubted, pytest.approx(1))
