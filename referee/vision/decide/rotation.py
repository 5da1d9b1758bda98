"""Measures how far the picture has turned, from the layout of the table. Seats are places in the picture."""

import cmath
import math
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from referee.rules import Figure
from referee.vision.geometry import degrees_between, mean

from .scenes import Scene

#: Two pictures are compared by this many figures, since one may be hidden or mistaken.
MIN_FIGURES = 4
#: The least correlation between two layouts for their rotation to be trusted.
MIN_CORRELATION = 0.95
#: Seats still fit a picture that is turned by this much, which is under an hour of the clock.
MAX_TURN_DEGREES = 25
#: Figures that were put back anywhere can look turned about the pile, so that must have moved this far too.
MIN_PILE_SHIFT_MM = 40

Layout = Mapping[Figure, complex]


def turn_between(before: Layout, after: Layout, count: int = MIN_FIGURES) -> float | None:
    """By how many degrees the picture has turned clockwise, if `count` of the figures agree on it."""

    def fit(figures: Sequence[Figure]) -> complex:
        old, new = (np.array([layout[figure] for figure in figures]) for layout in (before, after))
        old, new = old - old.mean(), new - new.mean()
        return complex(np.vdot(old, new) / (np.linalg.norm(old) * np.linalg.norm(new)))

    shared = [figure for figure in before if figure in after]
    best = max(map(fit, combinations(shared, count)), key=abs, default=0j)
    return math.degrees(cmath.phase(best)) if abs(best) >= MIN_CORRELATION else None


def camera_turn(before: Scene, after: Scene) -> float:
    """The degrees by which both the figures and the pile have turned, or 0. Players may move either of them."""
    degrees = turn_between(before.standing, after.standing) or 0.0
    if abs(degrees) <= MAX_TURN_DEGREES or before.pile is None or after.pile is None:
        return 0.0
    old, new = before.pile - mean(before.standing.values()), after.pile - mean(after.standing.values())
    agrees = degrees_between(old * cmath.rect(1, math.radians(degrees)), new) < MAX_TURN_DEGREES
    return degrees if agrees and after.mm(after.pile - before.pile) > MIN_PILE_SHIFT_MM else 0.0
