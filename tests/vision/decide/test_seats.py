"""Whose a grip is, from made-up bearings and colours."""

from itertools import count

import numpy as np
import pytest

from referee.rules import Figure
from referee.vision.decide.seats import Seats
from referee.vision.geometry import from_hour, gaussian
from referee.vision.spot.arms import DIRECTIONS, Hand
from tests.vision.decide import test_draws

LIGHT_IN_RED, DARK_IN_BLUE = np.array([[70, 12, 18], [40, 50, 30.0]]), np.array([[40, 16, 24], [30, 10, -40.0]])
UNSEEN = np.full((2, 3), np.nan)
NEIGHBOURS = {"Ana": 5, "Ben": 6.5}
SECONDS = count(0, 5)


def bearings(hour, degrees=12):
    return gaussian(np.array(from_hour(hour)), DIRECTIONS, degrees)


def hand(hour):
    return Hand(0j, from_hour(hour), bearings(hour), bearings(hour))


def grip(hour, colours=UNSEEN, degrees=12):
    return test_draws.grip(Figure.GHOST, next(SECONDS), bearings=bearings(hour, degrees), colours=colours)


def fitted(grips, hours=None, hands=()):
    seats = Seats(hours)
    seats.observe(hands)
    seats.set_grips(grips)
    seats.fit()
    return seats


def named(seats, one):
    """The player who would be named without a question."""
    owner = seats.owner(one)
    return seats.name(owner.argmax()) if owner.max() >= 0.9 else None


def test_seats_are_found_from_hands_that_keep_coming():
    seats = fitted([], hands=[hand(6), hand(10.2), hand(5.8)] * 6 + [hand(2)])
    assert seats.hours == pytest.approx({"6 o'clock": 5.9, "10 o'clock": 10.2}, abs=0.11)


def test_whoever_takes_a_figure_has_a_seat_at_once():
    seats = fitted([only := grip(2)])
    assert (seats.hours, named(seats, only)) == ({"2 o'clock": 2}, "2 o'clock")


def test_neighbours_an_hour_apart_get_a_seat_each_though_their_hands_hover_between_them():
    grips = [grip(8.6, LIGHT_IN_RED), grip(9.6, DARK_IN_BLUE), grip(8.7, LIGHT_IN_RED), grip(9.5, DARK_IN_BLUE)]
    assert sorted(fitted(grips, hands=[hand(9.1)] * 200).hours.values()) == pytest.approx([8.65, 9.55], abs=0.06)


def test_an_arm_that_may_be_a_neighbours_is_not_named_with_confidence():
    grips = [grip(3), grip(8.6), grip(3.1), grip(8.5), grip(9.6)]
    seats = fitted(grips)
    assert named(seats, grips[1]) is not None
    assert named(seats, grips[-1]) != named(seats, grips[1])


def test_a_player_whose_first_grips_differ_has_one_seat():
    grips = [grip(hour, LIGHT_IN_RED) for hour in (9.4, 10.4, 9.7, 10.2, 10.1)] + [grip(4, DARK_IN_BLUE)]
    seats = fitted(grips)
    assert [named(seats, one) for one in grips] == ["10 o'clock"] * 5 + ["4 o'clock"]


def test_a_player_who_wins_once_late_in_a_long_game_gets_a_seat():
    grips = [grip(*one) for one in [(6, LIGHT_IN_RED), (12, DARK_IN_BLUE)] * 30] + [late := grip(3, LIGHT_IN_RED - 25)]
    seats = fitted(grips)
    assert (len(seats.hours), named(seats, late)) == (3, "3 o'clock")


def test_found_seats_keep_their_names_and_numbers_when_a_neighbour_joins():
    first, joined = [grip(6.4, LIGHT_IN_RED), grip(12)], [grip(7.9, DARK_IN_BLUE) for _ in range(4)]
    before = list((seats := fitted(first)).hours)
    seats.set_grips([*first, *joined, last := grip(6.8, LIGHT_IN_RED)])
    assert (named(seats, last), list(seats.hours)) == ("6 o'clock", [*before, "8 o'clock"])


def test_a_players_other_hand_gets_no_seat():
    assert fitted([grip(6)], hands=[hand(7.1)] * 50).hours == {"6 o'clock": 6}


def test_an_unclear_grip_makes_no_seat_beside_its_player():
    assert list(fitted([grip(6, LIGHT_IN_RED), grip(7, LIGHT_IN_RED, degrees=35)]).hours) == ["6 o'clock"]


@pytest.mark.parametrize(("colours", "player"), [(UNSEEN, None), (LIGHT_IN_RED, "Ana"), (DARK_IN_BLUE, "Ben")])
def test_an_arm_between_two_neighbours_is_known_by_its_colours_in_later_rounds(colours, player):
    grips = [between := grip(5.75, colours), grip(5, LIGHT_IN_RED), grip(6.5, DARK_IN_BLUE)]
    assert named(fitted(grips, NEIGHBOURS), between) == player


def test_colours_do_not_overrule_a_clear_bearing():
    grips = [grip(5, LIGHT_IN_RED), grip(8, DARK_IN_BLUE), last := grip(8, LIGHT_IN_RED)]
    assert fitted(grips, {"Ana": 5, "Ben": 8}).owner(last)[1] > 0.8


@pytest.mark.parametrize(("stray", "player"), [(0.1, "Ben"), (0.8, None)], ids=["steady", "straying"])
def test_a_bearing_counts_for_less_at_a_table_where_bearings_stray(stray, player):
    others = [grip(hour + side * stray) for hour in (1, 10) for side in (-1, 1, -1, 1, 0)]
    assert named(fitted([*others, last := grip(6.2)], NEIGHBOURS | {"Cy": 10, "Di": 1}), last) == player


def test_an_answer_teaches_whose_arm_it_was_and_a_later_one_replaces_it():
    seats = fitted([asked := grip(5.75, LIGHT_IN_RED), again := grip(5.75, LIGHT_IN_RED)], NEIGHBOURS)
    seats.observe_win(3.0, asked)
    for winner, least, most in (("Ana", 0.9, 1), ("Ben", 0, 0.1), (None, 0.35, 0.65)):
        seats.correct(3.0, winner)
        assert least < seats.owner(again)[0] < most
