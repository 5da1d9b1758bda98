"""The streaming engine: timestamped frames in, events out. It sees each frame once, in order."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import cv2

from referee.media import Frame
from referee.rules import Cause, Doubt, Event, Reason, Settings
from referee.vision.decide.grabs import PATIENCE_S, SHOWS_S, Context
from referee.vision.detect.detector import Paints
from referee.vision.detect.locator import FRAME_RATE, Detector

from .decide.rounds import STEP_S, Rounds
from .decide.seats import Seats
from .freezes import Freezes
from .outages import Blindness, is_grey
from .spot.outputs import LENGTH, RATE
from .spot.spotter import Spotter
from .spot.window import Window

#: The detector looks at the table this often while something moves, and this often while nothing does.
LOOK_S, IDLE_S = 0.24, 0.75
#: With hindsight, a whole clip is read once it has so many new ticks. Each tick is then well inside some clip.
FILE_TICKS = 48
#: With a camera, a clip of the first of these many ticks is read once it has the second, or a call is due.
CAMERA_LENGTH, CAMERA_TICKS = 24, 4
#: For each of so many seconds that a camera's reader is behind, looks and clips are spaced by their usual wait more.
BEHIND_S = 0.3
#: They are spaced to no more than this many times their usual wait.
MOST_SPACING = 3


class Engine:
    """Feed it frames, then call `finish`. Events come as soon as they are known, so not always in time order.

    `seats` gives each player's clock position; without it, players are found and named by position. With `hindsight`,
    as for a file, no call is hurried. With `heed_answers`, a doubt may be settled by the players' going for the answer.
    """

    def __init__(
        self,
        seats: Mapping[str, float] | None = None,
        paints: Paints | None = None,
        settings: Settings | None = None,
        hindsight: bool = False,
        heed_answers: bool = True,
    ) -> None:
        self.seats, self._hindsight, self._paints = Seats(seats), hindsight, paints or {}
        self._detector, self._spotter = Detector(self._paints), Spotter()
        context = Context(settings or Settings(()), self.seats, self._spotter.ticks, hindsight, heed_answers)
        self._rounds, self._freezes, self._blindness = Rounds(context), Freezes(), Blindness()
        self._window: Window | None = None
        self._frame: Frame | None = None
        self._tick_due = self._looked_at = self._read_at = -math.inf
        self._spacing = 1.0
        self.saw_grey = False
        """Whether any of the video was black and white."""

    @property
    def found_table(self) -> bool:
        return self._window is not None

    @property
    def pending_since(self) -> float:
        """The earliest time of a grab that may still be published, or infinity. Rulings before it will stand."""
        unread = self._read_at - SHOWS_S if self._window and not self._at_rest else math.inf
        return min(unread, self._rounds.pending_since, self.frozen_since, self._blindness.lost_since)

    @property
    def frozen_since(self) -> float:
        """When the picture froze, if it is frozen now. Otherwise infinity."""
        return self._freezes.since

    def feed(self, frame: Frame) -> list[Event]:
        is_evidence, doubts = self._freezes.feed(frame)
        events: list[Event] = [*doubts]
        if is_evidence:
            self._frame = frame
            events += self._blindness.frame(frame.time) if self._window else ()
            if frame.time >= self._tick_due - 0.51 / FRAME_RATE:
                self._tick_due = max(self._tick_due + 1 / RATE, frame.time + 1 / FRAME_RATE)
                events += self._tick(frame)
        return [*map(self._freezes.widened, events)]

    def hurry(self, behind_s: float) -> None:
        """A camera is so far ahead of the frames that are fed. The further, the less often they are looked at."""
        self._spacing = min(1 + behind_s / BEHIND_S, MOST_SPACING)

    def learn(self, flipped_at: float, winner: str | None) -> None:
        """Learn whose arm took a round's answer from a person's word on its winner. It may be given again."""
        self._rounds.learn(flipped_at, winner)

    def finish(self) -> list[Event]:
        if self._frame is None:
            return []
        events = list(self._look(self._frame)) if self._frame.time > self._looked_at else []
        events += self._blindness.finish(self._frame.time)
        self._spotter.read(LENGTH if self._hindsight else CAMERA_LENGTH)
        return [*map(self._freezes.widened, [*events, *self._rounds.finish()])]

    @property
    def _at_rest(self) -> bool:
        return self._spotter.still and not self._spotter.unread

    def _tick(self, frame: Frame) -> Iterator[Event]:
        spotter, now = self._spotter, frame.time
        if looks := now - self._looked_at > (IDLE_S if spotter.still else LOOK_S * self._spacing):
            yield from self._look(frame)
        if self._window is None:
            return
        spotter.add(frame, self._window)
        if self._hindsight:
            if spotter.unread >= FILE_TICKS and spotter.has_a_clip:
                spotter.begin()  # The clip before it is decided on meanwhile.
                if spotter.ticks:
                    yield from self._update(now, spotter.ticks[FILE_TICKS - LENGTH].time)
            elif looks and now - spotter.latest_at > STEP_S:
                spotter.read()
                yield from self._update(now, now)
            return
        due = self._read_at < self._rounds.due_at + SHOWS_S <= now
        if spotter.unread >= CAMERA_TICKS * self._spacing or due or (spotter.still and (spotter.unread or looks)):
            spotter.read(CAMERA_LENGTH)
            self._read_at = now
            yield from self._update(now, now if self._at_rest else now - PATIENCE_S)

    def _update(self, now: float, settled: float) -> Iterator[Event]:
        return self._rounds.update(min(now, self._blindness.lost_since), min(settled, self._blindness.lost_since))

    def _look(self, frame: Frame) -> Iterator[Event]:
        last, self._looked_at = self._looked_at, frame.time
        if grey := is_grey(frame):
            self.saw_grey = True
            yield Doubt(max(last, frame.time - IDLE_S, 0), Reason(Cause.NO_COLOUR), frame.time)
        if (seen := self._detector.look(frame, grey)) is None or self._detector.table is None:
            return
        yield from self._blindness.look(frame.time, seen.steady)
        if seen.steady:
            self._rounds.look(seen)
            self._freezes.place([*self._detector.table.figures.values()], self._detector.table.px_per_mm)
            window = Window.on(self._detector.table, self._paints)
            self._window = self._window if self._window and self._window.fits(window) else window


@contextmanager
def open_engine(
    seats: Mapping[str, float], paints: Paints, settings: Settings, hindsight: bool = False, heed_answers: bool = True
) -> Iterator[Engine]:
    """The networks are small and run side by side, so more than two threads for each would only wait."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(min(threads, 2) if not hindsight or threads > 2 else 1)
    try:
        yield Engine(seats, paints, settings, hindsight, heed_answers)
    finally:
        cv2.setNumThreads(threads)
