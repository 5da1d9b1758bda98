"""Follows the table from look to look: where its figures stand, at what scale, and in what light."""

import math
import statistics
from collections import deque
from dataclasses import replace

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Figure
from referee.vision.geometry import Similarity, mean, median

from .card_classifier import CARD_MM
from .detector import Paints, exposure, look
from .figure_search import A_SET, Survey
from .observation import BACK, CLEAR, FACE, Detection, Observation

#: So much table is watched around each figure and around the pile, for the cards that are flipped there.
AROUND_FIGURE_MM, AROUND_PILE_MM = 205, 150
#: The pile is sought this far from the middle of the figures.
PILE_WITHIN_MM = 380
#: Figures stand within this of their middle. One that is further off is in a hand, or no figure.
AMONG_MM = 230
#: A survey's scale is right to within this factor.
SAME_SCALE = 1.35
#: A knock moves the picture less than this between two looks.
KNOCK_MM = 90
#: The light is measured this often.
METER_S = 1.0
#: The table's middle, scale and tilt are the medians of so many sightings. Only the middle can change quickly.
MIDDLES, SCALES, SQUASHES = 11, 25, 201


class Table:
    """Its observations are in millimetres from the middle of the figures, measured in the picture's plane.

    `figures` has the pixel at which each last stood, and `set_at` is when most of them were last plainly seen.
    """

    def __init__(self, found: Survey, paints: Paints) -> None:
        self._paints, self._px_per_mm = paints, found.px_per_mm
        self._pile: complex | None = None
        self.set_at = self._metered = -math.inf
        self._gains: deque[np.ndarray] = deque(maxlen=3)
        self._scales, self._squashes = deque([found.px_per_mm] * 3, SCALES), deque([1.0], SQUASHES)
        self.place(found)

    def place(self, found: Survey) -> None:
        self.figures = {figure: one.at for figure, one in found.figures.items()}
        self._middles = deque([found.middle] * 3, MIDDLES)
        self._radius = min(max(abs(at - found.middle) for at in self.figures.values()) / self._px_per_mm, AMONG_MM)

    @property
    def middle(self) -> complex:
        return median(self._middles)

    @property
    def px_per_mm(self) -> float:
        """The scale at which the figures have lately been seen. It follows a slow zoom."""
        return statistics.median(self._scales)

    @property
    def squash(self) -> float:
        return statistics.median(self._squashes)

    @property
    def gains(self) -> np.ndarray:
        return np.median(self._gains, axis=0)

    def has_scale_of(self, found: Survey) -> bool:
        return abs(math.log(found.px_per_mm / self._px_per_mm)) < math.log(SAME_SCALE)

    def watch(self, frame: Frame) -> Observation:
        if frame.time - self._metered >= METER_S:
            self._metered = frame.time
            self._gains.append(exposure(frame))
        seen = look(frame, self._box(frame), self._px_per_mm, self._gains[-1], self._paints)
        found = sum(bool(seen.near(figure, at, KNOCK_MM * self._px_per_mm)) for figure, at in self.figures.items())
        in_sight = sum(seen.cover(at, 16 * self._px_per_mm) < CLEAR for at in self.figures.values())
        if steady := found >= 2 or in_sight < found + A_SET:
            self._follow(seen)
        to_mm = Similarity(self._px_per_mm, self.middle).inverse
        return replace(seen.moved(to_mm), squash=self.squash, steady=steady)

    def _box(self, frame: Frame) -> tuple[float, ...]:
        """The pixels around the figures and the pile."""
        pile = (self.middle, PILE_WITHIN_MM) if self._pile is None else (self._pile, AROUND_PILE_MM)
        discs, shape = ((self.middle, self._radius + AROUND_FIGURE_MM), pile), complex(1, (1 + self.squash) / 2)
        ends = np.array([at + sign * radius * shape * self._px_per_mm for at, radius in discs for sign in (-1, 1)])
        box = np.array([ends.real.min(), ends.imag.min(), ends.real.max(), ends.imag.max()])
        return tuple(box.clip(0, frame.size_wh * 2))

    def _follow(self, seen: Observation) -> None:
        middle, resting = self.middle, [one for one in seen.detections if one.score >= CLEAR > one.held]
        self._squashes += [squash_of(one) for one in resting if one.kind in (FACE, BACK)]
        piles = (one.at for one in resting if one.kind == BACK)
        self._pile = min(piles, key=lambda at: abs(at - middle), default=self._pile)
        among = (one for one in reversed(resting) if abs(one.at - middle) < AMONG_MM * self._px_per_mm)
        standing = {one.kind: one for one in among if isinstance(one.kind, Figure)}
        self.figures |= {figure: one.at for figure, one in standing.items()}
        if len(standing) >= A_SET:
            self.set_at = seen.time
            self._middles.append(mean([*self.figures.values()]))
            self._scales.append(statistics.median(one.scale for one in standing.values()))


def squash_of(card: Detection) -> float:
    """The cosine of the angle from which a card that lies flat is seen."""
    stretch = [(axis.real / side, axis.imag / side) for axis, side in zip(card.axes, CARD_MM[::-1], strict=True)]
    longest, shortest = cv2.SVDecomp(np.array(stretch))[0].ravel()
    return float(shortest / longest)
