from types import SimpleNamespace

import pytest

from referee.app.judging.parts import PartJudge
from referee.errors import InputError
from referee.pipeline import detection as watching
from referee.pipeline.profile import Profile
from referee.record import Record
from referee.replay.video.selection import closest, parse_rounds
from referee.rules import Flip, Grab, Settings
from referee.rules.lookup import choose_round
from tests.replay.games import BOOK, BOTTLE, CARD, story_of


def race(at, by):
    return Flip(at, CARD), Grab(at + 1, "Ana", BOTTLE, evidence={"rivals": {"Ben": at + 1 + by}})


@pytest.mark.parametrize(("time", "number"), [(6, 1), (11, 1), (14, 1), (16, 2), (17.4, 2), (17.6, 3), (50, 3)])
def test_the_round_at_a_time(time, number):
    story = story_of(*race(10, 0.1), *race(16.5, 0.1), *race(18.2, 0.1))
    assert choose_round(story.game, time=time).number == number


@pytest.mark.parametrize("time", [4, 51])
def test_a_time_far_from_any_round(time):
    with pytest.raises(InputError, match="No round is played"):
        choose_round(story_of(*race(10, 0.1)).game, time=time)


@pytest.mark.parametrize(("text", "numbers"), [("3", [3]), ("7, 2 - 4,3,", [7, 2, 3, 4]), ("1 2", [1, 2])])
def test_lists_of_rounds(text, numbers):
    assert parse_rounds(text) == numbers


@pytest.mark.parametrize("text", ["", "0", "4-2", "-1", "two", "1.5"])
def test_bad_lists_of_rounds(text):
    with pytest.raises(InputError, match="2,5-7"):
        parse_rounds(text)


def test_races_come_first_in_the_reel():
    wrong = Flip(20, CARD), Grab(21, "Ana", BOTTLE), Grab(21.01, "Ben", BOOK)
    story = story_of(*race(1, 0.3), *race(10, -0.1), *wrong, Flip(30, CARD), Grab(31, "Ana", BOTTLE))
    assert [chapter.played.number for chapter in closest(story.chapters, 9)] == [2, 1, 3]


@pytest.mark.parametrize(
    ("flip", "grab", "ask", "windows"),
    [
        (1499, 1501, lambda excerpts: excerpts.around(1500), [(1492, 1506)]),
        (1490, 1501, lambda excerpts: excerpts.around(1500), [(1492, 1506), (1480, 1506)]),
        (1499, 1510, lambda excerpts: excerpts.around(1500), [(1492, 1506), (1492, 1520)]),
        (30, 31, lambda excerpts: excerpts.through(1), [(0, 24), (0, 48), (0, 96)]),
    ],
)
def test_only_what_is_needed_is_judged(monkeypatch, flip, grab, ask, windows):
    watched, events = [], [Flip(flip, CARD), Grab(grab, "Ana", BOTTLE), Flip(flip + 40, CARD)]

    def watch(path, table, settings, progress, start, end, language, heed_answers):
        watched.append((start, end))
        if not any(start <= event.at < end for event in events if isinstance(event, Flip)):
            raise InputError("no game")
        return Record(settings, [event for event in events if start <= event.at < end])

    monkeypatch.setattr(watching, "watch", watch)
    ask(PartJudge(SimpleNamespace(path="a", duration=1800), Profile({"Ana": 6, "Ben": 12}), Settings(("Ana", "Ben"))))
    assert watched == windows
