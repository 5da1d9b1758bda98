import pytest

from referee.errors import InputError
from referee.replay.video import closest, parse_rounds
from referee.rules import Flip, Grab
from tests.replay.games import BOOK, BOTTLE, CARD, commentary_of


def race(at, by):
    return Flip(at, CARD), Grab(at + 1, "Ana", BOTTLE, evidence={"rivals": {"Ben": at + 1 + by}})


@pytest.mark.parametrize(("text", "numbers"), [("3", [3]), ("7, 2 - 4,3,", [7, 2, 3, 4]), ("1 2", [1, 2])])
def test_lists_of_rounds(text, numbers):
    assert parse_rounds(text) == numbers


@pytest.mark.parametrize("text", ["", "0", "4-2", "-1", "two", "1.5"])
def test_bad_lists_of_rounds(text):
    with pytest.raises(InputError, match="2,5-7"):
        parse_rounds(text)


def test_races_come_first_in_the_highlights():
    wrong = Flip(20, CARD), Grab(21, "Ana", BOTTLE), Grab(21.01, "Ben", BOOK)
    commentary = commentary_of(*race(1, 0.3), *race(10, -0.1), *wrong, Flip(30, CARD), Grab(31, "Ana", BOTTLE))
    assert [segment.played.number for segment in closest(commentary.segments, 9)] == [2, 1, 3]
