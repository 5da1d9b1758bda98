import numpy as np
import pytest

from referee.media import Video
from referee.replay.fingers.landmarks import HandPose, Landmarker, distinct


def hand(reach=1.8, shift=(0, 0), score=0.9):
    """A hand that points up from a wrist at (100, 200), its fingertips `reach` times as far as its knuckles."""
    angles = np.radians([-60, -15, 0, 15, 30])
    directions = np.column_stack([np.sin(angles), -np.cos(angles)])
    fingers = directions[:, None] * 50 * np.linspace(1, reach, 4)[:, None]
    return HandPose(np.vstack([(0, 0), *fingers]) + np.add((100, 200), shift), score)


def test_a_pose_names_its_parts():
    pose = hand(reach=2)
    assert pose.wrist == pytest.approx((100, 200))
    assert pose.towards_arm == pytest.approx((0, 1))
    assert pose.grip == pytest.approx((50.2, 125.9), abs=0.1)


@pytest.mark.parametrize(("stretch", "side"), [((1, 1), 1), ((-1, 1), -1), ((-1, -1), 1), ((0, 1), 0)])
def test_the_thumbs_side_tells_a_right_hand_from_a_left(stretch, side):
    assert HandPose(hand().points * stretch, 0.9).side == pytest.approx(side)


def test_a_collapsed_pose_gives_numbers():
    pose = HandPose(np.zeros((21, 2)), 0.5)
    assert (*pose.towards_arm, pose.side) == (0, 0, 0)


@pytest.mark.parametrize(("shift", "scores"), [((0, 0), [0.9]), ((12, -9), [0.9]), ((70, 0), [0.9, 0.6])])
def test_one_hand_found_twice_counts_once(shift, scores):
    assert [pose.score for pose in distinct([hand(score=0.6), hand(shift=shift)])] == scores


@pytest.mark.parametrize(
    ("clip", "time", "wrists"),
    [("blocks", 0.0, []), ("blocks", 2.0, [(284, 57)]), ("cups", 6.0, [(271, 156), (498, 123)])],
)
def test_real_hands_are_found(shared, clip, time, wrists):
    with Video(shared / "hands" / f"{clip}.mp4") as video, Landmarker() as landmarker:
        picture = next(video.frames(time)).crop((0, 0, 1280, 720), (640, 360))
        poses = sorted(landmarker.find(picture), key=lambda pose: pose.wrist[0])
    assert [pose.points.shape for pose in poses] == [(21, 2)] * len(wrists)
    assert np.ravel([pose.wrist for pose in poses]) == pytest.approx(np.ravel(wrists), abs=20)
    assert all(pose.towards_arm[1] < 0 for pose in poses if clip == "blocks")  # That arm comes in from the top.
