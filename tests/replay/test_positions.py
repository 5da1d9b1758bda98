import pytest

from referee.replay.positions import PositionHistory, Positions, card_corners, rivals_of
from referee.rules import Flip, Grab, View
from tests.replay.games import BOTTLE, CARD, PLAYERS

JUNK = [None, "x", True, 1e300, [], [1], ["a", "b"], [1e300, 0], [[1, 2]] * 4, [[[], 1, 2]], [["Eve", 1, 2]], {"a": 1}]


@pytest.mark.parametrize(("time", "x"), [(1, 0), (1.05, 50), (1.1, 100), (1.15, 60), (1.25, 20), (1.5, None)])
def test_a_hand_passes_through_the_figure_between_two_views(time, x):
    views = [View(at, {"hands": [["Ana", x, 5]], "figures": {"bottle": [100, 5]}}) for at, x in ((1, 0), (1.2, 20))]
    hands = PositionHistory([*views, Grab(1.1, "Ana", BOTTLE)], PLAYERS).at(time).hands
    assert dict(hands) == ({} if x is None else {"Ana": pytest.approx(complex(x, 5))})


@pytest.mark.parametrize("junk", JUNK)
def test_malformed_evidence_counts_as_unseen(junk):
    evidence = dict.fromkeys(["figures", "hands", "card", "px_per_mm", "corners", "read_at", "place", "rivals"], junk)
    grab = Grab(1, "Ana", BOTTLE, evidence=evidence)
    positions = PositionHistory([View(1, evidence), View(1.1, {"figures": {"bottle": junk}}), grab], PLAYERS)
    assert (positions.at(1), positions.at(1.1), positions.place(grab)) == (Positions(), Positions(), None)
    assert card_corners(Flip(1, CARD, evidence=evidence)) == ((), 1)
    assert rivals_of(Grab(1, "Ana", BOTTLE, evidence={"rivals": {"Ben": junk}}), PLAYERS) == {}


def test_a_rival_is_named_on_arrival_even_if_that_view_missed_the_hand():
    grab = Grab(1, "Ana", BOTTLE, evidence={"place": [50, 60], "rivals": {"Ben": 1.403}})
    assert PositionHistory([grab, View(1.4, {"hands": []})], ["Ana", "Ben"]).at(1.4).hands == (("Ben", 50 + 60j),)
