"""The first stage: frames in, observations out. Where and how often it looks follows motion, never a ruling."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from referee.media import Frame
from referee.rules import Figure

from .faces import FaceReader
from .finder import Paints
from .landmarks import HandPose
from .motion import Motion
from .observation import FACE, HAND, Detection, Observation
from .survey import A_SET, survey, survey_afar
from .table import AMONG_MM, PILE_WITHIN_MM, Table

#: Faster video should be thinned to about this rate.
FRAME_RATE = 30
#: Between frames further apart than this, a whole reach could pass unseen.
LONGEST_GAP_S = 0.3
#: The table is looked at this often while something moves at a figure: every other frame.
RACING_S = 0.055
#: It is looked at this often while something moves at a card, or has just stopped moving.
HANDLING_S = 0.125
#: It is looked at this often while something moves further out.
STIRRING_S = 0.26
#: It is looked at this often when nothing moves.
IDLE_S = 0.8
#: Motion this near a figure or a card is at it.
AT_MM = 38
#: A thing must be seen twice to be seen at rest, so looks go on for this long after the last motion.
SETTLING_S = 0.3
#: Until the figures are found, the picture is searched at every scale this often.
SURVEY_S = 1.0
#: A large picture is searched for a small table this often.
SURVEY_AFAR_S = 4.0
#: For each of so many seconds that a camera's reader is behind, looks are spaced by their usual wait more.
BEHIND_S = 0.3
#: They are spaced to no more than this, which still shows a hand at its figure.
SLOWEST_RACING_S = 0.19
#: A video's longer side shows this much table.
SPANS_MM = (330, 1800)
#: After this long without a steady look, the table is sought afresh.
LOST_S = 1.0
#: So it is after this long without most of the figures on it.
CLEARED_S = 5.0
#: MediaPipe is asked no more often than this for a hand that the finder missed.
LANDMARKS_S = 0.25
#: It is shown the table in a picture of this many pixels a side.
LANDMARKS_PX = 320
#: Its hands count as much as a fair one of the finder's.
LANDMARKS_SCORE = 0.6

#: Finds the hands in a BGR picture.
FindHands = Callable[[np.ndarray], list[HandPose]]


class Detector:
    """Set `behind_s` to how far a live camera is ahead. It then looks less often, and takes no second opinions."""

    def __init__(self, paints: Paints, find_hands: FindHands | None = None) -> None:
        self._paints, self._find_hands = paints, find_hands
        self.behind_s = 0.0
        self.calm = False
        """Whether the last frame was passed over because nothing had moved at a figure."""
        self._table: Table | None = None
        self._faces = FaceReader()
        self._fed: Frame | None = None
        self._looked: Frame | None = None
        self._surveyed = self._surveyed_afar = self._lost_at = self._moved_at = self._landmarked = -math.inf

    def feed(self, frame: Frame) -> Observation | None:
        """An observation, if this frame is worth a look."""
        gap, self._fed, self.calm = frame.time - (self._fed or frame).time, frame, False
        if self._looked is None or self._looked.time > self._lost_at:
            self._seek_table(frame)
        if self._table is None:
            return None
        unfilmed = gap if gap > LONGEST_GAP_S else 0.0
        wait, racing = self._pace(self._table, frame)
        calm, wait = wait > RACING_S, min(wait * (1 + self.behind_s / BEHIND_S), wait + SLOWEST_RACING_S - RACING_S)
        if self._looked and frame.time - self._looked.time < wait and not unfilmed:
            self.calm = calm
            return None
        return replace(self._look(self._table, frame, racing), unfilmed=unfilmed)

    def finish(self) -> Observation | None:
        """A look at the last frame, unless it has had one."""
        if self._table and self._fed and self._fed is not self._looked:
            return self._look(self._table, self._fed, racing=False)
        return None

    def _seek_table(self, frame: Frame) -> None:
        if frame.time - self._surveyed < SURVEY_S:
            return
        self._surveyed, found = frame.time, survey(frame, self._paints, SPANS_MM)
        if frame.time - self._surveyed_afar >= SURVEY_AFAR_S:
            self._surveyed_afar, found = frame.time, survey_afar(frame, self._paints, found, SPANS_MM[1])
        if found.is_set and self._table and self._table.holds(found):
            self._table.anchors = []
        elif found.is_set:
            self._table, self._moved_at = Table(found, self._paints), frame.time

    def _pace(self, table: Table, frame: Frame) -> tuple[float, bool]:
        """How long after the last look the next is due, and whether something moves at a figure."""
        if self._looked is None or frame.time - self._looked.time < RACING_S:
            return RACING_S, False
        motion = Motion(self._looked, frame, table.to_mm.inverse)
        unplaced = len(table.figures) < len(Figure) and motion.near([0j], AMONG_MM / 2)
        racing = unplaced or motion.near(table.figures.values(), AT_MM)
        cards = (one.at for one in table.anchors if one.kind != FACE or abs(one.at) < AMONG_MM)
        if racing or motion.near(cards, AT_MM):
            self._moved_at = frame.time
        if racing or frame.time - self._moved_at < SETTLING_S:
            return RACING_S if racing else HANDLING_S, racing
        return STIRRING_S if motion.near([0j], PILE_WITHIN_MM) else IDLE_S, False

    def _look(self, table: Table, frame: Frame, racing: bool) -> Observation:
        self._looked, seen = frame, table.watch(frame, closely=self.behind_s < BEHIND_S)
        if not seen.steady:
            self._lost_at = min(self._lost_at, frame.time + LOST_S)
            return seen
        if len({one.kind for one in table.anchors} & set(Figure)) >= A_SET:
            self._lost_at = frame.time + CLEARED_S
        hidden = any(not seen.near(figure, at, AT_MM) for figure, at in table.figures.items())
        unexplained = racing and hidden and not seen.of(HAND) and self.behind_s < BEHIND_S
        if self._find_hands and unexplained and frame.time - self._landmarked >= LANDMARKS_S:
            self._landmarked, seen = frame.time, _with_landmarks(seen, frame, self._find_hands)
        return self._faces.read(seen, frame)


def _with_landmarks(seen: Observation, frame: Frame, find_hands: FindHands) -> Observation:
    """Something is at the figures and the finder sees no hand. MediaPipe knows far more hands, but is slower."""
    half = (AMONG_MM + 2 * AT_MM) * abs(seen.to_pixels.factor)
    corner = seen.to_pixels(0) - half * (1 + 1j)
    box = [round(value) for value in (corner.real, corner.imag, corner.real + 2 * half, corner.imag + 2 * half)]
    hands = (
        Detection(
            HAND,
            corner + complex(*pose.grip) * 2 * half / LANDMARKS_PX,
            LANDMARKS_SCORE,
            to_shoulder=complex(*pose.towards_arm),
        ).moved(seen.to_pixels.inverse)
        for pose in find_hands(frame.crop(box, (LANDMARKS_PX, LANDMARKS_PX)))
    )
    return replace(seen, detections=(*hands, *seen.detections))
