"""Keeps hold of the table while the camera shakes, so that the rest of the engine works in steady millimetres."""

import statistics
from collections import deque

import cv2
import numpy as np

from referee.media import Frame

from .detect.finder import BACK, CLEAR, FACE, Detection, Observation, Paints, exposure, look
from .detect.reader import CARD_MM
from .detect.survey import Survey
from .geometry import Similarity, degrees_between, mean, unit

#: Half the width and height of the table that is watched: the figures, the cards in play and the hands around them.
WATCHED_MM = (365, 270)
#: A thing at rest is found within this of its last place, once the camera's own motion is taken out.
STILL_MM = 10
#: Smaller motions are the finder's own jitter.
JITTER_MM, JITTER_DEGREES = 3, 1.5
#: The light is measured this often.
METER_S = 1.0


class Table:
    """Millimetres are measured in the picture's plane from the middle of the figures, at the scale there."""

    def __init__(self, found: Survey, paints: Paints) -> None:
        self._paints = paints
        self.detail = 1.0
        self._to_mm = Similarity(1 / found.px_per_mm, -found.middle / found.px_per_mm)
        self._views: deque[tuple[float, Similarity]] = deque(maxlen=40)
        self._metered = -np.inf
        self._gains = np.ones(3)
        self._squashes: deque[float] = deque([1.0], maxlen=41)

    @property
    def squash(self) -> float:
        """How much shorter the table looks up the picture than across it: the cosine of the camera's tilt."""
        return statistics.median(self._squashes)

    def distance(self, one: complex, other: complex) -> float:
        """How far apart two points of the table are along it."""
        return abs(complex((one - other).real, (one - other).imag / self.squash))

    def to_pixels(self, time: float) -> Similarity:
        """The mapping at a recent moment, between the two nearest looks."""
        times, views = zip(*(self._views or [(time, self._to_mm)]), strict=True)
        factor, shift = (
            np.interp(time, times, [getattr(view, part) for view in views]) for part in ("factor", "shift")
        )
        return Similarity(complex(factor), complex(shift)).inverse

    def watch(self, frame: Frame, anchors: list[Detection]) -> Observation | None:
        """Look at the whole table. `anchors` are things known to be at rest; if they all move, the camera has.

        Returns None if the anchors that should show cannot be found: the camera is shaking, covered or turned away.
        """
        if frame.time - self._metered >= METER_S:
            self._metered, self._gains = frame.time, exposure(frame)
        half = complex(WATCHED_MM[0], WATCHED_MM[1] * (1 + self.squash) / 2)
        pixels = self._look(frame, 0, half, self._to_mm.inverse, clip=True)
        if (motion := _camera_motion(pixels.moved(self._to_mm), anchors)) is None:
            return None
        self._to_mm = self._to_mm.then(motion)
        self._views.append((frame.time, self._to_mm))
        sighting = pixels.moved(self._to_mm)
        for card in sighting.of(FACE, CLEAR) + sighting.of(BACK, CLEAR):
            if card.held < CLEAR:
                self._squashes.append(squash_of(card))
        return sighting

    def peer(self, frame: Frame, point: complex, radius: float) -> Observation:
        """Look at a small part of a recent frame."""
        to_pixels = self.to_pixels(frame.time)
        return self._look(frame, point, radius * (1 + 1j), to_pixels, clip=False).moved(to_pixels.inverse)

    def _look(self, frame: Frame, point: complex, half: complex, to_pixels: Similarity, clip: bool) -> Observation:
        px_per_mm = abs(to_pixels.factor)
        low, high = (to_pixels(point) + sign * half * px_per_mm for sign in (-1, 1))
        box = np.array([low.real, low.imag, high.real, high.imag])
        box = box.clip(0, frame.size_wh * 2) if clip else box
        return look(frame, tuple(box), px_per_mm, self._gains, self._paints, self.detail)


def squash_of(card: Detection) -> float:
    """The cosine of the angle from which a card that lies flat is seen."""
    stretch = np.array(
        [(axis.real / side, axis.imag / side) for axis, side in zip(card.axes, CARD_MM[::-1], strict=True)]
    )
    longest, shortest = cv2.SVDecomp(stretch)[0].ravel()
    return float(shortest / longest)


def _camera_motion(sighting: Observation, anchors: list[Detection]) -> Similarity | None:
    """The correction that puts most anchors back where they were."""
    pairs = [
        (thing.at, anchor.at) for anchor in anchors for thing in sighting.of(anchor.kind, CLEAR) if thing.held < CLEAR
    ]

    def agreeing(shift: complex) -> list[tuple[complex, complex]]:
        return [(now, then) for now, then in pairs if abs(now + shift - then) < STILL_MM + 0.1 * abs(shift)]

    steady, best = agreeing(0), max((agreeing(then - now) for now, then in pairs), key=len, default=[])
    # Two things may be moved alike by chance, or by one arm. Three are not.
    pairs = best if len(best) >= max(3, len(steady) + 1) else steady
    if len(pairs) < 2:
        in_sight = sum(sighting.cover(anchor.at, 2 * STILL_MM) < CLEAR for anchor in anchors)
        return None if in_sight >= len(pairs) + 3 else Similarity()
    middle_now, middle_then = (mean(points) for points in zip(*pairs, strict=True))
    turn = sum((then - middle_then) * (now - middle_now).conjugate() for now, then in pairs) if len(pairs) > 3 else 1
    turn = unit(turn) if degrees_between(turn, 1) > JITTER_DEGREES else 1
    moved = turn != 1 or abs(middle_then - middle_now) > JITTER_MM
    return Similarity(turn, middle_then - turn * middle_now) if moved else Similarity()
