import copy
import json
import pickle

import numpy as np
import pytest

from referee.rules import Cause, Grab, Reason, Shout, Variant
from referee.rules.reasons import rename_players
from tests.rules.table import ANA, BEN, BOOK, BOTTLE, CY, DIRECT, REASONS, example, one_round

WHO_TOOK = Reason(Cause.WHO_TOOK, figure=BOOK, players=(ANA, BEN))


def test_a_reason_is_its_sentence():
    assert WHO_TOOK == "Ana or Ben may have taken the book."
    assert json.dumps(WHO_TOOK) == '"Ana or Ben may have taken the book."'
    assert (WHO_TOOK.cause, WHO_TOOK.details) == (Cause.WHO_TOOK, {"figure": "book", "players": [ANA, BEN]})
    assert json.dumps(Reason(Cause.NO_PICTURE, seconds=np.float32(1.5)).details) == '{"seconds": 1.5}'


def test_every_cause_has_a_sentence_of_its_own():
    assert len(set(REASONS)) == len(Cause)


@pytest.mark.parametrize("again", [copy.copy, copy.deepcopy, lambda reason: pickle.loads(pickle.dumps(reason))])
def test_a_copy_keeps_the_cause_and_the_details(again):
    assert (again(WHO_TOOK), vars(again(WHO_TOOK))) == (WHO_TOOK, vars(WHO_TOOK))


def test_players_are_renamed_in_the_details_alone():
    assert rename_players(WHO_TOOK, {ANA: BEN, BEN: "{book}"}) == "Ben or {book} may have taken the book."
    assert rename_players(WHO_TOOK, {ANA: BEN, "book": CY}).details == {"figure": "book", "players": [BEN]}
    assert rename_players(example(Cause.VOICES_ALIKE), {ANA: CY, BEN: ANA}).startswith("Cy and Ana sound alike")
    assert rename_players("Ana sneezed.", {ANA: CY}) == "Ana sneezed."


@pytest.mark.parametrize(
    ("events", "cause", "details"),
    [
        ([Shout(2, ANA, BOTTLE, 0.1), Shout(2.05, BEN, BOTTLE)], Cause.WHO_WAS_FIRST, {"players": [ANA, BEN]}),
        ([Shout(1.02, ANA, BOTTLE, 0.1)], Cause.SHOUT_MAYBE_OUTSIDE, {"player": ANA, "figure": "bottle"}),
        ([Grab(1.02, BEN, BOOK, uncertainty=0.1)], Cause.GRAB_MAYBE_OUTSIDE, {"player": BEN, "figure": "book"}),
        ([Grab(0.5, BEN, BOTTLE, until=2)], Cause.ANSWER_MISSING, {"figure": "bottle"}),
    ],
)
def test_the_rules_give_their_causes(events, cause, details):
    [doubt] = one_round(events, DIRECT, variant=Variant.TWO).doubts
    assert (doubt.cause, doubt.details) == (cause, details)
