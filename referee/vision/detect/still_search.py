"""A slower search of a still image, with test-time rotations. A figure in an odd pose scores better in some of them."""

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
from referee.vision.exposure import white_balance_gains
from referee.vision.geometry import Similarity, as_json

from .detector import detect
from .figure_colours import Paints
from .figure_search import MIN_APART_MM, PHOTO_SPANS_MM, Layout, cluster, find_figures, find_small_table, same_scale
from .observation import HAND, LIKELY, Detection, Observation

#: The augmented views: their radius around the figures, their scale, and how they are rotated and zoomed.
RADIUS_MM, PX_PER_MM, ROTATIONS, ZOOMS = 250, 0.9, 8, (0.7, 1.0, 1.4)
#: A figure that scores the first needs no table around it. On a table, one that scores the second needs no check.
LONE_SCORE, CONFIDENT_SCORE = 0.75, 0.8
#: A new figure must show in this fraction of the views, and score this much in its best two.
MIN_VIEW_FRACTION, MIN_SCORE = 0.3, 0.48
#: A new ghost must score this much, which a pale fingernail does not.
MIN_GHOST_SCORE = 0.55
#: A figure is within this of its nearest neighbour.
MAX_NEIGHBOUR_MM = 200
#: A hand is near a figure if, in so many views, it scores this much within a finger's reach.
HAND_VIEWS, HAND_SCORE, FINGERS_MM = 4, 0.65, 130
#: Near a hand, a figure must be less occluded than this.
MAX_OCCLUSION_BY_HAND = 0.3
#: A less distinctive patch is a part of the cloth's pattern. A figure's is nearer 1.
MIN_DISTINCTNESS = 0.3


def find_figures_in_still(frame: Frame, paints: Paints) -> Layout:
    """Find the figures, then search again for a table's weak or missing ones, or verify the few on no table."""
    layout = find_small_table(frame, paints, find_figures(frame, paints), PHOTO_SPANS_MM[1])
    found, apart = layout.figures, MIN_APART_MM * layout.px_per_mm
    figures = {f: found[f] for f in found if f in paints or (layout.is_table and found[f].score >= CONFIDENT_SCORE)}
    if len(figures) < len(Figure) and (layout.is_table or any(one.score >= LONE_SCORE for one in found.values())):
        views = list(_augmented_views(frame, layout, paints))
        candidates = [one for one in cluster(views) if _is_figure(one, views, layout) and _is_inside(one, frame)]
        if layout.is_table:
            for one in sorted(candidates, key=lambda one: -one.score):
                nearest = min((abs(one.at - other.at) for other in figures.values()), default=2 * apart)
                if apart < nearest < MAX_NEIGHBOUR_MM * layout.px_per_mm:
                    figures.setdefault(Figure(one.kind), one)
        else:
            figures |= {f: one for f, one in found.items() if _is_lone_figure(one, candidates, views, apart)}
    return replace(layout, figures={figure: figures[figure] for figure in Figure if figure in figures})


def _is_lone_figure(one: Detection, candidates: list[Detection], views: list[Observation], radius: float) -> bool:
    """With no table around it, a figure must be clear in most views, and be the only one of its kind."""
    same_kind = [other.at for other in candidates if other.kind == one.kind and other.score >= LIKELY]
    scores = [match.score if (match := view.near(one.kind, one.at, radius)) else 0 for view in views]
    unique = len(same_kind) == 1 and abs(same_kind[0] - one.at) < radius
    return unique and one.score >= LONE_SCORE and statistics.mean(scores) >= LIKELY


def _is_figure(one: Detection, views: list[Observation], layout: Layout) -> bool:
    """Whether a detection recurs, has the table's scale, and is no part of a hand, a card or the cloth."""
    if not (isinstance(one.kind, Figure) and one.score >= MIN_SCORE and same_scale(one.scale, layout.px_per_mm)):
        return False
    radius = MIN_APART_MM * layout.px_per_mm
    showing = [view for view in views if view.near(one.kind, one.at, radius)]
    hands = sum(bool(view.near(HAND, one.at, FINGERS_MM * layout.px_per_mm, HAND_SCORE)) for view in views)
    occlusion = statistics.mean(view.occlusion(one.at, radius) for view in views)
    earlier = layout.figures.get(one.kind) if layout.is_table else None
    recurs = len(showing) >= MIN_VIEW_FRACTION * len(views) and (one.kind != Figure.GHOST or one.score >= MIN_GHOST_SCORE)
    return (
        (recurs or (earlier is not None and abs(earlier.at - one.at) < radius))
        and occlusion < (MAX_OCCLUSION_BY_HAND if hands >= HAND_VIEWS else LIKELY)
        and all(abs(one.at - card.at) > 2 * radius for card in layout.cards if card.score >= LONE_SCORE)
        and _distinctness(showing[0], one.at) >= MIN_DISTINCTNESS
    )


def _distinctness(view: Observation, point: complex) -> float:
    """The error of the best match elsewhere for the patch at a point, over the patch's variance: 0 in a pattern."""
    patch = view.patch(point)
    errors = cv2.matchTemplate(view.thumbnail, patch, cv2.TM_SQDIFF) / patch.size
    cv2.circle(errors, as_json(view.to_thumbnail(point) - len(patch) * (0.5 + 0.5j)), len(patch), math.inf, cv2.FILLED)
    return float(errors.min() / (patch.var(axis=(0, 1)).mean() + 1))


def _augmented_views(frame: Frame, layout: Layout, paints: Paints) -> Iterator[Observation]:
    (width, height), gains, side = frame.size_wh, white_balance_gains(frame), round(2 * RADIUS_MM * PX_PER_MM)
    shrink = PX_PER_MM / layout.px_per_mm
    image = frame.crop((0, 0, width, height), (math.ceil(width * shrink), math.ceil(height * shrink)))
    for step, zoom in product(range(ROTATIONS), ZOOMS):
        rotation = cmath.rect(1, 2 * math.pi * step / ROTATIONS)
        shift = side * (0.5 + 0.5j) - rotation * layout.centre * shrink
        matrix = np.array([(rotation.real, -rotation.imag, shift.real), (rotation.imag, rotation.real, shift.imag)])
        rotated = Frame.from_picture(cv2.warpAffine(image, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE))
        view = detect(rotated, (0, 0, side, side), PX_PER_MM * zoom, gains, paints)
        yield view.transformed(Similarity(rotation * shrink, shift).inverse)


def _is_inside(one: Detection, frame: Frame) -> bool:
    return 0 <= one.at.real < frame.size_wh[0] and 0 <= one.at.imag < frame.size_wh[1]
