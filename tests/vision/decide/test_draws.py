"""A ruling's probability, from made-up grips."""

import math

import numpy as np
import pytest

from referee.rules import ALL_CARDS, Figure, Flip, Settings
from referee.rules.draws import likeliest
from referee.rules.verdict import Turn
from referee.vision.decide.draws import sample_draws
from referee.vision.spot.outputs import RATE
from referee.vision.spot.peaks import Grip
from referee.vision.spot.spotter import Window

TURN = Turn(Flip(0.0, next(card for card in ALL_CARDS if card.answer is Figure.GHOST)), math.inf)
WINDOW = Window(0j, 1.0, 1.0, np.ones(3), {})
FIRST, SECOND, EITHER = np.array([1.0, 0]), np.array([0, 1.0]), np.array([0.5, 0.5])


def grip(figure, at, chance=1.0, spread_s=0.03, bearings=None, colours=None):
    times = at + np.arange(-12, 13) / RATE
    weights = np.exp(-(((times - at) / spread_s) ** 2) / 2)
    return Grip(chance, times, weights / weights.sum(), WINDOW, [0j] * 6, figure, 0.0, bearings, colours, math.inf)


RIGHT = grip(Figure.GHOST, 2)


def probability(grips, owners, winner, faults=()):
    draws = sample_draws(Settings(()), TURN, grips, owners, use_answer_prior=False)
    return sum(draw.weight for draw in draws if draw.ruling == (winner, frozenset(faults)))


@pytest.mark.parametrize(
    ("others", "owners", "expected"),
    [
        ([], [FIRST], 1),
        ([], [np.array([0.7, 0.3])], 0.7),
        ([grip(Figure.BOOK, 1.7, 0.2)], [FIRST, SECOND], 0.8),
        ([grip(Figure.BOOK, 3, 0.5)], [FIRST, EITHER], 1),
        ([grip(Figure.BOOK, 2.5)], [FIRST, SECOND], 0.5),
        ([grip(Figure.BOOK, 2.65)], [FIRST, SECOND], 1),
        ([grip(Figure.BOOK, 2.65, spread_s=0.3)], [FIRST, SECOND], 0.7),
    ],
    ids=["clear", "whose", "unlikely fault", "after the close", "at the close", "just after it", "unsure time"],
)
def test_the_probability_of_a_clean_win(others, owners, expected):
    assert probability([RIGHT, *others], owners, "0") == pytest.approx(expected, abs=0.05)


def test_a_player_who_has_one_figure_is_less_likely_to_have_the_other():
    assert probability([RIGHT, grip(Figure.BOOK, 2.1)], [FIRST, EITHER], "0", ["1"]) > 0.85


@pytest.mark.parametrize(("chance", "use_prior", "winner"), [(0.3, True, "0"), (0.3, False, None), (0.02, True, None)])
def test_the_answer_settles_a_doubtful_grip_but_makes_none(chance, use_prior, winner):
    draws = sample_draws(Settings(()), TURN, [grip(Figure.GHOST, 2, chance)], [FIRST], use_prior)
    assert likeliest(draws).verdict.winner == winner
