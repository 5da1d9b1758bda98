import cv2
import numpy as np
import pytest

from referee.media import Frame, Video
from referee.vision.detect.locator import Locator
from tests.samples import GAME


@pytest.fixture
def table():
    """A locator that has found the table, and the picture in which it did."""
    with Video(GAME) as video:
        picture = next(video.frames()).picture()
    locator = Locator({})
    assert locator.update(Frame.from_picture(picture), greyscale=False)
    return locator, picture


def test_the_table_is_not_lost_while_players_hold_four_figures(table):
    locator, picture = table
    held = np.zeros(picture.shape[:2], np.uint8)
    for at in list(locator.table.figures.values())[1:]:
        cv2.circle(held, (round(at.real), round(at.imag)), round(45 * locator.table.px_per_mm), 255, -1)
    seen = locator.update(Frame.from_picture(cv2.inpaint(picture, held, 3, cv2.INPAINT_TELEA), 0.3), greyscale=False)
    assert sum(bool(seen.of(figure, 0.5)) for figure in locator.table.figures) == 1


def test_the_table_is_lost_when_the_camera_looks_elsewhere(table):
    locator, picture = table
    elsewhere = np.roll(picture, picture.shape[1] // 2, axis=1)
    assert locator.update(Frame.from_picture(elsewhere, 0.3), greyscale=False) is None
