"""Split a game's events into one `Turn` for each flip."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

from referee.rules.cards import Figure
from referee.rules.events import Attempt, Doubt, Event, Flip, Grab, Release, Removal, Shout
from referee.rules.settings import Settings, Variant


@dataclass
class Turn:
    """The events from one flip to the next, before they are judged."""

    flip: Flip
    next_flip_at: float
    removed_at: float = math.inf
    attempts: list[Attempt] = field(default_factory=list)
    """In time order. Includes attempts just outside the turn whose uncertainty overlaps it."""
    doubts: list[Doubt] = field(default_factory=list)
    held: set[Figure] = field(default_factory=set)
    """Figures known to be in somebody's hand at the flip."""


def split_turns(settings: Settings, flips: Sequence[Flip], events: Iterable[Event]) -> list[Turn]:
    """Return one turn for each of `flips`, which must be in time order."""
    starts = [flip.at for flip in flips]
    turns = list(map(Turn, flips, [*starts[1:], math.inf]))

    def overlapping(start: float, end: float) -> list[Turn]:
        return turns[max(bisect_right(starts, start) - 1, 0) : bisect_right(starts, end)]

    for event in _with_releases(sorted(events, key=attrgetter("at"))):
        match event:
            case Shout() if settings.variant is Variant.ONE:
                pass  # Variant 1 ignores speech.
            case Grab() | Shout():
                attempt = replace(event, player=settings.player(event.player))
                for turn in overlapping(event.at - event.uncertainty, event.at + event.uncertainty):
                    turn.attempts.append(attempt)
            case Removal():
                for turn in overlapping(event.at, event.at):
                    if event.at > turn.flip.at:  # A removal at the instant of a flip removes the previous card.
                        turn.removed_at = min(turn.removed_at, event.at)
            case Doubt():
                for turn in overlapping(event.at, event.at if event.until is None else event.until):
                    turn.doubts.append(event)
        if isinstance(event, Grab) and event.until is not None:
            for turn in overlapping(event.at, event.until):
                if event.at < turn.flip.at < event.until:
                    turn.held.add(event.figure)
    return turns


def _with_releases(events: list[Event]) -> list[Event]:
    """Write each release into the `until` of the grab that it ends. The events are in time order."""
    in_hand: dict[tuple[str, Figure], tuple[int, Grab]] = {}
    for index, event in enumerate(events):
        if isinstance(event, Grab):
            in_hand[event.player, event.figure] = index, event
        elif isinstance(event, Release) and (event.player, event.figure) in in_hand:
            grab_index, grab = in_hand.pop((event.player, event.figure))
            if grab.until is None:
                events[grab_index] = replace(grab, until=event.at)
    return events
