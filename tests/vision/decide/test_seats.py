import numpy as np
import pytest

from referee.vision.decide.scenes import DIRECTIONS, Hand
from referee.vision.decide.seats import Seats
from referee.vision.geometry import from_hour

LIGHT_IN_RED, DARK_IN_BLUE = np.array([70, 12, 18, 40, 50, 30.0]), np.array([40, 16, 24, 30, 10, -40.0])
NEIGHBOURS = {"Ana": 5, "Ben": 6.5}


def hand(hour, colours=LIGHT_IN_RED, degrees=8):
    bearings = np.exp(-((np.angle(DIRECTIONS / from_hour(hour), deg=True) / degrees) ** 2) / 2)
    return Hand(0j, bearings / bearings.sum(), colours, 0.0)


def probability_of_ana(seats, seen):
    return seats.probabilities(seen.bearings, [seen] * 4)[0]


def trained_seats():
    seats = Seats(NEIGHBOURS)
    seats.observe([hand(5), hand(6.5, DARK_IN_BLUE)] * 10)
    return seats


def test_seats_are_found_from_hands_that_keep_coming():
    seats = Seats()
    seats.observe([hand(6), hand(10.2), hand(5.8)] * 6 + [hand(2)])
    assert seats.hours == pytest.approx({"6 o'clock": 5.9, "10 o'clock": 10.2}, abs=0.11)


def test_whoever_takes_a_figure_has_a_seat_at_once():
    seats = Seats()
    seats.observe_grip(hand(2).bearings)
    assert seats.hours == {"2 o'clock": 2}


def test_neighbours_an_hour_apart_get_a_seat_each_though_their_hands_hover_between_them():
    seats = Seats()
    for hour in (8.6, 9.6, 8.7, 9.5):
        seats.observe([hand(9.1)] * 50)
        seats.observe_grip(hand(hour).bearings)
    assert sorted(seats.hours.values()) == pytest.approx([8.65, 9.55], abs=0.06)


def test_seats_that_drift_together_are_merged_into_the_one_with_more_grips():
    seats = Seats()
    for hour in (9.4, 10.4, 4, 9.7, 10.2, 10.1, 5):
        seats.observe_grip(hand(hour).bearings)
    kept = {f"{hour} o'clock": f"{hour} o'clock" for hour in (4, 5, 10)}
    assert seats.merged() == {**kept, "9 o'clock": "10 o'clock"}
    assert seats.name(seats.probabilities(hand(9.4).bearings).argmax()) == "10 o'clock"


def test_a_players_other_hand_gets_no_seat():
    seats = Seats()
    seats.observe_grip(hand(6).bearings)
    seats.observe([hand(7.1)] * 50)
    assert seats.hours == {"6 o'clock": 6}


def test_an_unclear_grip_neither_moves_a_seat_nor_makes_one_beside_it():
    seats = Seats()
    seats.observe_grip(hand(6).bearings)
    seats.observe_grip(hand(7, degrees=35).bearings)
    assert seats.hours == {"6 o'clock": 6}


def test_an_arm_between_two_neighbours_is_known_by_its_colours():
    assert probability_of_ana(Seats(NEIGHBOURS), hand(5.75)) == pytest.approx(0.5, abs=0.05)
    assert probability_of_ana(trained_seats(), hand(5.75)) > 0.85
    assert probability_of_ana(trained_seats(), hand(5.75, DARK_IN_BLUE)) < 0.15


def test_colours_do_not_overrule_a_clear_bearing():
    assert probability_of_ana(trained_seats(), hand(6.6)) < 0.2


def test_a_correction_updates_the_seats_and_a_later_one_replaces_it():
    seats, between = Seats(NEIGHBOURS), hand(5.75)
    seats.observe_win(3.0, between.bearings, [between])
    seats.correct(3.0, "Ana")
    assert probability_of_ana(seats, between) > 0.9
    seats.correct(3.0, "Ben")
    assert probability_of_ana(seats, between) < 0.1
    seats.correct(3.0, None)
    assert probability_of_ana(seats, between) == pytest.approx(0.5, abs=0.05)
