"""The sample deck: the project's own flat drawings, free to ship."""

from collections.abc import Callable

import cv2
import numpy as np

from referee.rules import ALL_CARDS, Card, Colour, Figure

from .decks import Deck, framed

CANVAS_WH = (400, 640)
PANEL, HALO, INK = (120, 205, 240), (165, 226, 245), (45, 35, 35)
PAINTS = dict(zip(Colour, [(240, 240, 240), (70, 150, 45), (135, 135, 135), (185, 95, 40), (45, 45, 205)], strict=True))

Outline = np.ndarray


def _oval(x: float, y: float, width: float, height: float, start: float = 0, end: float = 360) -> Outline:
    angle = np.radians(np.linspace(start, end, 40))
    return np.c_[x + width * np.cos(angle), y + height * np.sin(angle)]


def _slab(left: float, top: float, right: float, bottom: float) -> Outline:
    corners = [(right - 3, bottom - 3), (left + 3, bottom - 3), (left + 3, top + 3), (right - 3, top + 3)]
    return np.vstack([_oval(x, y, 3, 3, 90 * n, 90 * n + 90) for n, (x, y) in enumerate(corners)])


def _ghost() -> tuple[list[Outline], list[Outline]]:
    x = np.linspace(36, -36, 40)
    sheet = np.vstack([_oval(0, -12, 33, 36, 180, 360), np.c_[x, 42 + 6 * np.cos(x / 3.8)]])
    return [sheet], [_oval(-12, -16, 5, 8), _oval(12, -16, 5, 8), _oval(0, 8, 7, 6)]


def _bottle() -> tuple[list[Outline], list[Outline]]:
    half = np.array([(7, -44), (7, -26), (11, -18), (19, -11), (22, -2), (22, 45), (18, 49)])
    return [np.vstack([half, half[::-1] * (-1, 1)]), _slab(-10, -50, 10, -42), _slab(-15, 8, 15, 32)], []


def _mouse() -> tuple[list[Outline], list[Outline]]:
    head = np.vstack([_oval(0, 2, 31, 26, 165, 375), [(7, 40), (-7, 40)]])
    ears = [_oval(side * 27, -24, 21, 21) for side in (-1, 1)]
    return [*ears, head], [_oval(-11, 6, 3, 4), _oval(11, 6, 3, 4), _oval(0, 38, 7, 6)]


def _book() -> tuple[list[Outline], list[Outline]]:
    page = np.array([(0, -22), (16, -32), (47, -30), (47, 28), (16, 26), (0, 36)])
    lines = [np.array([(12, y), (39, y - 2), (39, y), (12, y + 2)]) for y in (-16, -2, 12)]
    return [page, page * (-1, 1)], [*lines, *(line * (-1, 1) for line in lines)]


def _chair() -> tuple[list[Outline], list[Outline]]:
    arms = [_slab(-46, -8, -27, 38), _slab(27, -8, 46, 38)]
    return [_slab(-31, -46, 31, 20), _slab(-30, 12, 30, 36), *arms], [_slab(-42, 38, -32, 47), _slab(32, 38, 42, 47)]


#: Each drawing is its painted outlines and its inked ones, in a square from -50 to 50.
DRAWINGS: dict[Figure, Callable[[], tuple[list[Outline], list[Outline]]]] = dict(
    zip(Figure, (_ghost, _bottle, _mouse, _book, _chair), strict=True)
)


def drawn_face(card: Card) -> np.ndarray:
    """A large object above a small one, on a round halo."""
    canvas = np.full((*CANVAS_WH[::-1], 3), PANEL, np.uint8)
    cv2.circle(canvas, (200, 225), 185, HALO, -1, cv2.LINE_AA)
    for item, centre, scale in zip(card, [(200, 215), (200, 500)], (3.3, 2.2), strict=True):
        painted, inked = (
            [np.round(outline * scale + centre).astype(np.int32) for outline in outlines]
            for outlines in DRAWINGS[item.shape]()
        )
        for outline in painted:
            cv2.fillPoly(canvas, [outline], PAINTS[item.colour], cv2.LINE_AA)
            cv2.polylines(canvas, [outline], True, INK, 6, cv2.LINE_AA)
        for outline in inked:
            cv2.fillPoly(canvas, [outline], INK, cv2.LINE_AA)
    return framed(canvas)


def drawn_deck() -> Deck:
    """All 120 cards that have an answer."""
    return {card: drawn_face(card) for card in ALL_CARDS}
