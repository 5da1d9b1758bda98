"""The questions that a round gets, from made-up grips."""

import math
from types import SimpleNamespace

from referee.record.renaming import renamed_event
from referee.rules import Cause, Doubt, Figure, Settings
from referee.vision.decide.flips import Hypothesis, Source
from referee.vision.decide.grabs import Context, GrabDecider
from tests.vision.decide.test_draws import TURN, grip
from tests.vision.decide.test_seats import NEIGHBOURS, UNSEEN, bearings, fitted


def doubts(grips, hours, others=()):
    context = Context(Settings(()), fitted([*grips, *others], hours), offline=True, use_answer_prior=False)
    flip, selector = Hypothesis(0, Source.SPOTTER, 1, probability=1), SimpleNamespace(confidence=lambda *_: 1)
    events = GrabDecider(TURN.flip, flip, selector, context).update(grips, math.inf, math.inf)
    return [event for event in events if isinstance(event, Doubt)]


def taken(figure, at, hour, chance=1.0):
    return grip(figure, at, chance, bearings=bearings(hour), colours=UNSEEN)


def test_a_clear_round_has_no_question():
    assert doubts([taken(Figure.GHOST, 2, 12)], NEIGHBOURS | {"Cy": 12}) == []


def test_merging_two_players_settles_who_took_a_figure_and_leaves_the_other_doubt():
    asked = doubts([taken(Figure.GHOST, 2, 5.75), taken(Figure.BOOK, 2.2, 12, 0.25)], NEIGHBOURS | {"Cy": 12})
    assert [doubt.reason.cause for doubt in asked] == [Cause.WHO_TOOK, Cause.MAYBE_TAKEN]
    assert [renamed_event(doubt, {"Ben": "Ana"}) for doubt in asked] == [None, asked[1]]


def test_without_seats_a_grip_beside_a_player_may_be_a_neighbours():
    others = [taken(Figure.BOOK, 10 * number, hour) for number, hour in enumerate((3, 8.5, 3.1, 8.4), 1)]
    (doubt,) = doubts([taken(Figure.GHOST, 2, 9.6)], None, others)
    assert doubt.reason.endswith("or a neighbour may have taken the ghost. Give every player's seat.")
