import sys

import numpy as np
import pytest

from referee.errors import InputError
from referee.media import Video
from referee.replay.fingers import hand_model, landmarks
from referee.replay.fingers.drawing import finger_drawer
from tests.live.rig import rigged


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """The computer has no hand model, and is offline."""

    def offline():
        tried.append(True)
        raise InputError("This computer is offline.")

    tried = []
    monkeypatch.delenv(hand_model.VARIABLE, raising=False)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(hand_model, "_download", offline)
    monkeypatch.setattr(hand_model, "_fetch_failed", type(hand_model._fetch_failed)())
    return tried


def unchanged():
    with finger_drawer() as draw:
        return draw(picture := np.zeros((8, 8, 3), np.uint8), None, None) is picture


def test_nothing_is_fetched_during_a_live_game_nor_twice(downloads, tmp_path):
    with rigged(tmp_path / "live.jsonl", []):
        assert (unchanged(), downloads) == (True, [])
    assert (unchanged(), unchanged(), downloads) == (True, True, [True])


def test_fingers_are_drawn_on_a_real_hand_and_nowhere_else(shared):
    with Video(shared / "hands" / "blocks.mp4") as video, finger_drawer() as draw:
        box, changed = (380, 0, 780, 400), []
        for frame in (next(video.frames(time)) for time in (0, 2)):
            crop = frame.crop(box, (200, 200))
            changed.append((draw(crop, frame, box) != crop).any(2).mean())
    assert changed[0] == 0
    assert 0.005 < changed[1] < 0.1


def test_a_windows_console_is_never_pointed_elsewhere(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr("os.isatty", lambda _: True)
    with monkeypatch.context() as patched:
        patched.setattr("os.dup2", lambda *_: pytest.fail("standard error was moved"))
        with landmarks._native_log_hidden():
            pass
