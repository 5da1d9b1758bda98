import pytest

from referee.replay.moments import moments_of
from referee.rules import Doubt, Flip, Grab
from tests.replay.games import BOTTLE, CARD, story_of

MOVED = "the bottle moved"


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        (
            [Grab(2, "Ana", BOTTLE, evidence={"rivals": {"Ben": 1.9}})],
            {"Ben's hand arrives": (1.75, 1.9, 2.05), "Ana took the bottle ✓": (1.85, 2, 2.15)},
        ),
        ([Doubt(5, MOVED, 6), Flip(9, CARD), Doubt(10, MOVED, 11)], {"The bottle moved": (5, 5.5, 6)}),
        ([Doubt(1.01, "no grab was seen")], {"The table after the flip": (1.83, 2.67, 3.5)}),
    ],
)
def test_a_sheet_always_has_frames_to_look_at(events, expected):
    story = story_of(Flip(1, CARD), *events)
    moments = moments_of(story.chapters[0], story.settings, events)
    assert [(m.heading, tuple(round(time, 2) for time in m.times)) for m in moments] == list(expected.items())
