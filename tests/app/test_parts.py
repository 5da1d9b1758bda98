from types import SimpleNamespace

import pytest

from referee.app.judging.parts import PartJudge
from referee.errors import InputError
from referee.pipeline import detection
from referee.pipeline.profile import Profile
from referee.record import Record
from referee.rules import Flip, Grab, Settings
from tests.replay.games import BOTTLE, CARD


@pytest.mark.parametrize(
    ("flip", "grab", "ask", "windows"),
    [
        (1499, 1501, lambda judge: judge.around(1500), [(1492, 1506)]),
        (1490, 1501, lambda judge: judge.around(1500), [(1492, 1506), (1480, 1506)]),
        (1499, 1510, lambda judge: judge.around(1500), [(1492, 1506), (1492, 1520)]),
        (30, 31, lambda judge: judge.through(1), [(0, 24), (0, 48), (0, 96)]),
    ],
)
def test_only_what_is_needed_is_judged(monkeypatch, flip, grab, ask, windows):
    watched, events = [], [Flip(flip, CARD), Grab(grab, "Ana", BOTTLE), Flip(flip + 40, CARD)]

    def watch(path, table, settings, progress, start, end, language, use_answer_prior):
        watched.append((start, end))
        if not any(start <= event.at < end for event in events if isinstance(event, Flip)):
            raise InputError("no game")
        return Record(settings, [event for event in events if start <= event.at < end])

    monkeypatch.setattr(detection, "detect_events", watch)
    ask(PartJudge(SimpleNamespace(path="a", duration=1800), Profile({"Ana": 6, "Ben": 12}), Settings(("Ana", "Ben"))))
    assert watched == windows
