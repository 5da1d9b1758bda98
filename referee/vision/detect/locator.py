"""The first stage: finds the table, keeps hold of it, and reads the cards on it."""

import math

from referee.media import Frame

from .card_tracker import FaceReader
from .detector import Paints
from .figure_search import PLAIN, survey, survey_afar
from .observation import Observation
from .table_tracker import Table

#: Faster video should be thinned to about this rate.
FRAME_RATE = 30
#: Between frames further apart than this, a whole reach could pass unseen.
LONGEST_GAP_S = 0.3
#: Until the figures are found, the picture is searched at every scale this often.
SURVEY_S = 1.0
#: At the start it is searched more often for this long, since a tight clip may begin with hands over the figures.
EAGER_S = 1.0
#: A large picture is searched for a small table this often.
SURVEY_AFAR_S = 4.0
#: A video's longer side shows this much table.
SPANS_MM = (330, 1800)
#: After this long without a steady look, the table is sought afresh.
LOST_S = 0.5
#: So it is after this long without most of the figures on it.
CLEARED_S = 5.0


class Detector:
    """`table` is None until it has been found. It is replaced if it turns up at another scale."""

    def __init__(self, paints: Paints) -> None:
        self.table: Table | None = None
        self._paints, self._faces = paints, FaceReader()
        self._began_at = math.inf
        self._surveyed = self._surveyed_afar = self._lost_at = -math.inf

    def look(self, frame: Frame, grey: bool = False) -> Observation | None:
        """In a `grey` picture, the ghost and the mouse are all that can show of a set."""
        self._began_at = min(self._began_at, frame.time)
        if frame.time > self._lost_at:
            self._seek_table(frame, grey)
        if self.table is None:
            return None
        seen = self.table.watch(frame)
        if not seen.steady:
            self._lost_at = min(self._lost_at, frame.time + LOST_S)
            return seen
        if self.table.set_at == frame.time:
            self._lost_at = frame.time + CLEARED_S
        return self._faces.read(seen, frame)

    def _seek_table(self, frame: Frame, grey: bool) -> None:
        eager = self.table is None and frame.time < self._began_at + EAGER_S
        if frame.time - self._surveyed < SURVEY_S and not eager:
            return
        self._surveyed, found = frame.time, survey(frame, self._paints, SPANS_MM)
        if frame.time - self._surveyed_afar >= SURVEY_AFAR_S:
            self._surveyed_afar, found = frame.time, survey_afar(frame, self._paints, found, SPANS_MM[1])
        if found.is_set and self.table and self.table.has_scale_of(found):
            self.table.place(found)
        elif found.is_set or (grey and not self.table and sum(one.score > PLAIN for one in found.figures.values()) > 1):
            self.table = Table(found, self._paints)
