"""A frozen picture may hide a grab. Frames that are only repeated to fill the frame rate hide nothing."""

import numpy as np
import pytest

from referee import Referee
from referee.media import Frame, Video
from referee.rules import Figure, Grab
from referee.vision.freezes import FreezeDetector
from tests.samples import GAME, TRUTH

ROUND = TRUTH["rounds"][0]
GRAB_AT = ROUND["attempts"][0]["at"]


def first_round(is_repeat):
    """Judge the sample's first round, with the previous picture shown wherever `is_repeat(index, time)`."""
    with Video(GAME) as video, Referee(TRUTH["seats"]) as table:
        for index, frame in enumerate(video.frames(end=GRAB_AT + 1.5)):
            if not is_repeat(index, frame.time):
                picture = frame.picture()
            table.feed(picture, frame.time)
        [played] = table.finish().game.rounds
    return played


@pytest.mark.parametrize(("before_s", "after_s"), [(0.36, 0.64), (0.2, 0.2)])
def test_a_freeze_over_a_grab_sends_the_round_to_review(before_s, after_s):
    assert first_round(lambda _, time: GRAB_AT - before_s < time < GRAB_AT + after_s).status == "review"


def test_a_video_padded_from_15_frames_a_second_is_decided():
    played = first_round(lambda index, _: index % 2)
    assert (played.status, played.winner) == ("decided", ROUND["winner"])


def test_the_first_of_many_freezes_still_widens_a_grab_that_is_decided_at_the_end():
    (freezes := FreezeDetector()).set_figures([320 + 180j], 1.0)
    for index in range(30 * 15):
        picture = np.full((360, 640, 3), 60, np.uint8)
        picture[160:200, 300:340] = 255 * (index // 15 % 2)
        freezes.feed(Frame.from_picture(picture, index / 30))
    assert freezes.widen_uncertainty(Grab(0.7, "Ana", Figure.GHOST, uncertainty=0.03)).uncertainty >= 0.25
