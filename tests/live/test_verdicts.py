"""When a round is announced, and what the record holds by then."""

import errno
import json
import os
from contextlib import nullcontext
from itertools import pairwise

import pytest

from referee.cli.scoreboard import describe_changes
from referee.errors import InputError
from referee.live.health import Workload
from referee.record import read_record
from referee.rules import Figure, Flip, Grab, Removal, Shout, play
from tests.live.rig import BOLD, BOTTLE, GAME, MOUSE, Script, plan, rigged, view


@pytest.fixture
def record(tmp_path):
    return tmp_path / "game.jsonl"


def calls(state):
    return [(played["winner"], played["faults"], played["status"]) for played in state["game"]["rounds"]]


def recorded(path):
    saved = read_record(path)
    return [(played.winner, list(played.faults), played.status) for played in play(saved.settings, saved.events).rounds]


def test_nothing_of_a_round_is_told_until_it_has_closed(record):
    with rigged(record, GAME) as rig:
        state = rig.run_to(5.4)
        assert state["in_play"] == {"number": 2, "checking": False}
        assert (state["game"]["scores"], state["game"]["pile"]) == ({"Ana": 0, "Ben": 1, BOLD: 0}, 59)
        assert "bottle" not in json.dumps(state).replace(str(record), "")
        with pytest.raises(InputError, match="Wait for the verdict"):
            rig.correct(type="confirm", at=4.0)
        state = rig.run_to(5.5)
        assert calls(state) == recorded(record) == [("Ben", [], "decided"), ("Ana", ["Ben"], "decided")]
        assert state["in_play"] is None
        assert state["game"]["rounds"][0]["margin"]["seconds"] == 0.13


def test_a_verdict_waits_for_every_witness(record, air):
    air.refusal = "There is none."
    camera = [Flip(1.0, MOUSE), Shout(2.0, "Ana", Figure.MOUSE)]
    microphone = [(Shout(1.9, "Ben", Figure.MOUSE), 4.0)]
    with rigged(record, camera, microphone, table=plan(variant="2")) as rig:
        state = rig.run_to(3.9)
        assert (state["in_play"]["checking"], calls(state)) == (True, [])
        assert calls(rig.run_to(4))[0][:2] == ("Ben", [])


@pytest.mark.parametrize(("variant", "doubt", "shouter"), [("1", "No grab was seen", None), ("2", "shout", "first")])
def test_what_the_camera_cannot_vouch_for_is_asked_about(record, air, variant, doubt, shouter):
    air.refusal = "There is none."
    with rigged(record, [Flip(1.0, MOUSE), Removal(3.0)], table=plan(variant=variant)) as rig:
        state = rig.run_to(3)
        assert doubt in state["game"]["rounds"][0]["doubts"][0]
        assert state["questions"] == [{"at": 1.0, "carrier": None, "shouter": shouter}]
        assert calls(state) == recorded(record) == [(None, [], "review")]
        assert rig.correct(type="set_winner", at=1.0, player="Ana")["questions"] == []


def test_rounds_are_corrected_while_play_goes_on(record):
    with rigged(record, GAME) as rig:
        rig.run_to(4.5)
        assert rig.correct(type="set_winner", at=1.0, player="Ana")["game"]["scores"]["Ana"] == 1
        assert rig.correct(type="void", at=1.0)["in_play"]["number"] == 1
        rig.correct(type="undo", at=1.0)
        with pytest.raises(InputError, match="changed elsewhere"):
            rig.session.do(lambda: rig.session.playing().scorebook.correct({"type": "void", "at": 1.0}, "stale"))
        assert calls(rig.run_to(6)) == recorded(record) == [("Ana", [], "decided"), ("Ana", ["Ben"], "decided")]


def test_a_full_disk_holds_verdicts_back_and_loses_nothing(record, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with rigged(record, GAME) as rig:
        rig.run_to(3)
        with monkeypatch.context() as disk:
            disk.setattr(os, "fsync", full)
            state = rig.run_to(6)
            assert "Free some space" in state["problems"]["record"]
            assert calls(state) == recorded(record) == [("Ben", [], "decided")]
        state = rig.run_to(6.1)
        assert (state["problems"], len(calls(state))) == ({}, 2)
        assert calls(state) == recorded(record)


def test_a_missing_figure_is_asked_for_but_never_during_a_round(record):
    views = [view(at / 2, without=[Figure.MOUSE] * (4 < at < 22)) for at in range(24)]
    with rigged(record, [*GAME[:2], Flip(8.0, BOTTLE), Grab(9.0, "Ana", Figure.BOTTLE), *views]) as rig:
        assert [rig.run_to(at)["missing"] for at in (5, 7, 8.5, 10, 11)] == [[], ["mouse"], [], ["mouse"], []]


@pytest.mark.parametrize(("takers", "asked"), [(["Ana"], "Ana"), (["Ben"], None), (["Ana", "Ben"], None), ([], None)])
def test_a_card_that_another_player_carries_off_is_asked_about(record, takers, asked):
    views = [
        view(3.0),
        view(3.2, hands=[[name, 510, 330] for name in takers]),
        view(3.4, card=False),
        view(4, card=False),
    ]
    with rigged(record, [*GAME[:2], *views]) as rig:
        assert rig.run_to(4)["questions"] == ([{"at": 1.0, "carrier": asked, "shouter": None}] if asked else [])
        assert rig.correct(type="confirm", at=1.0)["questions"] == []


def test_the_terminal_tells_each_thing_once(record):
    states = [{}]
    with rigged(record, GAME, table=plan(deck_size=3), show=states.append) as rig:
        rig.run_to(9)
    lines = [line for before, now in pairwise(states) for _, line in describe_changes(before, now)]
    assert lines[1:] == [
        "Ana flips first.",
        "Round 1, grey mouse, red book: the mouse. Ben took the mouse first and wins the card.",
        f"  Ben 1, Ana 0, {BOLD} 0. 2 left. Ben flips.",
        "Round 2, blue ghost, red mouse: the bottle. Ana took the bottle first and wins the card. "
        "Ben took the book, and pays a card to Ana.",
        f"  Ana 2, Ben 0, {BOLD} 0. 1 left. Ana flips.",
        f"Round 3, white ghost, red book: the ghost. {BOLD} took the ghost first and wins the card.",
        f"  For review: {BOLD} or Ana may have taken the ghost.",
        f"  Ana 2, {BOLD} 1, Ben 0.",
        f"Final scores (provisional): Ana 2, {BOLD} 1, Ben 0. Ana wins.",
    ]


def test_the_witnesses_hear_of_each_answer_once_and_of_how_far_behind_they_are(record, monkeypatch):
    source = Script(GAME)
    with rigged(record, event_sources=lambda *_: [nullcontext(source)]) as rig:
        rig.run_to(5.5)
        rig.correct(type="set_winner", at=4.0, player="Ben")
        monkeypatch.setattr(Workload, "work", lambda *_: 1.0)
        rig.run_to(6)
    assert source.learnt == [(4.0, "Ben")]
    assert source.behind_s == 1.0
