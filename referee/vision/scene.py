"""What the watchers of cards and figures share: the table, the seats, and a short memory of frames and looks."""

from collections import deque

from referee.media import Frame
from referee.rules import Figure, Grab

from .detect.finder import CLEAR, HAND, Detection, Observation
from .detect.landmarks import Landmarker
from .hands import LEAST_SCORE, with_landmarks
from .memory import IN_PLACE_MM
from .seats import Seats, bearing
from .table import Table
from .visits import CLEAR_OF_MM, IN_HAND_MM

#: Frames are kept this long, and looks at the whole table, which are small, this long.
FRAMES_S, SIGHTINGS_S = 1.5, 8.0
#: A search around a place takes in a whole hand and its wrist.
SEARCH_MM = 170
#: Frames are searched for at most this long before a figure is found gone.
SEARCH_S = 0.9
#: Frames closer together than this are not both searched.
SEARCH_STEP_S = 0.025
#: Landmarks are taken on this many frames of a search, or on more if no hand was seen or it comes from between seats.
LANDMARK_FRAMES, LANDMARK_FRAMES_IN_DOUBT = 1, 8


class Scene:
    def __init__(self, table: Table, seats: Seats, landmarker: Landmarker | None, threshold: float) -> None:
        self.table, self.seats, self.threshold, self._landmarker = table, seats, threshold, landmarker
        self.grabs: deque[Grab] = deque(maxlen=2 * len(Figure))
        self.frames: deque[Frame] = deque()
        self.sightings: deque[Observation] = deque()

    def keep(self, frame: Frame) -> None:
        self.frames.append(frame)
        while frame.time - self.frames[0].time > FRAMES_S:
            self.frames.popleft()
        while len(self.sightings) > 2 and frame.time - self.sightings[0].time > SIGHTINGS_S:
            self.sightings.popleft()

    def search(self, figure: Detection, since: float) -> list[Observation]:
        """The looks taken since a time, and one at every frame back to when no hand was near the figure, in order."""
        looks, place = {sighting.time: sighting for sighting in self.sightings if sighting.time >= since}, figure.at
        frames: list[Frame] = []
        for frame in reversed(self.frames):
            if frame.time in looks or not frames or frames[0].time - frame.time >= SEARCH_STEP_S:
                frames.insert(0, frame)
                look = looks[frame.time] = looks.get(frame.time) or self.table.peer(frame, place, SEARCH_MM)
                alone = look.near(figure.kind, place, IN_PLACE_MM, 0.7 * figure.score) and not look.near(
                    HAND, place, CLEAR_OF_MM, CLEAR
                )
                if alone or frame.time <= max(since, frames[-1].time - SEARCH_S):
                    break
        if self._landmarker:
            for frame in self._for_landmarks(frames, looks, place):
                looks[frame.time] = with_landmarks(looks[frame.time], frame, place, self._landmarker)
        return [looks[time] for time in sorted(looks)]

    def _for_landmarks(self, frames: list[Frame], looks: dict[float, Observation], place: complex) -> list[Frame]:
        """A few frames, evenly spread, that show a hand at the place."""
        hands = [(frame, looks[frame.time].near(HAND, place, IN_HAND_MM, LEAST_SCORE)) for frame in frames]
        reached = [frame for frame, hand in hands if hand]
        seated = [self.seats.is_plain(bearing(hand, self.table.squash)) for _, hand in hands if hand]
        plain = sum(seated) > 2 * len(seated) / 3
        among, count = (reached, LANDMARK_FRAMES) if plain else (frames, LANDMARK_FRAMES_IN_DOUBT)
        return [among[index] for index in sorted({len(among) * (2 * n + 1) // (2 * count) for n in range(count)})]
