import csv
import io

import pytest

from referee.record.csv_export import game_csv
from referee.record.statistics import statistics
from referee.rules import Card, Colour, Confirm, Figure, Flip, Grab, Item, Settings, SetWinner, Shout, Void, play

GHOST, BOTTLE, MOUSE, BOOK, _ = Figure
DIRECT = Card(Item(MOUSE, Colour.GREY), Item(BOOK, Colour.RED))
EXCLUSION = Card(Item(GHOST, Colour.BLUE), Item(MOUSE, Colour.RED))
GAME = [
    *(Flip(0, DIRECT), Grab(1, "Ana", MOUSE)),
    *(Flip(10, DIRECT), Grab(10.8, "Ana", MOUSE)),
    *(Flip(20, DIRECT), Grab(23, "Ana", MOUSE)),
    *(Flip(30, EXCLUSION), Grab(31, "Ana", BOOK), Grab(32.5, "Ben", BOTTLE)),
]


def figures(events, **settings):
    return statistics(play(Settings(("Ana", "Ben"), **settings), events))


def test_each_players_times_faults_and_score():
    ana, ben = figures(GAME)["players"]
    assert ana == {
        "name": "Ana",
        "score": 2,
        "wins": 3,
        "faults": 1,
        "cards_paid": 1,
        "direct": {"count": 3, "median": 1.0, "mean": 1.6, "best": 0.8},
        "exclusion": {"count": 0, "median": None, "mean": None, "best": None},
    }
    assert ben["exclusion"]["median"] == 2.5


def test_the_timeline_starts_from_the_starting_scores_and_skips_void_rounds():
    timeline = figures([*GAME, Void(10)], starting_scores={"Ben": 5})["timeline"]
    points = [(point["round"], point["at"], *point["scores"].values()) for point in timeline]
    assert points == [(0, 0, 0, 5), (1, 0, 1, 5), (2, 20, 2, 5), (3, 30, 1, 7)]


@pytest.mark.parametrize(
    ("events", "variant", "times"),
    [
        ([Grab(1, "Ana", BOOK), Grab(2, "Ana", MOUSE)], "1", [2, None]),
        ([Shout(1, "Ana", MOUSE), Shout(1.2, "Ben", MOUSE)], "2", [1, 1.2]),
        ([Grab(1, "Ana", MOUSE), Shout(1.2, "Ben", MOUSE)], "2", [None, 1.2]),
        ([Grab(1, "Ana", MOUSE, doubt="hidden")], "1", [None, None]),
        ([Grab(1, "Ana", MOUSE, doubt="hidden"), Confirm(0)], "1", [1, None]),
        ([Grab(1, "Ana", MOUSE, doubt="hidden"), SetWinner(0, "Ana")], "1", [1, None]),
        ([Grab(1, "Ana", MOUSE), SetWinner(0, "Ben")], "1", [None, None]),
        ([], "1", [None, None]),
    ],
)
def test_only_right_answers_that_can_be_trusted_are_timed(events, variant, times):
    assert [p["direct"]["best"] for p in figures([Flip(0, DIRECT), *events], variant=variant)["players"]] == times


def rows(players, events):
    return list(csv.DictReader(io.StringIO(game_csv(play(Settings(players), events)).decode("utf-8-sig"))))


def test_the_csv_has_a_row_for_each_player_in_each_round():
    *_, ana, ben = table = rows(("Ana", "Ben"), GAME)
    assert len(table) == 8
    assert "|".join(ana.values()) == "4|30|blue ghost, red mouse|exclusion|bottle|decided|Ana||0|1|1|2"
    assert (ben["reaction_s"], ben["won"]) == ("2.5", "1")


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        *((name, f"'{name}") for name in ("=1+1", "+1", "-1", "@A1", " =1+1", "\uff1d1+1")),
        ("a;=1+1", "a;'=1+1"),
        *((name, name) for name in ("<b>x</b>", "Chloé", 'Ana "A", Jr', "Marie-Jo")),
    ],
)
def test_a_name_stays_text_in_the_csv(name, cell):
    assert rows((name, "Ben"), [Flip(0, None)])[0]["player"] == cell


def test_a_card_that_was_lying_there_is_won_but_not_timed():
    events = [Flip(0, DIRECT, flip_seen=False), Grab(0.3, "Ana", MOUSE)]
    ana, _ = figures(events)["players"]
    row, _ = rows(("Ana", "Ben"), events)
    assert (ana["wins"], ana["direct"]["count"]) == (1, 0)
    assert (row["won"], row["flipped_at"], row["reaction_s"]) == ("1", "", "")
