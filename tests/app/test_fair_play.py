"""Waits from the league, practice, and a row for each attempt."""

import csv
from datetime import datetime

import pytest

import referee
from referee.app.library.league import kept_league, league_attempts, paces
from referee.record import Record, read_record, write_record
from referee.rules import Flip, Grab, Settings
from referee.storage.outputs import games_folder
from tests.cli.running import referee as run
from tests.rules.table import BOOK, BOTTLE, DIRECT, EXCLUSION

pytestmark = pytest.mark.usefixtures("library_folder")


def keep(name, times, day=1, **rules):
    """A game in which each player is right in three rounds, after their time."""
    players = [player for player in times for _ in range(3)]
    events = [e for n, p in enumerate(players) for e in (Flip(10 * n, EXCLUSION), Grab(10 * n + times[p], p, BOTTLE))]
    record = Record(Settings(tuple(times), **rules), events, date=datetime(2024, 3, day).isoformat())
    write_record(games_folder() / f"{name}.jsonl", record)


def test_the_quick_players_wait_for_the_slowest():
    keep("free", {"Ana": 1, "Ben": 2.8, "Kid": 3})
    keep("waited", {"Ana": 4, "Kid": 3}, day=2, waits={"Ana": 3.5})
    assert paces(["ana", "Ben", "Kid", "Guest"])["waits"] == {"ana": 2.6}
    assert paces(["Ana", "Guest"])["waits"] == {}


def test_practice_gives_times_but_no_wins():
    keep("game", {"Ana": 1, "Kid": 3})
    keep("alone", {"Kid": 2}, day=2)
    kid = kept_league(more=True)["players"][1]
    assert [kid[key] for key in ("games", "games_won", "wins", "score")] == [1, 1, 3, 3]
    assert (kid["exclusion"]["count"], paces(["Kid"])["best"]) == (6, {"Kid": {"direct": None, "exclusion": 2}})
    [alone] = referee.statistics(games_folder() / "alone.jsonl")["players"]
    assert (alone["games_won"], alone["score"]) == (0, 3)
    assert [len(league_attempts(span).splitlines()) for span in ("all", "evening")] == [10, 4]


def test_a_row_for_each_attempt(tmp_path):
    events = [
        *(
            Flip(1, EXCLUSION),
            Grab(2, "Ben", BOTTLE),
            Grab(2.2, "=Ana", BOOK),
            Grab(3, "=Ana", BOTTLE, uncertainty=0.03),
        ),
        *(Flip(9, DIRECT, flip_seen=False), Grab(12, "Ben", BOTTLE), Flip(20, None), Grab(21, "=Ana", BOOK)),
    ]
    write_record(path := tmp_path / "game.jsonl", Record(Settings(("=Ana", "Ben"), waits={"Ben": 1.5}), events))
    assert read_record(path).settings.waits == {"Ben": 1.5}
    columns = "round", "player", "reaction_s", "uncertainty_s", "right", "won", "early"
    assert [[row[key] for key in columns] for row in referee.attempts(path)] == [
        [1, "Ben", 1, 0, True, False, True],
        [1, "=Ana", 1.2, 0, False, False, False],
        [1, "=Ana", 2, 0.05, True, True, False],
        [2, "Ben", None, None, True, True, False],
        [3, "=Ana", 1, 0, None, True, False],
    ]
    run("stats", path, "--attempts", table := tmp_path / "attempts.csv")
    rows = list(csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines()))
    assert [rows[2][key] for key in columns] == ["1", "'=Ana", "2.0", "0.05", "1", "1", "0"]
