import sys
from importlib.metadata import PackageNotFoundError
from unittest.mock import Mock

import pytest

from referee.media import Video
from referee.replay.fingers import downloads, landmarks
from referee.replay.fingers.drawing import finger_drawer
from tests.samples import GAME

#: The middle of the sample game's table, which is empty at first and has a hand at the first grab.
TABLE, EMPTY_AT, HAND_AT = (420, 60, 960, 600), 0.0, 2.8


def share_drawn(path=GAME, box=TABLE, times=(EMPTY_AT, HAND_AT)):
    """The share of a close-up's pixels that the fingers change, at each of those times."""
    with Video(path) as video, finger_drawer() as draw:
        frames = [next(video.frames(time)) for time in times]
        crops = [frame.crop(box, (200, 200)) for frame in frames]
        return [(draw(crop, frame, box) != crop).any(2).mean() for crop, frame in zip(crops, frames, strict=True)]


def test_fingers_are_drawn_on_a_rendered_hand_silently_and_outside_this_process(capfd):
    downloads.library_folder(), downloads.hand_model()  # A first download prints a notice.
    capfd.readouterr()
    empty, with_hand = share_drawn()
    assert empty == 0 and 0.002 < with_hand < 0.1
    assert capfd.readouterr() == ("", "")
    assert "mediapipe" not in sys.modules


def test_fingers_are_drawn_on_a_real_hand_and_nowhere_else(shared):
    empty, with_hand = share_drawn(shared / "hands" / "blocks.mp4", (380, 0, 780, 400), (0, 2))
    assert empty == 0 and 0.005 < with_hand < 0.1


def test_without_mediapipe_nothing_is_drawn_or_fetched(monkeypatch, caplog):
    monkeypatch.setattr(downloads.metadata, "version", Mock(side_effect=PackageNotFoundError))
    monkeypatch.setattr(downloads, "subprocess", None)
    assert share_drawn() == [0, 0]
    assert ["not installed" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(
    ("source", "cause"),
    [("__version__ = '1.5.0'", "may report usage"), ("import os; os._exit(132)", "status 132")],
    ids=["a release that reports usage", "a crash"],
)
def test_a_mediapipe_that_cannot_be_used_costs_only_the_fingers(monkeypatch, tmp_path, caplog, source, cause):
    (tmp_path / "mediapipe.py").write_text(source)
    monkeypatch.setattr(landmarks, "library_folder", lambda: tmp_path)
    assert share_drawn() == [0, 0]
    assert [cause in message for message in caplog.messages] == [True]
