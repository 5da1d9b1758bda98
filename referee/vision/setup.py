"""The set-up check: what the camera sees of a table, and what the players should change."""

import cmath
import math
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

from referee.errors import InputError
from referee.media import Frame
from referee.rules import Cause, Figure, Reason

from .detect import channels
from .detect.card_classifier import CARD_MM
from .detect.figure_colours import ColourModel, ColourModels
from .detect.figure_search import CLEAR_FIGURE_SCORE, Layout, find_figures_in_still
from .detect.observation import Detection
from .exposure import apply_gains, white_balance_gains

#: Accuracy was measured down to this card width and, with a margin, up to this tilt.
MIN_CARD_PX, MAX_TILT_DEGREES = 40, 55
#: A card that is foreshortened more than this is seen at a slant.
SLANTED_COS = 0.92
#: Figures whose circle looks flatter than this stand in a row.
ROW_ASPECT = 0.3
#: From a low camera, the nearest figure looks this much larger than the furthest.
PERSPECTIVE_RATIO = 1.3
#: An image that needs more gain than this had a long exposure, which blurs hands.
DARK_GAIN = 1.9
#: This much table around each figure shows enough of an arm to tell its seat.
MARGIN_MM = 70
#: Nearer than this, a hand that takes one figure hides the next.
MIN_SPACING_MM = 45
#: Below this rate a photo finish falls between frames.
MIN_FRAME_RATE = 20
#: The assumed width of table in the image, where no card or figure gives the scale.
DEFAULT_SPAN_MM = 900
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


@dataclass(frozen=True)
class Setup:
    """A frame and what was found in it. `pointed` has the figures whose position a user gave."""

    frame: Frame
    layout: Layout
    pointed: frozenset[Figure] = frozenset()

    @classmethod
    def of(cls, frame: Frame, paints: ColourModels) -> "Setup":
        return cls(frame, find_figures_in_still(frame, paints), frozenset(f for f in paints if paints[f].pointed))

    def with_points(self, points: Mapping[Figure, complex]) -> "Setup":
        """Put some figures at the pixels that a user gives."""
        (width, height), layout = self.frame.size_wh, self.layout
        for figure, at in points.items():
            if not (0 <= at.real < width and 0 <= at.imag < height):
                raise InputError(
                    f"The {figure} at {at.real:g},{at.imag:g} is outside the picture, which is {width} x {height} "
                    "pixels. Count from its top left corner."
                )
        scale = layout.px_per_mm or max(width, height) / DEFAULT_SPAN_MM
        figures = layout.figures | {figure: Detection(figure, at, 1.0, scale) for figure, at in points.items()}
        return Setup(self.frame, replace(layout, figures=figures, px_per_mm=scale), self.pointed | set(points))

    @property
    def tilt_degrees(self) -> float | None:
        """The camera's rough angle from the vertical, if a card or the figures' sizes show it.

        The detector often underestimates a card's slant, so once there is any, the figures' circle is measured too.
        """
        figures = sorted(self.layout.figures.values(), key=lambda one: one.at.imag)
        if self.layout.cards:
            cos_tilt = statistics.median(card.cos_tilt for card in self.layout.cards)
        elif figures and figures[-1].scale > PERSPECTIVE_RATIO * figures[0].scale:
            cos_tilt = SLANTED_COS
        else:
            return None
        points = [one.at for one in figures]
        if len(points) == len(Figure) and cos_tilt <= SLANTED_COS:
            aspect = statistics.pstdev(at.imag for at in points) / (statistics.pstdev(at.real for at in points) or 1)
            cos_tilt = min(cos_tilt, aspect) if aspect > ROW_ASPECT else cos_tilt
        return math.degrees(math.acos(cos_tilt))

    @property
    def card_px(self) -> float:
        """The width of a card that lies among the figures."""
        return CARD_MM[0] * self.layout.px_per_mm

    def paints(self) -> dict[Figure, ColourModel]:
        """Sample each figure's colour, with the detector's scale and white balance."""
        paints, side, gains = {}, 65, white_balance_gains(self.frame)
        for figure, found in self.layout.figures.items():
            half = side / 2 / channels.PX_PER_MM * found.scale
            box = [round(value + sign * half) for sign in (-1, 1) for value in (found.at.real, found.at.imag)]
            image = apply_gains(self.frame.crop(box, (side, side)), gains)
            paints[figure] = ColourModel.sample(image, channels.PX_PER_MM, figure in self.pointed)
        return paints

    def advice(self, frame_rate: float | None = None) -> Iterator[Reason]:
        """Yield what to change, the most important first."""
        figures, scale, tilt = self.layout.figures, self.layout.px_per_mm, self.tilt_degrees or 0
        yield from (Reason(Cause.NOT_IN_VIEW, figure=figure) for figure in Figure if figure not in figures)
        if white_balance_gains(self.frame).min() > DARK_GAIN:
            yield Reason(Cause.TOO_DARK)
        if frame_rate and frame_rate < MIN_FRAME_RATE:
            yield Reason(Cause.LOW_FRAME_RATE, rate=round(frame_rate))
        if len(figures) < 2:
            return
        if self.card_px < MIN_CARD_PX:
            yield Reason(Cause.CARDS_TOO_SMALL, pixels=round(self.card_px))
        if tilt > MAX_TILT_DEGREES:
            yield Reason(Cause.CAMERA_TOO_LOW)
        (width, height), points = self.frame.size_wh, [found.at for found in figures.values()]
        points += [_fifth_corner(points)] if len(points) == len(Figure) - 1 else []
        if min(min(at.real, at.imag, width - at.real, height - at.imag) for at in points) < MARGIN_MM * scale:
            yield Reason(Cause.ARMS_OUT_OF_VIEW)
        for one, other in combinations(figures.values(), 2):
            if abs(one.at - other.at) < MIN_SPACING_MM * scale * math.cos(math.radians(tilt)):
                yield Reason(Cause.FIGURES_TOO_CLOSE, figure=one.kind, other_figure=other.kind)
                break
        yield from (Reason(Cause.HARD_TO_SEE, figure=f) for f in figures if figures[f].score < CLEAR_FIGURE_SCORE)


def _fifth_corner(four: list[complex]) -> complex:
    """Complete a regular pentagon. From any angle of view, a diagonal is GOLDEN_RATIO times the parallel side."""
    ring = sorted(four, key=lambda at: cmath.phase(at - sum(four) / 4))
    gap = max(range(4), key=lambda index: abs(ring[index] - ring[index - 1]))
    first, second, third, last = ring[gap:] + ring[:gap]
    return (second + third + GOLDEN_RATIO * (first - second + last - third)) / 2
