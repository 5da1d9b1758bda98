"""Multi-scale search for the figures in one frame whose scale is unknown."""

import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from referee.media import Frame
from referee.rules import Figure
from referee.vision.exposure import white_balance_gains
from referee.vision.geometry import mean, within_factor

from .detector import detect
from .figure_colours import Paints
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


def find_figures(frame: Frame, paints: Paints, spans_mm: tuple[float, float] = PHOTO_SPANS_MM) -> Layout:
    """Find the likeliest group of figures that could stand on one table."""
    found = [one for one in cluster(detect_pyramid(frame, spans_mm, paints)) if one.score >= MIN_CLUSTER_SCORE]
    found = [one for one in found if not any(_is_duplicate(one, other) for other in found)]
    # A patch of plain cloth can pass for one huge figure, so it must not suppress a table that is nearly complete.
    cards = [one for one in found if one.kind in (FACE, BACK)]
    layout = _best_layout([one for one in found if not any(_is_part(one, card) for card in cards)])
    if len(layout.figures) >= len(Figure) - 1:
        return layout
    return _best_layout([one for one in found if not any(_is_part(one, whole) for whole in found)])


def find_small_table(frame: Frame, paints: Paints, layout: Layout, searched_mm: float) -> Layout:
    """If the `layout` from spans up to `searched_mm` is no table, search a large frame's wider spans. This is slow."""
    widest = max(frame.size_wh) / LEGIBLE_PX_PER_MM
    if layout.is_table or widest < searched_mm:
        return layout
    small = find_figures(frame, paints, (searched_mm / SCALE_STEP, widest))
    return small if small.is_table else layout


def detect_pyramid(frame: Frame, spans_mm: tuple[float, float], paints: Paints) -> Iterator[Observation]:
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
