"""The streaming engine: timestamped frames in, events out. It sees each frame once, in order."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache

import cv2

from referee.errors import InputError
from referee.media import Frame
from referee.rules import Event, Figure, Settings, View
from referee.rules.evidence import Point, ViewEvidence

from .detect.detector import Detector, FindHands
from .detect.finder import Paints
from .detect.hand_model import hand_model
from .detect.landmarks import Landmarker
from .detect.observation import PLAIN_HAND, Observation
from .freezes import Freezes
from .geometry import as_json
from .infer.inference import Inference
from .pace import Pace
from .track.seats import Seats
from .track.tracker import Scene, Tracker

#: A hand is named in a view from this probability of its owner up.
NAMED = 0.8
#: If the true winner is less likely than this to own any hand at the figure, their arm was not seen.
CONCEIVABLE = 0.02


class Engine:
    """Feed it frames, then call `finish`. Events come as soon as they are known, so not always in time order.

    `seats` gives each player's clock position; without it, players are found and named by position. `settings` say
    which readings of a round give the same ruling. With `hindsight`, as for a file, no call is hurried, and unless
    `beliefs` is false, a doubt may be settled by whom the players gave the card to.
    """

    def __init__(
        self,
        seats: Mapping[str, float] | None = None,
        paints: Paints | None = None,
        find_hands: FindHands | None = None,
        settings: Settings | None = None,
        hindsight: bool = False,
        beliefs: bool = True,
    ) -> None:
        self.seats = Seats(seats)
        self.figures_found: set[Figure] = set()
        self._detector, self._tracker = Detector(paints or {}, find_hands), Tracker(self.seats)
        self._inference = Inference(self.seats, settings or Settings(()), hindsight, beliefs=beliefs)
        self._freezes, self._pace = Freezes(), Pace() if hindsight else None

    @property
    def pending_since(self) -> float:
        """The earliest time of a grab that is still being weighed, or infinity. Rulings before it will stand."""
        return min(self._inference.pending_since, self.frozen_since)

    @property
    def frozen_since(self) -> float:
        """When the picture froze, if it is frozen now. Otherwise infinity."""
        return self._freezes.since

    def feed(self, frame: Frame) -> list[Event]:
        is_evidence, doubts = self._freezes.feed(frame)
        events = self._take(self._detector.feed(frame)) if is_evidence else []
        if is_evidence and self._detector.calm:
            events += self._inference.wait(frame.time)
        return [*doubts, *map(self._freezes.widened, events)]

    def hurry(self, behind_s: float) -> None:
        """A camera is so far ahead of the frames that are fed. The further, the less often they are looked at."""
        self._detector.behind_s = behind_s

    def learn(self, flipped_at: float, winner: str | None, overturned: bool) -> None:
        """Take to heart what a person says of a round. It may be given again as it changes."""
        experience = self._inference.bench.experience
        experience.answer(flipped_at, overturned)
        names, hands = list(map(self.seats.known, range(len(self.seats)))), experience.hands.get(flipped_at)
        if hands and winner and winner in names:
            seat = names.index(winner)
            hand = max(hands, key=lambda hand: hand.owners[seat])
            if hand.owners[seat] > CONCEIVABLE:
                self._tracker.arms.owners.tell(flipped_at, hand.arm.trail, seat)

    def finish(self) -> list[Event]:
        events = [*self._take(self._detector.finish()), *(last := list(self._inference.finish()))]
        if self._pace:  # Only a file can be in slow motion.
            self._pace.note(last)
            events += self._pace.doubts()
        return [*map(self._freezes.widened, events)]

    def _take(self, seen: Observation | None) -> list[Event]:
        if seen is None:
            return []
        scene = self._tracker.update(seen)
        self.figures_found |= scene.standing.keys()
        if seen.steady:
            self._freezes.place({figure: standing.at for figure, standing in scene.standing.items()}, seen.to_pixels)
        events = list(self._inference.update(scene))
        if self._pace:
            self._pace.update(scene)
            self._pace.note(events)
        return [*events, self._view(scene)] if seen.steady else events

    def _view(self, scene: Scene) -> View:
        def pixel(point: complex) -> Point:
            return [*as_json(scene.seen.to_pixels(point))]

        hands = [hand for hand in scene.hands if hand.seen.score >= PLAIN_HAND and hand.owners.max() > NAMED]
        grips = [(self.seats.known(int(hand.owners.argmax())), scene.seen.to_pixels(hand.seen.at)) for hand in hands]
        track = self._inference.contests[-1].track if self._inference.contests else None
        evidence = ViewEvidence(
            px_per_mm=round(abs(scene.seen.to_pixels.factor), 2),
            figures={figure: pixel(standing.at) for figure, standing in scene.standing.items()},
            hands=[[name, *as_json(at)] for name, at in grips if name],
            card=[pixel(corner) for corner in track.face.corners] if track and track.gone_at > scene.time else None,
        )
        return View(round(scene.time, 3), evidence)


@contextmanager
def open_engine(
    seats: Mapping[str, float],
    paints: Paints,
    warnings: list[str],
    settings: Settings,
    hindsight: bool = False,
    beliefs: bool = True,
) -> Iterator[Engine]:
    """An engine with the hand model, or without it and a line added to `warnings`."""
    with ExitStack() as stack:
        # Loading takes most of a second, which a file may never need to spend and a camera cannot spare in play.
        landmarker = cache(lambda: stack.enter_context(Landmarker(max_hands=2)))
        find_hands: FindHands | None = None
        try:
            hand_model() if hindsight else landmarker()
            find_hands = lambda picture: landmarker().find(picture)  # noqa: E731
        except InputError as error:
            warnings.append(f"{error} Until then, hands are followed without landmarks.")
        # The pictures are small and the decoder has the other cores, so more threads would only wait on each other.
        stack.callback(cv2.setNumThreads, cv2.getNumThreads())
        cv2.setNumThreads(min(cv2.getNumThreads(), 2))
        yield Engine(seats, paints, find_hands, settings, hindsight, beliefs)
