"""A live game whose record is corrected and edited from elsewhere."""

import pytest

from referee.app.review.game import ReviewedGame
from referee.errors import InputError
from referee.storage import write_lock
from tests.live.rig import BOLD, GAME, rigged, wait_for
from tests.live.test_verdicts import calls, recorded


@pytest.fixture
def record(tmp_path):
    return tmp_path / "game.jsonl"


def test_live_and_review_see_each_others_corrections(record):
    with rigged(record, GAME) as rig:
        stale, review = rig.run_to(3)["game"]["revision"], ReviewedGame(record)
        review.correct({"type": "set_winner", "at": 1, "player": "Ana"}, review.state()["revision"])
        with pytest.raises(InputError, match="changed elsewhere"):
            rig.session.do(lambda: rig.session.playing().scorebook.correct({"type": "void", "at": 1}, stale))
        assert rig.state["game"]["scores"] == {"Ana": 1, "Ben": 0, BOLD: 0}
        rig.run_to(9)
        rig.session.do(rig.session.pause)
        rig.correct(type="set_winner", at=4, player="Ben")
        review.correct({"type": "confirm", "at": 7}, review.state()["revision"])
        wait_for(lambda: not rig.state["questions"])
        assert calls(rig.state) == calls({"game": review.state()}) == recorded(record)
        assert [winner for winner, *_ in recorded(record)] == ["Ana", "Ben", BOLD]


def test_verdicts_wait_while_the_record_has_a_mistake(record):
    with rigged(record, GAME) as rig:
        rig.run_to(3)
        sound = record.read_bytes()
        record.write_bytes(sound + b'{"type": "viod", "at": 1}\n')
        state = rig.run_to(6)
        assert (len(calls(state)), "viod" in state["problems"]["record"]) == (1, True)
        record.write_bytes(sound + b'{"type": "void", "at": 1}\n')
        state = rig.run_to(6.5)
        assert (calls(state), state["problems"]) == ([("Ana", ["Ben"], "decided")], {})
    assert recorded(record) == calls(state)


def test_the_watching_goes_on_while_another_writer_keeps_the_lock(record):
    with rigged(record, GAME) as rig:
        with write_lock(record):
            assert "locked" in rig.run_to(6)["problems"]["record"]
        assert len(calls(rig.run_to(6.5))) == 2
