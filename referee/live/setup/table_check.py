"""Before a game: which figures the camera finds, what to change, and where a hand reaches in from."""

import math
from collections.abc import Mapping
from typing import Any

from referee.media import Frame
from referee.rules import Figure, Reason
from referee.rules.reasons import reasons_json
from referee.vision.detect.detector import bearing
from referee.vision.detect.figure_colours import ColourModel
from referee.vision.detect.figure_search import CLEAR_FIGURE_SCORE, find_figures
from referee.vision.detect.locator import VIDEO_SPANS_MM, TableTracker
from referee.vision.detect.observation import CLEAR_HAND_SCORE, HAND
from referee.vision.geometry import degrees_between, to_hour
from referee.vision.setup import Setup

#: The whole picture is searched this often.
SEARCH_S = 1.0
#: Hands are detected this often.
LOOK_S = 0.2
#: A hand takes a seat when it is alone this near the middle of the figures. Others may rest at the table's edge.
REACHING_MM = 190
#: A steady hand keeps its direction to within this.
STEADY_DEGREES = 18
#: It takes a seat once it has been steady in this many frames.
STEADY_LOOKS = 3
#: Most people reach from the right shoulder, which is a little anticlockwise of their seat.
RIGHT_HANDED_HOURS = 0.2


class TableCheck:
    """`paints` starts as the known figure colours, and is updated from figures that are clearly seen."""

    def __init__(self, paints: Mapping[Figure, ColourModel]) -> None:
        self._known, self.paints = dict(paints), dict(paints)
        self._setup: Setup | None = None
        self._table: TableTracker | None = None
        self._advice: list[Reason] = []
        self._bearings: list[complex] = []
        self._searched = self._looked = -math.inf

    def feed(self, frame: Frame, frame_rate: float) -> None:
        if abs(frame.time - self._looked) < LOOK_S:
            return
        self._looked = frame.time
        # A hand that reaches in occludes figures, so they are not searched for meanwhile.
        if not self._look_for_hands(frame) and abs(frame.time - self._searched) >= SEARCH_S:
            self._searched = frame.time
            self._search(frame, frame_rate)

    def state(self) -> dict[str, Any]:
        """Points are fractions of the picture's width and height. `hand` is the clock position of a steady hand."""
        if self._setup is None:
            return {"figures": {}, "advice": [], "causes": [], "hand": None}
        width, height = self._setup.frame.size_wh
        figures = {
            figure: [round(thing.at.real / width, 3), round(thing.at.imag / height, 3)]
            for figure, thing in self._setup.layout.figures.items()
        }
        hour = (to_hour(sum(self._bearings)) + RIGHT_HANDED_HOURS) % 12
        hand = (round(hour, 1) or 12) if len(self._bearings) == STEADY_LOOKS else None
        return {"figures": figures, "advice": self._advice, "causes": reasons_json(self._advice), "hand": hand}

    def _search(self, frame: Frame, frame_rate: float) -> None:
        found = find_figures(frame, self._known, VIDEO_SPANS_MM)
        self._setup = Setup(frame, found, frozenset(figure for figure, paint in self._known.items() if paint.pointed))
        self._advice = list(self._setup.advice(frame_rate))
        self._table = TableTracker(found, self._known) if found.is_table else None
        if len(found.figures) == len(Figure):
            plain = [figure for figure, thing in found.figures.items() if thing.score >= CLEAR_FIGURE_SCORE]
            self.paints |= {figure: paint for figure, paint in self._setup.paints().items() if figure in plain}

    def _look_for_hands(self, frame: Frame) -> bool:
        """Update the steady hand's bearing, and return whether any hand is among the figures."""
        seen = self._table and self._table.update(frame)
        hands = [hand for hand in seen.of(HAND, CLEAR_HAND_SCORE) if abs(hand.at) < REACHING_MM] if seen else []
        # One hand can be detected twice, so detections that all point one way count as one hand.
        ways = [bearing(hand, seen.cos_tilt) for hand in hands] if seen else []
        if ways and all(degrees_between(ways[0], other) < STEADY_DEGREES for other in ways):
            way = ways[0]
            steady = all(degrees_between(way, earlier) < STEADY_DEGREES for earlier in self._bearings)
            self._bearings = [*self._bearings, way][-STEADY_LOOKS:] if steady else [way]
        else:
            self._bearings = []
        return bool(hands)
