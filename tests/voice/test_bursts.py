"""Where a burst begins and ends, in rooms that are not still."""

import numpy as np
import pytest

from referee.voice.bursts import Bursts
from referee.voice.spectrum import BANDS, STEP_S


def starts(*sounds, seconds=14):
    """Each sound is a time, a length, its decibels above the room, and the bands that it fills."""
    steps, bursts = np.ones((round(seconds / STEP_S), BANDS)), Bursts()
    for at, length, level, bands in sounds:
        steps[round(at / STEP_S) : round((at + length) / STEP_S), bands] += 10 ** (level / 10)
    return [round((burst.first + burst.lead) * STEP_S, 2) for power in steps if (burst := bursts.feed(power))]


ALL = slice(None)
#: Notes that never pause for long, each in bands of its own.
TUNE = [(beat / 4, 0.2, 16, slice(beat % 8 * 8, beat % 8 * 8 + 8)) for beat in range(56)]


@pytest.mark.parametrize("at", [6.0, 9.1, 11.34])
def test_a_shout_over_music_is_a_burst_of_its_own(at):
    assert [start for start in starts(*TUNE, (at, 0.4, 22, ALL)) if start > 4.5] == [at]


def test_a_shout_is_still_heard_among_people_who_talk_as_loudly_without_pause():
    talk = [(at, 0.16, 25, ALL) for at in np.arange(0, 9, 0.5)]
    assert starts(*talk, (9.5, 0.4, 22, ALL))[-1] == 9.5


@pytest.mark.parametrize(("at", "level", "found"), [(2.6, 8, [2.0]), (2.7, 24, [2.0, 2.7]), (4.0, 8, [2.0, 4.0])])
def test_an_echo_begins_no_burst_but_another_voice_does(at, level, found):
    assert starts((2.0, 0.4, 35, ALL), (at, 0.3, level, ALL)) == found
