"""Draw the result of the set-up check over its frame."""

import cv2
import numpy as np

from referee.vision.detect.observation import FACE
from referee.vision.geometry import as_array, from_hour
from referee.vision.setup import Setup

#: The image is scaled to this size. The ruler along its edges counts the frame's own pixels.
LONG_SIDE = 1400
GREEN, WHITE, AMBER, BLACK = (110, 230, 90), (255, 255, 255), (60, 200, 255), (20, 20, 20)


def zoom_of(setup: Setup) -> float:
    return LONG_SIDE / max(setup.frame.size_wh)


def draw_setup(setup: Setup) -> np.ndarray:
    """Return a BGR image with the figures ringed, the cards outlined, the seats' clock positions and a ruler."""
    zoom, found = zoom_of(setup), setup.layout
    width, height = (max(round(side * zoom), 1) for side in setup.frame.size_wh)
    image = setup.frame.crop((0, 0, *setup.frame.size_wh), (width, height))

    def label(text: str, at: complex, colour: tuple[int, int, int], size: float = 0.6) -> None:
        (text_width, text_height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)
        x, y = round(at.real - text_width / 2), round(at.imag + text_height / 2)
        cv2.rectangle(image, (x - 4, y - text_height - 3), (x + text_width + 4, y + 5), BLACK, -1)
        cv2.putText(image, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, size, colour, 1, cv2.LINE_AA)

    step = max(round(max(setup.frame.size_wh) / 12, -2), 20)
    for tick in range(int(step), max(setup.frame.size_wh), int(step)):
        label(str(tick), complex(tick * zoom, 9), WHITE, 0.4)
        label(str(tick), complex(18, tick * zoom), WHITE, 0.4)
    for card in found.cards:
        cv2.polylines(image, [(as_array(card.corners) * zoom).astype(np.int32)], True, WHITE, 2, cv2.LINE_AA)
        label("card" if card.kind == FACE else "pile", card.at * zoom, WHITE, 0.5)
    for figure, detection in found.figures.items():
        at, radius = detection.at * zoom, 32 * detection.scale * zoom
        cv2.circle(image, (round(at.real), round(at.imag)), round(radius), GREEN, 2, cv2.LINE_AA)
        label(figure, at + 1j * radius, GREEN)
    for hour in range(1, 13) if len(found.figures) > 1 else ():
        centre, direction = found.centre * zoom, from_hour(hour)
        edge = complex(width - 60 if direction.real > 0 else 80, height - 30 if direction.imag > 0 else 40) - centre
        axes = (edge.real, direction.real), (edge.imag, direction.imag)
        distance = min(abs(room / part) for room, part in axes if abs(part) > 0.01)
        label(f"@{hour}", centre + distance * direction, AMBER)
    return image
