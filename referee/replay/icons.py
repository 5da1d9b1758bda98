"""Pictograms of the five figures, and of a card as it was read. They are the project's own, not the game's artwork."""

from functools import cache

from PIL import Image, ImageDraw

from referee.rules import Card, Colour, Figure

from .colours import BACKGROUND, MUTED, SURFACE, WHITE
from .drawing import SUPERSAMPLING, font, rounded_rect

FIGURE_COLOURS = {
    Colour.WHITE: (255, 255, 255),
    Colour.GREEN: (52, 170, 84),
    Colour.GREY: (146, 150, 158),
    Colour.BLUE: (52, 116, 226),
    Colour.RED: (226, 56, 52),
}
YELLOW = (250, 222, 128)
CARD_ASPECT = 57 / 87
#: Each figure's shapes on a square of 100, back to front. Dots and strokes are dark, and the others take its colour.
DRAWINGS: dict[Figure, list[tuple[str, tuple[int, ...]]]] = {
    Figure.GHOST: [
        ("oval", (21, 6, 79, 66)),
        ("polygon", (21, 36, 79, 36, 84, 93, 67, 82, 50, 94, 33, 82, 16, 93)),
        ("dot", (35, 29, 45, 44)),
        ("dot", (55, 29, 65, 44)),
    ],
    Figure.BOTTLE: [
        ("block", (43, 8, 57, 44)),
        ("block", (40, 5, 60, 14)),
        ("oval", (30, 32, 70, 68)),
        ("block", (30, 48, 70, 95)),
        ("stroke", (30, 59, 70, 59)),
        ("stroke", (30, 80, 70, 80)),
    ],
    Figure.MOUSE: [
        ("oval", (3, 12, 43, 52)),
        ("oval", (57, 12, 97, 52)),
        ("oval", (22, 31, 78, 79)),
        ("polygon", (26, 67, 74, 67, 50, 92)),
        ("dot", (35, 52, 43, 61)),
        ("dot", (57, 52, 65, 61)),
        ("dot", (44, 80, 56, 91)),
    ],
    Figure.BOOK: [
        ("block", (18, 8, 82, 92)),
        ("stroke", (31, 8, 31, 78)),
        ("stroke", (18, 78, 82, 78)),
        ("stroke", (43, 29, 71, 29)),
        ("stroke", (43, 41, 63, 41)),
    ],
    Figure.CHAIR: [
        ("block", (22, 8, 78, 62)),
        ("block", (7, 42, 28, 80)),
        ("block", (72, 42, 93, 80)),
        ("block", (16, 56, 84, 80)),
        ("block", (17, 72, 29, 93)),
        ("block", (71, 72, 83, 93)),
        ("stroke", (27, 44, 27, 62, 73, 62, 73, 44)),
    ],
}
OUTLINE = 3


@cache
def figure_icon(figure: Figure, colour: Colour, side: int) -> Image.Image:
    """Draw a figure as a square RGBA image. The result is cached: do not draw on it."""
    scale = side * SUPERSAMPLING / 100
    image = Image.new("RGBA", (side * SUPERSAMPLING,) * 2, (*BACKGROUND, 0))
    draw = ImageDraw.Draw(image)
    parts = [(kind, [number * scale for number in numbers]) for kind, numbers in DRAWINGS[figure]]
    for fill, outline in ((BACKGROUND, OUTLINE * scale), (FIGURE_COLOURS[colour], 0)):
        for kind, points in parts:
            box = (points[0] - outline, points[1] - outline, points[2] + outline, points[3] + outline)
            if kind == "oval":
                draw.ellipse(box, fill)
            elif kind == "block":
                draw.rounded_rectangle(box, 5 * scale + outline, fill)
            elif kind == "polygon":
                draw.polygon(points, fill)
                draw.line([*points, *points[:4]], fill, round(2 * outline), "curve")
            elif kind == "dot":
                draw.ellipse(points, BACKGROUND)
            else:
                draw.line(points, BACKGROUND, round(OUTLINE * scale))
    return image.reduce(SUPERSAMPLING)


@cache
def card_icon(card: Card | None, height: int) -> Image.Image:
    """Draw an RGBA card with its two objects, or with a question mark. The result is cached: do not draw on it."""
    width, border = round(height * CARD_ASPECT), round(height * 0.04)
    image = rounded_rect((width, height), WHITE if card else SURFACE, height * 0.07)
    if card is None:
        ImageDraw.Draw(image).text((width / 2, height / 2), "?", MUTED, font(height // 2, True), "mm")
        return image
    image.alpha_composite(rounded_rect((width - 2 * border, height - 2 * border), YELLOW, border), (border, border))
    side = round(height * 0.43)
    for item, top in zip(card, (height // 2 - side, height // 2), strict=True):
        image.alpha_composite(figure_icon(item.shape, item.colour, side), ((width - side) // 2, top))
    return image
