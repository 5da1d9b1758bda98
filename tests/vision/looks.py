"""Made-up looks at a table, in millimetres, for testing the engine's reasoning without its networks."""

import numpy as np

from referee.rules import Figure
from referee.vision.detect.finder import HAND, Detection, Observation
from referee.vision.geometry import Similarity, from_hour

CELLS, CELL_MM = 48, 14.0
TO_CELLS = Similarity(1 / CELL_MM, CELLS / 2 * (1 + 1j))


def ghost(at=0j, score=0.8, held=0.0):
    return Detection(Figure.GHOST, at, score, held=held)


def hand(at, hour, holds=0.08):
    return Detection(HAND, at, 0.8, to_shoulder=from_hour(hour), holds=dict.fromkeys(Figure, holds))


def sighting(time, *things, picture=None):
    """Each hand hides the cells around its grip. Each free figure is a speckled square, unless a picture is given."""
    arms = np.zeros((CELLS, CELLS), np.float32)
    drawn = np.random.default_rng(round(time * 1000)).integers(90, 110, (8 * CELLS, 8 * CELLS, 3), np.uint8)
    for thing in things:
        cell = TO_CELLS(thing.at)
        x, y = int(cell.real), int(cell.imag)
        if thing.kind == HAND:
            arms[max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4] = 1
        elif not thing.held:
            paint = np.random.default_rng([list(Figure).index(thing.kind), round(100 * thing.score)])
            drawn[8 * y - 4 : 8 * y + 4, 8 * x - 4 : 8 * x + 4] = paint.integers(0, 256, (8, 8, 3))
    return Observation(time, things, drawn if picture is None else picture, arms, TO_CELLS, Similarity())
