import json
from pathlib import Path

import pytest

from referee.record import Record, read_record, report, write_record
from referee.rules import Cause, Doubt, Flip, Grab, Settings, Shout, play
from tests.rules.table import ANA, BEN, BOTTLE, EXCLUSION, REASONS, example

SETTINGS = Settings((ANA, BEN))
#: Written by the first release, from sample_videos/propped.mp4, with its report.
JUDGED = Path(__file__).parents[1] / "fixtures" / "record-0.1-judged.jsonl"
TWO_HANDS = example(Cause.TWO_HANDS)


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def without_causes(document):
    return json.loads(json.dumps(document), object_hook=lambda it: {key: it[key] for key in it if key != "causes"})


def test_every_cause_survives_the_record(tmp_path):
    carriers = [
        Flip(1, None, doubt=TWO_HANDS),
        Grab(2, ANA, BOTTLE, doubt=TWO_HANDS),
        Shout(3, BEN, BOTTLE, 0, TWO_HANDS),
    ]
    write_record(tmp_path / "game.jsonl", Record(SETTINGS, [*carriers, *(Doubt(4, reason) for reason in REASONS)]))
    events = read_record(tmp_path / "game.jsonl").events
    assert [vars(event.doubt) for event in events[:3]] == [vars(TWO_HANDS)] * 3
    assert [(event.reason, vars(event.reason)) for event in events[3:]] == [(r, vars(r)) for r in REASONS]


@pytest.mark.parametrize(
    "change",
    [
        {"reason": "Ana says that she let go."},
        {"cause": "from_a_later_version"},
        {"cause": ["two_hands"]},
        {"details": None},
        {"details": {}},
        {"details": {"figure": "spoon"}, "reason": "Two hands may have held the spoon at once."},
        {"cause": "no_picture", "details": {"seconds": "long"}},
    ],
)
def test_a_sentence_that_its_cause_does_not_say_is_plain_text(tmp_path, change):
    line = {"type": "doubt", "at": 1, "reason": TWO_HANDS, "cause": "two_hands", "details": {"figure": "book"}} | change
    (tmp_path / "game.jsonl").write_text(f'{{"type": "game", "players": ["Ana", "Ben"]}}\n{json.dumps(line)}\n')
    [doubt] = read_record(tmp_path / "game.jsonl").events
    assert (doubt.reason, type(doubt.reason)) == (line["reason"], str)


def test_the_report_has_causes_beside_the_sentences():
    events = [Flip(1, EXCLUSION, doubt="It was dark."), Grab(2, ANA, BOTTLE, doubt=TWO_HANDS)]
    [played] = report(play(SETTINGS, events))["rounds"]
    cause = {"cause": "two_hands", "details": {"figure": "book"}}
    assert played["doubts"] == ["It was dark.", TWO_HANDS]
    assert played["causes"] == [{"text": "It was dark."}, {"text": TWO_HANDS, **cause}]
    assert played["attempts"] == [
        {"player": ANA, "action": "grab", "figure": "bottle", "at": 2, "doubt": TWO_HANDS, **cause}
    ]


def test_a_game_that_the_first_release_judged_opens_whole(tmp_path):
    record = read_record(JUDGED)
    assert [without_causes(report(play(record.settings, record.events)))] == lines(JUDGED.with_suffix(".report.json"))
    write_record(tmp_path / "again.jsonl", record)
    assert lines(tmp_path / "again.jsonl")[1:] == lines(JUDGED)[1:]
