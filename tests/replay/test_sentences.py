import pytest

from referee.rules import Cause, Doubt, Flip, Grab, Reason, SetWinner
from tests.replay.games import BOOK, BOTTLE, CARD, commentary_of

WON, PAID = Grab(2, "Ana", BOTTLE), Grab(2.2, "Ben", BOOK)
PENALTY, WHO = "A penalty is in doubt", ("The answer is the bottle", "The frames cannot tell who won")


def doubt(cause, figure, **details):
    return Doubt(2.1, Reason(cause, figure=figure, **details))


@pytest.mark.parametrize(
    ("events", "rules", "heading"),
    [
        ([WON, PAID], {}, ("Ana wins the card", "")),
        ([WON, Grab(2.49, "Ben", BOOK, uncertainty=0.05)], {}, ("Ana wins the card", PENALTY)),
        ([WON, PAID, doubt(Cause.MAYBE_KNOCKED, BOOK)], {}, ("Ana wins the card", PENALTY)),
        ([WON, PAID, doubt(Cause.WHO_TOOK, BOOK, players=["Ben", "Ana"])], {}, ("Ana took the bottle first", PENALTY)),
        ([WON, doubt(Cause.MAYBE_TAKEN, BOOK)], {}, ("Ana took the bottle first", PENALTY)),
        ([WON, doubt(Cause.MAYBE_TAKEN, BOOK)], {"one_try": True}, WHO),
        ([WON, doubt(Cause.WHO_TOOK, BOTTLE, players=["Ben", "Ana"])], {}, WHO),
        ([Grab(2, "Ana", BOTTLE, evidence={"confidence": 0.8}), PAID, doubt(Cause.MAYBE_KNOCKED, BOOK)], {}, WHO),
        ([WON, PAID, doubt(Cause.MAYBE_KNOCKED, BOOK), Doubt(2, "The cat jumped up.")], {}, WHO),
        ([WON, Doubt(2, Reason(Cause.CARD_HARD_TO_READ))], {}, ("", "The card is in doubt")),
    ],
)
def test_the_heading_says_what_is_sure_and_then_what_is_not(events, rules, heading):
    commentary = commentary_of(Flip(1, CARD), *events, **rules)
    assert commentary.words.heading(commentary.game.rounds[0]) == heading


def test_an_overruled_grab_loses_its_tick_and_the_note_is_shown():
    commentary = commentary_of(Flip(1, CARD), WON, SetWinner(1, "Ben", note="She knocked it {over}"))
    assert commentary.at(2.1).headline == "Ana took the bottle (overruled)"
    assert 'The camera had given it to Ana. Their note: "She knocked it {over}"' in commentary.at(9).detail


@pytest.mark.parametrize(
    ("error", "text"),
    [(0.08, "Ana's hand got there before Ben's, by 200 ms, give or take 80."), (0.86, "Ben's hand was there too.")],
)
def test_a_margin_is_stated_only_where_it_was_measured(error, text):
    raced = Grab(2, "Ana", BOTTLE, evidence={"arrived": 1.9, "rivals": {"Ben": 2.1}, "arrival_error": error})
    assert str(commentary_of(Flip(1, CARD), raced).segments[0].margin).endswith(text)
