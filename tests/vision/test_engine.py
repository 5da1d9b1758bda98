import gc
import json
import weakref

import cv2
import numpy as np
import pytest

from referee.media import Frame, Video
from referee.rules import Doubt, Flip, Grab, Settings, Variant
from referee.vision.engine import Engine
from tests.samples import GAME, TRUTH

#: The first three rounds are over by then. The third has two grabs.
THREE_ROUNDS_S = 15.5
TRUE_GRABS = [(a["player"], a["figure"]) for true in TRUTH["rounds"][:3] for a in true["attempts"]]


def test_events_come_promptly_from_a_short_buffer():
    engine, alive, grabs = Engine(TRUTH["seats"]), weakref.WeakSet(), []
    with Video(GAME) as video:
        for frame in video.frames(end=THREE_ROUNDS_S):
            alive.add(frame)
            for event in engine.feed(frame):
                if isinstance(event, Flip | Grab):
                    assert frame.time - event.at < 1.5
                grabs += [(event.player, event.figure)] if isinstance(event, Grab) else []
        gc.collect()
        assert len(alive) < 60
    assert sorted(grabs) == sorted(TRUE_GRABS)


@pytest.mark.parametrize("lead", [0.6, 3.0], ids=["mid-round", "mid-game"])
def test_a_recording_may_start_late(lead):
    third = TRUTH["rounds"][2]
    engine = Engine(TRUTH["seats"])
    with Video(GAME) as video:
        frames = video.frames(third["attempts"][0]["at"] - lead, third["attempts"][-1]["at"] + 2)
        events = [event for frame in frames for event in engine.feed(frame)] + engine.finish()
    cards = [[item._asdict() for item in event.card] for event in events if isinstance(event, Flip)]
    assert cards == [third["card"]]
    grabs = sorted((event for event in events if isinstance(event, Grab)), key=lambda grab: grab.at)
    assert [(grab.player, grab.figure) for grab in grabs] == [(a["player"], a["figure"]) for a in third["attempts"]]


def test_a_covered_lens_invents_no_grab_and_is_reported():
    engine, events = Engine(TRUTH["seats"]), []
    start, end = TRUTH["rounds"][1]["revealed_at"] + 0.8, TRUTH["rounds"][2]["revealed_at"] - 0.8
    with Video(GAME) as video:
        for frame in video.frames(end=THREE_ROUNDS_S):
            dark = Frame.from_picture(np.zeros((720, 1280, 3), np.uint8), frame.time)
            events += engine.feed(dark if start < frame.time < end else frame)
    assert not [event for event in events if isinstance(event, Grab) and start - 0.5 < event.at < end]
    assert any(isinstance(event, Doubt) and event.at < start + 0.1 < event.until for event in events)
    assert sum(isinstance(event, Flip) for event in events) == 3


def test_a_grab_after_a_hidden_card_asks_about_the_round():
    def flips(edit):
        engine = Engine(TRUTH["seats"])
        with Video(GAME) as video:
            frames = video.frames(end=TRUTH["rounds"][1]["revealed_at"] - 1)
            events = [event for frame in frames for event in engine.feed(edit(frame))] + engine.finish()
        return [event for event in events if isinstance(event, Flip)]

    def hidden(frame):
        picture = frame.crop((0, 0, *frame.size_wh), frame.size_wh)
        return Frame.from_picture(cv2.fillConvexPoly(picture, corners, picture[-1].mean(0).tolist()), frame.time)

    (seen,) = flips(lambda frame: frame)
    corners = np.array(seen.evidence["corners"])
    (unseen,) = flips(hidden)
    assert (unseen.card, unseen.at) == (None, pytest.approx(seen.at, abs=1))
    assert "no card was seen" in unseen.doubt


def test_a_card_that_calls_for_a_shout_is_a_round_although_no_figure_moves(shared):
    truth = json.loads((shared / "footage/shout.json").read_text(encoding="utf-8"))
    engine = Engine(truth["seats"], settings=Settings((), Variant.TWO), offline=True)
    with Video(shared / "footage/shout.mp4") as video:
        events = [event for frame in video.frames(end=17) for event in engine.feed(frame)] + engine.finish()
    flips = [event.at for event in events if isinstance(event, Flip)]
    assert flips == pytest.approx([true["revealed_at"] for true in truth["rounds"][:3]], abs=0.3)
