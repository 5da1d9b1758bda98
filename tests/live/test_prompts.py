import pytest

from referee.live.game.prompts import asks_who_shouted
from referee.rules import Cause, Doubt, Shout, Variant
from tests.rules.table import ANA, BOTTLE, DIRECT, EXCLUSION, example, one_round


@pytest.mark.parametrize(
    ("event", "card", "asked"),
    [
        (Doubt(2, example(Cause.MAYBE_SHOUTED)), DIRECT, "first"),
        (Doubt(2, example(Cause.NO_SOUND)), EXCLUSION, "instead"),
        (Doubt(2, example(Cause.WHO_TOOK, player="the voice")), DIRECT, None),
        (Shout(2, ANA, BOTTLE, doubt="War das Ana?"), DIRECT, "first"),
        (Doubt(2, "The cat jumped up."), DIRECT, None),
    ],
)
def test_who_shouted_is_asked_only_if_every_doubt_is_about_sound(event, card, asked):
    assert asks_who_shouted(one_round([event], card, variant=Variant.TWO), Variant.TWO) == asked
