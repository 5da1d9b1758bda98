from itertools import product

import cv2
import numpy as np
import pytest

from referee.media import Frame
from referee.media.frame import Orientation

NOISE = np.random.default_rng(0).integers(0, 256, (90, 120, 3), np.uint8)
SMOOTH = cv2.resize(NOISE[:9, :12], (240, 180), interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize("flags", list(product([False, True], repeat=3)))
def test_crops_at_full_size_are_exact_in_every_orientation(flags):
    transpose, flip_x, flip_y = flags
    upright = (NOISE.transpose(1, 0, 2) if transpose else NOISE)[:: -1 if flip_y else 1, :: -1 if flip_x else 1]
    frame = Frame([NOISE], upright.shape[1::-1], orientation=Orientation(*flags))
    assert np.array_equal(frame.picture(), upright)
    assert np.array_equal(frame.crop((7, 12, 40, 31), (33, 19)), upright[12:31, 7:40])
    assert frame.thumbnail() == pytest.approx(Frame.from_picture(upright).thumbnail(), abs=2)


@pytest.mark.parametrize(
    ("box", "size"),
    [
        ((0, 0, 240, 180), (103, 77)),
        ((31, 17, 192, 140), (40, 31)),
        ((31, 17, 192, 140), (120, 20)),
        ((50, 50, 70, 70), (60, 60)),
        ((-40, -20, 80, 100), (60, 60)),
        ((200, 100, 300, 200), (25, 25)),
        ((-60, -60, 300, 240), (120, 100)),
        ((250, 0, 290, 40), (8, 8)),
    ],
)
def test_crops_agree_with_area_averaging_and_are_padded_with_black(box, size):
    left, top, right, bottom = (side + 100 for side in box)
    padded = np.pad(SMOOTH, ((100, 100), (100, 100), (0, 0)))
    expected = cv2.resize(padded[top:bottom, left:right], size, interpolation=cv2.INTER_AREA)
    crop = Frame.from_picture(SMOOTH).crop(box, size)
    assert (crop.shape, crop.dtype) == (expected.shape, np.uint8)
    assert cv2.absdiff(crop, expected).mean() < 2


@pytest.mark.parametrize("side", [1, 17, 50, 75, 110, 130, 160])
def test_fine_stripes_do_not_alias(side):
    stripes = np.zeros((240, 240, 3), np.uint8)
    stripes[:, ::2] = 255
    row = Frame.from_picture(stripes).crop((0, 0, 240, 240), (side, side))[0, :, 0]
    assert row == pytest.approx(127.5, abs=43)  # What area averaging leaves, at its worst.


def test_an_empty_box_is_a_mistake():
    with pytest.raises(ValueError, match="cannot crop"):
        Frame.from_picture(NOISE).crop((5, 5, 5, 9), (4, 4))


@pytest.mark.parametrize(
    ("shape", "expected"), [((720, 1280), (90, 160)), ((640, 480), (160, 120)), ((1, 999), (1, 160))]
)
def test_thumbnail(shape, expected):
    frame = Frame.from_picture(np.full((*shape, 3), 77, np.uint8), time=1.5)
    assert np.array_equal(frame.thumbnail(), np.full(expected, 77))
    assert frame.thumbnail() is frame.thumbnail()
    assert frame.time == 1.5
