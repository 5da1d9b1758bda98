"""Split a game's events into turns, and judge each: who answered right, and who was at fault."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from operator import attrgetter, itemgetter

from referee.rules.cards import Card, Figure
from referee.rules.events import Attempt, Doubt, Event, Flip, Grab, Release, Removal, Shout
from referee.rules.settings import Settings, Variant

#: A fault exactly at the close counts, although 0.18 + 0.5 < 0.68 in floating point.
ROUNDING_S = 1e-9
#: One player's shout and grab count as a single try if they are this close. The try has the earlier time.
TOGETHER_S = 0.3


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


@dataclass(frozen=True)
class Verdict:
    """The ruling on a turn, before any card changes hands."""

    attempts: tuple[Attempt, ...]
    closed_at: float
    """Infinite if nothing closed the round."""
    right: Attempt | None
    faults: Mapping[str, str]
    """What each player at fault did, such as "took the book"."""
    fault_forfeits: bool
    """Whether a fault costs the right player the flipped card too."""
    early: Set[str] = frozenset()
    """The players who did not wait as long as they had to."""

    @property
    def winner(self) -> str | None:
        if self.right is None or (self.fault_forfeits and self.right.player in self.faults):
            return None
        return self.right.player

    def differs_from(self, other: "Verdict") -> bool:
        """Whether the winner or the players at fault differ."""
        return self.winner != other.winner or self.faults.keys() != other.faults.keys()


def judge(settings: Settings, turn: Turn, attempts: Iterable[Attempt], early: Set[str] | None = None) -> Verdict:
    """Rule on `attempts`: the turn's own, or a hypothesis about them.

    `early` names the players who broke their wait. By default that is worked out from the times.
    """
    card = turn.flip.card
    one_try = settings.one_try or settings.variant is not Variant.ONE
    in_turn = sorted((a for a in attempts if turn.flip.at <= a.at < turn.next_flip_at), key=attrgetter("at"))
    if early is None:
        early = {attempt.player for attempt in in_turn if _is_early(attempt, turn.flip, settings)}
    timed = [(_try_start(in_turn, index), attempt) for index, attempt in enumerate(in_turn)]
    in_time = sorted(((at, attempt) for at, attempt in timed if at <= turn.removed_at), key=itemgetter(0))
    right_at, right = _first_right(settings, card, [one for one in in_time if one[1].player not in early], one_try)
    closed_at = min(right_at + settings.close_after if right else turn.removed_at, turn.next_flip_at)
    counted = tuple(attempt for at, attempt in timed if at <= closed_at + ROUNDING_S)

    faults: dict[str, str] = {}
    for attempt in counted:
        if attempt.player in early:
            faults.setdefault(attempt.player, f"{describe(attempt)} before their wait was over")
        elif mistake := mistake_in(attempt, card, settings):
            faults.setdefault(attempt.player, mistake)
    holding = holding_two(counted)
    faults |= dict.fromkeys(holding, "held two figures at once")
    forfeits = one_try or (right is not None and right.player in holding)
    return Verdict(counted, closed_at, right, faults, forfeits, early & faults.keys())


def _is_early(attempt: Attempt, flip: Flip, settings: Settings) -> bool:
    """Whether the attempt came before its player's wait was over. False if the flip was not seen."""
    return flip.flip_seen and attempt.at - flip.at + ROUNDING_S < settings.waits.get(attempt.player, 0)


def mistake_in(attempt: Attempt, card: Card | None, settings: Settings) -> str | None:
    """Describe what is wrong with one attempt. Returns None if it is right, or if the card is unread."""
    if card is None:
        return None
    if attempt.action != settings.variant.action(card):
        return f"{describe(attempt)} when the answer had to be {'shouted' if isinstance(attempt, Grab) else 'grabbed'}"
    return None if attempt.figure == card.answer else describe(attempt)


def describe(attempt: Attempt) -> str:
    """Describe an attempt in words that follow the player's name."""
    return f"took the {attempt.figure}" if isinstance(attempt, Grab) else f'shouted "{attempt.figure}"'


def _try_start(attempts: Sequence[Attempt], index: int) -> float:
    """Return when that attempt's try began: a shout and a grab made together are one. `attempts` is in time order."""
    attempt = first = attempts[index]
    while (index := index - 1) >= 0 and attempt.at - attempts[index].at <= TOGETHER_S + ROUNDING_S:
        if attempts[index].player == attempt.player and attempts[index].action != attempt.action:
            first = attempts[index]
    return first.at


def _first_right(
    settings: Settings, card: Card | None, timed: Iterable[tuple[float, Attempt]], one_try: bool
) -> tuple[float, Attempt | None]:
    """Return the first right one of the (try start, attempt) pairs, or (inf, None)."""
    first_tries: dict[str, tuple[float, str]] = {}
    for at, attempt in timed:
        first = first_tries.get(attempt.player)
        if (not first or (first[0] == at and first[1] != attempt.action)) and not mistake_in(attempt, card, settings):
            return at, attempt
        if one_try:
            first_tries.setdefault(attempt.player, (at, attempt.action))
    return math.inf, None


def holding_two(attempts: Iterable[Attempt]) -> set[str]:
    """Return the players who held two figures at once."""
    players = set()
    put_down: dict[str, dict[str, float]] = {}
    for grab in attempts:
        if isinstance(grab, Grab):
            own = put_down.setdefault(grab.player, {})
            if any(figure != grab.figure and until > grab.at for figure, until in own.items()):
                players.add(grab.player)
            own[grab.figure] = -math.inf if grab.until is None else grab.until
    return players
