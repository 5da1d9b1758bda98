"""Finds the table in a video, tracks it, finds it again when it is lost, and classifies the cards on it."""

import math
import statistics
from collections import deque
from dataclasses import replace

import numpy as np

from referee.media import Frame
from referee.rules import Figure
from referee.vision.exposure import white_balance_gains
from referee.vision.geometry import Similarity, mean, median, within_factor

from .card_tracker import CardTracker
from .detector import detect
from .figure_colours import ColourModels
from .figure_search import MIN_FIGURES, Layout, find_figures, find_small_table
from .observation import BACK, FACE, LIKELY, Observation

#: Faster video should be thinned to about this rate.
FRAME_RATE = 30
#: Between frames further apart than this, a whole reach could pass unseen.
MAX_GAP_S = 0.3
#: The widths of table that a video's longer side may show.
VIDEO_SPANS_MM = (330, 1800)
#: Until the table is found, the multi-scale search has the first period, and the search for a small table the second.
SEARCH_PERIOD_S, SMALL_SEARCH_PERIOD_S = 1.0, 4.0
#: For this long at the start every update searches, since a tight clip may begin with hands over the figures.
STARTUP_S = 1.0
#: The search resumes after tracking has failed for the first, or most figures have been missing for the second.
LOST_S, EMPTY_S = 0.5, 5.0
#: The search's estimate of the scale is right to within this factor.
SCALE_TOLERANCE = 1.35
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


class Locator:
    """`table` is None until the table has been found, and is replaced if the table turns up at another scale."""

    def __init__(self, paints: ColourModels) -> None:
        self.table: TableTracker | None = None
        self._paints, self._cards = paints, CardTracker()
        self._started_at = math.inf
        self._searched_at = self._searched_small_at = self._search_from = -math.inf

    def update(self, frame: Frame, greyscale: bool) -> Observation | None:
        """Return what is on the table, or None if the table is not in view."""
        self._started_at = min(self._started_at, frame.time)
        if frame.time > self._search_from:
            self._search(frame, greyscale)
        if self.table is None:
            return None
        if not (seen := self.table.update(frame)).tracked:
            self._search_from = min(self._search_from, frame.time + LOST_S)
            return None
        if self.table.figures_seen_at == frame.time:
            self._search_from = frame.time + EMPTY_S
        self._cards.classify(seen, frame)
        return seen

    def _search(self, frame: Frame, greyscale: bool) -> None:
        table, now = self.table, frame.time
        if now - self._searched_at < SEARCH_PERIOD_S and (table or now >= self._started_at + STARTUP_S):
            return
        self._searched_at, layout = now, find_figures(frame, self._paints, VIDEO_SPANS_MM)
        if now - self._searched_small_at >= SMALL_SEARCH_PERIOD_S:
            self._searched_small_at, layout = now, find_small_table(frame, self._paints, layout, VIDEO_SPANS_MM[1])
        if layout.is_table and table and within_factor(layout.px_per_mm, table.detector_px_per_mm, SCALE_TOLERANCE):
            table.relocate(layout)
        # In greyscale, only the ghost and the mouse can be recognised.
        elif layout.is_table or (greyscale and not table and layout.clear_figures > 1):
            self.table = TableTracker(layout, self._paints)


class TableTracker:
    """`figures` has the pixel at which each last stood. `figures_seen_at` is when most of them were last seen."""

    def __init__(self, layout: Layout, paints: ColourModels) -> None:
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
        # The pile is a landmark too, since players may hold all but one of the figures.
        pile_matched = self._pile is not None and bool(seen.near(BACK, self._pile, MAX_SHIFT_MM * scale))
        if tracked := matched + pile_matched >= 2 or unoccluded < matched + MIN_FIGURES:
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
