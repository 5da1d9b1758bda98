"""Made-up looks at a table, in millimetres, for testing the later stages without the detectors' networks."""

import numpy as np

from referee.rules import ALL_CARDS, Figure
from referee.vision.detect.observation import FACE, HAND, Detection, Observation
from referee.vision.detect.reader import Reading
from referee.vision.geometry import Similarity, from_hour

CELLS, CELL_MM, CELL_PX = 48, 14.0, 4
TO_CELLS = Similarity(1 / CELL_MM, CELLS / 2 * (1 + 1j))
STEP_S = 1 / 15


def ghost(at=0j, score=0.8, held=0.0):
    return Detection(Figure.GHOST, at, score, held=held)


def hand(at, hour, colours=(60, 15, 20, 40, 0, 0)):
    return Detection(HAND, at, 0.8, to_shoulder=from_hour(hour), colours=colours)


def face(at, time, card=None, confidence=0.99):
    chances = confidence * np.array([other == card for other in ALL_CARDS])
    return Detection(FACE, at, 0.8, reading=card and Reading(card, confidence, np.zeros((4, 2)), time, chances))


def look(time, *detections, unseen=()):
    """Each hand hides the cells around its grip. Each free figure is a speckled square, even if it is `unseen`."""
    hidden = np.zeros((CELLS, CELLS), np.float32)
    picture = np.random.default_rng(round(time * 1000)).integers(95, 105, (CELL_PX * CELLS,) * 2 + (3,), np.uint8)
    for one in (*detections, *unseen):
        x, y = (int(CELL_PX * part) for part in (TO_CELLS(one.at).real, TO_CELLS(one.at).imag))
        if one.kind == HAND:
            hidden[max(y // CELL_PX - 3, 0) : y // CELL_PX + 4, max(x // CELL_PX - 3, 0) : x // CELL_PX + 4] = 1
        elif isinstance(one.kind, Figure) and not one.held:
            paint = np.random.default_rng(list(Figure).index(one.kind)).integers(0, 256, (3, 3, 3))
            picture[y - 3 : y + 3, x - 3 : x + 3] = paint.repeat(2, 0).repeat(2, 1)
    return Observation(time, detections, picture, hidden, hidden * 0j, TO_CELLS, Similarity())


def looks(*spells):
    """A look every STEP_S through spells of (seconds, what shows), which may be a function of the time."""
    index = 0
    for seconds, shown in spells:
        for _ in range(round(seconds / STEP_S)):
            time, index = index * STEP_S, index + 1
            made = shown(time) if callable(shown) else shown
            yield made if isinstance(made, Observation) else look(time, *made)
