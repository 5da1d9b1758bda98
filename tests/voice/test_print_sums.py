"""The sums over many games, against one large Gaussian written out in full."""

import numpy as np
import pytest

from referee.voice.print_sums import Expected, Print, PrintSums

RNG = np.random.default_rng(0)
EXPECTED = Expected(RNG.normal(size=(3, 2)), RNG.uniform(0.5, 3, (3, 2)), np.array([2.0, 0.3]), np.array([0.7, 0.0]))
PRINTS = [Print(RNG.normal(0, 2, 2), clarity) for clarity in (1, 0.5, 0.8, 1, 0.6)]
WORDS = np.array([0, 0, 3, 4, 0])
#: Who said the first four prints in each game. Player 3 is nobody.
GAMES = np.array([[0, 1, 1, 2], [2, 2, 3, 0]])


def density(speakers):
    at = np.flatnonzero(speakers < 3)
    who, words, total = speakers[at], WORDS[at], 0
    for number in range(2):
        covariance = EXPECTED.shared[number] + (who[:, None] == who) * EXPECTED.variances[who, number]
        covariance += (words[:, None] == words) * EXPECTED.words[number] + np.diag([1 / PRINTS[i].clarity for i in at])
        off = [PRINTS[i].values[number] for i in at] - EXPECTED.means[who, number]
        total -= (off @ np.linalg.solve(covariance, off) + np.linalg.slogdet(covariance)[1]) / 2
    return total


@pytest.fixture
def sums():
    made = PrintSums(len(GAMES), EXPECTED)
    for own, word, speakers in zip(PRINTS, WORDS, GAMES.T, strict=False):
        made.count(own, word, speakers, 1)
    return made


def test_a_further_print_fits_each_player_as_the_whole_would(sums):
    whole = np.array([[density(np.r_[game, player]) - density(game) for player in range(3)] for game in GAMES])
    assert sums.fits(PRINTS[4], WORDS[4]) == pytest.approx(whole, abs=1e-3)


def test_players_who_exchange_voices_gain_what_the_whole_would(sums):
    same, order = np.arange(4), np.array([2, 1, 0, 3])
    gains = [density(order[game]) - density(game) for game in GAMES]
    before = sums.evidence(same)
    assert sums.evidence(order) - before == pytest.approx(gains, abs=1e-3)
    sums.reorder(order, np.array([False, True]))
    assert sums.evidence(same) - before == pytest.approx([0, gains[1]], abs=1e-3)
