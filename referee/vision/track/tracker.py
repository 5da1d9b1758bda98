"""The second stage: observations in, scenes out."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from referee.rules import Figure
from referee.vision.detect.observation import Detection, Observation

from .arms import Arms, Hand
from .card_tracks import Cards, CardTrack
from .figures import Disturbance, FigureTrack
from .seats import Seats
from .silhouettes import Silhouettes

#: A new face is dated against so many earlier looks.
EARLIER_LOOKS = 40


@dataclass(frozen=True)
class Standing:
    """Where a figure stands, how much like itself it usually looks, and how much its best look-alike does."""

    at: complex
    score: float
    rival: float


@dataclass(frozen=True, eq=False)
class Scene:
    """One look, with what it shows joined to the looks before. Tracks go on changing as later looks come."""

    seen: Observation
    hands: list[Hand]
    standing: dict[Figure, Standing]
    glimpses: dict[Figure, Detection]
    """The best sign of each figure away from its place."""
    pile: complex | None
    new_disturbances: list[Disturbance]
    new_cards: list[CardTrack]
    seats: np.ndarray
    """The direction of each seat."""

    @property
    def time(self) -> float:
        return self.seen.time

    @cached_property
    def silhouettes(self) -> Silhouettes:
        return Silhouettes(self.seen, self.seats)

    @cached_property
    def lab(self) -> np.ndarray:
        """The kept picture in OpenCV's 8-bit CIE Lab."""
        return cv2.cvtColor(self.seen.picture, cv2.COLOR_BGR2Lab)


class Tracker:
    def __init__(self, seats: Seats) -> None:
        self.arms, self._cards, self._figures = Arms(seats), Cards(), [FigureTrack(figure) for figure in Figure]
        self._seats = seats
        self._earlier: deque[Observation] = deque(maxlen=EARLIER_LOOKS)

    def update(self, seen: Observation) -> Scene:
        """A look that is not steady is no evidence, so it moves no track."""
        hands, disturbances, cards, tracks = [], [], [], self._figures
        if seen.steady:
            hands, cards = self.arms.update(seen), self._cards.update(seen, list(self._earlier))
            disturbances = [begun for track in tracks if (begun := track.update(seen))]
            self._earlier.append(seen)
        standing = {t.figure: Standing(t.place.at, t.place.score, t.rival) for t in tracks if t.place and t.standing}
        glimpses = {track.figure: track.glimpse for track in tracks if track.glimpse and seen.steady}
        return Scene(seen, hands, standing, glimpses, self._cards.pile, disturbances, cards, self._seats.directions)
