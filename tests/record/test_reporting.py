import json

import numpy as np
import pytest

from referee.record import report
from referee.rules import Flip, Grab, SetFaults, Settings, SetWinner, Void, play
from tests.rules.table import ANA, BEN, BOOK, BOTTLE, EXCLUSION

SETTINGS = Settings((ANA, BEN), starting_scores={BEN: 1})
EVENTS = [Flip(3.18004, EXCLUSION), Grab(4.2104, BEN, BOOK), Grab(4.41, ANA, BOTTLE)]


def test_the_report():
    result = json.loads(json.dumps(report(play(SETTINGS, EVENTS))))
    expected = {
        "number": 1,
        "revealed_at": 3.18,
        "card": [{"shape": "ghost", "colour": "blue"}, {"shape": "mouse", "colour": "red"}],
        "answer": "bottle",
        "attempts": [
            {"player": BEN, "action": "grab", "figure": "book", "at": 4.21},
            {"player": ANA, "action": "grab", "figure": "bottle", "at": 4.41},
        ],
        "winner": ANA,
        "faults": [BEN],
        "payments": [{"from": BEN, "to": ANA}],
        "status": "decided",
    }
    assert {key: result["rounds"][0][key] for key in expected} == expected
    assert (result["players"], result["scores"]) == ([ANA, BEN], {ANA: 2, BEN: 0})
    assert (result["pile"], result["next_flipper"], result["over"]) == (58, ANA, False)


def test_corrections_are_reported_beside_the_cameras_call():
    result = report(play(SETTINGS, [*EVENTS, Flip(9, None), Void(9), SetWinner(3.18, BEN)]))
    [first], [void] = result["rounds"], result["voided"]
    assert (first["winner"], first["camera_call"]["winner"]) == (BEN, ANA)
    assert first["corrections"] == [{"type": "set_winner", "at": 3.18, "player": BEN}]
    assert (void["number"], void["card"], void["answer"]) == (None, None, None)


@pytest.mark.parametrize(
    ("ends_at", "corrections", "cut_short"),
    [
        (4.66, [], True),
        (np.float64(4.66), [], True),
        (4.91, [], False),
        (None, [], False),
        (4.66, [SetFaults(3.18, (BEN,))], False),
    ],
)
def test_an_answer_stands_when_the_footage_ends_before_the_close(ends_at, corrections, cut_short):
    events = [Flip(3.18, EXCLUSION, seen_until=ends_at), *EVENTS[1:], *corrections]
    [played] = report(play(SETTINGS, events))["rounds"]
    assert (played["winner"], played["status"], played.get("cut_short", False)) == (ANA, "decided", cut_short)
    assert ("late faults could not be seen" in played["reason"]) == cut_short
