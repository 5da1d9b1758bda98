import pytest

from referee.replay.dispute.sheet import sections_of
from referee.rules import Doubt, Flip, Grab
from tests.replay.games import BOOK, BOTTLE, CARD, commentary_of

MOVED = "the bottle moved"


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        (
            [Grab(2, "Ana", BOTTLE, evidence={"arrived": 1.8, "rivals": {"Ben": 1.9}})],
            {"The hands arrive": (1.65, 1.8, 1.9), "Ana took the bottle ✓": (1.85, 2, 2.15)},
        ),
        (
            [Grab(2, "Ana", BOTTLE, evidence={"rivals": {"Ben": 1.9}})],
            {"Ana took the bottle ✓": (1.85, 2, 2.15), "Ben's hand leaves empty": (2.17, 2.36, 2.55)},
        ),
        (
            [Grab(2, "Ana", BOTTLE, evidence={"rivals": {"Ben": 2.2}})],
            {"Ana took the bottle ✓": (1.85, 2, 2.15), "Ben's hand arrives": (2.05, 2.2, 2.35)},
        ),
        ([Doubt(5, MOVED, 6), Flip(9, CARD), Doubt(10, MOVED, 11)], {"The bottle moved": (5, 5.5, 6)}),
        ([Doubt(1.01, "no grab was seen")], {"The table after the flip": (1.83, 2.67, 3.5)}),
    ],
)
def test_a_sheet_always_has_frames_to_look_at(events, expected):
    commentary = commentary_of(Flip(1, CARD), *events)
    sections = sections_of(commentary, commentary.segments[0], events)
    assert [(m.heading, tuple(round(time, 2) for time in m.times)) for m in sections] == list(expected.items())


def test_every_attempt_has_its_line():
    grabs = [Grab(2 + index / 10, "Ben", BOOK) for index in range(12)]
    commentary = commentary_of(Flip(1, CARD), *grabs, Grab(4, "Ana", BOTTLE))
    *wrong, right = sections_of(commentary, commentary.segments[0], ())
    assert ([section.at for section in wrong], len(right.times)) == ([grab.at for grab in grabs], 3)
