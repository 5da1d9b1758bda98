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
from referee.vision.geometry import Similarity, as_json

from .detector import Paints, exposure, look
from .figure_search import APART_MM, SPANS_MM, Survey, agreed, alike, survey, survey_afar
from .observation import CLEAR, HAND, UNCOVERED, Detection, Observation

Figures = dict[Figure, Detection]

#: The table is looked at again this far around the figures.
AROUND_MM = 250
#: It is turned this many ways.
TURNS = 8
#: The turned picture has this scale.
PX_PER_MM = 0.9
#: The finder is told that the scale is larger and smaller by these factors.
ZOOMS = (0.7, 1.0, 1.4)
#: A figure that scores this much needs no set around it.
SURE = 0.75
#: One of a set that scores this much needs no second look.
SURE_IN_A_SET = 0.8
#: A new one must show in this share of the turned looks.
SEEN_SHARE = 0.3
#: A new ghost must score this much, which a pale fingernail does not.
GHOST_SCORE = 0.55
#: Any must score this much in its best two looks.
LEAST_SCORE = 0.48
#: A figure is within this of its nearest neighbour.
BESIDE_MM = 200
#: Fingertips reach this far from a hand's grip.
FINGERS_MM = 130
#: A hand shows in a look if it scores this much.
HAND_SCORE = 0.65
#: A hand is there if it shows in this many looks.
HAND_LOOKS = 4
#: A thing whose oddness is below this is a part of the cloth's pattern. A figure's is nearer 1.
PATTERN = 0.3


def examine(frame: Frame, paints: Paints) -> Survey:
    """The survey, with the faint or missing figures of a set sought again, or the few of no set checked again."""
    found = survey_afar(frame, paints, survey(frame, paints), SPANS_MM[1])
    figures = {
        f: one for f, one in found.figures.items() if f in paints or (found.is_set and one.score >= SURE_IN_A_SET)
    }
    if len(figures) < len(Figure) and (found.is_set or any(one.score >= SURE for one in found.figures.values())):
        looks = list(_turned(frame, found, paints))
        things = [thing for thing in agreed(looks) if _is_figure(thing, looks, found) and _inside(thing, frame)]
        figures = _completed(figures, things, found) if found.is_set else _lone(things, looks, found) | figures
    return replace(found, figures={figure: figures[figure] for figure in Figure if figure in figures})


def _completed(sure: Figures, things: list[Detection], found: Survey) -> Figures:
    """The sure figures of a set, and the best account of each of the others that stands beside them."""
    figures, apart = dict(sure), APART_MM * found.px_per_mm
    for thing in sorted(things, key=lambda thing: -thing.score):
        nearest = min((abs(thing.at - other.at) for other in figures.values()), default=2 * apart)
        if apart < nearest < BESIDE_MM * found.px_per_mm:
            figures.setdefault(Figure(thing.kind), thing)
    return figures


def _lone(things: list[Detection], looks: list[Observation], found: Survey) -> Figures:
    """With no set around it, a figure must be plain however it is turned, and the only one of its kind."""
    figures, apart = {}, APART_MM * found.px_per_mm
    for figure, one in found.figures.items():
        like_it = [thing.at for thing in things if thing.kind == figure and thing.score >= CLEAR]
        scores = [turned.score if (turned := seen.near(figure, one.at, apart)) else 0 for seen in looks]
        alone = len(like_it) == 1 and abs(like_it[0] - one.at) < apart
        if alone and one.score >= SURE and statistics.mean(scores) >= CLEAR:
            figures[figure] = one
    return figures


def _is_figure(thing: Detection, looks: list[Observation], found: Survey) -> bool:
    """Whether a thing shows often, at the table's scale, and is no part of a hand, a card or the cloth."""
    if not (isinstance(thing.kind, Figure) and thing.score >= LEAST_SCORE and alike(thing.scale, found.px_per_mm)):
        return False
    apart = APART_MM * found.px_per_mm
    showing = [one for one in looks if one.near(thing.kind, thing.at, apart)]
    hands = sum(bool(one.near(HAND, thing.at, FINGERS_MM * found.px_per_mm, HAND_SCORE)) for one in looks)
    covered = statistics.mean(one.cover(thing.at, apart) for one in looks)
    before = found.figures.get(thing.kind) if found.is_set else None
    plain = len(showing) >= SEEN_SHARE * len(looks) and (thing.kind != Figure.GHOST or thing.score >= GHOST_SCORE)
    return (
        (plain or (before is not None and abs(before.at - thing.at) < apart))
        and covered < (UNCOVERED if hands >= HAND_LOOKS else CLEAR)
        and all(abs(thing.at - card.at) > 2 * apart for card in found.cards if card.score >= SURE)
        and _oddness(showing[0], thing.at) >= PATTERN
    )


def _oddness(seen: Observation, point: complex) -> float:
    """How unlike anywhere else the table around a point is, as a share of its own contrast: 0 in a pattern."""
    patch = seen.patch(point)
    errors = cv2.matchTemplate(seen.picture, patch, cv2.TM_SQDIFF) / patch.size
    cv2.circle(errors, as_json(seen.in_picture(point) - len(patch) * (0.5 + 0.5j)), len(patch), math.inf, cv2.FILLED)
    return float(errors.min() / (patch.var(axis=(0, 1)).mean() + 1))


def _turned(frame: Frame, found: Survey, paints: Paints) -> Iterator[Observation]:
    (width, height), gains, side = frame.size_wh, exposure(frame), round(2 * AROUND_MM * PX_PER_MM)
    shrink = PX_PER_MM / found.px_per_mm
    picture = frame.crop((0, 0, width, height), (math.ceil(width * shrink), math.ceil(height * shrink)))
    for step, zoom in product(range(TURNS), ZOOMS):
        turn = cmath.rect(1, 2 * math.pi * step / TURNS)
        shift = side * (0.5 + 0.5j) - turn * found.middle * shrink
        matrix = np.array([(turn.real, -turn.imag, shift.real), (turn.imag, turn.real, shift.imag)])
        turned = Frame.from_picture(cv2.warpAffine(picture, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE))
        seen = look(turned, (0, 0, side, side), PX_PER_MM * zoom, gains, paints)
        yield seen.moved(Similarity(turn * shrink, shift).inverse)


def _inside(thing: Detection, frame: Frame) -> bool:
    return 0 <= thing.at.real < frame.size_wh[0] and 0 <= thing.at.imag < frame.size_wh[1]
