"""Streams without timestamps, as Wi-Fi delivers them."""

import random

import pytest

from referee.media.devices.timestamps import capture_times

PERIOD = 1 / 30


def delivered(taken, stalls=(), link=0.002, jitter=0.004):
    """Each frame, which is its true time, with its arrival. Sending one takes `link` seconds."""
    chance, arrived = random.Random(1), 0.0
    for time in taken:
        free = max([time + chance.uniform(0, jitter), *(end for start, end in stalls if start <= time < end)])
        arrived = max(free, arrived) + link
        yield arrived, time


@pytest.mark.parametrize("link", [0.001, 0.01, 0.022])
@pytest.mark.parametrize("stalls", [[], [(2, 2.2)], [(2, 4.5)], [(2, 3), (3.05, 4)]])
def test_a_burst_gets_the_times_of_its_stall(stalls, link):
    timed = list(capture_times(delivered([number * PERIOD for number in range(450)], stalls, link)))
    assert [time - link for time, _ in timed] == pytest.approx([taken for _, taken in timed], abs=1.1 * PERIOD)
    assert len(timed) == 450


@pytest.mark.parametrize("kept", [(2, 2.4), (3.6, 4), (0, 0)])
def test_a_stall_that_lost_frames_is_a_gap(kept):
    """A socket's buffer keeps the first frames of a stall, and an app's queue may keep the last."""
    times = [number * PERIOD for number in range(240)]
    sent = [time for time in times if not 2 <= time < 4 or kept[0] <= time < kept[1]]
    timed = [(time, taken) for time, taken in capture_times(delivered(sent, [(2, 4)])) if time is not None]
    assert all(time == pytest.approx(taken, abs=PERIOD) for time, taken in timed if not 2 <= taken < 4)
    assert not [time for time, _ in timed if 2.01 < time < 4]
    assert len(timed) >= 179


def test_a_camera_that_slows_down_in_dim_light_loses_nothing():
    times = [number * PERIOD for number in range(60)] + [2 + number / 12 for number in range(120)]
    assert [time for time, _ in capture_times(delivered(times))] == pytest.approx(times, abs=2 * PERIOD)
