import pytest

from referee.rules import (
    AddRound,
    Confirm,
    Flip,
    Grab,
    SetCard,
    SetFaults,
    Settings,
    SetWinner,
    Shout,
    Undo,
    Void,
    play,
)
from tests.rules.table import ANA, BEN, BOOK, BOTTLE, CY, DIRECT, EXCLUSION, PLAYERS, card, one_round

ASKS_FOR_BOOK = card("blue book, red ghost")
SEEN = [
    Flip(1, EXCLUSION, doubt="The card was blurred."),
    Grab(1.9, CY, BOOK),
    Grab(2, BEN, BOTTLE),
    Grab(6, ANA, BOTTLE),
    Flip(10, DIRECT),
    Grab(11, BEN, BOOK),
    Grab(12, CY, BOTTLE),
]


def corrected(*corrections):
    return play(Settings(PLAYERS), [*SEEN, *corrections])


@pytest.mark.parametrize(
    ("corrections", "winner", "faults", "status", "scores"),
    [
        ([], BEN, (CY,), "review", [0, 0, 2]),
        ([Confirm(1)], BEN, (CY,), "decided", [0, 0, 2]),
        ([Confirm(1.05)], BEN, (CY,), "decided", [0, 0, 2]),
        ([Confirm(3)], BEN, (CY,), "review", [0, 0, 2]),
        ([SetCard(1, ASKS_FOR_BOOK)], CY, (BEN,), "decided", [0, 0, 2]),
        ([SetWinner(1, ANA)], ANA, (CY,), "decided", [1, 0, 1]),
        ([SetWinner(1, None)], None, (CY,), "decided", [0, 0, 1]),
        ([SetFaults(1, ())], BEN, (), "decided", [0, 0, 2]),
        ([SetFaults(1, (BEN, ANA))], BEN, (ANA, BEN), "decided", [0, 0, 2]),
        ([SetWinner(1, ANA), SetCard(1, ASKS_FOR_BOOK)], ANA, (BEN,), "decided", [1, 0, 1]),
        ([SetWinner(1, ANA), SetWinner(1, CY), Confirm(10), Undo(1)], ANA, (CY,), "decided", [1, 0, 1]),
    ],
)
def test_a_correction_changes_its_round_and_the_scores_follow(corrections, winner, faults, status, scores):
    game = corrected(*corrections)
    first = game.rounds[0]
    assert (first.winner, first.faults, first.status) == (winner, faults, status)
    assert list(game.scores.values()) == scores
    assert game.rounds[1].flipper == (winner or ANA)


@pytest.mark.parametrize(
    "correction", [Confirm(1), SetCard(1, DIRECT), SetWinner(1, ANA), SetFaults(1, ()), Void(1), AddRound(5, DIRECT)]
)
def test_undo_restores_the_game(correction):
    assert corrected(correction) != corrected()
    assert corrected(correction, Undo(correction.at), Undo(correction.at)) == corrected()


def test_the_cameras_call_stays_visible():
    first, second = corrected(SetWinner(1, ANA)).rounds
    assert (first.corrections, first.camera_call) == ((SetWinner(1, ANA),), corrected().rounds[0])
    assert first.reason.startswith("By a correction, Ana wins")
    assert (second.corrections, second.camera_call) == ((), None)


def test_a_void_round_is_set_aside_and_the_rest_renumbered():
    game = corrected(Void(1))
    assert [(r.number, r.revealed_at) for r in game.rounds] == [(1, 10)]
    assert [(r.winner, r.camera_call.winner) for r in game.voided] == [(None, BEN)]
    assert game.pile == 59


def test_an_added_round_takes_the_attempts_that_follow_it():
    game = corrected(AddRound(5, DIRECT), Confirm(10))
    assert [(r.number, r.winner) for r in game.rounds] == [(1, BEN), (2, ANA), (3, CY)]
    assert (game.rounds[1].status, game.rounds[1].camera_call) == ("decided", None)
    assert game.rounds[2].corrections == (Confirm(10),)


def test_an_added_round_that_is_voided_gives_its_attempts_back():
    game = corrected(AddRound(1.5), Void(1.5))
    assert (game.rounds, game.scores) == (corrected().rounds, corrected().scores)
    assert [(r.revealed_at, r.attempts) for r in game.voided] == [(1.5, ())]


def test_an_added_round_with_no_card_waits_for_its_winner():
    assert corrected(AddRound(20)).rounds[2].status == "review"
    added = corrected(AddRound(20), SetWinner(20, ANA)).rounds[2]
    assert (added.winner, added.status) == (ANA, "decided")


def test_adding_a_round_that_was_seen_does_not_double_it():
    assert [r.card for r in corrected(AddRound(1.02, ASKS_FOR_BOOK)).rounds] == [ASKS_FOR_BOOK, DIRECT]


def test_setting_the_card_leaves_doubts_about_the_grab():
    assert one_round([Grab(2, BEN, BOTTLE, doubt="Whose hand?"), SetCard(1, DIRECT)]).doubts == ("Whose hand?",)


def test_in_variant_2_the_faults_decide_whether_the_right_player_wins():
    call = Shout(2, BEN, BOTTLE)
    assert one_round([call, SetFaults(1, (BEN,))], DIRECT, variant="2").winner is None
    assert one_round([call, Grab(2.1, BEN, BOTTLE), SetFaults(1, ())], DIRECT, variant="2").winner == BEN
