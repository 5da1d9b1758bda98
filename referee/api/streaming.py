"""The referee for a program that owns the frame loop."""

import logging
import math
from collections.abc import Mapping, Sequence, Set
from contextlib import ExitStack
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Self

import numpy as np

from referee.app.judging.video import Judgement, load_profile, parse_variant, seats_of
from referee.errors import InputError
from referee.media import Frame
from referee.pipeline.detection import missed_event_doubts
from referee.record import Record
from referee.record.reader import encode_checked
from referee.record.reporting import log_rounds
from referee.rules import Attempt, Event, Flip, Game, Settings, Variant, View, play
from referee.vision.detect.card_search import prominent_card
from referee.vision.detect.locator import FRAME_RATE
from referee.vision.engine import open_engine

from .arguments import checked, to_frame

log = logging.getLogger("referee")

#: A frame this soon after the last is skipped. The margin keeps every frame of a jittery camera at FRAME_RATE.
MIN_STEP_S = 0.7 / FRAME_RATE
#: This many frames in a row, each this long after the last, mean times in milliseconds: at 240 fps those step by 4.
SLOW_FRAMES, SLOW_STEP_S = 10, 2.0
#: Until a card has been read, one frame in this many is also searched for a card with red and blue swapped.
CHANNEL_CHECK_FRAMES = 45

RGB = "The pictures seem to be in the order red, green, blue, so no card can be read. Feed picture[..., ::-1]."
NOT_SECONDS = "The frames are {:g} s apart, which is too far to see a grab. Give times in seconds, not milliseconds."


class Referee:
    """Takes a table's frames in order, and returns the events that it detects.

    The arguments are those of `judge`, but players who are named need their seats. Use it in a `with` block, or
    call `finish` at the end.
    """

    game: Game
    """The rounds that have closed, as `referee live` would have announced them, and the scores after them."""

    @checked
    def __init__(
        self,
        players: str | Mapping[str, float | None] | None = None,
        *,
        profile: str | Path | None = None,
        variant: Variant | str | int = Variant.ONE,
        close_after: float = 0.5,
        one_try: bool = False,
        deck_size: int = 60,
        starting_scores: Mapping[str, int] | None = None,
        exempt: Sequence[str] | Set[str] = (),
        waits: Mapping[str, float] | None = None,
    ) -> None:
        table = load_profile(players, profile)
        seats = seats_of(table.players)
        if table.players and not seats:
            raise InputError('The players have no seats. Give each a clock position, as in "Ana@6,Ben@12".')
        handicaps = starting_scores or {}, frozenset([exempt] if isinstance(exempt, str) else exempt), waits or {}
        self._settings = Settings(tuple(seats), parse_variant(variant), close_after, one_try, deck_size, *handicaps)
        self._warnings: list[str] = []
        self._checker = _InputChecker()
        self._resources = ExitStack()
        self._engine = self._resources.enter_context(open_engine(seats, table.paints, self._settings))
        self._seats, self._finished = seats, False
        self._events: list[Event] = []
        self._views: list[View] = []
        self._time = self._processed_at = -math.inf
        self._size: tuple[int, ...] | None = None
        #: The rulings on all events so far, including a round that is still open.
        self._provisional = self.game = play(self._settings, ())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._finished = True
        self._resources.close()

    @property
    def record(self) -> Record:
        """Every event so far, for `referee.record.write_record`."""
        events = sorted([*self._events, *self._views], key=attrgetter("at"))
        seats = self._seats or self._engine.seats.hours
        return Record(self._provisional.settings, tuple(events), warnings=tuple(self._warnings), seats=seats)

    @checked
    def feed(self, picture: np.ndarray, time: float) -> list[Event]:
        """Process an upright (h, w, 3) uint8 BGR picture that was taken at `time`, in seconds from the first.

        Returns the events that have just become known. They happened a little earlier, and may be out of order.
        """
        self._check_open()
        if not (math.isfinite(time) and time >= 0 and time > self._time):
            remedy = f"after {self._time:g}" if self._size else "from 0"
            raise InputError(f"A frame cannot be taken at {time:g} s. Give its time in seconds, {remedy}.")
        frame = to_frame(picture, time)
        if self._size not in (None, frame.size_wh):
            raise InputError(f"The picture's size has changed from {self._size} to {frame.size_wh}. Keep to one size.")
        self._time, self._size = time, frame.size_wh
        if time - self._processed_at < MIN_STEP_S:
            return []
        self._processed_at = time
        for warning in self._checker.feed(frame):
            self._warnings.append(warning)
            log.warning("%s", warning)
        return self._add_events(self._engine.feed(frame), min(time, self._engine.pending_since))

    @checked
    def add(self, attempt: Attempt) -> None:
        """Count a shout or a grab that the program has noticed itself. Add it before feeding the frames after it."""
        self._check_open()
        encode_checked(attempt, self._provisional.settings, ())
        self._add_events([attempt], -math.inf)

    def finish(self) -> Judgement:
        """End the game, and with it any round that is still open."""
        if not self._finished:
            self._finished = True
            with self._resources:
                self._add_events(self._engine.finish(), -math.inf)
            if flips := [event for event in self._events if isinstance(event, Flip)]:
                self._events.remove(flips[-1])
                ended = replace(flips[-1], seen_until=round(min(self._time, self._engine.freezes.frozen_since), 3))
                self._add_events([ended], math.inf)
        return Judgement(self.game, self.record)

    def _check_open(self) -> None:
        if self._finished:
            raise InputError("This game is finished. Make a new Referee for the next.")

    def _add_events(self, found: list[Event], known_until: float) -> list[Event]:
        """Store new events, add the rounds that had closed by `known_until` to `game`, and return the new events."""
        self._views += (event for event in found if isinstance(event, View))
        events: list[Event] = [event for event in found if not isinstance(event, View)]
        if events:
            self._checker.channel_order_known |= any(isinstance(event, Flip) and event.card for event in events)
            self._events += events
            self._apply_rules()
        announced = len(self.game.rounds)
        pending = self._provisional.rounds[announced:]
        closed = [played for played in pending if (played.closed_at or math.inf) <= known_until]
        if closed:
            start, end = closed[0].revealed_at, closed[-1].closed_at or math.inf
            record = Record(self._provisional.settings, self._events)
            doubts = [doubt for doubt in missed_event_doubts(record) if start <= doubt.at <= end]
            self._events += doubts
            events += doubts
            self._apply_rules()
        if events or closed:
            count = announced + len(closed)
            self.game = (
                self._provisional.before(count + 1) if count < len(self._provisional.rounds) else self._provisional
            )
            log_rounds(self._provisional, self._events, self.game.rounds[announced:])
        return events

    def _apply_rules(self) -> None:
        players = tuple(self._seats or self._engine.seats.hours)
        self._provisional = play(replace(self._settings, players=players), self._events)


class _InputChecker:
    """Detects two common mistakes of callers: RGB images, and times in milliseconds."""

    def __init__(self) -> None:
        #: Set once a card has been read, in either channel order.
        self.channel_order_known = False
        self._frames, self._slow_frames, self._time = 0, 0, math.inf

    def feed(self, frame: Frame) -> list[str]:
        """Return any warning that is due at this frame. Each is given once."""
        step, self._time, self._frames = frame.time - self._time, frame.time, self._frames + 1
        if self._slow_frames <= SLOW_FRAMES:
            self._slow_frames = self._slow_frames + 1 if step > SLOW_STEP_S else 0
        if self._slow_frames == SLOW_FRAMES:
            self._slow_frames += 1
            return [NOT_SECONDS.format(round(step, 1))]
        if self.channel_order_known or self._frames % CHANNEL_CHECK_FRAMES:
            return []
        swapped = prominent_card(Frame.from_picture(frame.picture()[..., ::-1]))
        self.channel_order_known = bool(swapped and swapped.sure)
        return [RGB] * self.channel_order_known
