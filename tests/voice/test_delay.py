import numpy as np
import pytest

from referee.media import Block
from referee.rules import Figure, Release
from referee.voice.delay import Knocks, delay
from tests.voice.speech import RATE, room, shout

PUT_BACK = [2.0, 4.6, 7.1, 9.9, 12.3]
SEEN = [Release(at + error, "Ana", Figure.BOOK) for at, error in zip(PUT_BACK, [0.03, -0.04, 0, 0.02, 0], strict=True)]
KNOCK = np.random.default_rng(1).standard_normal(RATE // 4) * np.exp(-np.arange(RATE // 4) / RATE / 0.01) / 20


def measured(*sounds):
    knocks, sound = Knocks(), room(14, *sounds)
    for first in range(0, len(sound), 1024):
        knocks.feed(Block(first / RATE, sound[first : first + 1024], RATE))
    return delay(knocks.times(), SEEN)


@pytest.mark.parametrize(("late", "found"), [(0.2, 0.2), (-0.2, -0.2), (0.4, 0.4), (0.04, 0)])
def test_knocks_give_the_delay_though_one_is_missing_and_one_is_stray(late, found):
    assert measured(*((at + late, KNOCK) for at in PUT_BACK[1:]), (1.7, KNOCK)) == pytest.approx(found, abs=0.03)


def test_silence_shouts_and_clatter_give_no_delay():
    assert measured() == 0
    assert measured(*((at + 0.2, shout("Ana", Figure.BOOK)) for at in PUT_BACK)) == 0
    assert measured(*((at, KNOCK) for at in np.arange(0.1, 13.5, 0.21))) == 0
