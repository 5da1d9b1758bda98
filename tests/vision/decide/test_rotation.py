import cmath
import math
from types import SimpleNamespace

import pytest

from referee.rules import Figure
from referee.vision.decide.rotation import camera_turn

FIGURES = {figure: cmath.rect(90, index * math.tau / 5) for index, figure in enumerate(Figure)}
PILE = -220 + 0j


def scene(figures, pile):
    return SimpleNamespace(standing=figures, pile=pile, mm=abs)


def turned(degrees, about=0j):
    rotation = cmath.rect(1, math.radians(degrees))
    return {figure: about + (at - about) * rotation for figure, at in FIGURES.items()}


@pytest.mark.parametrize(
    ("figures", "pile", "degrees"),
    [(turned(90), PILE * 1j, 90), (turned(90), PILE, 0), (turned(35, PILE), PILE, 0), (FIGURES, PILE * 1j, 0)],
    ids=["the camera", "the figures", "the figures about the pile", "the pile"],
)
def test_the_camera_has_turned_only_if_the_whole_table_has(figures, pile, degrees):
    assert camera_turn(scene(FIGURES, PILE), scene(figures, pile)) == pytest.approx(degrees)
