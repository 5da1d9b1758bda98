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

from referee.app.judging.video import Judgement, table_of, variant_of
from referee.errors import InputError
from referee.media import Frame
from referee.pipeline.detection import unvouched
from referee.record import Record
from referee.record.call_log import log_rounds
from referee.record.reader import checked_line
from referee.rules import Attempt, Event, Flip, Game, Settings, Variant, View, play
from referee.vision.detect.card_classifier import read_card
from referee.vision.detect.figure_search import survey
from referee.vision.detect.locator import FRAME_RATE, SPANS_MM
from referee.vision.detect.observation import FACE
from referee.vision.engine import open_engine
from referee.vision.geometry import as_array

from .arguments import checked, frame_of

log = logging.getLogger("referee")

#: Frames closer together than this are passed over. It keeps all those of a camera at FRAME_RATE, which jitters.
CLOSEST_S = 0.7 / FRAME_RATE


class Referee:
    """Feed it a table's frames in order, and it returns the events that it sees. Then call `finish`.

    The arguments are those of `judge`, but players who are named need their seats. Use it in a `with` block, or
    `finish` it.
    """

    game: Game
    """The rounds that are over, which is when `referee live` would announce them, and the scores after those."""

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
        table = table_of(players, profile)
        seats = {name: hour for name, hour in table.players.items() if hour is not None}
        if table.players and not seats:
            raise InputError('The players have no seats. Give each a clock position, as in "Ana@6,Ben@12".')
        handicaps = starting_scores or {}, frozenset([exempt] if isinstance(exempt, str) else exempt), waits or {}
        self._settings = Settings(tuple(seats), variant_of(variant), close_after, one_try, deck_size, *handicaps)
        self._warnings: list[str] = []
        self._slips = Slips()
        self._open = ExitStack()
        self._engine = self._open.enter_context(open_engine(seats, table.paints, self._settings))
        self._seats, self._finished = seats, False
        self._events: list[Event] = []
        self._views: list[View] = []
        self._time = self._looked_at = -math.inf
        self._size: tuple[int, ...] | None = None
        self.game = self._seen = play(self._settings, ())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._finished = True
        self._open.close()

    @property
    def record(self) -> Record:
        """All that has been seen so far, for `referee.record.write_record`."""
        events = sorted([*self._events, *self._views], key=attrgetter("at"))
        seats = self._seats or self._engine.seats.hours
        return Record(self._seen.settings, tuple(events), warnings=tuple(self._warnings), seats=seats)

    @checked
    def feed(self, picture: np.ndarray, time: float) -> list[Event]:
        """Look at an upright (h, w, 3) uint8 BGR picture that was taken at `time`, in seconds from the first.

        Returns the events that have just become known. They happened a little earlier, and may be out of order.
        """
        self._check_open()
        if not (math.isfinite(time) and time >= 0 and time > self._time):
            remedy = f"after {self._time:g}" if self._size else "from 0"
            raise InputError(f"A frame cannot be taken at {time:g} s. Give its time in seconds, {remedy}.")
        frame = frame_of(picture, time)
        if self._size not in (None, frame.size_wh):
            raise InputError(f"The picture's size has changed from {self._size} to {frame.size_wh}. Keep to one size.")
        self._time, self._size = time, frame.size_wh
        if time - self._looked_at < CLOSEST_S:
            return []
        self._looked_at = time
        for warning in self._slips.feed(frame):
            self._warnings.append(warning)
            log.warning("%s", warning)
        return self._take(self._engine.feed(frame), min(time, self._engine.pending_since))

    @checked
    def add(self, attempt: Attempt) -> None:
        """Count a shout or a grab that the program has noticed itself. Add it before feeding the frames after it."""
        self._check_open()
        checked_line(attempt, self._seen.settings, ())
        self._take([attempt], -math.inf)

    def finish(self) -> Judgement:
        """End the game, and with it any round that is still open."""
        if not self._finished:
            self._finished = True
            with self._open:
                self._take(self._engine.finish(), -math.inf)
            if flips := [event for event in self._events if isinstance(event, Flip)]:
                self._events.remove(flips[-1])
                ended = replace(flips[-1], seen_until=round(min(self._time, self._engine.frozen_since), 3))
                self._take([ended], math.inf)
        return Judgement(self.game, self.record)

    def _check_open(self) -> None:
        if self._finished:
            raise InputError("This game is finished. Make a new Referee for the next.")

    def _take(self, found: list[Event], known_until: float) -> list[Event]:
        """Keep those events, and rule on the rounds that had closed by `known_until`."""
        self._views += (event for event in found if isinstance(event, View))
        events: list[Event] = [event for event in found if not isinstance(event, View)]
        if events:
            self._slips.colours_known |= any(isinstance(event, Flip) and event.card for event in events)
            self._events += events
            self._rule()
        told = len(self.game.rounds)
        over = [played for played in self._seen.rounds[told:] if (played.closed_at or math.inf) <= known_until]
        if over:
            start, end = over[0].revealed_at, over[-1].closed_at or math.inf
            unseen = unvouched(Record(self._seen.settings, self._events))
            doubts = [doubt for doubt in unseen if start <= doubt.at <= end]
            self._events += doubts
            events += doubts
            self._rule()
        if events or over:
            count = told + len(over)
            self.game = self._seen.before(count + 1) if count < len(self._seen.rounds) else self._seen
            log_rounds(self._seen, self._events, self.game.rounds[told:])
        return events

    def _rule(self) -> None:
        players = tuple(self._seats or self._engine.seats.hours)
        self._seen = play(replace(self._settings, players=players), self._events)


RGB = "The pictures seem to be in the order red, green, blue, so no card can be read. Feed picture[..., ::-1]."
NOT_SECONDS = "The frames are {:g} s apart, which is too far to see a grab. Give times in seconds, not milliseconds."

#: So many frames in a row, each this long after the last, are no camera's. Milliseconds at 240 a second step by 4.
SLOW_FRAMES, SLOW_S = 10, 2.0
#: Until a card has been read one way or the other, the colours are tested once in so many frames.
COLOUR_FRAMES = 45


class Slips:
    """Set `colours_known` once a card has been read."""

    def __init__(self) -> None:
        self.colours_known = False
        self._frames, self._slow_frames, self._time = 0, 0, math.inf

    def feed(self, frame: Frame) -> list[str]:
        """The warnings that are new."""
        step, self._time, self._frames = frame.time - self._time, frame.time, self._frames + 1
        if self._slow_frames <= SLOW_FRAMES:
            self._slow_frames = self._slow_frames + 1 if step > SLOW_S else 0
        if self._slow_frames == SLOW_FRAMES:
            self._slow_frames += 1
            return [NOT_SECONDS.format(round(step, 1))]
        if self.colours_known or self._frames % COLOUR_FRAMES:
            return []
        self.colours_known = _shows_a_card(Frame.from_picture(frame.picture()[..., ::-1]))
        return [RGB] * self.colours_known


def _shows_a_card(frame: Frame) -> bool:
    faces = (card for card in survey(frame, {}, SPANS_MM).cards if card.kind == FACE)
    return any(read_card(frame, as_array(face.corners)).sure for face in faces)
