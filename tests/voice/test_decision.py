"""From made-up odds of a round's utterances to its shouts and questions."""

import math
from dataclasses import replace

import numpy as np
import pytest

from referee.rules import Cause, Figure, Flip, Reason, Settings, Shout, play
from referee.voice.decision import decide
from referee.voice.hypotheses import Hypotheses
from referee.voice.round_context import RoundContext
from referee.voice.utterances import Utterance
from referee.voice.vocabulary import FIGURES, surroundings
from tests.rules.table import card

GHOST, BOTTLE, MOUSE, BOOK, CHAIR = Figure
SETTINGS, FLIP = Settings(("Ana", "Ben", "Cy"), "2"), Flip(0.0, card("grey mouse, blue chair"))
CALL = Utterance(1.0, 0.015, 0.4, 6.0, -6.0, np.zeros(1), np.zeros(1), -20.0, -60.0, np.zeros(2), None)


def odds(*said, players=SETTINGS.players):
    """Each is a player, a figure and the log odds of that against no name."""
    table = np.full((len(players), len(Figure)), -30.0)
    for player, figure, value in said:
        table[players.index(player), FIGURES.index(figure)] = value
    return table


def ruling(words, flip=FLIP, settings=SETTINGS):
    played = Hypotheses(settings, RoundContext(flip, math.inf, False), words)
    events, _ = decide(played, np.exp(played.odds - np.logaddexp.reduce(played.odds)), {}, lambda _: 0)
    (ruled,) = play(settings, [flip, *events]).rounds
    return [doubt.cause for doubt in ruled.doubts] or (ruled.winner, *ruled.faults), events


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ([("Ana", MOUSE, 9)], ("Ana",)),
        ([("Ana", MOUSE, 9), ("Ben", MOUSE, 4)], ("Ana",)),
        ([("Ana", MOUSE, 9), ("Ben", MOUSE, 8)], [Cause.WHOSE_VOICE]),
        ([("Ana", MOUSE, 7), ("Ana", BOOK, 9)], [Cause.WHICH_WORD]),
        ([("Ana", GHOST, 9), ("Ana", BOOK, 9)], (None, "Ana")),
        ([("Ana", BOOK, 1)], [Cause.MAYBE_SHOUTED]),
    ],
)
def test_only_what_could_change_the_ruling_is_asked(said, expected):
    assert ruling({CALL: odds(*said)})[0] == expected


def test_which_wrong_name_it_was_matters_while_the_card_is_in_doubt():
    doubted = replace(FLIP, doubt=Reason(Cause.CARD_HARD_TO_READ))
    assert Cause.WHICH_WORD in ruling({CALL: odds(("Ana", GHOST, 9), ("Ana", BOOK, 9))}, doubted)[0]


def test_a_doubt_in_noise_says_so():
    assert ruling({replace(CALL, room_db=-28.0): odds(("Ana", BOOK, 1))})[0] == [Cause.TOO_NOISY]


@pytest.mark.parametrize(("gap", "expected"), [(0.25, ("Ana",)), (0.01, "asked")])
def test_who_joins_a_right_answer_matters_only_in_a_tie(gap, expected):
    second = replace(CALL, at=1 + gap, joining_logit=5.0)
    outcome, events = ruling({CALL: odds(("Ana", MOUSE, 9)), second: odds(*((p, MOUSE, 9) for p in SETTINGS.players))})
    assert ("asked" if isinstance(outcome, list) else outcome) == expected
    assert [event.player == "Ana" for event in events if isinstance(event, Shout)] == [True, False]


def test_more_shouts_than_can_be_weighed_are_a_question():
    settings = Settings(tuple("ABCDEFGH"), "2")
    anybody = odds(*((player, MOUSE, 9) for player in settings.players), players=settings.players)
    words = {replace(CALL, at=1 + index / 2): anybody for index in range(5)}
    assert Cause.TOO_NOISY in ruling(words, settings=settings)[0]


def test_remarks_count_unless_they_are_far_off_or_much_quieter():
    talk = {replace(CALL, at=at): odds() for at in (3, 5, 7)}
    utterances = [CALL, replace(CALL, at=100), replace(CALL, peak_db=-10.0)]
    assert surroundings(utterances, talk)[:, 0] == pytest.approx([3, 0, 0])
