"""An answer to "Who shouted first?" says only that, and the rules decide."""

import pytest

from referee.rules import Cause, Doubt, Figure, Flip, Grab, Reason, SetShouter, Settings, Shout, Undo, play
from tests.rules.table import EXCLUSION, card

#: In variant 2, the first card asks for a shout of "mouse", and the second for a grab of the bottle.
MOUSE, BOTTLE = card("grey mouse, red book"), EXCLUSION
SETTINGS = Settings(("Ana", "Ben", "Cleo"), "2")
WHOSE = Reason(Cause.WHOSE_VOICE, figure=Figure.MOUSE)
FIRST = Reason(Cause.WHO_SHOUTED_FIRST, figure=Figure.MOUSE, players=["Ana", "Ben"])
WORD = Reason(Cause.WHICH_WORD, player="Ana", figure=Figure.MOUSE, other_figure=Figure.BOOK)
UNHEARD = Doubt(1.1, Reason(Cause.NO_SHOUT))


def shout(at, player, figure="mouse", doubt=None):
    return Shout(at, player, Figure(figure), doubt=doubt)


@pytest.mark.parametrize(
    ("card", "seen", "answer", "ruling"),
    [
        (MOUSE, [shout(2, "Ana", "book", WHOSE), shout(2.8, "Ben")], "Cleo", ("Ben", ("Cleo",), "decided")),
        (MOUSE, [shout(2, "Ana", doubt=WHOSE), Grab(2.15, "Ben", Figure.MOUSE)], "Ben", (None, ("Ben",), "decided")),
        (MOUSE, [shout(2, "Ana", doubt=FIRST), shout(2.05, "Ben", doubt=FIRST)], "Ben", ("Ben", (), "decided")),
        (MOUSE, [shout(2, "Ana", "book", FIRST), shout(2.05, "Ben")], "Ben", ("Ben", ("Ana",), "review")),
        (MOUSE, [shout(2, "Ana", "book", WHOSE), shout(2.8, "Ben", doubt=WHOSE)], "Ben", ("Ana", ("Ben",), "decided")),
        (MOUSE, [shout(2, "Ana", doubt=WHOSE)], None, (None, (), "decided")),
        (MOUSE, [shout(2, "Ana", doubt=WORD)], "Ben", ("Ben", (), "review")),
        (MOUSE, [UNHEARD, Grab(2, "Ana", Figure.MOUSE)], "Ben", ("Ben", ("Ana",), "decided")),
        (MOUSE, [UNHEARD, shout(2, "Ana", "book")], "Ana", (None, ("Ana",), "review")),
        (BOTTLE, [shout(2, "Ana", doubt=WHOSE), Grab(3, "Ana", Figure.BOTTLE)], "Ben", ("Ana", ("Ben",), "decided")),
        (BOTTLE, [shout(2, "Ben", doubt=WHOSE), Grab(3, "Ana", Figure.BOTTLE)], "Ana", (None, ("Ana",), "decided")),
    ],
)
def test_the_rules_decide_from_who_shouted(card, seen, answer, ruling):
    events = [Flip(1, card), *seen]
    [played] = play(SETTINGS, [*events, SetShouter(1, answer)]).rounds
    assert (played.winner, played.faults, played.status) == ruling
    assert play(SETTINGS, [*events, SetShouter(1, answer), Undo(1)]) == play(SETTINGS, events)
