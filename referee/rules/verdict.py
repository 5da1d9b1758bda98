"""Who answered right in one turn, and who was at fault."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from operator import attrgetter

from referee.rules.cards import Card
from referee.rules.events import Attempt, Grab
from referee.rules.settings import Settings, Variant
from referee.rules.timeline import Turn

# A fault exactly at the close counts, although 0.18 + 0.5 < 0.68 in floating point.
ROUNDING_S = 1e-9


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

    @property
    def winner(self) -> str | None:
        if self.right is None or (self.fault_forfeits and self.right.player in self.faults):
            return None
        return self.right.player


def judge(settings: Settings, turn: Turn, attempts: Iterable[Attempt]) -> Verdict:
    """Rule on `attempts`, which are the turn's own or another reading of their times."""
    card = turn.flip.card
    one_try = settings.one_try or settings.variant is not Variant.ONE
    tries = sorted((a for a in attempts if turn.flip.at <= a.at < turn.next_flip_at), key=attrgetter("at"))
    right = _first_right(settings, card, (a for a in tries if a.at <= turn.removed_at), one_try)
    closed_at = min(right.at + settings.close_after if right else turn.removed_at, turn.next_flip_at)
    counted = tuple(a for a in tries if a.at <= closed_at + ROUNDING_S)

    faults: dict[str, str] = {}
    for attempt in counted:
        if mistake := mistake_in(attempt, card, settings):
            faults.setdefault(attempt.player, mistake)
    two_handed = holding_two(counted)
    faults |= dict.fromkeys(two_handed, "held two figures at once")
    return Verdict(counted, closed_at, right, faults, one_try or (right is not None and right.player in two_handed))


def mistake_in(attempt: Attempt, card: Card | None, settings: Settings) -> str | None:
    """What is wrong with an attempt taken alone. Nothing can be shown wrong against an unreadable card."""
    if card is None:
        return None
    if attempt.action != settings.variant.action(card):
        return f"{deed(attempt)} when the answer had to be {'shouted' if isinstance(attempt, Grab) else 'grabbed'}"
    return None if attempt.figure == card.answer else deed(attempt)


def deed(attempt: Attempt) -> str:
    """An attempt in words, to follow the player's name."""
    return f"took the {attempt.figure}" if isinstance(attempt, Grab) else f'shouted "{attempt.figure}"'


def _first_right(settings: Settings, card: Card | None, tries: Iterable[Attempt], one_try: bool) -> Attempt | None:
    spent = set()
    for attempt in tries:
        if attempt.player not in spent and not mistake_in(attempt, card, settings):
            return attempt
        if one_try:
            spent.add(attempt.player)
    return None


def holding_two(attempts: Iterable[Attempt]) -> set[str]:
    players = set()
    put_down: dict[str, dict[str, float]] = {}
    for grab in attempts:
        if isinstance(grab, Grab):
            own = put_down.setdefault(grab.player, {})
            if any(figure != grab.figure and until > grab.at for figure, until in own.items()):
                players.add(grab.player)
            own[grab.figure] = -math.inf if grab.until is None else grab.until
    return players
