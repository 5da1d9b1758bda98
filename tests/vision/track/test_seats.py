import numpy as np
import pytest

from referee.vision.detect.observation import HAND, Detection
from referee.vision.geometry import from_hour, to_hour
from referee.vision.track.arms import Arms
from referee.vision.track.seats import Seats, bearing
from tests.vision.looks import hand, looks

PALE_IN_RED, DARK_IN_BLUE = (75, 10, 15, 45, 55, 35), (35, 14, 18, 35, 15, -45)


@pytest.mark.parametrize("hour", [1, 3, 6, 10.5])
@pytest.mark.parametrize("grip", [0, 120, -90 + 90j])
def test_an_arm_points_to_its_shoulder_wherever_the_hand_is(hour, grip):
    way = 620 * from_hour(hour) - grip
    assert to_hour(bearing(Detection(HAND, grip, 1, to_shoulder=way / abs(way)), squash=1)) == pytest.approx(hour)


def last_hands(seats, *spells):
    arms = Arms(seats)
    return [arms.update(seen) for seen in looks(*spells)][-1]


@pytest.mark.parametrize(("hour", "seat"), [(6, 0), (5, 0), (11.4, 2), (8.2, 1)])
def test_an_arm_belongs_to_the_seat_that_it_points_to(hour, seat):
    (only,) = last_hands(Seats({"Ana": 6, "Chloé": 8, "Ben": 12}), (0.3, [hand(0j, hour)]))
    assert only.owners[seat] > 0.9


def test_a_strange_arm_between_two_seats_is_doubted():
    (only,) = last_hands(Seats({"Ana": 6, "Chloé": 8, "Ben": 12}), (0.3, [hand(0j, 6.9)]))
    assert only.owners.max() < 0.9


@pytest.mark.parametrize(("colours", "seat"), [(PALE_IN_RED, 0), (DARK_IN_BLUE, 1)], ids=["Ana", "Chloé"])
def test_an_arm_between_two_seats_is_known_by_its_looks(colours, seat):
    resting = [hand(290 * from_hour(6), 6, PALE_IN_RED), hand(290 * from_hour(8), 8, DARK_IN_BLUE)]
    (only,) = last_hands(Seats({"Ana": 6, "Chloé": 8}), (30, resting), (1, []), (0.3, [hand(0j, 6.9, colours)]))
    assert only.owners[seat] > 0.9


def test_arms_that_cross_stay_apart():
    def crossing(time):
        return [hand(600 * (time - 0.5), 9, PALE_IN_RED), hand(600 * (0.5 - time), 3, DARK_IN_BLUE)]

    arms = Arms(Seats({"Ana": 9, "Ben": 3}))
    followed = [{int(one.owners.argmax()): one.arm for one in arms.update(seen)} for seen in looks((1, crossing))]
    assert len(followed[0]) == 2
    assert all(step == followed[0] for step in followed)


def test_seats_are_found_and_a_passing_arm_gets_none():
    seats = Seats()
    for hour in [5.7, 6.3, 11.8, 0.2, 3.1] * 15 + [9]:
        seats.notice(from_hour(hour))
    assert set(seats.hours) == {"6 o'clock", "12 o'clock", "3 o'clock"}


def test_a_players_two_arms_make_one_seat():
    seats = Seats()
    last_hands(seats, (10, [hand(280 * from_hour(hour), hour, PALE_IN_RED) for hour in (5.2, 6.8)]))
    assert len(seats.hours) == 1


def test_stated_seats_stay_as_they_were_stated():
    seats = Seats({"Ana": 6, "Ben": 7.5})
    assert np.isclose(last_hands(seats, (2, [hand(0j, 6.5), hand(99, 2)]))[0].owners.sum(), 1)
    assert seats.hours == {"Ana": 6, "Ben": 7.5}


def test_an_arm_that_a_player_has_owned_to_is_theirs_from_then_on():
    arms, reach = Arms(Seats({"Ana": 6, "Chloé": 8})), (0.3, [hand(0j, 6.9, DARK_IN_BLUE)])
    first, *others = [arms.update(seen) for seen in looks(reach, (1, []))][3]
    arms.owners.tell(0, first.arm.trail, 1)
    (again,) = [arms.update(seen) for seen in looks((2, []), reach) if seen.time > 1.5][-1]
    assert (others, again.arm is first.arm) == ([], False)
    assert first.owners[1] < 0.8 < 0.9 < again.owners[1]
