import pytest

from referee.rules import Flip, Grab, Shout
from tests.replay.games import BOOK, BOTTLE, CARD, SHOUTED, story_of


def raced(rival_at, uncertainty=0.0):
    return Grab(2, "Ana", BOTTLE, uncertainty=uncertainty, evidence={"rivals": {"Ben": rival_at}})


UNCLEAR = "The frames cannot tell whether Ana or Ben was first"


@pytest.mark.parametrize(
    ("attempts", "rate", "text"),
    [
        ([raced(2.13)], 30, "Ana by 130 ms, give or take 33."),
        ([raced(2.13)], 60, "Ana by 130 ms, give or take 17."),
        ([raced(2.13, 0.05)], 60, "Ana by 130 ms, give or take 100."),
        ([raced(2.13, 0.1)], 30, f"{UNCLEAR}: 130 ms apart, give or take 200. Ana came away with the bottle."),
        ([raced(1.8)], 30, "Ben reached the bottle 200 ms earlier, give or take 33, but Ana came away with it."),
        ([Grab(2, "Ana", BOTTLE), Grab(2.02, "Ben", BOTTLE)], 30, f"{UNCLEAR}: 20 ms apart, give or take 33."),
        ([Grab(2, "Ana", BOTTLE), Grab(1.7, "Ben", BOOK)], 30, "Ben took the book 300 ms earlier, give or take 33."),
        ([raced(2.3), Grab(2.1, "Chloé", BOOK)], 30, "Ana by 300 ms, give or take 33."),
        ([Grab(2, "Ana", BOTTLE), Grab(2.01, "Ben", BOOK)], 30, "Ben took the book at the same moment."),
        ([raced(9)], 30, "None"),
        ([raced(1.8), Grab(1.6, "Ben", BOOK)], 30, "Ben took the book 400 ms earlier, give or take 33."),
        ([Grab(2, "Ben", BOOK)], 30, "None"),
    ],
)
def test_margins(attempts, rate, text):
    assert str(story_of(Flip(1, CARD), *attempts, rate=rate).chapters[0].margin) == text


@pytest.mark.parametrize(
    ("rival", "text"),
    [
        (Shout(2.03, "Ben", BOOK), "Ana's shout by 30 ms, give or take 20."),
        (Shout(2.03, "Ben", BOOK, 0.04), f"{UNCLEAR.replace('frames', 'sound')}: 30 ms apart, give or take 50."),
        (Shout(1.5, "Ben", BOTTLE), 'Ben shouted "bottle" 500 ms earlier, give or take 20.'),
        (Grab(1.5, "Ben", BOOK), "Ben took the book 500 ms earlier, give or take 27."),
    ],
)
def test_shouts_are_not_timed_by_frames(rival, text):
    assert str(story_of(Flip(1, SHOUTED), Shout(2, "Ana", BOOK), rival, variant="2").chapters[0].margin) == text
