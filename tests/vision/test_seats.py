import pytest

from referee.vision.detect.finder import HAND, Detection
from referee.vision.geometry import from_hour, to_hour
from referee.vision.seats import Seats, bearing


@pytest.mark.parametrize("hour", [1, 3, 6, 10.5])
@pytest.mark.parametrize("grip", [0, 120, -90 + 90j])
def test_an_arm_points_to_its_shoulder_wherever_the_hand_is(hour, grip):
    way = 620 * from_hour(hour) - grip
    assert to_hour(bearing(Detection(HAND, grip, 1, to_shoulder=way / abs(way)), squash=1)) == pytest.approx(hour)


@pytest.mark.parametrize(
    ("hour", "player", "sure"),
    [(6, "Ana", True), (5, "Ana", True), (11.4, "Ben", True), (6.7, "Ana", False), (2.6, "Ben", False)],
)
def test_an_arm_between_seats_or_from_none_is_doubted(hour, player, sure):
    name, probability = Seats({"Ana": 6, "Chloé": 8, "Ben": 12}).owner(from_hour(hour))
    assert (name, probability > 0.9) == (player, sure)


@pytest.mark.parametrize(("side", "player"), [(4, "Chloé"), (-4, "Ana")], ids=["right", "left"])
def test_an_arm_between_seats_belongs_to_the_player_who_has_that_hand_there(side, player):
    name, probability = Seats({"Ana": 6, "Chloé": 8, "Ben": 12}).owner(from_hour(6.9), side)
    assert (name, probability > 0.9) == (player, True)


def test_a_misread_hand_does_not_move_an_arm_from_its_seat():
    name, probability = Seats({"Ana": 6, "Chloé": 8}).owner(from_hour(6.1), side=8)
    assert (name, probability > 0.9) == ("Ana", True)


def test_a_seat_follows_its_players_arm_but_only_so_far():
    seats = Seats({"Ana": 6, "Ben": 7.5})
    before = seats.owner(from_hour(6.6))[1]
    for _ in range(200):
        seats.notice(from_hour(6.5))
        seats.notice(from_hour(8))
    assert seats.owner(from_hour(6.6))[1] > max(before, 0.9)
    assert seats.hours == {"Ana": 6, "Ben": 7.5}


def test_seats_are_found_and_a_passing_arm_gets_none():
    seats = Seats()
    for hour in [5.7, 6.3, 11.8, 0.2, 3.1] * 10 + [9]:
        seats.notice(from_hour(hour))
    assert set(seats.hours) == {"6 o'clock", "12 o'clock", "3 o'clock"}
