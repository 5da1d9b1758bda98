"""A slow second look at a still picture. A figure that lies in an odd pose shows better once the picture is turned."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Figure

from .finder import CLEAR, Paints, Sighting, Thing, exposure, look
from .geometry import Similarity
from .survey import LEAST_SCORE, Survey, agreed, alike, survey

#: The table this far around the figures is turned this many ways, in a picture of this scale.
AROUND_MM, TURNS, PX_PER_MM = 220, 8, 0.9
#: The finder is told that the scale is larger and smaller by these factors.
ZOOMS = (0.7, 1.0, 1.4)
#: With this many figures in view it is a game's table, and the others are likely to be there too.
A_SET = 3
#: Two things are this far apart at least.
APART_MM = 22


def examine(frame: Frame, paints: Paints) -> Survey:
    """The survey, with the missing figures of a set sought again, or the few of no set checked again."""
    found = survey(frame, paints)
    if len(found.figures) in (0, len(Figure)):
        return found
    figures, apart = dict(found.figures), APART_MM * found.px_per_mm
    things = [thing for thing in agreed(_turned(frame, found, paints)) if thing.score >= LEAST_SCORE]
    things = [thing for thing in things if alike(thing.scale, found.px_per_mm) and _inside(thing, frame)]
    if len(figures) >= A_SET:
        for thing in sorted(things, key=lambda thing: -thing.score):
            free = all(abs(thing.at - other.at) > apart for other in figures.values())
            on_card = any(abs(thing.at - card.at) < 2 * apart for card in found.cards)
            if isinstance(thing.kind, Figure) and free and not on_card:
                figures.setdefault(thing.kind, thing)
    else:
        for figure, thing in found.figures.items():
            # A box holds one of each, so a row of them is a row of something else.
            again = [other for other in things if other.kind == figure and other.score >= CLEAR]
            if not (again and all(abs(other.at - thing.at) < apart for other in again)) and figure not in paints:
                del figures[figure]
    return replace(found, figures={figure: figures[figure] for figure in Figure if figure in figures})


def _turned(frame: Frame, found: Survey, paints: Paints) -> Iterator[Sighting]:
    (width, height), gains, side = frame.size_wh, exposure(frame), round(2 * AROUND_MM * PX_PER_MM)
    shrink = PX_PER_MM / found.px_per_mm
    picture = frame.crop((0, 0, width, height), (math.ceil(width * shrink), math.ceil(height * shrink)))
    for step, zoom in product(range(TURNS), ZOOMS):
        turn = cmath.rect(1, 2 * math.pi * step / TURNS)
        shift = side * (0.5 + 0.5j) - turn * found.middle * shrink
        matrix = np.array([(turn.real, -turn.imag, shift.real), (turn.imag, turn.real, shift.imag)])
        turned = Frame.from_picture(cv2.warpAffine(picture, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE))
        sighting = look(turned, (0, 0, side, side), PX_PER_MM * zoom, gains, paints)
        yield sighting.moved(Similarity(turn * shrink, shift).inverse)


def _inside(thing: Thing, frame: Frame) -> bool:
    return 0 <= thing.at.real < frame.size_wh[0] and 0 <= thing.at.imag < frame.size_wh[1]
