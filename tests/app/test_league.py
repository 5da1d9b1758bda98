"""The league's wins and waits, practice, and the CSV of attempts."""

import csv
from datetime import datetime

import pytest

import referee
from referee.app.library.league import best_times_and_waits, league_attempts, library_league
from referee.live.game.unfinished import mark_ended
from referee.record import Record, read_record, write_record
from referee.rules import Flip, Grab, Settings
from referee.storage import games_folder
from tests.cli.running import referee as run
from tests.rules.table import BOOK, BOTTLE, DIRECT, EXCLUSION

pytestmark = pytest.mark.usefixtures("library_folder")


def save_game(name, times, day=1, **rules):
    """Save a game in which each player is right in three rounds, after their time."""
    players = [player for player in times for _ in range(3)]
    events = [e for n, p in enumerate(players) for e in (Flip(10 * n, EXCLUSION), Grab(10 * n + times[p], p, BOTTLE))]
    record = Record(Settings(tuple(times), **rules), events, date=datetime(2024, 3, day).isoformat())
    write_record(games_folder() / f"{name}.jsonl", record)


def test_the_quick_players_wait_for_the_slowest():
    save_game("free", {"Ana": 1, "Ben": 2.8, "Kid": 3})
    save_game("waited", {"Ana": 4, "Kid": 3}, day=2, waits={"Ana": 3.5})
    assert best_times_and_waits(["ana", "Ben", "Kid", "Guest"])["waits"] == {"ana": 2.6}
    assert best_times_and_waits(["Ana", "Guest"])["waits"] == {}


def test_practice_gives_times_but_no_wins():
    save_game("game", {"Ana": 1, "Kid": 3})
    save_game("alone", {"Kid": 2}, day=2)
    kid = library_league(more=True)["players"][1]
    assert [kid[key] for key in ("games", "games_won", "wins", "score")] == [1, 1, 3, 3]
    assert (kid["exclusion"]["count"], best_times_and_waits(["Kid"])["best"]) == (
        6,
        {"Kid": {"direct": None, "exclusion": 2}},
    )
    [alone] = referee.statistics(games_folder() / "alone.jsonl")["players"]
    assert (alone["games_won"], alone["score"]) == (0, 3)
    assert [len(league_attempts(span).splitlines()) for span in ("all", "evening")] == [10, 4]


def test_a_live_game_that_was_cut_off_has_no_winner_until_it_is_ended():
    def ana():
        player = library_league(more=True)["players"][0]
        return player["games_won"], player["wins"]

    save_game("live-2024-03-01-2000", {"Ana": 1, "Kid": 3})
    assert ana() == (0, 3)
    mark_ended(games_folder() / "live-2024-03-01-2000.jsonl", True)
    assert ana() == (1, 3)
    save_game("live-2024-03-02-2000", {"Ana": 1, "Kid": 3}, day=2, deck_size=6)  # Its pile is empty, so it is over.
    assert ana() == (2, 6)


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
