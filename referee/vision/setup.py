"""The set-up check: what the camera sees of a table, and what to change."""

import cmath
import math
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

from referee.errors import InputError
from referee.media import Frame
from referee.rules import Cause, Figure, Reason
from referee.vision.detect.card_classifier import CARD_MM
from referee.vision.detect.detector import Paints, exposed, exposure
from referee.vision.detect.figure_colours import Paint
from referee.vision.detect.figure_search import Survey
from referee.vision.detect.still_search import examine
from referee.vision.detect.table_tracker import squash_of

from .detect import channels
from .detect.observation import Detection

#: The reader is measured down to cards this wide.
LEAST_CARD_PX = 40
#: The judge is measured up to this tilt, less a margin.
MOST_TILT_DEGREES = 55
#: A card that looks shorter than this is seen at a slant.
SLANTED = 0.92
#: Figures that make a flatter circle than this are in a row.
A_ROW = 0.3
#: From low down, the nearest figure looks this much larger than the furthest.
NEARER = 1.3
#: A picture that needs more gain than this was taken with a long exposure, which smears hands.
MOST_GAIN = 1.9
#: This much table around each figure shows enough of an arm to tell its seat.
ROOM_MM = 70
#: Nearer than this, a hand that takes one figure hides the next.
APART_MM = 45
#: Below this rate a photo finish falls between frames.
LEAST_RATE = 20
#: A figure that scores less stands out too little from the table.
PLAIN_SCORE = 0.6
#: Where no card or figure gives the scale, the picture is taken to show this much table.
USUAL_SPAN_MM = 900
#: A regular pentagon's diagonal is this many times its side.
GOLDEN = (1 + math.sqrt(5)) / 2


@dataclass(frozen=True)
class Setup:
    """A picture and what is in it."""

    frame: Frame
    found: Survey
    pointed: frozenset[Figure] = frozenset()

    @classmethod
    def of(cls, frame: Frame, paints: Paints) -> "Setup":
        return cls(frame, examine(frame, paints), frozenset(figure for figure in paints if paints[figure].pointed))

    def with_points(self, points: Mapping[Figure, complex]) -> "Setup":
        """Take a person's word for where some figures stand, in pixels."""
        (width, height), found = self.frame.size_wh, self.found
        for figure, at in points.items():
            if not (0 <= at.real < width and 0 <= at.imag < height):
                raise InputError(
                    f"The {figure} at {at.real:g},{at.imag:g} is outside the picture, which is {width} x {height} "
                    "pixels. Count from its top left corner."
                )
        scale = found.px_per_mm or max(width, height) / USUAL_SPAN_MM
        figures = found.figures | {figure: Detection(figure, at, 1.0, scale) for figure, at in points.items()}
        return Setup(self.frame, replace(found, figures=figures, px_per_mm=scale), self.pointed | set(points))

    @property
    def tilt_degrees(self) -> float | None:
        """The camera's angle from the vertical, roughly, if a card or the figures' sizes show it.

        The finder often makes too little of a card's slant, so once it sees any, the figures' circle is asked too.
        """
        figures = sorted(self.found.figures.values(), key=lambda one: one.at.imag)
        if self.found.cards:
            squash = statistics.median(squash_of(card) for card in self.found.cards)
        elif figures and figures[-1].scale > NEARER * figures[0].scale:
            squash = SLANTED
        else:
            return None
        points = [one.at for one in figures]
        if len(points) == len(Figure) and squash <= SLANTED:
            circle = statistics.pstdev(at.imag for at in points) / (statistics.pstdev(at.real for at in points) or 1)
            squash = min(squash, circle) if circle > A_ROW else squash
        return math.degrees(math.acos(squash))

    @property
    def card_px(self) -> float:
        """How wide a card among the figures is."""
        return CARD_MM[0] * self.found.px_per_mm

    def paints(self) -> dict[Figure, Paint]:
        """Each figure's paint, as the finder will meet it."""
        paints, side, gains = {}, 65, exposure(self.frame)
        for figure, thing in self.found.figures.items():
            half = side / 2 / channels.PX_PER_MM * thing.scale
            box = [round(value + sign * half) for sign in (-1, 1) for value in (thing.at.real, thing.at.imag)]
            picture = exposed(self.frame.crop(box, (side, side)), gains)
            paints[figure] = Paint.sample(picture, channels.PX_PER_MM, figure in self.pointed)
        return paints

    def advice(self, frame_rate: float | None = None) -> Iterator[Reason]:
        """What to change, in plain words, the gravest first."""
        figures, scale = self.found.figures, self.found.px_per_mm
        yield from (Reason(Cause.NOT_IN_VIEW, figure=figure) for figure in Figure if figure not in figures)
        if exposure(self.frame).min() > MOST_GAIN:
            yield Reason(Cause.TOO_DARK)
        if frame_rate and frame_rate < LEAST_RATE:
            yield Reason(Cause.LOW_FRAME_RATE, rate=round(frame_rate))
        if len(figures) < 2:
            return
        if self.card_px < LEAST_CARD_PX:
            yield Reason(Cause.CARDS_TOO_SMALL, pixels=round(self.card_px))
        if (self.tilt_degrees or 0) > MOST_TILT_DEGREES:
            yield Reason(Cause.CAMERA_TOO_LOW)
        width, height = self.frame.size_wh
        places = [thing.at for thing in figures.values()]
        places += [_fifth_place(places)] if len(places) == len(Figure) - 1 else []
        if min(min(at.real, at.imag, width - at.real, height - at.imag) for at in places) < ROOM_MM * scale:
            yield Reason(Cause.ARMS_OUT_OF_VIEW)
        for one, other in combinations(figures.values(), 2):
            if abs(one.at - other.at) < APART_MM * scale * math.cos(math.radians(self.tilt_degrees or 0)):
                yield Reason(Cause.FIGURES_TOO_CLOSE, figure=one.kind, other_figure=other.kind)
                break
        for figure, thing in figures.items():
            if thing.score < PLAIN_SCORE:
                yield Reason(Cause.HARD_TO_SEE, figure=figure)


def _fifth_place(four: list[complex]) -> complex:
    """Where a missing figure would complete the circle. A pentagon's diagonals are golden from any angle of view."""
    ring = sorted(four, key=lambda at: cmath.phase(at - sum(four) / 4))
    gap = max(range(4), key=lambda index: abs(ring[index] - ring[index - 1]))
    first, second, third, last = ring[gap:] + ring[:gap]
    return (second + third + GOLDEN * (first - second + last - third)) / 2
