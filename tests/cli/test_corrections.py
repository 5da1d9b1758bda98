import json
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from typer.testing import CliRunner

from referee import InputError
from referee.app.review import rejudge
from referee.cli import app
from referee.cli.output import print_stderr
from referee.record import Record, encode_card, read_record, report, write_record
from referee.record.renaming import renamed_event, renamed_settings
from referee.rules import (
    AddRound,
    Cause,
    Confirm,
    Doubt,
    Flip,
    Grab,
    Reason,
    SetFaults,
    Settings,
    SetWinner,
    Shout,
    View,
    Void,
    play,
)
from referee.storage import claim
from tests.rules import table
from tests.rules.table import BOOK, BOTTLE, EXCLUSION
from tests.web.games import write_game

SIX, TWO, THREE = SEATS = "6 o'clock", "2 o'clock", "3 o'clock"
GAME = [
    *(Flip(1, EXCLUSION), Grab(2, SIX, BOTTLE, evidence={"rivals": {TWO: 2.1}})),
    View(2, {"hands": [[THREE, 1, 2], "typed"]}),
    Flip(5, EXCLUSION),
    Grab(6, THREE, BOTTLE, doubt=Reason(Cause.WHO_TOOK, players=[TWO, THREE], figure=BOTTLE)),
    *(Flip(9, EXCLUSION), Grab(10, SIX, BOTTLE), SetWinner(9, TWO), SetFaults(9, (TWO, THREE))),
    *(Flip(13, EXCLUSION), Doubt(14, f"{SIX} or 12 o'clock sneezed.")),
]


@pytest.fixture
def game(tmp_path):
    rules = Settings(SEATS, starting_scores={TWO: 1, THREE: 2}, exempt={THREE})
    write_record(path := tmp_path / "game.jsonl", Record(rules, GAME, seats={SIX: 6, TWO: 2, THREE: 3}))
    return path


def referee(*arguments):
    output = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False).stdout
    return json.loads(output) if "--json" in arguments else output


def test_two_given_one_name_become_one_and_keep_their_corrections(game):
    said = referee("rename", game, "6 o\u2019clock = Ana", "2=Ben", "'3 O'Clock=ben'", "--json")
    assert said == referee("score", game, "--json")
    assert [(r["winner"], r["faults"], r["doubts"]) for r in said["rounds"]] == [
        ("Ana", [], []),
        ("Ben", [], []),
        ("Ben", ["Ben"], []),
        (None, [], ["Ana or 12 o'clock sneezed."]),
    ]
    record = read_record(game)
    assert (said["scores"], record.seats, record.settings.exempt) == (
        {"Ana": 1, "Ben": 5},
        {"Ana": 6, "Ben": 3},
        {"Ben"},
    )
    assert [event.evidence for event in record.events[1:3]] == [
        {"rivals": {"Ben": 2.1}},
        {"hands": [["Ben", 1, 2], "typed"]},
    ]


def test_players_swap_names_move_and_join(game):
    referee("rename", game, f"{SIX}={TWO}", f"{TWO}={SIX}", "3=@4:30", "=Dev@10")
    record = read_record(game)
    assert record.seats == {TWO: 6, SIX: 2, THREE: 4.5, "Dev": 10}
    assert [played.winner for played in play(record.settings, record.events).rounds] == [TWO, THREE, SIX, None]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(table.settings, table.games())
def test_new_names_change_no_ruling(rules, events):
    names = {"Ana": "Ben", "Ben": "Cy", "Cy": "Zoé"}
    before, after = play(rules, events), play(renamed_settings(rules, names), [renamed_event(e, names) for e in events])
    assert [(names.get(r.winner), r.status) for r in before.rounds] == [(r.winner, r.status) for r in after.rounds]
    assert {names[player]: cards for player, cards in before.scores.items()} == after.scores


def test_what_was_typed_is_kept(tmp_path):
    header = {"type": "game", "Players": ["Ana", "a=b"], "where": "Chloé's"}
    card = f'{{"type":"card",  "at":1, "card":{json.dumps(encode_card(EXCLUSION))}}}'
    grab = {"type": "grab", "at": 2, "Player": "A=B", "figure": "Bottle", "note": "wow"}
    (path := tmp_path / "a.jsonl").write_text(f"{json.dumps(header)}\r\n{card}\r\n{json.dumps(grab)}", "utf-16")
    referee("rename", path, "a=b=Zoé")
    first, second, third = path.read_text("utf-8").splitlines()
    assert (json.loads(first), second) == ({"type": "game", "players": ["Ana", "Zoé"], "where": "Chloé's"}, card)
    assert json.loads(third) == {"type": "grab", "at": 2, "player": "Zoé", "figure": "Bottle", "note": "wow"}


@pytest.mark.parametrize("name", ["record-format-1.jsonl", "record-0.1-judged.jsonl"])
def test_released_records_are_renamed_whole(tmp_path, name):
    path = shutil.copy(Path(__file__).parents[1] / "fixtures" / name, tmp_path)
    before = referee("score", path, "--json")
    referee("rename", path, f"{before['players'][0]}=Zoé")
    assert before["players"][0] not in json.dumps(referee("score", path, "--json"), ensure_ascii=False)
    assert referee("rename", path, f"Zoé={before['players'][0]}", "--json") == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rename|Ana", "OLD=NEW"),
        ("rename|Zoe=Ana", "not a player in this game"),
        ("rename|6=", "a name that shows"),
        ("rename|6=\u200b\u3164", "a name that shows"),
        ("rename|6=a\x1b[2Jb", "a name that shows"),
        ("rename|6=Ana|6=Ben", "two names"),
        ("rename|6=Ana@2", "both sit at 2"),
        ("rename|6=Ana@soon", "not a clock position"),
        ("rename|=Dev", "names no player"),
        (f"rename|={SIX}@9", "Two players"),
        ("correct|--winner|Ana", "Say which round"),
        ("correct|--round|1", "Say what is right"),
        ("correct|--round|9|--void", "no round 9"),
        ("correct|--round|1|--void|--confirm", "one after the other"),
        ("correct|--round|1|--undo", "no correction to undo"),
        ("correct|--round|1|--card|blue ghost, red book|--winner|Zoe", "not a player"),
        ("correct|--round|1|--card|white ghost, blue book", "No card shows"),
        ("correct|--round|1|--card|ghost", "not a card"),
        ("correct|--at|5|--add", "a round at this time already"),
    ],
)
def test_a_refusal_changes_nothing(game, line, message):
    (command, *arguments), before = line.split("|"), game.read_bytes()
    with pytest.raises(InputError, match=message):
        referee(command, game, *arguments)
    assert (game.read_bytes(), list(game.parent.iterdir())) == (before, [game])


def test_a_game_in_play_is_not_renamed(game):
    with closing(claim(game)), pytest.raises(InputError, match="Another referee is writing"):
        referee("rename", game, "6=Ana")


def test_corrections_by_command(game):
    def corrected(*options):
        said = referee("correct", game, *options, "--json")
        return said and (said["number"], said["answer"], said["winner"], said["faults"], len(said["corrections"]))

    assert corrected("--round", 1, "--winner", SIX) == (1, "bottle", SIX, [], 0)
    assert corrected("--round", 1, "--card", "Grey mouse and a red book") == (1, "mouse", None, [SIX], 1)
    assert corrected("--at", "0:02", "--winner", TWO, "--faults", "nobody") == (1, "mouse", TWO, [], 3)
    assert corrected("--round", 2, "--void") == (None, "bottle", None, [], 1)
    assert corrected("--at", 6, "--undo") == (2, "bottle", THREE, [], 0)
    assert corrected("--at", 20, "--add", "--faults", f"{SIX}, {TWO}") == (5, None, None, [SIX, TWO], 2)
    assert [corrected("--at", 20, "--undo") for _ in range(2)] == [(5, None, None, [], 1), None]
    assert "Round 2: 3 o'clock took the bottle first" in referee("correct", game, "--round", 2, "--confirm")


def test_judging_again_keeps_what_people_said_and_what_was_heard(tmp_path, monkeypatch):
    path, rules = write_game(tmp_path), Settings(("Ana", "Ben"), variant="2")
    flips = [Flip(at, EXCLUSION) for at in (1, 5, 9, 13)]
    said = [Confirm(1), SetWinner(5, "Ben"), Void(9), AddRound(17, EXCLUSION), SetWinner(17, "Ben")]
    events = [*flips, Grab(2, "Ana", BOTTLE), Shout(13.5, "Ben", BOOK), *said]
    write_record(path, replace(read_record(path), settings=rules, events=events, seats={"Ana": 6, "Ben": 12}), True)

    def watch(video, profile, *_):
        assert profile.players == {"Ana": 9, "Ben": 12}
        grabs = [Grab(2, "Ben", BOTTLE), Grab(14, "Ana", BOTTLE)]
        return SimpleNamespace(events=[*(Flip(at, EXCLUSION) for at in (1.3, 8.8, 13, 17.5)), *grabs])

    monkeypatch.setattr(rejudge, "detect_events", watch)
    referee("rename", path, "Ana=@9", "--judge-again")
    record = read_record(path)
    game = report(play(record.settings, record.events))
    rulings = [(1.3, "Ana", []), (5, "Ben", []), (13, "Ana", ["Ben"]), (17.5, "Ben", [])]
    assert [(r["revealed_at"], r["winner"], r["faults"]) for r in game["rounds"]] == rulings
    assert [r["revealed_at"] for r in game["voided"]] == [8.8]


def test_no_name_controls_the_terminal(tmp_path, capsys):
    players, doubt = ("A\u202ena", "\u200b"), "a\x1b]0;title\x07\x9b2J"
    events = Flip(1, EXCLUSION), Grab(2, players[0], BOTTLE, doubt=doubt)
    write_record(path := tmp_path / "a.jsonl", Record(Settings(players), events))
    print_stderr(f"{doubt}.mp4 does not exist.")
    for shown in (capsys.readouterr().err, referee("score", path), referee("stats", path)):
        assert not set(shown) & set("\x1b\x07\x9b\u202e\u200b")
    assert "\\u200b" in shown
