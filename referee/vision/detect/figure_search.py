"""Searches a single picture whose scale is not known, for the figures."""

import math
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from referee.media import Frame
from referee.rules import Figure
from referee.vision.geometry import mean

from .detector import Paints, exposure, look
from .observation import BACK, CLEAR, FACE, HAND, Detection, Observation

#: The widths of table that a picture's longer side may show, from one figure alone to a whole dining table.
SPANS_MM = (55, 2200)
#: The finder is fitted on a range of scales three times as wide as this step between looks.
STEP = 1.5
#: Enlarging a picture further shows nothing more.
LEAST_PX_PER_MM = 0.33
#: A table that shows smaller than this is not sought in a large picture, since its cards could not be read.
LEGIBLE_PX_PER_MM = 0.65
#: The finder needs some table around a thing, even where the picture has none.
MARGIN_MM = 45
#: The least mean of a thing's two best scores.
LEAST_SCORE = 0.45
#: Things on one table differ in scale by less than this, even seen from low down.
SCALE_SPREAD = 1.7
#: The figures of one game stand within this of each other.
TOGETHER_MM = 420
#: Two figures stand at least this far apart.
APART_MM = 22
#: So many plain figures together are a set. A room's odds and ends pass for one or two.
A_SET = 3
#: A figure that scores this much is plain.
PLAIN = 0.6
#: A card that scores this much is plain.
PLAIN_CARD = 0.8


@dataclass(frozen=True)
class Survey:
    """The figures and cards in a picture, in pixels, and the picture's scale where they are (0 if unknown)."""

    figures: dict[Figure, Detection]
    cards: list[Detection]
    px_per_mm: float

    @property
    def is_set(self) -> bool:
        """Whether this is a game's table. On a busy cloth figures are faint, and its cards vouch for them."""
        plain = sum(figure.score >= PLAIN for figure in self.figures.values())
        vouched = any(card.score >= PLAIN_CARD for card in self.cards)
        return len(self.figures) >= A_SET and (plain >= A_SET or (plain > 0 and vouched))

    @property
    def middle(self) -> complex:
        return mean([thing.at for thing in self.figures.values()])


def at_every_scale(frame: Frame, spans_mm: tuple[float, float], paints: Paints) -> Iterator[Observation]:
    """A look at each scale, nearest first."""
    (width, height), gains = frame.size_wh, exposure(frame)
    px_per_mm = max(width, height) / spans_mm[0]
    while px_per_mm >= max(max(width, height) / spans_mm[1], LEAST_PX_PER_MM):
        margin = MARGIN_MM * px_per_mm
        yield look(frame, (-margin, -margin, width + margin, height + margin), px_per_mm, gains, paints)
        px_per_mm /= STEP


def agreed(looks: Iterable[Observation]) -> list[Detection]:
    """One thing for each place where looks agree, scored by its best two: a real thing shows at two scales."""
    found = [thing for seen in looks for thing in seen.detections if not _is_fingertip(thing, seen)]
    found.sort(key=lambda thing: -thing.score)
    places: list[list[Detection]] = []
    for thing in found:
        for place in places:
            best = place[0]
            if best.kind == thing.kind and abs(best.at - thing.at) < 15 * best.scale and alike(best.scale, thing.scale):
                place.append(thing)
                break
        else:
            places.append([thing])
    return [replace(p[0], at=mean([one.at for one in p]), score=sum(one.score for one in p[:2]) / 2) for p in places]


def _is_fingertip(thing: Detection, seen: Observation) -> bool:
    return isinstance(thing.kind, Figure) and thing.score < PLAIN and seen.cover(thing.at) > CLEAR


def alike(scale: float, other: float) -> bool:
    return abs(math.log(scale / other)) < math.log(SCALE_SPREAD)


def _is_part(thing: Detection, whole: Detection) -> bool:
    """Whether a thing is only a detail of a larger one: a drawing on a card, the tip of a tail."""
    reach = 50 if whole.kind in (FACE, BACK) else 32
    larger = whole.kind != HAND and whole.scale > thing.scale * SCALE_SPREAD and whole.score > thing.score - 0.1
    return larger and abs(thing.at - whole.at) < reach * whole.scale


def _is_double(thing: Detection, other: Detection) -> bool:
    """Whether a thing is only a worse name for the figure that stands there, as a grey mouse is for a shaded ghost."""
    figures = isinstance(thing.kind, Figure) and isinstance(other.kind, Figure) and alike(thing.scale, other.scale)
    return figures and other.score > thing.score and abs(thing.at - other.at) < APART_MM * other.scale


def survey(frame: Frame, paints: Paints, spans_mm: tuple[float, float] = SPANS_MM) -> Survey:
    """The likeliest set of figures that could stand on one table."""
    things = [thing for thing in agreed(at_every_scale(frame, spans_mm, paints)) if thing.score >= LEAST_SCORE]
    things = [thing for thing in things if not any(_is_double(thing, other) for other in things)]
    # A patch of a plain cloth can pass for one huge figure, but not with most of a set standing on it.
    cards = [thing for thing in things if thing.kind in (FACE, BACK)]
    found = _likeliest([thing for thing in things if not any(_is_part(thing, card) for card in cards)])
    if len(found.figures) >= len(Figure) - 1:
        return found
    return _likeliest([thing for thing in things if not any(_is_part(thing, whole) for whole in things)])


def survey_afar(frame: Frame, paints: Paints, found: Survey, searched_mm: float) -> Survey:
    """A small table in a large picture, if no set was `found` in spans up to `searched_mm`. This is slow."""
    widest = max(frame.size_wh) / LEGIBLE_PX_PER_MM
    if found.is_set or widest < searched_mm:
        return found
    afar = survey(frame, paints, (searched_mm / STEP, widest))
    return afar if afar.is_set else found


def _likeliest(things: list[Detection]) -> Survey:
    def around(first: Detection) -> Survey:
        fitting = sorted((thing for thing in things if alike(thing.scale, first.scale)), key=lambda thing: thing.score)
        near = [thing for thing in fitting if abs(thing.at - first.at) < TOGETHER_MM * first.scale]
        figures = {thing.kind: thing for thing in near if isinstance(thing.kind, Figure)}
        cards = [thing for thing in fitting if thing.kind in (FACE, BACK)]
        scale = statistics.median(thing.scale for thing in figures.values())
        return Survey({figure: figures[figure] for figure in Figure if figure in figures}, cards, scale)

    def support(found: Survey) -> float:
        return sum(thing.score**3 for thing in [*found.figures.values(), *found.cards[-2:]])

    surveys = [around(thing) for thing in things if isinstance(thing.kind, Figure)]
    return max(surveys, key=support, default=Survey({}, [], 0))
