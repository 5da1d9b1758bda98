"""Keeps hold of the table while the camera shakes, so that the later stages work in steady millimetres."""

import statistics
from collections import deque
from dataclasses import replace

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Figure
from referee.vision.geometry import Similarity, degrees_between, mean, unit

from .finder import Paints, exposure, look
from .observation import BACK, CLEAR, FACE, HAND, UNCOVERED, Detection, Kind, Observation
from .patchwork import Patchwork
from .reader import CARD_MM
from .survey import A_SET, Survey

#: So much table is watched around each figure, for the cards that are flipped there.
AROUND_FIGURE_MM = 205
#: So much is watched around the pile, for the cards that are flipped beside it.
AROUND_PILE_MM = 150
#: The pile is sought this far from the middle of the figures.
PILE_WITHIN_MM = 380
#: Figures stand within this of their middle. One that is further off is in a hand, or no figure.
AMONG_MM = 230
#: A thing at rest is found within this of its last place, once the camera's own motion is taken out.
STILL_MM = 8
#: A survey's scale is right to within this factor.
SAME_SCALE = 1.35
#: A knock moves the picture less than this between two looks.
KNOCK_MM = 90
#: Smaller shifts are the finder's own jitter.
JITTER_MM = 1.8
#: So are smaller turns.
JITTER_DEGREES = 1.2
#: The light is measured this often.
METER_S = 1.0
#: The table's middle and scale are the medians of so many looks, which outlasts a figure's being held.
SMOOTHED_LOOKS = 25


class Table:
    """Millimetres are measured in the picture's plane from the middle of the figures, at the scale there.

    `anchors` are the figures and cards that were last seen at rest. If they all move, the camera has.
    """

    def __init__(self, found: Survey, paints: Paints) -> None:
        self._paints = paints
        self.to_mm = Similarity(1 / found.px_per_mm, -found.middle / found.px_per_mm)
        self.anchors = [one.moved(self.to_mm) for one in (*found.figures.values(), *found.cards) if _rests(one)]
        self._figures: dict[Kind, complex] = {figure: self.to_mm(one.at) for figure, one in found.figures.items()}
        self._radius = min(max(map(abs, self._figures.values())), AMONG_MM)
        self._pile: complex | None = None
        self._before: list[Detection] = []
        self._earlier, self._metered = Patchwork(), -np.inf
        self._gains: deque[np.ndarray] = deque(maxlen=3)
        self._layouts = deque([(0.0, 0.0, 1.0)] * 3, maxlen=SMOOTHED_LOOKS)  # The figures' middle, and their scale.
        self._squashes: deque[float] = deque([1.0], maxlen=201)

    @property
    def middle(self) -> complex:
        """The middle of the figures as they have lately stood, in pixels."""
        return self.to_mm.inverse(complex(*np.median(self._layouts, axis=0)[:2]))

    @property
    def px_per_mm(self) -> float:
        """The scale at which the figures have lately been seen. It follows a slow zoom."""
        return statistics.median(scale for *_, scale in self._layouts) / abs(self.to_mm.factor)

    @property
    def figures(self) -> list[complex]:
        """Where each last stood, in pixels."""
        return [self.to_mm.inverse(place) for place in self._figures.values()]

    @property
    def squash(self) -> float:
        return statistics.median(self._squashes)

    @property
    def gains(self) -> np.ndarray:
        return np.median(self._gains, axis=0)

    def holds(self, found: Survey) -> bool:
        """Whether a survey's figures stand about where this table has its middle, and at about its scale."""
        zoom = found.px_per_mm * abs(self.to_mm.factor)
        return abs(self.to_mm(found.middle)) < AMONG_MM / 2 and max(zoom, 1 / zoom) < SAME_SCALE

    def watch(self, frame: Frame) -> Observation:
        if frame.time - self._metered >= METER_S:
            self._metered = frame.time
            self._gains.append(exposure(frame))
        squash, px_per_mm = self.squash, 1 / abs(self.to_mm.factor)
        pixels = look(frame, self._box(frame, squash), px_per_mm, self._gains[-1], self._paints, self._earlier)
        seen = replace(pixels.moved(self.to_mm), squash=squash)
        if (motion := _camera_motion(seen, self.anchors)) is None:
            return replace(seen, steady=False)
        if motion != Similarity():
            self.to_mm, seen = self.to_mm.then(motion), seen.moved(motion)
        self._learn(seen)
        return seen

    def _box(self, frame: Frame, squash: float) -> tuple[float, ...]:
        """The pixels around the figures and the pile."""
        pile = (0j, PILE_WITHIN_MM) if self._pile is None else (self._pile, AROUND_PILE_MM)
        to_pixels, shape = self.to_mm.inverse, complex(1, (1 + squash) / 2) / abs(self.to_mm.factor)
        discs = (0j, self._radius + AROUND_FIGURE_MM), pile
        ends = np.array([to_pixels(at) + sign * radius * shape for at, radius in discs for sign in (-1, 1)])
        box = np.array([ends.real.min(), ends.imag.min(), ends.real.max(), ends.imag.max()])
        return tuple(box.clip(0, frame.size_wh * 2))

    def _learn(self, seen: Observation) -> None:
        resting = [one for one in seen.detections if _rests(one)]
        still = [one for one in resting if _among(one, self._before, STILL_MM / 3)]
        kept = [one for one in self.anchors if _among(one, resting) or seen.cover(one.at, STILL_MM) > UNCOVERED]
        self.anchors, self._before = kept + [one for one in still if not _among(one, kept)], resting
        self._squashes += [squash_of(one) for one in still if one.kind in (FACE, BACK)]
        if piles := [one.at for one in self.anchors if one.kind == BACK]:
            self._pile = min(piles, key=abs)
        standing = {one.kind: one for one in reversed(still) if one.kind in set(Figure) and abs(one.at) < AMONG_MM}
        self._figures |= {figure: one.at for figure, one in standing.items()}
        if len(standing) >= A_SET:
            middle = mean([*self._figures.values()])
            self._layouts.append((middle.real, middle.imag, statistics.median(one.scale for one in standing.values())))


def squash_of(card: Detection) -> float:
    """The cosine of the angle from which a card that lies flat is seen."""
    stretch = np.array(
        [(axis.real / side, axis.imag / side) for axis, side in zip(card.axes, CARD_MM[::-1], strict=True)]
    )
    longest, shortest = cv2.SVDecomp(stretch)[0].ravel()
    return float(shortest / longest)


def _rests(one: Detection) -> bool:
    return one.kind != HAND and one.score >= CLEAR > one.held


def _among(one: Detection, others: list[Detection], within: float = STILL_MM) -> bool:
    return any(other.kind == one.kind and abs(other.at - one.at) < within for other in others)


def _camera_motion(seen: Observation, anchors: list[Detection]) -> Similarity | None:
    """The correction that puts most anchors back where they were, or None if those in sight cannot be found."""
    resting = [one for one in seen.detections if _rests(one)]
    pairs = [(one.at, anchor.at) for anchor in anchors for one in resting if one.kind == anchor.kind]
    pairs = [(now, then) for now, then in pairs if abs(now - then) < KNOCK_MM]

    def agreeing(shift: complex) -> list[tuple[complex, complex]]:
        agree = {now: then for now, then in pairs if abs(now + shift - then) < STILL_MM + 0.1 * abs(shift)}
        return list(agree.items())

    steady = agreeing(0)
    if 2 * len(steady) <= len(anchors):
        best = max((agreeing(then - now) for now, then in pairs), key=len, default=[])
        # Two things may be moved alike by chance, or by one arm. Three are not.
        steady = best if len(best) >= max(3, len(steady) + 1) else steady
    if len(steady) < 2:
        in_sight = sum(seen.cover(anchor.at, 2 * STILL_MM) < CLEAR for anchor in anchors)
        return None if in_sight >= len(steady) + 3 else Similarity()
    # What is half hidden seems to shift, so only what is in plain sight can show a small motion.
    plain = [(now, then) for now, then in steady if seen.cover(now, 3 * STILL_MM) < UNCOVERED]
    if len(plain) >= 3:
        return _motion(plain, JITTER_MM)
    return _motion(steady, 3 * JITTER_MM)


def _motion(pairs: list[tuple[complex, complex]], jitter_mm: float) -> Similarity:
    """The motion that takes each point from where it is now to where it was, unless that is only jitter."""
    middle_now, middle_then = (mean(points) for points in zip(*pairs, strict=True))
    turn = sum((then - middle_then) * (now - middle_now).conjugate() for now, then in pairs) if len(pairs) > 3 else 1
    turn = unit(turn) if degrees_between(turn, 1) > JITTER_DEGREES else 1
    shifts = [then - turn * now for now, then in pairs]
    shift = complex(statistics.median(one.real for one in shifts), statistics.median(one.imag for one in shifts))
    return Similarity(turn, shift) if turn != 1 or abs(shift) > jitter_mm else Similarity()
