import pytest

from referee.errors import InputError
from referee.rules import Cause, Flip, Grab, SetFaults, Settings, Shout, play
from tests.rules.table import ANA, BEN, BOOK, BOTTLE, DIRECT, EXCLUSION, PLAYERS, one_round

WAITS = {"waits": {BEN: 1.5}}


@pytest.mark.parametrize(
    ("events", "winner", "faults"),
    [
        ([Grab(2.5, BEN, BOTTLE)], BEN, ()),
        ([Grab(1.2, ANA, BOTTLE)], ANA, ()),
        ([Grab(2.49, BEN, BOTTLE)], None, (BEN,)),
        ([Grab(2, BEN, BOTTLE), Grab(4, ANA, BOTTLE)], ANA, (BEN,)),
        ([Grab(2, BEN, BOOK), Grab(4, BEN, BOTTLE)], None, (BEN,)),
        ([Grab(2, ANA, BOTTLE), Grab(2.2, BEN, BOTTLE)], ANA, (BEN,)),
        ([Grab(1.5, ANA, BOTTLE), Grab(2.2, BEN, BOOK)], ANA, ()),
    ],
)
def test_an_attempt_before_the_wait_is_a_fault_and_cannot_win(events, winner, faults):
    played = one_round(events, **WAITS)
    assert (played.winner, played.faults, played.early, played.status) == (winner, faults, set(faults), "decided")


def test_an_early_shout_pays_the_winner():
    shouts = [Shout(2, BEN, BOTTLE), Shout(3, ANA, BOTTLE)]
    played = one_round(shouts, DIRECT, variant="2", starting_scores={BEN: 1}, **WAITS)
    assert played.reason.endswith('Ben shouted "bottle" before their wait was over, and pays a card to Ana.')


@pytest.mark.parametrize(("at", "doubted"), [(2.4, False), (2.46, True), (2.54, True), (2.6, False)])
def test_a_wait_that_the_camera_cannot_time_is_asked_about(at, doubted):
    doubts = one_round([Grab(at, BEN, BOTTLE, uncertainty=0.03)], **WAITS).doubts
    assert [doubt.cause for doubt in doubts] == [Cause.MAYBE_EARLY] * doubted


@pytest.mark.parametrize(("at", "status"), [(2, "review"), (3, "decided")])
def test_nobody_is_accused_if_the_flip_was_not_seen(at, status):
    [played] = play(Settings(PLAYERS, **WAITS), [Flip(1, EXCLUSION, flip_seen=False), Grab(at, BEN, BOTTLE)]).rounds
    assert (played.winner, played.faults, played.status) == (BEN, (), status)


@pytest.mark.parametrize(("at", "faults", "winner"), [(2.48, (), BEN), (2.52, (BEN,), None)])
def test_the_players_say_whether_somebody_waited(at, faults, winner):
    played = one_round([Grab(at, BEN, BOTTLE, uncertainty=0.03), SetFaults(1, faults)], **WAITS)
    assert (played.winner, played.faults, played.status) == (winner, faults, "decided")


@pytest.mark.parametrize("waits", [{BEN: -1}, {BEN: 1500}, {BEN: float("nan")}, {"Zoe": 1}])
def test_a_wait_that_cannot_be_meant_is_refused(waits):
    with pytest.raises(InputError, match=r"Give 0 to 30 seconds|not a player"):
        Settings(PLAYERS, waits=waits)
