import pytest

from referee.rules import Doubt, Flip, Grab, Release, SetWinner, Shout, View
from referee.rules.events import shifted
from tests.rules.table import ANA, BEN, BOTTLE, EXCLUSION


def events_at(at):
    """One of each kind of event that holds a time, beside numbers that are not times."""
    reach = {"arrived": at, "rivals": {BEN: at + 0.25}, "arrival_error": 0.1, "place": [3, 4], "confidence": 1}
    return [
        Flip(at, EXCLUSION, seen_until=at + 2, evidence={"read_at": at + 0.5}),
        Grab(at, ANA, BOTTLE, until=at + 1, uncertainty=0.05, evidence=reach),
        Grab(at, ANA, BOTTLE),
        Shout(at, ANA, BOTTLE, evidence={"until": at + 0.5, "chance": 0.9}, voice=2),
        Release(at, ANA, BOTTLE),
        Doubt(at, "The cat jumped up.", until=at + 1),
        View(at, {"px_per_mm": 2}),
        SetWinner(at, BEN, note="Closer than it looks"),
    ]


@pytest.mark.parametrize("seconds", [-4, 0, 2.5])
def test_shifting_moves_every_time_and_nothing_else(seconds):
    events = events_at(10)
    assert [vars(shifted(event, seconds)) for event in events] == list(map(vars, events_at(10 + seconds)))
    assert list(map(vars, events)) == list(map(vars, events_at(10)))


def test_a_shifted_time_is_whole_milliseconds_and_never_negative():
    grab = shifted(Grab(0.3, ANA, BOTTLE, evidence={"arrived": 0.05}), -0.1)
    assert (grab.at, grab.evidence) == (0.2, {"arrived": 0})


def test_malformed_evidence_is_not_shifted():
    evidence = {"arrived": "soon", "rivals": [1, 2], "until": None}
    assert shifted(Grab(1, ANA, BOTTLE, evidence=evidence), 5).evidence == evidence
