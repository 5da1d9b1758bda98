"""Multi-scale search for the figures in one frame whose scale is unknown.

A still image gets a slower search with test-time rotations, since a figure in an odd pose scores better in some.
"""

import cmath
import math
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Figure
from referee.vision.exposure import white_balance_gains
from referee.vision.geometry import Similarity, as_json, mean, within_factor

from .detector import detect
from .figure_colours import ColourModels
from .observation import BACK, FACE, HAND, LIKELY, Detection, Observation

#: The widths of table that a photo's longer side may show, from one figure alone to a whole dining table.
PHOTO_SPANS_MM = (55, 2200)
#: The factor between the pyramid's scales. The detector is trained on a range three times as wide.
SCALE_STEP = 1.5
#: Enlarging an image further shows nothing more.
MIN_PX_PER_MM = 0.33
#: A smaller table is not searched for in a large frame, since its cards could not be read.
LEGIBLE_PX_PER_MM = 0.65
#: The detector needs this much context around an object, so the frame is padded.
PADDING_MM = 45
#: The least mean of an object's two best scores.
MIN_CLUSTER_SCORE = 0.45
#: Objects on one table differ in scale by less than this factor, even from a low camera.
SCALE_SPREAD = 1.7
#: The figures of one game stand at least and at most this far apart.
MIN_APART_MM, MAX_APART_MM = 22, 420
#: This many figures together are a game's table. A room's clutter can pass for one or two.
MIN_FIGURES = 3
CLEAR_FIGURE_SCORE, CLEAR_CARD_SCORE = 0.6, 0.8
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


@dataclass(frozen=True)
class Layout:
    """The figures and cards in a frame, in pixels, and the frame's scale around them (0 if unknown)."""

    figures: dict[Figure, Detection]
    cards: list[Detection]
    px_per_mm: float

    @property
    def clear_figures(self) -> int:
        return sum(figure.score >= CLEAR_FIGURE_SCORE for figure in self.figures.values())

    @property
    def is_table(self) -> bool:
        """Whether this is a game's table. On a busy cloth the figures score low, so a clear card counts too."""
        has_card = any(card.score >= CLEAR_CARD_SCORE for card in self.cards)
        return len(self.figures) >= MIN_FIGURES and self.clear_figures >= (1 if has_card else MIN_FIGURES)

    @property
    def centre(self) -> complex:
        return mean([figure.at for figure in self.figures.values()])


def find_figures(frame: Frame, paints: ColourModels, spans_mm: tuple[float, float] = PHOTO_SPANS_MM) -> Layout:
    """Find the likeliest group of figures that could stand on one table."""
    found = [one for one in cluster(detect_pyramid(frame, spans_mm, paints)) if one.score >= MIN_CLUSTER_SCORE]
    found = [one for one in found if not any(_is_duplicate(one, other) for other in found)]
    # A patch of plain cloth can pass for one huge figure, so it must not suppress a table that is nearly complete.
    cards = [one for one in found if one.kind in (FACE, BACK)]
    layout = _best_layout([one for one in found if not any(_is_part(one, card) for card in cards)])
    if len(layout.figures) >= len(Figure) - 1:
        return layout
    return _best_layout([one for one in found if not any(_is_part(one, whole) for whole in found)])


def find_small_table(frame: Frame, paints: ColourModels, layout: Layout, searched_mm: float) -> Layout:
    """If the `layout` from spans up to `searched_mm` is no table, search a large frame's wider spans. This is slow."""
    widest = max(frame.size_wh) / LEGIBLE_PX_PER_MM
    if layout.is_table or widest < searched_mm:
        return layout
    small = find_figures(frame, paints, (searched_mm / SCALE_STEP, widest))
    return small if small.is_table else layout


def detect_pyramid(frame: Frame, spans_mm: tuple[float, float], paints: ColourModels) -> Iterator[Observation]:
    """Run the detector at each scale, the closest view first."""
    (width, height), gains = frame.size_wh, white_balance_gains(frame)
    px_per_mm = max(width, height) / spans_mm[0]
    while px_per_mm >= max(max(width, height) / spans_mm[1], MIN_PX_PER_MM):
        padding = PADDING_MM * px_per_mm
        yield detect(frame, (-padding, -padding, width + padding, height + padding), px_per_mm, gains, paints)
        px_per_mm /= SCALE_STEP


def cluster(observations: Iterable[Observation]) -> list[Detection]:
    """Merge the detections of each object. Its score is the mean of the best two, since a real object shows twice."""
    found = [one for seen in observations for one in seen.detections if not _is_fingertip(one, seen)]
    groups: list[list[Detection]] = []
    for one in sorted(found, key=lambda one: -one.score):
        for group in groups:
            best = group[0]
            if best.kind == one.kind and abs(best.at - one.at) < 15 * best.scale and same_scale(best.scale, one.scale):
                group.append(one)
                break
        else:
            groups.append([one])
    return [replace(g[0], at=mean([one.at for one in g]), score=sum(one.score for one in g[:2]) / 2) for g in groups]


def same_scale(scale: float, other: float) -> bool:
    return within_factor(scale, other, SCALE_SPREAD)


def _is_fingertip(one: Detection, seen: Observation) -> bool:
    return isinstance(one.kind, Figure) and one.score < CLEAR_FIGURE_SCORE and seen.occlusion(one.at) > LIKELY


def _is_part(one: Detection, whole: Detection) -> bool:
    """Whether a detection is only a detail of a larger object: a drawing on a card, or the tip of a tail."""
    radius_mm = 50 if whole.kind in (FACE, BACK) else 32
    larger = whole.kind != HAND and whole.scale > one.scale * SCALE_SPREAD and whole.score > one.score - 0.1
    return larger and abs(one.at - whole.at) < radius_mm * whole.scale


def _is_duplicate(one: Detection, other: Detection) -> bool:
    """Whether a detection is a worse label for the same figure, as the grey mouse is for a shaded ghost."""
    figures = isinstance(one.kind, Figure) and isinstance(other.kind, Figure) and same_scale(one.scale, other.scale)
    return figures and other.score > one.score and abs(one.at - other.at) < MIN_APART_MM * other.scale


def _best_layout(found: list[Detection]) -> Layout:
    def around(seed: Detection) -> Layout:
        matching = sorted((one for one in found if same_scale(one.scale, seed.scale)), key=lambda one: one.score)
        near = [one for one in matching if abs(one.at - seed.at) < MAX_APART_MM * seed.scale]
        figures = {one.kind: one for one in near if isinstance(one.kind, Figure)}
        cards = [one for one in matching if one.kind in (FACE, BACK)]
        scale = statistics.median(one.scale for one in figures.values())
        return Layout({figure: figures[figure] for figure in Figure if figure in figures}, cards, scale)

    def support(layout: Layout) -> float:
        return sum(one.score**3 for one in [*layout.figures.values(), *layout.cards[-2:]])

    return max((around(one) for one in found if isinstance(one.kind, Figure)), key=support, default=Layout({}, [], 0))


def find_figures_in_still(frame: Frame, paints: ColourModels) -> Layout:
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
    recurs = len(showing) >= MIN_VIEW_FRACTION * len(views) and (
        one.kind != Figure.GHOST or one.score >= MIN_GHOST_SCORE
    )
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


def _augmented_views(frame: Frame, layout: Layout, paints: ColourModels) -> Iterator[Observation]:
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
