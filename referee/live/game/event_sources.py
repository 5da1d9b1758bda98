"""Feeds frames to a game's event sources, and restarts them after each interruption."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from typing import Protocol

from referee.media import Frame
from referee.rules import Cause, Doubt, Event, Flip, Reason, Round

from .scorebook import Scorebook
from .shouts import ShoutSource

#: A flip this soon after an interruption may be a card that was already face up.
ALREADY_UP_S = 1.5


class EventSource(Protocol):
    """A source of events, such as the vision engine. The frames' times are the game's clock."""

    @property
    def pending_since(self) -> float:
        """The earliest time of an event that may still come, or infinity. No verdict is given past it."""

    def feed(self, frame: Frame) -> Iterable[Event]: ...

    def set_lag(self, behind_s: float) -> None:
        """Processing is this far behind the camera, so skip work if possible."""

    def learn(self, flipped_at: float, winner: str | None) -> None:
        """A person has confirmed or corrected a round."""

    def finish(self) -> Iterable[Event]: ...


OpenSources = Callable[[], Sequence[AbstractContextManager[EventSource]]]


class EventFeed:
    """Writes the events of the camera's sources and of `shout_source` into the scorebook.

    `away_since` is when an interruption began. Frames up to `recorded_until` are already in the record: they are fed
    again to restore the sources' state, and their events are discarded.
    """

    def __init__(
        self,
        scorebook: Scorebook,
        open_sources: OpenSources,
        shout_source: ShoutSource | None,
        away_since: float | None = None,
        recorded_until: float = -math.inf,
    ) -> None:
        self._scorebook, self._open_sources, self._shout_source = scorebook, open_sources, shout_source
        self._away_since, self._recorded_until = away_since, recorded_until
        self._stack = ExitStack()
        self._event_sources: list[EventSource] = []
        self._returned_at = -math.inf
        self._learnt: list[Round] = []
        #: The time of the last frame fed since the sources were opened.
        self.seen_at: float | None = None

    def prepare(self) -> None:
        """Open the sources ahead of the first frame, since that is slow."""
        self._event_sources = self._event_sources or [*map(self._stack.enter_context, self._open_sources())]

    def feed(self, frame: Frame, behind_s: float = 0.0) -> list[Event]:
        self.prepare()
        rounds = self._scorebook.game.rounds
        answered = [played for played in rounds if played.corrections and played not in self._learnt]
        self._learnt += answered
        for source in self._event_sources:
            source.set_lag(behind_s)
            for played in answered:
                source.learn(played.revealed_at, played.winner)
        events: list[Event] = []
        if self._away_since is not None:
            events.append(Doubt(self._away_since, Reason(Cause.NOT_WATCHING), frame.time))
            self._away_since, self._returned_at = None, frame.time
        self.seen_at = frame.time
        events += self._shout_source.listen() if self._shout_source else []
        events += [event for source in self._event_sources for event in source.feed(frame)]
        events = list(self._without_repeats(events))
        if self._shout_source:
            self._shout_source.observe(events, self._scorebook.game)
        if fresh := frame.time > self._recorded_until:
            self._scorebook.add(events)
            self._scorebook.advance(frame.time, min(source.pending_since for source in self._all_sources))
        return events if fresh else []

    def interrupt(self) -> None:
        """No frames will come for a while. A round that is open stays open."""
        if self.seen_at is None:
            return
        events = [event for source in self._all_sources for event in source.finish()]
        if self.seen_at > self._recorded_until:
            self._scorebook.add(self._without_repeats(events))
            self._scorebook.advance(self.seen_at)
        self._away_since, self.seen_at = math.nextafter(self.seen_at, math.inf), None
        self.close()

    def close(self) -> None:
        self._event_sources = []
        self._stack.close()

    @property
    def _all_sources(self) -> Sequence[EventSource | ShoutSource]:
        return [self._shout_source, *self._event_sources] if self._shout_source else self._event_sources

    def _without_repeats(self, events: list[Event]) -> Iterator[Event]:
        """Drop or doubt flips of cards that were played before the sources restarted."""
        for event in events:
            if isinstance(event, Flip):
                earlier = [played for played in self._scorebook.game.rounds if played.revealed_at < self._returned_at]
                if event.at < self._returned_at + ALREADY_UP_S:
                    if event.card is None or any(played.card == event.card for played in earlier):
                        continue
                elif event.card and any(played.card == event.card and played.winner for played in earlier):
                    event = replace(event, doubt=event.doubt or Reason(Cause.FLIPPED_BEFORE))
            yield event
