import json
from datetime import datetime, timedelta

import pytest
from typer.testing import CliRunner

from referee.app.library.league import library_league
from referee.cli import app
from referee.record import Record, VideoIdentity, write_record
from referee.record.statistics import Result, game_totals, league
from referee.rules import Flip, Grab, SetFaults, Settings, Shout, play
from referee.storage import games_folder
from tests.rules.table import BOOK, BOTTLE, CHAIR, DIRECT, EXCLUSION, GHOST, MOUSE

FRIDAY = datetime(2024, 3, 1, 20)


def won_by(winner, loser, seconds=1, date=None):
    events = [Flip(1, EXCLUSION), Grab(1.5, loser, GHOST), Grab(1 + seconds, winner, BOTTLE)]
    return Record(Settings((winner, loser)), events, date=date and date.isoformat())


def result(date, record):
    return Result(date, game_totals(play(record.settings, record.events)))


@pytest.mark.parametrize(
    ("card", "events", "variant", "kind"),
    [
        (EXCLUSION, [Grab(2, "Ana", MOUSE)], "1", "shape"),
        (EXCLUSION, [Grab(2, "Ana", CHAIR)], "1", "colour"),
        (DIRECT, [Shout(2, "Ana", BOOK)], "2", "stray"),
        (DIRECT, [Grab(2, "Ana", BOTTLE)], "2", "means"),
        (None, [Grab(2, "Ana", BOTTLE, until=3), Grab(2.1, "Ana", BOOK)], "1", "two_figures"),
        (DIRECT, [SetFaults(1, ("Ana",))], "1", "unseen"),
    ],
)
def test_kinds_of_mistake(card, events, variant, kind):
    ana, ben = game_totals(play(Settings(("Ana", "Ben"), variant), [Flip(1, card), *events]))["players"]
    assert (ana["mistakes"], ben["mistakes"]) == ({kind: 1}, {})


def test_a_name_is_one_player_in_every_game_and_times_are_pooled():
    games = [won_by("ana", "Ben", 1), won_by("Ben", "Cy"), won_by("ANA", "Cy", 2), won_by("Ana", "Ben", 6)]
    table = league(result(FRIDAY + timedelta(hours=2 * n), game) for n, game in enumerate(games))
    ana, ben, _ = table["players"]
    assert (table["games"], table["evenings"], table["period"]) == (4, 1, "game")
    assert (ana["name"], ana["games"], ana["games_won"], ana["exclusion"]["median"]) == ("Ana", 3, 3, 2)
    assert (ben["games"], ben["games_won"], ben["faults"], ben["mistakes"]["shape"]) == (3, 1, 2, 2)
    assert [point["players"][0]["exclusion"]["best"] for point in table["over_time"]] == [1, 1, 2, 6]


@pytest.mark.parametrize(
    ("hours", "period", "points"), [(0.1, "evening", 1), (24, "week", 5), (24 * 10, "month", 10), (24 * 30, "year", 3)]
)
def test_many_games_are_plotted_by_longer_periods(hours, period, points):
    table = league(result(FRIDAY + timedelta(hours=hours * n), won_by("Ana", "Ben")) for n in range(30))
    assert (table["period"], len(table["over_time"])) == (period, points)
    assert sum(point["games"] for point in table["over_time"]) == 30


def test_stats_over_several_games(tmp_path):
    paths = [tmp_path / "=a.jsonl", tmp_path / "b.jsonl"]
    write_record(paths[0], won_by("Ana", "Ben", date=FRIDAY))
    write_record(paths[1], won_by("Ana", "Cy", 3))
    arguments = ["stats", *map(str, [*paths, paths[0]])]
    report = json.loads(CliRunner().invoke(app, [*arguments, "--json", "--csv", str(tmp_path / "all.csv")]).stdout)
    assert [(p["name"], p["games"], p["wins"]) for p in report["players"]] == [
        ("Ana", 2, 2),
        ("Ben", 1, 0),
        ("Cy", 1, 0),
    ]
    rows = (tmp_path / "all.csv").read_text("utf-8-sig").splitlines()
    assert [row.split(",")[0] for row in rows] == ["game", "'=a", "'=a", "b", "b"]
    assert "Cy's faults: 1 fooled by the shape." in CliRunner().invoke(app, arguments).stdout


def test_the_cached_league_follows_the_library(tmp_path, monkeypatch):
    def table(span="all"):
        report = library_league(span)
        return (
            {player["name"]: player["games_won"] for player in report["players"]},
            len(report["unnamed"]),
            report["unread"],
        )

    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    assert table() == ({}, 0, 0)
    games_folder().mkdir()
    (games_folder() / "broken.jsonl").write_text("{")
    write_record(games_folder() / "old.jsonl", won_by("Ana", "Ben", date=FRIDAY))
    write_record(games_folder() / "new.jsonl", won_by("6 o'clock", "Ben"))
    monkeypatch.setattr("referee.app.library.league.FIRST_READ_S", -1)
    assert table() == ({}, 0, 3)
    monkeypatch.setattr("referee.app.library.league.FIRST_READ_S", 60)
    assert table() == ({"Ana": 1, "Ben": 0}, 1, 0)
    assert table("month") == table("evening") == ({"Ben": 0}, 1, 0)
    CliRunner().invoke(app, ["rename", str(games_folder() / "new.jsonl"), "6=Ana"])
    assert table() == ({"Ana": 2, "Ben": 0}, 0, 0)


@pytest.mark.parametrize(("second_starts", "games", "rounds"), [(40, 2, 7), (20, 1, 4)])
def test_parts_of_one_video_count_as_two_games_unless_they_share_a_round(
    tmp_path, monkeypatch, second_starts, games, rounds
):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    games_folder().mkdir()
    video = VideoIdentity(tmp_path / "game.mp4", 1, "fingerprint")
    for name, flips in (("first", range(0, 40, 10)), ("second", range(second_starts, second_starts + 30, 10))):
        events = [event for at in flips for event in (Flip(at, EXCLUSION), Grab(at + 1, "Ana", BOTTLE))]
        write_record(games_folder() / f"{name}.jsonl", Record(Settings(("Ana", "Ben")), events, video))
    table = library_league(more=True)
    assert (table["games"], table["rounds"], table["players"][0]["games_won"]) == (games, rounds, games)
