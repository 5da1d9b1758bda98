"""How the seats that the engine found become a record's players."""

from contextlib import nullcontext
from types import SimpleNamespace

from referee import judge
from referee.media import Video
from referee.pipeline import detection
from referee.rules import Cause, Doubt, Figure, Flip, Grab, Reason
from referee.vision.decide.seats import Seats
from referee.vision.freezes import FreezeDetector
from tests.samples import GAME
from tests.vision.decide.test_seats import hand


def test_a_player_who_was_first_taken_for_two_is_one_in_the_record_and_no_question_is_lost(monkeypatch):
    seats = Seats()
    for hour in (9.4, 10.4, 4, 9.7, 10.2, 10.1):
        seats.observe_grip(hand(hour).bearings)
    question = Reason(Cause.WHO_TOOK, figure=Figure.BOOK, players=["9 o'clock", "10 o'clock"])
    events = [Flip(1, None), Doubt(2, question), Grab(2, "9 o'clock", Figure.BOOK), Grab(3, "10 o'clock", Figure.GHOST)]
    engine = SimpleNamespace(freezes=FreezeDetector(), saw_greyscale=False, finish=lambda: events, seats=seats)
    monkeypatch.setattr(detection, "open_engine", lambda *_, **__: nullcontext(engine))
    monkeypatch.setattr(Video, "frames", lambda *_: iter(()))

    record = judge(GAME, "Ana,Ben").record

    assert record.settings.players == ("Ana", "Ben")
    assert [event.player for event in record.events if isinstance(event, Grab)] == ["Ana", "Ana"]
    assert "Ana may have taken the book." in [event.reason for event in record.events if isinstance(event, Doubt)]
