import pytest

from referee.rules import Flip, Grab, Shout
from tests.replay.games import BOOK, BOTTLE, CARD, SHOUTED, commentary_of


def raced(rival_at, uncertainty=0.0, arrived=1.85):
    return Grab(2, "Ana", BOTTLE, uncertainty=uncertainty, evidence={"arrived": arrived, "rivals": {"Ben": rival_at}})


FIRST, KEPT = "Ana's hand got there before Ben's, by", "Ana came away with the bottle"
UNCLEAR = "The frames cannot tell whether Ana or Ben was first"


@pytest.mark.parametrize(
    ("attempts", "rate", "text"),
    [
        ([raced(1.93)], 30, f"{FIRST} 80 ms, give or take 33."),
        ([raced(1.93)], 60, f"{FIRST} 80 ms, give or take 17."),
        ([raced(2.13, 0.05)], 60, f"{FIRST} 280 ms, give or take 100."),
        ([raced(1.8, 0.1)], 30, f"{KEPT}. Ben's hand got there at the same moment, give or take 200 ms."),
        ([raced(1.5)], 30, f"{KEPT}, though Ben's hand got there first, by 350 ms, give or take 33."),
        ([raced(1.93, arrived=None)], 30, f"{KEPT}. Ben's hand was there too."),
        ([raced(2.13, arrived=None)], 30, "Ana by at least 130 ms, give or take 33."),
        ([Grab(2, "Ana", BOTTLE), Grab(2.02, "Ben", BOTTLE)], 30, f"{UNCLEAR}: 20 ms apart, give or take 33."),
        ([raced(1.86), Grab(2.1, "Ben", BOTTLE)], 30, "Ana by 100 ms, give or take 33."),
        ([raced(2.3), Grab(2.1, "Chloé", BOOK)], 30, f"{FIRST} 450 ms, give or take 33."),
        ([raced(9), Grab(2.01, "Ben", BOOK)], 30, "Ana took the bottle. Ben took the book at the same moment."),
        ([raced(9)], 30, "None"),
        (
            [raced(1.8), Grab(1.6, "Ben", BOOK)],
            30,
            "Ben took the book. Ana took the bottle 400 ms later, give or take 33.",
        ),
        (
            [raced(1.9), Grab(2.1, "Ben", BOOK)],
            30,
            "Ana took the bottle. Ben took the book 100 ms later, give or take 33.",
        ),
        ([Grab(2, "Ben", BOOK)], 30, "None"),
    ],
)
def test_margins(attempts, rate, text):
    assert str(commentary_of(Flip(1, CARD), *attempts, rate=rate).segments[0].margin) == text


@pytest.mark.parametrize(
    ("rival", "text"),
    [
        (Shout(2.03, "Ben", BOOK), "Ana's shout by 30 ms, give or take 20."),
        (Shout(2.03, "Ben", BOOK, 0.04), f"{UNCLEAR.replace('frames', 'sound')}: 30 ms apart, give or take 50."),
        (Shout(1.5, "Ben", BOTTLE), 'Ben shouted "bottle". Ana shouted "book" 500 ms later, give or take 20.'),
        (Grab(1.5, "Ben", BOOK), 'Ben took the book. Ana shouted "book" 500 ms later, give or take 27.'),
    ],
)
def test_shouts_are_not_timed_by_frames(rival, text):
    assert str(commentary_of(Flip(1, SHOUTED), Shout(2, "Ana", BOOK), rival, variant="2").segments[0].margin) == text
