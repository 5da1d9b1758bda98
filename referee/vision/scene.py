"""What the watchers of cards and figures share: the table, the seats, and a short memory of frames and looks."""

from collections import deque

import cv2
import numpy as np

from referee.media import Frame

from .finder import HAND, Sighting
from .grabs import IN_HAND_MM
from .hands import LEAST_SCORE, with_landmarks
from .landmarks import Landmarker
from .seats import Seats
from .table import Table

#: Frames are kept this long, and looks at the whole table, which are small, this long.
FRAMES_S, SIGHTINGS_S = 1.5, 12.0
#: A search around a place takes in a whole hand and its wrist.
SEARCH_MM = 170
#: Frames closer together than this are not both searched.
SEARCH_STEP_S = 0.025
#: Landmarks are taken on this many frames of a search, or on more if the finder saw no hand at the place.
LANDMARK_FRAMES, LANDMARK_FRAMES_ALONE = 1, 8
#: A patch holds a figure and little else. One that correlates this well with its earlier self has not changed.
PATCH_MM, PATCH_PX, UNCHANGED = 32, 20, 0.88


class Scene:
    def __init__(self, table: Table, seats: Seats, landmarker: Landmarker | None, threshold: float) -> None:
        self.table, self.seats, self.threshold, self._landmarker = table, seats, threshold, landmarker
        self.frames: deque[Frame] = deque()
        self.sightings: deque[Sighting] = deque()

    def keep(self, frame: Frame) -> None:
        self.frames.append(frame)
        while frame.time - self.frames[0].time > FRAMES_S:
            self.frames.popleft()
        while len(self.sightings) > 2 and frame.time - self.sightings[0].time > SIGHTINGS_S:
            self.sightings.popleft()

    def patch(self, point: complex, margin_px: int = 0) -> np.ndarray:
        """A small BGR picture of the table around a point, in the latest frame."""
        frame, side = self.frames[-1], PATCH_PX + 2 * margin_px
        to_pixels = self.table.to_pixels(frame.time)
        centre, half = to_pixels(point), abs(to_pixels.factor) * PATCH_MM * side / PATCH_PX / 2
        box = [round(value + sign * half) for sign in (-1, 1) for value in (centre.real, centre.imag)]
        return frame.crop(box, (side, side))

    def looks_like(self, patch: np.ndarray, point: complex) -> bool:
        """Whether the table at a point still looks as it did in a patch, however bright."""
        return bool(cv2.matchTemplate(self.patch(point, 3), patch, cv2.TM_CCOEFF_NORMED).max() > UNCHANGED)

    def search(self, place: complex, since: float, closely_since: float) -> list[Sighting]:
        """The looks taken since a time, and one at every frame around a place since a later time, in order."""
        looks = {sighting.time: sighting for sighting in self.sightings if sighting.time >= since}
        frames: list[Frame] = []
        for frame in self.frames:
            if frame.time in looks or (
                frame.time >= closely_since and not (frames and frame.time - frames[-1].time < SEARCH_STEP_S)
            ):
                frames.append(frame)
                looks[frame.time] = looks.get(frame.time) or self.table.peer(frame, place, SEARCH_MM)
        if self._landmarker:
            reached = [frame for frame in frames if looks[frame.time].near(HAND, place, IN_HAND_MM, LEAST_SCORE)]
            among, count = (reached, LANDMARK_FRAMES) if reached else (frames, LANDMARK_FRAMES_ALONE)
            for index in {len(among) * (2 * n + 1) // (2 * count) for n in range(count)}:
                frame = among[index]
                looks[frame.time] = with_landmarks(looks[frame.time], frame, place, self._landmarker)
        return [looks[time] for time in sorted(looks)]
