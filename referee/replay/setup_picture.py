"""Draws what the set-up check sees."""

import cv2
import numpy as np

from referee.vision.detect.observation import FACE
from referee.vision.geometry import as_array, from_hour
from referee.vision.setup import Setup

#: Larger pictures are drawn at this size; the ruler along the edges still counts their own pixels.
LONG_SIDE = 1400
GREEN, WHITE, AMBER, BLACK = (110, 230, 90), (255, 255, 255), (60, 200, 255), (20, 20, 20)


def zoom_of(setup: Setup) -> float:
    return LONG_SIDE / max(setup.frame.size_wh)


def draw_setup(setup: Setup) -> np.ndarray:
    """A BGR picture with the figures ringed, the cards outlined, the seats' clock and a ruler."""
    zoom, found = zoom_of(setup), setup.found
    width, height = (max(round(side * zoom), 1) for side in setup.frame.size_wh)
    picture = setup.frame.crop((0, 0, *setup.frame.size_wh), (width, height))

    def label(text: str, at: complex, colour: tuple[int, int, int], size: float = 0.6) -> None:
        (wide, tall), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)
        x, y = round(at.real - wide / 2), round(at.imag + tall / 2)
        cv2.rectangle(picture, (x - 4, y - tall - 3), (x + wide + 4, y + 5), BLACK, -1)
        cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, size, colour, 1, cv2.LINE_AA)

    step = max(round(max(setup.frame.size_wh) / 12, -2), 20)
    for mark in range(int(step), max(setup.frame.size_wh), int(step)):
        label(str(mark), complex(mark * zoom, 9), WHITE, 0.4)
        label(str(mark), complex(18, mark * zoom), WHITE, 0.4)
    for card in found.cards:
        cv2.polylines(picture, [(as_array(card.corners) * zoom).astype(np.int32)], True, WHITE, 2, cv2.LINE_AA)
        label("card" if card.kind == FACE else "pile", card.at * zoom, WHITE, 0.5)
    for figure, thing in found.figures.items():
        at, radius = thing.at * zoom, 32 * thing.scale * zoom
        cv2.circle(picture, (round(at.real), round(at.imag)), round(radius), GREEN, 2, cv2.LINE_AA)
        label(figure, at + 1j * radius, GREEN)
    for hour in range(1, 13) if len(found.figures) > 1 else ():
        middle, way = found.middle * zoom, from_hour(hour)
        walls = (
            (width - 60 if way.real > 0 else 80) - middle.real,
            (height - 30 if way.imag > 0 else 40) - middle.imag,
        )
        reach = min(
            abs(wall / part) for wall, part in zip(walls, (way.real, way.imag), strict=True) if abs(part) > 0.01
        )
        label(f"@{hour}", middle + reach * way, AMBER)
    return picture
