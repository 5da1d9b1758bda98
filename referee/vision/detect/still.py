"""A slow second look at a still picture. A figure that lies in an odd pose shows better once the picture is turned."""

import cmath
import math
import statistics
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Figure
from referee.vision.geometry import Similarity
from referee.vision.memory import PATTERN, UNCOVERED

from .finder import CLEAR, HAND, Detection, Observation, Paints, exposure, look
from .survey import Survey, agreed, alike, survey

#: The table this far around the figures is turned this many ways, in a picture of this scale.
AROUND_MM, TURNS, PX_PER_MM = 250, 8, 0.9
#: The finder is told that the scale is larger and smaller by these factors.
ZOOMS = (0.7, 1.0, 1.4)
#: With this many figures in view it is a game's table, and the others are likely to be there too.
A_SET = 3
#: A figure that scores this much needs no second look.
SURE = 0.75
#: A new one must show in this share of the turned looks, and any must score this much in the best two.
SEEN_SHARE, LEAST_SCORE = 0.3, 0.4
#: Two things are this far apart at least, and a figure is within this of its nearest neighbour.
APART_MM, BESIDE_MM = 22, 200
#: Fingertips reach this far from a hand's grip. A hand is there if it scores this much in this many looks.
FINGERS_MM, HAND_SCORE, HAND_LOOKS = 130, 0.6, 4


def examine(frame: Frame, paints: Paints) -> Survey:
    """The survey, with the faint or missing figures of a set sought again, or the few of no set checked again."""
    found = survey(frame, paints)
    a_set = len(found.figures) >= A_SET
    figures = {f: thing for f, thing in found.figures.items() if f in paints or (a_set and thing.score >= SURE)}
    if len(figures) == len(Figure) or not found.figures:
        return found
    looks, apart = list(_turned(frame, found, paints)), APART_MM * found.px_per_mm
    things = [thing for thing in agreed(looks) if _is_figure(thing, looks, found) and _inside(thing, frame)]
    for thing in sorted(things, key=lambda thing: -thing.score):
        figure, distances = Figure(thing.kind), [abs(thing.at - other.at) for other in figures.values()]
        before = found.figures.get(figure)
        same = before if before and abs(before.at - thing.at) < apart else None
        if a_set and apart < min(distances, default=2 * apart) < BESIDE_MM * found.px_per_mm:
            figures.setdefault(figure, same or thing)
        # A box holds one of each, so a row of them is a row of something else.
        elif (
            same
            and not a_set
            and [other for other in things if other.kind == figure and other.score >= CLEAR] == [thing]
        ):
            figures.setdefault(figure, same)
    return replace(found, figures={figure: figures[figure] for figure in Figure if figure in figures})


def _is_figure(thing: Detection, looks: list[Observation], found: Survey) -> bool:
    """Whether a thing shows often, at the table's scale, and is no part of a hand, a card or the cloth."""
    if not (isinstance(thing.kind, Figure) and thing.score >= LEAST_SCORE and alike(thing.scale, found.px_per_mm)):
        return False
    apart = APART_MM * found.px_per_mm
    showing = [one for one in looks if one.near(thing.kind, thing.at, apart)]
    hands = sum(bool(one.near(HAND, thing.at, FINGERS_MM * found.px_per_mm, HAND_SCORE)) for one in looks)
    covered = statistics.mean(one.cover(thing.at, apart) for one in looks)
    before = found.figures.get(thing.kind) if len(found.figures) >= A_SET else None
    return (
        (len(showing) >= SEEN_SHARE * len(looks) or (before is not None and abs(before.at - thing.at) < apart))
        and covered < (UNCOVERED if hands >= HAND_LOOKS else 1 - UNCOVERED)
        and all(abs(thing.at - card.at) > 2 * apart for card in found.cards if card.score >= SURE)
        and showing[0].oddness(thing.at) >= PATTERN
    )


def _turned(frame: Frame, found: Survey, paints: Paints) -> Iterator[Observation]:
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


def _inside(thing: Detection, frame: Frame) -> bool:
    return 0 <= thing.at.real < frame.size_wh[0] and 0 <= thing.at.imag < frame.size_wh[1]
