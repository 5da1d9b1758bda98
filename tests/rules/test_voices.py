"""A shout and a grab as one try, and answers that name a voice."""

import pytest

from referee.rules import Cause, Confirm, Flip, Grab, Reason, SetFaults, Settings, SetWinner, Shout, Undo, Variant, play
from tests.rules.table import ANA, BEN, BOOK, BOTTLE, CY, DIRECT, EXCLUSION, PLAYERS, one_round


@pytest.mark.parametrize("shown", [DIRECT, EXCLUSION])
@pytest.mark.parametrize("close_after", [0, 0.5])
@pytest.mark.parametrize(
    ("ana_at", "ben_at", "ruling"),
    [(2, 2.1, (None, (ANA,), ANA)), (2, 3, (None, (ANA,), ANA)), (2, 2 - 1e-12, (BEN, (ANA,), BEN))],
)
def test_shouting_and_grabbing_together_is_ruled_alike_in_either_order(shown, close_after, ana_at, ben_at, ruling):
    ben = (Shout if shown is DIRECT else Grab)(ben_at, BEN, BOTTLE)
    for first, second in (Shout, Grab), (Grab, Shout):
        events = [first(ana_at, ANA, BOTTLE), second(ana_at + 0.3, ANA, BOTTLE), ben]
        played = one_round(events, shown, variant=Variant.TWO, close_after=close_after)
        assert (played.winner, played.faults, played.next_flipper) == ruling


def test_a_shout_long_after_a_grab_is_a_second_try():
    played = one_round([Grab(2, ANA, BOTTLE), Shout(2.31, ANA, BOTTLE), Shout(3, BEN, BOTTLE)], DIRECT, variant="2")
    assert (played.winner, played.faults) == (BEN, (ANA,))


def asked(at, voice, figure=BOTTLE):
    return Shout(at, ANA, figure, doubt=Reason(Cause.WHOSE_VOICE, figure=figure), voice=voice)


GAME = [
    *(Flip(10, DIRECT), asked(11, 0)),
    *(Flip(20, DIRECT), asked(21, 1)),
    *(Flip(30, EXCLUSION), asked(31, 0), Grab(32, CY, BOTTLE)),
    *(Flip(40, DIRECT), asked(41, 1, BOOK), asked(42, 0)),
]
OPEN = None


@pytest.mark.parametrize(
    ("answers", "rulings"),
    [
        ([], [OPEN] * 4),
        ([SetWinner(10, BEN)], [(BEN,), OPEN, (CY, BEN), OPEN]),
        ([SetWinner(10, BEN), Confirm(20)], [(BEN,), (ANA,), (CY, BEN), (BEN, ANA)]),
        ([SetFaults(30, (BEN,))], [(BEN,), OPEN, (CY, BEN), OPEN]),
        ([SetWinner(30, CY)], [OPEN, OPEN, (CY, ANA), OPEN]),
        ([SetWinner(40, BEN), SetFaults(40, (CY,))], [(BEN,), (CY,), (CY, BEN), (BEN, CY)]),
        ([SetWinner(10, BEN), Undo(10)], [OPEN] * 4),
        ([SetWinner(10, BEN), SetFaults(30, (ANA,)), Confirm(20)], [(BEN,), (ANA,), (CY, ANA), OPEN]),
        ([SetWinner(10, BEN), Confirm(30), SetWinner(40, CY)], [(BEN,), OPEN, (CY, BEN), (CY, ANA)]),
    ],
)
def test_one_answer_names_a_voice_for_the_whole_game(answers, rulings):
    game = play(Settings(PLAYERS, Variant.TWO), [*GAME, *answers])
    assert [OPEN if played.doubts else (played.winner, *played.faults) for played in game.rounds] == rulings


def test_an_answer_settles_no_other_doubt_and_reopens_a_call_that_it_contradicts():
    unsure = Shout(21, ANA, BOTTLE, doubt="Was it a name?", voice=0)
    events = [*GAME[:3], unsure, Flip(30, DIRECT), Shout(31, ANA, BOTTLE, voice=0), SetWinner(10, BEN)]
    rounds = play(Settings(PLAYERS, Variant.TWO), events).rounds
    assert [(played.winner, played.status) for played in rounds] == [(BEN, "decided"), *[(BEN, "review")] * 2]
