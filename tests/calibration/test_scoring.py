"""How the evaluation scripts find their inputs and count outcomes."""

import json

import pytest
import typer

from calibration.evaluation import real_rooms
from calibration.evaluation.accuracy import Scorer, games, match_seats, whole_game
from referee.record import Record
from referee.rules import Figure, Grab, Settings

ROUND = {
    "revealed_at": 3.0,
    "situation": "clean",
    "card": [{"shape": "ghost", "colour": "white"}],
    "winner": "Ana",
    "faults": [],
    "attempts": [],
    "status": "decided",
    "doubts": [],
}


@pytest.mark.parametrize(
    ("true", "result", "counts"),
    [
        ({}, {}, {"right": 1}),
        ({}, {"winner": "Ben"}, {"wrong": 1}),
        ({}, {"faults": ["Ben"]}, {"wrong": 1}),
        ({}, {"card": None}, {"wrong": 1}),
        ({}, {"status": "review"}, {"referred": 1}),
        ({"situation": "tug"}, {"status": "review"}, {"right": 1}),
        ({}, {"revealed_at": 4.5}, {"wrong": 1, "phantom": 1}),
    ],
)
def test_each_round_is_right_referred_wrong_or_a_phantom(true, result, counts):
    scorer = Scorer().add("game", {"rounds": [ROUND | true]}, {"rounds": [ROUND | result]})
    assert +scorer.counts == {"rounds": 1, **counts}


def test_a_whole_game_is_counted_in_questions_wrong_calls_and_cards():
    true = [ROUND | {"revealed_at": at} for at in (3, 9, 15)]
    result = [true[0] | {"status": "review"}, true[1] | {"winner": "Ben"}, true[2], ROUND | {"revealed_at": 20}]
    truth = {"rounds": true, "scores": {"Ana": 3, "Ben": 0}}
    counted = whole_game(truth, {"rounds": result, "scores_once_answered": {"Ana": 3, "Ben": 1}})
    assert counted == {"questions": 1, "wrong_calls": 2, "cards_off": 1}


@pytest.mark.parametrize("name", ["", "mistyped"])
def test_a_path_without_games_is_an_error_and_not_a_score_of_no_wrong_rounds(tmp_path, name):
    with pytest.raises(typer.BadParameter, match="no labelled game"):
        games([tmp_path / name])


def test_a_room_without_pictures_counts_nothing(tmp_path, capsys):
    (tmp_path / "kitchen").mkdir()
    real_rooms.main(tmp_path)
    assert json.loads(capsys.readouterr().out.splitlines()[-1]) == {"rooms": {}, "empty": {}}


def test_a_player_who_was_found_as_two_seats_is_scored_as_only_one_of_them():
    found = {"3 o'clock": 3.1, "4 o'clock": 3.9, "9 o'clock": 9}
    grabs = (Grab(1, "4 o'clock", Figure.BOOK), Grab(5, "9 o'clock", Figure.BOOK))
    names = match_seats(Record(Settings(tuple(found)), grabs, seats=found), {"Ana": 3, "Ben": 9})
    assert names == {"4 o'clock": "Ana", "9 o'clock": "Ben", "3 o'clock": "3 o'clock"}
