import numpy as np
import pytest

from referee.vision.grabs import weigh
from referee.vision.hands import Track
from referee.vision.memory import Memory
from referee.vision.visits import Visit
from tests.vision.looks import ghost, hand, sighting


def weighed(looks):
    memory, before = Memory(ghost().kind), sighting(0, ghost())
    memory.add(before, ghost())
    return weigh(ghost(), 0, [before, *looks], memory, None)


def reach(hour, stops, holds=0.08):
    """A hand's sighting at each thirtieth of a second, by its distance along the x axis."""
    return [hand(x, hour, holds if index > np.argmin(np.abs(stops)) else 0.08) for index, x in enumerate(stops)]


def test_a_grip_that_overshoots_is_timed_by_its_leaving():
    path = [120, 60, 2, -12, -15, -14, -12, -11, 10, 50, 110]
    track = Track({index / 30: hand(x, 3) for index, x in enumerate(path)})
    assert Visit.of(track, 0, 0, 1).left == pytest.approx(7.5 / 30)


def test_a_rivals_fingertip_does_not_clear_the_hand_that_came_first():
    taker = reach(3, [60, 30, 8, 8, 8, 40, 100, 160, 200, 220, 230, 230, 230, 230, 230, 230])
    rival = reach(9, [-230, -200, -150, -100, -60, -40, -30, -15, -15, -15, -15, -15, -50, -110, -170, -220])
    fingertips = [[ghost(score=0.55, held=0.9)] * (9 <= index <= 11) for index in range(16)]
    looks = [sighting((n + 1) / 30, *hands, *fingertips[n]) for n, hands in enumerate(zip(taker, rival, strict=True))]
    assert {round(suspect.visit.nearest) for suspect in weighed(looks).suspects} == {8, 15}


@pytest.mark.parametrize(("seen_at", "taken"), [(305, True), (150j, False)], ids=["at the rim", "on the table"])
def test_a_figure_with_no_hand_is_rolling_unless_the_hand_may_be_out_of_sight(seen_at, taken):
    carried = [sighting((n + 1) / 30, h) for n, h in enumerate(reach(3, [60, 30, 8, 8, 8, 40, 100, 160], holds=0.6))]
    alone = [sighting(time, ghost(seen_at)) for time in (0.4, 0.5, 0.6)]
    probability = weighed([*carried, *alone]).taken
    assert probability > 0.95 if taken else probability < 0.1


def test_a_figure_that_flies_past_an_arm_is_not_in_its_hand():
    knock = [sighting((n + 1) / 30, h) for n, h in enumerate(reach(3, [60, 30, 8, 8, 8, 40, 100, 160]))]
    flying = [sighting(0.3 + n / 15, ghost(-70 - 60 * n), hand(-70 - 60 * n + 55j, 6)) for n in range(3)]
    assert weighed([*knock, *flying]).taken < 0.1
