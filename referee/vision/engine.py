"""The streaming engine: timestamped frames in, events out. It sees each frame once, in order."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import cv2

from referee.media import Frame
from referee.rules import Cause, Doubt, Event, Reason, Settings

from .decide.grabs import FINAL_AFTER_S, LOOKAHEAD_S, Context
from .decide.rounds import STEP_S, RoundTracker
from .decide.seats import Seats
from .detect.figure_colours import ColourModels
from .detect.locator import FRAME_RATE, MAX_GAP_S, Locator
from .exposure import is_greyscale
from .freezes import FreezeDetector, no_picture
from .spot.outputs import LENGTH, RATE
from .spot.spotter import Spotter, Window

#: The detector's period while something moves, and while nothing does.
DETECT_S, IDLE_DETECT_S = 0.24, 0.75
#: Offline, whole clips begin this many ticks apart, so that each tick is well inside some clip.
OFFLINE_STRIDE = 48
#: Live, a clip of this length runs after this many new ticks, or sooner if a decision is due.
LIVE_LENGTH, LIVE_STRIDE = 24, 4
#: Each LAG_STEP_S of lag adds one usual period between runs of the networks, up to MAX_SLOWDOWN periods.
LAG_STEP_S, MAX_SLOWDOWN = 0.3, 3
#: A grab may be missed if the table is lost for this long.
MAX_LOST_S = 0.7


class Engine:
    """Feed it frames, then call `finish`. Events come as soon as they are known, so not always in time order.

    `seats` gives each player's clock position; without it, players are found and named by position. `offline`, as for
    a file, delays the grabs until `finish`. `use_answer_prior` lets the fact that players mostly grab
    the right figure settle a doubt.
    """

    def __init__(
        self,
        seats: Mapping[str, float] | None = None,
        paints: ColourModels | None = None,
        settings: Settings | None = None,
        offline: bool = False,
        use_answer_prior: bool = True,
    ) -> None:
        self.seats, self._offline, self._paints = Seats(seats), offline, paints or {}
        self._locator, self._spotter, self.freezes = Locator(self._paints), Spotter(), FreezeDetector()
        context = Context(settings or Settings(()), self.seats, offline, use_answer_prior)
        self._rounds = RoundTracker(context, self._spotter.ticks)
        self.window: Window | None = None  # None until the table has been found.
        self._frame: Frame | None = None
        self._next_tick_at = self._detected_at = self._clip_at = -math.inf
        self._tracked_at = self._lost_since = math.inf  # They are equal while the table is lost.
        self._slowdown = 1.0
        self.saw_greyscale = False

    @property
    def pending_since(self) -> float:
        """The earliest time of a grab that may still be emitted, or infinity. Rulings before it will stand."""
        unscored = self._clip_at - LOOKAHEAD_S if self.window and not self._spotter.idle else math.inf
        return min(unscored, self._rounds.pending_since, self.freezes.frozen_since, self._lost_since)

    def feed(self, frame: Frame) -> list[Event]:
        usable, doubts = self.freezes.feed(frame)
        events: list[Event] = [*doubts]
        if usable:
            if self.window and self._frame and frame.time - self._frame.time > MAX_GAP_S:
                events.append(no_picture(self._frame.time, frame.time))
            self._frame = frame
            if frame.time >= self._next_tick_at - 0.51 / FRAME_RATE:
                self._next_tick_at = max(self._next_tick_at + 1 / RATE, frame.time + 1 / FRAME_RATE)
                events += self._tick(frame)
        return [*map(self.freezes.widen_uncertainty, events)]

    def set_lag(self, lag_s: float) -> None:
        """Say how far the camera is ahead of the frames that are fed. The networks then run less often, to catch up."""
        self._slowdown = min(1 + lag_s / LAG_STEP_S, MAX_SLOWDOWN)

    def learn(self, flipped_at: float, winner: str | None) -> None:
        """Update the seats from a user's answer on who won a round. A later answer replaces an earlier one."""
        self.seats.correct(flipped_at, winner)

    def finish(self) -> list[Event]:
        if self._frame is None:
            return []
        events = list(self._detect(self._frame)) if self._frame.time > self._detected_at else []
        events += self._lost_table(self._frame.time)
        self._spotter.run_clip(LENGTH if self._offline else LIVE_LENGTH)
        return [*map(self.freezes.widen_uncertainty, [*events, *self._rounds.finish()])]

    def _tick(self, frame: Frame) -> Iterator[Event]:
        spotter, now = self._spotter, frame.time
        if detects := now - self._detected_at > (IDLE_DETECT_S if spotter.still else DETECT_S * self._slowdown):
            yield from self._detect(frame)
        if self.window is None:
            return
        spotter.add(frame, self.window)
        if self._offline:
            if spotter.unscored >= OFFLINE_STRIDE and len(spotter.clip) == LENGTH:
                spotter.submit_clip(LENGTH)  # The previous clip is decided while this one runs.
                if spotter.ticks:
                    yield from self._decide(now, spotter.clip[0].time)
            elif detects and now - spotter.clip[-1].time > STEP_S:
                spotter.run_clip(LENGTH)
                yield from self._decide(now, now)
            return
        due = self._clip_at < self._rounds.due_at + LOOKAHEAD_S <= now
        if spotter.unscored >= LIVE_STRIDE * self._slowdown or due or (spotter.still and (spotter.unscored or detects)):
            spotter.run_clip(LIVE_LENGTH)
            self._clip_at = now
            yield from self._decide(now, now if spotter.idle else now - FINAL_AFTER_S)

    def _decide(self, now: float, final_until: float) -> Iterator[Event]:
        return self._rounds.update(min(now, self._lost_since), min(final_until, self._lost_since))

    def _detect(self, frame: Frame) -> Iterator[Event]:
        previous, self._detected_at = self._detected_at, frame.time
        if greyscale := is_greyscale(frame):
            self.saw_greyscale = True
            yield Doubt(max(previous, frame.time - IDLE_DETECT_S, 0), Reason(Cause.NO_COLOUR), frame.time)
        observation, table = self._locator.update(frame, greyscale), self._locator.table
        if observation is None or table is None:
            self._lost_since = self._tracked_at
            return
        yield from self._lost_table(frame.time)
        self._tracked_at, self._lost_since = frame.time, math.inf
        self._rounds.observations.append(observation)
        self.freezes.set_figures([*table.figures.values()], table.px_per_mm)
        window = Window(table.centre, table.px_per_mm, table.cos_tilt, table.gains, self._paints)
        self.window = self.window if self.window and self.window.is_close_to(window) else window

    def _lost_table(self, now: float) -> Iterator[Doubt]:
        if now - self._lost_since > MAX_LOST_S:
            yield Doubt(self._lost_since, Reason(Cause.LOST_TABLE), now)


@contextmanager
def open_engine(
    seats: Mapping[str, float],
    paints: ColourModels,
    settings: Settings,
    offline: bool = False,
    use_answer_prior: bool = True,
) -> Iterator[Engine]:
    """Make an engine, and limit OpenCV's threads meanwhile: the networks are small and run side by side."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(min(threads, 2) if not offline or threads > 2 else 1)
    try:
        yield Engine(seats, paints, settings, offline, use_answer_prior)
    finally:
        cv2.setNumThreads(threads)
