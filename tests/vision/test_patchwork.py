import numpy as np
import pytest

from referee.media import Video
from referee.vision.detect import channels, patchwork
from referee.vision.detect.runtime import run, sigmoid
from tests.samples import GAME, TRUTH


@pytest.fixture
def shown(monkeypatch):
    """The number of pixels in each picture that the network is run on."""
    sizes = []
    monkeypatch.setattr(
        patchwork, "run", lambda name, picture: sizes.append(picture[..., 0].size) or run(name, picture)
    )
    return sizes


def test_patched_maps_are_those_of_a_whole_look_for_less_work(shown):
    maps, at = patchwork.Patchwork(), TRUTH["rounds"][0]["attempts"][0]["at"]
    with Video(GAME) as video:
        pictures = [frame.crop((0, 0, *frame.size_wh), (576, 320)) for frame in video.frames(at - 1, at + 1, 10)]
    for picture in pictures:
        patched, whole = (sigmoid(one[channels.HEAT]) for one in (maps.maps(picture), run("finder", picture)))
        assert patched.max((1, 2)) == pytest.approx(whole.max((1, 2)), abs=0.15)
    assert sum(shown) < 0.7 * len(pictures) * 576 * 320


def test_a_change_too_slow_to_show_from_look_to_look_adds_up(shown):
    maps = patchwork.Patchwork()
    for level in range(100, 130, 5):
        maps.maps(np.full((128, 128, 3), level, np.uint8))
    assert len(shown) == 2
