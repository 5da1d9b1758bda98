import numpy as np
import pytest

from referee.media import Frame, Video
from referee.rules import Figure
from referee.vision.detect.detector import exposed, exposure
from referee.vision.detect.figure_search import survey
from referee.vision.detect.observation import Observation
from referee.vision.geometry import Similarity
from tests.samples import GAME


@pytest.mark.parametrize("tint", [(0.7, 0.85, 1), (1, 0.7, 1), (0.4, 0.55, 0.4)], ids=["warm", "pink", "dim green"])
def test_the_figures_are_as_plain_under_a_tinted_lamp(tint):
    with Video(GAME) as video:
        picture = next(iter(video.frames())).crop((0, 0, *video.size_wh), video.size_wh)
    white, tinted = (
        survey(Frame.from_picture(exposed(picture, np.array(gains)), 0), {}, (330, 1800)) for gains in ((1, 1, 1), tint)
    )
    for figure in Figure:
        assert tinted.figures[figure].score == pytest.approx(white.figures[figure].score, abs=0.1)


def test_a_picture_with_no_white_keeps_its_colour():
    gains = exposure(Frame.from_picture(np.full((90, 160, 3), (20, 200, 20), np.uint8), 0))
    assert exposed(np.array([[(20, 200, 20)]], np.uint8), gains)[0, 0].tolist() == pytest.approx([32, 214, 32], abs=2)


@pytest.mark.parametrize(("at", "radius", "cover"), [(300, 10, 0), (300, 50, 1), (400, 0, 1)])
def test_what_is_beyond_the_picture_is_hidden(at, radius, cover):
    bare, to_cells = np.zeros((48, 48)), Similarity(1 / 14, 24 + 24j)
    assert Observation(0, (), bare, bare, to_cells, Similarity()).cover(at, radius) == cover
