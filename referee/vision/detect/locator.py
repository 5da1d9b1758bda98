"""Finds the table in a video, tracks it, finds it again when it is lost, and classifies the cards on it."""

import math

from referee.media import Frame
from referee.vision.geometry import within_factor

from .card_tracker import CardTracker
from .figure_colours import Paints
from .figure_search import find_figures, find_small_table
from .observation import Observation
from .table_tracker import TableTracker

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


class Locator:
    """`table` is None until the table has been found, and is replaced if the table turns up at another scale."""

    def __init__(self, paints: Paints) -> None:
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
