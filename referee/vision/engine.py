"""The streaming engine: timestamped frames in, events out. It sees each frame once, in order."""

import math
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

import cv2

from referee.errors import InputError
from referee.media import Frame
from referee.rules import Doubt, Event, Figure, View

from .detect.finder import CLEAR, HAND, Observation, Paints
from .detect.landmarks import Landmarker
from .detect.motion import moved
from .detect.survey import Survey, survey
from .flips import Flips
from .geometry import as_json
from .places import Place
from .reaches import Reaches
from .scene import Scene
from .seats import Seats, bearing
from .table import Table

#: Calls less sure than this are for review. docs/accuracy.md has the curve that it was chosen from.
THRESHOLD = 0.9
#: Faster video should be thinned to about this rate. It orders grabs 100 ms apart, and keeps the buffer small.
FRAME_RATE = 30
#: Between frames further apart than this, a whole reach could pass unseen.
LONGEST_GAP_S = 0.3
#: The table is looked at this often while something moves at a figure or a card, and this often when nothing does.
#: While a verdict waits on a grab, it is looked at twice as often.
BUSY_S, IDLE_S = 0.19, 0.8
#: Until this many figures are found, the picture is searched at every scale, this often.
FIGURES_FOR_A_TABLE, SURVEY_S = 3, 1.0
#: A video's longer side shows this much table.
SPANS_MM = (330, 1800)
#: Without a steady look for the first time, a grab may be missed. After the second, the table is sought afresh.
BLIND_S, LOST_S = 1.1, 1.5
#: Once a figure is not found, or scores less than this, in so many looks running, all looks are enlarged this much.
#: That halves the share of faint figures, and takes the finder 70% longer.
WEAK, WEAK_LOOKS, DETAIL = 0.6, 3, 1.3


class Engine:
    """Feed it frames, then call `finish`. Events come as soon as they are known, so not always in time order.

    `seats` gives each player's clock position; without it, players are found and named by position.
    """

    def __init__(
        self,
        seats: Mapping[str, float] | None = None,
        paints: Paints | None = None,
        landmarker: Landmarker | None = None,
        threshold: float = THRESHOLD,
    ) -> None:
        self.seats = Seats(seats)
        self.figures_found: set[Figure] = set()
        self._paints, self._landmarker, self._threshold = paints or {}, landmarker, threshold
        self._watch: _Watch | None = None
        self._surveyed, self._fed = -math.inf, math.inf

    @property
    def pending_since(self) -> float:
        """The earliest time of a grab that is still being weighed, or infinity. Rulings before it will stand."""
        return min((place.pending_since for place in self._watch.places), default=math.inf) if self._watch else math.inf

    def feed(self, frame: Frame) -> list[Event]:
        events: list[Event] = []
        if (gap := frame.time - self._fed) > LONGEST_GAP_S:
            events.append(Doubt(self._fed, f"The video has no picture for {gap:.1f} s.", frame.time))
        self._fed = frame.time
        if (self._watch is None or self._watch.lost) and frame.time - self._surveyed >= SURVEY_S:
            self._surveyed, found = frame.time, survey(frame, self._paints, SPANS_MM)
            if len(found.figures) >= FIGURES_FOR_A_TABLE and not (self._watch and self._watch.knows(found)):
                events += self.finish()
                self._watch = _Watch(Scene(Table(found, self._paints), self.seats, self._landmarker, self._threshold))
        if self._watch:
            events += self._watch.feed(frame)
            self.figures_found |= {place.figure for place in self._watch.places if place.home}
        return events

    def finish(self) -> list[Event]:
        return list(self._watch.finish()) if self._watch else []


@contextmanager
def open_engine(
    seats: Mapping[str, float], paints: Paints, warnings: list[str], threshold: float = THRESHOLD
) -> Iterator[Engine]:
    """An engine with the hand model, or without it and a line added to `warnings`."""
    with ExitStack() as stack:
        try:
            landmarker = stack.enter_context(Landmarker(max_hands=2))
        except InputError as error:
            landmarker = None
            warnings.append(f"{error} Until then, hands are followed without landmarks.")
        # The pictures are small and the decoder has the other cores, so more threads would only wait on each other.
        stack.callback(cv2.setNumThreads, cv2.getNumThreads())
        cv2.setNumThreads(min(cv2.getNumThreads(), 2))
        yield Engine(seats, paints, landmarker, threshold)


class _Watch:
    """One table, from when it is found until the camera loses it."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.places = [Place(figure, scene) for figure in Figure]
        self._flips = Flips(scene, self.places)
        self._reaches = Reaches(scene, self.places, self._flips.play)
        self._looked_at: Frame | None = None
        self._steady_at, self._unsteady = math.inf, False
        self._weak_looks = 0

    @property
    def lost(self) -> bool:
        return self._scene.frames[-1].time - self._steady_at > LOST_S

    def knows(self, found: Survey) -> bool:
        """Whether the figures that a survey found are where this watch has them, so that it need not start again."""
        to_pixels = self._scene.table.to_pixels(math.inf)
        homes = [(place.figure, to_pixels(place.home.at)) for place in self.places if place.home]
        near = [
            abs(found.figures[figure].at - at) < 20 * found.px_per_mm for figure, at in homes if figure in found.figures
        ]
        return sum(near) >= FIGURES_FOR_A_TABLE

    def feed(self, frame: Frame) -> Iterator[Event]:
        self._scene.keep(frame)
        if self._due(frame):
            yield from self._look(frame)

    def finish(self) -> Iterator[Event]:
        if (last := self._scene.frames[-1]) is not self._looked_at:
            yield from self._look(last)
        for place in self.places:
            yield from place.finish()
        yield from self._flips.play.finish()
        yield from self._blind_until(last.time)

    def _blind_until(self, now: float) -> Iterator[Doubt]:
        if self._unsteady and now - self._steady_at > BLIND_S:
            yield Doubt(self._steady_at, "The camera lost sight of the table.", now)

    def _due(self, frame: Frame) -> bool:
        if self._looked_at is None or (waited := frame.time - self._looked_at.time) >= IDLE_S:
            return True
        if any(place.busy for place in self.places):
            return waited >= BUSY_S / 2
        if waited < BUSY_S:
            return False
        if self._unsteady or self._flips.busy or self._reaches.unsure or any(p.spot is None for p in self.places):
            return True
        spots = [place.spot for place in self.places if place.spot is not None] + self._flips.spots
        return moved(self._looked_at, frame, self._scene.table.to_pixels(frame.time), spots)

    def _look(self, frame: Frame) -> Iterator[Event]:
        scene, self._looked_at = self._scene, frame
        anchors = [place.anchor for place in self.places if place.anchor] + self._flips.anchors
        if (sighting := scene.table.watch(frame, anchors)) is None:
            self._unsteady = True
            return
        yield from self._blind_until(frame.time)
        self._steady_at, self._unsteady = frame.time, False
        scene.sightings.append(sighting)
        for hand in sighting.of(HAND, CLEAR):
            scene.seats.notice(bearing(hand, scene.table.squash))
        for place in self.places:
            yield from place.update(sighting, self._flips.in_play)
        yield from self._flips.update(sighting, frame)
        yield from self._reaches.update(sighting.time)
        yield self._view(sighting)
        self._adjust_detail()

    def _adjust_detail(self) -> None:
        faint = any(place.home.score < WEAK if place.home else place.spot is None for place in self.places)
        lost = any(place.home is None for place in self._reaches.unsure)
        self._weak_looks = self._weak_looks + 1 if faint or lost else 0
        if self._weak_looks >= WEAK_LOOKS:
            self._scene.table.detail = DETAIL

    def _view(self, sighting: Observation) -> View:
        scene, card = self._scene, self._flips.face

        def pixel(point: complex) -> list[int]:
            return as_json(sighting.to_pixels(point))

        hands = [(scene.seats.name_at(bearing(hand, scene.table.squash)), hand) for hand in sighting.of(HAND, CLEAR)]
        evidence = {
            "px_per_mm": round(abs(sighting.to_pixels.factor), 2),
            "figures": {place.figure: pixel(place.home.at) for place in self.places if place.home},
            "hands": [[name, *pixel(hand.at)] for name, hand in hands if name],
            "card": card and [pixel(corner) for corner in card.corners],
        }
        return View(round(sighting.time, 3), evidence)
