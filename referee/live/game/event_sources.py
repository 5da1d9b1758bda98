"""Feeds frames to the witnesses of a game, and starts them afresh whenever they have been away from the table."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from typing import Protocol

from referee.media import Frame
from referee.rules import Cause, Doubt, Event, Flip, Reason, Round

from .scorebook import Scorebook
from .shouts import Ears

#: A card that seems to be flipped this soon after the return may have lain there all along.
ALREADY_UP_S = 1.5


class Witness(Protocol):
    """A source of events, such as the vision engine. The frames' times are the game's clock."""

    @property
    def pending_since(self) -> float:
        """The earliest time of an event that may still come, or infinity. No verdict is given past it."""

    def feed(self, frame: Frame) -> Iterable[Event]: ...

    def hurry(self, behind_s: float) -> None:
        """The camera is so far ahead of the frames that are fed."""

    def learn(self, flipped_at: float, winner: str | None) -> None:
        """A person has confirmed or corrected a round."""

    def finish(self) -> Iterable[Event]: ...


WitnessFactory = Callable[[], Sequence[AbstractContextManager[Witness]]]


class Watch:
    """Writes what the witnesses report, and what the `ears` have caught, into the scorebook.

    `away_since` is when the game was last watched, if it was. Frames until `recorded_until` were judged before: the
    witnesses see them, so as to know what they knew then, but are not listened to.
    """

    def __init__(
        self,
        book: Scorebook,
        open_witnesses: WitnessFactory,
        ears: Ears | None,
        away_since: float | None = None,
        recorded_until: float = -math.inf,
    ) -> None:
        self._book, self._open_witnesses, self._ears = book, open_witnesses, ears
        self._away_since, self._recorded_until = away_since, recorded_until
        self._stack = ExitStack()
        self._witnesses: list[Witness] = []
        self._returned_at = -math.inf
        self._learnt: list[Round] = []
        #: The time of the last frame that the present witnesses saw.
        self.seen_at: float | None = None

    def prepare(self) -> None:
        """Do the slow part of starting, so that no frame waits for it."""
        self._witnesses = self._witnesses or [self._stack.enter_context(witness) for witness in self._open_witnesses()]

    def feed(self, frame: Frame, behind_s: float = 0.0) -> list[Event]:
        self.prepare()
        answered = [played for played in self._book.game.rounds if played.corrections and played not in self._learnt]
        self._learnt += answered
        for witness in self._witnesses:
            witness.hurry(behind_s)
            for played in answered:
                witness.learn(played.revealed_at, played.winner)
        events: list[Event] = []
        if self._away_since is not None:
            events.append(Doubt(self._away_since, Reason(Cause.NOT_WATCHING), frame.time))
            self._away_since, self._returned_at = None, frame.time
        self.seen_at = frame.time
        events += self._ears.listen() if self._ears else []
        events += [event for witness in self._witnesses for event in witness.feed(frame)]
        if fresh := frame.time > self._recorded_until:
            self._book.add(self._vetted(events))
            self._book.advance(frame.time, min(witness.pending_since for witness in self._everyone))
        if self._ears:
            self._ears.notice(events, self._book.game)
        return events if fresh else []

    def interrupt(self) -> None:
        """No frames will come for a while. A round that is open stays open."""
        if self.seen_at is None:
            return
        events = [event for witness in self._everyone for event in witness.finish()]
        if self.seen_at > self._recorded_until:
            self._book.add(self._vetted(events))
            self._book.advance(self.seen_at)
        self._away_since, self.seen_at = math.nextafter(self.seen_at, math.inf), None
        self.close()

    def close(self) -> None:
        self._witnesses = []
        self._stack.close()

    @property
    def _everyone(self) -> Sequence[Witness | Ears]:
        return [self._ears, *self._witnesses] if self._ears else self._witnesses

    def _vetted(self, events: list[Event]) -> Iterator[Event]:
        """Witnesses who start afresh do not know the cards that were played before they came."""
        for event in events:
            if isinstance(event, Flip):
                earlier = [played for played in self._book.game.rounds if played.revealed_at < self._returned_at]
                if event.at < self._returned_at + ALREADY_UP_S:
                    if event.card is None or any(played.card == event.card for played in earlier):
                        continue
                elif event.card and any(played.card == event.card and played.winner for played in earlier):
                    event = replace(event, doubt=event.doubt or Reason(Cause.FLIPPED_BEFORE))
            yield event
