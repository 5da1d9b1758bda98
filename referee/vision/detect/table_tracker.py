"""Tracks the table from frame to frame: its figures' positions, its scale, its tilt and its white balance."""

import math
import statistics
from collections import deque
from dataclasses import replace

import numpy as np

from referee.media import Frame
from referee.rules import Figure
from referee.vision.exposure import white_balance_gains
from referee.vision.geometry import Similarity, mean, median

from .detector import detect
from .figure_colours import Paints
from .figure_search import MIN_FIGURES, Layout
from .observation import BACK, FACE, LIKELY, Observation

#: The detector covers this much table around the figures and around the pile, since cards are flipped there.
FIGURE_MARGIN_MM, PILE_MARGIN_MM = 205, 150
#: Until the pile is found, the detector covers this radius around the centre of the figures.
PILE_SEARCH_MM = 380
#: Figures stand within this of their centre. One that is further off is in a hand, or is a false positive.
MAX_RADIUS_MM = 230
#: A knock to the camera moves the image less than this between two updates.
MAX_SHIFT_MM = 90
WHITE_BALANCE_PERIOD_S = 1.0
#: The centre, the scale and the tilt are running medians of so many samples. Only the centre can change quickly.
CENTRE_SAMPLES, SCALE_SAMPLES, TILT_SAMPLES = 11, 25, 201


class TableTracker:
    """`figures` has the pixel at which each last stood. `figures_seen_at` is when most of them were last seen."""

    def __init__(self, layout: Layout, paints: Paints) -> None:
        self._paints, self.detector_px_per_mm = paints, layout.px_per_mm
        self._pile: complex | None = None
        self.figures_seen_at = self._balanced_at = -math.inf
        self._gains: deque[np.ndarray] = deque(maxlen=3)
        self._scales, self._cos_tilts = deque([layout.px_per_mm] * 3, SCALE_SAMPLES), deque([1.0], TILT_SAMPLES)
        self.relocate(layout)

    def relocate(self, layout: Layout) -> None:
        self.figures = {figure: one.at for figure, one in layout.figures.items()}
        self._centres = deque([layout.centre] * 3, CENTRE_SAMPLES)
        radius_px = max(abs(at - layout.centre) for at in self.figures.values())
        self._radius_mm = min(radius_px / self.detector_px_per_mm, MAX_RADIUS_MM)

    @property
    def centre(self) -> complex:
        return median(self._centres)

    @property
    def px_per_mm(self) -> float:
        """The figures' recent scale, which follows a slow zoom. `detector_px_per_mm` stays fixed."""
        return statistics.median(self._scales)

    @property
    def cos_tilt(self) -> float:
        return statistics.median(self._cos_tilts)

    @property
    def gains(self) -> np.ndarray:
        return np.median(self._gains, axis=0)

    def update(self, frame: Frame) -> Observation:
        """Run the detector. The result is in millimetres from the centre of the figures, in the image's plane."""
        if frame.time - self._balanced_at >= WHITE_BALANCE_PERIOD_S:
            self._balanced_at = frame.time
            self._gains.append(white_balance_gains(frame))
        scale = self.detector_px_per_mm
        seen = detect(frame, self._region(frame), scale, self._gains[-1], self._paints)
        matched = sum(bool(seen.near(figure, at, MAX_SHIFT_MM * scale)) for figure, at in self.figures.items())
        unoccluded = sum(seen.occlusion(at, 16 * scale) < LIKELY for at in self.figures.values())
        if tracked := matched >= 2 or unoccluded < matched + MIN_FIGURES:
            self._add_samples(seen)
        to_mm = Similarity(scale, self.centre).inverse
        return replace(seen.transformed(to_mm), cos_tilt=self.cos_tilt, tracked=tracked)

    def _region(self, frame: Frame) -> tuple[float, ...]:
        """The box around the figures and the pile, in pixels."""
        pile = (self.centre, PILE_SEARCH_MM) if self._pile is None else (self._pile, PILE_MARGIN_MM)
        discs = (self.centre, self._radius_mm + FIGURE_MARGIN_MM), pile
        shape = complex(1, (1 + self.cos_tilt) / 2) * self.detector_px_per_mm
        ends = np.array([at + sign * radius * shape for at, radius in discs for sign in (-1, 1)])
        box = np.array([ends.real.min(), ends.imag.min(), ends.real.max(), ends.imag.max()])
        return tuple(box.clip(0, frame.size_wh * 2))

    def _add_samples(self, seen: Observation) -> None:
        centre, resting = self.centre, [one for one in seen.detections if one.score >= LIKELY > one.held]
        self._cos_tilts += [one.cos_tilt for one in resting if one.kind in (FACE, BACK)]
        piles = (one.at for one in resting if one.kind == BACK)
        self._pile = min(piles, key=lambda at: abs(at - centre), default=self._pile)
        near = (one for one in reversed(resting) if abs(one.at - centre) < MAX_RADIUS_MM * self.detector_px_per_mm)
        standing = {one.kind: one for one in near if isinstance(one.kind, Figure)}
        self.figures |= {figure: one.at for figure, one in standing.items()}
        if len(standing) >= MIN_FIGURES:
            self.figures_seen_at = seen.time
            self._centres.append(mean(self.figures.values()))
            self._scales.append(statistics.median(one.scale for one in standing.values()))
