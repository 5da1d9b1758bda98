"""A frozen picture may hide a grab. Frames that are only repeated to fill the frame rate hide nothing."""

import pytest

from referee import Referee
from referee.media import Video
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
