"""The questions that a round gets, from made-up grips."""

import math
from dataclasses import replace
from types import SimpleNamespace

from referee.record.renaming import renamed_event
from referee.rules import Cause, Doubt, Figure, Grab, Release, Settings
from referee.vision.decide.flips import Hypothesis, Source
from referee.vision.decide.grabs import Context, GrabDecider
from tests.vision.decide.test_draws import TURN, grip
from tests.vision.decide.test_seats import NEIGHBOURS, UNSEEN, bearings, fitted


def decider(grips, hours, offline=True):
    context = Context(Settings(()), fitted(grips, hours), offline, use_answer_prior=False)
    flip, selector = Hypothesis(0, Source.SPOTTER, 1, probability=1), SimpleNamespace(confidence=lambda *_: 1)
    return GrabDecider(TURN.flip, flip, selector, context)


def doubts(grips, hours, others=()):
    events = decider([*grips, *others], hours).update(grips, math.inf, math.inf)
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


def test_live_a_wrong_figure_that_is_put_down_after_its_grab_was_called_is_not_held_with_the_next():
    wrong, right = taken(Figure.BOOK, 1, 12), taken(Figure.GHOST, 2.5, 12)
    live = decider([wrong, right], NEIGHBOURS | {"Cy": 12}, offline=False)
    events = [*live.update([wrong], 1.5, 0.5), *live.update([replace(wrong, until=1.9), right], 3.1, 2.1)]
    assert [(type(event), event.figure) for event in events] == [
        (Grab, Figure.BOOK),
        (Grab, Figure.GHOST),
        (Release, Figure.BOOK),
    ]
