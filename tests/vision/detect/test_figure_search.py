import cv2
import numpy as np
import pytest

from referee.media import Frame, Video, read_picture
from referee.vision.detect.figure_search import find_figures_in_still

# Each figure's centre, model-labelled from the photos.
PHOTOS = {
    "figures/all-five.png": {
        "ghost": (552, 280),
        "bottle": (568, 490),
        "mouse": (362, 265),
        "book": (428, 535),
        "chair": (262, 428),
    },
    "figures/ghost.png": {"ghost": (85, 85)},
    "figures/bottle.png": {"bottle": (85, 105)},
    "figures/mouse.png": {"mouse": (72, 130)},
    "figures/book.png": {"book": (86, 112)},
    "figures/chair.png": {"chair": (85, 108)},
    "tables/beside-the-box.jpg": {
        "ghost": (370, 408),
        "bottle": (572, 545),
        "mouse": (420, 550),
        "book": (502, 268),
        "chair": (560, 412),
    },
    "tables/mid-game.png": {
        "ghost": (181, 157),
        "bottle": (336, 130),
        "mouse": (315, 182),
        "book": (246, 190),
        "chair": (259, 130),
    },
    "card-back.png": {},
    **{f"cards/{number:02}.jpg": {} for number in range(1, 61, 7)},
}


@pytest.mark.parametrize("photo", PHOTOS)
def test_every_real_figure_is_found_and_none_invented(shared, photo):
    found = find_figures_in_still(read_picture(shared / "photos" / photo), {}).figures
    assert set(found) == set(PHOTOS[photo])
    for figure, detection in found.items():
        assert abs(detection.at - complex(*PHOTOS[photo][figure])) < 12 * detection.scale


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_photo_may_be_any_way_up(shared, turns):
    picture = np.rot90(read_picture(shared / "photos/tables/beside-the-box.jpg").picture(), turns)
    assert len(find_figures_in_still(Frame.from_picture(picture), {}).figures) == 5


@pytest.mark.parametrize("clip", ["blocks", "cups"])
def test_toys_and_cups_are_no_figures(shared, clip):
    with Video(shared / "hands" / f"{clip}.mp4") as video:
        assert not find_figures_in_still(next(video.frames(1.0)), {}).figures


@pytest.mark.parametrize("figure", ["ghost", "mouse"])
@pytest.mark.parametrize("clip", ["kitchen", "lamp"])
def test_no_finger_stands_in_for_a_missing_figure(shared, clip, figure):
    with Video(shared / "footage" / f"{clip}.mp4") as video:
        frame = next(video.frames())
    whole = find_figures_in_still(frame, {})
    hole, at = np.zeros(frame.size_wh[::-1], np.uint8), whole.figures[figure].at
    cv2.circle(hole, (round(at.real), round(at.imag)), round(45 * whole.px_per_mm), 255, cv2.FILLED)
    picture = cv2.inpaint(frame.picture(), hole, 3, cv2.INPAINT_TELEA)
    assert set(find_figures_in_still(Frame.from_picture(picture), {}).figures) == set(whole.figures) - {figure}
